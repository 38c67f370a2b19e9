"""INI, as configparser and EditorConfig write it, with positions. Any text is valid."""

import re
from collections.abc import Iterator

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.node import Node

_SECTION = regex(r"\[(.*)\]")
_KEY = regex(r"([^=:]*+)[=:]?\s*")
_COMMENT = regex(r"\s[#;]")
_WORD = r"[\w./*-]++"
_WORDS = regex(rf"{_WORD}(?: *, *{_WORD})*+,?")  # but not `ruff>=1,<2`

_Span = tuple[int, int]


@memoized
def parse_ini(document: Document) -> Node:
    """A value is a list if it goes on over indented lines, or is words with commas between them. Keys have no case."""
    root: dict[str, Node] = {}
    section = ""
    for start, end, rest in _statements(document):
        if header := _SECTION.fullmatch(document.text, start, end):
            section = header[1]
            root.setdefault(section, Node({}, "", start, end, start))
        elif key := _KEY.match(document.text, start, end):
            entry = {key[1].strip().lower(): _value(document, [(key.end(), end), *rest])._replace(key_start=start)}
            if section:
                last = rest[-1][1] if rest else end
                root[section] = root[section]._replace(value=dict(root[section].items()) | entry, end=last)
            else:
                root |= entry
    return Node(root, "", 0, max((node.end for node in root.values()), default=0))


def _statements(document: Document) -> list[tuple[int, int, list[_Span]]]:
    """Each header or key, with the lines that continue it."""
    found: list[tuple[int, int, list[_Span]]] = []
    key_indent = None
    for line, offset in zip(document.lines, document.line_starts, strict=True):
        text, indent = _COMMENT.split(f" {line}", maxsplit=1)[0].strip(), len(line) - len(line.lstrip())
        if not text:
            continue
        span = offset + indent, offset + indent + len(text)
        if key_indent is not None and indent > key_indent:
            found[-1][2].append(span)
        else:
            found.append((*span, []))
            key_indent = None if _SECTION.fullmatch(text) else indent
    return found


def _value(document: Document, lines: list[_Span]) -> Node:
    members = [member for span in lines for member in _members(document.text, *span)]
    if len(lines) > 1 or len(members) > 1:
        return Node(members, "", lines[0][0], lines[-1][1])
    return members[0] if members else Node(None, "", *lines[0])


def _members(text: str, start: int, end: int) -> Iterator[Node]:
    pattern = _WORD if _WORDS.fullmatch(text, start, end) else ".+"
    return (Node(word[0], word[0], *word.span()) for word in re.compile(pattern).finditer(text, start, end))
