"""YAML of one `key: value` or `key: [a, b]` to a line, as most configs are. Importing PyYAML takes a hook 15 ms."""

import re

from driftgate.core.lazy import regex
from driftgate.formats.node import Node

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = regex(r"[-+]?(?:0|[1-9][0-9]{0,30})")
_DECIMAL = regex(r"[-+]?[0-9]+\.[0-9]+")
_WORD = r"[\w./][\w./@+*-]*+"
_LINE = regex(
    rf"(?:([a-z][a-z-]{{0,99}}+): ++({_WORD}(?::{_WORD})*+|\[{_WORD}(?:, *+{_WORD})*+\])(?![^ ]))? *+(?:#[ -~]*+)?",
    re.ASCII,
)
_MEMBER = regex(r"[^\[\], ]+")


def parse_flat(text: str) -> Node | None:
    """What `parse_yaml` would give. None for any other text, valid or not."""
    entries: dict[str, Node] = {}
    start = end = offset = 0
    for line in text.split("\n"):
        match = _LINE.fullmatch(text, offset, offset + len(line))
        if match is None:
            return None
        if match[1]:
            start, end = start if entries else offset, match.end(2)
            entries[match[1]] = _value(text, match.start(2), end)._replace(key_start=offset)
        offset += len(line) + 1
    return Node(entries, "", start, end) if entries else None


def _value(text: str, start: int, end: int) -> Node:
    if text[start] != "[":
        return plain_scalar(text[start:end], start, end)
    return Node(
        [plain_scalar(member[0], *member.span()) for member in _MEMBER.finditer(text, start, end)], "", start, end
    )


def plain_scalar(text: str, start: int, end: int) -> Node:
    """One without quotes or a tag."""
    if text.lower() in _WORDS:
        return Node(_WORDS[text.lower()], text, start, end)
    value = int(text) if _INTEGER.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else text
    return Node(value, text, start, end)
