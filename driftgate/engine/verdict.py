"""What a change newly breaks, found by the shortest way. The commit hooks and the agent's hook share it."""

from collections.abc import Set
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.core.check import CHECKS, any_covers, check_of, group_of
from driftgate.core.finding import Finding
from driftgate.engine.judge import Judgment, judge
from driftgate.engine.policy import Options, Policy, open_policy
from driftgate.engine.reach import surveyed, within_reach
from driftgate.engine.selection import known_checks
from driftgate.engine.target import Target
from driftgate.inputs import Repo
from driftgate.repo.git import Location
from driftgate.repo.tree import Tree


class Verdict(NamedTuple):
    repo: Repo
    judgment: Judgment
    failures: list[Finding]  # blocking, and new unless the files are judged whole

    @property
    def unverified(self) -> list[Finding]:
        return [finding for finding in self.judgment.findings if finding.level == "unverified"]


def verdict_on(
    target: Target,
    location: Location,
    stack: ExitStack,
    selectors: tuple[str, ...] | None = None,
    groups: Set[str] | None = None,
) -> Verdict:
    """Without `selectors`, by every check that is switched on. `groups` narrows either."""
    policy = open_policy(location, target.tree, target.history, Options(), stack, for_hook=True)
    change = surveyed(target.change, target.tree)
    repo = Repo(target.tree, policy.config, policy.membership, history=target.history, change=change)
    check_ids = [
        check_id for check_id in check_ids_for(selectors, repo) if groups is None or group_of(check_id) in groups
    ]
    judgment = judge(repo, within_reach(repo, check_ids))
    failures = [finding for finding in judgment.findings if finding.blocking]
    if failures and not target.whole:
        checks = {finding.check for finding in failures}
        at_stake = judgment._replace(findings=[finding for finding in judgment.findings if finding.check in checks])
        # History is slow to read, and most old faults show without it.
        if not any(finding.broken_by for finding in failures):
            failures = _new_in(target._replace(with_history=False), at_stake, policy)
        if any(_may_have_failed_long_ago(finding, target.base) for finding in failures):
            failures = _new_in(target, at_stake, policy)
    return Verdict(repo, judgment, failures)


def _new_in(target: Target, judgment: Judgment, policy: Policy) -> list[Finding]:
    from driftgate.engine.compare import introduced

    new = introduced(judgment, lambda: target.before(policy), lambda: target.merges(policy))
    return [finding for finding in new if finding.blocking]


def _may_have_failed_long_ago(finding: Finding, base: Tree) -> bool:
    """Only a claim that was already written has a past."""
    earlier = base.document_or_none(finding.path) if finding.path and finding.rule else None
    return bool(finding.broken_by or (earlier and finding.subject in earlier.text))


def check_ids_for(selectors: tuple[str, ...] | None, repo: Repo) -> list[str]:
    """Choosing a hook switches its checks on, house style too. The config can still ignore them."""
    config = repo.config
    if selectors is None:
        enabled = config.enabled(among=known_checks(repo))
    else:
        enabled = [check_id for check_id in CHECKS if any_covers(selectors, check_id) and not config.ignores(check_id)]
    return [check_id for check_id in enabled if check_of(check_id).runs_in_hooks]
