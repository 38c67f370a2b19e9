"""Finds the README, and the parts of it that several checks read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from driftgate.core.errors import NotApplicable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.markdown import HTML_COMMENT, Event, Heading, github_events, headings
from driftgate.hub.readme import README_MODEL
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

README = "README.md"


class Section(NamedTuple):
    heading: Heading
    end: int  # where the next heading of this level or a higher one starts
    parents: tuple[str, ...]  # the folded text of each heading above it, outermost first

    @property
    def name(self) -> str:
        return folded(self.heading.plain)

    def holds(self, offset: int) -> bool:
        return self.heading.start <= offset < self.end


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
