"""Reads any text file as keys and lists. A file in no known format is a list of its lines."""

import posixpath
from typing import Literal

from driftgate.core.errors import BY_HAND
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import file_types
from driftgate.formats.document import Document
from driftgate.formats.inifile import parse_ini
from driftgate.formats.jsonfile import parse_json
from driftgate.formats.node import Node

Syntax = Literal["toml", "yaml", "json", "ini", "lines"]

_SYNTAXES: tuple[Syntax, ...] = ("toml", "yaml", "json", "ini")
# By how the name ends, where the identify package does not know.
_ENDINGS: dict[Syntax, tuple[str, ...]] = {
    "ini": (".cfg", ".editorconfig", ".npmrc", ".pylintrc"),
    "json": (".jsonc", ".code-workspace"),
    "yaml": (".cff",),
}
_NEXT_DOCUMENT = regex(r"(?m)^---\s++[^\s#]")
_HASH_IS_TEXT = {"markdown", "c", "c++", "c#"}


@memoized
def syntax_of(document: Document) -> Syntax:
    name, types = posixpath.basename(document.path).lower(), file_types(document)
    for syntax in _SYNTAXES:
        if syntax in types or name.endswith(_ENDINGS.get(syntax, ())):
            return syntax
    return "json" if name.endswith("rc") and document.text.lstrip().startswith("{") else "lines"


@memoized
def parse(document: Document) -> Node:
    syntax = syntax_of(document)
    if syntax == "toml":
        from driftgate.formats.tomlfile import parse_toml

        return parse_toml(document)
    if syntax == "yaml":
        from driftgate.formats.yamlfile import parse_yaml

        root = parse_yaml(document)
        if second := _NEXT_DOCUMENT.search(document.text, root.end):
            raise document.error(
                "it holds several YAML documents, so its keys cannot be compared", second.start(), remedy=BY_HAND
            )
        return root
    return {"json": parse_json, "ini": parse_ini, "lines": _parse_lines}[syntax](document)


def lists_patterns(document: Document) -> bool:
    return document.path.endswith(("ignore", ".gitattributes", "CODEOWNERS"))


def is_comment(document: Document, line: str) -> bool:
    marks = {"json": ("//",), "ini": ("#", ";")}.get(syntax_of(document), ("#",))
    return line.lstrip().startswith(marks) and _HASH_IS_TEXT.isdisjoint(file_types(document))


def children(node: Node) -> list[Node]:
    return node.elements() or [child for _, child in node.items()]


def is_collection(node: Node) -> bool:
    return isinstance(node.value, dict | list)


def _parse_lines(document: Document) -> Node:
    """Less blank lines and comments."""
    lines = [
        Node(line.rstrip(), line.rstrip(), start, start + len(line))
        for line, start in zip(document.lines, document.line_starts, strict=True)
        if line.strip() and not is_comment(document, line)
    ]
    return Node(lines, "", 0, lines[-1].end if lines else 0)
