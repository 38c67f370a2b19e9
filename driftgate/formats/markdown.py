"""Markdown as a flat list of positioned events, and its headings and sections."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any, NamedTuple

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document

SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")

HTML_COMMENT = regex(r"<!--.*?(?:(-->)|\Z)", re.DOTALL)  # the group is unset in one that is never closed
_FRONTMATTER = regex(r"---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_NON_ASCII = regex(r"[^\x00-\x7f][^\x00-\x7f]*+")  # faster to search for than one `+`


class Event(NamedTuple):
    """`kind` is pulldown-cmark's: Start and End (with a `tag`), Text, Code, Html, InlineHtml, SoftBreak and so on."""

    kind: str
    tag: str  # Paragraph, Heading, CodeBlock, Link, Item, TableRow...; empty unless the kind is Start or End
    data: Any  # the text, or the tag's details
    start: int
    end: int


class Heading(NamedTuple):
    level: int
    text: str  # as written, markup included
    plain: str  # as rendered
    start: int
    end: int
    nested: bool  # inside a quote or a list


def is_markdown(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def unescaped(target: str) -> str:
    """A link's target with its `%20` read. Few have one, and urllib is slow to import."""
    if "%" not in target:
        return target
    from urllib.parse import unquote

    return unquote(target)


def frontmatter_end(text: str) -> int:
    """Where the body starts: 0 in a file without frontmatter."""
    match = _FRONTMATTER.match(text)
    return match.end() if match else 0


@memoized
def commonmark_events(document: Document) -> list[Event]:
    """The body, without GitHub's extensions."""
    return _events(document.text, tables=False)


@memoized
def github_events(document: Document) -> list[Event]:
    """The body, with tables and strikethrough."""
    return _events(document.text, tables=True)


def html_blocks(document: Document) -> list[Event]:
    return [event for event in commonmark_events(document) if (event.kind, event.tag) == ("Start", "HtmlBlock")]


def comment_blocks(document: Document) -> list[Event]:
    """The HTML blocks that open with a comment."""
    text = document.text
    return [block for block in html_blocks(document) if text[block.start : block.end].lstrip().startswith("<!--")]


def heading_slug(text: str) -> str:
    """The anchor that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")


@memoized
def headings(document: Document) -> list[Heading]:
    """Reads the parser's own events, since making an `Event` of each costs several times the parse."""
    raw_events, offset = _parse(document.text, tables=True)
    result = []
    depth = 0
    events = iter(raw_events)
    for raw, span in events:
        if "Start" not in raw and "End" not in raw:
            continue
        tag = raw.get("Start") or raw["End"]  # a name, or a mapping from the name to its details
        if tag == "Item" or "BlockQuote" in tag:
            depth += 1 if "Start" in raw else -1
        elif "Heading" in tag:
            rest = (_event(*part, offset) for part in events)
            inside = list(takewhile(lambda event: event.tag != "Heading", rest))
            result.append(_heading(document.text, _event(raw, span, offset), inside, depth > 0))
    return result


def _heading(text: str, whole: Event, inside: list[Event], nested: bool) -> Heading:
    written = text[inside[0].start : inside[-1].end] if inside else ""
    plain = "".join(part.data for part in inside if part.kind in ("Text", "Code"))
    return Heading(int(whole.data["level"][1]), written.strip(), plain.strip(), whole.start, whole.end, nested)


def find_heading(document: Document, name: str) -> Heading | None:
    """The heading with this text, ignoring case and outer space. One that opens a section is preferred."""
    return _headings_by_name(document).get(name.strip().casefold())


@memoized
def _headings_by_name(document: Document) -> dict[str, Heading]:
    by_name: dict[str, Heading] = {}
    for heading in sorted(headings(document), key=lambda heading: not opens_section(heading)):
        by_name.setdefault(heading.text.casefold(), heading)
        by_name.setdefault(heading.plain.casefold(), heading)
    return by_name


def opens_section(heading: Heading) -> bool:
    return heading.level == 2 and not heading.nested


def section_end(document: Document, heading: Heading) -> int:
    """The end of the last line that is not blank before the next level-2 heading."""
    starts = _section_starts(document)
    text = document.text
    last = heading.start + len(text[heading.start : starts[bisect_right(starts, heading.start)]].rstrip())
    line_end = text.find("\n", last)
    return len(text) if line_end < 0 else line_end


@memoized
def _section_starts(document: Document) -> list[int]:
    return [*(heading.start for heading in headings(document) if opens_section(heading)), len(document.text)]


def _events(text: str, tables: bool) -> list[Event]:
    raw_events, offset = _parse(text, tables)
    return [_event(raw, span, offset) for raw, span in raw_events]


def _parse(text: str, tables: bool) -> tuple[Iterable[tuple[Any, Any]], Callable[[int], int]]:
    """The parser's events with their spans, and what turns its positions into offsets in `text`."""
    import pyromark

    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH if tables else pyromark.Options(0)
    base = frontmatter_end(text)
    body = text[base:]
    return pyromark.events_with_range(body, options=options), _character_offsets(body, base)


def _event(raw: Any, span: Any, offset: Callable[[int], int]) -> Event:
    kind, data = _variant(raw)
    tag, data = _variant(data) if kind in ("Start", "End") else ("", data)
    return Event(kind, tag, data, offset(span["start"]), offset(span["end"]))


def _variant(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _character_offsets(text: str, base: int) -> Callable[[int], int]:
    """The parser counts UTF-8 bytes. Markup is ASCII, so no event starts or ends inside a run of other characters."""
    if text.isascii():
        return base.__add__
    ends, extras = [0], [0]
    for match in _NON_ASCII.finditer(text):
        extras.append(extras[-1] + len(match[0].encode()) - len(match[0]))
        ends.append(match.end() + extras[-1])
    return lambda byte: base + byte - extras[bisect_right(ends, byte) - 1]
