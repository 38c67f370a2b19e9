"""One property of the tree's `.editorconfig` files. The library's own reader only reads from disk."""

import posixpath
import re
from typing import NamedTuple

from driftgate.core.errors import REDUCE, Unreadable
from driftgate.formats.globs import expand_braces
from driftgate.repo.tree import Tree

_NAME = ".editorconfig"
MAX_STARS = 5  # in one pattern; the library's matching backtracks over each


class Setting(NamedTuple):
    value: str  # in lower case
    path: str
    line: int


class _Rule(NamedTuple):
    glob: str
    setting: Setting


class EditorConfig:
    def __init__(self, tree: Tree, key: str) -> None:
        self._tree = tree
        self._key = key
        self._rules: dict[str, list[tuple[int, _Rule]]] = {}

    def setting_for(self, path: str) -> Setting | None:
        """The nearest file wins, and in it the last section."""
        for prefix_length, rule in reversed(self._rules_in(posixpath.dirname(path))):
            if _matches(rule.glob, path[prefix_length:]):
                return rule.setting
        return None

    def _rules_in(self, folder: str) -> list[tuple[int, _Rule]]:
        if folder not in self._rules:
            is_root, own = self._parse(posixpath.join(folder, _NAME))
            inherited = self._rules_in(posixpath.dirname(folder)) if folder and not is_root else []
            self._rules[folder] = inherited + [(len(folder) + bool(folder), rule) for rule in own]
        return self._rules[folder]

    def _parse(self, path: str) -> tuple[bool, list[_Rule]]:
        if path not in self._tree.entries or not self._tree.is_file(path):
            return False, []
        is_root, glob, rules = False, None, []
        for number, written in enumerate(self._tree.document(path).lines, 1):
            line = written.strip()
            key, _, rest = line.lower().partition("=")
            value = re.split("[#;]", rest, maxsplit=1)[0].strip()
            if line.startswith("[") and "]" in line:
                glob = line[1 : line.rindex("]")]
            elif glob is None and key.strip() == "root":
                is_root = value == "true"
            elif glob is not None and key.strip() == self._key:
                _refuse_if_slow(glob, path, number)
                rules.append(_Rule(glob, Setting(value, path, number)))
        return is_root, rules


def _refuse_if_slow(glob: str, path: str, line: int) -> None:
    try:
        stars = max(pattern.count("*") - pattern.count("**/") for pattern in expand_braces(glob))
    except ValueError as error:
        raise Unreadable(path, f"the section cannot be matched: {error}", line) from None
    if stars > MAX_STARS:
        raise Unreadable(path, f"the section's pattern has more than {MAX_STARS} wildcards", line, remedy=REDUCE)


def _matches(glob: str, path: str) -> bool:
    if glob == "*":
        return True
    from editorconfig.fnmatch import fnmatchcase

    try:
        return fnmatchcase("/" + path, "/" + glob.removeprefix("/") if "/" in glob else "**/" + glob)
    except (re.error, RecursionError):  # such a section matches nothing in an editor either
        return False
