"""The hook takes many shortcuts, and `audit --since` takes none. On random commits they must agree."""

import os
import random

import pytest

from driftgate.engine.audit import run_audit
from driftgate.engine.policy import Options
from tests.hooks import random_commits

SEEDS = range(int(os.environ.get("SEEDS", "12")))
COMMITS = 12


def new_by_audit(repo):
    """Each place, and whether only older commits prove its fault. A hook need not read those."""
    new = run_audit(Options(str(repo), since="HEAD")).introduced
    older = set(repo.git("rev-list", "HEAD").split())
    due = (finding for finding in new if finding.blocking and finding.check != "policy.weakened")
    return [(f"{finding.path}:{finding.line or 1} {finding.check}", finding.broken_by in older) for finding in due]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_hook_blocks_exactly_what_the_audit_calls_new(tmp_path, seed):
    chance = random.Random(seed)
    repo = random_commits.start(tmp_path / "shop", chance)
    for _ in range(COMMITS):
        random_commits.stage_change(repo, chance)
        new, run = new_by_audit(repo), repo.hook("driftgate")
        blocking = run._replace(out="\n".join(line for line in run.out.splitlines() if "could not verify" not in line))
        status, places = blocking.verdict
        expected = {place for place, rests_on_history in new if place in places or not rests_on_history}
        assert (status, set(places)) == (bool(expected), expected), repo.git("diff", "--cached")
        repo.commit()  # faults and all, so that later commits meet old ones
