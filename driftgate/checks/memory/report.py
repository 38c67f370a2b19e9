"""The memory audit's report, as text, Markdown and JSON."""

import posixpath
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from driftgate.checks.memory.model import Result, Status
from driftgate.reports.escape import json_text, markdown, terminal
from driftgate.reports.lines import table

SCHEMA_VERSION = 1
_FAIR_FROM, _POOR_ABOVE = 5, 15  # percent stale
_SECTIONS: dict[Status, tuple[str, tuple[str, ...]]] = {
    "stale": ("Stale Facts", ("Claim", "Source", "Recorded", "Current", "Status")),
    "contradiction": ("Contradictions", ("Claim", "Source", "MEMORY.md says", "CLAUDE.md says", "Resolution")),
    "unverifiable": ("Unverifiable Claims", ("Claim", "Source", "Recorded", "Reason")),
}


class Project(NamedTuple):
    name: str
    files: list[str]
    results: list[Result]


class MemoryReport(NamedTuple):
    name: str
    time: str
    projects: list[Project]
    is_workspace: bool

    @property
    def results(self) -> list[Result]:
        return [result for project in self.projects for result in project.results]

    @property
    def fails(self) -> bool:
        return any(r.status in ("stale", "contradiction") and r.confidence == "high" for r in self.results)


def health(results: list[Result]) -> str | None:
    """None where no claim could be checked."""
    stale = _count(results, "stale")
    checked = stale + _count(results, "fresh")
    if not checked:
        return None
    return "GOOD" if 100 * stale < _FAIR_FROM * checked else "FAIR" if 100 * stale <= _POOR_ABOVE * checked else "POOR"


def _count(results: list[Result], status: Status) -> int:
    return sum(result.status == status for result in results)


def _rows(report: MemoryReport, status: Status) -> Iterator[tuple[str, ...]]:
    for project in report.projects:
        for result in (result for result in project.results if result.status == status):
            claim, source = result.claim, result.source
            path = posixpath.join(project.name if report.is_workspace else "", claim.place.path or "")
            where = f"{path}:{claim.place.line}" if claim.place.line else path
            current = f"{result.current} ({source.path}:{source.line})" if source else result.current
            doubt = "" if result.confidence == "high" else f" ({result.confidence} confidence)"
            if status == "unverifiable":
                yield claim.title, where, claim.value, "; ".join(filter(None, (current, result.remedy)))
            else:
                outcome = "STALE" if status == "stale" else result.remedy
                yield claim.title, where, claim.value, current, outcome + doubt


def _summary(report: MemoryReport) -> Iterator[str]:
    results = report.results
    if not results and not any(project.files for project in report.projects):
        yield "No memory file was found."
    yield f"Total claims checked: {len(results)}"
    yield (
        f"Fresh: {_count(results, 'fresh')} | Stale: {_count(results, 'stale')} | "
        f"Contradictions: {_count(results, 'contradiction')} | Unverifiable: {_count(results, 'unverifiable')}"
    )
    yield f"Health: {health(results) or 'undefined (no claim could be checked)'}"
    for project in report.projects if report.is_workspace else ():
        yield f"{project.name}: {health(project.results) or ('undefined' if project.files else 'no memory file read')}"


def _text(report: MemoryReport) -> str:
    lines = ["Memory Audit Report", f"Project: {report.name}", f"Date: {report.time[:10]}"]
    for status, (title, _) in _SECTIONS.items():
        rows = list(_rows(report, status))
        lines += ["", f"{title} ({len(rows)})"]
        for claim, where, recorded, current, *more in rows:
            joint = {"stale": ", now", "contradiction": ", against", "unverifiable": ":"}[status]
            lines.append("  ".join(["", f"{where}: {claim}: {recorded}{joint} {current}", *more]))
    lines += ["", "Summary", *(f"  {line}" for line in _summary(report))]
    return "".join(terminal(line) + "\n" for line in lines)


def _markdown(report: MemoryReport) -> str:
    lines = ["# Memory Audit Report", "", f"Project: {markdown(report.name)}", f"Date: {report.time[:10]}"]
    for status, (title, columns) in _SECTIONS.items():
        rows = [[markdown(cell, in_table=True) for cell in row] for row in _rows(report, status)]
        lines += ["", f"## {title} ({len(rows)})", "", table(columns, rows) if rows else "None."]
    summary = [" | ".join(map(markdown, line.split(" | "))) for line in _summary(report)]
    return "\n".join([*lines, "", "## Summary", "", *(f"- {line}" for line in summary)]) + "\n"


def _json(report: MemoryReport) -> str:
    data = {
        "schema_version": SCHEMA_VERSION,
        "project": report.name,
        "time": report.time,
        **_totals(report.results),
        "projects": [{"name": p.name, "files": p.files, **_totals(p.results)} for p in report.projects],
        "claims": [_claim(project, result) for project in report.projects for result in project.results],
    }
    return json_text(data) + "\n"


def _totals(results: list[Result]) -> dict[str, Any]:
    statuses: tuple[Status, ...] = ("fresh", *_SECTIONS)
    counts = {status: _count(results, status) for status in statuses}
    return {"health": health(results), "summary": {"total": len(results), **counts}}


def _claim(project: Project, result: Result) -> dict[str, Any]:
    claim, is_checked = result.claim, result.status != "unverifiable"
    return {
        "project": project.name,
        "kind": claim.kind,
        "claim": claim.title,
        "path": claim.place.path or None,
        "line": claim.place.line,
        "recorded": claim.value,
        "status": result.status,
        "confidence": result.confidence if is_checked else None,
        "current": result.current if is_checked else None,
        "reason": None if is_checked else result.current,
        "source": {"path": result.source.path, "line": result.source.line} if result.source else None,
        "remedy": result.remedy or None,
    }


RENDERERS: dict[str, Callable[[MemoryReport], str]] = {"text": _text, "markdown": _markdown, "json": _json}
