"""The lines that each file lost and gained between two trees, which tell where text has moved."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from driftgate.core.lazy import regex
from driftgate.repo.git import Git
from driftgate.repo.tree import Tree, differing_paths, differs

_FOLDER = regex(r"(?<![\w.-])[\w.-]*+/")
_MAX_LINES = 50_000  # comparing those of a longer file would take a hook over a second


class Edit(NamedTuple):
    """The `wording` of each line, by its number. A line that only changed its place in the file is in neither."""

    lost: dict[int, str]
    gained: dict[int, str]


def lines_of(tree: Tree, path: str) -> list[str]:
    """A symlink has none of its own."""
    entry = tree.entries.get(path)
    document = tree.document_or_none(path) if entry and entry.regular else None
    return document.lines if document else []


def wording(line: str) -> str:
    """Without what is adjusted when text moves: indentation, a heading's level, a bullet and the folders of paths."""
    return " ".join(_FOLDER.sub("", line).lstrip(" \t#*+-").split())


class Edits:
    def __init__(self, before: Tree, after: Tree, renames: Mapping[str, str]) -> None:
        self.before, self.after, self.renames = before, after, renames
        self._former_names = {new: old for old, new in renames.items()}
        self._edits: dict[tuple[str, str], Edit] = {}

    def of(self, old_path: str) -> Edit:
        return self._edit(old_path, self.renames.get(old_path, old_path))

    def leading_to(self, new_path: str) -> Edit:
        return self._edit(self._former_names.get(new_path, new_path), new_path)

    def sources_of(self, new_paths: Iterable[str], git: Git | None) -> set[str]:
        """The earlier files that lost a line which one of these gained."""
        gained = {text for path in new_paths for text in self.leading_to(path).gained.values() if text}
        changed = [path for path in self.before.files if differs(self.before, self.after, path)] if gained else []
        if git:
            entries = (tree.entries.get(path) for tree in (self.before, self.after) for path in changed)
            git.expect(entry.object_id for entry in entries if entry and entry.regular)
        return {path for path in changed if not gained.isdisjoint(self.of(path).lost.values())}

    def mostly_moved(self, old_path: str, new_path: str) -> bool:
        """Whether half of a file's text or more went to another. Git sees no rename where a stub stays behind."""
        moved = Counter(self.of(old_path).lost.values()) & Counter(self.leading_to(new_path).gained.values())
        del moved[""]
        return bool(moved) and 2 * moved.total() >= sum(bool(line.strip()) for line in lines_of(self.before, old_path))

    def _edit(self, old_path: str, new_path: str) -> Edit:
        if (old_path, new_path) not in self._edits:
            is_same = old_path == new_path and not differs(self.before, self.after, old_path)
            old, new = ([], []) if is_same else (lines_of(self.before, old_path), lines_of(self.after, new_path))
            if max(len(old), len(new)) > _MAX_LINES:
                old, new = [], []
            # Most lines are equal as they stand, and only the rest are worth rewording.
            differing = _unshared(dict(enumerate(old, 1)), dict(enumerate(new, 1)))
            lost, gained = ({number: wording(line) for number, line in lines.items()} for lines in differing)
            self._edits[old_path, new_path] = _unshared(lost, gained)
        return self._edits[old_path, new_path]


def taken_over(
    brought: Edits, staged: Edits, renames: Mapping[str, str], resolved: Set[str]
) -> tuple[set[str], set[str]]:
    """Of the files that a side changed, (those whose change is staged, those that are staged with none of it).

    One line of it is enough, and so is any resolution of a conflict. `renames` lead from the side to the index.
    """
    shared, theirs, index = brought.before.entries, brought.after.entries, staged.after.entries
    taken, rewritten = set[str](), set[str]()
    for path in differing_paths(shared, theirs):
        now = renames.get(path, path)
        if now in resolved or index.get(now) == theirs.get(path):
            taken.add(path)
        elif index.get(now) != staged.before.entries.get(now):
            (taken if _overlap(brought.of(path), staged.leading_to(now)) else rewritten).add(path)
    return taken, rewritten


def _overlap(theirs: Edit, ours: Edit) -> bool:
    """What a change removed counts only where it added nothing, since any rewording of a line removes it too."""
    if added := set(theirs.gained.values()) - {""}:
        return not added.isdisjoint(ours.gained.values())
    return not theirs.lost or not set(theirs.lost.values()).isdisjoint(ours.lost.values())


def _unshared(old: dict[int, str], new: dict[int, str]) -> Edit:
    return Edit(_beyond(old, Counter(new.values())), _beyond(new, Counter(old.values())))


def _beyond(lines: dict[int, str], shared: Counter[str]) -> dict[int, str]:
    left = {}
    for number, text in lines.items():
        shared[text] -= 1
        if shared[text] < 0:
            left[number] = text
    return left
