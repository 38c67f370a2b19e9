"""Paths and globs that lead nowhere."""

import posixpath
from collections.abc import Iterator

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.change import worth_judging
from driftgate.checks.refs.mentions import Mention, mentions_in
from driftgate.checks.refs.places import places_of
from driftgate.checks.refs.sources import Scan, Source
from driftgate.checks.refs.survey import Gap, gaps_among
from driftgate.checks.refs.verdict import Verdict, verdicts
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
    bad={"TODO": "The loader is in `src/load.py`."},
    good={"TODO": "The loader is in `src/io/load.py`."},
)
def dead_paths(repo: Repo) -> Iterator[Finding]:
    """An instruction file names a file, folder or glob that is not there.

    An agent searches for it, guesses at a substitute, or creates it again in the old place.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents.
    """
    scan = Scan(repo, "refs.path")
    unmatched: list[Finding] = []

    def gaps_in(source: Source) -> list[Gap]:
        mentions = scan.within_limit(source, mentions_in(source))
        unmatched.extend(_past_brace_limit(mentions))
        gaps = gaps_among(places_of(repo), mentions)
        if gaps and not repo.change.only_new:
            repo.removal_history.look_ahead()
        return gaps

    gaps = worth_judging(repo, scan.sources, gaps_in)
    return scan.report([as_finding("refs.path", verdict) for verdict in verdicts(repo, gaps)] + unmatched)


def _past_brace_limit(mentions: list[Mention]) -> Iterator[Finding]:
    for site, path, *_ in mentions:
        try:
            expand_braces(path)
        except ValueError as error:
            message = f"the glob was not checked: {error}"
            yield found(
                "refs.path", site.place, site.written, message, remedy="write a simpler one", level="unverified"
            )


def as_finding(check: str, verdict: Verdict) -> Finding:
    site = verdict.gap.mention.site
    new = _respelled(verdict.gap, verdict.now_at) if verdict.now_at else None
    remedy = "correct it, or remove the reference"
    if verdict.now_at or verdict.likely:
        rest = verdict.gap.mention.path.removeprefix(verdict.gap.path.rstrip("/"))  # such as `/<name>/`
        meant = new or (verdict.now_at and verdict.now_at + rest)
        remedy = f"write {meant}" if meant else f"write {verdict.likely} if that is meant, or remove the reference"
    return found(
        check,
        site.place,
        site.written,
        f"{verdict.gap.mention.path} {verdict.state}",
        evidence=verdict.evidence,
        remedy=remedy,
        confidence=verdict.confidence,
        edits=site.source.document.replacing(site.start, site.end, new, remedy) if new else (),
    )


def _respelled(gap: Gap, target: str) -> str | None:
    """The new path, written in the manner of the old one. None where one edit cannot say it."""
    mention, written = gap.mention, gap.mention.site.written
    slash = "/" * written.endswith("/")
    if gap.path != mention.path or (" " in target and mention.form != "link"):
        return None
    if mention.form != "link" and f"/{posixpath.basename(target)}" in mention.site.nearby.replace(written, ""):
        return None  # the line may name the new path already, as the other half of a pair
    if mention.form == "link":
        return _link_to(gap, target) + slash
    for base, old in zip(gap.bases, gap.candidates, strict=True):
        if posixpath.dirname(old) == posixpath.dirname(target):
            return written.rstrip("/").removesuffix(posixpath.basename(old)) + posixpath.basename(target) + slash
        if mention.form != "entry" and target.startswith(base + "/" * bool(base)):
            start = next((start for start in ("./", "/") if written.startswith(start)), "")
            return start + target[len(base) :].lstrip("/") + slash
    return None


def _link_to(gap: Gap, target: str) -> str:
    from urllib.parse import quote

    written = gap.mention.site.written
    relative = posixpath.relpath("/" + target, "/" + gap.bases[0])
    start = "/" if written.startswith("/") else "./" if written.startswith("./") and relative[:3] != "../" else ""
    return start + quote(relative)
