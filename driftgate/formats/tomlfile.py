"""TOML. `tomli` gives the values and the errors; a scan of the text that it accepted gives the positions."""

import re
from typing import Any

import tomli

from driftgate.core.errors import BY_HAND, REDUCE
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.node import MAX_DEPTH, TOO_DEEP, Node

_Path = tuple[str | int, ...]

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_KEY = rf"""[ \t]*+({_STRING}|[^\s.=\[\]"'#]++)[ \t]*+"""
_KEY_PART = regex(_KEY)
_DEEP_KEY = regex(rf"^[ \t\[]*+(?:{_KEY}\.){{{MAX_DEPTH}}}", re.MULTILINE)
_GAP = regex(r"(?:[\s,]+|#[^\n]*)*+")
_SCALAR = regex(
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5}'
    r"|'''(?:[^']|'(?!''))*+'{3,5}"
    rf"|{_STRING}|[^\s,\]}}#]++(?: [0-9][^\s,\]}}#]*+)?"  # a space can part a date from its time
)
_ERROR_PLACE = regex(r" \(at (?:line ([0-9]+), column [0-9]+|end of document)\)$")


@memoized
def load_toml(document: Document) -> dict[str, Any]:
    """Plain values, faster than `parse_toml`."""
    if deep := _DEEP_KEY.search(document.text):  # tomli is quadratic in the parts of a key
        raise document.error(TOO_DEEP, deep.start(), remedy=REDUCE)
    try:
        return tomli.loads(document.text)
    except RecursionError:
        raise document.error(TOO_DEEP, remedy=REDUCE) from None
    except ValueError as error:
        place = _ERROR_PLACE.search(str(error))
        offset = document.line_starts[int(place[1]) - 1] if place and place[1] else len(document.text.rstrip())
        cause = _ERROR_PLACE.sub("", str(error))
        raise document.error(f"not valid TOML: {cause}", offset if place else None) from None


@memoized
def parse_toml(document: Document) -> Node:
    """Dates and times are kept as text. A table starts where it is first named and ends with its last value."""
    values = load_toml(document)
    scanner = _Scanner(document)
    scanner.scan()
    return scanner.node(values, ())


class _Scanner:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.text = document.text
        self.offset = 0
        self.spans: dict[_Path, tuple[int, int]] = {(): (0, 0)}
        self.key_starts: dict[_Path, int] = {}
        self.last_index: dict[_Path, int] = {}  # of each array of tables

    def scan(self) -> None:
        table: _Path = ()
        while character := self.peek():
            if character == "[":
                table = self.header()
            else:
                self.pair(table)

    def node(self, value: Any, path: _Path) -> Node:
        start, end = self.spans[path]
        key_start = self.key_starts.get(path)
        if isinstance(value, dict):
            entries = {key: self.node(child, (*path, key)) for key, child in value.items()}
            return Node(entries, "", start, max([end, *(child.end for child in entries.values())]), key_start)
        if isinstance(value, list):
            members = [self.node(child, (*path, index)) for index, child in enumerate(value)]
            return Node(members, "", start, max([end, *(child.end for child in members)]), key_start)
        text = value if isinstance(value, str) else self.text[start:end]
        return Node(value if isinstance(value, int | float) else text, text, start, end, key_start)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.offset)
        if match is None:
            raise self.document.error("this TOML syntax is not supported", self.offset, remedy=BY_HAND)
        self.offset = match.end()
        return match

    def peek(self) -> str:
        self.take(_GAP)
        return self.text[self.offset : self.offset + 1]

    def header(self) -> _Path:
        start = self.offset
        brackets = 2 if self.text.startswith("[[", start) else 1
        self.offset += brackets
        path = self.key(())
        self.offset += brackets
        if brackets == 2:
            self.last_index[path] = self.last_index.get(path, -1) + 1
            path = (*path, self.last_index[path])
            self.spans[path] = start, self.offset
        else:
            self.spans[path] = min(start, self.spans[path][0]), self.offset
        return path

    def key(self, path: _Path) -> _Path:
        while True:
            part = self.take(_KEY_PART)
            path = (*path, _key_name(part[1]))
            self.key_starts.setdefault(path, part.start(1))
            self.spans.setdefault(path, part.span(1))
            if not self.text.startswith(".", self.offset):
                return path
            self.offset += 1
            if path in self.last_index:
                path = (*path, self.last_index[path])

    def pair(self, table: _Path) -> None:
        path = self.key(table)
        self.offset += len("=")
        self.value(path)

    def value(self, path: _Path) -> None:
        opener = self.peek()
        start = self.offset
        if len(path) > MAX_DEPTH:
            raise self.document.error(TOO_DEEP, start, remedy=REDUCE)
        if opener in ("[", "{"):
            self.offset += 1
            index = 0
            while self.peek() not in ("]", "}"):
                if opener == "{":
                    self.pair(path)
                else:
                    self.value((*path, index))
                    index += 1
            self.offset += 1
        else:
            self.take(_SCALAR)
        self.spans[path] = start, self.offset


def _key_name(written: str) -> str:
    if written[0] not in "\"'":
        return written
    return next(iter(tomli.loads(f"{written} = 0"))) if "\\" in written else written[1:-1]
