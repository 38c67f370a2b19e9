"""`driftgate specs health`."""

import argparse
from typing import NamedTuple

from driftgate.checks.specs.coverage import coverage
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes import validate
from driftgate.checks.specs.modes.msl import all_advice
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.provenance import provenance
from driftgate.checks.specs.modes.verdicts import fixes, verdict_of
from driftgate.checks.specs.registries import read_registries
from driftgate.checks.specs.report import Item, Result, Section, Status
from driftgate.core.finding import Finding
from driftgate.inputs import Repo

GREEN_FROM, YELLOW_FROM = 85, 60


class Area(NamedTuple):
    name: str
    weight: int
    passed: int
    total: int
    section: Section
    faults: list[Finding]


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    judged = areas(opened.repo)
    color, percent = score(judged)
    unspecified = coverage(opened.repo).unspecified
    drafts = [Item("draft specs for the unspecified code with `driftgate specs extract`")] if unspecified else []
    faults = [fault for area in judged for fault in area.faults]
    return Result(
        "Spec Health Report",
        f"{color} {percent}%",
        fails=color == "RED",
        provenance=provenance(opened, [area.name for area in judged if area.section.status != "N/A"]),
        facts=[("Date", f"{opened.now:%Y-%m-%d}"), ("Project", opened.name)],
        sections=[*(area.section for area in judged), *fixes("Remediation", faults, drafts)],
        data={
            "color": color,
            "percent": percent,
            "areas": {
                area.name: {"weight": area.weight, "passed": area.passed, "total": area.total} for area in judged
            },
        },
    )


def areas(repo: Repo) -> list[Area]:
    specs, counts = project_of(repo).specs, validate.figures(repo)
    complete = len(specs.keys() - verdict_of(repo, "specs.format").unsound)
    seen = counts["references"] - counts["unverified_references"]
    valid = seen - counts["broken_references"] - counts["cycles"]
    unsound = verdict_of(repo, "specs.registry").unsound
    kept = {one.path for one in read_registries(repo).by_type.values()} | unsound
    return [
        Area("structural", 3, complete, counts["specs"], *validate.spec_format(repo)),
        Area("cross-references", 3, valid, seen, *validate.cross_references(repo)),
        _minimalism(repo),
        _coverage(repo),
        Area("registries", 1, len(kept - unsound), len(kept), *validate.registries(repo)),
    ]


def score(judged: list[Area]) -> tuple[str, int]:
    """The weighted mean of the areas that have something to count. A failure or a blind spot rules out GREEN."""
    counted = [area for area in judged if area.total and area.section.status != "N/A"]
    points = sum(100 * area.weight * area.passed / area.total for area in counted)
    percent = int(round(points, 6) / sum(area.weight for area in counted)) if counted else 0
    if percent >= GREEN_FROM and all(area.section.status not in ("FAIL", "UNVERIFIED") for area in judged):
        return "GREEN", percent
    return "YELLOW" if percent >= YELLOW_FROM else "RED", percent


def _minimalism(repo: Repo) -> Area:
    items = [Item(one.text, "WARN", one.path, one.line) for one in all_advice(repo) if one.kind != "long"]
    return _advisory("MSL compliance", "minimal", len(project_of(repo).specs), items)


def _coverage(repo: Repo) -> Area:
    covered = coverage(repo)
    items = [Item("no spec is tied to it", "WARN", path) for path in covered.unspecified]
    return _advisory("coverage", "code files specified", len(covered.specs_of), items)


def _advisory(name: str, words: str, total: int, items: list[Item]) -> Area:
    passed = total - len({item.path for item in items})
    status: Status = "WARN" if items else "PASS" if total else "N/A"
    section = Section(name[0].upper() + name[1:], status, f"{passed}/{total} {words}", items)
    return Area(name, 1, passed, total, section, [])
