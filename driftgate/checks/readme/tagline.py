"""The line under the title, and its copy in the history file."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from driftgate.checks.readme.page import html_spans, outline, readme_of, rendered, root_file, without_comments
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Edit, Finding, Place, found
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import Event, Heading, github_events
from driftgate.hub.readme import read_model
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

CHECK = "readme.tagline"
HISTORY = "HISTORY.md"
MAX_LENGTH = 100  # Docker Hub's limit, the tightest among the mirrors

_MARKUP = regex(r"[\\`*_\[\]<>|~]|&#?\w+;|^[-+#=]|^\d+[.)]|#$")
_ADDRESS = regex(r"\bhttps?://")


class Tagline(NamedTuple):
    text: str  # as rendered
    events: list[Event]
    alone: bool  # the paragraph has no other line


class Canonical(NamedTuple):
    text: str
    source: str


@check(
    "readme.tagline",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={"TODO": "A **fast** shop for [Acme](https://example.com)."},
    good={"TODO": "A fast shop for Acme."},
)
def tagline(repo: Repo) -> Iterator[Finding]:
    """The tagline is not one short plain line, or a copy of it differs.

    The line under the title is copied to places that render no Markdown and cut long text short.

    Applies: The hub has a `spec/readme-sections.json`, or its registry gives a `description`.
    """
    require_tagline_rule(repo)
    document = readme_of(repo)
    canonical = canonical_description(repo)
    line = _tagline_of(document)
    if _declared(repo) and canonical:
        yield from _copy(document, canonical)
    elif line is None:
        yield _absent(document, "describe the project there, in one plain line")
    if line and canonical and line.text == canonical.text:
        yield from _form(document, line)
    history = root_file(repo.tree, HISTORY)
    if history and canonical and read_model(repo.hub):
        yield from _copy(repo.tree.document(history), canonical)


def require_tagline_rule(repo: Repo) -> None:
    if not read_model(repo.hub) and not _declared(repo):
        raise NotApplicable("the hub declares neither a README structure nor a description")


def canonical_description(repo: Repo) -> Canonical | None:
    if declared := _declared(repo):
        return Canonical(declared, "the description in the hub's registry")
    document = readme_of(repo)
    line = _tagline_of(document)
    return Canonical(line.text, f"the tagline in {document.path}") if line else None


def needs_no_escape(text: str) -> bool:
    return not _MARKUP.search(text)


def _declared(repo: Repo) -> str:
    return " ".join(repo.member.entry.get("description", "").split())


def _title(document: Document) -> Heading | None:
    return next((section.heading for section in outline(document) if section.heading.level == 1), None)


@memoized
def _tagline_of(document: Document) -> Tagline | None:
    """None where something else, such as a heading or a row of badges, follows the title."""
    title = _title(document)
    if title is None:
        return None
    following = (event for event in github_events(document) if event.start >= title.end)
    for event in following:
        if event.tag == "Paragraph":
            paragraph = list(takewhile(lambda inner: inner.tag != "Paragraph", following))
            line = list(takewhile(lambda inner: inner.kind not in ("SoftBreak", "HardBreak"), paragraph))
            return Tagline(rendered(line), line, len(line) == len(paragraph)) if _has_words(line) else None
        if event.kind not in ("Html", "End") and not _is_comment(document, event):
            break
    return None


def _has_words(line: list[Event]) -> bool:
    """An image's alternative text does not count."""
    depth = 0
    for event in line:
        if event.tag == "Image":
            depth += 1 if event.kind == "Start" else -1
        elif not depth and rendered([event]):
            return True
    return False


def _is_comment(document: Document, event: Event) -> bool:
    is_html = event.kind == "InlineHtml" or event.tag == "HtmlBlock"
    return is_html and not without_comments(document.text[event.start : event.end]).strip()


def _absent(document: Document, remedy: str, evidence: str = "") -> Finding:
    if title := _title(document):
        message = "no tagline follows the title"
        return found(CHECK, document.place(title.start), "", message, evidence=evidence, remedy=remedy)
    if any("<h1" in without_comments(html).lower() for _, html in html_spans(document)):
        raise Unavailable(f"the title of {document.path} is HTML, so its tagline was not read", "write it as `# Title`")
    message = "there is no title, and so no tagline under it"
    return found(CHECK, Place(document.path), "", message, evidence=evidence, remedy=f"add `# Title`, and {remedy}")


def _copy(document: Document, canonical: Canonical) -> Iterator[Finding]:
    line = _tagline_of(document)
    remedy = f'write "{canonical.text}"'
    if line is None:
        yield _absent(document, f"{remedy} under it", canonical.source)
    elif line.text != canonical.text:
        yield found(
            CHECK,
            document.place(line.events[0].start),
            line.text,
            f"the line under the title differs from {canonical.source}",
            remedy=remedy,
            edits=_rewriting(document, line, canonical.text)
            if line.alone and len(canonical.text) <= MAX_LENGTH
            else (),
        )


def _form(document: Document, line: Tagline) -> Iterator[Finding]:
    place = document.place(line.events[0].start)
    evidence = "the places that mirror it render no Markdown"
    markup = [event for event in line.events if event.kind != "Text" and not _is_comment(document, event)]
    if _ADDRESS.search(line.text):
        remedy = "move the address to a later paragraph"
        yield found(CHECK, place, line.text, "the tagline holds a link", evidence=evidence, remedy=remedy)
    elif markup:
        edits = _rewriting(document, line, line.text)
        remedy = f'write "{line.text}"'
        yield found(
            CHECK, place, line.text, "the tagline is not plain text", evidence=evidence, remedy=remedy, edits=edits
        )
    if len(line.text) > MAX_LENGTH:
        message = f"the tagline has {len(line.text)} characters, and the limit is {MAX_LENGTH}"
        yield found(CHECK, place, line.text, message, remedy="shorten it, and say the rest in a later paragraph")


def _rewriting(document: Document, line: Tagline, text: str) -> tuple[Edit, ...]:
    """No edit where an image or a comment would be lost, or where markup runs on past the line."""
    start, end = line.events[0].start, max(event.end for event in line.events)
    lossy = any(event.tag == "Image" or event.kind == "InlineHtml" for event in line.events)
    if lossy or not needs_no_escape(text) or document.line_at(start) != document.line_at(end):
        return ()
    return document.replacing(start, end, text, "write the tagline as plain text")
