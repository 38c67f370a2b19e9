"""The part of a link after `#`."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from driftgate.checks.refs.cues import cue_at
from driftgate.checks.refs.sources import Site
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, is_markdown
from driftgate.inputs import Repo

_EXPLICIT = regex(r"""\b(?:id|name)=["']?([^"'\s>]+)|\{ ?#([^\s}]+)|^\(([\w-]+)\)=""", re.MULTILINE)
_NO_HEADING = regex(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|top|readme|.*[<{$].*|:~:.*", re.IGNORECASE)
_BUILT_BY_A_TOOL = regex(r"^(?::::|--8<--|\{%|\{\{ ?#?include|import \w)", re.MULTILINE)

_MAX_COMPARED = 100  # anchors, the nearest in the alphabet, from which one is suggested
_MAX_COMPARED_LENGTH = 200  # characters


def dead_anchor(repo: Repo, site: Site, path: str, anchor: str) -> Iterator[Finding]:
    if not is_markdown(path) or _NO_HEADING.fullmatch(anchor):
        return
    try:
        document = repo.tree.document(path)
    except Unreadable as error:
        yield unreadable("refs.link", error)
        return
    known = _anchors(document)
    if _loose(unquote(anchor).removeprefix("user-content-")) in known or cue_at(site) in ("example", "absent"):
        return
    leads = (lead.ending(site.source.document, 200) for lead in site.passage.leads)
    if site.written.startswith("#") and re.search(r"\w\.md\b", " ".join(leads)):
        return  # a table of contents for the file that is named above it
    import difflib

    spellings = _spellings(document)
    first = max(0, min(bisect_left(spellings, anchor.lower()) - _MAX_COMPARED // 2, len(spellings) - _MAX_COMPARED))
    close = difflib.get_close_matches(
        anchor.lower()[:_MAX_COMPARED_LENGTH], spellings[first : first + _MAX_COMPARED], n=1
    )
    yield found(
        "refs.link",
        site.place,
        site.written,
        f"{path} has no heading or anchor #{anchor}",
        evidence=f"the closest is #{close[0]}" if close else "",
        remedy="link to a heading that it has, or drop the anchor",
        confidence="medium" if _is_built_by_a_tool(document) else "high",
    )


@memoized
def _is_built_by_a_tool(document: Document) -> bool:
    return _BUILT_BY_A_TOOL.search(document.text) is not None


@memoized
def _spellings(document: Document) -> list[str]:
    return sorted(_anchors(document).values())


@memoized
def _anchors(document: Document) -> dict[str, str]:
    """Each anchor as GitHub spells it, by its loose form."""
    anchors = [name for match in _EXPLICIT.findall(document.text) for name in match if name]
    seen: Counter[str] = Counter()
    for heading in headings(document):
        slug = re.sub(r"[^\w -]", "", heading.plain.lower()).replace(" ", "-")
        anchors.append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return {_loose(anchor): anchor for anchor in anchors}


def _loose(anchor: str) -> str:
    """Renderers differ on punctuation and emoji, and a reader finds the heading either way."""
    return re.sub(r"[\W_]", "", anchor.lower())
