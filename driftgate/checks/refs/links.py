"""Relative links, and the anchors in them."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.excuses import excuse_at
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.pathnames import MAX_PATH_LENGTH, finder_of, has_file_name, joined, normalized
from driftgate.checks.refs.paths import as_finding
from driftgate.checks.refs.sources import Scan, Site, SourceDocument
from driftgate.checks.refs.unresolved import UnresolvedPath, worth_judging
from driftgate.checks.refs.verdicts import verdicts
from driftgate.core.check import check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, is_markdown
from driftgate.formats.passages import Link, Passage, passages
from driftgate.inputs import Repo
from driftgate.project.reads import LINKED_SECTIONS

_NOT_RELATIVE = regex(r"[a-z][a-z0-9+.-]*:|//|~|www\.", re.IGNORECASE)
_PLACEHOLDER = regex(r"[<{$*|]|\.\.\.|\u2026|^[A-Z_]+$|^(?:url|link|path|href)\b[^./]*$")
_GITHUB_PAGE = regex(r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|blob|tree|commits?)\b")

_DEFINITION = regex(r"\]:\s*+(?:<([^<>\n]++)>|((?:(?!\]:)[^\s>])++))")
_MAX_TARGET_LENGTH = 3 * MAX_PATH_LENGTH + 3  # enough to tell that an escaped path is too long

_EXPLICIT = regex(r"""\b(?:id|name)=["']?([^"'\s>]+)|\{ ?#([^\s}]+)|^\(([\w-]+)\)=""", re.MULTILINE)
_NO_HEADING = regex(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|top|readme|.*[<{$].*|:~:.*", re.IGNORECASE)
_BUILT_BY_A_TOOL = regex(r"^(?::::|--8<--|\{%|\{\{ ?#?include|import \w)", re.MULTILINE)

_MAX_COMPARED = 100  # anchors, the nearest in the alphabet, from which one is suggested
_MAX_COMPARED_LENGTH = 200  # characters


class _LinkTarget(NamedTuple):
    mention: Mention
    bases: tuple[str, ...]
    anchor: str

    def file(self, repo: Repo) -> str | None:
        if not self.mention.path:
            return self.mention.site.source.path
        return next(filter(None, (repo.tree.real_file(joined(base, self.mention.path)) for base in self.bases)), None)


@check(
    "refs.link",
    level="drift",
    reads=REFERENCES + LINKED_SECTIONS,
    fix="safe",
    subject="path",
    bad={"AGENTS.md": "Follow [the guide](docs/Guide.md#testing).\n", "docs/guide.md": "# Testing\n"},
    good={"AGENTS.md": "Follow [the guide](docs/guide.md#testing).\n"},
)
def dead_links(repo: Repo) -> Iterator[Finding]:
    """A relative link leads to no file, or to no heading.

    Whoever follows it misses the instructions that it was meant to bring in.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents.
    """
    scan = Scan(repo, "refs.link")
    unresolved = worth_judging(repo, scan.sources, lambda source: list(_unresolved_links(scan, source)))
    findings = [as_finding("refs.link", verdict) for verdict in verdicts(repo, unresolved)]
    findings += [finding for source in scan.sources for finding in _dead_anchors(scan, source)]
    return scan.report(findings)


def _unresolved_links(scan: Scan, source: SourceDocument) -> Iterator[UnresolvedPath]:
    finder = finder_of(scan.repo)
    for mention, bases, _ in scan.within_limit(source, _targets(source)):
        ref = UnresolvedPath(mention, mention.path, bases, [])
        paths = [path for index, path in enumerate(ref.candidates) if index == 0 or not path.startswith("..")]
        if any(map(finder.has, paths)) or any(map(finder.ignored, paths)):
            continue
        # Without a file name it may be a page of a documentation site, which has its own routes.
        is_route = not has_file_name(mention.path) and any(map(finder.stands_for_a_file, paths))
        if not is_route and (has_file_name(mention.path) or not mention.path.startswith("/")):
            yield ref._replace(bases=tuple(base for base in bases if joined(base, ref.path) in paths))


def _targets(source: SourceDocument) -> Iterator[_LinkTarget]:
    seen = set()
    own_folder = posixpath.dirname(source.path)
    for passage in passages(source.document):
        for link in passage.links:
            written, _, anchor = link.target.removeprefix("mdc:").partition("#")
            written = re.sub(r"(?<=\w)(?:\?.*|:\d[\d:-]*)$", "", written[:_MAX_TARGET_LENGTH])
            path = normalized(unquote(written))
            if _NOT_RELATIVE.match(path) or _PLACEHOLDER.search(path) or _GITHUB_PAGE.match(path):
                continue
            site = _site(source, passage, link, written)
            if site and site.start not in seen and len(path) <= MAX_PATH_LENGTH:
                seen.add(site.start)
                # Agents try a link from the project's root too, and Cursor writes its own links that way.
                from_root = link.target.startswith("mdc:") or path.startswith("/")
                bases = source.folders if from_root else (own_folder, *source.folders)
                if path.startswith("../"):  # this can only be meant from the file, under one of its names
                    bases = (own_folder, *(posixpath.dirname(role.name) for role in source.roles))
                yield _LinkTarget(Mention(site, path, "link"), tuple(dict.fromkeys(bases)), anchor)


def _site(source: SourceDocument, passage: Passage, link: Link, written: str) -> Site | None:
    """Where the target is written: in the link, or in its definition."""
    text = source.document.text
    start = text.rfind(link.target, link.start, link.end) if text[link.end - 1] == ")" else -1
    if start < 0:
        start = _definitions(source.document).get(link.target, -1)
    start += len("mdc:") * link.target.startswith("mdc:") if start >= 0 else 0
    return Site(source, passage, start, start + len(written)) if start >= 0 and link.target else None


@memoized
def _definitions(document: Document) -> dict[str, int]:
    """Where each target is first defined."""
    starts: dict[str, int] = {}
    for match in _DEFINITION.finditer(document.text):
        group = 1 if match[1] else 2
        starts.setdefault(match[group], match.start(group))
    return starts


def _dead_anchors(scan: Scan, source: SourceDocument) -> Iterator[Finding]:
    repo = scan.repo
    if not re.search(r"\]\([^()\s#]*+#|\]: *+(?:(?!\]:)[^\s#])*+#", source.document.text):
        return
    for target in scan.within_limit(source, _targets(source)):
        path = target.file(repo) if target.anchor else None
        if path and not repo.change.spares(path, source.path):
            site = target.mention.site
            yield from _dead_anchor(repo, site._replace(end=site.end + 1 + len(target.anchor)), path, target.anchor)


def _dead_anchor(repo: Repo, site: Site, path: str, anchor: str) -> Iterator[Finding]:
    if not is_markdown(path) or _NO_HEADING.fullmatch(anchor):
        return
    try:
        document = repo.tree.document(path)
    except Unreadable as error:
        yield unreadable("refs.link", error)
        return
    known = _anchors(document)
    if _loose(unquote(anchor).removeprefix("user-content-")) in known or excuse_at(site) in ("example", "absent"):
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
