"""Judges a condition against a repository."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from driftgate.checks.hub.code import code_of
from driftgate.checks.hub.form import PARTS, is_nested_match, kind_of
from driftgate.checks.hub.truth import Mark, Truth, all_of, any_of, negated
from driftgate.checks.hub.values import key_holds, mark, quoted, unread
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.data import parse_data
from driftgate.formats.globs import compile_glob, expand_braces
from driftgate.formats.patterns import all_matches
from driftgate.formats.xmlfile import is_xml, parse_xml
from driftgate.hub.calls import WORKFLOWS, Calls, Gap, Part, walk, workflow_paths
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data

Condition = Mapping[str, Any]
Match = Mapping[str, Any]


def evaluate(repo: Repo, condition: Condition, dimension: str) -> Truth:
    truth = _judged(repo, condition, dimension)
    if truth.holds is False and "else" in condition:
        return Truth(False, tuple(mark._replace(says=condition["else"]) for mark in truth.marks))
    return truth


def _judged(repo: Repo, condition: Condition, dimension: str) -> Truth:
    kind = kind_of(condition)
    value = condition[kind]
    if kind in ("all", "any"):
        return (all_of if kind == "all" else any_of)(evaluate(repo, inner, dimension) for inner in value)
    if kind == "not":
        return negated(evaluate(repo, value, dimension))
    if kind == "file":
        return _files(repo, condition)
    if kind in PARTS:
        return _parts(repo, kind, condition)
    return _registered(repo, kind, value, dimension)


def _registered(repo: Repo, kind: str, word: str, dimension: str) -> Truth:
    try:
        member = repo.member
    except (NotApplicable, Unavailable):
        return Truth(None, (Mark(Place(), f"only the hub's registry knows the {kind}, and this run has no hub"),))
    holds = word in member.selectors if kind == "type" else member.entry.get("profiles", {}).get(dimension) == word
    return Truth(holds, (Mark(Place(), f"the registry {'gives' if holds else 'does not give'} the {kind} {word}"),))


def _files(repo: Repo, condition: Condition) -> Truth:
    glob = condition["file"]
    paths = list(dict.fromkeys(path for pattern in expand_braces(glob) for path in _paths(repo, pattern)))
    if not paths:
        return Truth("every" in condition, (Mark(Place(), f"there is no {glob}", glob),))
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
    exists = Truth(True, (Mark(Place(path, 1), "the file exists"),))
    if condition.keys() <= {"file", "else"}:
        return exists
    try:
        document = repo.tree.document(path)
        truths = []
        if "contains" in condition:
            hits = all_matches(condition["contains"], code_of(document))
            marks = [
                Mark(document.place(hit.start()), f"the file has {quoted(hit[0])}", hit[0].strip()) for hit in hits
            ]
            lacking = Mark(Place(path, 1), f"nothing in the file matches /{condition['contains']}/")
            truths.append(Truth(bool(marks), tuple(marks or [lacking])))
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
    unseen = [*map(_unseen, calls.gaps), *(_gaps(reached, kind) if follow else ())]
    nothing = Mark(
        Place(WORKFLOWS), f"no {kind} has {_described(condition[kind])}" if condition[kind] else f"no {kind}"
    )
    if "every" not in condition:
        return _some(repo, parts, condition[kind], unseen, nothing)
    each = (_implies(_matches(repo, p, condition[kind]), _matches(repo, p, condition["every"])) for p in parts)
    truth = all_of([*each, *unseen])
    return truth if truth.marks else truth._replace(marks=(nothing,))


def _implies(selected: Truth, required: Truth) -> Truth:
    if selected.holds is False:
        return Truth(True)
    return required if selected.holds or required.holds else selected


def _gaps(parts: list[Part], kind: str) -> Iterator[Truth]:
    """An action that cannot be seen may hide steps, but no job."""
    return (_unseen(part.gap) for part in parts if part.gap and (kind == "step" or part.kind == "job"))


def _unseen(gap: Gap) -> Truth:
    return Truth(None, (Mark(gap.place, gap.cause),))


def _some(repo: Repo, parts: list[Part], match: Match, unseen: list[Truth], nothing: Mark) -> Truth:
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
        return Truth(True, () if part.kind == "file" else (mark(part, None, "exists"),))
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
    nothing = mark(part, None, f"has no {key} with {_described(test)}")
    return _some(repo, [inner for inner in below if inner.kind == key], test, list(_gaps(below, key)), nothing)


def _described(test: Any) -> str:
    if isinstance(test, dict):
        return " and ".join(f"{key} {_described(inner)}" for key, inner in test.items())
    if isinstance(test, list):
        return f"({' or '.join(map(_described, test))})"
    return str(test).lower() if isinstance(test, bool) else str(test)
