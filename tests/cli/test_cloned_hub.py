"""A hub given by URL is a clone that lasts for one run, and its history is read on demand."""

import subprocess
import sys

import pytest

from driftgate.reports import FORMATS
from tests.support import GitRepo, brief


@pytest.fixture
def url(repo, hub):
    baseline = [{"path": "lint.toml", "fidelity": "verbatim"}]
    hub.commit({"lint.toml": "old\n", "spec/files.json": {"baseline": baseline}})
    hub.commit({"lint.toml": "new\n"})
    repo.commit({"lint.toml": "old\n"})
    return hub.path.as_uri()


@pytest.mark.parametrize(
    ("command", "status"),
    [
        *((f"audit --format {name}", 1) for name in FORMATS),
        ("issue --dry-run --format json", 1),
        ("fix", 1),
        ("fix --write", 0),
        ("baseline", 0),
        ("lock", 0),
        ("init --baseline", 0),
        ("doctor", 0),
    ],
)
def test_no_command_reads_the_clone_after_it_is_gone(repo, url, command, status):
    run = repo.driftgate(*command.split(), "--hub", url)
    assert (run.status, "driftgate: " in run.err) == (status, False), run.err


def test_a_lock_that_is_behind_is_refreshed_from_the_clone(repo, hub, url):
    repo.driftgate("lock", "--hub", url)
    hub.commit({"lint.toml": "newer\n"})
    assert repo.driftgate("fix", "--write", "--hub", url).status == 0
    repo.write({"lint.toml": "new\n"})
    assert [finding["check"] for finding in repo.findings("carried") if finding["path"]] == ["carried.stale"]


@pytest.mark.parametrize(("hubs", "members"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_a_hub_and_its_member_may_use_different_hashes(tmp_path, monkeypatch, hubs, members):
    monkeypatch.setenv("GIT_DEFAULT_HASH", hubs)
    hub = GitRepo(tmp_path / "hub")
    baseline = [{"path": path, "fidelity": "verbatim"} for path in ("lint.toml", "same.toml")]
    hub.commit({"lint.toml": "old\n", "same.toml": "same\n", "spec/files.json": {"baseline": baseline}})
    hub.commit({"lint.toml": "new\n"})
    monkeypatch.setenv("GIT_DEFAULT_HASH", members)
    member = GitRepo(tmp_path / "member")
    member.commit({"lint.toml": "old\n", "same.toml": "same\n"})
    assert member.driftgate("lock", "--hub", hub.path.as_uri()).status == 0
    stale = [("carried.stale", "lint.toml")]
    assert brief(member.findings("carried", "--hub", hub.path.as_uri()), "check", "path") == stale
    assert brief(member.findings("carried.stale,carried.modified", "--offline"), "check", "path") == stale


def test_only_a_run_that_clones_imports_gitpython(repo, hub, url):
    code = "import sys; from driftgate.cli.main import main; main(sys.argv[1:]); print('git' in sys.modules)"
    for source, imported in (hub, "False"), (url, "True"):
        command = [sys.executable, "-c", code, "audit", "--select", "carried", "--hub", source]
        assert subprocess.run(command, cwd=repo, capture_output=True, text=True).stdout.split()[-1] == imported


def test_a_clone_without_git_says_so(tmp_path, url, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    command = [sys.executable, "-m", "driftgate", "fleet", "--hub", url]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == "driftgate: error: cannot run git: install it, or add its folder to PATH\n"
