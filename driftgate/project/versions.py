"""Reads a version from a file, tells when two spellings are one version, and writes a new one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.finding import Edit, Place
from driftgate.core.lazy import regex
from driftgate.formats.data import Keys, data_format, dig, find, load_data, parse_data
from driftgate.formats.document import Document
from driftgate.formats.patterns import all_matches
from driftgate.formats.version import parse_version
from driftgate.repo.tree import Tree


class Spot(NamedTuple):
    """Where a version is kept, as the config says it."""

    file: str
    key: str = ""
    pattern: str = ""


class Value(NamedTuple):
    """A version as written. One that was read by key is only located if it is reported."""

    document: Document
    text: str
    keys: Keys = ()
    known_span: tuple[int, int] | None = None

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def span(self) -> tuple[int, int]:
        """Inside any quotes. Where the text is not written out (an alias, an escape), whatever stands for it."""
        if self.known_span:
            return self.known_span
        node = parse_data(self.document).get(*self.keys)
        assert node is not None
        start = self.document.text.rfind(self.text, node.start, node.end)
        return (node.start, node.end) if start < 0 else (start, start + len(self.text))

    @property
    def line(self) -> int:
        return self.document.line_at(self.span[0])

    @property
    def place(self) -> Place:
        return self.document.place(*self.span)

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"


def read_spot(tree: Tree, spot: Spot) -> list[Value]:
    """Every version there, which may be none."""
    return values_in(tree.document(spot.file), spot.key, spot.pattern)


def values_in(document: Document, key: str = "", pattern: str = "") -> list[Value]:
    """With both a key and a pattern, the pattern searches the key's value. With neither, the file is the value."""
    if not key:
        return matches_in(document, pattern, 0, len(document.text)) if pattern else list(_whole(document))
    values = [value for keys in find(load_data(document), key) if (value := value_at(document, *keys))]
    return [match for value in values for match in matches_in(document, pattern, *value.span)] if pattern else values


def value_at(document: Document, *keys: str | int) -> Value | None:
    """None for anything but text, a number or a date."""
    plain = dig(load_data(document), *keys)
    if plain is None or isinstance(plain, bool | dict | list):
        return None
    if isinstance(plain, str):
        return Value(document, plain.strip(), keys)
    node = parse_data(document).get(*keys)  # only the text tells 1.10 from 1.1
    return Value(document, node.text, keys) if node else None


def _whole(document: Document) -> Iterator[Value]:
    if text := document.text.strip():
        start = document.text.index(text)
        yield Value(document, text, known_span=(start, start + len(text)))


def matches_in(document: Document, pattern: str, start: int, end: int) -> list[Value]:
    """The group named `version`, or else the first that took part, or else the whole match."""
    regex = re.compile(pattern, re.MULTILINE)
    groups = [regex.groupindex["version"]] if "version" in regex.groupindex else range(1, regex.groups + 1) or [0]
    values = []
    for match in all_matches(pattern, document.text[start:end]):
        group = next((group for group in groups if (match[group] or "").strip()), None)
        if group is not None:
            text = match[group].strip()
            begin = start + match.start(group) + match[group].index(text)
            values.append(Value(document, text, known_span=(begin, begin + len(text))))
    return values


class VersionGroup(NamedTuple):
    source: Spot
    mirrors: tuple[Spot, ...]
    reason: str = "the config lists them as one group under `versions`"


_PREFIX = regex(r"^[vV](?=[0-9])")
_PYTHON_FILES = (".py", "pyproject.toml", "setup.cfg", "uv.lock")
_SEMVER_FILES = ("package.json", "Cargo.toml")
_SEMVER = regex(r"[0-9]+\.[0-9]+\.[0-9]+(?:[-+][0-9A-Za-z.+-]+)?")
_SAFE_ANYWHERE = regex(r"[0-9A-Za-z][0-9A-Za-z.+!_~-]*")
_NUMBER = regex(r"[0-9]+(?:\.[0-9]+)?")
_LOSSLESS_NUMBER = regex(r"(?:0|[1-9][0-9]*)(?:\.[0-9]*[1-9])?")


def bare(version: str) -> str:
    """Without the `v` of a tag."""
    return _PREFIX.sub("", version)


def agree(one: Value, other: Value) -> bool:
    """As text, but Python respells versions: its `2.0.0rc1` is npm's `2.0.0-rc.1`."""
    if bare(one.text) == bare(other.text):
        return True
    paths = one.path, other.path
    if not any(path.endswith(_PYTHON_FILES) for path in paths):
        return False
    first, second = parse_version(one.text), parse_version(other.text)
    if first is None or first != second:
        return False
    # uv takes 1.0 for 1.0.0, and leaves its lock as it is.
    return str(first) == str(second) or any(path.endswith("uv.lock") for path in paths)


def rewriting(value: Value, version: str) -> tuple[Edit, ...]:
    """The edit that changes the value alone. None where the result might not parse, or might mean something else."""
    start, end = value.span
    text = value.document.text
    if text[start:end] != value.text or "\n" in value.text or not _SAFE_ANYWHERE.fullmatch(version):
        return ()
    if value.path.endswith(_SEMVER_FILES) and not _SEMVER.fullmatch(bare(version)):
        return ()
    new = respelled(value, version)
    if value.keys and text[start - 1] not in "\"'" and _needs_quotes(value, new):
        new = f'"{new}"'
    return value.document.replacing(start, end, new, f"set the version to {version}")


def respelled(value: Value, version: str) -> str:
    """The version, with a leading `v` only if this value has one."""
    return value.text.removesuffix(bare(value.text)) + bare(version)


def _needs_quotes(value: Value, new: str) -> bool:
    if _NUMBER.fullmatch(new):
        return not (_NUMBER.fullmatch(value.text) and _LOSSLESS_NUMBER.fullmatch(new))
    return data_format(value.path) != "yaml"
