"""The Markdown headings that something refers to by their words."""

import re

from driftgate.checks.text.kinds import is_named_as_document
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import Heading, heading_slug, headings, is_markdown
from driftgate.inputs import Repo

_ANCHOR = regex(r"#([\w%-]+)")


def names_a_heading(repo: Repo, document: Document, line: int, old: str, new: str) -> bool:
    """Whether a link or the hub would lose the heading on this line, if `new` replaced `old` in it."""
    heading = _headings_by_line(document).get(line)
    if heading is None:
        return False
    is_linked = heading_slug(old) != heading_slug(new) and heading_slug(heading.plain) in _linked_anchors(repo)
    return is_linked or (document.path, heading.text.casefold()) in _declared_sections(repo)


@memoized
def _headings_by_line(document: Document) -> dict[int, Heading]:
    found = headings(document) if is_markdown(document.path) else []
    return {
        line: heading
        for heading in found
        for line in range(document.line_at(heading.start), document.line_at(heading.end - 1) + 1)
    }


@memoized
def _linked_anchors(repo: Repo) -> set[str]:
    """A repeated heading's anchor ends in a number, so each comes without that too."""
    from urllib.parse import unquote

    anchors: set[str] = set()
    for path in filter(is_named_as_document, repo.tree.files):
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
