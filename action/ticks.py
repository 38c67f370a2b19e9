"""The `ticks` mode: answers the boxes that an edit ticked, and then does what the `issue` mode does."""

from contextlib import ExitStack

from driftgate.cli.audit import exit_status, gate_of
from driftgate.commands.ticks import answered, open_pull_requests, refusal, say_why_not
from driftgate.core.errors import DriftgateError
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, audit_options
from driftgate.engine.audit import repository_slug
from driftgate.repo.git import locate
from driftgate.reports.escape import markdown
from driftgate.reports.output import EXIT_ERROR

from . import runner
from .commands import publish_outcomes
from .commits import open_source
from .inputs import Event, read_arguments, read_issue_edit
from .issue import audit_for_issue, keep_issue


def run_ticks(event: Event) -> int:
    arguments, edit = read_arguments(add_audit_arguments, add_failure_arguments), read_issue_edit()
    options = audit_options(arguments)
    slug = repository_slug(locate(options.path), options)
    if reason := refusal(slug, edit):
        runner.annotate("notice", f"Nothing was done: {reason}.")
        runner.add_to_summary(f"Nothing was done: {markdown(reason)}.")
        return 0
    with ExitStack() as stack:
        report, obstacle = audit_for_issue(options, open_source(options, event, stack), event)
    if obstacle:
        raise DriftgateError(f"the ticks of the convergence issue cannot be answered: {obstacle}")
    answers = list(open_pull_requests(options, slug, report.stamp.ref or "", edit.ticks))
    outcomes = [answer.outcome for answer in answers]
    if outcomes:
        publish_outcomes(outcomes, dry_run=False)
    arguments.fail_on = arguments.fail_on or "never"
    runner.publish(report, gate_of(arguments))
    say_why_not(slug, edit, answers)
    keep_issue(report, slug, answered(edit.ticks, answers))
    return EXIT_ERROR if any(outcome.action == "failed" for outcome in outcomes) else exit_status(report, arguments)
