"""The report as Markdown, for a job summary or a file."""

from collections.abc import Callable, Iterator

from driftgate.core.finding import Finding
from driftgate.core.report import Report, Suppressed
from driftgate.reports import lines
from driftgate.reports.dimensions import dimensions
from driftgate.reports.escape import markdown, markdown_code
from driftgate.reports.lines import byte_length, fitting

_ROOM_FOR_NOTICE = 200


def _updates_the_registry(finding: Finding) -> bool:
    return finding.check.startswith("registry.") and finding.level != "unverified"


# A finding is listed in the first section that takes it.
_SECTIONS: dict[str, Callable[[Finding], bool]] = {
    "Defects": lambda finding: finding.blocking and finding.level == "defect",
    "Drift": lambda finding: finding.blocking and finding.level == "drift" and not _updates_the_registry(finding),
    "Proposed registry updates": _updates_the_registry,
    "Could not verify": lambda finding: finding.level == "unverified",
    "Not proven": lambda finding: finding.level in ("defect", "drift") and not finding.blocking,
    "Notes": lambda finding: finding.level == "note",
}


def render(report: Report, limit: int | None = None) -> str:
    """`limit` is in bytes. The worst findings are kept, and the report says how many were left out."""
    head = [
        f"# driftgate audit of {markdown(report.stamp.repo)}",
        "",
        f"**{lines.verdict(report)}**: {lines.counts(report)}",
        "",
        markdown_code(lines.stamp(report.stamp)),
        *_dimensions(report),
    ]
    tail = [*_to_judge(report), *_checks(report)]
    room = float("inf") if limit is None else limit - sum(map(_size, head + tail)) - _ROOM_FOR_NOTICE
    body = fitting(_findings(report), room, _size)
    if left_out := len(report.findings) - len(body):
        body.append(f"\n{lines.left_out(left_out)} The JSON report has them all.")
    return "\n".join(head + body + tail) + "\n"


def silenced(suppressed: list[Suppressed], switched_off: list[str], excluded: list[str]) -> str:
    """The section that a hub's report adds, so that it shows more than the member chooses to."""
    rows = [f"- Switched off in its config: {markdown_code(check_id)}" for check_id in switched_off]
    rows += [f"- Excluded in its config: {markdown_code(pattern)}" for pattern in excluded]
    for finding, by, reason in suppressed:
        rows.append(f"{bullet(finding)}, by {by}{f': {markdown(reason)}' if reason else ''}")
    return "\n".join(["", "## Silenced by the repository", "", *(rows or ["Nothing."])]) + "\n"


def bullet(finding: Finding) -> str:
    where = markdown_code(lines.location(finding)) + " " if finding.path else ""
    return f"- {where}{markdown(lines.sentence(finding))} ({markdown_code(finding.check)})"


def _size(text: str) -> int:
    return byte_length(text) + 1


def _findings(report: Report) -> Iterator[str]:
    """One item for each finding. A section's heading travels with its first."""
    sections: dict[str, list[Finding]] = {title: [] for title in _SECTIONS}
    for finding in report.findings:
        sections[next(title for title, belongs in _SECTIONS.items() if belongs(finding))].append(finding)
    for title, members in sections.items():
        for index, finding in enumerate(members):
            yield (f"\n## {title} ({len(members)})\n\n" if index == 0 else "") + bullet(finding)


def _dimensions(report: Report) -> Iterator[str]:
    yield from (
        "",
        "## Dimensions",
        "",
        "| Dimension | Letter | Intent | Verdict | Evidence |",
        "|---|---|---|---|---|",
    )
    for row in dimensions(report):
        evidence = [markdown_code(place, in_table=True) for place in row.evidence]
        evidence += [f"{row.to_judge} to judge by hand"] * bool(row.to_judge)
        cells = markdown(row.name, in_table=True), row.letter, row.intent, row.verdict, ", ".join(evidence)
        yield f"| {' | '.join(cells)} |"


def _to_judge(report: Report) -> Iterator[str]:
    manual = [check for check in report.checks if check.status == "manual"]
    if manual:
        yield from ("", f"## To judge by hand ({len(manual)})", "")
    for check in manual:
        yield f"- {markdown_code(check.id)} {markdown(check.decision.title)}"


def _checks(report: Report) -> Iterator[str]:
    yield from ("", "## Checks", "", "| Check | Status | Reason |", "|---|---|---|")
    for check in report.checks:
        yield f"| {markdown_code(check.id, in_table=True)} | {check.status} | {markdown(check.reason, in_table=True)} |"
