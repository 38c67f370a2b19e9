"""`driftgate specs scope`."""

import argparse
from collections import Counter

from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.validate import folders
from driftgate.checks.specs.modes.verdicts import fixes
from driftgate.checks.specs.report import Result, Section
from driftgate.checks.specs.shape import TAXONOMY


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    specs = project_of(opened.repo).specs
    counts = dict(sorted(Counter(spec.folder or "." for spec in specs.values()).items()))
    section, faults = folders(opened.repo)
    table = Section("Folders", columns=("Folder", "Specs"), rows=[(name, str(n)) for name, n in counts.items()])
    return Result(
        "Spec Scope",
        section.status,
        fails=bool(faults),
        facts=[("Taxonomy", TAXONOMY if TAXONOMY in specs else "the standard folders")],
        sections=[table, section, *fixes("Fix required", faults)],
        data={"folders": counts},
    )
