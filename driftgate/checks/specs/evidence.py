"""What shows that a behavior or constraint holds, and what that makes of a release."""

from collections.abc import Collection
from typing import NamedTuple

from driftgate.checks.specs.coverage import coverage
from driftgate.checks.specs.model import BEHAVIOR_FOLDERS, Spec, project_of
from driftgate.inputs import Repo

DONE, PARTIAL, MISSING, FAILING = "done", "partial", "missing", "failing"
CRITICAL, IMPORTANT, CONSTRAINT = "CRITICAL", "IMPORTANT", "constraint"


class Standing(NamedTuple):
    path: str
    kind: str
    state: str
    evidence: str


def standings(repo: Repo, passed: Collection[str], failed: Collection[str]) -> list[Standing]:
    """`passed` and `failed` are the specs whose outcome the user gives."""
    result = []
    for path, spec in project_of(repo).specs.items():
        if kind := _kind(spec):
            outcome = False if path in failed else True if path in passed else None
            result.append(Standing(path, kind, *_state(spec, outcome, coverage(repo).code_of[path])))
    return result


def _kind(spec: Spec) -> str | None:
    if spec.value("type") == "constraints" or (spec.name == "constraints" and spec.folder not in BEHAVIOR_FOLDERS):
        return CONSTRAINT
    if spec.folder in BEHAVIOR_FOLDERS or spec.value("type") == "behavior":
        # A slip in the field must not lower the bar.
        return IMPORTANT if spec.value("criticality") == IMPORTANT else CRITICAL
    return None


def _state(spec: Spec, outcome: bool | None, files: list[str]) -> tuple[str, str]:
    if outcome is False:
        return FAILING, "given with --failed"
    if spec.value("requires_validation").lower() == "true":
        return PARTIAL, "it is a draft that has not been promoted"
    if outcome:
        return DONE, "given with --passed"
    # A plain bullet under a criterion only explains it.
    criteria = [bullet for bullet in spec.bullets("Validation") if bullet.marker or not bullet.nested]
    ticked = sum(bullet.marker.lower() == "x" for bullet in criteria)
    count = f"{ticked}/{len(criteria)} criteria checked" if criteria else "no validation criteria"
    if criteria and ticked == len(criteria):
        return DONE, count
    if files:
        return PARTIAL, f"{count}; tied to {files[0] if len(files) == 1 else f'{len(files)} files'}"
    return PARTIAL if ticked else MISSING, count
