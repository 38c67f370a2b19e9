"""The hook takes many shortcuts, and `audit --since` takes none. On random commits they must agree."""

import os
import random

import pytest

from driftgate.engine.audit import run_audit
from driftgate.engine.policy import Options
from tests.hooks import random_commits

SEEDS = range(int(os.environ.get("SEEDS", "12")))
COMMITS = 12


def blocked_by_audit(repo):
    """Less what only a pull request is asked, and what only history can prove, of which a hook reads none."""
    new = run_audit(Options(str(repo), since="HEAD")).introduced
    older = set(repo.git("rev-list", "HEAD").split())
    due = (f for f in new if f.blocking and f.check != "policy.weakened" and f.broken_by not in older)
    return {f"{finding.path}:{finding.line or 1} {finding.check}" for finding in due}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_hook_blocks_exactly_what_the_audit_calls_new(tmp_path, seed):
    chance = random.Random(seed)
    repo = random_commits.start(tmp_path / "shop", chance)
    for _ in range(COMMITS):
        random_commits.stage_change(repo, chance)
        expected, run = blocked_by_audit(repo), repo.hook("driftgate")
        blocking = run._replace(out="\n".join(line for line in run.out.splitlines() if "could not verify" not in line))
        status, places = blocking.verdict
        assert (status, set(places)) == (bool(expected), expected), repo.git("diff", "--cached")
        repo.commit()  # faults and all, so that later commits meet old ones
