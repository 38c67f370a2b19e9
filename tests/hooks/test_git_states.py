"""Pushes, moves and abandoned merges, with a real hook manager under `git commit` and `git push`."""

import os
import re
import subprocess
import sys

import pytest

from driftgate.commands.init.hook import _INSTALLED_HOOK
from tests.hooks.states import CONFIG, CUT_OFF, DASH, NOTES, RULES, SECTION, commit_on, publish, with_remote
from tests.support import GitRepo

pytestmark = pytest.mark.slow

HOOKED = {**CONFIG, ".pre-commit-config.yaml": {"repos": [{"repo": "local", "hooks": [_INSTALLED_HOOK]}]}}
with_both_managers = pytest.mark.parametrize("manager", ["pre_commit", "prek"])


@pytest.fixture
def manager():
    return "pre_commit"


@pytest.fixture
def shop(repo, manager, tmp_path, monkeypatch):
    """It had a fault before it had the hook."""
    for name in "PRE_COMMIT_HOME", "PREK_HOME":
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    repo.commit({"CLAUDE.md": NOTES})
    repo.commit(HOOKED)
    install = sys.executable, "-m", manager, "install", "-t", "pre-commit", "-t", "pre-push"
    subprocess.run(install, cwd=repo, check=True, capture_output=True)
    with_remote(repo)
    return repo


def blocked(repo, *command):
    """What the hook held against a command, which fails if and only if there is something."""
    done = subprocess.run(command, cwd=repo, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    found = sorted(" ".join(place) for place in re.findall(r"(?m)^ *(\S+):\d+: (\S+)", done.stdout))
    assert re.search(r"driftgate\.+" + ("Failed" if found else "Passed"), done.stdout), done.stdout
    assert bool(done.returncode) == bool(found), done.stdout
    return found


def push(repo, *words):
    return blocked(repo, "git", "push", "origin", *words)


def commit(repo, files=None):
    return blocked(repo.stage(files), "git", "commit", "--message", "change")


@with_both_managers
@pytest.mark.parametrize("update", ["merge --no-edit main", "rebase main"])
def test_a_push_does_not_answer_for_what_main_brought(shop, update):
    commit_on(shop, "topic", {"pushed.md": DASH})
    shop.commit({"theirs.md": DASH})
    publish(shop, "main", "topic")
    shop.git("switch", "--quiet", "topic")
    shop.git(*update.split())
    shop.commit({"mine.md": DASH})
    assert push(shop, "--force", "topic") == ["mine.md text.ascii"]
    shop.commit({"mine.md": "Mended.\n"})
    assert push(shop, "--force", "topic") == []


@with_both_managers
def test_a_first_push_answers_for_the_commits_since_driftgate_came(shop):
    commit_on(shop, "topic", {"mine.md": DASH, "CLAUDE.md": NOTES + "More.\n"})
    assert push(shop, "topic") == ["mine.md text.ascii"]
    shop.write({"CLAUDE.md": NOTES + f"Not committed {DASH}\n"})
    assert push(shop, "main") == []


def test_a_push_of_a_branch_that_is_not_checked_out_answers_for_its_new_files(shop):
    publish(shop, "main")
    commit_on(shop, "topic", {"mine.md": DASH, "CLAUDE.md": NOTES + "More.\n"})
    assert push(shop, "topic") == ["mine.md text.ascii"]


def test_a_tag_answers_for_the_commits_that_it_brings_and_a_deletion_for_nothing(shop):
    publish(shop, "main", "main:old")
    shop.commit({"mine.md": DASH})
    shop.git("tag", "--annotate", "--message", "one", "v1")
    assert push(shop, "v1") == ["mine.md text.ascii"]
    assert shop.git("push", "--quiet", "origin", ":old") == ""


def test_text_that_moves_keeps_its_faults_old(shop):
    moved = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": NOTES}
    assert commit(shop, {**moved, "AGENTS.md": NOTES + f"New {DASH}\n"}) == ["AGENTS.md text.ascii"]
    assert commit(shop, moved) == []
    assert commit(shop, {".claude/rules/releases.md": SECTION}) == [
        ".claude/rules/releases.md refs.link",
        ".claude/rules/releases.md text.ascii",
    ]
    assert commit(shop, {"AGENTS.md": NOTES.removesuffix(SECTION)}) == []


def test_the_baseline_follows_a_move(shop):
    everything = sys.executable, "-m", "pre_commit", "run", "--all-files"
    shop.driftgate("baseline")
    shop.commit()
    shop.git("mv", "CLAUDE.md", "AGENTS.md")
    assert commit(shop) == []
    assert (shop.driftgate("audit").status, blocked(shop, *everything)) == (0, [])
    assert commit(shop, {"copy.md": SECTION}) == blocked(shop, *everything) == ["copy.md text.ascii"]


def test_an_abandoned_squash_excuses_nothing(shop):
    commit_on(shop, "topic", {"CLAUDE.md": NOTES + f"Theirs {DASH}\n"})
    shop.git("merge", "--squash", "topic")
    shop.git("restore", "--staged", "--worktree", ".")
    assert commit(shop, {"CLAUDE.md": NOTES + f"Mine {DASH}\n"}) == ["CLAUDE.md text.ascii"]
    shop.git("reset", "--hard")
    shop.git("merge", "--squash", "topic")
    assert commit(shop) == []


def test_a_file_that_is_cut_off_may_shrink_and_not_grow(shop):
    shop.commit({**CUT_OFF, "CLAUDE.md": None})
    assert commit(shop, {"AGENTS.md": RULES + "One more.\n"}) == ["AGENTS.md context.truncated"]
    assert commit(shop, {"AGENTS.md": RULES.replace(" everywhere", "")}) == []


@pytest.mark.parametrize("kind", ["symlink", "submodule"])
def test_a_link_through_what_a_commit_moves_or_removes_is_blocked(shop, kind):
    if kind == "symlink":
        shop.write({"pages/style.md": "Be brief.\n"}).link("lib", "pages")
    else:
        library = GitRepo(shop.path.with_name("library"))
        library.commit({"style.md": "Be brief.\n"})
        shop.git("-c", "protocol.file.allow=always", "submodule", "add", library.path.as_uri(), "lib")
    assert commit(shop, {"AGENTS.md": "Read [the style](lib/style.md).\n"}) == []
    for words in ("mv", "lib", "kit"), ("rm", "--force", "kit"):
        shop.git(*words)
        assert commit(shop) == ["AGENTS.md refs.link"]
