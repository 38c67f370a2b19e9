"""`driftgate specs msl`."""

import argparse
from collections import Counter

from driftgate.checks.specs.minimalism import MAX_LINES, PREFERRED_LINES, Advice, advice
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.verdicts import unread_items
from driftgate.checks.specs.report import Item, Result, Section
from driftgate.inputs import Repo

_TITLES = {
    "too-long": f"Over {MAX_LINES} lines",
    "long": f"From {PREFERRED_LINES + 1} to {MAX_LINES} lines",
    "detail": "Possible implementation detail",
    "vague": "Possibly vague requirements",
}


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    project = project_of(opened.repo)
    given = all_advice(opened.repo)
    sections = []
    for kind, title in _TITLES.items():
        items = [Item(one.text, "WARN", one.path, one.line) for one in given if one.kind == kind]
        sections.append(Section(title, "WARN" if items else "PASS", str(len(items)), items))
    if unread := unread_items(project.unreadable):
        sections.append(Section("Could not be read", "UNVERIFIED", items=unread))
    kinds = Counter(one.kind for one in given)
    levels = Counter(spec.value("criticality") or "unset" for spec in project.specs.values())
    minimal = len(project.specs.keys() - {one.path for one in given if one.kind != "long"})
    return Result(
        "MSL Minimalism",
        f"{minimal}/{len(project.specs) + len(unread)} specs minimal",
        facts=[("Criticality", ", ".join(f"{count} {level}" for level, count in sorted(levels.items())))],
        sections=sections,
        data={
            "over_100_lines": kinds["long"] + kinds["too-long"],
            "over_200_lines": kinds["too-long"],
            "detail": kinds["detail"],
            "vague": kinds["vague"],
        },
    )


def all_advice(repo: Repo) -> list[Advice]:
    return [one for spec in project_of(repo).specs.values() for one in advice(spec)]
