"""`driftgate memory`."""

import argparse

from driftgate.checks.memory.projects import run_memory
from driftgate.checks.memory.report import RENDERERS
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.engine.policy import Options
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "memory"
SUMMARY = "Check what memory files claim against the project"
EXAMPLE = "driftgate memory ~/projects --format markdown"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="a project, or a folder of projects (default: here)"
    )
    add_branch_argument(parser)
    parser.add_argument("--live", action="store_true", help="ask GitHub whether CI is green, where a file says so")
    add_report_arguments(parser, RENDERERS)


def run(arguments: argparse.Namespace) -> int:
    report = run_memory(Options(arguments.path, branch=arguments.branch, live=arguments.live))
    write_report(arguments.output, RENDERERS[arguments.format](report))
    return EXIT_FINDINGS if report.fails else 0
