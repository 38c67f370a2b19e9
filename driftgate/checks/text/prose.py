"""The parts of a file that are written for people: documents and comments, less the code in them.

Those may be reworded without asking, except for a heading that something refers to.
"""

import re
from collections.abc import Iterable, Iterator

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import Span, comments, span_at
from driftgate.formats.document import Document
from driftgate.formats.markdown import Heading, frontmatter_end, github_events, headings, is_markdown
from driftgate.inputs import Repo

_PLAIN_SUFFIXES = (".txt", ".rst", ".adoc", ".asciidoc")
_PLAIN_NAMES = ("readme", "changelog", "changes", "contributing", "install", "news", "todo")
_LISTS_IN_TXT = regex(r"requirements|constraints|cmakelists|robots|words|dict", re.IGNORECASE)

_FRONTMATTER_PROSE = regex(r"""^(?:title|description|summary): ["']?(.*)""", re.MULTILINE)
_CODE_ELEMENTS = "code|pre|script|style|kbd|samp|tt|var|c"
# Each branch opens with a literal, which lets the search skip ahead.
_INLINE_CODE = regex(
    r"`(?<!``)(`*+)(?:[^`\n]|\n(?![ \t]*+\n)|(?!`\1(?!`))`++){1,500}+`\1"
    rf"|<({_CODE_ELEMENTS})(?:\s[^<>]*+)?>.*?(?:</\2>|\Z)"
    r"|</?[A-Za-z][^<>]*+>|\{[@{%][^{}]*+\}",
    re.DOTALL,
)
_LEADER = regex(r"[ \t]*+(?:(?:#++|//[/!]?|\*|--|;)(?!\S))?")
_FENCE = regex(r"(?:[>*-] ++|\d++\. ++)*+(`{3,}+(?=[^`]*$)|~{3,}+(?=[\w ]*$))")
_OPENS_INDENTED_CODE = regex(r"\.\. (?:code|sourcecode|doctest|testcode|math|raw|toctree|_)|(?!\.\. ).*::$")
_LICENSE_HEADER = regex(r"\bLicen[cs]ed under\b|\bPermission is hereby granted\b|\bRedistribution and use\b")
_ANCHOR = regex(r"#([\w%-]+)")


def is_prose_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if name.endswith(".txt") and _LISTS_IN_TXT.search(name):
        return False
    return is_markdown(name) or name.endswith(_PLAIN_SUFFIXES) or name in _PLAIN_NAMES


@memoized
def body_start(document: Document) -> int:
    return frontmatter_end(document.text)


def prose_at(document: Document, offsets: Iterable[int]) -> Iterator[tuple[int, Span]]:
    """Those of the offsets that lie in prose, each with the unbroken stretch of prose around it."""
    for offset in offsets:
        passage = span_at(_passages(document), offset)
        if passage and (stretch := span_at(_stretches(document, passage), offset)):
            yield offset, stretch


@memoized
def _passages(document: Document) -> list[Span]:
    if is_prose_file(document.path) or document.path.lower().endswith((".html", ".htm")):
        return [Span(0, len(document.text))]
    return comments(document)


@memoized
def _stretches(document: Document, passage: Span) -> list[Span]:
    text = document.text
    if not is_prose_file(document.path) and _LICENSE_HEADER.search(text, *passage):
        return []
    markdown = is_markdown(document.path)
    # The parser misses fences and code elements inside HTML, JSX and admonitions, so Markdown gets this pass too.
    outside_blocks = _without(passage, _code_lines(text, passage, markdown, document.path.endswith("doc")))
    stretches = [
        stretch
        for part in outside_blocks
        for stretch in _without(part, (Span(*code.span()) for code in _INLINE_CODE.finditer(text, *part)))
    ]
    return list(_overlaps(stretches, _markdown_text(document))) if markdown else stretches


def _without(whole: Span, holes: Iterator[Span]) -> Iterator[Span]:
    start = whole.start
    for hole in holes:
        if start < hole.start:
            yield Span(start, hole.start)
        start = hole.end
    if start < whole.end:
        yield Span(start, whole.end)


def _overlaps(first: list[Span], second: list[Span]) -> Iterator[Span]:
    i = j = 0
    while i < len(first) and j < len(second):
        start, end = max(first[i].start, second[j].start), min(first[i].end, second[j].end)
        if start < end:
            yield Span(start, end)
        i, j = (i + 1, j) if first[i].end < second[j].end else (i, j + 1)


def _code_lines(text: str, passage: Span, markdown: bool, asciidoc: bool) -> Iterator[Span]:
    """Fenced code and, outside Markdown, doctests, `@example` blocks and reStructuredText's literal blocks."""
    fence, in_doctest, in_example, literal_indent = "", False, False, None
    start = passage.start
    for line in text[passage.start : passage.end].split("\n"):
        leader = _LEADER.match(line)
        content = line[leader.end() if leader else 0 :].strip()
        indent = len(line.rstrip()) - len(content)
        marker = _FENCE.match(content)
        edge = marker[1] if marker else content if asciidoc and content in ("----", "....") else ""
        is_code = bool(fence or edge)
        if edge and (not fence or edge.startswith(fence)):
            fence = "" if fence else edge
        if not markdown and not is_code:
            in_doctest = content.startswith(">>>") or (in_doctest and bool(content))
            in_example = content.startswith(("@example", "@code")) or (in_example and not content.startswith("@"))
            if content and literal_indent is not None and indent <= literal_indent:
                literal_indent = None
            is_code = in_doctest or in_example or literal_indent is not None or content.startswith(("$ ", ".. _"))
            if not is_code and _OPENS_INDENTED_CODE.match(content):
                literal_indent = indent
        if is_code:
            yield Span(start, start + len(line))
        start += len(line) + 1


def _markdown_text(document: Document) -> list[Span]:
    frontmatter = _FRONTMATTER_PROSE.finditer(document.text, 0, body_start(document))
    spans = [Span(*match.span(1)) for match in frontmatter]
    verbatim_until = 0
    for event in github_events(document):
        if event.kind == "Start" and (event.tag == "CodeBlock" or (event.tag == "Link" and _is_own_target(event.data))):
            verbatim_until = event.end
        elif event.kind in ("Text", "Html", "InlineHtml") and event.start >= verbatim_until:
            joins = bool(spans) and spans[-1].end == event.start
            spans.append(Span(spans.pop().start if joins else event.start, event.end))
    return spans


def _is_own_target(link: dict[str, object]) -> bool:
    """Respelling the text of such a link would break it."""
    return link["link_type"] in ("Autolink", "Email", "Shortcut", "Collapsed")


def keeps_headings(repo: Repo, finding: Finding) -> bool:
    """Whether the finding's edit leaves alone each heading that a link or the hub names."""
    if not (finding.path and finding.line):
        return False
    document = repo.tree.document(finding.path)
    heading = _headings_by_line(document).get(finding.line)
    if heading is None:
        return True
    old, new = document.lines[finding.line - 1], finding.edits[0].replacement[0]
    is_linked = _slug(old) != _slug(new) and _slug(heading.plain) in _linked_anchors(repo)
    return not is_linked and (document.path, heading.text.casefold()) not in _declared_sections(repo)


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
    from urllib.parse import unquote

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
