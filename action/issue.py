"""Runs that keep the convergence issue, which speaks for one branch alone."""

from driftgate.core.errors import DriftgateError, NotApplicable, Unavailable
from driftgate.core.report import Report
from driftgate.engine.audit import opened_audit
from driftgate.engine.policy import Options
from driftgate.fix.repairs import audit_with_repairs, with_saved_repairs
from driftgate.inputs import Repo
from driftgate.repo.remote import token_in
from driftgate.reports.escape import terminal

from . import runner
from .event import Event
from .target import Source, aim


def audit_for_issue(options: Options, source: Source, event: Event) -> tuple[Report, str | None]:
    """The report, and the reason if it must not reach the issue."""
    if event.proposal or options.since:
        return audit_with_repairs(aim(options, source, event.proposal)), "this run judges a change"
    if options.branch and options.branch != "HEAD":  # the workflow names the branch on purpose
        return audit_with_repairs(aim(options, source, None)), None
    default = event.default_branch or _ask_default_branch(event)
    with opened_audit(aim(options, source, None)) as audit:
        report, truth = with_saved_repairs(audit), _registered_branch(audit.repo) or default
    if source.branch == default != truth:
        # A schedule can only run on the default branch, so that one stands in for the hub's choice.
        if source.git.commit_of(f"refs/remotes/origin/{truth}") is None:
            raise DriftgateError(f"the hub's registry gives {truth} as the ground-truth branch, and there is none")
        return audit_with_repairs(aim(options._replace(branch=truth), source, None)), None
    # Another branch must not make itself the ground truth by naming a hub of its own.
    if source.branch != truth or default not in (event.branch, source.branch):
        return report, f"only a run on {default} that audits {truth} keeps it, unless `args` has `--branch NAME`"
    return report, None


def keep_issue(report: Report, slug: str) -> None:
    from driftgate.commands.issue import sync_issue

    action, url, summary = sync_issue(report, slug)
    runner.set_outputs({"issue-url": url})
    runner.add_to_summary(f"[The convergence issue](<{url}>): {action}." if url else "No convergence issue is open.")
    print(terminal(f"driftgate: {summary}"))


def _ask_default_branch(event: Event) -> str:
    from driftgate.github.client import Client

    return str(Client(token_in("GITHUB_TOKEN")).get(f"/repos/{event.repository}")["default_branch"])


def _registered_branch(repo: Repo) -> str | None:
    try:
        member = repo.member
    except (NotApplicable, Unavailable):
        return None
    return member.entry["groundTruthBranch"] if member.listed else None
