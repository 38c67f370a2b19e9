"""Adds to a YAML file, and leaves its comments, indentation, encoding and line ends as they are."""

import json
import sys
from typing import Any

import yaml

from driftgate.core.errors import Unreadable
from driftgate.fix.splices import Splice, spliced
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.yamlfile import parse_yaml


def inline(value: Any) -> str:
    """A value on one line, quoted only where it must be."""
    if isinstance(value, str):
        return yaml.safe_dump({"_": value}, width=sys.maxsize).removeprefix("_: ").strip()
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=sys.maxsize).strip()


def with_key(document: Document, original: bytes, key: str, value: Any, block: list[str]) -> bytes:
    """Sets a top-level key that is absent or empty. `block` is its value as lines, unless it fits after the key."""
    root = parse_yaml(document)
    old, after_key = root.get(key), "" if block else f" {inline(value)}"
    lines = "".join(f"\n{' ' * _column(document, root.start)}{line}" for line in block)
    if _is_flow(document, root):
        pair = f"{json.dumps(key)}: {json.dumps(value)}" + ", " * bool(root.value)
        splices = [
            Splice(old.start, old.end, 0, json.dumps(value)) if old else Splice(root.start + 1, root.start + 1, 0, pair)
        ]
    elif old:
        start, end = len(document.text[: old.start].rstrip(" ")), _line_end(document, old.end)
        splices = [Splice(start, old.end, 0, after_key), Splice(end, end, 1, lines)]
    else:
        end, indent = len(document.text), " " * _column(document, root.start)
        opening = "\n" if document.lines[-1] else ""
        splices = [Splice(end, end, 0, f"{opening}{indent}{key}:{after_key}{lines}\n")]
    return _verified(document, original, splices, key, value)


def with_member(document: Document, original: bytes, key: str, member: Any, block: list[str]) -> bytes:
    """Appends to a top-level list. `block` is the member as lines, without the dash."""
    members = parse_yaml(document).get(key)
    if members is None or not members.value:
        return with_key(document, original, key, [member], _item("  - ", block))
    if not members.elements():
        raise document.error(f"`{key}` must be a list", members.start)
    last = members.elements()[-1]
    if _is_flow(document, members):
        splice = Splice(last.end, last.end, 0, f", {json.dumps(member)}")
    else:
        dash = _column(document, members.start)
        gap = max(1, _column(document, last.start) - dash - 1)
        end = _past_own_comments(document, last, dash)
        splice = Splice(end, end, 0, "".join(f"\n{line}" for line in _item(f"{' ' * dash}-{' ' * gap}", block)))
    return _verified(document, original, [splice], key, [*members.plain(), member])


def _item(lead: str, block: list[str]) -> list[str]:
    return [lead + block[0], *(" " * len(lead) + line for line in block[1:])]


def _is_flow(document: Document, node: Node) -> bool:
    return document.text.startswith(("{", "["), node.start)


def _column(document: Document, offset: int) -> int:
    return offset - document.line_starts[document.line_at(offset) - 1]


def _line_end(document: Document, offset: int) -> int:
    return offset - _column(document, offset) + len(document.lines[document.line_at(offset) - 1])


def _past_own_comments(document: Document, member: Node, dash: int) -> int:
    """Comments that are indented under the last member stay with it."""
    end = _line_end(document, len(document.text[: member.end].rstrip()))
    for line in document.lines[document.line_at(end) :]:
        if not (line.startswith(" " * (dash + 1)) and line.lstrip().startswith("#")):
            break
        end += len(line) + 1
    return end


def _verified(document: Document, original: bytes, splices: list[Splice], key: str, value: Any) -> bytes:
    """The new file must say what the old one did, and the one thing more."""
    old = parse_yaml(document).plain() or {}
    content = spliced(document, original, splices)
    try:
        if isinstance(old, dict) and parse_yaml(Document(document.path, content)).plain() == {**old, key: value}:
            return content
    except Unreadable:
        pass
    raise document.error(f"its layout is one that cannot be added to safely; add `{key}: {inline(value)}` by hand")
