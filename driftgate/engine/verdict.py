"""What a change newly breaks, found by the shortest way. The commit hooks and the agent's hook share it."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.core.check import CHECKS, Check, any_covers, check_of
from driftgate.core.finding import Finding
from driftgate.engine.judge import Judgment, judge
from driftgate.engine.policy import Options, open_policy
from driftgate.engine.reach import surveyed, within_reach
from driftgate.engine.selection import known_checks
from driftgate.engine.target import Target
from driftgate.inputs import Repo
from driftgate.repo.git import Location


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
    among: Callable[[Check], bool] = lambda check: True,
) -> Verdict:
    """Without `selectors`, by every check that is switched on."""
    policy = open_policy(location, target.tree, target.history, Options(), stack, for_hook=True)
    change = surveyed(target.change, target.tree)
    repo = Repo(target.tree, policy.config, policy.membership, history=target.history, change=change)
    check_ids = [check_id for check_id in check_ids_for(selectors, repo) if among(check_of(check_id))]
    judgment = judge(repo, within_reach(repo, check_ids))
    failures = [finding for finding in judgment.findings if finding.blocking]
    if failures and not target.whole:
        from driftgate.engine.compare import introduced

        # History is slow to read. It is needed only to show that a claim which this change ends had ended before.
        earlier = target._replace(with_history=any(finding.broken_by for finding in failures))
        checks = {finding.check for finding in failures}
        at_stake = judgment._replace(findings=[finding for finding in judgment.findings if finding.check in checks])
        new = introduced(at_stake, lambda: earlier.before(policy), lambda: earlier.merges(policy))
        failures = [finding for finding in new if finding.blocking]
    return Verdict(repo, judgment, failures)


def check_ids_for(selectors: tuple[str, ...] | None, repo: Repo) -> list[str]:
    """Choosing a hook switches its checks on, house style too. The config can still ignore them."""
    config = repo.config
    if selectors is None:
        enabled = config.enabled(among=known_checks(repo))
    else:
        enabled = [check_id for check_id in CHECKS if any_covers(selectors, check_id) and not config.ignores(check_id)]
    return [check_id for check_id in enabled if can_run(check_of(check_id))]


def can_run(check: Check) -> bool:
    """The lock is all that a hook has besides the tree."""
    return set(check.needs) <= {"standard"}
