"""`driftgate audit`."""

import argparse

from driftgate.core.check import check_of
from driftgate.core.report import Gate, Report
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, add_report_arguments, audit_options
from driftgate.engine.audit import Audit, Subject, opened_audit
from driftgate.engine.policy import Options
from driftgate.reports import FORMATS, github, render, text
from driftgate.reports.closing import Fixable
from driftgate.reports.escape import shell
from driftgate.reports.output import EXIT_FINDINGS, wants_color, write_report

EXAMPLE = "driftgate audit --since origin/main --format json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audit_arguments(parser)
    add_failure_arguments(parser)
    add_report_arguments(parser, (*FORMATS, "memorylint"))
    parser.add_argument(
        "--verbose", action="store_true", help="show every finding in full, and what was let pass and why"
    )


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
        elif arguments.format == "issue":
            from driftgate.commands.leads import with_leads

            show(with_leads(report, audit, options), arguments)
        else:
            offer = offer_of_fixes(audit, report, options) if arguments.format == "text" else None
            show(report, arguments, verbose=arguments.verbose, offer=offer)
    return exit_status(report, arguments)


def show(report: Report, arguments: argparse.Namespace, *, verbose: bool = False, offer: Fixable | None = None) -> None:
    if arguments.format == "text":
        color, verbose = not arguments.output and wants_color(), verbose or bool(arguments.output)
        rendered = text.render(
            report, gate_of(arguments), offer, color=color, verbose=verbose, accept=baseline_command(arguments)
        )
    elif arguments.format == "github":
        rendered = github.render(report, gate_of(arguments))
    else:
        rendered = render(report, arguments.format)
    write_report(arguments.output, rendered)


def offer_of_fixes(audit: Audit, report: Report, options: Options) -> Fixable | None:
    if not any(finding.blocking and check_of(finding.check).safe for finding in report.findings):
        return None
    from driftgate.fix.plan import safely_fixed

    fixed = safely_fixed(audit.repo, report.findings, retried=not options.since)
    return Fixable(len(fixed), *fix_command(audit.subject, options)) if fixed else None


def fix_command(subject: Subject, options: Options) -> tuple[str, bool]:
    """The command for this run's safe fixes, and whether it writes them. That takes a checkout of what was audited."""
    git = subject.location.git
    writes = not subject.is_commit or (
        not subject.location.bare and git is not None and git.head() == subject.tree.commit
    )
    return _repeating(options._replace(branch=None) if writes else options, "fix", *["--write"] * writes), writes


def baseline_command(arguments: argparse.Namespace) -> str:
    """It finds what this run did only with the same options."""
    return _repeating(audit_options(arguments)._replace(branch=None, since=None), "baseline")


def _repeating(options: Options, *command: str) -> str:
    return shell(["driftgate", *command, *[options.path] * (options.path != "."), *options.command()[2:]])


def gate_of(arguments: argparse.Namespace) -> Gate:
    return Gate(arguments.fail_on, arguments.require_complete)


def exit_status(report: Report, arguments: argparse.Namespace) -> int:
    return EXIT_FINDINGS if report.fails(arguments.fail_on, require_complete=arguments.require_complete) else 0
