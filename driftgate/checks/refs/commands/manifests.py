"""The manifests of one tree, with what they include."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.tasks import justfile, makefile, noxfile, package, taskfile, tox
from driftgate.formats.tasks.model import FILE_NAMES, Tasks
from driftgate.repo.tree import Tree

T = TypeVar("T")

READERS: dict[str, Callable[[Document], Tasks | None]] = {
    "node": package.scripts,
    "make": makefile.targets,
    "just": justfile.recipes,
    "task": taskfile.tasks,
    "tox": tox.environments,
    "nox": noxfile.sessions,
}
_MAX_PARTS = 200
_UNKNOWN = Tasks({}, open=True)


class Part(NamedTuple):
    """A manifest, or a file that it includes."""

    path: str
    prefix: str
    tasks: Tasks


class Manifests:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.obstacles: dict[str, Unreadable] = {}
        self._errors: dict[str, Unreadable] = {}
        self._parts: dict[tuple[str, str], list[Part]] = {}

    def paths(self, tool: str) -> list[str]:
        """Every file that is named as the tool's manifests are."""
        return [path for name in FILE_NAMES[tool] for path in self.tree.named(name)]

    def parts(self, tool: str, path: str) -> list[Part]:
        """Empty where the path is no manifest."""
        if (tool, path) not in self._parts:
            self._parts[tool, path] = self._gather(tool, path) if self.tree.is_file(path) else []
        return self._parts[tool, path]

    def may_have(self, tool: str, path: str, name: str) -> bool:
        """A part that cannot be read may have anything, and is noted as an obstacle."""
        parts = [part for part in self.parts(tool, path) if name.startswith(part.prefix)]
        self.obstacles.update({part.path: self._errors[part.path] for part in parts if part.path in self._errors})
        return any(tasks.open or tasks.has(name.removeprefix(prefix)) for _, prefix, tasks in parts)

    def declares(self, tool: str, path: str, name: str) -> bool:
        """A rule that catches every name, as in Sphinx's Makefile, does not count."""
        return any(
            own in tasks.bodies or ("*" not in tasks.patterns and tasks.has(own))
            for _, prefix, tasks in self.parts(tool, path)
            if name.startswith(prefix) and (own := name.removeprefix(prefix))
        )

    def is_open(self, tool: str, path: str) -> bool:
        """Whether it may declare names that cannot be read from it."""
        return path not in self._errors and any(part.tasks.open for part in self.parts(tool, path))

    @cached_property
    def packages(self) -> dict[str, str | None]:
        """The name in each package.json; None where it cannot be read."""
        return {path: self._read(path, package.package_name, None) for path in self.paths("node")}

    @cached_property
    def programs(self) -> set[str]:
        nothing: set[str] = set()
        return {name for path in self.paths("node") for name in self._read(path, package.programs, nothing)}

    def _read(self, path: str, reader: Callable[[Document], T], otherwise: T) -> T:
        try:
            return reader(self.tree.document(path))
        except Unreadable as error:
            self._errors[path] = error
            return otherwise

    def _gather(self, tool: str, root: str) -> list[Part]:
        parts = []
        pending = [(root, "")]
        for path, prefix in pending:
            tasks: Tasks | None = _UNKNOWN
            if len(pending) < _MAX_PARTS:
                tasks = self._read(path, READERS[tool], tasks)
            if tasks is None:
                continue
            parts.append(Part(path, prefix, tasks))
            folder = posixpath.dirname(root if tool in ("make", "nox") else path)
            for include in tasks.includes:
                files = (self.tree.real_file(posixpath.join(folder, file)) for file in include.paths)
                file = next(filter(None, files), None)
                for inner in (prefix + own for own in include.prefixes):
                    if file and (file, inner) not in pending:
                        pending.append((file, inner))
                    elif not file and not include.optional:
                        parts.append(Part(path, inner, _UNKNOWN))
        return parts
