"""Pairs each rule with an earlier one that it repeats, in near-linear time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from driftgate.agents.walk import folders_down_to
from driftgate.checks.rules.inventory import Rule
from driftgate.checks.rules.likeness import Gist, gist_of, reworded, wording
from driftgate.checks.rules.owners import OF_THE_CONSTITUTION, precedence, reaches

_MIN_WORDS = 3
_INDEXED_WORDS, _MAX_CANDIDATES = 4, 12  # a rule is filed under its rarest words, in lists of bounded length


class Repeat(NamedTuple):
    copy: Rule
    owner: Rule
    exact: bool


def repeats(rules: Iterable[Rule]) -> Iterator[Repeat]:
    """Only a rule that repeats nothing can own others, so removing every copy leaves one."""
    gists = [(rule, gist_of(rule.text)) for rule in rules if _stands_alone(rule)]
    gists = [(rule, gist) for rule, gist in gists if len(gist.words) >= _MIN_WORDS]
    gists.sort(key=lambda entry: precedence(entry[0].source))
    frequency = Counter(word for _, gist in gists for word in gist.words)
    index: dict[tuple[str, str], list[tuple[Rule, Gist]]] = {}
    for rule, gist in gists:
        shared = (word for word in gist.words if frequency[word] > 1)
        rarest = sorted(shared, key=lambda word: (frequency[word], word))[:_INDEXED_WORDS]
        keys, above = [wording(rule.text), *rarest], folders_down_to(rule.source.folder)
        candidates = (entry for key in keys for folder in above for entry in index.get((folder, key), ()))
        alike = (owner for owner, other in candidates if reworded(gist, other))
        if owner := next((owner for owner in alike if _applies_with(owner, rule)), None):
            exact = wording(owner.text) == keys[0]
            yield Repeat(owner, rule, exact) if _outranks(rule, owner) else Repeat(rule, owner, exact)
            continue
        for key in keys:
            filed = index.setdefault((rule.source.folder, key), [])
            if len(filed) < _MAX_CANDIDATES:
                filed.append((rule, gist))


def _stands_alone(rule: Rule) -> bool:
    """Lead-ins, descriptions and lists of links or files recur without being rules."""
    if rule.text.rstrip("*_").endswith(":"):
        return False
    return rule.directive or (rule.bullet and not rule.text.lstrip("*_").startswith(("[", "`")))


def _applies_with(owner: Rule, copy: Rule) -> bool:
    if owner.path != copy.path:
        return reaches(owner.source, copy.source)
    # Within a file, parallel sections and procedures repeat their steps on purpose.
    if (owner.headings, owner.leads) == (copy.headings, copy.leads):
        return True
    plain = all(rule.directive and not rule.leads and len(rule.headings) <= 2 for rule in (owner, copy))
    return plain and not (owner.numbered or copy.numbered)


def _outranks(rule: Rule, earlier: Rule) -> bool:
    is_constitution = rule.source.family == "constitution" and rule.path != earlier.path
    return is_constitution and rule.source.folder == earlier.source.folder and rule.category in OF_THE_CONSTITUTION
