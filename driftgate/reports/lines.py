"""The sentences that every format shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, get_args

from driftgate.core.finding import Finding
from driftgate.core.report import Report, Stamp, Status

T = TypeVar("T")


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def left_out(findings: int) -> str:
    return f"{plural(findings, 'more finding')} left out for size."


def location(finding: Finding) -> str:
    """`path:line`, or as much of it as the finding has."""
    return f"{finding.path}:{finding.line}" if finding.path and finding.line else finding.path or ""


def verdict(report: Report) -> str:
    """The verdict never stands without whether everything could be seen."""
    return f"{report.verdict}, {'complete' if report.complete else 'incomplete'}"


def counts(report: Report) -> str:
    findings = report.findings
    tallies = {
        "unproven": sum(f.level in ("defect", "drift") and not f.blocking for f in findings),
        "unverified": sum(f.level == "unverified" for f in findings),
        "silenced": len(report.suppressed),
    }
    parts = [plural(report.count("defect"), "defect"), f"{report.count('drift')} drift"]
    if notes := sum(f.level == "note" for f in findings):
        parts.append(plural(notes, "note"))
    return ", ".join(parts + [f"{count} {name}" for name, count in tallies.items() if count])


def stamp(stamp: Stamp) -> str:
    commit = stamp.commit or ""
    ref = None if commit.startswith(stamp.ref or "") else stamp.ref
    at = "@".join(filter(None, [ref, commit[:7]]))
    parts = [f"{stamp.repo} {at}".strip(), stamp.hub_commit and f"hub {stamp.hub_commit[:7]}", stamp.time]
    return " | ".join(filter(None, [*parts, f"driftgate {stamp.version}"]))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """In Markdown. The cells are already escaped."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def grade(finding: Finding) -> str:
    """The level, marked where the finding is not proven."""
    return finding.level if finding.confidence == "high" else f"{finding.level} ({finding.confidence} confidence)"


def statuses(report: Report) -> str:
    tally = Counter(check.status for check in report.checks)
    return ", ".join(f"{tally[status]} {status}" for status in get_args(Status) if tally[status])


def sentence(finding: Finding) -> str:
    """What is wrong, the proof and the remedy."""
    evidence = f" ({finding.evidence})" if finding.evidence else ""
    return f"{finding.message}{evidence}. Fix: {finding.remedy}"


def byte_length(text: str) -> int:
    return len(text.encode("utf-8", "backslashreplace"))


def fitting(items: Iterable[T], room: float, size: Callable[[T], int]) -> list[T]:
    """The items before the first that does not fit."""
    kept = []
    for item in items:
        if (room := room - size(item)) < 0:
            break
        kept.append(item)
    return kept
