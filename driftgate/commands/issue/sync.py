"""Keeps exactly one convergence issue in step with the audit."""

import contextlib
from collections import Counter
from typing import Any, Literal, NamedTuple

from driftgate.commands.issue.state import Comparison, compare, count
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Report
from driftgate.github.client import SETTLING_TIME, ApiError, Client, require_slug
from driftgate.github.issues import EMPTY, Body, Held, Issue, IssueSearch, read_body, state_line
from driftgate.github.live import AGAIN_LATER
from driftgate.repo.remote import token_in
from driftgate.reports.escape import markdown_code
from driftgate.reports.issue import BODY_LIMIT, NOT_RECHECKED, IssueItem, render, size
from driftgate.reports.lines import plural

Action = Literal["created", "updated", "unchanged", "closed", "reopened", "dismissed", "none"]

TITLE = "driftgate: converge this repository"
_MIN_ROOM = 2000


class Synced(NamedTuple):
    action: Action
    url: str  # "" where there is no issue to point at
    summary: str  # one line for the log


def sync_issue(report: Report, slug: str, client: Client | None = None) -> Synced:
    """Files, updates, closes or reopens the issue of the repository `owner/name`, with GITHUB_TOKEN by default."""
    require_slug(slug)
    client = client or Client(_token())
    try:
        return _sync(report, IssueSearch(client, _issues_path(client, slug)))
    except ApiError as error:
        cause = error.with_cure(
            not_permitted="the token needs the permission `issues: write`",
            not_found="check the name, and that the token can see the repository",
        )
        raise DriftgateError(f"cannot keep the convergence issue of {slug}: {cause}") from None


def _token() -> str:
    if token := token_in("GITHUB_TOKEN"):
        return token
    raise DriftgateError("set GITHUB_TOKEN to a token that may write issues, or pass `--dry-run` to print the issue")


def _issues_path(client: Client, slug: str) -> str:
    repository = client.get(f"/repos/{slug}")
    if repository.get("archived"):
        raise DriftgateError(f"{slug} is archived, so its issues cannot be written; use `driftgate audit`")
    if repository.get("has_issues") is False:
        raise DriftgateError(
            f"issues are disabled in {slug}: turn them on under Settings > General > Features, or use `driftgate audit`"
        )
    return f"/repos/{repository.get('full_name', slug)}/issues"  # its present name, if it was renamed


def _sync(report: Report, search: IssueSearch) -> Synced:
    issues = search.find("open")
    if not issues:
        # The closed issues may be very many, so they are read only when there is something to file.
        if not any(finding.blocking for finding in report.findings):
            return Synced("none", "", "no issue is open, and there is nothing to file")
        issues = search.find("all")
    if still_open := [issue for issue in issues if issue["state"] == "open"]:
        return _update(report, search, _keep_oldest(search, still_open))
    return _reopen(report, search, issues[-1]) if issues else _create(report, search)


def _create(report: Report, search: IssueSearch) -> Synced:
    comparison = compare(EMPTY.state, report)
    try:
        issue = search.client.post(search.path, {"title": TITLE, "body": _write(report, EMPTY, comparison)})
    except ApiError as error:
        if error.kind != "outage":
            raise
        # It may have been filed, or be about to be. Posting again could file two; the next run can do it safely.
        search.client.pause(SETTLING_TIME)
        if not (filed := search.find("open")):
            raise
        return _synced("created", _keep_oldest(search, filed), comparison)
    with contextlib.suppress(ApiError):  # the issue is filed, and the next run closes a twin too
        twins = [twin for twin in search.find("open") if twin["number"] != issue["number"]]
        issue = _keep_oldest(search, [issue, *twins])
    return _synced("created", issue, comparison)


def _keep_oldest(search: IssueSearch, issues: list[Issue]) -> Issue:
    """Racing runs all choose the same one. The others lose their marker, so that none is ever reopened."""
    oldest, *twins = sorted(issues, key=lambda issue: issue["number"])
    for twin in twins:
        body = read_body(twin["body"])
        text = f"{body.above}Duplicate of #{oldest['number']}\n{body.below}"
        _patch(search, twin, body=text, state="closed", state_reason="not_planned")
    return oldest


def _update(report: Report, search: IssueSearch, issue: Issue) -> Synced:
    body = read_body(issue["body"])
    comparison = compare(body.state, report)
    if not comparison.state.held and not report.narrowed and not _met_an_outage(report):
        _patch(search, issue, body=_write(report, body, comparison), state="closed", state_reason="completed")
        return _synced("closed", issue, comparison)
    if not comparison.changed:
        return _synced("unchanged", issue, comparison)
    _patch(search, issue, body=_write(report, body, comparison))
    return _synced("updated", issue, comparison)


def _met_an_outage(report: Report) -> bool:
    """It may hide new drift. Unlike a missing permission it passes, so waiting keeps no issue open for good."""
    obstacles = (
        finding for outcome in report.checks if outcome.id.startswith("live.") for finding in outcome.obstacles
    )
    return any(AGAIN_LATER in finding.remedy for finding in obstacles)


def _reopen(report: Report, search: IssueSearch, issue: Issue) -> Synced:
    body = read_body(issue["body"])
    dismissed = issue.get("state_reason") in ("not_planned", "duplicate")
    # Whoever closed it as completed vouched for the findings that no run can see.
    comparison = compare(body.state if dismissed else EMPTY.state, report)
    if not comparison.has_new:
        url = issue["html_url"]
        return Synced("dismissed", url, f"left {url} closed: a person dismissed it, and no finding is new")
    _patch(search, issue, body=_write(report, body, comparison), state="open")
    return _synced("reopened", issue, comparison)


def _patch(search: IssueSearch, issue: Issue, **change: Any) -> None:
    search.client.patch(f"{search.path}/{issue['number']}", change)


def _write(report: Report, body: Body, comparison: Comparison) -> str:
    ending = f"\n{state_line(comparison.state)}\n{body.below}"
    room = BODY_LIMIT - size(body.above) - size(ending)
    if room < _MIN_ROOM:
        raise DriftgateError("the text that was added to the convergence issue leaves no room; move it to a comment")
    return body.above + render(report, _unseen_items(comparison.unseen, body), room) + ending


def _unseen_items(unseen: list[Held], body: Body) -> list[IssueItem]:
    """Each keeps its line. Those that had none, for lack of room, are counted by check."""
    listed = [IssueItem(e.level, f"- {NOT_RECHECKED}{body.lines[e.id]}") for e in unseen if e.id in body.lines]
    unlisted: Counter[tuple[str, str]] = Counter()
    for entry in unseen:
        if entry.id not in body.lines:
            unlisted[entry.level, entry.check] += entry.findings
    for (level, check), number in unlisted.items():
        text = f"{plural(number, 'earlier finding')}. Fix: audit where this check can run ({markdown_code(check)})"
        listed.append(IssueItem(level, f"- {NOT_RECHECKED}{text}", number))
    return listed


def _synced(action: Action, issue: Issue, comparison: Comparison) -> Synced:
    url = issue["html_url"]
    done = f"left {url} as it is" if action == "unchanged" else f"{action} {url}"
    held, unseen = count(comparison.state.held), count(comparison.unseen)
    rest = f", {unseen} of them not rechecked" if unseen else ""
    if not held and action != "closed":
        rest = ", but only a full run closes it"
    return Synced(action, url, f"{done}: {plural(held, 'finding')} to fix{rest}")
