"""Under `safe.bareRepository=explicit`, a bare repository is read only if the user names it."""

import os

import pytest

from tests.support import brief

REFUSED = "cannot use bare repository"


@pytest.fixture(autouse=True)
def explicit(git_config, repo, hub):
    git_config("safe.bareRepository", "explicit")
    hub.commit({"lint.toml": "new\n", "spec/files.json": {"baseline": [{"path": "lint.toml", "fidelity": "verbatim"}]}})
    repo.commit({"lint.toml": "edited\n"})


def refused(run):
    return (run.status, REFUSED in run.err) == (2, True)


def test_one_that_is_named_is_audited_or_serves_as_the_hub(repo, hub, tmp_path):
    bare, bare_hub = repo.clone(tmp_path / "shop.git", "--bare"), hub.clone(tmp_path / "hub.git", "--bare")
    assert brief(hub.findings("carried", bare, "--hub", bare_hub), "check") == [("carried.modified",)]


def test_a_sweep_reads_a_bare_hub_and_bare_checkouts(repo, hub, tmp_path):
    hub.commit({"registry/repos.json": {"repos": [{"name": "shop"}]}})
    repo.clone(tmp_path / "mirrors/shop.git", "--mirror")
    bare_hub = hub.clone(tmp_path / "hub.git", "--bare")
    run = repo.driftgate("fleet", "--hub", bare_hub, "--checkouts", tmp_path / "mirrors", "--select", "carried")
    assert (run.status, run.err) == (1, "")


def test_one_that_git_would_only_come_upon_is_refused(repo, tmp_path):
    bare = repo.clone(tmp_path / "shop.git", "--bare")
    assert refused(bare.driftgate("audit"))
    assert refused(repo.driftgate("audit", bare.path / "objects"))


def test_one_inside_a_checkout_is_refused_however_it_is_named(repo, hub, tmp_path):
    inner = hub.clone(repo.path / "docs/inner", "--bare")
    deeper = hub.clone(inner.path / "deeper", "--bare")
    repo.commit({".driftgate.yml": "hub: docs/inner\n"})
    (tmp_path / "link").symlink_to(inner.path)
    for words in [], [inner], [deeper], ["--hub", inner], [tmp_path / "link"]:
        assert refused(repo.driftgate("audit", *words)), words


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give files away")
def test_naming_one_does_not_lift_the_check_of_its_owner(repo, tmp_path):
    bare = repo.clone(tmp_path / "shop.git", "--bare")
    os.chown(bare, 1001, 1001)
    assert refused(repo.driftgate("audit", bare))


def test_a_cache_may_lie_in_a_checkout_but_may_not_come_with_it(repo, hub):
    hub.commit({"registry/repos.json": {"repos": [{"name": "shop", "url": repo.path.as_uri()}]}})
    sweep = "fleet", "--cache", "cache", "--select", "carried"
    assert [hub.driftgate(*sweep).status for _ in range(2)] == [1, 1]
    hub.commit()
    run = hub.driftgate(*sweep)
    assert (run.status, "the cache cache is part of the repository" in run.err) == (2, True)
