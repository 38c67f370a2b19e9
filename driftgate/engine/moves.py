"""Tells an old fault at a new place from a new fault."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping

from driftgate.core.check import check_of
from driftgate.core.finding import Finding, subject_across_moves
from driftgate.engine.silence import surplus_of
from driftgate.repo.edits import Edits, lines_of, wording
from driftgate.repo.git import Git
from driftgate.repo.tree import Tree


def sources_of(findings: list[Finding], edits: Edits, git: Git | None) -> set[str]:
    """The earlier files that the text of these findings may have come from."""
    new_text = (f for f in findings if not f.line or _is_on(f, lambda path: edits.leading_to(path).gained))
    return edits.sources_of({path for finding in new_text for path in finding.files}, git)


def at_present_places(known: list[Finding], present: list[Finding], edits: Edits) -> list[Finding]:
    """The earlier findings, each where its file or its text is now.

    A hook's `present` is partial, so only the text can show that a finding has left its place.
    """
    placed = [_renamed(finding, edits.renames) for finding in known]
    gone = {index: finding for index, finding in enumerate(known) if _is_on(finding, lambda path: edits.of(path).lost)}
    come = [finding for finding in present if gone and _is_on(finding, lambda path: edits.leading_to(path).gained)]
    for index, new in _on_the_same_lines(gone, come, edits):
        placed[index] = _in_place_of(new, known[index])
    vanished = {id(finding) for finding in surplus_of(placed, present)}
    surplus: dict[Hashable, dict[str, list[Finding]]] = defaultdict(dict)
    for new in surplus_of(present, placed):
        surplus[new.check, _gist(new)].setdefault(new.path or "", []).append(new)
    for index, old in enumerate(known):
        # The rest of a file that mostly went to another is counted there, as after a rename. A stub that imports
        # that file shares its faults as a whole.
        has_vanished = id(placed[index]) in vanished
        if old.path and (not old.line or (has_vanished and index in gone)):
            alike = surplus[old.check, _gist(old)]
            if heir := next((path for path in alike if alike[path] and edits.mostly_moved(old.path, path)), None):
                if not has_vanished:
                    placed.append(placed[index])
                placed[index] = _in_place_of(alike[heir].pop(), old)
    return placed


def _places(finding: Finding) -> list[tuple[str, int]]:
    places = (finding.path, finding.line), *((other.path, other.line) for other in finding.related)
    return [(path, line) for path, line in places if path and line]


def _is_on(finding: Finding, lines_in: Callable[[str], Mapping[int, str]]) -> bool:
    return any(line in lines_in(path) for path, line in _places(finding))


def _on_the_same_lines(gone: dict[int, Finding], come: list[Finding], edits: Edits) -> Iterator[tuple[int, Finding]]:
    """Pairs them. A fault of several lines may be reported at another of them after a move."""
    paired: set[int] = set()
    for key in _own_line, _all_lines:
        waiting = defaultdict(list)
        for index, old in gone.items():
            if index not in paired and (known_by := key(old, edits.before, lambda path: edits.of(path).lost)):
                waiting[known_by].append(index)
        left = []
        for new in come:
            if indexes := waiting.get(key(new, edits.after, lambda path: edits.leading_to(path).gained)):
                paired.add(indexes[-1])
                yield indexes.pop(), new
            else:
                left.append(new)
        come = left


def _own_line(finding: Finding, _: Tree, moved: Callable[[str], Mapping[int, str]]) -> Hashable:
    text = moved(finding.path).get(finding.line or 0) if finding.path else None
    return (finding.check, _gist(finding), text) if text else None


def _all_lines(finding: Finding, tree: Tree, _: object) -> Hashable:
    if len(places := _places(finding)) < 2:
        return None
    return finding.check, frozenset(wording("".join(lines_of(tree, path)[line - 1 : line])) for path, line in places)


def _in_place_of(new: Finding, old: Finding) -> Finding:
    return old._replace(path=new.path, subject=new.subject, anchor=new.anchor, related=new.related)


def _renamed(finding: Finding, renames: Mapping[str, str]) -> Finding:
    related = tuple(other._replace(path=renames.get(other.path, other.path)) for other in finding.related)
    return finding._replace(path=renames.get(finding.path or "", finding.path), related=related)


def not_just_respelled(surplus: list[Finding], vanished: list[Finding], renames: Mapping[str, str]) -> list[Finding]:
    """A move respells the paths that lead to a fault, and may shift a fault of several files to another of them."""
    new_names = {posixpath.basename(old): posixpath.basename(new) for old, new in renames.items()}

    def key(finding: Finding) -> Hashable:
        name, mark, anchor = _gist(finding).partition("#")
        is_path = check_of(finding.check).subject == "path"
        return finding.check, finding.files, new_names.get(name, name) if is_path else name, mark + anchor

    spare = Counter(map(key, vanished))
    left = []
    for finding in surplus:
        if spare[key(finding)] > 0:
            spare[key(finding)] -= 1
        else:
            left.append(finding)
    return left


def _gist(finding: Finding) -> str:
    return subject_across_moves(finding.check, finding.subject)
