"""Keeps exactly one convergence issue in step with the audit."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from driftgate.commands.issue_changes import Comparison, compare, count
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Report
from driftgate.github.client import Client
from driftgate.github.issue_state import CONVERGENCE, EMPTY, Body, read_body, state_line
from driftgate.github.issues import Issue, MarkedIssues, explaining_failures, slug_for_issues
from driftgate.github.live import AGAIN_LATER
from driftgate.github.pulls import read_state
from driftgate.repo.remote import token_in
from driftgate.reports.issue import BODY_LIMIT, render, size
from driftgate.reports.issue_marks import Box
from driftgate.reports.lines import plural

Action = Literal["created", "updated", "unchanged", "closed", "reopened", "dismissed", "none"]

TITLE = "driftgate: converge this repository"


class Synced(NamedTuple):
    action: Action
    url: str  # "" where there is no issue to point at
    summary: str  # one line for the log


class Answered(NamedTuple):
    """What this run did about ticks."""

    boxes: Collection[Box] = ()
    pulls: Mapping[str, str] = {}  # addresses, by the digest of the fix; GitHub's list may not have them yet


def sync_issue(report: Report, slug: str, client: Client | None = None, answered: Answered | None = None) -> Synced:
    """Files, updates, closes or reopens the issue of the repository `owner/name`, with GITHUB_TOKEN by default."""
    with explaining_failures(CONVERGENCE, slug):
        return _Keeper(report, convergence_issues(slug, client), answered or Answered()).sync()


def convergence_issues(slug: str, client: Client | None = None) -> MarkedIssues:
    client = client or Client(_token())
    return MarkedIssues(client, slug_for_issues(client, slug), CONVERGENCE)


def _token() -> str:
    if token := token_in("GITHUB_TOKEN"):
        return token
    raise DriftgateError("set GITHUB_TOKEN to a token that may write issues, or pass `--dry-run` to print the issue")


class _Keeper:
    def __init__(self, report: Report, issues: MarkedIssues, answered: Answered) -> None:
        self.report, self.issues, self.answered = report, issues, answered
        self.pulls: dict[str, str] = {}

    def sync(self) -> Synced:
        found = self.issues.find("open")
        if not found:
            # The closed issues may be very many, so they are read only when there is something to file.
            if not any(finding.blocking for finding in self.report.findings):
                return Synced("none", "", "no issue is open, and there is nothing to file")
            found = self.issues.find("all")
        if self.report.leads and self.report.leads.offers:
            states = ((read_state(pull["body"]), pull["html_url"]) for pull in self.issues.open_pulls())
            self.pulls = {state.fix: url for state, url in states if state} | dict(self.answered.pulls)
        if still_open := [issue for issue in found if issue["state"] == "open"]:
            return self._update(self.issues.keep_oldest(still_open))
        return self._reopen(found[-1]) if found else self._create()

    def _create(self) -> Synced:
        comparison = compare(EMPTY, self.report, self.pulls)
        return _synced("created", self.issues.create(TITLE, self._text(EMPTY, comparison)), comparison)

    def _update(self, issue: Issue) -> Synced:
        body = read_body(issue["body"])
        if body.boxes:  # one may have been ticked since the list was read
            fresh = self.issues.read(issue["number"]).get("body") or ""
            body = read_body(fresh) if CONVERGENCE.split(fresh) else body
        comparison = compare(body, self.report, self.pulls)
        if not comparison.state.held and not self.report.narrowed and not _met_an_outage(self.report):
            self.issues.edit(issue, body=self._text(body, comparison), state="closed", state_reason="completed")
            return _synced("closed", issue, comparison)
        if not comparison.changed and not self.answered.boxes:
            return _synced("unchanged", issue, comparison)
        ticked = [box for box, is_ticked in body.boxes.items() if is_ticked and box not in self.answered.boxes]
        self.issues.edit(issue, body=self._text(body, comparison, ticked))
        return _synced("updated", issue, comparison)

    def _reopen(self, issue: Issue) -> Synced:
        body = read_body(issue["body"])
        dismissed = issue.get("state_reason") in ("not_planned", "duplicate")
        # Whoever closed it as completed vouched for the findings that no run can see.
        comparison = compare(body if dismissed else EMPTY, self.report, self.pulls)
        if comparison.since and not comparison.since.new_count:
            url = issue["html_url"]
            return Synced("dismissed", url, f"left {url} closed: a person dismissed it, and no finding is new")
        self.issues.edit(issue, body=self._text(body, comparison), state="open")
        return _synced("reopened", issue, comparison)

    def _text(self, body: Body, comparison: Comparison, ticked: Collection[Box] = ()) -> str:
        ending = f"\n{state_line(comparison.state)}\n{body.below}"
        room = BODY_LIMIT - size(body.above) - size(ending)
        ours = render(self.report, comparison.since, self.pulls, ticked, room)
        if size(ours) > room:
            raise DriftgateError(
                "the text that was added to the convergence issue leaves no room; move it to a comment"
            )
        return body.above + ours + ending


def _met_an_outage(report: Report) -> bool:
    """It may hide new drift. Unlike a missing permission it passes, so waiting keeps no issue open for good."""
    obstacles = (
        finding for outcome in report.checks if outcome.id.startswith("live.") for finding in outcome.obstacles
    )
    return any(AGAIN_LATER in finding.remedy for finding in obstacles)


def _synced(action: Action, issue: Issue, comparison: Comparison) -> Synced:
    url = issue["html_url"]
    done = f"left {url} as it is" if action == "unchanged" else f"{action} {url}"
    held, unseen = (
        count(comparison.state.held),
        sum(e.findings for e in comparison.since.unseen) if comparison.since else 0,
    )
    rest = f", {unseen} of them not rechecked" if unseen else ""
    if not held and action != "closed":
        rest = ", but only a full run closes it"
    return Synced(action, url, f"{done}: {plural(held, 'finding')} to fix{rest}")
