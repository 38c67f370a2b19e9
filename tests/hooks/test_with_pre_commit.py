"""The hooks as users get them: installed by pre-commit or prek from a git URL, and run by `git commit`."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml
from uv import find_uv_bin

from driftgate_hooks.main import HOOKS
from tests.support import ROOT, GitRepo
from tests.wheelhouse import keep_pre_commit_offline, source_copy

CONFIG = """
    hub: ../standards
    extend-select: [text.ascii, text.spelling]
    versions:
      - source: {file: VERSION, pattern: '(\\S+)'}
        mirrors: [{file: app.json, key: version}, {file: old.json, key: version}]
"""
WITH_OLD_FAULTS = {
    ".driftgate.yml": CONFIG,
    "lint.toml": "strict = true\n",
    "old.toml": "edited here long ago\n",
    "CLAUDE.md": "@docs/style.md\n\n@docs/long-gone.md\n",
    "docs/style.md": "An old \u2014 dash, and an old colour.\n",
    "AGENTS.md": "Start at `src/app.py`.\n\nThen read `src/Keep.py`.\n",
    "src/app.py": "",
    "src/keep.py": "",
    "VERSION": "1.10\n",
    "app.json": '{"version": "1.10"}\n',
    "old.json": '{"version": "0.9"}\n',
}
# For each hook, a change that it must block and how its line starts.
FAULTS = {
    "verbatim-drift": ({"lint.toml": None}, "lint.toml:1: carried.missing"),
    "import-syntax": ({"docs/style.md": None}, "CLAUDE.md:1: imports.missing"),
    "ascii": ({"new.md": "A \u201cquote.\n"}, "new.md:1: text.ascii"),
    "spelling": ({"new.md": "Fine.\n\nIts behaviour.\n"}, "new.md:3: text.spelling"),
    "version-sync": ({"app.json": '{"version": "1.1"}\n'}, "app.json:1: versions.mismatch"),
    "dead-references": ({"src/app.py": None}, "AGENTS.md:1: refs.path"),
}


def test_every_hook_is_declared_and_has_a_fault_here():
    declared = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [hook["id"] for hook in declared] == list(HOOKS) == ["driftgate", *FAULTS]
    assert all(hook["entry"] == f"driftgate-hook {hook['id']}" for hook in declared)


@pytest.fixture(params=["pre_commit", "prek"])
def manager(request, tmp_path, monkeypatch):
    """The command of a hook manager, set up to install from local wheels alone."""
    wheels = keep_pre_commit_offline(tmp_path, monkeypatch)
    if request.param == "prek":
        monkeypatch.setenv("PREK_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("UV_OFFLINE", "1")
        monkeypatch.setenv("UV_NO_CONFIG", "1")
        monkeypatch.setenv("UV_FIND_LINKS", wheels)
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
        # The wheels are for this Python, and prek takes the first that it finds.
        monkeypatch.setenv("PATH", os.path.dirname(os.path.realpath(sys.executable)), prepend=os.pathsep)
        # Without a uv on PATH, prek would download one.
        (tmp_path / "bin").mkdir()
        shutil.copy(find_uv_bin(), tmp_path / "bin")
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return sys.executable, "-m", request.param


@pytest.fixture
def guarded(manager, repo, hub, tmp_path, monkeypatch):
    # Only the copy that the manager installs may be found.
    own_scripts = os.path.dirname(sys.executable)
    monkeypatch.setenv("PATH", os.pathsep.join(p for p in os.environ["PATH"].split(os.pathsep) if p != own_scripts))
    source = GitRepo(source_copy(tmp_path / "driftgate"))
    hooks = {"repo": source.path.as_uri(), "rev": source.commit(), "hooks": [{"id": name} for name in HOOKS]}
    carried = {"lint.toml": "strict = true\n", "old.toml": "canonical\n"}
    hub.commit({**carried, "spec/files.json": {"baseline": [{"path": p, "fidelity": "verbatim"} for p in carried]}})
    repo.write({**WITH_OLD_FAULTS, ".pre-commit-config.yaml": {"repos": [hooks]}}).driftgate("lock")
    repo.commit()
    hub.path.rename(tmp_path / "out-of-reach")
    installed = run(repo, *manager, "install", "--install-hooks")
    assert installed.returncode == 0, installed.stdout
    return repo


def run(repo, *command):
    return subprocess.run(command, cwd=repo, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def failed_hooks(output):
    return [line.partition(".")[0] for line in output.splitlines() if line.endswith("...Failed")]


@pytest.mark.slow
def test_each_hook_blocks_its_fault_and_lets_an_unrelated_commit_through(guarded, manager):
    head = guarded.git("rev-parse", "HEAD")
    for hook_id, (change, line) in FAULTS.items():
        commit = run(guarded.stage(change), "git", "commit", "-m", "break it")
        assert failed_hooks(commit.stdout) == ["driftgate", hook_id], commit.stdout
        assert sum(printed.lstrip().startswith(line + " ") for printed in commit.stdout.splitlines()) == 2, (
            commit.stdout
        )
        assert guarded.git("rev-parse", "HEAD") == head
        guarded.git("reset", "--quiet", "--hard")

    guarded.write({"docs/style.md": "A new first line.\n\n" + WITH_OLD_FAULTS["docs/style.md"]})
    commit = run(guarded, "git", "commit", "--all", "-m", "a colour \u2014 in the message")
    assert commit.returncode == 0, commit.stdout
    assert guarded.git("rev-parse", "HEAD~1") == head

    everything = run(guarded, *manager, "run", "--all-files")
    assert failed_hooks(everything.stdout) == list(HOOKS), everything.stdout

    config = yaml.safe_load(guarded.read(".pre-commit-config.yaml"))
    config["repos"][0]["hooks"] = [{"id": "spelling", "args": ["--fix"]}]
    guarded.stage({".pre-commit-config.yaml": config, "new.md": "Its behaviour.\n"})
    commit = run(guarded, "git", "commit", "-m", "mend it")
    assert (commit.returncode, "Fixing new.md" in map(str.strip, commit.stdout.splitlines())) == (1, True), (
        commit.stdout
    )
    assert guarded.read("new.md") == "Its behavior.\n"
    assert run(guarded, "git", "commit", "--all", "-m", "mended").returncode == 0
