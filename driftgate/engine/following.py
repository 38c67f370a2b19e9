"""Lets the baseline follow text that has moved. It asks only the tree, so every clone gives the same answer."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from driftgate.agents.files import USUAL_NAMES
from driftgate.core.finding import Finding, Fingerprint, anchor_of, subject_across_moves
from driftgate.repo.edits import lines_of
from driftgate.repo.tree import Tree

Entry = tuple[Fingerprint, str]

_MAX_STUB_LINES = 10


class Whereabouts:
    """What a tree shows of the lines and files that a baseline names."""

    def __init__(self, tree: Tree, baseline: list[Entry]) -> None:
        self._tree = tree
        self._anchors: dict[str, Counter[str]] = {}
        self._accepted: dict[str | None, set[str]] = defaultdict(set)
        for (_, path, _), anchor in baseline:
            self._accepted[path].update(filter(None, [anchor]))

    def anchors(self, path: str) -> Counter[str]:
        if path not in self._anchors:
            self._anchors[path] = Counter(map(anchor_of, lines_of(self._tree, path)))
        return self._anchors[path]

    def gave_way(self, old: str, new: str) -> bool:
        """Whether a file is gone, or has become a symlink or a stub that names the other."""
        entry = self._tree.entries.get(old)
        if entry is None or not entry.regular:
            return True
        lines = lines_of(self._tree, old)
        return len(lines) <= _MAX_STUB_LINES and any(posixpath.basename(new) in line for line in lines)

    def became(self, old: str, new: str, *, whole_file: bool) -> bool:
        """The new file has one of the old one's accepted lines, or its name, or takes its place in the folder."""
        if new not in self._tree.entries or not self.gave_way(old, new):
            return False
        (old_folder, old_name), (new_folder, new_name) = posixpath.split(old), posixpath.split(new)
        takes_its_place = old_folder == new_folder and (whole_file or {old_name, new_name} == set(USUAL_NAMES))
        if old_name == new_name or takes_its_place:
            return True
        return not self._accepted[old].isdisjoint(self.anchors(new).keys() - self._accepted[new])


def follow(baseline: list[Entry], findings: list[Finding], due: set[Fingerprint], tree: Tree) -> dict[int, Entry]:
    """The entry of another file that accepts each finding, by its index. Only a `due` fingerprint gets one."""
    spare, unmatched = Counter(baseline), {}
    for index, finding in enumerate(findings):
        if spare[finding.fingerprint, finding.anchor] > 0:
            spare[finding.fingerprint, finding.anchor] -= 1
        elif finding.path and finding.fingerprint in due:
            unmatched[index] = finding
    where = Whereabouts(tree, baseline)
    followed = dict(_with_their_lines(unmatched, spare, Counter(baseline), where))
    left = {index: finding for index, finding in unmatched.items() if index not in followed}
    whole_files = Counter(entry for entry in baseline if not entry[1])  # a stub may have the same fault
    return followed | dict(_with_their_files(left, spare | whole_files, where))


def _with_their_lines(
    findings: dict[int, Finding], spare: Counter[Entry], unfollowed: Counter[Entry], where: Whereabouts
) -> Iterator[tuple[int, Entry]]:
    """A hook does not check the old file, so its lines are counted: each that it still has keeps its entries."""
    paths = defaultdict(list)
    for (check, path, subject), anchor in +spare:
        if path and anchor:
            paths[check, subject, anchor].append(path)
    on_a_line = Counter((finding.fingerprint, finding.line) for finding in findings.values())
    for index, finding in findings.items():
        for path in paths.get((finding.check, finding.subject, finding.anchor), ()):
            entry = (finding.check, path, finding.subject), finding.anchor
            kept = where.anchors(path)[finding.anchor] * on_a_line[finding.fingerprint, finding.line]
            if spare[entry] > 0 and unfollowed[entry] > kept:
                spare[entry] -= 1
                unfollowed[entry] -= 1
                yield index, entry
                break


def _with_their_files(
    findings: dict[int, Finding], spare: Counter[Entry], where: Whereabouts
) -> Iterator[tuple[int, Entry]]:
    """As within one file, the count decides for a line that has been reworded since the baseline was written."""
    entries: dict[tuple[str, str, bool], dict[str, list[Entry]]] = defaultdict(dict)
    for entry in spare.elements():
        (check, path, subject), anchor = entry
        if path:
            entries[check, subject_across_moves(check, subject), not anchor].setdefault(path, []).append(entry)
    for index, finding in findings.items():
        new, whole_file = finding.path or "", not finding.anchor
        for old, alike in entries[
            finding.check, subject_across_moves(finding.check, finding.subject), whole_file
        ].items():
            if alike and old != new and where.became(old, new, whole_file=whole_file):
                yield index, alike.pop()
                break
