"""In a `container:` job, the checkout belongs to the runner's user and the Action runs as another."""

import os

import pytest

from tests.action.hosted import CANONICAL, EDITED
from tests.support import GitRepo, brief

pytestmark = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give files away")


def given_away(repo):
    for top, folders, files in os.walk(repo):
        for name in [".", *folders, *files]:
            os.lchown(os.path.join(top, name), 1001, 1001)
    return repo


def drifted(step):
    assert step.outputs.get("complete") == "true", step.log
    return brief(step.report["findings"], "path")


@pytest.mark.parametrize("fetch", [("--depth=1",), ()], ids=["shallow", "whole"])
def test_the_checkout_is_audited_and_trusted_no_further(hosted, action, git_config, tmp_path, fetch):
    hosted.origin.commit({"lint.toml": EDITED})
    checkout = given_away(hosted.checkout(fetch=fetch))
    config = checkout.read(".git/config")
    assert drifted(action(checkout, "schedule", args="--select carried")) == [("lint.toml",)]
    assert (checkout.read(".git/config"), (tmp_path / "gitconfig").exists()) == (config, False)
    assert "safe.directory" in checkout.driftgate("audit").err


def test_converge_and_fleet(hosted, action, github):
    github.repo.data["git"] = hosted.origin.path / ".git"
    registry = {"repos": [{"name": "standards", "url": hosted.hub.path.as_uri()}]}
    hosted.origin.commit({"lint.toml": EDITED, "registry/repos.json": registry})
    checkout = given_away(hosted.checkout(fetch=()))
    assert drifted(action(checkout, mode="converge", args="--select carried --dry-run")) == [("lint.toml",)]
    assert action(checkout, mode="fleet", args="--select text").outputs.get("complete") == "true"


@pytest.mark.parametrize("path", [".", "standards"])
def test_a_folder_of_the_checkout_may_be_the_hub_or_the_path(hosted, action, path):
    manifest = {"baseline": [{"path": "LICENSE"}]}
    hosted.origin.commit({".driftgate.yml": "hub: standards\n", "standards/spec/files.json": manifest})
    assert drifted(action(given_away(hosted.checkout()), path=path, args="--select carried.missing")) == [("LICENSE",)]


def test_another_repository_in_the_checkout_is_not_trusted(hosted, action):
    checkout = hosted.checkout()
    GitRepo(checkout.path / "standards").commit(CANONICAL)
    step = action(given_away(checkout), hub="standards")
    assert (step.status, f"{checkout.path / 'standards'}: " in step.log, "safe.directory" in step.log) == (
        2,
        True,
        True,
    )


def test_a_repository_outside_the_workspace_is_not_trusted(hosted, action, tmp_path):
    around = hosted.checkout()
    (around.path / "workspace").mkdir()
    GitRepo(tmp_path / "workspace", init=False).link("link", given_away(around).path)
    for step in action(around.path / "workspace"), action(tmp_path / "workspace", path="link"):
        assert (step.status, "safe.directory" in step.log) == (2, True)
