"""What the configuration files of a folder's tools say on each topic that a rule may speak of."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.rules.requirements import Kind, Requirement
from driftgate.core.errors import Unreadable
from driftgate.formats.data import parse_data
from driftgate.formats.node import Node
from driftgate.formats.version import numbers_of
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.tree import Tree


class Setting(NamedTuple):
    requirement: Requirement
    path: str
    line: int | None


class _Key(NamedTuple):
    files: tuple[str, ...]
    key: str
    language: str = ""
    meanings: dict[str, str] | None = None


_PYPROJECT, _PACKAGE, _BIOME = ("pyproject.toml",), ("package.json",), ("biome.json", "biome.jsonc")
_PRETTIER = (".prettierrc", ".prettierrc.json", ".prettierrc.yaml", ".prettierrc.yml", ".prettierrc.toml")
_RUFF, _RUSTFMT = ("ruff.toml", ".ruff.toml"), ("rustfmt.toml", ".rustfmt.toml")
_TABS = {"true": "tabs", "false": "spaces", "tab": "tabs", "space": "spaces"}
_QUOTES = {"true": "single", "false": "double", "single": "single", "double": "double"}


def _style(prettier: str, biome: str, ruff: str, meanings: dict[str, str] | None = None) -> tuple[_Key, ...]:
    return (
        _Key(_PRETTIER, prettier, "javascript", meanings),
        _Key(_PACKAGE, f"prettier.{prettier}", "javascript", meanings),
        _Key(_BIOME, f"javascript.formatter.{biome}", "javascript", meanings),
        _Key(_BIOME, f"formatter.{biome}", "javascript", meanings),
        _Key(_RUFF, ruff, "python", meanings),
        _Key(_PYPROJECT, f"tool.ruff.{ruff}", "python", meanings),
    )


_KEYS = {
    "line length": (
        *_style("printWidth", "lineWidth", "line-length"),
        _Key(_PYPROJECT, "tool.black.line-length", "python"),
        _Key(_PYPROJECT, "tool.ruff.lint.pycodestyle.max-line-length", "python"),
        _Key(_RUSTFMT, "max_width", "rust"),
    ),
    "indentation": (
        *_style("useTabs", "indentStyle", "format.indent-style", _TABS),
        _Key(_RUSTFMT, "hard_tabs", "rust", _TABS),
    ),
    "indent width": (*_style("tabWidth", "indentWidth", "indent-width"), _Key(_RUSTFMT, "tab_spaces", "rust")),
    "quote style": _style("singleQuote", "quoteStyle", "format.quote-style", _QUOTES),
    "minimum coverage": (_Key(_PYPROJECT, "tool.coverage.report.fail_under", "python"),),
}
_LOCKS = {
    "JavaScript package manager": {
        "package-lock.json": "npm",
        "npm-shrinkwrap.json": "npm",
        "pnpm-lock.yaml": "pnpm",
        "yarn.lock": "yarn",
        "bun.lock": "bun",
        "bun.lockb": "bun",
    },
    "Python package manager": {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"},
}
# Files whose presence suggests a choice, and does not prove it.
_SIGNS = {
    "JavaScript formatter": {**dict.fromkeys(_PRETTIER, "prettier"), **dict.fromkeys(_BIOME, "biome")},
}
_RANGES = {
    "Python version": (
        _Key(_PYPROJECT, "project.requires-python"),
        _Key(_PYPROJECT, "tool.poetry.dependencies.python"),
    ),
    "Node.js version": (_Key(_PACKAGE, "engines.node"), _Key(_PACKAGE, "volta.node")),
}
_VERSION = r"(\d{1,4}(?:\.\d{1,4}){0,2})"
_PIN = rf"\Av?{_VERSION}\s*\Z"
_LINES: dict[str, tuple[tuple[str, str, Kind], ...]] = {
    "Python version": ((".python-version", _PIN, "exact"), (".tool-versions", rf"^python {_VERSION}$", "exact")),
    "Node.js version": (
        (".nvmrc", _PIN, "exact"),
        (".node-version", _PIN, "exact"),
        (".tool-versions", rf"^node(?:js)? {_VERSION}$", "exact"),
    ),
    "Ruby version": ((".ruby-version", _PIN, "exact"),),
    "Go version": (("go.mod", rf"^go {_VERSION}$", "minimum"),),
    "minimum coverage": ((".coveragerc", r"^fail_under ?= ?(\d+)$", "pick"),),
    "line length": tuple((name, r"^max[-_]line[-_]length ?= ?(\d+)$", "pick") for name in (".flake8", "setup.cfg")),
}
EDITOR_KEYS = {"indentation": "indent_style", "indent width": "indent_size", "line length": "max_line_length"}
FILE_NAMES = {
    ".editorconfig",
    *(name for keys in (*_KEYS.values(), *_RANGES.values()) for key in keys for name in key.files),
    *(name for names in (*_LOCKS.values(), *_SIGNS.values()) for name in names),
    *(name for lines in _LINES.values() for name, _, _ in lines),
}


class ToolSettings:
    """A file that cannot be read is kept in `errors`, and the rest go on."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known: dict[tuple[str, str], list[Setting]] = {}
        self._editor = {topic: EditorConfig(tree, key) for topic, key in EDITOR_KEYS.items()}
        self.errors: dict[str, Unreadable] = {}

    def of(self, folder: str, topic: str) -> list[Setting]:
        if (folder, topic) not in self._known:
            readers = (self._keys, self._tools, self._ranges, self._lines)
            self._known[folder, topic] = [setting for reader in readers for setting in reader(folder, topic)]
        return self._known[folder, topic]

    def of_editor(self, topic: str, samples: dict[str, str]) -> Iterator[Setting]:
        """What `.editorconfig` says for each language, given a file in it."""
        for language, path in samples.items() if topic in EDITOR_KEYS else ():
            try:
                setting = self._editor[topic].setting_for(path)
            except Unreadable as error:
                self.errors[error.path] = error
                return
            if setting and (setting.value.isdigit() or (topic == "indentation" and setting.value in ("tab", "space"))):
                value = setting.value if setting.value.isdigit() else setting.value + "s"
                yield Setting(
                    Requirement(topic, "pick", (value,), True, frozenset({language})), setting.path, setting.line
                )

    def _values(self, folder: str, key: _Key) -> Iterator[tuple[str, str, int]]:
        for name in key.files:
            path = posixpath.join(folder, name)
            if (root := self._root(path)) and (node := root.get(*key.key.split("."))) and node.text:
                document = self._tree.document(path)
                yield node.text.lower(), document.path, document.line_at(node.start)

    def _root(self, path: str) -> Node | None:
        if path in self.errors or not self._tree.is_file(path):
            return None
        try:
            document = self._tree.document(path)
            if path.endswith(".prettierrc") and not document.text.lstrip().startswith(("{", "/")):
                from driftgate.formats.yamlfile import parse_yaml

                return parse_yaml(document)
            return parse_data(document)
        except Unreadable as error:
            self.errors[path] = error
            return None

    def _keys(self, folder: str, topic: str) -> Iterator[Setting]:
        for key in _KEYS.get(topic, ()):
            for text, path, line in self._values(folder, key):
                value = key.meanings.get(text) if key.meanings else text.removesuffix(".0")
                if value:
                    yield Setting(Requirement(topic, "pick", (value,), True, frozenset({key.language})), path, line)

    def _tools(self, folder: str, topic: str) -> Iterator[Setting]:
        if topic == "JavaScript package manager":
            for text, path, line in self._values(folder, _Key(_PACKAGE, "packageManager")):
                yield Setting(Requirement(topic, "pick", (text.partition("@")[0],)), path, line)
                return  # it outranks a stray lock file
        if topic == "JavaScript test runner":
            for text, path, line in self._values(folder, _Key(_PACKAGE, "scripts.test")):
                runners = r"\b(?:jest|vitest|mocha|jasmine|ava)\b"
                if re.search(runners, text):
                    named = sorted(set(re.findall(runners, self._tree.document(path).text)))
                    yield Setting(Requirement(topic, "pick", tuple(named)), path, line)
        for name, tool in (_LOCKS.get(topic) or _SIGNS.get(topic, {})).items():
            if self._tree.is_file(path := posixpath.join(folder, name)):
                yield Setting(Requirement(topic, "pick", (tool,), topic in _LOCKS), path, None)

    def _ranges(self, folder: str, topic: str) -> Iterator[Setting]:
        for key in _RANGES.get(topic, ()):
            for text, path, line in self._values(folder, key):
                floors = re.findall(rf"(?:>=|\^|~=?) ?v?{_VERSION}", text)
                if pin := re.fullmatch(rf"(?:==)?{_VERSION}(?:\.[x*])?", text):
                    yield Setting(Requirement(topic, "exact", (pin[1],)), path, line)
                elif floors and len(floors) > text.count("||"):
                    lowest = min(floors, key=numbers_of)
                    yield Setting(Requirement(topic, "minimum", (lowest,)), path, line)

    def _lines(self, folder: str, topic: str) -> Iterator[Setting]:
        for name, pattern, kind in _LINES.get(topic, ()):
            if not self._tree.is_file(path := posixpath.join(folder, name)):
                continue
            try:
                document = self._tree.document(path)
            except Unreadable as error:
                self.errors[path] = error
                continue
            if match := re.search(pattern, document.text, re.M):
                languages = frozenset({"python"} if kind == "pick" else ())
                requirement = Requirement(topic, kind, (match[1],), True, languages)
                yield Setting(requirement, document.path, document.line_at(match.start()))
