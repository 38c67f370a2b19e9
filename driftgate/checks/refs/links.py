"""Relative links, and the anchors in them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.refs import REFERENCES, anchors
from driftgate.checks.refs.anchors import NO_HEADING, AnchorClaim, has_anchor
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.pathclaim import Found, PathClaim, hidden_folder, speaks_of_any_project
from driftgate.checks.refs.pathnames import (
    MAX_PATH_LENGTH,
    finder_of,
    has_file_name,
    is_build_output,
    joined,
    looks_made_up,
    normalized,
)
from driftgate.checks.refs.reach import naming_what_went
from driftgate.checks.refs.scan import NEEDS_PROOF, Scan
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.checks.refs.unresolved import UnresolvedPath
from driftgate.core.check import check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Output, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.rules import Rule
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown, unescaped
from driftgate.formats.passages import Link, Passage
from driftgate.inputs import Repo
from driftgate.project.edits import may_load_other_text
from driftgate.project.reads import LINKED_SECTIONS

_NOT_RELATIVE = regex(r"[a-z][a-z0-9+.-]*:|//|~|www\.", re.IGNORECASE)
_PLACEHOLDER = regex(r"[<{$*|]|\.\.\.|\u2026|^[A-Z_]+$|^(?:url|link|path|href)\b[^./]*$")
_GITHUB_PAGE = regex(r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|blob|tree|commits?)\b")

_DEFINITION = regex(r"\]:\s*+(?:<([^<>\n]++)>|((?:(?!\]:)[^\s>])++))")
_MAX_TARGET_LENGTH = 3 * MAX_PATH_LENGTH + 3  # enough to tell that an escaped path is too long


class LinkClaim(PathClaim):
    def respelled(self, target: str) -> str:
        """From the link's own file."""
        from urllib.parse import quote

        written = self.written
        relative = posixpath.relpath("/" + target, "/" + self.ref.bases[0])
        start = "/" if written.startswith("/") else "./" if written.startswith("./") and relative[:3] != "../" else ""
        return start + quote(relative) + "/" * written.endswith("/")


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
    rules=lambda: RULES + anchors.RULES,
    bad={"AGENTS.md": "Follow [the guide](docs/Guide.md#testing).\n", "docs/guide.md": "# Testing\n"},
    good={"AGENTS.md": "Follow [the guide](docs/guide.md#testing).\n"},
)
def dead_links(repo: Repo) -> Iterator[Output]:
    """A relative link leads to no file, or to no heading.

    An agent that follows the link misses the instructions that it was meant to read.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents.
    """
    scan = Scan(repo, "refs.link")
    sources = scan.within_reach(*naming_what_went(repo), suspects=lambda edited: _dead_links(scan, edited))
    yield from scan.judge([claim for source in sources for claim in _dead_links(scan, source)], RULES)
    yield from scan.decide(
        [claim for source in scan.instructions for claim in _dead_anchors(scan, source)], anchors.RULES
    )
    yield from scan.obstacles


def _dead_links(scan: Scan, source: SourceDocument) -> Iterator[LinkClaim]:
    finder, tree = finder_of(scan.repo), scan.repo.tree
    for mention, bases, _ in scan.within_limit(source, _targets(source)):
        ref = UnresolvedPath(mention, mention.path, bases, [])
        paths = [path for index, path in enumerate(ref.candidates) if index == 0 or not path.startswith("..")]
        if any(tree.resolve(path) is not None or tree.opaque(path) or finder.ignored(path) for path in paths):
            continue
        # Without a file name it may be a page of a documentation site, which has its own routes.
        is_route = not has_file_name(mention.path) and any(map(finder.stands_for_a_file, paths))
        if not is_route and (has_file_name(mention.path) or not mention.path.startswith("/")):
            yield LinkClaim(scan.repo, ref._replace(bases=tuple(b for b in bases if joined(b, ref.path) in paths)))


def _targets(source: SourceDocument) -> Iterator[_LinkTarget]:
    seen = set()
    own_folders = tuple(map(posixpath.dirname, (source.path, *(role.name for role in source.roles))))
    for passage in source.passages:
        for link in passage.links:
            written, _, anchor = link.target.removeprefix("mdc:").partition("#")
            written = re.sub(r"(?<=\w)(?:\?.*|:\d[\d:-]*)$", "", written[:_MAX_TARGET_LENGTH])
            path = normalized(unescaped(written))
            if _NOT_RELATIVE.match(path) or _PLACEHOLDER.search(path) or _GITHUB_PAGE.match(path):
                continue
            site = _site(source, passage, link, written)
            if site and site.start not in seen and len(path) <= MAX_PATH_LENGTH:
                seen.add(site.start)
                from_root = link.target.startswith("mdc:") or path.startswith("/")  # Cursor writes its own links so
                bases = source.folders if from_root else own_folders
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


def _dead_anchors(scan: Scan, source: SourceDocument) -> Iterator[AnchorClaim]:
    repo = scan.repo
    if not re.search(r"\]\([^()\s#]*+#|\]: *+(?:(?!\]:)[^\s#])*+#", source.document.text):
        return
    for target in scan.within_limit(source, _targets(source)):
        path = target.file(repo) if target.anchor and not NO_HEADING.fullmatch(target.anchor) else None
        if (
            not path
            or not is_markdown(path)
            or (repo.change.spares(path, source.path) and not may_load_other_text(repo))
        ):
            continue
        try:
            page = repo.tree.document(path)
        except Unreadable as error:
            scan.obstacles.append(unreadable("refs.link", error))
            continue
        if not has_anchor(page, target.anchor):
            site = target.mention.site
            yield AnchorClaim(repo, site._replace(end=site.end + 1 + len(target.anchor)), page, target.anchor)


def _is_a_placeholder(claim: LinkClaim) -> bool:
    missing = claim.nearest.missing
    is_made_up = looks_made_up(missing) and not has_file_name(missing)
    return is_made_up or re.search(r"path/to|\b(?:foo|bar|your|xxx)\b", missing) is not None


def _from_above(claim: LinkClaim) -> Found | None:
    """The file that the link would lead to if it started from a folder further up."""
    folders = () if claim.path.startswith("../") else claim.site.source.folders
    path = next(filter(claim.repo.tree.resolve, (joined(folder, claim.path) for folder in folders)), None)
    return Found(f"a link starts from its own file, and this one is written for {path}", path, True) if path else None


def _from_the_root(claim: LinkClaim) -> Found | None:
    """Agents are given `.github/copilot-instructions.md` as text about the root, and so they find such a link."""
    return _from_above(claim) if "/." in f"/{posixpath.dirname(claim.document.path)}" else None


def _dead(claim: LinkClaim) -> object:
    if evidence := claim.in_other_case or _from_above(claim) or claim.ending:
        return evidence
    namesakes = claim.repo.tree.named(posixpath.basename(claim.path))
    if claim.ref.candidates[0] in claim.repo.tree.entries:
        return f"it is a symlink to {claim.readings[0]}, which does not exist"
    if len(namesakes) == 1:
        return Found(f"the only file of that name is {namesakes[0]}", namesakes[0])
    return claim.lacking


def _outlived(claim: LinkClaim) -> object:
    return "absent" not in claim.excuses and claim.outlived


def _if_excused(claim: LinkClaim) -> object:
    return claim.excuses & {"absent", "example"} and _dead(claim)


RULES: tuple[Rule[LinkClaim], ...] = (
    NEEDS_PROOF,
    Rule("any-project", "pass", speaks_of_any_project, "a skill or a template may speak of any project"),
    Rule("unreadable-folder", "unverified", hidden_folder, "a folder on the way cannot be read"),
    Rule("from-the-root", "advise", _from_the_root, "in a dot folder, it works from the root and not from its file"),
    Rule("outlived", "block", _outlived, "the line was there when a commit took the path away"),
    Rule("build-output", "pass", lambda c: is_build_output(c.nearest.missing), "builds and tools make such paths"),
    Rule("placeholder", "pass", _is_a_placeholder, "the name looks made up, or is to be filled in"),
    Rule("said-optional", "advise", _if_excused, "the text makes it an example, or says that it need not be there"),
    Rule("dead-link", "block", _dead, "a link's syntax leaves no doubt that it is a path"),
)
