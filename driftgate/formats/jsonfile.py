"""JSON, with the comments and trailing commas that many tools allow."""

import json
import re
from collections.abc import Mapping
from typing import Any

from driftgate.core.errors import REDUCE
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.node import MAX_DEPTH, TOO_DEEP, Node

_GAP = regex(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = regex(r'"(?:[^"\\\n]|\\.)*+"|-?[0-9][0-9.eE+-]*|true|false|null')


@memoized
def load_json(document: Document) -> Any:
    """Plain values, much faster than `parse_json` on standard JSON."""
    try:
        return json.loads(document.text)
    except (ValueError, RecursionError):
        return parse_json(document).plain()


@memoized
def parse_json(document: Document) -> Node:
    node = _value(document, _skip(document, 0), 0)
    if (rest := _skip(document, node.end)) < len(document.text):
        raise document.error("not valid JSON: text follows the value", rest)
    return node


def dump_by_line(data: Mapping[str, Any]) -> str:
    """JSON with one line for each member of a top-level list, so that a stored file diffs well."""

    def dump(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"    {json.dumps(member)}" for member in value) + "\n  ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {dump(value)}" for key, value in data.items()) + "\n}\n"


def _skip(document: Document, offset: int) -> int:
    gap = _GAP.match(document.text, offset)
    return gap.end() if gap else offset


def _value(document: Document, start: int, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise document.error(TOO_DEEP, start, remedy=REDUCE)
    if document.text.startswith(("{", "["), start):
        return _collection(document, start, depth)
    match = _SCALAR.match(document.text, start)
    if not match:
        raise document.error("not valid JSON: expected a value", start)
    try:
        value = json.loads(match[0], strict=False)
    except ValueError:
        raise document.error("not valid JSON: malformed string or number", start) from None
    return Node(value, value if isinstance(value, str) else match[0], start, match.end())


def _collection(document: Document, start: int, depth: int) -> Node:
    text = document.text
    closer = "}" if text[start] == "{" else "]"
    entries: dict[str, Node] = {}
    members: list[Node] = []
    offset = _skip(document, start + 1)
    while not text.startswith(closer, offset):
        node = _value(document, offset, depth + 1)
        if closer == "]":
            members.append(node)
        else:
            key, colon = node, _skip(document, node.end)
            if not isinstance(key.value, str) or not text.startswith(":", colon):
                raise document.error("not valid JSON: expected a quoted key and a colon", key.start)
            node = _value(document, _skip(document, colon + 1), depth + 1)
            entries[key.text] = node._replace(key_start=key.start)
        offset = _skip(document, node.end)
        if text.startswith(",", offset):
            offset = _skip(document, offset + 1)
        elif not text.startswith(closer, offset):
            raise document.error(f"not valid JSON: expected a comma or {closer}", offset)
    return Node(members if closer == "]" else entries, "", start, offset + 1)
