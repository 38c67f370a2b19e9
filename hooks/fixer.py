"""A hook's safe fixes. `--fix` makes them in the working tree and never stages them; otherwise they are offered."""

from contextlib import suppress

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.engine.reach import MAX_PATHS
from driftgate.engine.target import Target
from driftgate.fix.plan import plan_once, safely_fixed
from driftgate.fix.repairs import with_repairs
from driftgate.fix.splices import why_off_disk
from driftgate.inputs import Repo
from driftgate.repo.disk import WorkingTree
from driftgate.repo.tree import read_staged
from driftgate.reports.closing import Fixable, offer_by_a_hook
from driftgate.reports.escape import terminal


def fix(repo: Repo, target: Target, root: str, findings: list[Finding]) -> list[Finding]:
    """Returns the findings that are left."""
    from driftgate.fix.writer import write_changes

    safe = [finding for finding in with_repairs(repo, findings) if finding.safe]
    if not safe:
        return findings
    on_disk, staged = (
        (target.tree, read_staged(target.git).tree) if target.whole else (WorkingTree(target.git), target.tree)
    )
    edited = {edit.path for finding in safe for edit in finding.edits}
    unstaged = {path for path in edited if on_disk.stored_or_none(path) != staged.stored_or_none(path)}
    held = dict.fromkeys(unstaged, "it has unstaged changes")
    held |= {path: reason for path in edited if (reason := why_off_disk(on_disk, [path]))}
    plan = plan_once(repo.tree, [f for f in safe if held.keys().isdisjoint(edit.path for edit in f.edits)], ())
    write_changes(root, repo.tree, plan.changes)
    for path in plan.changes:
        print(terminal(f"Fixing {path}"))
    for path in sorted(held):
        print(terminal(f"Not fixing {path}: {held[path]}"))
    fixed = {finding.id for finding in plan.fixed if any(edit.path in plan.changes for edit in finding.edits)}
    return [finding for finding in findings if finding.id not in fixed]


def offer_of_fixes(repo: Repo, target: Target, findings: list[Finding]) -> Fixable | None:
    """`driftgate fix` judges the working tree, so it is named only where that holds what the hook judged."""
    if target.new_commit and target.new_commit != target.git.head():
        return None
    base = None if target.whole else target.base.commit
    fixed = safely_fixed(repo, findings, retried=base is None)
    compared = target.paths if len(target.paths) <= MAX_PATHS else ()  # the offer is not worth reading thousands
    paths = {*compared, *(edit.path for finding in fixed for edit in finding.edits)}
    if fixed and not target.whole:
        on_disk = WorkingTree(target.git)
        fixed = [finding for finding in fixed if not why_off_disk(on_disk, (edit.path for edit in finding.edits))]
        if not _same_on_disk(on_disk, target, paths):
            return None
    if not fixed:
        return None
    since = base and (base[:12] if target.new_commit else "HEAD")
    return offer_by_a_hook(fixed, since, has_hub=repo.membership.hub_named)


def _same_on_disk(on_disk: WorkingTree, target: Target, paths: set[str]) -> bool:
    for path in paths:
        with suppress(Unreadable):  # such as a submodule, which no fix reads either
            if on_disk.stored_or_none(path) != target.tree.stored_or_none(path):
                return False
    return True
