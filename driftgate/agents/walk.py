"""The files whose imports each agent expands, and a walk through those imports in the order that it loads them."""

import posixpath
from collections.abc import Container, Iterable, Iterator
from typing import Literal, NamedTuple

from driftgate.agents.files import InstructionFile, Kind, Role
from driftgate.agents.loaders import Import, Loader, Mount, imports_of
from driftgate.core.errors import Unreadable
from driftgate.repo.tree import Tree

Starts = dict[str, list[str]]

GEMINI_SETTINGS = ".gemini/settings.json"
_CLAUDE_ORDER: tuple[Kind, ...] = ("claude", "agents", "claude-rule", "claude-local")
_COPILOT_ORDER: tuple[Kind, ...] = ("copilot", "agents", "claude")


def folders_down_to(folder: str) -> list[str]:
    """From the root to this folder, both included."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:count]) for count in range(len(parts) + 1)]


def claude_starts(files: Iterable[InstructionFile]) -> Starts:
    """In the default mode, where a CLAUDE.md in or above its folder hides an AGENTS.md."""
    roles = _roles(files, _CLAUDE_ORDER)
    hiding = {role.folder for role in roles if role.kind in ("claude", "claude-local")}
    return _by_folder(
        role for role in roles if role.kind != "agents" or hiding.isdisjoint(folders_down_to(role.folder))
    )


def copilot_starts(files: Iterable[InstructionFile]) -> Starts:
    return _by_folder(_roles(files, _COPILOT_ORDER))


def gemini_starts(tree: Tree, file_names: Iterable[str]) -> Starts:
    starts: Starts = {}
    for file_name in file_names:
        for name in tree.named(file_name):
            if tree.is_file(name):
                starts.setdefault(posixpath.dirname(name), []).append(name)
    return starts


def _roles(files: Iterable[InstructionFile], order: tuple[Kind, ...]) -> list[Role]:
    roles = [role for file in files for role in file.roles if role.kind in order]
    return sorted(roles, key=lambda role: (order.index(role.kind), "/.claude/" in "/" + role.name, role.name))


def _by_folder(roles: Iterable[Role]) -> Starts:
    starts: Starts = {}
    for role in roles:
        starts.setdefault(role.folder, []).append(role.name)
    return starts


class Step(NamedTuple):
    """A starting file, or an import of a file that the loader accepts."""

    outcome: Literal["loaded", "repeat", "too-deep"]
    name: str  # the path that the loader opens
    path: str  # the real file
    hops: int
    via: Import | None  # None for a starting file
    parent: "Step | None"

    @property
    def chain(self) -> list[str]:
        """The files from the starting one to this one."""
        paths = []
        step: Step | None = self
        while step:
            paths.append(step.path)
            step = step.parent
        return paths[::-1]


class ImportGraph:
    """One loader's view of a tree. Each file is resolved once, however many walks pass through it."""

    def __init__(self, tree: Tree, loader: Loader, mount: Mount | None = None) -> None:
        self.tree = tree
        self.loader = loader
        self.unreadable: dict[str, Unreadable] = {}
        self._mount = mount
        self._imports: dict[str, list[Import]] = {}

    def imports(self, name: str) -> list[Import]:
        """All that a file tries, found or not. A file that cannot be read has none, and is kept in `unreadable`."""
        if name not in self._imports:
            try:
                self._imports[name] = imports_of(self.tree, self.loader, name, self._mount)
            except Unreadable as error:
                self._imports[name] = []
                self.unreadable[error.path] = error
        return self._imports[name]

    def walk(self, starts: Iterable[str], earlier: Container[str] = ()) -> Iterator[Step]:
        """Depth first, parent before children. `earlier` holds the real files that the session has already loaded.

        Where the loader reloads files, a file is walked again only by a shorter route, which keeps the cost linear.
        """
        least_hops: dict[str, int] = {}
        pending: list[tuple[str, Import | None, Step | None]] = [(name, None, None) for name in starts]
        pending.reverse()
        while pending:
            name, via, parent = pending.pop()
            path = via.target.path if via else self._real(name)
            hops = parent.hops + 1 if parent else 0
            if self.loader.reloads:
                repeat = least_hops.get(path, hops + 1) <= hops
            else:
                repeat = path in least_hops or path in earlier
            if repeat:
                yield Step("repeat", name, path, hops, via, parent)
            elif self.loader.max_hops is not None and hops > self.loader.max_hops:
                yield Step("too-deep", name, path, hops, via, parent)
            else:
                least_hops[path] = hops
                step = Step("loaded", name, path, hops, via, parent)
                yield step
                found = [link for link in self.imports(name) if link.target.status == "file"]
                pending += [(link.target.name, link, step) for link in reversed(found)]

    def _real(self, name: str) -> str:
        try:
            return self.tree.real_file(name) or name
        except Unreadable:
            return name  # `imports` meets the same error, and keeps it
