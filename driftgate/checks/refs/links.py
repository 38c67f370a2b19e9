"""Relative links, and the anchors in them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from driftgate.checks.refs import REFERENCES, shapes
from driftgate.checks.refs.anchors import dead_anchor
from driftgate.checks.refs.change import worth_judging
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.paths import as_finding
from driftgate.checks.refs.places import joined, places_of
from driftgate.checks.refs.sources import Scan, Site, Source
from driftgate.checks.refs.survey import Gap
from driftgate.checks.refs.verdict import verdicts
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import Link, Passage, passages
from driftgate.inputs import Repo

_NOT_RELATIVE = regex(r"[a-z][a-z0-9+.-]*:|//|~|www\.", re.IGNORECASE)
_BLANK = regex(r"[<{$*|]|\.\.\.|\u2026|^[A-Z_]+$|^(?:url|link|path|href)\b[^./]*$")
_GITHUB_PAGE = regex(r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|blob|tree|commits?)\b")

_DEFINITION = regex(r"\]:\s*+(?:<([^<>\n]++)>|((?:(?!\]:)[^\s>])++))")
_MAX_TARGET_LENGTH = 3 * shapes.MAX_PATH_LENGTH + 3  # enough to tell that an escaped path is too long


class Target(NamedTuple):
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
    reads=REFERENCES,
    fix="safe",
    subject="path",
    bad={"TODO": "[Testing](docs/guide.md#tests)"},
    good={"TODO": "[Testing](docs/guide.md#testing)"},
)
def dead_links(repo: Repo) -> Iterator[Finding]:
    """A relative link leads to no file, or to no heading.

    Whoever follows it misses the instructions that it was meant to bring in.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents.
    """
    scan = Scan(repo, "refs.link")
    gaps = worth_judging(repo, scan.sources, lambda source: list(_gaps(scan, source)))
    findings = [as_finding("refs.link", verdict) for verdict in verdicts(repo, gaps)]
    findings += [finding for source in scan.sources for finding in _dead_anchors(scan, source)]
    return scan.report(findings)


def _dead_anchors(scan: Scan, source: Source) -> Iterator[Finding]:
    repo = scan.repo
    if not re.search(r"\]\([^()\s#]*+#|\]: *+(?:(?!\]:)[^\s#])*+#", source.document.text):
        return
    for target in scan.within_limit(source, _targets(source)):
        path = target.file(repo) if target.anchor else None
        if path and not repo.change.spares(path, source.path):
            site = target.mention.site
            yield from dead_anchor(repo, site._replace(end=site.end + 1 + len(target.anchor)), path, target.anchor)


def _gaps(scan: Scan, source: Source) -> Iterator[Gap]:
    places = places_of(scan.repo)
    for mention, bases, _ in scan.within_limit(source, _targets(source)):
        gap = Gap(mention, mention.path, bases, [])
        paths = [path for index, path in enumerate(gap.candidates) if index == 0 or not path.startswith("..")]
        if any(map(places.has, paths)) or any(map(places.ignored, paths)):
            continue
        # Without a file name it may be a page of a documentation site, which has its own routes.
        is_route = not shapes.has_file_name(mention.path) and any(map(places.stands_for_a_file, paths))
        if not is_route and (shapes.has_file_name(mention.path) or not mention.path.startswith("/")):
            yield gap._replace(bases=tuple(base for base in bases if joined(base, gap.path) in paths))


def _targets(source: Source) -> Iterator[Target]:
    seen = set()
    own_folder = posixpath.dirname(source.path)
    for passage in passages(source.document):
        for link in passage.links:
            written, _, anchor = link.target.removeprefix("mdc:").partition("#")
            written = re.sub(r"(?<=\w)(?:\?.*|:\d[\d:-]*)$", "", written[:_MAX_TARGET_LENGTH])
            path = shapes.normal(unquote(written))
            if _NOT_RELATIVE.match(path) or _BLANK.search(path) or _GITHUB_PAGE.match(path):
                continue
            site = _site(source, passage, link, written)
            if site and site.start not in seen and len(path) <= shapes.MAX_PATH_LENGTH:
                seen.add(site.start)
                # Agents try a link from the project's root too, and Cursor writes its own links that way.
                from_root = link.target.startswith("mdc:") or path.startswith("/")
                bases = source.folders if from_root else (own_folder, *source.folders)
                if path.startswith("../"):  # this can only be meant from the file, under one of its names
                    bases = (own_folder, *(posixpath.dirname(role.name) for role in source.roles))
                yield Target(Mention(site, path, "link"), tuple(dict.fromkeys(bases)), anchor)


@memoized
def _definitions(document: Document) -> dict[str, int]:
    """Where each target is first defined."""
    starts: dict[str, int] = {}
    for match in _DEFINITION.finditer(document.text):
        group = 1 if match[1] else 2
        starts.setdefault(match[group], match.start(group))
    return starts


def _site(source: Source, passage: Passage, link: Link, written: str) -> Site | None:
    """Where the target is written: in the link, or in its definition."""
    text = source.document.text
    start = text.rfind(link.target, link.start, link.end) if text[link.end - 1] == ")" else -1
    if start < 0:
        start = _definitions(source.document).get(link.target, -1)
    start += len("mdc:") * link.target.startswith("mdc:") if start >= 0 else 0
    return Site(source, passage, start, start + len(written)) if start >= 0 and link.target else None
