"""One file for each output format."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from driftgate.core.report import Report

FORMATS = ("text", "json", "sarif", "github", "markdown", "issue", "html")


def render(report: "Report", format_name: str) -> str:
    text: str = import_module(f"driftgate.reports.{format_name}").render(report)
    return text
