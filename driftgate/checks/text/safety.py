"""Whether `fix --write` may reword a place unasked: only where people alone read it, and as a sentence."""

import re
from collections.abc import Callable
from typing import NamedTuple

from driftgate.checks.text.headings import names_a_heading
from driftgate.checks.text.kinds import feeds_a_test, is_document, is_legal_text, is_named_as_document
from driftgate.checks.text.language import may_be_foreign
from driftgate.checks.text.names import may_be_a_name
from driftgate.checks.text.prose import body_start, prose_at
from driftgate.core.finding import Finding
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import Span, span_at
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.inputs import Repo
from driftgate.repo.authored import in_folder

_REACH = 200  # on each side, so that one long line stays linear
_BOX = "\u2500-\u259f"
_LEADER = r"[ \t]*+(?:(?:#|//[/!]?|\*|--|;)[ \t]++)?"
_UNDERLINE = regex(rf"""{_LEADER}([-=~^"'+*#`_.:\u2500\u2550])\1{{2,}}+[ \t]*+$""")
_TABLE_RULE = regex(rf"{_LEADER}(?:(?:=+ +)+=+|(?:-{{2,}}+ +)+-{{2,}}+)[ \t]*+$")
_POINTER = regex(rf"{_LEADER}[|^~v\u2191\u2193\u25b2\u25bc]++(?!\S)")
_COLUMN = regex(rf"(?<=[^\s.] )[ ]++(?=\S)|(?<=\.  ) ++(?=\S)|\t|(?=[|{_BOX}])")
_FLAG = regex(r"(?:^|\s)(?:--?[A-Za-z][\w-]*+|&&|\./\w+)(?=[\s=]|$)")
_PROGRAM = regex(
    r"(?:^|[\s(])(?:pip[3x]?|uvx?|poetry|conda|np[mx]|pnpm|yarn|bunx?|cargo|gem|brew|apt(?:-get)?|apk|dnf|yum|git|gh"
    r"|docker|kubectl|helm|dotnet|python3?|sudo|cd|mkdir|curl|wget)(?: [\w@./=:-]++){0,3} \S*+\Z"
    r"|(?:^[\s#/*>$-]*+|: |[Rr]un )(?:make|just|task|go|node|ruby|rake|sh|bash)(?: [\w@./=:-]++){0,2} \S*+\Z"
)
_CITATION = regex(r"\. \((?:\d{4}[a-z]?|n\.d\.)\)\.|\bdoi[:.]|\bISBN\b|\barXiv:")
_DIRECTIVE = regex(r"\s*+(?:\.\. (?:\||[\w:-]+::)|:[\w-]+:(?: |$)|\w+::\S)")
_FOR_A_TOOL = regex(r"(?://|#)(?:[a-z]+:\w|[A-Z]{3,}\b|~)|(?://|#|;) (?:CHECK|RUN|EXPECT)[\w-]*:|\bspell-?checker:")
_PAGE_OR_MIGRATION = regex(r"(?i)\.html?$|(?:^|/)migrations?/|(?:^|/)V?\d[^/]*\.sql$")
_LOADED_FOLDERS = r"data|datasets?|corpus|prompts?|templates?|locales?|i18n"
_ONLY_MARKERS = regex(r"[\s>*+#\d.)-]*|\w+:\s*")  # of a block, or a frontmatter key
_MULTIBYTE = regex(r"[^\x00-\x7f]{2}")
_DELIMITER_PARTS = "-<>*/\u2010\u2011\u2012\u2013\u2014\u2015\u2022\u2212\u2192\u00b7\u00f7"
_NAMES_TYPOGRAPHY = regex(r"(?i)\b(?:e[mn][- ]?dash|(?:curly|smart) (?:quot|apostrophe)|ellips[ie]s|U\+[0-9A-F]{4})")
_OTHER_SCRIPT = regex("[\u0400-\u052f\u0590-\u1cff\u3000-\ud7ff\uff00-\uffef]")
_OPENS_AN_ITEM = regex(r"(?:[,|:>\u2192] ++|\(|^[\s#/*-]*+)\Z")
_CLOSES_AN_ITEM = regex(r" *+(?:[,|):\u2192]|->|\.?$)")
_POOR_FORMS = ("^", "v", "*")  # for the arrows up and down, and a dot that more often separates than multiplies


class Rewording(NamedTuple):
    repo: Repo
    document: Document
    line: int
    column: int  # from 0
    old: str
    new: str

    @property
    def offset(self) -> int:
        return self.document.line_starts[self.line - 1] + self.column

    @property
    def before(self) -> str:
        """On its line, as is `after`."""
        return self.nearby(0)[max(0, self.column - _REACH) : self.column]

    @property
    def after(self) -> str:
        end = self.column + len(self.old)
        return self.nearby(0)[end : end + _REACH]

    @property
    def neighbors(self) -> str:
        return self.before[-1:] + self.after[:1]

    def nearby(self, step: int) -> str:
        index = self.line - 1 + step
        return self.document.lines[index] if 0 <= index < len(self.document.lines) else ""


Hazards = dict[str, Callable[[Rewording], bool]]


def is_safe(repo: Repo, finding: Finding, own_hazards: Hazards) -> bool:
    if not (finding.path and finding.line and finding.column):
        return False
    document, column = repo.tree.document(finding.path), finding.column - 1
    line = finding.edits[0].replacement[0]
    new = line[column : column + len(finding.subject) + len(line) - len(document.lines[finding.line - 1])]
    rewording = Rewording(repo, document, finding.line, column, finding.subject, new)
    return not any(applies(rewording) for applies in (*HAZARDS.values(), *own_hazards.values()))


def _may_be_loaded(at: Rewording) -> bool:
    """A program may load a page, a prompt or a plain text, and a migration tool keeps each file's checksum."""
    path = at.document.path
    if not is_document(at.document):
        return bool(_PAGE_OR_MIGRATION.search(path))
    if in_folder(path, "docs?|documentation") or path.endswith("README.md"):
        return False
    return not is_named_as_document(path) or in_folder(path, _LOADED_FOLDERS)


def _is_quoted(at: Rewording) -> bool:
    """A quotation may be of a program's message, or of someone else's words."""
    marks = '["\u201c\u201d]' if at.old.isalpha() else '"'  # curly ones are replaced along with what they hold
    opened = len(re.findall(marks, at.before.rpartition('"""')[2])) % 2
    in_frontmatter = re.match(r'(?:title|description|summary): "[^"]*$', at.before)
    in_single = re.search(r"(?<![\w'])'\w[^']*$", at.before) and re.search(r"^[^']*'(?!\w)", at.after)
    return bool((opened and not in_frontmatter) or in_single)


def _is_cited(at: Rewording) -> bool:
    """A work is looked up by its title."""
    text, offset = at.document.text, at.offset
    paragraph = text[max(0, offset - _REACH) : offset].rpartition("\n\n")[2]
    return bool(_CITATION.search(paragraph + text[offset : offset + _REACH].partition("\n\n")[0]))


def _is_in_a_command(at: Rewording) -> bool:
    """One that is written without backticks."""
    clause = re.split(r"[.,;] ", at.before)[-1] + at.old + re.split(r"[.,;] ", at.after)[0]
    return bool(_PROGRAM.search(at.before) or _FLAG.search(clause))


def _is_a_directive(at: Rewording) -> bool:
    if is_document(at.document):
        return not is_markdown(at.document.path) and bool(_DIRECTIVE.match(at.nearby(0)))
    return bool(_FOR_A_TOOL.search(at.before))


def _is_underlined(at: Rewording) -> bool:
    """The line below must be as long as the title, and other pages refer to a title by its words."""
    underline = _UNDERLINE.match(at.nearby(1))
    if underline and is_document(at.document) and not is_markdown(at.document.path):
        return True
    return bool(underline) and len(at.new) != len(at.old) and len(at.nearby(1)) == len(at.nearby(0))


def _moves_a_column(at: Rewording) -> bool:
    """Whether something later on the line stands in a table, or lines up with a line near it."""
    if len(at.new) == len(at.old):
        return False
    if span_at(_ruled_tables(at.document), at.offset) or (_POINTER.match(at.nearby(1)) and "|" not in at.nearby(0)):
        return True
    end = at.column + len(at.old)
    last = max(_columns(at.document, at.line), default=-1)
    lines_up = any(last in _columns(at.document, at.line + step) for step in (-2, -1, 1, 2))
    return last >= end and (lines_up or not is_markdown(at.document.path))


@memoized
def _columns(document: Document, line: int) -> set[int]:
    """Where text goes on after a gap, or a border stands."""
    text = document.lines[line - 1] if 0 < line <= len(document.lines) else ""
    return {match.end() for match in _COLUMN.finditer(text)}


@memoized
def _ruled_tables(document: Document) -> list[Span]:
    """Each paragraph that has a rule of several columns, in which a full cell leaves no gap to go by."""
    paragraphs = re.finditer(r"(?m)(?:^.*[\w=-].*\n?)++", document.text)
    return [Span(*match.span()) for match in paragraphs if any(map(_TABLE_RULE.match, match[0].split("\n")))]


@memoized
def _is_misread(document: Document) -> bool:
    """In Shift JIS or damaged UTF-8, what reads as a curly quote is one byte of a longer character."""
    return not document.encoding.startswith("utf") and bool(_MULTIBYTE.search(document.text))


def _becomes_markup(at: Rewording) -> bool:
    document, form, neighbors = at.document, at.new, at.neighbors
    if not is_document(document) or _in_html_comment(document.text, at.offset):
        joins = form[0] in "-</" and any(neighbor in _DELIMITER_PARTS for neighbor in neighbors)
        return joins or "--" in form
    if form in ("-", " ") and _ONLY_MARKERS.fullmatch(at.before):
        return True  # a list item, a heading or its underline, or indentation
    if form == " " and at.offset < body_start(document):
        return ":" in neighbors or "#" in neighbors
    is_line_break = form == " " and not at.after.strip()
    return is_line_break or ("<" in form and document.path.endswith(".mdx"))


def _in_html_comment(text: str, offset: int) -> bool:
    start = text.rfind("<!--", 0, offset)
    return start >= 0 and text.find("-->", start, offset) < 0


def _is_the_subject(at: Rewording) -> bool:
    """As in a rule against the character."""
    alone = at.neighbors in ("()", "[]", "''", '""', "\u201c\u201d")
    return alone or bool(_NAMES_TYPOGRAPHY.search(at.before + at.after))


def _may_be_a_value(at: Rewording) -> bool:
    """States and constants are written in capitals, listed with no words around them, or given a cell of a table."""
    if not at.old.islower():
        return at.old.isupper()
    return bool(_OPENS_AN_ITEM.search(at.before) and _CLOSES_AN_ITEM.match(at.after))


# The reasons for which an edit waits for approval.
HAZARDS: Hazards = {
    "not prose": lambda at: not any(prose_at(at.document, [at.offset])),
    "test data": lambda at: feeds_a_test(at.document),
    "legal text": lambda at: is_legal_text(at.document.path),
    "loaded by a program": _may_be_loaded,
    "quoted": _is_quoted,
    "cited": _is_cited,
    "command": _is_in_a_command,
    "directive": _is_a_directive,
    "underlined title": _is_underlined,
    "column": _moves_a_column,
    "named heading": lambda at: names_a_heading(at.repo, at.document, at.line, at.old, at.new),
}
CHARACTER_HAZARDS: Hazards = {
    "misread encoding": lambda at: _is_misread(at.document),
    "markup": _becomes_markup,
    "poor form": lambda at: at.new in _POOR_FORMS or (at.new == "x" and any(map(str.isalpha, at.neighbors))),
    "subject of the sentence": _is_the_subject,
    "another script's punctuation": lambda at: bool(_OTHER_SCRIPT.search(at.before + at.after)),
}
WORD_HAZARDS: Hazards = {
    "joined by a slash": lambda at: "/" in at.neighbors,
    "may be foreign": lambda at: may_be_foreign(at.old, f"{at.before} {at.after}"),
    "may be a value": _may_be_a_value,
    "may be a name": lambda at: may_be_a_name(at.repo, at.document, at.offset, at.old),
}
