"""A page's links, images and reference definitions. The Markdown parser reports no definitions."""

import re
from bisect import bisect_right
from html import unescape
from typing import NamedTuple

from driftgate.checks.readme.page import folded, html_spans, without_comments
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end, github_events

_DEFINITION = regex(r"^ {0,3}\[(?!\^)([^\[\]\n]{1,999})\]:[ \t]*+\n?[ \t]*+<?([^\s<>]+)", re.MULTILINE)
_HTML_IMAGE = regex(r"""<img\b[^<>]*?\ssrc\s*+=\s*+["']?([^\s"'<>]+)""", re.IGNORECASE)
_CONTAINERS = ("List", "Item", "BlockQuote")


class Use(NamedTuple):
    url: str
    label: str  # folded; empty for an inline link
    image: bool
    start: int
    end: int


class Definition(NamedTuple):
    name: str
    url: str
    start: int  # of the name
    url_start: int


@memoized
def uses(document: Document) -> list[Use]:
    result = [
        Use(event.data["dest_url"], folded(event.data["id"]), event.tag == "Image", event.start, event.end)
        for event in github_events(document)
        if event.kind == "Start" and event.tag in ("Link", "Image")
    ]
    for start, html in html_spans(document):
        for image in _HTML_IMAGE.finditer(without_comments(html)):
            result.append(Use(unescape(image[1]), "", True, start + image.start(), start + image.end()))
    return sorted(result, key=lambda use: use.start)


@memoized
def uses_by_label(document: Document) -> dict[str, list[Use]]:
    by_label: dict[str, list[Use]] = {}
    for use in uses(document):
        by_label.setdefault(use.label, []).append(use)
    return by_label


@memoized
def definitions(document: Document) -> dict[str, Definition]:
    """By folded name; the first of a name counts. What the parser took for content is no definition."""
    starts, ends = [0], [frontmatter_end(document.text)]
    for event in github_events(document):
        if event.tag not in _CONTAINERS and event.start >= ends[-1]:
            starts.append(event.start)
            ends.append(event.end)
    result: dict[str, Definition] = {}
    for match in _DEFINITION.finditer(document.text):
        start = match.start(1)
        if start >= ends[bisect_right(starts, start) - 1]:
            result.setdefault(folded(match[1]), Definition(match[1], match[2], start, match.start(2)))
    return result
