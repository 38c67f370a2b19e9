"""Finds a path by how it ends."""

from collections.abc import Callable, Iterable
from functools import cached_property

from driftgate.repo.tree import folded


class PathIndex:
    """Files and folders, by their last part."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths: set[str] = set()
        self._by_name: dict[str, list[str]] = {}
        self._grouped: dict[tuple[str, Callable[[str], str]], dict[str, list[str]]] = {}
        for path in paths:
            while path and path not in self.paths:
                self.paths.add(path)
                folder, _, name = path.rpartition("/")
                self._by_name.setdefault(folded(name), []).append(path)
                path = folder

    def named(self, name: str) -> list[str]:
        """In any letter case."""
        return self._by_name.get(folded(name), [])

    def ending_in(self, path: str) -> list[str]:
        return [found for found in self.named(path.rpartition("/")[2]) if f"/{found}".endswith(f"/{path}")]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            folder, _, name = path.rpartition("/")
            children.setdefault(folder, []).append(name)
        return children

    def children_like(self, folder: str, form: Callable[[str], str], wanted: str) -> list[str]:
        """The names in a folder whose `form` is the wanted one."""
        if (folder, form) not in self._grouped:
            groups = self._grouped[folder, form] = {}
            for name in self.children.get(folder, ()):
                groups.setdefault(form(name), []).append(name)
        return self._grouped[folder, form].get(wanted, [])
