"""The report as workflow commands, which GitHub shows as annotations."""

from collections import Counter
from collections.abc import Iterable

from driftgate.core.finding import Finding, worst_first
from driftgate.core.report import DEFAULT_GATE, Gate, Report
from driftgate.reports import lines
from driftgate.reports.closing import conclusion
from driftgate.reports.escape import command_data, command_property, terminal

_PER_KIND = 10  # the runner drops annotations past this many of one kind in a step
_MESSAGE_LENGTH = 4000


def render(report: Report, gate: Gate = DEFAULT_GATE) -> str:
    closing = [terminal(f"driftgate: {line}") for line in (lines.stamp(report.stamp), conclusion(report, gate))]
    return "\n".join([*annotations(report.findings), *closing]) + "\n"


def annotations(findings: Iterable[Finding]) -> list[str]:
    """One line for each finding, worst first. Those that the runner would drop are plain log lines instead."""
    used: Counter[str] = Counter()
    output = []
    for finding in worst_first(findings):
        kind = _kind(finding)
        used[kind] += 1
        if used[kind] <= _PER_KIND:
            output.append(_annotation(kind, finding))
        else:
            output.append(terminal(f"{kind}: {lines.location(finding)} {finding.check} {lines.sentence(finding)}"))
    return output


def _kind(finding: Finding) -> str:
    return "error" if finding.blocking else "notice" if finding.level == "note" else "warning"


def _annotation(kind: str, finding: Finding) -> str:
    properties = {
        "file": finding.path,
        "line": finding.line,
        "endLine": finding.end_line,
        "col": finding.column if finding.line == finding.end_line else None,
        "title": f"{finding.check}: {lines.grade(finding)}",
    }
    listed = ",".join(f"{name}={command_property(str(value))}" for name, value in properties.items() if value)
    return f"::{kind} {listed}::{command_data(lines.sentence(finding)[:_MESSAGE_LENGTH])}"
