"""The line under the title, and its copies: the history file, GitHub's About text and Docker Hub's description."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from driftgate.checks.readme.page import (
    MODEL_EXAMPLE,
    README,
    html_spans,
    is_readme,
    links_in,
    needs_no_escape,
    outline,
    readme_of,
    rendered,
    root_file,
    without_comments,
)
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Confidence, Edit, Finding, Place, found
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import Event, Heading, github_events
from driftgate.hub.readme import member_slug, publish_targets, read_model
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.live import Unseen

_ID = "readme.tagline"
_ABOUT = "readme.about"
_DOCKER_HUB = "readme.docker-hub"
_HISTORY = "HISTORY.md"
_MAX_LENGTH = 100  # Docker Hub's limit, the tightest among the mirrors

_ADDRESS = regex(r"\bhttps?://")
_DOCKER_TARGETS = ("docker", "dockerhub", "docker-hub")
_IMAGE_PAGE = regex(r"https://hub\.docker\.com/(?:r|repository/docker)/([\w.-]+/[\w.-]+)", re.ASCII)


class _Tagline(NamedTuple):
    text: str  # as rendered
    events: list[Event]
    alone: bool  # the paragraph has no other line


class _Description(NamedTuple):
    """What every copy must say."""

    text: str
    source: str


def _is_history(repo: Repo, path: str) -> bool:
    return path.lower() == _HISTORY.lower()


@check(
    "readme.tagline",
    level="drift",
    reads=Files(is_readme, _is_history),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={MODEL_EXAMPLE: "sections: []\n", README: "# Shop\n\nA **fast** shop for [Acme](https://example.com).\n"},
    good={README: "# Shop\n\nA fast shop for Acme.\n"},
)
def tagline(repo: Repo) -> Iterator[Finding]:
    """The tagline is not one short plain line, or a copy of it differs.

    The line under the title is copied to places that render no Markdown and cut long text short.

    Applies: The hub has a `spec/readme-sections.json`, or its registry gives a `description`.
    """
    canonical = _description(repo)
    document = readme_of(repo)
    line = _tagline_of(document)
    if _declared(repo) and canonical:
        yield from _copy(document, canonical)
    elif line is None:
        yield _absent(document, "describe the project there, in one plain line")
    if line and canonical and line.text == canonical.text:
        yield from _form(document, line)
    history = root_file(repo.tree, _HISTORY)
    if history and canonical and read_model(repo.hub):
        yield from _copy(repo.tree.document(history), canonical)


def _description(repo: Repo) -> _Description | None:
    """The registry's, or else the README's tagline."""
    has_model = bool(read_model(repo.hub))
    if declared := _declared(repo):
        return _Description(declared, "the description in the hub's registry")
    if not has_model:
        raise NotApplicable("the hub declares neither a README structure nor a description")
    document = readme_of(repo)
    line = _tagline_of(document)
    return _Description(line.text, f"the tagline in {document.path}") if line else None


def _declared(repo: Repo) -> str:
    return " ".join(repo.member.entry.get("description", "").split())


def _title(document: Document) -> Heading | None:
    return next((section.heading for section in outline(document) if section.heading.level == 1), None)


@memoized
def _tagline_of(document: Document) -> _Tagline | None:
    """None where something else, such as a heading or a row of badges, follows the title."""
    title = _title(document)
    if title is None:
        return None
    following = (event for event in github_events(document) if event.start >= title.end)
    for event in following:
        if event.tag == "Paragraph":
            paragraph = list(takewhile(lambda inner: inner.tag != "Paragraph", following))
            line = list(takewhile(lambda inner: inner.kind not in ("SoftBreak", "HardBreak"), paragraph))
            return _Tagline(rendered(line), line, len(line) == len(paragraph)) if _has_words(line) else None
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
        return found(_ID, document.place(title.start), "", message, evidence=evidence, remedy=remedy)
    if any("<h1" in without_comments(html).lower() for _, html in html_spans(document)):
        raise Unavailable(f"the title of {document.path} is HTML, so its tagline was not read", "write it as `# Title`")
    message = "there is no title, and so no tagline under it"
    return found(_ID, Place(document.path), "", message, evidence=evidence, remedy=f"add `# Title`, and {remedy}")


def _copy(document: Document, canonical: _Description) -> Iterator[Finding]:
    line = _tagline_of(document)
    remedy = f'write "{canonical.text}"'
    if line is None:
        yield _absent(document, f"{remedy} under it", canonical.source)
    elif line.text != canonical.text:
        yield found(
            _ID,
            document.place(line.events[0].start),
            line.text,
            f"the line under the title differs from {canonical.source}",
            remedy=remedy,
            edits=_rewriting(document, line, canonical.text)
            if line.alone and len(canonical.text) <= _MAX_LENGTH
            else (),
        )


def _form(document: Document, line: _Tagline) -> Iterator[Finding]:
    place = document.place(line.events[0].start)
    evidence = "the places that mirror it render no Markdown"
    markup = [event for event in line.events if event.kind != "Text" and not _is_comment(document, event)]
    if _ADDRESS.search(line.text):
        remedy = "move the address to a later paragraph"
        yield found(_ID, place, line.text, "the tagline holds a link", evidence=evidence, remedy=remedy)
    elif markup:
        edits = _rewriting(document, line, line.text)
        remedy = f'write "{line.text}"'
        yield found(
            _ID, place, line.text, "the tagline is not plain text", evidence=evidence, remedy=remedy, edits=edits
        )
    if len(line.text) > _MAX_LENGTH:
        message = f"the tagline has {len(line.text)} characters, and the limit is {_MAX_LENGTH}"
        yield found(_ID, place, line.text, message, remedy="shorten it, and say the rest in a later paragraph")


def _rewriting(document: Document, line: _Tagline, text: str) -> tuple[Edit, ...]:
    """No edit where an image or a comment would be lost, or where markup runs on past the line."""
    start, end = line.events[0].start, max(event.end for event in line.events)
    lossy = any(event.tag == "Image" or event.kind == "InlineHtml" for event in line.events)
    if lossy or not needs_no_escape(text) or document.line_at(start) != document.line_at(end):
        return ()
    return document.replacing(start, end, text, "write the tagline as plain text")


@check(
    "readme.about",
    level="drift",
    reads=Files(is_readme),
    needs=("hub", "live"),
    unless=NOT_SET_UP,
    bad={
        "hub:registry/repos.yml": "repos: [{name: shop, description: A fast shop.}]\n",
        "github:settings": "description: A prototype.\n",
    },
    good={"github:settings": "description: A fast shop.\n"},
)
def about(repo: Repo) -> Iterator[Finding]:
    """GitHub's About text differs from the tagline.

    Search results show the About text, and no commit updates it.

    Applies: The hub has a `spec/readme-sections.json`, or its registry gives a `description`.
    """
    canonical = _mirrored_description(repo)
    actual = repo.live.fields.get("description") or ""
    yield from _mirror(_ABOUT, "description", "GitHub's About text", actual, canonical)


@check(
    "readme.docker-hub",
    level="drift",
    reads=Files(is_readme),
    needs=("hub", "live"),
    unless=NOT_SET_UP,
    bad={
        "hub:registry/repos.yml": "repos: [{name: shop, description: A fast shop., publish: [{target: docker}]}]\n",
        "docker:acme/shop": "A prototype.",
    },
    good={"docker:acme/shop": "A fast shop."},
)
def docker_hub(repo: Repo) -> Iterator[Finding]:
    """Docker Hub's short description differs from the tagline.

    People choose an image by its short description, and pushing an image does not update it.

    Applies: `readme.tagline` applies, and the registry gives the repository the publish target `docker`.
    """
    if publish_targets(repo.member).isdisjoint(_DOCKER_TARGETS):
        raise NotApplicable("the hub's registry does not say that this repository publishes to Docker Hub")
    canonical = _mirrored_description(repo)
    images = _images(repo, repo.live.slug)
    descriptions = repo.lookups.image_descriptions(list(images)) if repo.lookups else {}
    for image, confidence in images.items():
        what = f"the short description of {image} on Docker Hub"
        actual = descriptions.get(image, Unseen("it was not asked for", "", "list fewer images in the README"))
        if isinstance(actual, Unseen):
            message = f"{what} could not be read: {actual.reason}"
            yield found(_DOCKER_HUB, Place(), image, message, remedy=actual.remedy, level="unverified")
        else:
            yield from _mirror(_DOCKER_HUB, image, what, actual, canonical, confidence)


def _mirrored_description(repo: Repo) -> _Description:
    canonical = _description(repo)
    if canonical is None:
        raise NotApplicable("the README has no tagline to mirror")
    return canonical


def _images(repo: Repo, live_slug: str) -> dict[str, Confidence]:
    """The registry names no image. One is certain when it has the repository's name and the README links to it."""
    slug = (member_slug(repo.hub, repo.member, live_slug) or live_slug).lower()
    try:
        pages = [_IMAGE_PAGE.match(link.url.lower()) for link in links_in(readme_of(repo))]
    except NotApplicable:
        pages = []
    owned = sorted({page[1] for page in pages if page and page[1].partition("/")[0] == slug.partition("/")[0]})
    return {slug: "high"} if slug in owned else dict.fromkeys(owned or [slug], "medium")


def _mirror(
    check: str, subject: str, what: str, actual: str, canonical: _Description, confidence: Confidence = "high"
) -> Iterator[Finding]:
    actual = " ".join(actual.split())
    if actual != canonical.text:
        yield found(
            check,
            Place(),
            subject,
            f'{what} is "{actual}"' if actual else f"{what} is empty",
            evidence=f"it must equal {canonical.source}",
            remedy=f'set it to "{canonical.text}"',
            confidence=confidence,
        )
