"""`driftgate context`."""

import argparse

from driftgate.agents.known import SESSIONS
from driftgate.checks.context.report import RENDERERS
from driftgate.checks.context.session import run_context
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "context"
SUMMARY = "Show what an agent loads, and weigh it against the token budget"
EXAMPLE = "driftgate context packages/api --agent codex"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="where the agent starts (default: here)")
    parser.add_argument("--agent", choices=SESSIONS, default="claude", help="default: claude")
    parser.add_argument(
        "--scope",
        choices=("project", "user", "all"),
        default="project",
        help="user and all read this machine's user and managed files (default: project)",
    )
    add_branch_argument(parser)
    add_report_arguments(parser, RENDERERS)


def run(arguments: argparse.Namespace) -> int:
    report = run_context(arguments.path, arguments.agent, arguments.scope, arguments.branch)
    write_report(arguments.output, RENDERERS[arguments.format](report))
    return EXIT_FINDINGS if report.status == "FAIL" or any(finding.blocking for finding in report.findings) else 0
