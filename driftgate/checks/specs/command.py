"""`driftgate specs`: opens the project, runs one mode, and renders its report as text, Markdown or JSON."""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from driftgate.checks.specs.modes import ModeReport, OpenProject, Section, Status
from driftgate.checks.specs.modes.acceptance import acceptance_report, add_acceptance_arguments
from driftgate.checks.specs.modes.compression import compression_report
from driftgate.checks.specs.modes.coverage import coverage_report
from driftgate.checks.specs.modes.extract import add_extract_arguments, extract_report
from driftgate.checks.specs.modes.health import health_report, msl_report, status_report
from driftgate.checks.specs.modes.review import add_review_arguments, review_report
from driftgate.checks.specs.modes.validate import add_context_arguments, context_report, scope_report, validate_report
from driftgate.core.errors import DriftgateError, NotApplicable, did_you_mean
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.engine.audit import Subject, open_repo, open_subject
from driftgate.engine.policy import Options
from driftgate.repo.clock import stamp_time
from driftgate.repo.disk import FolderTree
from driftgate.repo.git import repository_name
from driftgate.reports.escape import json_text, markdown, terminal
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "specs"
SUMMARY = "Check the specs of a LiveSpec project"
EXAMPLE = "driftgate specs health --format markdown"


class _Mode(NamedTuple):
    summary: str
    report: Callable[[OpenProject, argparse.Namespace], ModeReport]
    add_arguments: Callable[[Any], None] | None = None  # to a parser, or to a group of its options


_MODES = {
    "status": _Mode("what needs attention (the default)", status_report),
    "health": _Mode("a scored report, with remedies", health_report),
    "validate": _Mode("the seven pass-or-fail checks", validate_report),
    "msl": _Mode("size, implementation detail and vague requirements", msl_report),
    "scope": _Mode("whether each spec is in its folder", scope_report),
    "coverage": _Mode("code without specs, and specs without code", coverage_report),
    "context": _Mode(
        "whether the generated context is stale, and what to regenerate", context_report, add_context_arguments
    ),
    "extract": _Mode("draft specs for code that has none", extract_report, add_extract_arguments),
    "acceptance": _Mode("the review package, and GO or NO-GO", acceptance_report, add_acceptance_arguments),
    "compression": _Mode("the context's measured level against the declared one", compression_report),
    "review": _Mode("whether earlier reports are still fresh", review_report, add_review_arguments),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [MODE] [PATH] [options]"
    modes = "; ".join(f"{name}: {mode.summary}" for name, mode in _MODES.items())
    # With nargs="?", argparse would refuse an option between the two.
    parser.add_argument("mode", metavar="MODE", help=modes).required = False
    parser.add_argument("path", metavar="PATH", help="the project (default: this one)").required = False
    add_branch_argument(parser)
    add_report_arguments(parser, _RENDERERS)
    for name, mode in _MODES.items():
        if mode.add_arguments:
            mode.add_arguments(parser.add_argument_group(f"options of {name}"))


def run(arguments: argparse.Namespace) -> int:
    mode, path = _mode_and_path(arguments.mode, arguments.path)
    _refuse_other_options(mode, arguments)
    with _opened(path, arguments.branch) as opened:
        try:
            report = _MODES[mode].report(opened, arguments)
        except NotApplicable as reason:
            report = ModeReport("Specs", "N/A", facts=[("Reason", str(reason))])
    write_report(arguments.output, _RENDERERS[arguments.format](report))
    return EXIT_FINDINGS if report.fails else 0


def _mode_and_path(first: str | None, second: str | None) -> tuple[str, str]:
    if first is None or first in _MODES:
        return first or "status", second or "."
    if second is None and os.path.exists(first):
        return "status", first
    raise DriftgateError(f"no mode or folder is named {first}{did_you_mean(first, _MODES)}; modes: {', '.join(_MODES)}")


def _refuse_other_options(chosen: str, arguments: argparse.Namespace) -> None:
    for name, mode in _MODES.items():
        if name != chosen and mode.add_arguments:
            parser = argparse.ArgumentParser()
            mode.add_arguments(parser)
            for option, default in vars(parser.parse_args([])).items():
                if getattr(arguments, option) != default:
                    raise DriftgateError(f"--{option.replace('_', '-')} is an option of `driftgate specs {name}`")


@contextmanager
def _opened(path: str, branch: str | None) -> Iterator[OpenProject]:
    with ExitStack() as stack:
        options = Options(path, branch=branch, offline=True)
        subject = _narrowed(open_subject(options, stack), path)
        yield OpenProject(
            repo=open_repo(subject, options, stack),
            name=repository_name(subject.location),
            root=subject.location.root,
            on_disk=not subject.is_commit,
            commit=subject.history.commit if subject.history else None,
            now=datetime.fromisoformat(stamp_time()),
        )


def _narrowed(subject: Subject, path: str) -> Subject:
    """A folder with a specs/ of its own is a project of its own, and is read without the repository's history."""
    folder = os.path.realpath(path)
    if subject.is_commit or not os.path.isdir(os.path.join(folder, "specs")):
        return subject
    if os.path.samefile(folder, subject.location.root):
        return subject
    return Subject(subject.location._replace(root=folder, git=None), FolderTree(folder), None, False)


def _as_text(report: ModeReport) -> str:
    lines = [f"{report.title}: {report.verdict}"]
    lines += (f"  {label}: {value}" for label, value in (*report.provenance, *report.facts))
    for section in report.sections:
        lines += ["", _heading(section), *_aligned(section)]
        lines += (f"  {_marked(item.status, item.sentence)}" for item in section.items)
    return "".join(terminal(line) + "\n" for line in lines)


def _as_markdown(report: ModeReport) -> str:
    blocks = [f"# {markdown(report.title)}"]
    if report.provenance:
        # Other LiveSpec tools find the block by these two comments.
        labels = "  \n".join(_labeled(label, value) for label, value in report.provenance)
        blocks.append(f"<!-- Provenance metadata \u2014 do not remove -->\n{labels}\n<!-- End provenance -->")
    facts = (("Result", report.verdict), *report.facts)
    blocks.append("\n".join(f"- {_labeled(label, value)}" for label, value in facts))
    for section in report.sections:
        blocks.append(f"## {_marked(section.status, markdown(_heading(section._replace(status=''))))}")
        if section.rows:
            rows = ([markdown(cell, in_table=True) for cell in row] for row in (section.columns, *section.rows))
            header, *body = (f"| {' | '.join(row)} |" for row in rows)
            blocks.append("\n".join([header, "|" + "---|" * len(section.columns), *body]))
        if section.items:
            blocks.append("\n".join(f"- {_marked(item.status, markdown(item.sentence))}" for item in section.items))
    return "\n\n".join(blocks) + "\n"


def _as_json(report: ModeReport) -> str:
    sections = [
        {
            "title": section.title,
            "status": section.status or None,
            "summary": section.summary,
            "items": [{**item._asdict(), "status": item.status or None} for item in section.items],
            "rows": [dict(zip(section.columns, row, strict=True)) for row in section.rows],
        }
        for section in report.sections
    ]
    whole = {
        "schema_version": 1,
        "title": report.title,
        "verdict": report.verdict,
        "fails": report.fails,
        "provenance": dict(report.provenance),
        "facts": dict(report.facts),
        "data": dict(report.data),
        "sections": sections,
    }
    return json_text(whole) + "\n"


def _labeled(label: str, value: str) -> str:
    """A version such as 5.8.0 is left as it is, since other tools read it from the source."""
    shown = value if re.fullmatch(r"\d[\dA-Za-z.+-]*", value) else markdown(value)
    return f"**{markdown(label)}:** {shown}"


def _marked(status: Status, text: str) -> str:
    return f"[{status}] {text}" if status else text


def _heading(section: Section) -> str:
    return _marked(section.status, f"{section.title} ({section.summary})" if section.summary else section.title)


def _aligned(section: Section) -> Iterator[str]:
    table = [section.columns, *section.rows] if section.rows else []
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


_RENDERERS: dict[str, Callable[[ModeReport], str]] = {"text": _as_text, "markdown": _as_markdown, "json": _as_json}
