"""The repositories that driftgate makes for itself, under gits that are set up in other ways."""

import os
import shutil
from contextlib import ExitStack

import pytest

from driftgate.repo.branches import read_branches
from driftgate.repo.git import Git
from driftgate_action.commits import open_store
from tests.action.hosted import EDITED, Hosted
from tests.fake_github import TOKEN
from tests.support import GitRepo

HASHES = [("sha1", "sha256"), ("sha256", "sha1")]


@pytest.fixture
def every_mode(tmp_path, git_server, github, action, monkeypatch):
    """Hosts a drifted member and its hub. The result runs each mode that makes a clone, and gives the drift it saw."""

    def host():
        hosted = Hosted(tmp_path, git_server.url)
        hosted.hub.commit({"registry/repos.json": {"owner": "acme", "repos": [{"name": "shop"}]}})
        event = hosted.pull_request({"style.toml": EDITED}, then_on_main={"lint.toml": EDITED})
        github.repo.data["git"] = hosted.origin.path / ".git"
        checkout, merge = hosted.checkout(), hosted.checkout("refs/pull/1/merge")
        hub = f"{git_server.url}/acme/standards"

        def run():
            only = "--select carried"
            steps = {
                "push": action(checkout, args=only),
                "pull request": action(merge, "pull_request", event, args=only),
                "converge": action(checkout, mode="converge", args=f"{only} --dry-run"),
                "fleet": action(checkout, mode="fleet", hub=hub, args=f"{only} --cache {tmp_path.as_posix()}/cache"),
            }
            return {
                name: step.outputs["drift"] if step.outputs.get("complete") == "true" else step.log
                for name, step in steps.items()
            }

        return run

    return host


FOUND = {"push": "1", "pull request": "2", "converge": "1", "fleet": "1"}


def test_git_may_refuse_bare_repositories_that_are_not_named(every_mode, git_config):
    run = every_mode()
    git_config("safe.bareRepository", "explicit")
    assert run() == FOUND


@pytest.mark.parametrize(("remote", "default"), HASHES)
def test_the_default_hash_need_not_be_the_remotes(every_mode, monkeypatch, remote, default):
    monkeypatch.setenv("GIT_DEFAULT_HASH", remote)
    run = every_mode()
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    assert run() == FOUND


def test_names_that_differ_in_case_alone_share_no_file(hosted, git_server, monkeypatch):
    """On macOS and Windows, two such files would be one."""
    monkeypatch.setenv("GITHUB_SERVER_URL", git_server.url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    tips = {name: hosted.branch(name, {"notes.txt": name}) for name in ("fix", "Fix", "FIX/inner")}
    hosted.origin.git("tag", "--annotate", "--message", "one", "v1", tips["fix"])
    hosted.origin.git("tag", "V1", tips["Fix"])
    with ExitStack() as stack:
        store = open_store(Git(str(hosted.checkout())), "acme/shop", [], stack)
        assert read_branches(store) == ({**tips, "main": hosted.origin.git("rev-parse", "main")}, True)
        assert (store.commit_of("v1"), store.commit_of("V1")) == (tips["fix"], tips["Fix"])
        paths = [os.path.join(top, name) for top, folders, files in os.walk(store.folder) for name in folders + files]
    assert len({path.casefold() for path in paths}) == len(paths)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for git is a shell script")
def test_a_git_that_cannot_send_the_token_is_named_as_the_cause(every_mode, tmp_path, monkeypatch):
    run, old = every_mode(), tmp_path / "bin/git"
    old.parent.mkdir()
    old.write_text(
        '#!/bin/sh\ncase " $* " in *" version "*) exec echo "git version 2.30.2";; esac\n'
        f'unset GIT_CONFIG_COUNT\nexec "{shutil.which("git")}" "$@"\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}{os.pathsep}{os.environ['PATH']}")
    for log in run().values():
        assert "needs git 2.31 or later, and this is 2.30.2" in log
        assert not any(blame in log for blame in ("contents", "private", "TOKEN"))


def test_the_defaults_of_git_3_reach_the_tests_that_ask_for_them(pytestconfig, tmp_path, git_config):
    if not pytestconfig.getoption("--git-3-defaults"):
        pytest.skip("it needs --git-3-defaults, as .ci/run passes")
    new = GitRepo(tmp_path / "new.git", init=False)
    new.git("init", "--quiet", "--bare")
    assert new.git("rev-parse", "--show-object-format", "--show-ref-format").split() == ["sha256", "reftable"]
    assert new.git("symbolic-ref", "HEAD") == "refs/heads/main"
    with pytest.raises(AssertionError, match=r"safe\.bareRepository"):
        GitRepo(tmp_path, init=False).git("-C", new, "rev-parse")
