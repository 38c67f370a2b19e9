"""Every rule of a repository: a whole bullet, or one sentence of a paragraph."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.rules.categories import Category, classify
from driftgate.checks.rules.sources import Source, instruction_sources
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import shortened
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages, sentence_end
from driftgate.inputs import Repo
from driftgate.project.copied_text import machine_blocks, markers_of

_SENTENCE_END = regex(sentence_end(".!?", r"[*_\"')]{0,3}(?=\s+[^\sa-z])"))
_LINE_BREAK = regex(r"\n[ \t>]*")
_DIRECTIVE = regex(
    r"\b(?:must|shall|should|always|never|do not|don't|avoid|prefer|required?|forbidden|only)\b(?!-)"
    r"|^\W{0,4}(?:use|run|keep|follow|write|add|put|make|ensure|no)\b",
    re.IGNORECASE,
)
_CONTEXT_LENGTH, _EXCERPT_LENGTH = 300, 100


class Rule(NamedTuple):
    """Offsets index the source's text, and leave out a bullet's marker."""

    source: Source
    start: int
    end: int
    line: int
    end_line: int
    text: str  # as written, on one line
    headings: tuple[str, ...]  # outermost first
    leads: tuple[str, ...]  # the paragraph and the outer bullets that introduce it, outermost first
    bullet: bool
    passage: Passage | None = None  # with its code spans and links; None outside Markdown

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def place(self) -> Place:
        return self.source.document.place(self.start, self.end)

    @property
    def category(self) -> Category:
        return classify(self.text, self.headings).category

    @property
    def numbered(self) -> bool:
        """Whether it is an item of a numbered list, which is often a step."""
        marker = self.source.document.text[max(0, self.start - 6) : self.start].rstrip()
        return self.bullet and marker.endswith((".", ")"))

    @property
    def directive(self) -> bool:
        """Whether it is worded as an order, not as a description."""
        return is_directive(self.text)


def rules_of(repo: Repo) -> list[Rule]:
    """The rules that steer agents, by path and position. `catalogue` adds those of evidence-bearing files."""
    if not any(instruction_sources(repo)):
        raise NotApplicable("there is no instruction file")
    return _rules(repo)


def obstacles(repo: Repo, check: str) -> Iterator[Finding]:
    """What `rules_of` could not read."""
    config_error = markers_of(repo).error
    for error in *instruction_sources(repo).unreadable, *([config_error] if config_error else ()):
        yield unreadable(check, error)
    for document in (source.document for source in instruction_sources(repo).read):
        for block in (block for block in machine_blocks(repo, document) if block.missing):
            message = "a machine-owned block is never closed, so no rule was read from here to the end of the file"
            remedy = f"end the block with `{block.missing}`"
            yield found(check, document.place(block.start), "", message, remedy=remedy, level="unverified")


def excerpt(text: str) -> str:
    return shortened(text, _EXCERPT_LENGTH)


def is_directive(text: str) -> bool:
    return _DIRECTIVE.search(text) is not None


def rules_in(repo: Repo, source: Source) -> Iterator[Rule]:
    """The rules of one Markdown file."""
    document = source.document
    blocks = machine_blocks(repo, document)
    block_starts = [block.start for block in blocks]
    for passage in passages(document):
        before = bisect_left(block_starts, passage.end)
        if passage.kind != "prose" or (before and blocks[before - 1].end > passage.start):
            continue
        headings = tuple(_context(document, heading).strip("# =-") for heading in passage.headings)
        leads = tuple(_context(document, lead) for lead in passage.leads if document.text[lead.start] != "@")
        for start, end in [(passage.start, passage.end)] if passage.item else _sentences(document, passage):
            text = _one_line(document.text[start:end])
            if passage.item or (" " in text and not text.startswith("@")):
                lines = document.line_at(start), document.line_at(end - 1)
                yield Rule(source, start, end, *lines, text, headings, leads, passage.item, passage)


@memoized
def _rules(repo: Repo) -> list[Rule]:
    return [rule for source in instruction_sources(repo).read for rule in rules_in(repo, source)]


def _sentences(document: Document, passage: Passage) -> Iterator[tuple[int, int]]:
    pieces, offset = [], passage.start
    for first, last in passage.holes:  # a full stop in code or a link ends nothing
        pieces += [document.text[offset:first], "X" * (last - first)]
        offset = last
    masked = "".join([*pieces, document.text[offset : passage.end]])
    start = 0
    for end in *(match.end() for match in _SENTENCE_END.finditer(masked)), len(masked):
        if sentence := masked[start:end].lstrip("> \t\n"):
            yield passage.start + end - len(sentence), passage.start + end
        start = end


def _context(document: Document, passage: Passage) -> str:
    return _one_line(document.text[max(passage.start, passage.end - _CONTEXT_LENGTH) : passage.end])


def _one_line(text: str) -> str:
    return " ".join(_LINE_BREAK.sub(" ", text).split())
