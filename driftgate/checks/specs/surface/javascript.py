"""The names that a JavaScript or TypeScript module exports, with their JSDoc summaries."""

import re
from collections.abc import Iterator

from driftgate.checks.specs.surface.model import Name, Surface, summary_of
from driftgate.core.lazy import regex
from driftgate.formats.comments import comments
from driftgate.formats.document import Document

_NAME = r"(?:[^\W\d]|\$)[\w$]*+"
_EXPORT = regex(
    rf"""(?<![\w$.])(?:
        export\s++(?:(?:default|declare|abstract|async)\s++){{0,3}}
            (?:function\s*+\*\s*+|(?:function|class|const\s++enum|const|let|var|enum|interface|type|namespace)\s++)
            (?!extends\b)(?P<declared>{_NAME})
      | (?:export\s++(?:const|let|var)\s*+|export\s*+(?:type\s*+)?|module\.exports\s*+=\s*+)(?P<list>\{{)
      | (?:module\.)?exports\.(?P<assigned>{_NAME})\s*+=(?!=)
      | (?:export\s++default\b|module\.exports\s*+=(?!=))\s*+(?:(?P<default>{_NAME})[ \t]*+(?:;|$))?
    )""",
    re.VERBOSE | re.MULTILINE,
)
_MEMBER = regex(rf"\s*+(?:(?:type|async|get|set)\s++(?!as\b))?({_NAME})(?:(?:\s++as\s|\s*+:)\s*+({_NAME}))?")
_STRING = r"""["](?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?"""
_REGEX = r"(?<=[=(,:&|!?]) ?/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_LITERAL = regex(f"{_STRING}|{_REGEX}", re.DOTALL)
_FROM = regex(r"\s*+from\b")
_PUNCTUATION = regex(r"[][(){},]")
_GAP_AFTER_COMMENT = regex(r"\*/\s*+")


def javascript_surface(document: Document) -> Surface:
    """Names that are only passed on from another module are left to that module."""
    code, summaries = _code_only(document), _summaries(document)
    names: dict[str, Name] = {}
    offset = 0
    while match := _EXPORT.search(code, offset):
        offset = match.end()
        if match["list"]:
            starts, offset = _member_starts(code, offset)
            found = [] if _FROM.match(code, offset) else list(_members(code, starts, match[0].startswith("module")))
        else:
            found = [match["declared"] or match["assigned"] or match["default"] or "default"]
        for name in found:
            if not name.startswith("_"):
                names.setdefault(name, Name(name, "" if match["list"] else summaries.get(match.start(), "")))
    return Surface("", list(names.values()))


def _code_only(document: Document) -> str:
    """The text with its comments, strings and regexes blanked, so that offsets still hold."""
    text, pieces, offset = document.text, [], 0
    for start, end in comments(document):
        opener = 3 if text.endswith(("///", "//!"), offset, start) else 2
        closer = 2 if text.startswith("*/", end) else 0
        pieces += [text[offset : start - opener], " " * (opener + end - start + closer)]
        offset = end + closer
    return _LITERAL.sub(lambda literal: " " * len(literal[0]), "".join([*pieces, text[offset:]]))


def _member_starts(code: str, offset: int) -> tuple[list[int], int]:
    """Where each member of the braces that open before `offset` starts, and where the braces end."""
    starts, depth = [offset], 1
    for mark in _PUNCTUATION.finditer(code, offset):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0:
            return starts, mark.end()
        if depth == 1 and mark[0] == ",":
            starts.append(mark.end())
    return starts, len(code)


def _members(code: str, starts: list[int], is_object: bool) -> Iterator[str]:
    """`a: b` exports `a` from an object, and `b` from a destructuring."""
    for start in starts:
        if member := _MEMBER.match(code, start):
            yield member[1] if is_object or member[2] in (None, "default") else member[2]


def _summaries(document: Document) -> dict[int, str]:
    """Each JSDoc comment's summary, by the offset of the code after it."""
    summaries = {}
    for start, end in comments(document):
        if document.text.startswith("/**", start - 2) and (gap := _GAP_AFTER_COMMENT.match(document.text, end)):
            lines = (line.strip().removeprefix("*") for line in document.text[start:end].split("\n"))
            summaries[gap.end()] = summary_of("\n".join(lines))
    return summaries
