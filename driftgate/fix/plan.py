"""Works out every fix that is safe or approved, and what the files hold afterwards."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from driftgate.core.check import CHECKS, any_covers, covers
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding
from driftgate.engine.judge import judge
from driftgate.fix.moves import sharing_new_files
from driftgate.fix.repairs import is_safe_check, with_repairs
from driftgate.fix.splices import combine
from driftgate.inputs import Change, Repo
from driftgate.repo.tree import Changes, Draft, File, Tree

MAX_ROUNDS = 10

_Site = tuple[str, str | None]  # a check, and a file


class Plan(NamedTuple):
    changes: dict[str, File | None]  # against the tree that was audited
    fixed: list[Finding]
    waiting: list[Finding]  # for approval
    refused: list[tuple[Finding, str]]


def plan_fixes(
    repo: Repo,
    findings: Sequence[Finding],
    approvals: Collection[str],
    check_ids: Collection[str],
    held: Collection[str] = (),
) -> Plan:
    """One fix can uncover another, so the safe ones of `check_ids` are looked for again until none is left.

    No fix is made that would change a file in `held`.
    """
    findings = _sparing(held, with_repairs(repo, findings))
    again = [check_id for check_id in check_ids if is_safe_check(check_id)]
    first = plan_once(repo.tree, findings, approvals, retried=bool(again))
    plan, restless = _settled(repo, first, again, set(), held)
    if not restless:
        return plan
    reason = "its fixes undo each other"
    findings = [f._replace(edits=(), safe=False, no_fix=reason) if _site(f) in restless else f for f in findings]
    return _settled(repo, plan_once(repo.tree, findings, approvals, retried=True), again, restless, held)[0]


def safely_fixed(repo: Repo, findings: Sequence[Finding], *, retried: bool) -> list[Finding]:
    """Those that `fix --write` would mend unasked. Where two overlap, the second takes another round."""
    candidates = [finding for finding in findings if finding.blocking and is_safe_check(finding.check)]
    result = combine(repo.tree, (finding for finding in with_repairs(repo, candidates) if finding.safe))
    return result.applied + result.deferred * retried


def _sparing(held: Collection[str], findings: list[Finding]) -> list[Finding]:
    return [f._replace(edits=(), safe=False) if any(edit.path in held for edit in f.edits) else f for f in findings]


def _site(finding: Finding) -> _Site:
    return finding.check, finding.path


def _settled(
    repo: Repo, plan: Plan, check_ids: list[str], skipped: set[_Site], held: Collection[str]
) -> tuple[Plan, set[_Site]]:
    """The plan with the fixes of later rounds, and where the rounds never come to an end."""
    late: set[_Site] = set()
    for round_number in range(MAX_ROUNDS if plan.changes and check_ids else 0):
        draft = drafted(repo, dict(plan.changes))
        findings = _sparing(held, with_repairs(draft, judge(draft, check_ids).findings))
        result = combine(draft.tree, (f for f in findings if f.safe and _site(f) not in skipped))
        changes = _effective(draft.tree, result.changes)
        if not changes:
            late.clear()
            break
        for path, file in changes.items():
            earlier = plan.changes.get(path)
            plan.changes[path] = file._replace(executable=earlier.executable) if file and earlier else file
        plan.fixed.extend(result.applied)
        if round_number >= MAX_ROUNDS // 2:
            late.update(map(_site, result.applied))
    mended = {finding.id for finding in plan.fixed}
    refused = [(finding, reason) for finding, reason in plan.refused if finding.id not in mended]
    return plan._replace(changes=_effective(repo.tree, plan.changes), refused=refused), late


def plan_once(tree: Tree, findings: Sequence[Finding], approvals: Collection[str], *, retried: bool = False) -> Plan:
    """An approval is a finding's id, or a check or group for all of its findings."""
    for approval in approvals:
        if not any(covers(approval, check_id) for check_id in CHECKS) and all(f.id != approval for f in findings):
            raise DriftgateError(f"no finding has the id {approval}; `driftgate fix` lists those that can be approved")
    approved = {f.id for f in findings if f.id in approvals or (any_covers(approvals, f.check) and _is_proven(f))}
    due = [f for f in findings if f.id in approved and f.edits]
    due += [f for f in findings if f.safe and f.id not in approved]
    result = combine(tree, sharing_new_files(due))
    refused = [(f, f.no_fix) for f in findings if f.no_fix and (f.blocking or f.destination or f.id in approved)]
    refused += [(f, "it has no automatic fix") for f in findings if f.id in approvals and not (f.edits or f.no_fix)]
    overlapping = [f for f in result.deferred if not (retried and f.safe)]
    refused += [*result.refused, *((f, "another fix changes the same lines; run again") for f in overlapping)]
    waiting = [f for f in findings if f.edits and not f.safe and f.id not in approved]
    return Plan(_effective(tree, result.changes), result.applied, waiting, refused)


def _is_proven(finding: Finding) -> bool:
    """A guess is approved only by its own id."""
    return finding.confidence == "high"


def _effective(tree: Tree, changes: dict[str, File | None]) -> dict[str, File | None]:
    """Less the changes that change nothing."""
    return {
        path: file
        for path, file in sorted(changes.items())
        if (file.content if file else None) != tree.stored_or_none(path)
    }


def drafted(repo: Repo, changes: Changes) -> Repo:
    """The repository as it would be, under the same config."""
    tree, membership = Draft(repo.tree, changes), repo.membership
    if membership.lock or LOCK_PATH in changes:
        from driftgate.hub.lock import read_lock

        membership = membership._replace(lock=read_lock(tree))
    if membership.hub and membership.hub.tree is repo.tree:
        from driftgate.hub.manifests import Hub

        membership = membership._replace(hub=Hub(".", tree, membership.hub.history))
    return Repo(tree, repo.config, membership, history=repo.known_history, change=Change(repo.change.base))
