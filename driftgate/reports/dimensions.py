"""The checks summed up by dimension: whether the letter and the intent of each hold, and on what evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.check import CHECKS
from driftgate.core.finding import Finding, Place
from driftgate.core.report import Outcome, Report

_MAX_PLACES = 6


class Dimension(NamedTuple):
    name: str
    letter: str
    intent: str
    verdict: str  # defect, drift, unverified, manual, pass or n/a
    evidence: list[str]
    to_judge: int  # checks that are left to a person


def dimensions(report: Report) -> list[Dimension]:
    """A declared check belongs to its type or cross-cutting dimension, and any other to its group."""
    members: dict[str, list[Outcome]] = {}
    for outcome in report.checks:
        only_readable = (
            outcome.id in CHECKS and bool(CHECKS[outcome.id].declared_in) and outcome.status == "pass"
        )  # would read as a pass of them all
        if outcome.status != "off" and not only_readable:
            members.setdefault(outcome.decision.dimension or outcome.id.partition(".")[0], []).append(outcome)
    by_check: dict[str, list[Finding]] = {}
    for finding in report.findings:
        if finding.blocking:
            by_check.setdefault(finding.check, []).append(finding)
    return [_summed_up(name, outcomes, by_check) for name, outcomes in members.items()]


def _summed_up(name: str, outcomes: list[Outcome], by_check: dict[str, list[Finding]]) -> Dimension:
    check_ids = dict.fromkeys(check for outcome in outcomes for check in (outcome.id, *outcome.decision.covered_by))
    findings = [finding for check in check_ids for finding in by_check.get(check, ())]
    levels = {finding.level for finding in findings}
    statuses = [outcome.status for outcome in outcomes]
    if any(outcome.obstacles for outcome in outcomes):
        statuses.append("unverified")
    # With no proven miss, the dimension is as good as its least certain check.
    rest = next((status for status in ("unverified", "manual", "fail", "pass") if status in statuses), "n/a")
    if rest == "fail":
        rest = "pass" if findings else "not proven"
    verdict = next((level for level in ("defect", "drift") if level in levels), rest)
    places = [Place(finding.path, finding.line) for finding in findings]
    places += [place for outcome in outcomes for place in outcome.decision.cited]
    return Dimension(
        name,
        letter="miss" if findings else rest,
        intent="miss" if "defect" in levels else rest,
        verdict=verdict,
        evidence=list(dict.fromkeys(_cited(places)))[:_MAX_PLACES],
        to_judge=statuses.count("manual"),
    )


def _cited(places: list[Place]) -> Iterator[str]:
    return (f"{place.path}:{place.line}" if place.line else place.path for place in places if place.path)
