"""`driftgate specs extract --promote`."""

import os

from driftgate.checks.specs.drafts import INFERRED, MARKERS, without_markers
from driftgate.checks.specs.model import Spec, read_project
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.validate import validate
from driftgate.checks.specs.report import Item, Result, Section
from driftgate.core.errors import DriftgateError, did_you_mean
from driftgate.fix.writer import write_changes
from driftgate.repo.tree import File

_TITLE = "Spec Promotion"


def promote(opened: Opened, given: str) -> Result:
    spec, tree = _named_spec(opened, given), opened.repo.tree
    facts = [("Spec", spec.path)]
    markers = [key for key in MARKERS if key in spec.fields]
    if not markers:
        return Result(_TITLE, "nothing to do, since it has no draft markers", facts=facts, data={"removed": []})
    if faults := _faults(opened, spec):
        section = Section("To fix first", "FAIL", items=faults)
        return Result(_TITLE, "not promoted", fails=True, facts=facts, sections=[section], data={"removed": []})
    write_changes(opened.root, tree, {spec.path: File(without_markers(spec, tree.read(spec.path)))})
    facts.append(("Removed", ", ".join(markers)))
    if empty := [f"`{key}`" for key in ("satisfies", "guided-by") if not spec.value(key)]:
        facts.append(("Next", f"name the related specs under {' and '.join(empty)}"))
    return Result(_TITLE, "promoted", facts=facts, data={"removed": markers})


def _named_spec(opened: Opened, given: str) -> Spec:
    """From the current folder, or else from the project's root."""
    specs, tree = read_project(opened.repo).specs, opened.repo.tree
    root, location = os.path.realpath(opened.root), os.path.realpath(given)
    from_here = location.removeprefix(os.path.join(root, ""))
    for written in (from_here, given):
        if path := tree.real_file(written.replace(os.sep, "/")):
            tree.document(path)  # says why, if it cannot be read
            if path in specs:
                return specs[path]
    raise DriftgateError(f"{given} is not a spec of this project{did_you_mean(given, specs)}")


def _faults(opened: Opened, spec: Spec) -> list[Item]:
    """What could not be verified holds a draft back too."""
    items = (item for section in validate(opened.repo) for item in section.items)
    faults = [item for item in items if item.path == spec.path and item.status != "WARN"]
    if spec.value("failure_mode") == INFERRED:
        text = "`failure_mode` is still the draft's; say what breaks without this behavior"
        faults.append(Item(text, "FAIL", spec.path, spec.fields["failure_mode"].line))
    return faults
