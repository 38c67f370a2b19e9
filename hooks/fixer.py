"""`--fix`: makes the safe fixes in the working tree, and never stages them."""

from driftgate.core.finding import Finding
from driftgate.fix.plan import plan_once
from driftgate.fix.repairs import with_repairs
from driftgate.fix.writer import write_changes
from driftgate.inputs import Repo
from driftgate.repo.disk import WorkingTree
from driftgate.repo.tree import index_tree
from driftgate.reports.escape import terminal

from .target import Target


def fix(repo: Repo, target: Target, root: str, findings: list[Finding]) -> list[Finding]:
    """Returns the findings that are left."""
    safe = [finding for finding in with_repairs(repo, findings) if finding.safe]
    if not safe:
        return findings
    on_disk, staged = (target.tree, index_tree(target.git)) if target.whole else (WorkingTree(target.git), target.tree)
    edited = {edit.path for finding in safe for edit in finding.edits}
    unstaged = {path for path in edited if on_disk.stored_or_none(path) != staged.stored_or_none(path)}
    plan = plan_once(repo.tree, [f for f in safe if unstaged.isdisjoint(edit.path for edit in f.edits)], ())
    write_changes(root, repo.tree, plan.changes)
    for path in plan.changes:
        print(terminal(f"Fixing {path}"))
    for path in sorted(unstaged):
        print(terminal(f"Not fixing {path}: it has unstaged changes"))
    fixed = {finding.id for finding in plan.fixed if any(edit.path in plan.changes for edit in finding.edits)}
    return [finding for finding in findings if finding.id not in fixed]
