"""`driftgate issue`."""

import argparse
import sys

from driftgate.cli.audit import exit_status, show
from driftgate.commands.issue import sync_issue
from driftgate.commands.leads import with_leads
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, audit_options
from driftgate.engine.audit import opened_audit, repository_slug
from driftgate.fix.repairs import with_saved_repairs
from driftgate.reports import FORMATS
from driftgate.reports.escape import terminal

EXAMPLE = "driftgate issue --live --dry-run"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audit_arguments(parser)
    add_failure_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="print the issue, and write nothing to GitHub")
    parser.add_argument("--format", choices=FORMATS, help="also print the report, in this format")
    parser.add_argument("--output", metavar="FILE", help="write the report here (default format: issue)")


def run(arguments: argparse.Namespace) -> int:
    options = audit_options(arguments)
    with opened_audit(options) as audit:
        report = with_saved_repairs(audit) if arguments.format == "json" else audit.report
        report = with_leads(report, audit, options)
        slug = None if arguments.dry_run else repository_slug(audit.subject.location, options)
    shows_report = arguments.dry_run or arguments.format or arguments.output
    if shows_report:
        arguments.format = arguments.format or "issue"
        show(report, arguments)
    if slug:
        stream = sys.stderr if shows_report and not arguments.output else sys.stdout
        print(terminal(sync_issue(report, slug).summary), file=stream)
    return exit_status(report.only_introduced(), arguments)
