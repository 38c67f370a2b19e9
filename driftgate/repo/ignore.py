"""Patterns in gitignore syntax: the config's, and the tree's own `.gitignore` files.

pathspec takes longer to import, and to compile one common `.gitignore`, than a hook's whole run.
"""

import posixpath
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.globs import matches
from driftgate.repo.tree import Tree

_SPECIAL = regex(r"\*+/?|\?|\[[^/]*\]|\\")


class _Rule(NamedTuple):
    glob: str
    literal: str  # text that any match holds; most rules fail on it, and are never compiled
    anchored: bool
    folders_only: bool
    ignores: bool


def _rules(lines: Iterable[str]) -> list[_Rule]:
    """Last first, which is the order of their precedence."""
    rules = []
    for line in lines:
        trimmed = line.rstrip(" ")
        pattern = line[: len(trimmed) + trimmed.endswith("\\")].removeprefix("!")
        glob = pattern.removesuffix("/")
        if glob and not line.startswith("#"):
            literal = max(_SPECIAL.split(glob.removeprefix("/")), key=len)
            rules.append(_Rule(glob.removeprefix("/"), literal, "/" in glob, glob != pattern, line[0] != "!"))
    return rules[::-1]


def _verdict(rules: list[_Rule], path: str, is_folder: bool) -> bool | None:
    name = path.rpartition("/")[2]
    for glob, literal, anchored, folders_only, ignores in rules:
        subject = path if anchored else name
        if literal not in subject or (folders_only and not is_folder):
            continue
        if subject == glob if glob == literal else matches(glob, subject):
            return ignores
    return None


@lru_cache(maxsize=256)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """For files. Unlike in git, `!` can take back a file in a folder that an earlier pattern names."""
    rules = _rules(patterns)

    @lru_cache(maxsize=4096)
    def holds_folder(folder: str) -> bool:
        while folder:
            if (verdict := _verdict(rules, folder, True)) is not None:
                return verdict
            folder = folder.rpartition("/")[0]
        return False

    def holds(path: str) -> bool:
        verdict = _verdict(rules, path, False)
        return holds_folder(posixpath.dirname(path)) if verdict is None else verdict

    return holds if rules else lambda path: False


class GitIgnore:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._rules: dict[str, list[_Rule]] = {}
        self._folders: dict[str, bool] = {}

    def ignores(self, path: str) -> bool:
        """Whether git would ignore a file or folder at this path. It need not exist."""
        steps = [path[:index] for index, character in enumerate(path + "/") if character == "/" and index]
        return any(map(self._ignores_folder, steps)) or self._decides(path, False)

    def _ignores_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            self._folders[folder] = self._decides(folder, True)
        return self._folders[folder]

    def _decides(self, path: str, is_folder: bool) -> bool:
        """The nearest `.gitignore` that speaks of the path has the last word."""
        folder = path.strip("/")
        while folder:
            folder = posixpath.dirname(folder)
            if (verdict := _verdict(self._rules_in(folder), path[len(folder) + bool(folder) :], is_folder)) is not None:
                return verdict
        return False

    def _rules_in(self, folder: str) -> list[_Rule]:
        if folder not in self._rules:
            path = posixpath.join(folder, ".gitignore")
            try:
                self._rules[folder] = _rules(self._tree.document(path).lines) if path in self._tree.entries else []
            except Unreadable:
                self._rules[folder] = []
        return self._rules[folder]
