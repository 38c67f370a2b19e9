"""Keeps exactly one dashboard issue in the hub's repository in step with a sweep of the whole fleet."""

import re
from collections.abc import Callable

from driftgate.core.errors import DriftgateError
from driftgate.github.client import Client
from driftgate.github.hosts import is_served, mismatch
from driftgate.github.issues import UNMARKED, Frame, Issue, MarkedIssues, explaining_failures, slug_for_issues
from driftgate.github.visibility import visible_from
from driftgate.repo.git import slug_of
from driftgate.repo.remote import token_in
from driftgate.reports.fleet import Data, Sweep, member_url
from driftgate.reports.fleet_dashboard import END_MARKER, MARKER, STAMP_START, render
from driftgate.reports.issue import BODY_LIMIT, size

DASHBOARD = Frame("the fleet's dashboard", MARKER, re.escape(END_MARKER))
TITLE = "driftgate: fleet dashboard"

_MIN_ROOM = 5000


def keep_dashboard(sweep: Sweep) -> dict[str, str]:
    """The sweep's `dashboard`. A failure is only reported there, since the members' results stand without it."""
    try:
        slug = _slug_of_hub(sweep.stamp["hub"])
        client = Client(token_in("GITHUB_TOKEN"))
        with explaining_failures(DASHBOARD, slug):
            slug = slug_for_issues(client, slug)
            shown, withheld = _divided(sweep, visible_from(client, slug))
            action, issue = _Dashboard(MarkedIssues(client, slug, DASHBOARD), shown, withheld).sync()
    except DriftgateError as error:
        return {"action": "failed", "error": str(error)}
    return {"action": action, "url": issue["html_url"] if issue else ""}


def _slug_of_hub(address: str) -> str:
    cure = "give its clone an `origin` on GitHub, or sweep with its URL as `--hub`"
    if (slug := slug_of(address)) is None:
        raise DriftgateError(f"the hub has no address on GitHub: {cure}")
    if not is_served(address):
        raise DriftgateError(f"{mismatch('the hub is on', address)}: set GITHUB_API_URL to the right API, or {cure}")
    return slug


def _divided(sweep: Sweep, is_visible: Callable[[str | None], bool]) -> tuple[Sweep, list[str]]:
    """What the hub's readers may learn of the sweep, and the other members' names, which its registry shows anyway."""

    def may_show(entry: Data) -> bool:
        is_elsewhere = not is_served(member_url(entry) or "")  # the API would answer for a namesake
        return is_visible(None if is_elsewhere else entry["slug"])

    shown, withheld = sweep.divided(may_show)
    faults = sweep.registry.get("problems", [])
    visible = [fault for fault in faults if is_visible(fault.get("slug"))]
    shown.registry = {**sweep.registry, "problems": visible} | ({} if visible == faults else {"status": "unverified"})
    return shown, withheld


class _Dashboard:
    """Its life depends only on what it shows, so even its state says nothing of a private member's findings."""

    def __init__(self, issues: MarkedIssues, sweep: Sweep, withheld: list[str]) -> None:
        self._issues, self._sweep, self._withheld = issues, sweep, withheld
        trouble = sum(sweep.totals[key] for key in ("with_problems", "failed", "issues_failed", "pulls_failed"))
        self._needs_attention = bool(trouble or sweep.registry["problems"])
        self._is_clean = not (self._needs_attention or withheld or sweep.narrowed) and sweep.complete

    def sync(self) -> tuple[str, Issue | None]:
        found = self._issues.find("open")
        if not found and not self._needs_attention:
            return "none", None
        found = found or self._issues.find("all")  # the closed issues may be very many
        if still_open := [issue for issue in found if issue["state"] == "open"]:
            issue = self._issues.keep_oldest(still_open)
            return self._update(issue), issue
        if found:
            return self._reopen(found[-1]), found[-1]
        return "created", self._issues.create(TITLE, self._body(""))

    def _update(self, issue: Issue) -> str:
        body = self._body(issue["body"])
        if self._is_clean:
            self._issues.edit(issue, body=body, state="closed", state_reason="completed")
            return "closed"
        if _substance(body) == _substance(issue["body"]):
            return "unchanged"
        self._issues.edit(issue, body=body)
        return "updated"

    def _reopen(self, issue: Issue) -> str:
        # Something is new in most sweeps of a fleet, so a dismissal that new findings ended would never hold.
        if issue.get("state_reason") in ("not_planned", "duplicate"):
            return "dismissed"
        self._issues.edit(issue, body=self._body(issue["body"]), state="open")
        return "reopened"

    def _body(self, earlier: str) -> str:
        above, _, _, below = DASHBOARD.split(earlier) or UNMARKED
        room = BODY_LIMIT - size(above) - size(below)
        if room < _MIN_ROOM:
            raise DriftgateError("the text that was added to it leaves no room; move that text to a comment")
        return f"{above}{render(self._sweep, self._withheld, room)}\n{below}"


def _substance(body: str) -> list[str]:
    parts = DASHBOARD.split(body) or UNMARKED
    return [row for row in (*parts.rows, parts.last) if not row.startswith(STAMP_START)]
