"""The claim that a Markdown file has a heading or an anchor."""

import re
from bisect import bisect_left
from collections import Counter

from driftgate.checks.refs.scan import Fault, Reference, said
from driftgate.checks.refs.sources import Site
from driftgate.core.lazy import memoized, regex
from driftgate.core.rules import Rule
from driftgate.formats.document import Document
from driftgate.formats.markdown import heading_slug, headings, unescaped
from driftgate.inputs import Repo

_EXPLICIT = regex(r"""\b(?:id|name)=["']?([^"'\s>]+)|\{ ?#([^\s}]+)|^\(([\w-]+)\)=""", re.MULTILINE)
NO_HEADING = regex(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|top|readme|.*[<{$].*|:~:.*", re.IGNORECASE)
_BUILT_BY_A_TOOL = regex(r"^(?::::|--8<--|\{%|\{\{ ?#?include|import \w)", re.MULTILINE)

_MAX_COMPARED = 100  # anchors, the nearest in the alphabet, from which one is suggested
_MAX_COMPARED_LENGTH = 200  # characters


class AnchorClaim(Reference):
    def __init__(self, repo: Repo, site: Site, page: Document, anchor: str) -> None:
        super().__init__(repo, site)
        self.page, self.anchor = page, anchor

    def fault(self, evidence: object) -> Fault:
        if self.page.is_lfs_pointer:
            message = f"{self.page.path} is a Git LFS pointer, so #{self.anchor} was not checked"
            return Fault(message, "", "audit a checkout after `git lfs pull`, or keep the page out of LFS")
        import difflib

        spellings, wanted = _spellings(self.page), self.anchor.lower()
        first = max(0, min(bisect_left(spellings, wanted) - _MAX_COMPARED // 2, len(spellings) - _MAX_COMPARED))
        close = difflib.get_close_matches(wanted[:_MAX_COMPARED_LENGTH], spellings[first : first + _MAX_COMPARED], n=1)
        return Fault(
            f"{self.page.path} has no heading or anchor #{self.anchor}",
            f"the closest is #{close[0]}" if close else "",
            "link to a heading that it has, or drop the anchor",
        )


def has_anchor(page: Document, anchor: str) -> bool:
    return _loose(unescaped(anchor).removeprefix("user-content-")) in _anchors(page)


def _is_for_another_file(claim: AnchorClaim) -> bool:
    leads = (lead.ending(claim.document, 200) for lead in claim.site.passage.leads)
    return claim.written.startswith("#") and re.search(r"\w\.md\b", " ".join(leads)) is not None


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
        slug = heading_slug(heading.plain)
        anchors.append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return {_loose(anchor): anchor for anchor in anchors}


def _loose(anchor: str) -> str:
    """Renderers differ on punctuation and emoji, and a reader finds the heading either way."""
    return re.sub(r"[\W_]", "", anchor.lower())


RULES: tuple[Rule[AnchorClaim], ...] = (
    Rule("said-absent", "pass", said("absent"), "the file says that it need not be there"),
    Rule("said-example", "pass", said("example"), "the text gives it as an example"),
    Rule("other-file", "pass", _is_for_another_file, "it lists the contents of the file that is named above it"),
    Rule("lfs-pointer", "unverified", lambda c: c.page.is_lfs_pointer, "the page's text is in Git LFS"),
    Rule(
        "built-page", "pass", lambda c: _is_built_by_a_tool(c.page), "a tool adds to the page, and may add the anchor"
    ),
    Rule("no-heading", "block", lambda _: True, "the page has no such heading or anchor"),
)
