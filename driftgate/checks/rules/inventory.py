"""Every rule of a repository, which is a whole bullet or one sentence of a paragraph, and a guess at its category."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from driftgate.checks.rules.files import RuleFile, rule_files
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import shortened
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages, sentence_end
from driftgate.inputs import Repo
from driftgate.project.copied_text import machine_blocks, markers_of

# A report adds `obsolete` and `conflict`, which only findings can tell.
Category = Literal["infrastructure", "architecture", "workflow", "domain", "tooling", "personal_preference"]

OF_THE_CONSTITUTION: tuple[Category, ...] = ("architecture", "domain")

_SENTENCE_END = regex(sentence_end(".!?", r"[*_\"')]{0,3}(?=\s+[^\sa-z])"))
_LINE_BREAK = regex(r"\n[ \t>]*")
_DIRECTIVE = regex(
    r"\b(?:must|shall|should|always|never|do not|don't|avoid|prefer|required?|forbidden|only)\b(?!-)"
    r"|^\W{0,4}(?:use|run|keep|follow|write|add|put|make|ensure|no)\b",
    re.IGNORECASE,
)
_MAX_CONTEXT_LENGTH, _MAX_EXCERPT_LENGTH = 300, 100
_EMPHASIS = regex(r"(`[^`]*`)|\*+")

_CATEGORY_WORDS: dict[Category, str] = {
    "workflow": "git commit branch pr pull-request review reviewer merge rebase squash push ticket changelog approval "
    "contributing contribution workflow",
    "infrastructure": "ci cd build test testing release deploy deployment publish packaging pipeline docker coverage "
    "artifact github-action npm pnpm yarn pytest cargo gradle maven infrastructure",
    "architecture": "architecture architectural design pattern layer layered module boundary mvc rest restful api "
    "composition inheritance interface coupling dependency-injection state-management abstraction controller "
    "microservice monolith redux zustand immutable encapsulate jsdoc doc-comment component service",
    "domain": "domain business customer product hook extension contract invoice tenant billing payment speckit",
    "tooling": "tool tooling cli editor ide runtime linter lint formatter eslint prettier ruff mypy uv pip node "
    "vscode toolchain",
    "personal_preference": "style prefer preference indent indentation quote tab whitespace semicolon emoji tone "
    "concise camelcase snake_case formatting",
}
_CATEGORY_OF = {word: category for category, words in _CATEGORY_WORDS.items() for word in words.split()}
_WORD = regex(r"[a-z_]+")
_HEADING_WEIGHT = 1.5  # more than one word of the rule, less than two


class Rule(NamedTuple):
    """Offsets index the file's text, and leave out a bullet's marker."""

    file: RuleFile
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
        return self.file.path

    @property
    def place(self) -> Place:
        return self.file.document.place(self.start, self.end)

    @property
    def category(self) -> Category:
        return classify(self.text, self.headings).category

    @property
    def numbered(self) -> bool:
        """Whether it is an item of a numbered list, which is often a step."""
        marker = self.file.document.text[max(0, self.start - 6) : self.start].rstrip()
        return self.bullet and marker.endswith((".", ")"))

    @property
    def directive(self) -> bool:
        """Whether it is worded as an order, not as a description."""
        return is_directive(self.text)


class CategoryGuess(NamedTuple):
    category: Category
    cues: tuple[str, ...]  # the rule's own words that point to it
    heading: str  # the heading that points to it, if one does


@memoized
def rules_of(repo: Repo) -> list[Rule]:
    """The rules that steer agents, by path and position."""
    files = rule_files(repo)
    if not (files.read or files.unreadable):
        raise NotApplicable("there is no instruction file")
    return [rule for file in files.read for rule in rules_in(repo, file)]


def unread_parts(repo: Repo, check: str) -> Iterator[Finding]:
    """What `rules_of` could not read."""
    config_error = markers_of(repo).error
    for error in *rule_files(repo).unreadable, *([config_error] if config_error else ()):
        yield unreadable(check, error)
    for document in (file.document for file in rule_files(repo).read):
        for block in (block for block in machine_blocks(repo, document) if block.missing):
            message = "a machine-owned block is never closed, so no rule was read from here to the end of the file"
            remedy = f"end the block with `{block.missing}`"
            yield found(check, document.place(block.start), "", message, remedy=remedy, level="unverified")


def rules_in(repo: Repo, file: RuleFile, among: Sequence[Passage] | None = None) -> Iterator[Rule]:
    """The rules of one Markdown file, or of some of its passages."""
    document = file.document
    blocks = machine_blocks(repo, document)
    block_starts = [block.start for block in blocks]
    for passage in passages(document) if among is None else among:
        before = bisect_left(block_starts, passage.end)
        if passage.kind != "prose" or (before and blocks[before - 1].end > passage.start):
            continue
        headings = tuple(_context(document, heading).strip("# =-") for heading in passage.headings)
        leads = tuple(_context(document, lead) for lead in passage.leads if document.text[lead.start] != "@")
        for start, end in [(passage.start, passage.end)] if passage.item else _sentences(document, passage):
            text = _one_line(document.text[start:end])
            if passage.item or (" " in text and not text.startswith("@")):
                lines = document.line_at(start), document.line_at(end - 1)
                yield Rule(file, start, end, *lines, text, headings, leads, passage.item, passage)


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
    return _one_line(passage.ending(document, _MAX_CONTEXT_LENGTH))


def _one_line(text: str) -> str:
    return " ".join(_LINE_BREAK.sub(" ", text).split())


def excerpt(text: str) -> str:
    return shortened(text, _MAX_EXCERPT_LENGTH)


def is_directive(text: str) -> bool:
    return _DIRECTIVE.search(text) is not None


def normalized(text: str) -> str:
    """Equal for rules that differ only in emphasis, the case of prose or a final stop."""
    parts = _EMPHASIS.sub(r"\1", unicodedata.normalize("NFC", text)).rstrip(".;! ").split("`")
    return "`".join(part if index % 2 else part.casefold() for index, part in enumerate(parts))


def classify(text: str, headings: Sequence[str]) -> CategoryGuess:
    cues = _cues(text)
    scores: dict[Category, float] = dict(Counter(_CATEGORY_OF[cue] for cue in cues))
    heading = next((heading for heading in reversed(headings) if _heading_categories(heading)), "")
    named = _heading_categories(heading)
    for category in named:
        scores[category] = scores.get(category, 0) + _HEADING_WEIGHT / len(named)
    best = max(_CATEGORY_WORDS, key=lambda category: scores.get(category, 0)) if scores else "domain"
    own_cues = tuple(cue for cue in cues if _CATEGORY_OF[cue] == best)
    return CategoryGuess(best, own_cues, heading if named == {best} else "")


@lru_cache(maxsize=256)
def _heading_categories(heading: str) -> frozenset[Category]:
    return frozenset(_CATEGORY_OF[cue] for cue in _cues(heading))


def _cues(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    terms = [*words, *map("-".join, pairwise(words))]
    forms = (form for term in terms for form in (term, term.removesuffix("s"), term.removesuffix("es")))
    return list(dict.fromkeys(form for form in forms if form in _CATEGORY_OF))
