"""Decides which branch the convergence issue speaks for, audits it, and writes the issue."""

from typing import TYPE_CHECKING

from driftgate.core.errors import DriftgateError, NotApplicable, Unavailable
from driftgate.core.report import Report
from driftgate.engine.audit import Audit, opened_audit
from driftgate.engine.policy import Options
from driftgate.fix.repairs import audit_with_repairs, with_saved_repairs
from driftgate.inputs import Repo
from driftgate.repo.remote import token_in
from driftgate.reports.escape import terminal

from . import runner
from .commits import CommitSource, commit_options
from .inputs import Event

if TYPE_CHECKING:
    from driftgate.commands.issue import Answered


def audit_for_issue(options: Options, source: CommitSource, event: Event) -> tuple[Report, str | None]:
    """The report, and the reason if it must not reach the issue, which speaks for one branch alone."""
    if event.proposal or options.since:
        return audit_with_repairs(commit_options(options, source, event.proposal)), "this run judges a change"
    if options.branch and options.branch != "HEAD":  # the workflow names the branch on purpose
        return _audited(options, source), None
    default = event.default_branch or _ask_default_branch(event)
    checked_out = commit_options(options, source, None)
    with opened_audit(checked_out) as audit:
        truth = _registered_branch(audit.repo) or default
        # Another branch must not make itself the ground truth by naming a hub of its own.
        if source.branch == truth and default in (event.branch, source.branch):
            return _for_the_issue(audit, checked_out), None
        if source.branch != default:
            reason = f"only a run on {default} that audits {truth} keeps it, unless `args` has `--branch NAME`"
            return with_saved_repairs(audit), reason
    # A schedule can only run on the default branch, so that one stands in for the hub's choice.
    if source.git.commit_of(f"refs/remotes/origin/{truth}") is None:
        raise DriftgateError(f"the hub's registry gives {truth} as the ground-truth branch, and there is none")
    return _audited(options._replace(branch=truth), source), None


def _audited(options: Options, source: CommitSource) -> Report:
    options = commit_options(options, source, None)
    with opened_audit(options) as audit:
        return _for_the_issue(audit, options)


def _for_the_issue(audit: Audit, options: Options) -> Report:
    from driftgate.commands.leads import with_leads

    return with_leads(with_saved_repairs(audit), audit, options)


def keep_issue(report: Report, slug: str, answered: "Answered | None" = None) -> None:
    from driftgate.commands.issue import sync_issue

    action, url, summary = sync_issue(report, slug, answered=answered)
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
