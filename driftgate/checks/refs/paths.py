"""Paths and globs that lead nowhere."""

import posixpath
from collections.abc import Iterator

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.mentions import Mention, mentions_in
from driftgate.checks.refs.pathnames import finder_of
from driftgate.checks.refs.sources import Scan, SourceDocument
from driftgate.checks.refs.unresolved import UnresolvedPath, unresolved_among, worth_judging
from driftgate.checks.refs.verdicts import Verdict, verdicts
from driftgate.core.check import check
from driftgate.core.finding import Finding, found
from driftgate.formats.globs import expand_braces
from driftgate.formats.schema import TEXTS, described
from driftgate.inputs import Repo


@check(
    "refs.path",
    level="drift",
    reads=REFERENCES,
    options={"refs.include": described("Files to check besides agent instruction files, in gitignore syntax.", TEXTS)},
    fix="safe",
    subject="path",
    bad={
        "AGENTS.md": "The loader is in `src/load.py`.\n",
        "src/io/load.py": "def load(): ...\n",
        "earlier:src/load.py": "def load(): ...\n",
        "earlier:src/io/load.py": None,
    },
    good={"AGENTS.md": "The loader is in `src/io/load.py`.\n"},
)
def dead_paths(repo: Repo) -> Iterator[Finding]:
    """An instruction file names a file, folder or glob that is not there.

    An agent searches for it, guesses at a substitute, or creates it again in the old place.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents.
    """
    scan = Scan(repo, "refs.path")
    unmatched: list[Finding] = []

    def unresolved_in(source: SourceDocument) -> list[UnresolvedPath]:
        mentions = scan.within_limit(source, mentions_in(source))
        unmatched.extend(_past_brace_limit(mentions))
        unresolved = unresolved_among(finder_of(repo), mentions)
        if unresolved and not repo.change.only_new:
            repo.removal_history.look_ahead()
        return unresolved

    unresolved = worth_judging(repo, scan.sources, unresolved_in)
    return scan.report([as_finding("refs.path", verdict) for verdict in verdicts(repo, unresolved)] + unmatched)


def _past_brace_limit(mentions: list[Mention]) -> Iterator[Finding]:
    for site, path, *_ in mentions:
        try:
            expand_braces(path)
        except ValueError as error:
            message = f"the glob was not checked: {error}"
            yield found(
                "refs.path", site.place, site.written, message, remedy="write a simpler one", level="unverified"
            )


def as_finding(check_id: str, verdict: Verdict) -> Finding:
    site = verdict.ref.mention.site
    new = _respelled(verdict.ref, verdict.now_at) if verdict.now_at else None
    remedy = "correct it, or remove the reference"
    if verdict.now_at or verdict.likely:
        rest = verdict.ref.mention.path.removeprefix(verdict.ref.path.rstrip("/"))  # such as `/<name>/`
        meant = new or (verdict.now_at and verdict.now_at + rest)
        remedy = f"write {meant}" if meant else f"write {verdict.likely} if that is meant, or remove the reference"
    return found(
        check_id,
        site.place,
        site.written,
        f"{verdict.ref.mention.path} {verdict.state}",
        evidence=verdict.evidence,
        remedy=remedy,
        confidence=verdict.confidence,
        edits=site.source.document.replacing(site.start, site.end, new, remedy) if new else (),
    )


def _respelled(ref: UnresolvedPath, target: str) -> str | None:
    """The new path, written in the manner of the old one. None where one edit cannot say it."""
    mention, written = ref.mention, ref.mention.site.written
    slash = "/" * written.endswith("/")
    if ref.path != mention.path or (" " in target and mention.form != "link"):
        return None
    if mention.form != "link" and f"/{posixpath.basename(target)}" in mention.site.nearby.replace(written, ""):
        return None  # the line may name the new path already, as the other half of a pair
    if mention.form == "link":
        return _link_to(ref, target) + slash
    for base, old in zip(ref.bases, ref.candidates, strict=True):
        if posixpath.dirname(old) == posixpath.dirname(target):
            return written.rstrip("/").removesuffix(posixpath.basename(old)) + posixpath.basename(target) + slash
        if mention.form != "entry" and target.startswith(base + "/" * bool(base)):
            start = next((start for start in ("./", "/") if written.startswith(start)), "")
            return start + target[len(base) :].lstrip("/") + slash
    return None


def _link_to(ref: UnresolvedPath, target: str) -> str:
    from urllib.parse import quote

    written = ref.mention.site.written
    relative = posixpath.relpath("/" + target, "/" + ref.bases[0])
    start = "/" if written.startswith("/") else "./" if written.startswith("./") and relative[:3] != "../" else ""
    return start + quote(relative)
