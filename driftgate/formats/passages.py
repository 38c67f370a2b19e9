"""Markdown as a reader takes it in: each paragraph, heading, cell and code block, with what leads up to it."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import Literal, NamedTuple

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import Event, github_events

Kind = Literal["heading", "prose", "cell", "code"]

# Prompts wrap text in tags such as <rules>. To CommonMark that is HTML, and to an agent it is still Markdown.
_TAG_LINE = regex(r"^[ \t]*</?(?!pre\b|script\b|style\b|code\b)[A-Za-z][\w-]*(?:[ \t][^<>\n]*)?>[ \t]*$", re.M)
_INLINE_TAGS = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")
_MAX_LEADS = 12


class Span(NamedTuple):
    """A code span's content."""

    text: str
    start: int


class Link(NamedTuple):
    target: str
    start: int
    end: int


class Passage:
    """Offsets index the document's text."""

    __slots__ = ("end", "group", "headings", "holes", "item", "kind", "language", "leads", "links", "spans", "start")

    def __init__(self, kind: Kind, start: int, headings: "tuple[Passage, ...]", leads: "tuple[Passage, ...]") -> None:
        self.kind = kind
        self.start = self.end = start
        self.headings = headings  # outermost first
        self.leads = leads  # what introduces it: a paragraph, outer list items, the column's header, the row's cells
        self.group = start  # where its list or table starts
        self.item = False  # it opens a list item
        self.language = ""
        self.spans: list[Span] = []  # those outside links and struck-out text
        self.links: list[Link] = []
        self.holes: list[tuple[int, int]] = []  # what is not its own words: code spans, links, HTML, quote marks

    def source(self, document: Document) -> str:
        return document.text[self.start : self.end]

    def ending(self, document: Document, length: int) -> str:
        return document.text[max(self.start, self.end - length) : self.end]

    def words(self, document: Document, start: int = 0, end: int | None = None) -> str:
        """The source, or a part, with the holes blanked so that offsets still hold. For a code block, the code."""
        offset, end = max(start, self.start), self.end if end is None else min(end, self.end)
        pieces = []
        for index in range(bisect_right(self.holes, offset, key=lambda hole: hole[1]), len(self.holes)):
            first, last = max(self.holes[index][0], offset), min(self.holes[index][1], end)
            if first >= end:
                break
            pieces += [document.text[offset:first], re.sub(".", " ", document.text[first:last])]
            offset = last
        return "".join([*pieces, document.text[offset:end]])


@memoized
def passages(document: Document) -> list[Passage]:
    untagged = _TAG_LINE.sub(lambda tag: " " * len(tag[0]), document.text) if "<" in document.text else document.text
    parsed = document if untagged == document.text else Document(document.path, untagged.encode())
    return _Reader(document.text).read(github_events(parsed))


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.passages: list[Passage] = []
        self.current: Passage | None = None
        self.hidden_until = 0
        self.headings: list[tuple[int, Passage]] = []
        self.intros: list[Passage | None] = [None]  # the latest paragraph, at the top level and in each open item
        self.groups: list[int] = []
        self.header: list[Passage] = []
        self.row: list[Passage] = []

    def read(self, events: Iterable[Event]) -> list[Passage]:
        for event in events:
            if event.kind == "Start" and event.tag not in _INLINE_TAGS:
                self.current = None
                self.open(event)
            elif event.kind == "End" and event.tag not in _INLINE_TAGS:
                self.current = None
                self.close(event.tag)
            elif event.kind not in ("Html", "Rule", "End"):
                self.inline(event)
        return self.passages

    def begin(self, kind: Kind, start: int, leads: Iterable[Passage | None]) -> Passage:
        outer = tuple(heading for _, heading in self.headings)
        passage = self.current = Passage(kind, start, outer, tuple(filter(None, leads))[-_MAX_LEADS:])
        passage.group = self.groups[-1] if self.groups else start
        self.passages.append(passage)
        return passage

    def open(self, event: Event) -> None:
        if event.tag == "Heading":
            level = int(event.data["level"][1])
            self.headings = [outer for outer in self.headings if outer[0] < level]
            self.headings.append((level, self.begin("heading", event.start, ())))
            self.intros[-1] = None
        elif event.tag == "CodeBlock":
            info = event.data.get("Fenced", "") if isinstance(event.data, dict) else ""
            line_start = self.text.rfind("\n", 0, event.start) + 1  # so that its first line keeps its column
            code = self.begin("code", line_start, self.intros[-_MAX_LEADS:])
            code.language = re.split(r"[\s{,:]", info.strip())[0].lower()
        elif event.tag == "TableCell":
            column = self.header[len(self.row) : len(self.row) + 1]
            leads = [*self.intros[-_MAX_LEADS:], *column, *self.row[-_MAX_LEADS:]]
            self.row.append(self.begin("cell", event.start, leads))
        elif event.tag == "Item":
            self.intros.append(None)
        elif event.tag in ("List", "Table"):
            self.groups.append(event.start)

    def close(self, tag: str) -> None:
        if tag == "Item":
            self.intros.pop()
        elif tag in ("List", "Table"):
            self.groups.pop()
            self.header = []
        elif tag in ("TableHead", "TableRow"):
            self.header, self.row = self.row if tag == "TableHead" else self.header, []

    def inline(self, event: Event) -> None:
        passage = self.current
        if passage is None:
            passage = self.begin("prose", event.start, self.intros[-_MAX_LEADS - 1 : -1])
            passage.item = len(self.intros) > 1 and self.intros[-1] is None
            self.intros[-1] = passage
        if passage.kind == "code" and event.start > passage.end:
            passage.holes.append((passage.end, event.start))  # the fence, or a quote's marks
        passage.end = max(passage.end, event.end)
        if event.tag in ("Link", "Image") and event.data["link_type"] != "Email":
            passage.links.append(Link(event.data["dest_url"], event.start, event.end))
        if event.start < self.hidden_until:
            return
        if event.kind == "Code":
            written = self.text[event.start : event.end]
            content = written.strip("`").strip()
            passage.spans.append(Span(content, event.start + max(0, written.find(content))))
        if event.kind in ("Code", "InlineHtml") or event.tag in ("Link", "Image", "Strikethrough"):
            passage.holes.append((event.start, event.end))
            self.hidden_until = event.end


def sentence_end(marks: str, then: str) -> str:
    """A pattern for one of the marks with what follows it. The dot of an abbreviation ends nothing."""
    return rf"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[{marks}]{then}"
