"""Divides an audit's fixes into one proposal for each class of drift."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from driftgate.commands.converge.pull_text import Proposal, is_workflow
from driftgate.core.check import covers
from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.fix.plan import Plan, plan_fixes
from driftgate.inputs import Repo
from driftgate.repo.tree import File

_APART = "-workflows"


class Proposals(NamedTuple):
    ready: list[Proposal]
    waiting: list[Finding]  # for approval
    refused: list[tuple[Finding, str]]


def propose(repo: Repo, report: Report, approvals: Collection[str]) -> Proposals:
    """Safe fixes go by group. Approved ones go by check, where a later run without the approval cannot undo them."""
    whole = plan_fixes(repo, report.findings, approvals, ())
    # Fixes that overlap in one plan may not in separate ones.
    due = [*whole.fixed, *(finding for finding, _ in whole.refused if finding.edits)]
    ready: list[Proposal] = []
    refused = {finding.id: (finding, reason) for finding, reason in whole.refused if not finding.edits}
    for group in sorted({finding.check.partition(".")[0] for finding in due if finding.safe}):
        findings = [finding for finding in report.findings if covers(group, finding.check)]
        checks = [check.id for check in report.checks if check.status != "off" and covers(group, check.id)]
        plan = plan_fixes(repo, findings, (), checks)
        ready += _by_file(group, plan)
        refused |= {finding.id: (finding, reason) for finding, reason in plan.refused}
    for name, ids in _approved_classes(due).items():
        plan = plan_fixes(repo, [finding for finding in report.findings if finding.id in ids], ids, ())
        if plan.changes:
            ready.append(Proposal(name, plan.changes, plan.fixed, approved=True))
        refused |= {finding.id: (finding, reason) for finding, reason in plan.refused}
    return Proposals(ready, whole.waiting, list(refused.values()))


def _by_file(group: str, plan: Plan) -> Iterator[Proposal]:
    for name, workflows in (group, False), (group + _APART, True):
        changes = {path: file for path, file in plan.changes.items() if is_workflow(path) == workflows}
        if changes:
            yield Proposal(name, changes, [finding for finding in plan.fixed if _edits_any(finding, changes)])


def _edits_any(finding: Finding, changes: dict[str, File | None]) -> bool:
    return any(edit.path in changes for edit in finding.edits)


def _approved_classes(due: Sequence[Finding]) -> dict[str, set[str]]:
    """A finding's edits stay together: a deletion and its sweep are one change."""
    classes: dict[str, set[str]] = {}
    for finding in sorted(due, key=lambda finding: finding.check):
        if not finding.safe:
            apart = any(is_workflow(edit.path) for edit in finding.edits)
            classes.setdefault(finding.check + _APART * apart, set()).add(finding.id)
    return classes


def is_approved_class(name: str) -> bool:
    return "." in name
