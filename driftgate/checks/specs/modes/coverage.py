"""`driftgate specs coverage`."""

import argparse

from driftgate.checks.specs.coverage import coverage
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.verdicts import unread_items
from driftgate.checks.specs.report import Item, Result, Section


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    project = project_of(opened.repo)
    covered = coverage(opened.repo)
    total = len(covered.specs_of)
    specified = total - len(covered.unspecified)
    without_spec = [Item("no spec is tied to it", "WARN", path) for path in covered.unspecified]
    without_code = [Item("no file is tied to it", "WARN", path) for path in covered.without_code]
    unread = unread_items((*project.unreadable, *covered.unreadable))
    sections = [
        Section("Code without specs", "WARN" if without_spec else "PASS" if total else "N/A", items=without_spec),
        Section("Behavior specs without code", "WARN" if without_code else "PASS", items=without_code),
    ]
    if unread:
        sections.append(Section("Could not be read", "UNVERIFIED", items=unread))
    how = "list the file under `specifies:` in the spec, write `Implements: SPEC` in the file, or name both alike"
    return Result(
        "Spec Coverage",
        f"{specified}/{total} code files specified" if total else "no code files",
        facts=[("To tie a file to a spec", how)] if without_spec or without_code else [],
        sections=sections,
        data={"specs_of": covered.specs_of, "unspecified": covered.unspecified, "without_code": covered.without_code},
    )
