"""`driftgate converge`."""

import argparse
import sys
from collections.abc import Iterator

from driftgate.commands.converge import Converged, converge
from driftgate.commands.pull_keeper import PullOutcome
from driftgate.core.report import Gate
from driftgate.engine.arguments import (
    add_approval_argument,
    add_hub_arguments,
    add_selection_arguments,
    hub_options,
    ref_argument,
    selection_of,
)
from driftgate.fix.summary import left_to_do
from driftgate.reports import lines
from driftgate.reports.closing import conclusion
from driftgate.reports.escape import terminal
from driftgate.reports.fleet import WOULD
from driftgate.reports.output import EXIT_ERROR, EXIT_FINDINGS

EXAMPLE = "driftgate converge --dry-run"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hub_arguments(parser)
    parser.add_argument(
        "--branch", metavar="NAME", type=ref_argument, help="the base (default: develop, or else the default branch)"
    )
    add_selection_arguments(parser)
    add_approval_argument(parser)
    parser.add_argument("--dry-run", action="store_true", help="print the changes, and write nothing to GitHub")
    parser.add_argument(
        "--fail-on",
        choices=("defect", "drift", "never"),
        help="exit with 1 if the base has a finding at this level or worse (default: never)",
    )
    parser.add_argument("--require-complete", action="store_true", help="exit with 1 if anything is unverified")


def run(arguments: argparse.Namespace) -> int:
    result = converged(arguments)
    print(terminal(lines.stamp(result.report.stamp)))
    for outcome in result.outcomes:
        stream = sys.stderr if outcome.action == "failed" else sys.stdout
        print(terminal(outcome_line(outcome, arguments.dry_run)), file=stream)
        print_patch(result, outcome)
    for line in remarks(result):
        print(terminal(line))
    print(terminal(_last_line(result, arguments)))
    return exit_status(result, arguments)


def _last_line(result: Converged, arguments: argparse.Namespace) -> str:
    if failed := sum(outcome.action == "failed" for outcome in result.outcomes):
        return f"The run failed: {lines.plural(failed, 'pull request')} could not be brought up to date"
    return f"The base branch: {conclusion(result.report, gate_of(arguments))}"


def gate_of(arguments: argparse.Namespace) -> Gate:
    """The pull requests are the signal, so by default no finding fails the run."""
    return Gate(arguments.fail_on or "never", arguments.require_complete)


def converged(arguments: argparse.Namespace) -> Converged:
    options = hub_options(arguments)._replace(branch=arguments.branch, selection=selection_of(arguments))
    return converge(options, arguments.approve, dry_run=arguments.dry_run)


def outcome_line(outcome: PullOutcome, dry_run: bool) -> str:
    action = WOULD.get(outcome.action, outcome.action) if dry_run else outcome.action
    line = f"{outcome.name}: {action} {outcome.url}".rstrip()
    return f"{line}: {outcome.reason}" if outcome.reason else line


def print_patch(result: Converged, outcome: PullOutcome) -> None:
    if outcome.action in WOULD:
        for line in result.patches.get(outcome.name, ()):
            print(terminal("    " + line.rstrip("\r\n").expandtabs(4)))


def remarks(result: Converged) -> Iterator[str]:
    ready, waiting, refused = result.proposals
    if not ready:
        yield "There is no fix to propose."
    yield from left_to_do(waiting, refused)


def exit_status(result: Converged, arguments: argparse.Namespace) -> int:
    if any(outcome.action == "failed" for outcome in result.outcomes):
        return EXIT_ERROR
    gate = gate_of(arguments)
    fails = result.report.fails(gate.fail_on, require_complete=gate.require_complete)
    return EXIT_FINDINGS if fails else 0
