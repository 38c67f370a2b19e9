"""Judges a declared check's conditions against a repository, and words what it misses."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from driftgate.checks.hub.form import PARTS, Definition, is_nested_match, kind_of
from driftgate.checks.hub.values import (
    Fact,
    Truth,
    all_of,
    any_of,
    fact_about,
    key_holds,
    negated,
    quoted,
    unread,
    without_comments,
)
from driftgate.core.check import CHECKS, any_covers
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Decision, Finding, Place, found
from driftgate.core.lazy import memoized
from driftgate.formats.data import parse_data
from driftgate.formats.globs import compile_glob, expand_braces
from driftgate.formats.patterns import all_matches
from driftgate.formats.xmlfile import is_xml, parse_xml
from driftgate.hub.calls import WORKFLOWS, Calls, Part, UnreadCall, walk, workflow_paths
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data

_MAX_CITED = 5
_MAX_TITLE_LENGTH = 120  # a hub's paragraph of prose would bury the fault

Condition = Mapping[str, Any]
Match = Mapping[str, Any]


def decide(
    repo: Repo, check_id: str, definition: Definition, dimension: str, inapplicable: str
) -> Iterator[Finding | Decision]:
    decision = Decision(definition.get("title", ""), dimension)
    when = _evaluate(repo, definition["when"], dimension) if "when" in definition and not inapplicable else Truth(True)
    if inapplicable or when.holds is False:
        yield decision
        raise NotApplicable(inapplicable or "; ".join(fact.says for fact in when.facts[:1]))
    if when.holds is None:
        yield decision
        yield from _unverified(check_id, when)
        return
    conditions = [definition[key] for key in ("letter", "intent") if key in definition]
    if not conditions:
        covered_by = tuple(other for other in CHECKS if any_covers(definition.get("covered-by", ()), other))
        yield decision._replace(manual=not covered_by or definition.get("partial", False), covered_by=covered_by)
        return
    letter = _evaluate(repo, conditions[0], dimension)
    yield decision._replace(manual=definition.get("partial", False), cited=_cited(letter.facts or when.facts))
    if letter.holds is None:
        yield from _unverified(check_id, letter)
    elif not letter.holds:
        intent = _evaluate(repo, definition["intent"], dimension) if "intent" in definition else Truth(True)
        yield from _missed(check_id, definition, letter, intent, when)
        if intent.holds is None:
            yield from _unverified(check_id, intent)


def _cited(facts: Iterable[Fact]) -> tuple[Place, ...]:
    places = dict.fromkeys(Place(fact.place.path, fact.place.line) for fact in facts if fact.place.path)
    return tuple(sorted(places, key=lambda place: place.line is None))[:_MAX_CITED]


def _missed(check_id: str, definition: Definition, letter: Truth, intent: Truth, when: Truth) -> Iterator[Finding]:
    level: Literal["defect", "drift"] = "defect" if intent.holds is False else "drift"
    title = definition.get("title", "").rstrip(".")
    evidence = (
        "its purpose is not met in another way either" if intent.holds is False and "letter" in definition else ""
    )
    if intent.holds and intent.facts:
        evidence = f"its purpose is still met: {_with_place(intent.facts[0])}"
    # Something absent has no line, so it is shown at what made the check apply.
    cause = next((fact.place for fact in when.facts if fact.place.line), None)
    for fact in {(fact.place, fact.subject): fact for fact in letter.facts}.values():  # one value is one fault
        yield found(
            check_id,
            fact.place if fact.place.line else cause or _near_miss(fact.place, intent),
            fact.subject,
            f"{title}, but {fact.says}" if 0 < len(title) <= _MAX_TITLE_LENGTH else fact.says,
            evidence=evidence,
            remedy=definition.get("remedy", "change the files so that the check holds"),
            level=level,
        )


def _near_miss(searched: Place, intent: Truth) -> Place:
    """The line in a searched folder that meets the intent is the one to change."""
    places = [fact.place for fact in intent.facts if intent.holds and fact.place.line]
    return next((place for place in places if (place.path or "").startswith(f"{searched.path}/")), searched)


def _with_place(fact: Fact) -> str:
    return f"{fact.says} ({fact.place.path}:{fact.place.line})" if fact.place.line else fact.says


def _unverified(check_id: str, truth: Truth) -> Iterator[Finding]:
    remedy = "judge it by hand, or audit with a hub and files that hold what is missing"
    for fact in truth.facts:
        yield found(check_id, fact.place, fact.subject, fact.says, remedy=fact.remedy or remedy, level="unverified")


def _evaluate(repo: Repo, condition: Condition, dimension: str) -> Truth:
    truth = _judged(repo, condition, dimension)
    if truth.holds is False and "else" in condition:
        return Truth(False, tuple(fact._replace(says=condition["else"]) for fact in truth.facts))
    return truth


def _judged(repo: Repo, condition: Condition, dimension: str) -> Truth:
    kind = kind_of(condition)
    value = condition[kind]
    if kind in ("all", "any"):
        return (all_of if kind == "all" else any_of)(_evaluate(repo, inner, dimension) for inner in value)
    if kind == "not":
        return negated(_evaluate(repo, value, dimension))
    if kind == "file":
        return _files(repo, condition)
    if kind in PARTS:
        return _parts(repo, kind, condition)
    return _registered(repo, kind, value, dimension)


def _registered(repo: Repo, kind: str, word: str, dimension: str) -> Truth:
    try:
        member = repo.member
    except (NotApplicable, Unavailable):
        return Truth(None, (Fact(Place(), f"only the hub's registry knows the {kind}, and this run has no hub"),))
    holds = word in member.selectors if kind == "type" else member.entry.get("profiles", {}).get(dimension) == word
    return Truth(holds, (Fact(Place(), f"the registry {'gives' if holds else 'does not give'} the {kind} {word}"),))


def _files(repo: Repo, condition: Condition) -> Truth:
    glob = condition["file"]
    paths = list(dict.fromkeys(path for pattern in expand_braces(glob) for path in _paths(repo, pattern)))
    if not paths:
        return Truth("every" in condition, (Fact(Place(), f"there is no {glob}", glob),))
    return (all_of if "every" in condition else any_of)(_file(repo, path, condition) for path in paths)


def _paths(repo: Repo, pattern: str) -> list[str]:
    pattern = pattern.removeprefix("./") + "**" * pattern.endswith("/")
    if path := repo.tree.real_file(pattern):
        return [path]
    if not any(character in pattern for character in "*?["):
        return []
    return [path for path in filter(compile_glob(pattern).fullmatch, repo.tree.files) if _in_reach(repo, path)]


def _in_reach(repo: Repo, path: str) -> bool:
    """Only the folder must be the project's own: a check may well ask for a generated file, such as a lock."""
    sibling = posixpath.join(posixpath.dirname(path), "file")
    return not repo.excluded(path) and repo.owns(sibling) and not is_test_data(sibling)


def _file(repo: Repo, path: str, condition: Condition) -> Truth:
    exists = Truth(True, (Fact(Place(path, 1), "the file exists"),))
    if condition.keys() <= {"file", "else"}:
        return exists
    try:
        document = repo.tree.document(path)
        truths = []
        if "contains" in condition:
            hits = all_matches(condition["contains"], without_comments(document))
            facts = [
                Fact(document.place(hit.start()), f"the file has {quoted(hit[0])}", hit[0].strip()) for hit in hits
            ]
            lacking = Fact(Place(path, 1), f"nothing in the file matches /{condition['contains']}/")
            truths.append(Truth(bool(facts), tuple(facts or [lacking])))
        if "has" in condition or "every" in condition:
            part = Part("file", "", document, parse_xml(document) if is_xml(path) else parse_data(document))
            truths.append(_matches(repo, part, condition.get("has", {})))
            if "every" in condition:
                return _implies(all_of(truths), _matches(repo, part, condition["every"]))
        return all_of(truths)
    except Unreadable as error:
        return unread(error)


@memoized
def _calls(repo: Repo) -> Calls:
    paths = [path for path in workflow_paths(repo.tree) if not repo.excluded(path)]
    return Calls(repo.tree, repo.membership.hub, paths)


def _parts(repo: Repo, kind: str, condition: Condition) -> Truth:
    calls = _calls(repo)
    follow = kind != "workflow" and condition.get("follow", True)
    reached = [part for part in walk(calls.workflows) if follow or part.via is None]
    parts = [part for part in reached if part.kind == kind]
    unseen = [*map(unread, calls.broken), *(_unread_below(reached, kind) if follow else ())]
    nothing = Fact(
        Place(WORKFLOWS), f"no {kind} has {_described(condition[kind])}" if condition[kind] else f"no {kind}"
    )
    if "every" not in condition:
        return _some(repo, parts, condition[kind], unseen, nothing)
    each = (_implies(_matches(repo, p, condition[kind]), _matches(repo, p, condition["every"])) for p in parts)
    truth = all_of([*each, *unseen])
    return truth if truth.facts else truth._replace(facts=(nothing,))


def _implies(selected: Truth, required: Truth) -> Truth:
    if selected.holds is False:
        return Truth(True)
    return required if selected.holds or required.holds else selected


def _unread_below(parts: list[Part], kind: str) -> Iterator[Truth]:
    """An action that cannot be seen may hide steps, but no job."""
    return (_unseen(part.unread) for part in parts if part.unread and (kind == "step" or part.kind == "job"))


def _unseen(unread: UnreadCall) -> Truth:
    return Truth(None, (Fact(unread.place, unread.cause),))


def _some(repo: Repo, parts: list[Part], match: Match, unseen: list[Truth], nothing: Fact) -> Truth:
    truth = any_of([*(_matches(repo, part, match) for part in parts), *unseen])
    if truth.holds is not False:
        return truth
    # A part that has the first key right is the one that the user meant.
    first = dict(list(match.items())[:1])
    near = next((part for part in parts if _matches(repo, part, first).holds), None)
    return _matches(repo, near, match) if near else Truth(False, (nothing,))


def _matches(repo: Repo, part: Part, match: Match) -> Truth:
    truths = []
    for key, test in match.items():
        truths.append(_entry(repo, part, key, test))
        if truths[-1].holds is False:
            return truths[-1]
    if not truths:
        return Truth(True, () if part.kind == "file" else (fact_about(part, None, "exists"),))
    return truths[-1] if all(truth.holds for truth in truths) else all_of(truths)


def _entry(repo: Repo, part: Part, key: str, test: Any) -> Truth:
    if key == "any":
        return any_of(_matches(repo, part, choice) for choice in test)
    if not is_nested_match(key, test):
        return key_holds(repo.tree, part, key, test)
    if PARTS.index(key) <= PARTS.index(part.kind):
        while part.kind != key and part.parent:
            part = part.parent
        return _matches(repo, part, test)
    below = list(walk([part]))
    nothing = fact_about(part, None, f"has no {key} with {_described(test)}")
    return _some(repo, [inner for inner in below if inner.kind == key], test, list(_unread_below(below, key)), nothing)


def _described(test: Any) -> str:
    if isinstance(test, dict):
        return " and ".join(f"{key} {_described(inner)}" for key, inner in test.items())
    if isinstance(test, list):
        return f"({' or '.join(map(_described, test))})"
    return str(test).lower() if isinstance(test, bool) else str(test)
