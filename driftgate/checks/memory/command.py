"""`driftgate memory`: the verdicts for one project or a folder of projects, as text, Markdown or JSON."""

import argparse
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from driftgate.agents.files import MEMORY_FILES
from driftgate.checks.memory.claims import recorded_claims
from driftgate.checks.memory.code import absent_path, project_versions, same_version
from driftgate.checks.memory.contradictions import contradictions
from driftgate.checks.memory.model import (
    Claim,
    Status,
    Verdict,
    as_finding,
    fresh,
    memory_files,
    stale,
    unseen,
    unverifiable,
)
from driftgate.checks.memory.stale import checked_claims
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import Place, Related
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.engine.audit import lookups_for, open_repo, open_subject, repository_slug
from driftgate.engine.policy import Options
from driftgate.engine.silence import by_config, inline_reason
from driftgate.inputs import Repo
from driftgate.repo.clock import stamp_time
from driftgate.repo.git import Location, locate, repository_name
from driftgate.reports.escape import json_text, markdown, terminal
from driftgate.reports.lines import table
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "memory"
SUMMARY = "Check what memory files claim against the project"
EXAMPLE = "driftgate memory ~/projects --format markdown"

SCHEMA_VERSION = 1
_MIN_FAIR, _MAX_FAIR = 5, 15  # percent stale
_SECTIONS: dict[Status, tuple[str, tuple[str, ...]]] = {
    "stale": ("Stale Facts", ("Claim", "Source", "Recorded", "Current", "Status")),
    "contradiction": ("Contradictions", ("Claim", "Source", "MEMORY.md says", "CLAUDE.md says", "Resolution")),
    "unverifiable": ("Unverifiable Claims", ("Claim", "Source", "Recorded", "Reason")),
}


class _Project(NamedTuple):
    name: str
    files: list[str]
    verdicts: list[Verdict]


class _Report(NamedTuple):
    name: str
    time: str
    projects: list[_Project]
    is_workspace: bool

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for project in self.projects for verdict in project.verdicts]

    @property
    def fails(self) -> bool:
        return any(v.status in ("stale", "contradiction") and v.confidence == "high" for v in self.verdicts)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="a project, or a folder of projects (default: here)"
    )
    add_branch_argument(parser)
    parser.add_argument("--live", action="store_true", help="ask GitHub whether CI is green, where a file says so")
    add_report_arguments(parser, _RENDERERS)


def run(arguments: argparse.Namespace) -> int:
    report = _report(Options(arguments.path, branch=arguments.branch, live=arguments.live))
    write_report(arguments.output, _RENDERERS[arguments.format](report))
    return EXIT_FINDINGS if report.fails else 0


def _report(options: Options) -> _Report:
    location = locate(options.path)
    folders = {} if location.git else _project_folders(location.root)
    with ExitStack() as stack:
        if folders:
            return _Report("All Projects", stamp_time(), _workspace(folders, options, stack), True)
        name = repository_name(location)
        project = _project(name, _open(options, stack, alone=True), [])
        return _Report(name, stamp_time(), [project], False)


def _project_folders(root: str) -> dict[str, str]:
    """The repositories in a plain folder, and the folder itself if it has a memory of its own."""

    def has_memory(folder: str) -> bool:
        return any(os.path.isfile(os.path.join(folder, name)) for name in MEMORY_FILES)

    try:
        children = {name: os.path.join(root, name) for name in sorted(os.listdir(root)) if not name.startswith(".")}
    except OSError as error:
        raise DriftgateError(f"{root}: {error.strerror}") from None
    folders = {name: path for name, path in children.items() if os.path.exists(os.path.join(path, ".git"))}
    if not has_memory(root):
        return {name: path for name, path in children.items() if name in folders or has_memory(path)}
    return {".": root, **folders} if folders else {}


def _workspace(folders: dict[str, str], options: Options, stack: ExitStack) -> list[_Project]:
    repos, broken = {}, []
    for name, folder in folders.items():
        try:
            repo = _open(options._replace(path=folder), stack, alone=False)
            checked_claims(repo)  # what a server refuses costs this project alone
            repos[name] = repo
        except DriftgateError as error:
            broken.append(_Project(name, [], [_unread(Unreadable("", str(error), remedy="mend that, and run again"))]))
    shared: dict[str, list[Verdict]] = {name: [] for name in repos}
    for name, verdict in _between_projects(repos):
        shared[name].append(verdict)
    projects = [_project(name, repo, shared[name]) for name, repo in repos.items()]
    return sorted([*projects, *broken], key=lambda project: project.name)


def _open(options: Options, stack: ExitStack, *, alone: bool) -> Repo:
    subject = open_subject(options, stack)
    slug = partial(repository_slug, subject.location, options) if alone else partial(_own_slug, subject.location)
    return open_repo(subject, options._replace(offline=True), stack, lookups_for(slug) if options.live else None)


def _own_slug(location: Location) -> str:
    """GITHUB_REPOSITORY cannot name every project of a folder."""
    from driftgate.github.hosts import origin_slug

    try:
        slug = origin_slug(location.git)
    except DriftgateError as error:
        raise DriftgateError(f"{error}, in a run on this project alone") from None
    if slug is None:
        raise DriftgateError("its `origin` names no GitHub repository; run it without `--live`")
    return slug


def _project(name: str, repo: Repo, shared: list[Verdict]) -> _Project:
    documents, errors = memory_files(repo)
    verdicts = [*checked_claims(repo), *shared, *(_unread(error) for error in errors)]
    try:
        verdicts += contradictions(repo) if documents else ()
    except Unreadable as error:
        verdicts.append(_unread(error))
    by_path = {document.path: document for document in documents}

    def is_silenced(verdict: Verdict) -> bool:
        if verdict.status not in ("stale", "contradiction"):
            return False
        finding = as_finding(verdict)
        return inline_reason(by_path[finding.path or ""], finding) is not None or not by_config(repo, [finding])[0]

    kept = sorted((verdict for verdict in verdicts if not is_silenced(verdict)), key=_position)
    return _Project(name, list(by_path), kept)


def _position(verdict: Verdict) -> tuple[str, int, int]:
    place = verdict.claim.place
    return place.path or "", place.line or 0, place.column or 0


def _unread(error: Unreadable) -> Verdict:
    return unseen(Claim("file", Place(error.path), ""), f"could not be read: {error.cause}", error.remedy)


def _between_projects(projects: Mapping[str, Repo]) -> Iterator[tuple[str, Verdict]]:
    """What projects say of each other and of shared libraries. Each verdict has the name of the one that says it."""
    libraries: dict[str, dict[str, Claim]] = {}
    for name, repo in projects.items():
        for claim in recorded_claims(repo):
            if claim.kind == "library" and claim.about != name and (claim.sure or claim.about in projects):
                libraries.setdefault(claim.about, {}).setdefault(name, claim)
            elif claim.kind == "reference":
                neighbor, _, path = claim.value.removeprefix("../").partition("/")
                is_own = neighbor == name or (claim.value.startswith(neighbor) and repo.tree.resolve(neighbor))
                if neighbor in projects and path and not is_own:
                    other = projects[neighbor]
                    yield name, fresh(claim) if other.tree.resolve(path) else absent_path(other, claim, path)
    for library, claims in libraries.items():
        yield from _library(claims, projects.get(library))


def _library(claims: dict[str, Claim], home: Repo | None) -> Iterator[tuple[str, Verdict]]:
    """A project may pin an older version on purpose, so nothing here is proven."""
    try:
        current = project_versions(home)[:1] if home else []
    except Unreadable:
        current = []
    up_to_date = [name for name, claim in claims.items() if current and same_version(claim.value, current[0].text)]
    leader = (up_to_date or list(claims))[0]
    other = claims[leader]
    for name, claim in claims.items():
        if not same_version(claim.value, other.value):
            source = Related(f"{leader}/{other.place.path}", other.place.line, other.value)
            remedy = "bring the projects to one version, or correct the one that is wrong"
            yield name, Verdict(claim, "contradiction", other.value, remedy, "medium", source)
        elif current:
            yield name, fresh(claim) if name in up_to_date else stale(claim, current[0].text, proven=False)
        elif home:
            yield name, unverifiable(claim, "that project's version could not be read")


def _health(verdicts: list[Verdict]) -> str | None:
    """None where no claim could be checked."""
    stale = _count(verdicts, "stale")
    checked = stale + _count(verdicts, "fresh")
    if not checked:
        return None
    return "GOOD" if 100 * stale < _MIN_FAIR * checked else "FAIR" if 100 * stale <= _MAX_FAIR * checked else "POOR"


def _count(verdicts: list[Verdict], status: Status) -> int:
    return sum(verdict.status == status for verdict in verdicts)


def _rows(report: _Report, status: Status) -> Iterator[tuple[str, ...]]:
    for project in report.projects:
        for verdict in (verdict for verdict in project.verdicts if verdict.status == status):
            claim, source = verdict.claim, verdict.source
            path = posixpath.join(project.name if report.is_workspace else "", claim.place.path or "")
            where = f"{path}:{claim.place.line}" if claim.place.line else path
            current = f"{verdict.current} ({source.path}:{source.line})" if source else verdict.current
            doubt = "" if verdict.confidence == "high" else f" ({verdict.confidence} confidence)"
            if status == "unverifiable":
                yield claim.title, where, claim.value, "; ".join(filter(None, (current, verdict.remedy)))
            else:
                outcome = "STALE" if status == "stale" else verdict.remedy
                yield claim.title, where, claim.value, current, outcome + doubt


def _summary(report: _Report) -> Iterator[str]:
    verdicts = report.verdicts
    if not verdicts and not any(project.files for project in report.projects):
        yield "No memory file was found."
    yield f"Total claims checked: {len(verdicts)}"
    yield (
        f"Fresh: {_count(verdicts, 'fresh')} | Stale: {_count(verdicts, 'stale')} | "
        f"Contradictions: {_count(verdicts, 'contradiction')} | Unverifiable: {_count(verdicts, 'unverifiable')}"
    )
    yield f"Health: {_health(verdicts) or 'undefined (no claim could be checked)'}"
    for project in report.projects if report.is_workspace else ():
        health = _health(project.verdicts) or ("undefined" if project.files else "no memory file read")
        yield f"{project.name}: {health}"


def _text(report: _Report) -> str:
    lines = ["Memory Audit Report", f"Project: {report.name}", f"Date: {report.time[:10]}"]
    for status, (title, _) in _SECTIONS.items():
        rows = list(_rows(report, status))
        lines += ["", f"{title} ({len(rows)})"]
        for claim, where, recorded, current, *more in rows:
            joint = {"stale": ", now", "contradiction": ", against", "unverifiable": ":"}[status]
            lines.append("  ".join(["", f"{where}: {claim}: {recorded}{joint} {current}", *more]))
    lines += ["", "Summary", *(f"  {line}" for line in _summary(report))]
    return "".join(terminal(line) + "\n" for line in lines)


def _markdown(report: _Report) -> str:
    lines = ["# Memory Audit Report", "", f"Project: {markdown(report.name)}", f"Date: {report.time[:10]}"]
    for status, (title, columns) in _SECTIONS.items():
        rows = [[markdown(cell, in_table=True) for cell in row] for row in _rows(report, status)]
        lines += ["", f"## {title} ({len(rows)})", "", table(columns, rows) if rows else "None."]
    summary = [" | ".join(map(markdown, line.split(" | "))) for line in _summary(report)]
    return "\n".join([*lines, "", "## Summary", "", *(f"- {line}" for line in summary)]) + "\n"


def _json(report: _Report) -> str:
    data = {
        "schema_version": SCHEMA_VERSION,
        "project": report.name,
        "time": report.time,
        **_totals(report.verdicts),
        "projects": [{"name": p.name, "files": p.files, **_totals(p.verdicts)} for p in report.projects],
        "claims": [_claim(project, verdict) for project in report.projects for verdict in project.verdicts],
    }
    return json_text(data) + "\n"


def _totals(verdicts: list[Verdict]) -> dict[str, Any]:
    statuses: tuple[Status, ...] = ("fresh", *_SECTIONS)
    counts = {status: _count(verdicts, status) for status in statuses}
    return {"health": _health(verdicts), "summary": {"total": len(verdicts), **counts}}


def _claim(project: _Project, verdict: Verdict) -> dict[str, Any]:
    claim, is_checked = verdict.claim, verdict.status != "unverifiable"
    return {
        "project": project.name,
        "kind": claim.kind,
        "claim": claim.title,
        "path": claim.place.path or None,
        "line": claim.place.line,
        "recorded": claim.value,
        "status": verdict.status,
        "confidence": verdict.confidence if is_checked else None,
        "current": verdict.current if is_checked else None,
        "reason": None if is_checked else verdict.current,
        "source": {"path": verdict.source.path, "line": verdict.source.line} if verdict.source else None,
        "remedy": verdict.remedy or None,
    }


_RENDERERS: dict[str, Callable[[_Report], str]] = {"text": _text, "markdown": _markdown, "json": _json}
