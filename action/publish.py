"""Shows a report on the run's page, and hands it to later steps."""

import os

from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.repo.clones import job_folder
from driftgate.reports import lines, markdown, render
from driftgate.reports.escape import terminal
from driftgate.reports.github import annotations
from driftgate.reports.lines import byte_length, fitting
from driftgate.reports.output import write_file

from . import runner

_INTRODUCED_BYTES = 200_000  # the share of the summary for what a change introduces


def publish(report: Report) -> None:
    _set_outputs(report)
    lead = "" if report.introduced is None else _introduced(report.introduced)
    room = runner.SUMMARY_BYTES - byte_length(lead)
    runner.add_to_summary(lead + markdown.render(report, room))
    for line in annotations(report.findings if report.introduced is None else report.introduced):
        print(line)
    print(terminal(f"driftgate: {lines.summary(report)}"))
    if report.introduced is not None:
        print(f"driftgate: {_headline(report.introduced)}. The job summary has the full audit.")


def _set_outputs(report: Report) -> None:
    folder = job_folder("report")
    paths = {"report": os.path.join(folder, "driftgate.json"), "sarif": os.path.join(folder, "driftgate.sarif")}
    write_file(paths["report"], render(report, "json"))
    write_file(paths["sarif"], render(report, "sarif"))
    counts = {"defects": str(report.count("defect")), "drift": str(report.count("drift"))}
    runner.set_outputs({"verdict": report.verdict, "complete": str(report.complete).lower(), **counts, **paths})


def _headline(findings: list[Finding]) -> str:
    return f"This change introduces {lines.plural(len(findings), 'finding') if findings else 'no findings'}"


def _introduced(findings: list[Finding]) -> str:
    rows = fitting((markdown.bullet(finding) + "\n" for finding in findings), _INTRODUCED_BYTES, byte_length)
    if left_out := len(findings) - len(rows):
        rows.append(f"\n{lines.plural(left_out, 'more finding')} left out for size.\n")
    body = "".join(rows) or "What the full audit lists below was not caused by it.\n"
    return f"# {_headline(findings)}\n\n{body}\n"
