"""A decision with many exceptions, written as an ordered table of named rules. The first rule that applies decides."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

Case = TypeVar("Case", contravariant=True)
Verdict = Literal["block", "advise", "unverified", "pass"]


class Rule(NamedTuple, Generic[Case]):
    """It may block if the corpus shows it right 95 times in 100, and advise if it is right more often than not."""

    name: str
    verdict: Verdict
    applies: Callable[[Case], object]  # anything true; a rule that reports gives its evidence
    reason: str  # for the manual, and for `--verbose` where it lets something pass


class Ruling(NamedTuple, Generic[Case]):
    rule: Rule[Case]
    evidence: object


def rulings(table: Sequence[Rule[Case]], case: Case) -> Iterator[Ruling[Case]]:
    """Each rule that applies, in order. A later one is not tried until it is asked for."""
    return (Ruling(rule, evidence) for rule in table if (evidence := rule.applies(case)))
