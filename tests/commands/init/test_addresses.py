"""What `init` writes must work on a runner, which has no SSH key and takes no short commit id."""

import json

import pytest
import yaml

from tests.support import GitRepo

SHA = "1a2b3c4d" * 5
URL = "https://github.com/acme/driftgate"
WORKFLOW = ".github/workflows/driftgate-pull-request.yml"


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    record = {"url": URL, "commit_id": SHA}
    monkeypatch.setattr("driftgate.commands.init.release._direct_url", lambda: record)
    return record


@pytest.fixture(autouse=True)
def server(monkeypatch, git_config, hub):
    """Each address of the hub leads to its folder, and git may open no connection."""
    hub.commit({"lint.toml": "a\n", "spec/files.json": {"baseline": [{"path": "lint.toml", "fidelity": "verbatim"}]}})
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    monkeypatch.setenv("GIT_SSH_COMMAND", "false")
    git_config("http.proxy", "http://127.0.0.1:9")
    return lambda address: git_config(f"url.{hub.path.as_uri()}.insteadOf", address)


def init(repo, *words):
    run = repo.driftgate("init", "--baseline", *words)
    assert (run.status, run.err) == (0, "")
    return run.out


def entry(repo):
    first = yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"][0]
    return first["repo"], first["rev"]


def hubs(repo):
    return {yaml.safe_load(repo.read(".driftgate.yml"))["hub"], json.loads(repo.read(".driftgate.lock"))["hub"]}


@pytest.mark.parametrize("address", ["git@github.com:acme/hub.git", "ssh://git@GitHub.com:22/acme/hub"])
def test_a_hub_on_github_is_read_over_ssh_and_written_as_its_web_address(repo, server, address):
    server(address)
    assert "- The config names the hub as https://github.com/acme/hub, since" in init(repo, "--hub", address)
    assert hubs(repo) == {"https://github.com/acme/hub"}
    assert "Wrote" not in init(repo, "--hub", address)


@pytest.mark.parametrize("address", ["git@work-alias:acme/hub.git", "ssh://git@git.example:2222/a/b/hub.git"])
def test_a_hub_whose_web_address_is_unknown_is_kept_with_a_warning(repo, server, address):
    server(address)
    assert f"- A runner has no SSH key, so the workflows cannot clone {address}" in init(repo, "--hub", address)
    assert hubs(repo) == {address}


def test_a_config_that_names_its_hub_by_ssh_is_kept_with_a_warning(repo, server):
    server(address := "git@github.com:acme/hub.git")
    repo.commit({".driftgate.yml": f"hub: {address}\n"})
    for words in [], ["--hub", address]:
        assert f"cannot clone {address}: set `hub` to https://github.com/acme/hub" in init(repo, *words)
        assert hubs(repo) == {address}


def test_an_installation_over_ssh_gives_its_web_address(repo, installed):
    installed.update(url="ssh://git@github.com/acme/driftgate.git")
    assert "Left for you" not in init(repo)
    assert entry(repo) == (URL, SHA)


@pytest.fixture
def clone(installed, tmp_path):
    """driftgate was installed from this clone."""
    clone = GitRepo(tmp_path / "driftgate")
    clone.commit({"first": ""})
    clone.git("remote", "add", "origin", "git@github.com:acme/driftgate.git")
    clone.git("update-ref", "refs/remotes/origin/main", clone.commit())
    installed.update(url=clone.path.as_uri(), commit_id=None)
    return clone


def test_an_ssh_origin_gives_its_web_address(repo, clone):
    init(repo)
    assert entry(repo) == (URL, clone.git("rev-parse", "HEAD"))


def test_a_hook_repo_that_is_given_by_ssh_is_kept_with_a_warning(repo):
    assert "- The hook's `repo` needs an SSH key" in init(repo, "--hook-repo", "git@github.com:acme/fork.git")
    assert entry(repo) == ("git@github.com:acme/fork.git", SHA)


def test_the_registry_of_a_new_hub_has_web_addresses(repo, tmp_path):
    blog = GitRepo(tmp_path / "blog")
    for member, slug in (repo, "acme/shop"), (blog, "other/blog"):
        member.commit({"README.md": "# Hello\n"})
        member.git("remote", "add", "origin", f"git@github.com:{slug}.git")
    assert repo.driftgate("init", "--new-hub", "../made", "--from", repo, blog).status == 0
    registry = yaml.safe_load((tmp_path / "made/registry/repos.yml").read_text())
    assert [member.get("url") for member in registry["repos"]] == [None, "https://github.com/acme/shop"]


@pytest.mark.parametrize("words", [[], ["--hook-repo", URL]])
def test_a_short_id_of_the_installed_commit_is_completed(repo, words):
    init(repo, "--hook-rev", SHA[:7], *words)
    assert (entry(repo), f"uses: acme/driftgate@{SHA}\n" in repo.read(WORKFLOW)) == ((URL, SHA), True)


def test_a_short_id_is_completed_from_the_clone(repo, clone):
    earlier = clone.git("rev-parse", "HEAD~")
    init(repo, "--hook-rev", earlier[:8])
    assert f"uses: acme/driftgate@{earlier}\n" in repo.read(WORKFLOW)


def test_a_short_id_that_cannot_be_completed_stays_out_of_the_workflows(repo):
    assert "with the GitHub repository that hosts driftgate and a full commit id" in init(repo, "--hook-rev", "fe12dc3")
    assert (entry(repo), "fe12dc3" in repo.read(WORKFLOW)) == ((URL, "fe12dc3"), False)


def test_an_action_that_looks_like_a_short_id_may_be_a_tag_and_gets_a_warning(repo):
    assert "- GitHub refuses a short commit id in `uses`" in init(repo, "--action", "acme/driftgate@20260301")
    assert "uses: acme/driftgate@20260301\n" in repo.read(WORKFLOW)
