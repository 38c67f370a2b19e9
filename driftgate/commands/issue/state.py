"""Compares a run with what the convergence issue remembers: what is fixed, what is new, what is only out of sight."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from driftgate.core.check import CHECKS
from driftgate.core.finding import Finding, short_digest
from driftgate.core.lazy import regex
from driftgate.core.report import Outcome, Report
from driftgate.github.issues import Held, State
from driftgate.repo.ignore import matcher
from driftgate.reports import lines

_WIDENING_FLAGS = ("--extend-select", "--hub", "--live")
_FLAG_FOR_NEED = {"hub": "--hub", "standard": "--hub", "live": "--live"}
_MAX_OBSTACLES = 50  # stored for a check; any beyond these count as new, which errs toward keeping a finding
# Line numbers and commits change in a finding's text while the finding stays the same.
_POSITION = regex(r"(?<=[^\s\d]):\d+|\blines? \d+(?:-\d+)?|\b[0-9a-f]{7,40}\b")


class Comparison(NamedTuple):
    state: State  # to store
    unseen: list[Held]
    changed: bool
    has_new: bool


def compare(before: State, report: Report) -> Comparison:
    sight = _Sight(report, before.flags)
    seen = [sight.held(finding) for finding in report.findings if finding.blocking]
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
        if missing and sight.hides(entry):
            unseen.append(entry._replace(findings=missing))

    flags = [flag for flag in _WIDENING_FLAGS if flag in report.command or (unseen and flag in before.flags)]
    state = State(unseen + seen, _digests(report.findings), flags)
    comparable = {check: digest for check, digest in before.digests.items() if not sight.left_out(check)}
    changed = state.digests != comparable or count(state.held) != count(before.held)
    return Comparison(state, unseen, changed, unknown.total() > 0)


def count(held: Iterable[Held]) -> int:
    return sum(entry.findings for entry in held)


class _Sight:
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
        if status == "n/a":
            return any(_FLAG_FOR_NEED.get(need) in self.dropped_flags for need in _needs(check_id))
        return status == "off" and (self.report.narrowed or "--extend-select" in self.dropped_flags)


def _needs(check_id: str) -> tuple[str, ...]:
    return CHECKS[check_id].needs if check_id in CHECKS else ()


def _places(finding: Finding) -> tuple[str, ...]:
    """Its file; or for live state, each step of `whole > part`, since an obstacle there hides all below it."""
    if finding.path:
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
