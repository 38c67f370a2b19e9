"""What became of the paths that a tree no longer has."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from threading import Thread
from typing import NamedTuple

from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.formats.document import Document
from driftgate.repo.git import BlobError, GitError
from driftgate.repo.history import MAX_DELETING_COMMITS, FileChange, History, moved_files
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import Tree, commit_tree

_MAX_RENAMES = 4  # followed for one path; each step costs one git command for all paths together


class Removal(NamedTuple):
    age: int  # 0 for the change in hand; older commits count up
    path: str
    commit: str | None  # None for the change in hand


class RemovedPath(NamedTuple):
    evidence: str
    removal: Removal  # of the file, or of the folder's last file
    now_at: str | None = None


class RemovalIndex:
    """The latest removal of each file."""

    def __init__(self, removals: Iterable[Removal]) -> None:
        self.by_path = {removal.path: removal for removal in sorted(removals, reverse=True)}
        self.paths = sorted(self.by_path)

    @cached_property
    def by_name(self) -> PathIndex:
        """The files, and the folders that held them."""
        return PathIndex(self.paths)

    def at(self, path: str) -> list[Removal]:
        """The file's removal, or that of each file in the folder."""
        first, last = bisect_left(self.paths, path + "/"), bisect_left(self.paths, path + "0")
        return [self.by_path[name] for name in (path, *self.paths[first:last]) if name in self.by_path]


class RemovalHistory:
    """History is asked once, and only about what the change in hand does not explain."""

    def __init__(self, tree: Tree, history: History | None, previous: Tree | None) -> None:
        self._tree = tree
        self._history = history
        self._given_previous = previous
        self._moves: dict[str | None, dict[str, str]] = {}  # new path by old path, for each commit
        self._documents: dict[tuple[str, str], Document | None] = {}
        self._former_names: dict[str, list[str]] = {}
        self._reader: Thread | None = None
        self._deletions: list[FileChange] | None = None
        self._failed = False
        self.horizon: str | None = None  # the oldest commit that `ever` looked at, if it stopped there

    @property
    def partial(self) -> bool:
        """Whether the repository has history that this clone cannot show."""
        return self._failed or (self._history is not None and not self._history.complete)

    @cached_property
    def previous(self) -> Tree | None:
        """The tree before the change in hand: a commit or pull request being judged, or uncommitted work."""
        if self._given_previous is None and self._history and self._history.commit != self._tree.commit:
            return commit_tree(self._history.git, self._history.commit)
        return self._given_previous

    @cached_property
    def in_change(self) -> RemovalIndex:
        gone = self.previous.entries.keys() - self._tree.entries.keys() if self.previous else ()
        return RemovalIndex(Removal(0, path, None) for path in gone)

    def look_ahead(self) -> None:
        """Lets git read the history while the caller goes on with other files."""
        if self._history and self._reader is None:
            self._reader = Thread(target=self._read_deletions, args=(self._history,))
            self._reader.start()

    def _read_deletions(self, history: History) -> None:
        with suppress(DriftgateError):  # as in a treeless clone
            self._deletions = history.deletions()

    @cached_property
    def ever(self) -> RemovalIndex:
        self.look_ahead()
        if self._reader:
            self._reader.join()
        deletions = self._deletions or []
        self._failed = self._history is not None and self._deletions is None
        ages = {commit: age for age, commit in enumerate(dict.fromkeys(c.commit for c in deletions), 1)}
        self.horizon = deletions[-1].commit if len(ages) >= MAX_DELETING_COMMITS else None
        committed = [Removal(ages[c.commit], c.path, c.commit) for c in deletions if c.path not in self._tree.entries]
        return RemovalIndex([*self.in_change.by_path.values(), *committed])

    def removals_at(self, path: str) -> list[Removal]:
        return self.in_change.at(path) or self.ever.at(path)

    def removed_paths(self, paths: Collection[str]) -> dict[str, RemovedPath]:
        """For those of the paths that were once a file or a folder."""
        removed_paths = self._first_steps(paths)
        for _ in range(_MAX_RENAMES):
            lost = {
                removed.now_at
                for removed in removed_paths.values()
                if removed.now_at and self._tree.resolve(removed.now_at) is None
            }
            onward = self._first_steps(lost)
            for path, removed in removed_paths.items():
                if step := onward.get(removed.now_at or ""):
                    removed_paths[path] = RemovedPath(
                        f"{removed.evidence}, then {step.evidence}", removed.removal, step.now_at
                    )
        return {
            path: removed if removed.now_at and self._tree.resolve(removed.now_at) else removed._replace(now_at=None)
            for path, removed in removed_paths.items()
        }

    def former_names(self, path: str) -> list[str]:
        """Where a file was before the commits that renamed it, latest first."""
        if path not in self._former_names:
            names = [path]
            while self._history and len(names) <= _MAX_RENAMES:
                try:
                    added = [change.commit for change in self._history.changes(names[-1:], "--diff-filter=A", "-1")]
                    self._learn_moves({*added})
                except GitError:
                    break
                if not (
                    old := [old for commit in added for old, new in self._moves[commit].items() if new == names[-1]]
                ):
                    break
                names += old[:1]
            self._former_names[path] = names[1:]
        return self._former_names[path]

    def document_before(self, commit: str | None, path: str) -> Document | None:
        """A file as it was just before a commit, or before the change in hand. None if that cannot be read."""
        try:
            if commit is None:
                return self.previous.document(path) if self.previous else None
            if (commit, path) not in self._documents and self._history:
                self._documents[commit, path] = None
                self._documents[commit, path] = Document(path, self._history.git.blob(f"{commit}^:{path}"))
        except (BlobError, Unreadable):
            return None
        return self._documents.get((commit, path))

    def _first_steps(self, paths: Collection[str]) -> dict[str, RemovedPath]:
        removals = {path: found for path in paths if (found := self.removals_at(path))}
        self._learn_moves({min(found).commit for found in removals.values()})
        return {path: self._removed_path(path, found) for path, found in removals.items()}

    def _removed_path(self, path: str, removals: list[Removal]) -> RemovedPath:
        """A folder was renamed if most of its last files went to one other folder under their own names."""
        last = min(removals)
        moves = self._moves[last.commit]
        names = [removal.path.removeprefix(path) for removal in removals if removal.commit == last.commit]
        targets = Counter(
            moves[path + name].removesuffix(name)
            for name in names
            if path + name in moves and moves[path + name].endswith(name)
        )
        new = next((target for target, count in targets.items() if 2 * count > len(names)), None)
        if last.commit is None:
            return RemovedPath(f"this change renames it to {new}" if new else "this change removes it", last, new)
        gone = "its files were moved" if 2 * sum(path + name in moves for name in names) > len(names) else "deleted"
        return RemovedPath(f"{f'renamed to {new}' if new else gone} in {last.commit[:7]}", last, new)

    def _learn_moves(self, commits: set[str | None]) -> None:
        unknown = {commit for commit in commits if commit and commit not in self._moves}
        self._moves.update({commit: {} for commit in unknown})
        for change in self._history.renames_in(unknown) if self._history else ():
            self._moves[change.commit][change.old_path] = change.path
        if None in commits and None not in self._moves:
            self._moves[None] = self._moves_in_change()

    def _moves_in_change(self) -> dict[str, str]:
        if self._history is None or self.previous is None:
            return {}
        try:
            return moved_files(self._history.git, self.previous, self._tree)
        except GitError:  # a bare repository has no index
            return {}
