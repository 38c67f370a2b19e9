"""Reports built by hand, with the statuses that the audit would give them."""

from driftgate.core.check import CHECKS
from driftgate.core.finding import Place, found, with_ids, worst_first
from driftgate.core.report import Outcome, Report, Stamp, settle

STAMP = Stamp("2026-03-02T09:15:00Z", "0.1.0", "acme/shop", "main", "a" * 40, None)


def fault(subject="dash", path="README.md", check="text.ascii", line=1, message=None, **more):
    place = Place(path, line if path else None)
    return found(check, place, subject, message or f"{subject} is wrong", remedy="mend it", **more)


def obstacle(check, path=None, subject="", message="could not be seen"):
    return found(check, Place(path), subject, message, remedy="show it", level="unverified")


def report(*findings, statuses=None, flags=(), stamp=STAMP, narrowed=False):
    def outcome(check):
        if obstacles := tuple(f for f in findings if (f.check, f.level) == (check, "unverified")):
            return Outcome(check, "unverified", obstacles[0].message, obstacles)
        return Outcome(check, (statuses or {}).get(check, "pass"))

    outcomes = map(outcome, CHECKS)
    named = with_ids(worst_first(findings))
    return Report(stamp, settle(outcomes, named), named, [], ("driftgate", "audit", *flags), narrowed)
