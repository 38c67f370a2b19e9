"""Whether an ASCII form or a spelling changes the words alone, and nothing that a program reads."""

import re
from urllib.parse import unquote

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import Heading, headings, is_markdown
from driftgate.formats.prose import body_start, is_prose_file, prose_at
from driftgate.inputs import Repo

_ONLY_MARKERS = regex(r"[\s>*+#\d.)-]*|\w+:\s*")  # of a block, or a frontmatter key
_MULTIBYTE = regex(r"[^\x00-\x7f]{2}")
_DELIMITER_PARTS = "-<>*/\u2010\u2011\u2012\u2013\u2014\u2015\u2022\u2212\u2192\u00b7\u00f7"
_ANCHOR = regex(r"#([\w%-]+)")


def keeps_meaning(repo: Repo, finding: Finding) -> bool:
    if not (finding.path and finding.line and finding.column):
        return False
    document = repo.tree.document(finding.path)
    old, new = document.lines[finding.line - 1], finding.edits[0].replacement[0]
    if finding.check == "text.ascii":
        column = finding.column - 1
        form = new[column : column + 1 + len(new) - len(old)]
        offset = document.line_starts[finding.line - 1] + column
        if not any(prose_at(document, [offset])):  # in code, the character may be what the program needs
            return False
        if _is_misread(document) or _becomes_markup(document, offset, old[:column], form, old[column + 1 :]):
            return False
    heading = _headings_by_line(document).get(finding.line)
    if heading is None:
        return True
    is_linked = _slug(old) != _slug(new) and _slug(heading.plain) in _linked_anchors(repo)
    return not is_linked and (document.path, heading.text.casefold()) not in _declared_sections(repo)


@memoized
def _is_misread(document: Document) -> bool:
    """In Shift JIS or damaged UTF-8, what reads as a curly quote is one byte of a longer character."""
    return not document.encoding.startswith("utf") and bool(_MULTIBYTE.search(document.text))


def _becomes_markup(document: Document, offset: int, before: str, form: str, after: str) -> bool:
    neighbors = before[-1:] + after[:1]
    if form == "*" and neighbors != "  ":
        return True  # emphasis, or the end of a comment
    if not is_prose_file(document.path) or _in_html_comment(document.text, offset):
        joins = form[0] in "-</" and any(neighbor in _DELIMITER_PARTS for neighbor in neighbors)
        return joins or "--" in form
    if form in ("-", "*", " ") and _ONLY_MARKERS.fullmatch(before):
        return True  # a list item, a heading or its underline, or indentation
    if form == " " and offset < body_start(document):
        return ":" in neighbors or "#" in neighbors
    is_line_break = form == " " and not after.strip()
    return is_line_break or ("<" in form and document.path.endswith(".mdx"))


def _in_html_comment(text: str, offset: int) -> bool:
    start = text.rfind("<!--", 0, offset)
    return start >= 0 and text.find("-->", start, offset) < 0


@memoized
def _headings_by_line(document: Document) -> dict[int, Heading]:
    found = headings(document) if is_markdown(document.path) else []
    return {
        line: heading
        for heading in found
        for line in range(document.line_at(heading.start), document.line_at(heading.end - 1) + 1)
    }


def _slug(text: str) -> str:
    return re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")


@memoized
def _linked_anchors(repo: Repo) -> set[str]:
    """A repeated heading's anchor ends in a number, so each comes without that too."""
    anchors: set[str] = set()
    for path in filter(is_prose_file, repo.tree.files):
        try:
            anchors.update(unquote(name).lower() for name in _ANCHOR.findall(repo.tree.document(path).text))
        except Unreadable:
            continue
    return anchors | {re.sub(r"-\d+$", "", anchor) for anchor in anchors}


@memoized
def _declared_sections(repo: Repo) -> set[tuple[str | None, str]]:
    if not (repo.membership.hub or repo.membership.lock):
        return set()
    sections = (unit for unit in repo.standard.units if unit.kind == "section")
    return {(repo.tree.real_file(unit.path), unit.name.casefold()) for unit in sections}
