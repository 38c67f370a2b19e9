"""`driftgate specs`, with no mode."""

import argparse

from driftgate.checks.specs.coverage import coverage
from driftgate.checks.specs.modes.context import context_state
from driftgate.checks.specs.modes.health import areas, score
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.report import Item, Result, Section


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    judged = areas(opened.repo)
    color, percent = score(judged)
    faults = [fault for area in judged for fault in area.faults]
    issues = [Item(f"{fault.message}; {fault.remedy}", "FAIL", fault.path, fault.line) for fault in faults]
    unseen = [item for area in judged for item in area.section.items if item.status == "UNVERIFIED"]
    covered = coverage(opened.repo)
    state, (label, value), _ = context_state(opened.repo)
    alignment = [
        Item(f"Code files without a spec: {len(covered.unspecified)}"),
        Item(f"Behavior specs without code: {len(covered.without_code)}"),
    ]
    steps = (
        (color != "GREEN", "`driftgate specs health` gives the detailed report"),
        (state == "STALE", "`driftgate specs context` says what to regenerate"),
        (covered.unspecified, "`driftgate specs extract` lists the unspecified code"),
    )
    sections = [
        Section("Health issues", summary=f"{len(issues)} found", items=[*issues, *dict.fromkeys(unseen)]),
        Section("Alignment", items=alignment),
        Section("Context state", items=[Item(f"AGENTS.md: {state.lower()}"), Item(f"{label}: {value}")]),
    ]
    if recommended := [Item(text) for due, text in steps if due]:
        sections.append(Section("Recommended", items=recommended))
    return Result(
        "Audit Status",
        f"{color} {percent}%",
        fails=bool(faults) or state == "STALE",
        sections=sections,
        data={"color": color, "percent": percent, "issues": len(issues), "context": state},
    )
