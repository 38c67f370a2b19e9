"""`fleet --converge`: the one pull request that brings a member up to the hub, and joins it if need be."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from driftgate.checks.carried.locking import lock_for
from driftgate.commands.converge import opened_base
from driftgate.commands.hub_commits import commits_behind
from driftgate.commands.init.ci_runs import whole_file_runs
from driftgate.commands.init.files import (
    PlannedFile,
    plan_config,
    plan_workflows,
    with_wanted_line_ends,
)
from driftgate.commands.init.hook import plan_hook
from driftgate.commands.init.manager import manager_of
from driftgate.commands.init.release import Release
from driftgate.commands.proposals import ROLLOUT, Proposal
from driftgate.commands.pull_branches import class_of
from driftgate.commands.pull_keeper import Job, keep
from driftgate.core.check import check_of, covers, selector_fault
from driftgate.core.config import BASELINE_PATH, LOCK_PATH, Config
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.engine.compare import Before, introduced
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.engine.selection import enabled_checks
from driftgate.fix.plan import Plan, drafted, plan_fixes
from driftgate.fix.summary import patch_lines
from driftgate.github.client import Client
from driftgate.github.pulls import Pulls
from driftgate.hub.lock import dump_lock
from driftgate.hub.manifests import Hub
from driftgate.inputs import Change, Repo
from driftgate.repo.git import slug_of
from driftgate.repo.remote import is_url, token_in
from driftgate.repo.settings import config_path, read_settings
from driftgate.repo.tree import File
from driftgate.reports.lines import location

_Left = list[tuple[str, str]]  # a place, and what a person must do there


class Rollout(NamedTuple):
    hub: str = ""  # its address for members
    approvals: Sequence[str] = ()
    dry_run: bool = False
    release: Release | None = None  # of driftgate, for the hook of a member that joins
    action: str | None = None


def roll_out(options: Options, hub: Hub, rollout: Rollout, branch: str) -> dict[str, object]:
    """The `pull_request` of a member's entry. `branch` is its ground truth."""
    try:
        with opened_base(options, options.slug or "", dry_run=rollout.dry_run, hub=hub, default_branch=branch) as job:
            return _kept(job, rollout)
    except DriftgateError as error:
        return _result("failed", reason=str(error))


def open_rollout(slug: str) -> str:
    """The address of the pull request that an earlier run opened. Empty if there is none, or it cannot be seen."""
    try:
        pulls = Pulls(Client(token_in("GITHUB_TOKEN")), slug).still_open()
    except DriftgateError:
        return ""
    ours = (pull for pull in pulls if class_of(pull) == ROLLOUT)
    return next((pull["html_url"] for pull in ours), "")


def _kept(job: Job, rollout: Rollout) -> dict[str, object]:
    if reason := _why_left_alone(job.repo, rollout):
        return _result("left", reason=reason)
    proposal = _proposal(job.repo, job.report, rollout)
    _, action, url, reason = keep(job, ROLLOUT, proposal if proposal.changes else None) or ("", "none", "", "")
    result = _result(action, url, reason, [": ".join(row) for row in proposal.left])
    if rollout.dry_run:
        result |= {"dry_run": True, "diff": "".join(patch_lines(job.repo.tree, proposal.changes))}
    return result


def _result(action: str, url: str = "", reason: str = "", to_do: Sequence[str] = ()) -> dict[str, object]:
    return {"action": action, "url": url, "reason": reason, "to_do": list(to_do)}


def _why_left_alone(repo: Repo, rollout: Rollout) -> str:
    own, lock = repo.config.own, repo.membership.lock
    named = own.get("hub") or (lock.hub if lock else "")
    if repo.membership.is_hub:
        return "it is the hub"
    if named in (".", "./") or (is_url(named) and slug_of(named.casefold()) != slug_of(rollout.hub.casefold())):
        return "its config names another hub"
    if "hub-ref" in own and repo.hub.history and repo.hub.history.git.commit_of(own["hub-ref"]) != repo.hub.commit:
        return f"its config holds it to the hub's {own['hub-ref']}"
    return ""


def _proposal(repo: Repo, report: Report, rollout: Rollout) -> Proposal:
    """A file whose change would fail driftgate's own check is left out, and named."""
    checks = [check.id for check in report.checks if check.status != "off" and covers("carried", check.id)]
    joining, to_set_up = _joining(repo, rollout)
    held: dict[str, Finding] = {}
    while True:
        changes: dict[str, File | None] = {path: file for path, file in joining.items() if path not in held}
        plan = _planned(drafted(repo, changes), checks, rollout.approvals, held)
        changes = dict(sorted((changes | plan.changes).items()))
        draft = drafted(repo, changes)
        faults = _new_faults(repo, draft) if changes else []
        optional = changes.keys() - {LOCK_PATH, config_path(draft.tree)}
        culprits = {path: f for f in faults for path in (f.path, *(r.path for r in f.related)) if path in optional}
        if not culprits:
            break
        held |= {path or "": fault for path, fault in culprits.items()}
    left = [
        *((location(f), f"{f.message} ({reason})") for f, reason in plan.refused),
        *((location(f), f"{f.message} (to fix it too, roll out with `--approve {f.id}`)") for f in plan.waiting),
        *(
            (path, f"it is left as it is, since its change would fail {f.check}: {f.message}")
            for path, f in held.items()
        ),
        *((location(f), f"this fails {f.check}: {f.message}") for f in faults),
        *to_set_up,
    ]
    approved = any(not finding.safe for finding in plan.fixed)
    commits = commits_behind(repo, changes)
    # A lock that only this plan's own merges left behind is no news.
    fixed = [f for f in plan.fixed if f.path != LOCK_PATH or any(f.id == old.id for old in report.findings)]
    return Proposal(ROLLOUT, changes, fixed, approved, commits, left, joins=LOCK_PATH not in repo.tree.entries)


def _planned(repo: Repo, checks: list[str], approvals: Collection[str], held: Collection[str]) -> Plan:
    """An id that is approved may be that of another member's finding."""
    findings = judge(repo, checks).findings
    ids = {finding.id for finding in findings}
    return plan_fixes(repo, findings, [a for a in approvals if a in ids or not selector_fault(a)], checks, held)


def _joining(repo: Repo, rollout: Rollout) -> tuple[Mapping[str, File], _Left]:
    """What `init --hub` writes, less what could not run. The issue is left to the hub's sweep."""
    if LOCK_PATH in repo.tree.entries:
        return {}, []
    tree, left = repo.tree, _Left()
    release = rollout.release if rollout.release and is_url(rollout.release.repo) else None
    lock = dump_lock(lock_for(repo, repo.config.own.get("hub", rollout.hub)))
    files = [plan_config(repo, rollout.hub, release), PlannedFile(LOCK_PATH, lock.encode())]
    try:
        manager = manager_of(tree)
        runs = whole_file_runs(repo, manager.config)
        hook, notes = plan_hook(tree, release, manager, runs)
        if release:
            files.append(hook)
            left += [(hook.path, note) for note in notes]
            if hook.content is not None and BASELINE_PATH not in tree.entries:
                cure = (
                    "it runs the hooks on all files, so it fails on old faults until `driftgate baseline` accepts them"
                )
                left += [(run.place, cure) for run in runs[:1]]
        elif hook.content is not None:
            left.append((hook.path, "`driftgate init` adds the hook"))
    except Unreadable as error:
        left.append((error.path, f"the hook could not be added: {error.cause}"))
    workflow = plan_workflows(tree, rollout.action)[0]
    if workflow.to_do:
        left.append((workflow.path, "`driftgate init` adds this workflow, which checks pull requests"))
    else:
        files.append(workflow)
    files = [with_wanted_line_ends(file, tree) for file in files]
    return {file.path: File(file.content) for file in files if file.content is not None}, left


def _new_faults(repo: Repo, draft: Repo) -> list[Finding]:
    """What `driftgate audit --since` would hold against the pull request."""
    config, history = Config(read_settings(draft.tree), repo.config.hub_defaults), repo.known_history
    after = Repo(draft.tree, config, draft.membership, history=history, change=Change(repo.tree))
    checks = [check for check in enabled_checks(after, Options().selection) if "live" not in check_of(check).needs]
    before = Before(Repo(repo.tree, config, draft.membership, history=history), {})
    return [finding for finding in introduced(judge(after, checks), lambda: before) if finding.blocking]
