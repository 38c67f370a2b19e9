"""The parts of a file that are written for people: documents and comments, less the code and addresses in them."""

import re
from collections.abc import Iterable, Iterator

from driftgate.checks.text.kinds import is_document
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import Span, comments, span_at
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end, github_events, is_markdown

_FRONTMATTER_PROSE = regex(r"""^(?:title|description|summary): ["']?(.*)""", re.MULTILINE)
_CODE_ELEMENTS = "code|pre|script|style|kbd|samp|tt|var|c"
# Each branch opens with a literal, which lets the search skip ahead.
_INLINE_CODE = regex(
    r"`(?<!``)(`*+)(?:[^`\n]|\n(?![ \t]*+\n)|(?!`\1(?!`))`++){1,500}+`\1"
    rf"|<({_CODE_ELEMENTS})(?:\s[^<>]*+)?>.*?(?:</\2>|\Z)"
    r"|</?[A-Za-z][^<>]*+>|\{[@{%][^{}]*+\}|\[\[[^\[\]\n]*+\]\]"
    r"|\$\$[^$]{1,2000}+\$\$|\$(?<![\w$]\$)[^\s$][^$\n]{0,200}+(?<!\s)\$(?!\w)",
    re.DOTALL,
)
# A URL, a mail address, a path from a root, or a file's name. It has no space, though it may have a no-break one.
_ADDRESS = regex(
    r"(?:\w://|\bwww\.|\w@\w+\.\w)[^ \t\n<>\"]*+"
    r"|(?<![^\s(])(?:[~.]{0,2}/\w|[A-Z]:\\|[a-z0-9-]++(?:\.[a-z]{2,})++/)[^ \t\n<>\"]*+"
    r"|(?<![^\s(])[\w/.\u2010-\u2013\u2019-]{1,200}\w\.[a-z][a-z0-9]{1,4}\b"
)
_LEADER = regex(r"[ \t]*+(?:(?:#++|//[/!]?|\*|--|;)(?!\S))?")
_FENCE = regex(r"(?:[>*-] ++|\d++\. ++)*+(`{3,}+(?=[^`]*$)|~{3,}+(?=[\w ]*$))")
_PROSE_DIRECTIVES = (
    r"note|warning|tip|hint|important|caution|attention|danger|admonition|seealso|todo|deprecated|version"
)
_OPENS_INDENTED_CODE = regex(rf"\.\. (?:_|(?!{_PROSE_DIRECTIVES}|py:|function|class|method)[\w:-]+::)|(?!\.\. ).*::$")
_GO_OUTPUT = regex(r" (?:Unordered o|O)utput:")  # opens the comment that an example is compared with
_LICENSE_HEADER = regex(r"\bLicen[cs]ed under\b|\bPermission is hereby granted\b|\bRedistribution and use\b")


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
    if is_document(document) or document.path.lower().endswith((".html", ".htm")):
        return [Span(0, len(document.text))]
    return comments(document)


@memoized
def _stretches(document: Document, passage: Span) -> list[Span]:
    text = document.text
    if not is_document(document) and _LICENSE_HEADER.search(text, *passage):
        return []
    markdown = is_markdown(document.path)
    # The parser misses fences and code elements inside HTML, JSX and admonitions, so Markdown gets this pass too.
    stretches = list(_without(passage, _code_lines(text, passage, markdown, document.path.endswith("doc"))))
    for verbatim in _INLINE_CODE, _ADDRESS:
        stretches = [
            stretch
            for part in stretches
            for stretch in _without(part, (Span(*hole.span()) for hole in verbatim.finditer(text, *part)))
        ]
    return list(_overlaps(stretches, _markdown_text(document))) if markdown else stretches


def is_in_address(document: Document, offset: int) -> bool:
    return span_at(_addresses(document), offset) is not None


@memoized
def _addresses(document: Document) -> list[Span]:
    return [Span(*match.span()) for match in _ADDRESS.finditer(document.text)]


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
    """Fenced code and, outside Markdown, doctests, examples, their output and reStructuredText's literal blocks."""
    fence, in_doctest, in_example, literal_indent = "", False, False, None
    start, is_output = passage.start, bool(_GO_OUTPUT.match(text, passage.start))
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
            opens_example = content.startswith(("@example", "@code")) or (start == passage.start and is_output)
            in_example = opens_example or (in_example and not content.startswith("@"))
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
