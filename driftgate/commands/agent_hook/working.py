"""The uncommitted changes, as a target for the hooks' verdict."""

from collections.abc import Iterable, Set

from driftgate.core.errors import Unreadable
from driftgate.engine.target import Target
from driftgate.repo.disk import WorkingTree
from driftgate.repo.git import Git
from driftgate.repo.tree import SUBMODULE, TreeEntry, blob_id, head_tree


class _HashedTree(WorkingTree):
    """These paths have the ids of what is on disk, not of what is staged, since a hook's shortcuts compare entries."""

    def __init__(self, git: Git, paths: Iterable[str]) -> None:
        super().__init__(git)
        self._staged = {path: self.entries[path] for path in paths if path in self.entries}
        for path, entry in self._staged.items():
            if entry.object_id and entry.mode != SUBMODULE:
                self.entries[path] = entry._replace(object_id=self._id_on_disk(path, entry.object_id))

    def _id_on_disk(self, path: str, like: str) -> str:
        try:
            return blob_id(self.stored(path), like)
        except Unreadable:  # it counts as changed, and the checks will say what is wrong
            return "0" * len(like)

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        return super()._content(path, self._staged.get(path, entry))


def working_target(git: Git, touched: Set[str] | None) -> Target:
    """Only the `touched` files are read, or all of them for None."""
    head = head_tree(git)
    doubted = head.entries.keys() if touched is None else head.entries.keys() & touched
    tree = _HashedTree(git, doubted)
    edited = {path for path in doubted if _stored_as(head.entries[path]) != _stored_as(tree.entries.get(path))}
    return Target(git, tree, head, edited | (head.entries.keys() ^ tree.entries.keys()))


def _stored_as(entry: TreeEntry | None) -> tuple[bool, str] | None:
    """A working tree does not tell which files are executable."""
    return entry and (entry.regular, entry.object_id)
