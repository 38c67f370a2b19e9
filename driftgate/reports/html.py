"""The report as the fleet's page, with one repository on it."""

from driftgate.core.report import Report
from driftgate.reports import lines
from driftgate.reports.dimensions import dimensions
from driftgate.reports.fleet.html import Page, pieces
from driftgate.reports.json import as_data


def render(report: Report) -> str:
    name = report.stamp.repo
    entry = {"name": name, "dimensions": [row._asdict() for row in dimensions(report)], "report": as_data(report)}
    page = Page(f"Audit of {name}", lines.stamp(report.stamp), report.verdict, report.complete, lambda: [entry])
    return "".join(pieces(page))
