"""`driftgate-action`: one run of the GitHub Action, and its `audit` and `issue` modes."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from driftgate.cli.audit import exit_status
from driftgate.cli.errors import guarded
from driftgate.core.errors import DriftgateError, NotApplicable, Unavailable
from driftgate.core.report import Report
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, audit_options
from driftgate.engine.audit import opened_audit, repository_slug
from driftgate.engine.policy import Options
from driftgate.fix.repairs import audit_with_repairs, with_saved_repairs
from driftgate.inputs import Repo
from driftgate.repo.git import locate
from driftgate.repo.remote import token_in
from driftgate.reports.escape import markdown, terminal
from driftgate.reports.output import EXIT_ERROR

from . import runner
from .commits import CommitSource, commit_options, open_source
from .inputs import Event, read_arguments, read_event, read_mode
from .workspace import trusting_checkout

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


@trusting_checkout()
def _run() -> int:
    try:
        mode = read_mode()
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
            report, obstacle = _audit_for_issue(options, source, event)
        else:
            report, obstacle = audit_with_repairs(commit_options(options, source, event.proposal)), None
    if obstacle:
        keeps_issue = False
        runner.annotate("notice", f"The convergence issue was left alone: {obstacle}.")
    # First, so that the outputs and the summary survive a failure to reach the API.
    runner.publish(report)
    if keeps_issue:
        _keep_issue(report, repository_slug(locate(options.path), options))
    arguments.fail_on = arguments.fail_on or ("never" if keeps_issue else "drift")
    return exit_status(report.only_introduced(), arguments)


def _audit_for_issue(options: Options, source: CommitSource, event: Event) -> tuple[Report, str | None]:
    """The report, and the reason if it must not reach the issue, which speaks for one branch alone."""
    if event.proposal or options.since:
        return audit_with_repairs(commit_options(options, source, event.proposal)), "this run judges a change"
    if options.branch and options.branch != "HEAD":  # the workflow names the branch on purpose
        return audit_with_repairs(commit_options(options, source, None)), None
    default = event.default_branch or _ask_default_branch(event)
    with opened_audit(commit_options(options, source, None)) as audit:
        report, truth = with_saved_repairs(audit), _registered_branch(audit.repo) or default
    if source.branch == default != truth:
        # A schedule can only run on the default branch, so that one stands in for the hub's choice.
        if source.git.commit_of(f"refs/remotes/origin/{truth}") is None:
            raise DriftgateError(f"the hub's registry gives {truth} as the ground-truth branch, and there is none")
        return audit_with_repairs(commit_options(options._replace(branch=truth), source, None)), None
    # Another branch must not make itself the ground truth by naming a hub of its own.
    if source.branch != truth or default not in (event.branch, source.branch):
        return report, f"only a run on {default} that audits {truth} keeps it, unless `args` has `--branch NAME`"
    return report, None


def _keep_issue(report: Report, slug: str) -> None:
    from driftgate.commands.issue import sync_issue

    action, url, summary = sync_issue(report, slug)
    runner.set_outputs({"issue-url": url})
    runner.add_to_summary(f"[The convergence issue](<{url}>): {action}." if url else "No convergence issue is open.")
    print(terminal(f"driftgate: {summary}"))


def _ask_default_branch(event: Event) -> str:
    from driftgate.github.client import Client
    from driftgate.github.replies import REPOSITORY

    return str(Client(token_in("GITHUB_TOKEN")).get(f"/repos/{event.repository}", shape=REPOSITORY)["default_branch"])


def _registered_branch(repo: Repo) -> str | None:
    try:
        member = repo.member
    except (NotApplicable, Unavailable):
        return None
    return member.entry["groundTruthBranch"] if member.listed else None
