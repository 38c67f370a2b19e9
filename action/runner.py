"""Speaks to the runner, through annotations, the job summary and outputs."""

import os
import secrets
from collections.abc import Mapping
from typing import Literal

from driftgate.core.errors import DriftgateError
from driftgate.core.report import Gate, Report
from driftgate.repo.clones import job_folder
from driftgate.reports import change, lines, markdown, render
from driftgate.reports.closing import conclusion
from driftgate.reports.escape import command_data, terminal
from driftgate.reports.github import annotations
from driftgate.reports.output import write_file

MAX_SUMMARY_BYTES = 1_000_000  # the runner drops a summary of more than 1 MiB whole; the rest is room for a last line


def annotate(kind: Literal["error", "warning", "notice"], message: str) -> None:
    print(f"::{kind} title=driftgate::{command_data(message)}")


def add_to_summary(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text + "\n")


def set_outputs(outputs: Mapping[str, str]) -> None:
    """No value can guess the delimiter, so none can end itself early and set another output."""
    end = secrets.token_hex(16)
    _append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with open(path, "a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise DriftgateError(f"{path} ({variable}) cannot be written: {error.strerror}") from None


def publish(report: Report, gate: Gate) -> None:
    """Shows a report on the run's page, and hands it to later steps."""
    _report_outputs(report)
    add_to_summary((markdown.render if report.introduced is None else change.render)(report, MAX_SUMMARY_BYTES))
    for line in annotations(report.findings if report.introduced is None else report.introduced):
        print(line)
    print(terminal(f"driftgate: {conclusion(report, gate)} ({lines.stamp(report.stamp)})"))


def _report_outputs(report: Report) -> None:
    folder = job_folder("report")
    paths = {"report": os.path.join(folder, "driftgate.json"), "sarif": os.path.join(folder, "driftgate.sarif")}
    write_file(paths["report"], render(report, "json"))
    write_file(paths["sarif"], render(report, "sarif"))
    counts = {"defects": str(report.count("defect")), "drift": str(report.count("drift"))}
    set_outputs({"verdict": report.verdict, "complete": str(report.complete).lower(), **counts, **paths})
