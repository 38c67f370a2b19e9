"""Finds the README, and reads what several checks need of it: its sections, links, images and reference definitions."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple

from driftgate.core.errors import NotApplicable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import HTML_COMMENT, Event, Heading, frontmatter_end, github_events, headings
from driftgate.hub.readme import README_MODEL
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

README = "README.md"
MODEL_EXAMPLE = f"hub:{README_MODEL}.yml"  # where the manual's examples give the hub's model

_DEFINITION = regex(r"^ {0,3}\[(?!\^)([^\[\]\n]{1,999})\]:[ \t]*+\n?[ \t]*+<?([^\s<>]+)", re.MULTILINE)
_HTML_IMAGE = regex(r"""<img\b[^<>]*?\ssrc\s*+=\s*+["']?([^\s"'<>]+)""", re.IGNORECASE)
_MARKUP = regex(r"[\\`*_\[\]<>|~]|&#?\w+;|^[-+#=]|^\d+[.)]|#$")
_CONTAINERS = ("List", "Item", "BlockQuote")


class Section(NamedTuple):
    heading: Heading
    end: int  # where the next heading of this level or a higher one starts
    parents: tuple[str, ...]  # the folded text of each heading above it, outermost first

    @property
    def name(self) -> str:
        return folded(self.heading.plain)

    def holds(self, offset: int) -> bool:
        return self.heading.start <= offset < self.end


class Link(NamedTuple):
    """A link or an image."""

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


def is_readme(repo: Repo, path: str) -> bool:
    return path.lower() == README.lower()


def root_file(tree: Tree, name: str) -> str | None:
    """In any letter case, as GitHub finds it."""
    others = (path for path in sorted(tree.entries) if path.lower() == name.lower())
    return tree.real_file(name) or next(filter(None, map(tree.real_file, others)), None)


def readme_of(repo: Repo) -> Document:
    path = readme_path(repo)
    if path is None:
        raise NotApplicable(f"there is no {README}")
    return repo.tree.document(path)


@memoized
def readme_path(repo: Repo) -> str | None:
    return root_file(repo.tree, README)


def model_source(repo: Repo) -> str:
    return f"declared in the hub's {repo.hub.manifest_path(README_MODEL)}"


def folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def rendered(events: Iterable[Event]) -> str:
    """The words that a reader sees."""
    parts = []
    for event in events:
        if event.kind in ("Text", "Code"):
            parts.append(event.data)
        elif event.kind in ("SoftBreak", "HardBreak"):
            parts.append(" ")
    return " ".join("".join(parts).split())


def needs_no_escape(text: str) -> bool:
    return not _MARKUP.search(text)


def without_comments(html: str) -> str:
    """Comments become spaces, so offsets hold."""
    return HTML_COMMENT.sub(lambda comment: " " * len(comment[0]), html)


def html_spans(document: Document) -> Iterator[tuple[int, str]]:
    """Each piece of raw HTML, and where it starts."""
    for event in github_events(document):
        if event.kind == "InlineHtml" or (event.kind, event.tag) == ("Start", "HtmlBlock"):
            yield event.start, document.text[event.start : event.end]


@memoized
def outline(document: Document) -> list[Section]:
    sections: list[Section] = []
    open_ones: list[int] = []
    for heading in headings(document):
        if heading.nested:
            continue
        while open_ones and sections[open_ones[-1]].heading.level >= heading.level:
            closed = open_ones.pop()
            sections[closed] = sections[closed]._replace(end=heading.start)
        sections.append(Section(heading, len(document.text), tuple(sections[index].name for index in open_ones)))
        open_ones.append(len(sections) - 1)
    return sections


def section_at(document: Document, address: str) -> Section | None:
    """The first section at `Heading` or `Heading > Subheading`."""
    names = tuple(folded(part) for part in address.split(">"))
    matching = [section for section in outline(document) if (*section.parents, section.name)[-len(names) :] == names]
    return min(matching, key=lambda section: section.heading.level != len(names) + 1, default=None)


@memoized
def links_in(document: Document) -> list[Link]:
    result = [
        Link(event.data["dest_url"], folded(event.data["id"]), event.tag == "Image", event.start, event.end)
        for event in github_events(document)
        if event.kind == "Start" and event.tag in ("Link", "Image")
    ]
    for start, html in html_spans(document):
        for image in _HTML_IMAGE.finditer(without_comments(html)):
            result.append(Link(unescape(image[1]), "", True, start + image.start(), start + image.end()))
    return sorted(result, key=lambda link: link.start)


@memoized
def links_by_label(document: Document) -> dict[str, list[Link]]:
    by_label: dict[str, list[Link]] = {}
    for link in links_in(document):
        by_label.setdefault(link.label, []).append(link)
    return by_label


@memoized
def definitions(document: Document) -> dict[str, Definition]:
    """By folded name; the first of a name counts. The parser reports none, so they are sought between its blocks."""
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
