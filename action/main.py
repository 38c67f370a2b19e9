"""`driftgate-action`: one run of the GitHub Action."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack

from driftgate.cli.errors import guarded
from driftgate.core.errors import DriftgateError
from driftgate.engine.audit import repository_slug
from driftgate.fix.repairs import audit_with_repairs
from driftgate.repo.git import locate
from driftgate.reports.escape import markdown
from driftgate.reports.output import EXIT_ERROR, EXIT_FINDINGS

from . import runner
from .event import Event, read_event
from .inputs import Inputs, read_inputs, read_mode
from .issue import audit_for_issue, keep_issue
from .publish import publish
from .target import aim, open_source

_USAGE = """usage: driftgate-action

Runs the GitHub Action. It takes no arguments: action.yml passes the inputs in the environment.

example: DRIFTGATE_INPUT_MODE=audit driftgate-action"""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words:
        asked = words[0] in ("-h", "--help")
        print(_USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else EXIT_ERROR
    return guarded(_run)


def _run() -> int:
    try:
        mode = read_mode()
        if mode == "fleet":
            from .fleet import run_fleet

            return run_fleet(read_event())
        if mode == "converge":
            from .converge import run_converge

            return run_converge(read_event())
        return _audit(read_inputs(), read_event())
    except DriftgateError as error:
        runner.annotate("error", str(error))
        runner.add_to_summary(f"**driftgate could not finish**: {markdown(str(error))}")
        return EXIT_ERROR


def _audit(inputs: Inputs, event: Event) -> int:
    options = inputs.options
    keeps_issue = inputs.mode == "issue" or (inputs.mode == "auto" and event.periodic)
    with ExitStack() as stack:
        source = open_source(options, event, stack)
        if keeps_issue:
            report, obstacle = audit_for_issue(options, source, event)
        else:
            report, obstacle = audit_with_repairs(aim(options, source, event.proposal)), None
    if obstacle:
        keeps_issue = False
        runner.annotate("notice", f"The convergence issue was left alone: {obstacle}.")
    # First, so that the outputs and the summary survive a failure to reach the API.
    publish(report)
    if keeps_issue:
        keep_issue(report, repository_slug(locate(options.path), options))
    fail_on = inputs.fail_on or ("never" if keeps_issue else "drift")
    return EXIT_FINDINGS if report.only_introduced().fails(fail_on, require_complete=inputs.require_complete) else 0
