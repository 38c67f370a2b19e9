"""One run of a hook."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache

from driftgate.core.check import check_of
from driftgate.core.errors import DriftgateError
from driftgate.engine.target import open_target
from driftgate.engine.verdict import verdict_on
from driftgate.repo.git import Git, Location
from driftgate.reports.output import EXIT_FINDINGS

from .batches import Batch
from .share import share_of


def run_hook(
    hook_id: str, selectors: tuple[str, ...] | None, location: Location, git: Git, files: Sequence[str], *, fixing: bool
) -> int:
    passed = _from_root(files, location.root)
    batch = Batch(git, hook_id, passed)
    status = 0 if batch.groups == set() else _judge(hook_id, selectors, location, git, passed, batch, fixing=fixing)
    batch.pass_on()
    return status


def _judge(
    hook_id: str,
    selectors: tuple[str, ...] | None,
    location: Location,
    git: Git,
    passed: set[str],
    batch: Batch,
    *,
    fixing: bool,
) -> int:
    with ExitStack() as stack:
        target = open_target(git, passed)
        # pre-commit also passes a tracked file that has been deleted from the working tree.
        if target.whole and (unlisted := passed - target.tree.entries.keys() - target.base.entries.keys()):
            path = min(unlisted)
            raise DriftgateError(f"{path}: {_why_unlisted(os.path.join(location.root, path))}")
        groups = batch.groups
        judged = target
        if target.whole and batch.may_be_followed and groups is None:
            judged = target._replace(paths=target.tree.entries.keys())
        repo, judgment, failures = verdict = verdict_on(judged, location, stack, selectors, groups)
        reported = failures + verdict.unverified
        batch.record(judged.paths, reported, on_disk=target.whole)
        own, elsewhere = share_of(reported, target, passed, hook_id)
        left, offer = own, None
        if any(finding.blocking and check_of(finding.check).safe for finding in own):
            from .fixer import fix, offer_of_fixes

            if fixing:
                left = fix(repo, target, location.root, own)
            else:
                offer = offer_of_fixes(repo, target, own)
    others = sum(finding.blocking for finding in elsewhere)
    if own or others:
        from driftgate.reports.causes import declared_titles

        from .output import print_findings

        titles = declared_titles(judgment.checks)
        print_findings(left, titles, fixed=len(own) - len(left), elsewhere=others, offer=offer, hook_id=hook_id)
    if target.push and target.push.base == target.push.new:
        print(f"{hook_id} checked nothing: each pushed commit is on a remote, was fetched, or came before the hook.")
    if hook_id == "verbatim-drift" and not (repo.membership.lock or repo.membership.hub_named):
        print("verbatim-drift checked nothing: there is no hub. Run `driftgate lock --hub URL`, and commit the lock.")
    return EXIT_FINDINGS if any(finding.blocking for finding in own + elsewhere) else 0


def _why_unlisted(location: str) -> str:
    if not os.path.lexists(location):
        return "no such file"
    return (
        "a hook takes files, not folders" if os.path.isdir(location) else "it is git-ignored or outside the repository"
    )


def _from_root(files: Sequence[str], root: str) -> set[str]:
    @cache  # thousands of files share a few folders
    def prefix(folder: str) -> str:
        relative = os.path.relpath(os.path.realpath(folder), root).replace(os.sep, "/")
        return "" if relative == "." else relative + "/"

    return {prefix(folder) + name for folder, name in map(os.path.split, files)}
