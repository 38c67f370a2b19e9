"""What a change newly breaks, found by the shortest way. The commit hooks and the agent's hook share it."""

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
    target: Target, location: Location, stack: ExitStack, selectors: tuple[str, ...] | None = None
) -> Verdict:
    """Without `selectors`, by every check that is switched on."""
    policy = open_policy(location, target.tree, target.history, Options(), stack, for_hook=True)
    change = surveyed(target.change, target.tree)
    repo = Repo(target.tree, policy.config, policy.membership, history=target.history, change=change)
    judgment = judge(repo, within_reach(repo, check_ids_for(selectors, repo)))
    findings = judgment.findings
    if not target.whole and any(finding.blocking for finding in findings):
        from driftgate.engine.compare import introduced

        findings = introduced(judgment, lambda: target.before(policy), lambda: target.merges(policy))
    return Verdict(repo, judgment, [finding for finding in findings if finding.blocking])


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
