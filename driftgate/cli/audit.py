"""`driftgate audit`."""

import argparse

from driftgate.core.check import check_of
from driftgate.core.report import Report
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, add_report_arguments, audit_options
from driftgate.engine.audit import opened_audit
from driftgate.inputs import Repo
from driftgate.reports import FORMATS, render, text
from driftgate.reports.escape import shell
from driftgate.reports.output import EXIT_FINDINGS, wants_color, write_report

EXAMPLE = "driftgate audit --since origin/main --format json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audit_arguments(parser)
    add_failure_arguments(parser)
    add_report_arguments(parser, (*FORMATS, "memorylint"))
    parser.add_argument("--verbose", action="store_true", help="show all advice in full, and what was let pass and why")


def run(arguments: argparse.Namespace) -> int:
    options = audit_options(arguments)._replace(verbose=arguments.verbose)
    with opened_audit(options) as audit:
        report = audit.report.only_introduced()
        if arguments.format == "memorylint":
            from driftgate.commands.memorylint import render as as_memorylint

            write_report(arguments.output, as_memorylint(audit))
        elif arguments.format == "json":
            from driftgate.fix.repairs import with_saved_repairs

            show(with_saved_repairs(audit).only_introduced(), arguments)
        else:
            fix_command = _fix_command(audit.repo, report, options.path) if arguments.format == "text" else ""
            show(report, arguments, verbose=arguments.verbose, fix_command=fix_command)
    return exit_status(report, arguments)


def show(report: Report, arguments: argparse.Namespace, *, verbose: bool = False, fix_command: str = "") -> None:
    if arguments.format == "text":
        color = not arguments.output and wants_color()
        rendered = text.render(report, color=color, verbose=verbose or bool(arguments.output), fix_command=fix_command)
    else:
        rendered = render(report, arguments.format)
    write_report(arguments.output, rendered)


def _fix_command(repo: Repo, report: Report, path: str) -> str:
    """The command for this run's safe fixes, if it has any."""
    checked = ((f, check_of(f.check)) for f in report.findings if f.blocking)
    candidates = [f for f, check in checked if check.safe and (f.edits or check.repairs_on_demand)]
    if not candidates:
        return ""
    from driftgate.fix.repairs import with_repairs

    if not any(with_repairs(repo, [finding])[0].safe for finding in candidates):
        return ""
    return shell(["driftgate", "fix", *[path] * (path != "."), *report.command[2:]])


def exit_status(report: Report, arguments: argparse.Namespace) -> int:
    return EXIT_FINDINGS if report.fails(arguments.fail_on, require_complete=arguments.require_complete) else 0
