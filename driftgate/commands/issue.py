"""Keeps exactly one convergence issue in step with the audit.

The issue's body remembers the last run. Against that, a finding is new, fixed, or only out of this run's sight.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from driftgate.core.check import CHECKS, group_of
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding, short_digest
from driftgate.core.lazy import regex
from driftgate.core.report import Outcome, Report
from driftgate.github.client import Client
from driftgate.github.issue_state import CONVERGENCE, EMPTY, Body, Held, State, read_body, state_line
from driftgate.github.issues import Issue, MarkedIssues, explaining_failures, slug_for_issues
from driftgate.github.live import AGAIN_LATER
from driftgate.repo.ignore import matcher
from driftgate.repo.remote import token_in
from driftgate.reports import lines
from driftgate.reports.escape import markdown_code
from driftgate.reports.issue import BODY_LIMIT, NOT_RECHECKED, IssueItem, render, size
from driftgate.reports.lines import plural

Action = Literal["created", "updated", "unchanged", "closed", "reopened", "dismissed", "none"]

TITLE = "driftgate: converge this repository"
_MIN_ROOM = 2000
_WIDENING_FLAGS = ("--extend-select", "--hub", "--live")
_FLAG_FOR_NEED = {"hub": "--hub", "standard": "--hub", "live": "--live"}
_MAX_OBSTACLES = 50  # stored for a check; any beyond these count as new, which errs toward keeping a finding
# Line numbers and commits change in a finding's text while the finding stays the same.
_POSITION = regex(r"(?<=[^\s\d]):\d+|\blines? \d+(?:-\d+)?|\b[0-9a-f]{7,40}\b")


class Synced(NamedTuple):
    action: Action
    url: str  # "" where there is no issue to point at
    summary: str  # one line for the log


class _Comparison(NamedTuple):
    state: State  # to store
    unseen: list[Held]
    changed: bool
    has_new: bool


def sync_issue(report: Report, slug: str, client: Client | None = None) -> Synced:
    """Files, updates, closes or reopens the issue of the repository `owner/name`, with GITHUB_TOKEN by default."""
    client = client or Client(_token())
    with explaining_failures(CONVERGENCE, slug):
        return _sync(report, MarkedIssues(client, slug_for_issues(client, slug), CONVERGENCE))


def _token() -> str:
    if token := token_in("GITHUB_TOKEN"):
        return token
    raise DriftgateError("set GITHUB_TOKEN to a token that may write issues, or pass `--dry-run` to print the issue")


def _sync(report: Report, search: MarkedIssues) -> Synced:
    issues = search.find("open")
    if not issues:
        # The closed issues may be very many, so they are read only when there is something to file.
        if not any(finding.blocking for finding in report.findings):
            return Synced("none", "", "no issue is open, and there is nothing to file")
        issues = search.find("all")
    if still_open := [issue for issue in issues if issue["state"] == "open"]:
        return _update(report, search, search.keep_oldest(still_open))
    return _reopen(report, search, issues[-1]) if issues else _create(report, search)


def _create(report: Report, search: MarkedIssues) -> Synced:
    comparison = _compare(EMPTY.state, report)
    return _synced("created", search.create(TITLE, _write(report, EMPTY, comparison)), comparison)


def _update(report: Report, search: MarkedIssues, issue: Issue) -> Synced:
    body = read_body(issue["body"])
    comparison = _compare(body.state, report)
    if not comparison.state.held and not report.narrowed and not _met_an_outage(report):
        search.edit(issue, body=_write(report, body, comparison), state="closed", state_reason="completed")
        return _synced("closed", issue, comparison)
    if not comparison.changed:
        return _synced("unchanged", issue, comparison)
    search.edit(issue, body=_write(report, body, comparison))
    return _synced("updated", issue, comparison)


def _met_an_outage(report: Report) -> bool:
    """It may hide new drift. Unlike a missing permission it passes, so waiting keeps no issue open for good."""
    obstacles = (
        finding for outcome in report.checks if outcome.id.startswith("live.") for finding in outcome.obstacles
    )
    return any(AGAIN_LATER in finding.remedy for finding in obstacles)


def _reopen(report: Report, search: MarkedIssues, issue: Issue) -> Synced:
    body = read_body(issue["body"])
    dismissed = issue.get("state_reason") in ("not_planned", "duplicate")
    # Whoever closed it as completed vouched for the findings that no run can see.
    comparison = _compare(body.state if dismissed else EMPTY.state, report)
    if not comparison.has_new:
        url = issue["html_url"]
        return Synced("dismissed", url, f"left {url} closed: a person dismissed it, and no finding is new")
    search.edit(issue, body=_write(report, body, comparison), state="open")
    return _synced("reopened", issue, comparison)


def _write(report: Report, body: Body, comparison: _Comparison) -> str:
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


def _synced(action: Action, issue: Issue, comparison: _Comparison) -> Synced:
    url = issue["html_url"]
    done = f"left {url} as it is" if action == "unchanged" else f"{action} {url}"
    held, unseen = _count(comparison.state.held), _count(comparison.unseen)
    rest = f", {unseen} of them not rechecked" if unseen else ""
    if not held and action != "closed":
        rest = ", but only a full run closes it"
    return Synced(action, url, f"{done}: {plural(held, 'finding')} to fix{rest}")


def _compare(before: State, report: Report) -> _Comparison:
    visibility = _Visibility(report, before.flags)
    seen = [visibility.held(finding) for finding in report.findings if finding.blocking]
    known = {entry.id for entry in before.held}
    unknown = Counter((entry.check, entry.level) for entry in seen if entry.id not in known)
    in_view = {finding.id for finding in report.findings if finding.level != "unverified"}
    in_view.update(entry.finding.id for entry in report.suppressed)

    unseen = []
    for entry in before.held:
        missing = int(entry.id not in in_view)
        if not entry.id:  # only a count was stored, so findings of its kind are matched by number
            matched = min(entry.findings, unknown[entry.check, entry.level])
            unknown[entry.check, entry.level] -= matched
            missing = entry.findings - matched
        if missing and visibility.hides(entry):
            unseen.append(entry._replace(findings=missing))

    flags = [flag for flag in _WIDENING_FLAGS if flag in report.command or (unseen and flag in before.flags)]
    state = State(unseen + seen, _digests(report.findings), flags)
    comparable = {check: digest for check, digest in before.digests.items() if not visibility.left_out(check)}
    changed = state.digests != comparable or _count(state.held) != _count(before.held)
    return _Comparison(state, unseen, changed, unknown.total() > 0)


def _count(held: Iterable[Held]) -> int:
    return sum(entry.findings for entry in held)


class _Visibility:
    """What one run could and could not see."""

    def __init__(self, report: Report, earlier_flags: list[str]) -> None:
        self.report = report
        self.dropped_flags = set(earlier_flags) - set(report.command)
        self.outcomes = {outcome.id: outcome for outcome in report.checks}
        blind = [outcome for outcome in report.checks if outcome.obstacles]
        self.by_place = {outcome.id: _local_obstacles(outcome) for outcome in report.checks}
        self.by_check = {outcome.id: _wide_obstacles(outcome) for outcome in blind}
        # Without the hub, carried files are judged by the lock, which may be older than what found them stale.
        if no_hub := [self.by_check[outcome.id] for outcome in blind if _needs(outcome.id) == ("hub",)]:
            for check in self.outcomes:
                if "standard" in _needs(check):
                    self.by_check.setdefault(check, set()).update(*no_hub)
        self.stored = {check: sorted(obstacles)[:_MAX_OBSTACLES] for check, obstacles in self.by_check.items()}

    def held(self, finding: Finding) -> Held:
        places = _places(finding)
        obstacles = []
        if finding.check in self.by_check:
            local = (obstacle for place in places for obstacle in self.by_place[finding.check].get(place, ()))
            obstacles = sorted({*self.stored[finding.check], *local})
        return Held(finding.id, finding.check, finding.level, places, tuple(obstacles))

    def hides(self, entry: Held) -> bool:
        """An obstacle that was already there when the finding was seen is not what hides it now."""
        if self.left_out(entry.check) or self.report.introduced is not None:
            return True
        if entry.check not in self.by_check:
            return False
        by_place = self.by_place[entry.check]
        places = by_place if entry.places is None else entry.places
        groups = [self.by_check[entry.check], *(by_place.get(place, set()) for place in places)]
        earlier = set(entry.obstacles)
        return not all(obstacles <= earlier for obstacles in groups)

    def left_out(self, check_id: str) -> bool:
        """By this run's options. A check that the config switches off is no longer wanted, which is different."""
        status = self.outcomes[check_id].status if check_id in self.outcomes else None
        if status != "off" and "--live" in self.dropped_flags and check_id in CHECKS and CHECKS[check_id].of_the_tree:
            return True
        if status == "n/a":
            return any(_FLAG_FOR_NEED.get(need) in self.dropped_flags for need in _needs(check_id))
        return status == "off" and (self.report.narrowed or "--extend-select" in self.dropped_flags)


def _needs(check_id: str) -> tuple[str, ...]:
    return CHECKS[check_id].needs if check_id in CHECKS else ()


def _places(finding: Finding) -> tuple[str, ...]:
    """Its file; or for live state, each step of `whole > part`, since an obstacle there hides all below it."""
    if finding.path and not (finding.subject and group_of(finding.check) == "live"):
        return (short_digest(finding.path, 6),)
    if finding.subject and "live" in _needs(finding.check):
        steps = [finding.check, *finding.subject.split(" > ")]
        return tuple(short_digest("\0".join(steps[:end]), 6) for end in range(2, len(steps) + 1))
    return ()


def _local_obstacles(outcome: Outcome) -> dict[str, set[str]]:
    """By the place whose findings they hide."""
    by_place = defaultdict(set)
    for finding in outcome.obstacles:
        if places := _places(finding):
            by_place[places[-1]].add(_obstacle(finding))
    return by_place


def _wide_obstacles(outcome: Outcome) -> set[str]:
    """Those that may hide a finding of this check in any place."""
    check = CHECKS.get(outcome.id)

    def is_wide(finding: Finding) -> bool:
        if not finding.path:
            return not _places(finding)
        if check and check.per_file:  # it judges each file alone, so only a broken settings file reaches beyond itself
            return finding.hides_others or any(
                matcher(read.patterns)(finding.path) for read in check.reads if read.kind == "files"
            )
        return True

    return {_obstacle(finding) for finding in outcome.obstacles if is_wide(finding)}


def _obstacle(finding: Finding) -> str:
    return short_digest("\0".join([finding.path or "", finding.subject, _POSITION.sub("", finding.message)]), 6)


def _digests(findings: Iterable[Finding]) -> dict[str, str]:
    by_check = defaultdict(list)
    for finding in findings:
        text = _POSITION.sub("", lines.sentence(finding))
        by_check[finding.check].append("\0".join([finding.path or "", finding.subject, lines.grade(finding), text]))
    return {check: short_digest("\n".join(sorted(texts))) for check, texts in by_check.items()}
