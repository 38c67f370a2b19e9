"""Compares an audit with what the convergence issue remembers: a finding is new, mended, or only out of sight."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from driftgate.core.check import CHECKS, group_of
from driftgate.core.finding import Finding, short_digest
from driftgate.core.lazy import regex
from driftgate.core.leads import Leads
from driftgate.core.report import Outcome, Report
from driftgate.github.issue_state import EMPTY, Body, Held, State
from driftgate.repo.ignore import matcher
from driftgate.reports import lines
from driftgate.reports.issue import Earlier, Since
from driftgate.reports.issue_marks import Row

_WIDENING_FLAGS = ("--extend-select", "--hub", "--live")
_FLAG_FOR_NEED = {"hub": "--hub", "standard": "--hub", "live": "--live"}
_MAX_OBSTACLES = 50  # stored for a check; any beyond these count as new, which errs toward keeping a finding
# Line numbers and commits change in a finding's text while the finding stays the same.
_POSITION = regex(r"(?<=[^\s\d]):\d+|\blines? \d+(?:-\d+)?|\b[0-9a-f]{7,40}\b")


class Comparison(NamedTuple):
    state: State  # to store
    since: Since | None  # None for the first write
    changed: bool


def compare(body: Body, report: Report, pulls: Mapping[str, str]) -> Comparison:
    """`pulls` are the addresses of open pull requests, by the digest of their fix."""
    before, leads = body.state, report.leads or Leads()
    visibility = _Visibility(report, before.flags)
    seen = [visibility.held(finding) for finding in report.findings if finding.blocking]
    known = {entry.id for entry in before.held}
    unknown = Counter((entry.check, entry.level) for entry in seen if entry.id not in known)
    in_view = {finding.id for finding in report.findings if finding.level != "unverified"}
    in_view.update(entry.finding.id for entry in report.suppressed)

    unseen, mended = [], []
    for entry in before.held:
        missing = int(entry.id not in in_view)
        if not entry.id:  # only a count was stored, so findings of its kind are matched by number
            matched = min(entry.findings, unknown[entry.check, entry.level])
            unknown[entry.check, entry.level] -= matched
            missing = entry.findings - matched
        if missing and visibility.hides(entry):
            unseen.append(entry._replace(findings=missing))
        elif missing and visibility.ran(entry.check):
            mended.append(entry._replace(findings=missing))

    flags = [flag for flag in _WIDENING_FLAGS if flag in report.command or (unseen and flag in before.flags)]
    state = State(
        unseen + seen, _digests(report.findings, leads, pulls), flags, "boxes" if leads.has_boxes else "folds"
    )
    comparable = {check: digest for check, digest in before.digests.items() if not visibility.left_out(check)}
    changed = (state.digests, count(state.held), state.layout) != (comparable, count(before.held), before.layout)
    counted = {(entry.check, entry.level) for entry in before.held if not entry.id}  # of these, none can be singled out
    new = {entry.id for entry in seen if entry.id not in known and (entry.check, entry.level) not in counted}
    since = Since(new, unknown.total(), _as_listed(mended, body.rows), _as_listed(unseen, body.rows))
    return Comparison(state, None if body is EMPTY else since, changed)


def count(held: Iterable[Held]) -> int:
    return sum(entry.findings for entry in held)


def _as_listed(held: list[Held], rows: list[Row]) -> list[Earlier]:
    """Each keeps its line. Those that had none, for lack of room, are counted by check."""
    left, listed = {entry.id for entry in held if entry.id}, []
    for row in rows:
        if ids := tuple(finding_id for finding_id in row.ids if finding_id in left):
            left.difference_update(ids)
            text = row.text if ids == row.ids else f"{len(ids)} of these: {row.text}"
            listed.append(Earlier(row._replace(text=text, ids=ids), len(ids)))
    unlisted: Counter[Row] = Counter()
    for entry in held:
        if not entry.id or entry.id in left:
            unlisted[Row("", entry.check, entry.level, ())] += entry.findings
    return listed + [Earlier(row, number) for row, number in unlisted.items()]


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

    def ran(self, check_id: str) -> bool:
        """A finding that goes because its check was switched off is not mended."""
        return check_id in self.outcomes and self.outcomes[check_id].status != "off"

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


def _digests(findings: Iterable[Finding], leads: Leads, pulls: Mapping[str, str]) -> dict[str, str]:
    """Of all that the issue says of each check's findings."""
    more = {finding_id: "".join(commit.id for commit in shared.lacks) for finding_id, shared in leads.shared.items()}
    for offer in leads.offers:
        for finding_id in offer.mends:
            more[finding_id] = more.get(finding_id, "") + f"{offer.digest}{offer.has_box}{pulls.get(offer.digest)}"
    by_check = defaultdict(list)
    for f in findings:
        text = _POSITION.sub("", lines.sentence(f)) + more.get(f.id, "")
        by_check[f.check].append("\0".join([f.path or "", f.subject, lines.grade(f), text]))
    return {check: short_digest("\n".join(sorted(texts))) for check, texts in by_check.items()}
