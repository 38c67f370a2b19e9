"""A memory file as lines that say something: of now, or of the past. Plans and scaffolding are left out."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from driftgate.checks.memory.model import Claim, Kind
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages

_MAX_LENGTH = 1000  # characters read of one line, which bounds every pattern
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = regex(
    rf"\b(?:20\d\d[-/.]\d\d?\b|\d\d?[/.]\d\d?[/.]20\d\d|{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? )?20\d\d|{_MONTH} \d\d?\b)",
    re.I,
)
_INTENT = regex(
    r"\b(?:deferred|backlog|next(?![.-]?js)|to-?dos?|to do|planned|future|ideas?|upcoming|remaining|left to|proposed"
    r"|proposals?|wishlist|goals?|targets?|examples?|templates?|formats?|how to)\b",
    re.I,
)
_HISTORY = regex(
    r"\b(?:logs?|history|historical|changelog|journal|timeline|previous(?:ly)?|earlier|past|archived?|releases"
    r"|release notes|session \d+|sessions|superseded)\b|^\W*v?\d+\.\d+\.\d",
    re.I,
)
_PRESENT = regex(r"\b(?:current|status|state|updated)\b", re.I)
_TASK = regex(r"\W{0,4}(?:todo|next(?: steps?)?|planned|plan|later|goal|target|deferred|example)\s*:", re.I)
_UNSAID = regex(r"\]\([^()\s]{0,500}\)|https?://\S+")
_LABEL = regex(r"(?:^|[\u00b7|\u2022])[^\w\u00b7|\u2022]{0,12}+([A-Za-z][A-Za-z /_-]{0,40}+): *")


class Label(NamedTuple):
    key: str  # in lower case
    start: int  # of the value, in the statement's text
    value: str


class Statement(NamedTuple):
    document: Document
    passage: Passage
    start: int
    text: str  # with emphasis and backticks blanked, so that offsets hold
    headings: tuple[str, ...]
    leads: tuple[str, ...]
    given_key: str  # what a table or a heading calls this value
    column: str  # a cell's header
    historic: bool

    @property
    def raw(self) -> str:
        return self.document.text[self.start : self.start + len(self.text)]

    @property
    def dated(self) -> bool:
        return _DATE.search(self.text) is not None

    @property
    def labels(self) -> Iterator[Label]:
        if self.given_key:
            yield Label(self.given_key, len(self.text) - len(self.text.lstrip()), self.text.strip())
        for match in _LABEL.finditer(self.text):
            value = re.split("[\u00b7|\u2022]", self.text[match.end() :], maxsplit=1)[0]
            yield Label(_key(match[1]), match.end(), value.rstrip())

    def claim(self, kind: Kind, offset: int, value: str, about: str = "", *, sure: bool = True) -> Claim:
        return Claim(kind, self.document.place(self.start + offset), value, about, sure)


@memoized
def statements(document: Document) -> list[Statement]:
    @cache
    def words(passage: Passage) -> str:
        return _plain(document.text[passage.start : min(passage.end, passage.start + _MAX_LENGTH)]).strip("# \n")

    found = []
    every = passages(document)
    for before, passage in zip([None, *every], every, strict=False):
        own = (passage,) if passage.kind == "heading" else ()
        headings = tuple(map(words, (*passage.headings, *own)))
        leads = tuple(map(words, passage.leads))
        captions = [lead for lead in leads if lead.endswith(":") or len(lead) < 40]
        # The title names the project, whatever words it uses.
        sections = headings[1:] if headings and "memory" in headings[0].lower() else headings
        if passage.kind == "code" or any(map(_INTENT.search, (*sections, *captions))):
            continue
        if _unchecked(document, passage) or any(_unchecked(document, lead) for lead in passage.leads):
            continue
        historic = any(map(_tells_history, (*sections, *captions))) or any(map(_opens_with_date, leads))
        key, column = _cell_keys(passage, leads) if passage.kind == "cell" else ("", "")
        if before and before.kind == "heading" and passage.kind == "prose":
            key = _key(words(before))
        start = passage.start
        for line in _visible(document, passage).split("\n"):
            text = _plain(line[:_MAX_LENGTH])
            historic = historic or _opens_with_date(text)
            if not _TASK.match(text):
                found.append(Statement(document, passage, start, text, headings, leads, key, column, historic))
            start, key = start + len(line) + 1, ""
    return found


def _plain(text: str) -> str:
    return _UNSAID.sub(lambda match: " " * len(match[0]), text).replace("**", "  ").replace("`", " ")


def _key(text: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", text.lower()))


def _visible(document: Document, passage: Passage) -> str:
    """Without comments and struck-out text."""
    pieces, offset = [], passage.start
    for start, end in passage.holes:
        if document.text[start] in "<~":
            pieces += [document.text[offset:start], re.sub(".", " ", document.text[start:end])]
            offset = end
    return "".join([*pieces, document.text[offset : passage.end]])


def _unchecked(document: Document, passage: Passage) -> bool:
    return "[ ]" in document.text[max(0, passage.start - 4) : passage.start + 3]


def _tells_history(heading: str) -> bool:
    return bool(_HISTORY.search(heading) or (_DATE.search(heading) and not _PRESENT.search(heading)))


def _opens_with_date(text: str) -> bool:
    return _DATE.match(re.sub(r"(?i)^\W*(?:(?:on|as of|in) )?", "", text)) is not None


def _cell_keys(cell: Passage, leads: tuple[str, ...]) -> tuple[str, str]:
    """The row's first cell, for the second; and the column's header."""
    cells = [text for lead, text in zip(cell.leads, leads, strict=True) if lead.kind == "cell"]
    return _key(cells[1]) if len(cells) == 2 else "", _key(cells[0]) if cells else ""
