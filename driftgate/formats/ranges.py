"""Ranges of versions, as npm, PEP 440, Poetry and RubyGems write them.

`packaging` reads only one of these. Where they differ, a range here allows what any of them would.
"""

import re
from typing import NamedTuple

from driftgate.core.lazy import regex

Numbers = tuple[int, ...]

_DEPTH = 4
_ENDLESS = (10**9,)
_CLAUSE = regex(
    r"\s*,?\s*(===?|[<>!~]=|~>|[<>=^~]|)\s*v?(\d{1,9}(?:\.\d{1,9})*)(?:\.[xX*])*(?:[-+.]?[a-z0][\w.]*)?\s*,?"
)


class Interval(NamedTuple):
    low: Numbers
    high: Numbers  # the first that is outside


class Range(NamedTuple):
    choices: tuple[Interval, ...]

    @property
    def floor(self) -> Numbers:
        return min(choice.low for choice in self.choices)

    def allows(self, version: Numbers) -> bool:
        """A short version stands for all that start with it, so `>=1.24.3` allows 1.24."""
        first, beyond = _padded(version), _padded(_next(version))
        return any(max(first, _padded(low)) < min(beyond, _padded(high)) for low, high in self.choices)


def leading_numbers(text: str) -> Numbers:
    """(20, 11) for `v20.11-slim`, and none for text without a digit."""
    match = re.search(r"\d{1,9}(?:[._]\d{1,9})*", text)
    return tuple(map(int, re.split(r"[._]", match[0]))) if match else ()


def same_so_far(one: Numbers, other: Numbers) -> bool:
    """At the precision of the shorter one."""
    return one[: len(other)] == other[: len(one)]


def dotted(version: Numbers) -> str:
    return ".".join(map(str, version))


def at_least(version: Numbers) -> Range:
    return Range((Interval(version, _ENDLESS),))


def parse_range(text: str) -> Range | None:
    """None for text that sets no bound, or is no range."""
    choices = []
    for choice in re.split(r"\|\|?", re.sub(r"(?<!\S)(\S+) - (?=\S)", r">=\1 <=", text.strip())):
        if _CLAUSE.sub("", choice).strip() or not (clauses := _CLAUSE.findall(choice)):
            return None
        intervals = [_interval(operator, leading_numbers(version)) for operator, version in clauses]
        choices.append(Interval(max(low for low, _ in intervals), min(high for _, high in intervals)))
    return Range(tuple(choices))


def _interval(operator: str, version: Numbers) -> Interval:
    first_above_zero = next((index for index, number in enumerate(version, 1) if number), len(version))
    fixed = {"^": first_above_zero, "~": 2, "~=": max(1, len(version) - 1), "~>": max(1, len(version) - 1)}
    if operator in ("<", "<="):
        return Interval((), version if operator == "<" else _next(version))
    if operator in (">", ">=", "!="):
        return Interval(() if operator == "!=" else version, _ENDLESS)
    return Interval(version, _next(version[: fixed.get(operator)]))


def _next(version: Numbers) -> Numbers:
    return (*version[:-1], version[-1] + 1)


def _padded(version: Numbers) -> Numbers:
    return version + (0,) * (_DEPTH - len(version))
