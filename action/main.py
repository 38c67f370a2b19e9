"""`driftgate-action`: one run of the GitHub Action, and its `audit` and `issue` modes."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from driftgate.cli.audit import exit_status, gate_of
from driftgate.cli.errors import guarded
from driftgate.core.errors import DriftgateError
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, audit_options
from driftgate.engine.audit import repository_slug
from driftgate.fix.repairs import audit_with_repairs
from driftgate.repo.git import locate
from driftgate.reports.escape import markdown
from driftgate.reports.output import EXIT_ERROR

from . import runner
from .commits import commit_options, open_source
from .inputs import Event, read_arguments, read_event, read_mode
from .issue import audit_for_issue, keep_issue
from .workspace import trusting_checkout

_USAGE = """usage: driftgate-action

Runs the GitHub Action. It takes no arguments: action.yml passes the inputs in the environment.

example: DRIFTGATE_INPUT_MODE=audit driftgate-action"""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    return guarded(lambda: _show_usage(asked=words[0] in ("-h", "--help")) if words else _run())


def _show_usage(*, asked: bool) -> int:
    print(_USAGE, file=sys.stdout if asked else sys.stderr)
    return 0 if asked else EXIT_ERROR


@trusting_checkout()
def _run() -> int:
    try:
        mode = read_mode()
        if mode == "ticks":
            from .ticks import run_ticks

            return run_ticks(read_event())
        if mode not in ("fleet", "converge"):
            return _audit(mode, read_arguments(add_audit_arguments, add_failure_arguments), read_event())
        from .commands import run_converge, run_fleet

        return run_fleet(read_event()) if mode == "fleet" else run_converge(read_event())
    except DriftgateError as error:
        runner.annotate("error", str(error))
        runner.add_to_summary(f"**driftgate could not finish**: {markdown(str(error))}")
        return EXIT_ERROR


def _audit(mode: str, arguments: argparse.Namespace, event: Event) -> int:
    options = audit_options(arguments)
    keeps_issue = mode == "issue" or (mode == "auto" and event.periodic)
    with ExitStack() as stack:
        source = open_source(options, event, stack)
        if keeps_issue:
            report, obstacle = audit_for_issue(options, source, event)
        else:
            report, obstacle = audit_with_repairs(commit_options(options, source, event.proposal)), None
    if obstacle:
        keeps_issue = False
        runner.annotate("notice", f"The convergence issue was left alone: {obstacle}.")
    arguments.fail_on = arguments.fail_on or ("never" if keeps_issue else "drift")
    # First, so that the outputs and the summary survive a failure to reach the API.
    runner.publish(report, gate_of(arguments))
    if keeps_issue:
        keep_issue(report, repository_slug(locate(options.path), options))
    return exit_status(report.only_introduced(), arguments)
