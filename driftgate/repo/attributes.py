"""`.gitattributes`, read from the tree alone so that no machine's own settings change a result."""

import posixpath
import re
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.globs import compile_glob
from driftgate.repo.tree import Tree

Value = str | bool | None  # None is `!name`, which makes an attribute unspecified again
Settings = list[tuple[str, Value]]

_LINE = regex(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^\s#]\S*))(.*)')


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    anchored: bool
    settings: Settings


class Attributes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._macros: dict[str, Settings] = {"binary": [("diff", False), ("merge", False), ("text", False)]}
        self._rules: dict[str, list[tuple[int, _Rule]]] = {}

    def of(self, path: str) -> dict[str, str | bool]:
        """The attributes that are set (True), unset (False) or have a value."""
        folder, _, name = path.rpartition("/")
        values: dict[str, Value] = {}
        for prefix_length, rule in self._rules_in(folder):
            if rule.pattern.fullmatch(path[prefix_length:] if rule.anchored else name):
                values.update(rule.settings)
        return {key: value for key, value in values.items() if value is not None}

    def _rules_in(self, folder: str) -> list[tuple[int, _Rule]]:
        if folder not in self._rules:
            inherited = self._rules_in(posixpath.dirname(folder)) if folder else []
            own = [(len(folder) + bool(folder), rule) for rule in self._parse(posixpath.join(folder, ".gitattributes"))]
            self._rules[folder] = inherited + own if own else inherited
        return self._rules[folder]

    def _parse(self, path: str) -> list[_Rule]:
        try:
            lines = self._tree.document(path).lines if path in self._tree.entries else []
        except Unreadable:  # git passes over such a file too
            return []
        rules = []
        for match in filter(None, map(_LINE.match, lines)):
            pattern, settings = match[1] or match[2] or "", self._settings(match[3])
            if pattern.startswith("[attr]"):
                self._macros[pattern.removeprefix("[attr]")] = settings
            elif not pattern.startswith("!"):
                rules.append(_Rule(compile_glob(pattern.removeprefix("/")), "/" in pattern, settings))
        return rules

    def _settings(self, text: str) -> Settings:
        settings: dict[str, Value] = {}
        for word in text.split():
            name, equals, value = word.lstrip("-!").partition("=")
            settings[name] = False if word[0] == "-" else None if word[0] == "!" else value if equals else True
            if settings[name] is True:
                settings.update(self._macros.get(name, ()))
        return list(settings.items())
