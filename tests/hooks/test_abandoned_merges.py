"""Git's state files outlast work that was given up, so a side is trusted only as far as the index holds it."""

import subprocess

import pytest

from tests.hooks.states import CONFIG, DASH, RULES, commit_on

THEIRS = {"a.md": f"Theirs {DASH}\n{RULES}", "b.md": f"Theirs {DASH}\n", "src/app.py": None}


@pytest.fixture
def parted(repo):
    files = {"a.md": RULES, "both.md": "First.\n", "AGENTS.md": "Start at `src/app.py`.\n", "src/app.py": "run()\n"}
    repo.commit({**CONFIG, **files, "src/main.py": ""})
    commit_on(repo, "clean", THEIRS)
    commit_on(repo, "clashing", {**THEIRS, "both.md": f"Theirs {DASH}\n"})
    repo.commit({"both.md": "Ours.\n"})
    return repo


def begin(repo, command):
    assert subprocess.run(["git", *command.split()], cwd=repo, capture_output=True).returncode in (0, 1)
    assert repo.git("status", "--porcelain")
    return repo


def verdict(repo, files=None):
    return repo.stage(files).hook("driftgate").verdict[1]


@pytest.mark.parametrize("giving_up", ["restore --staged --worktree .", "checkout HEAD -- .", "checkout --force"])
@pytest.mark.parametrize(
    "command", ["merge --squash clean", "merge --squash clashing", "merge --no-commit clean", "cherry-pick clashing"]
)
def test_a_fault_like_theirs_is_new_once_their_change_is_dropped(parted, command, giving_up):
    begin(parted, command).git(*giving_up.split())
    assert verdict(parted, {"a.md": f"Mine {DASH}\n{RULES}"}) == ["a.md:1 text.ascii"]


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_rebase_step_that_was_dropped_excuses_nothing(parted, backend):
    begin(parted, f"rebase {backend} main clashing").git("restore", "--staged", "--worktree", ".")
    assert verdict(parted, {"a.md": f"Mine {DASH}\n{RULES}"}) == ["a.md:1 text.ascii"]


def test_a_dropped_squash_does_not_excuse_the_same_fault_from_another_cause(repo):
    repo.commit({"VERSION": "2.3.0\n", "package.json": {"name": "shop", "version": "2.3.0"}})
    commit_on(repo, "side", {"VERSION": "2.4.0\n"})
    assert verdict(begin(repo, "merge --squash side")) == []
    repo.git("restore", "--staged", "--worktree", ".")
    assert verdict(repo, {"VERSION": "3.0.0\n"}) == ["package.json:3 versions.mismatch"]


def test_the_part_of_a_squash_that_is_kept_stays_old(parted):
    begin(parted, "merge --squash clean").git("restore", "--staged", "--worktree", "a.md")
    assert verdict(parted, {"b.md": THEIRS["b.md"] + "Edited since.\n"}) == []


def test_a_resolution_may_reword_their_fault(parted):
    assert verdict(begin(parted, "merge --squash clashing"), {"both.md": f"Ours {DASH} and theirs.\n"}) == []


def test_their_change_counts_in_a_file_that_we_renamed(parted):
    parted.commit({"a.md": None, "c.md": RULES + "Ours.\n"})
    assert verdict(begin(parted, "merge --squash clean")) == []


def test_a_stale_squash_does_not_hide_a_cherry_pick(parted):
    begin(parted, "cherry-pick clashing").write({".git/SQUASH_MSG": f"commit {parted.git('rev-parse', 'HEAD~1')}\n"})
    assert verdict(parted, {"both.md": "Both.\n"}) == []


def test_a_squash_whose_commit_is_gone_is_no_error(parted):
    parted.write({".git/SQUASH_MSG": f"commit {'1' * 40}\n"})
    assert verdict(parted, {"b.md": DASH}) == ["b.md:1 text.ascii"]
