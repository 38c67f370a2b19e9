"""The audit, in repositories as people have them."""

import shutil

import pytest

from tests.support import GitRepo, brief
from tests.trust.checkouts import CHECKS, FILES, OLD_FAULTS, SHAPES, by_hand, odd_settings, with_old_faults


def faults(repo, *words):
    return sorted(brief(repo.findings(CHECKS, *words), "check", "path", "level", "confidence"), key=str)


def proven(repo, *words):
    return sorted((check, path) for check, path, level, sure in faults(repo, *words) if sure == "high" and path)


@pytest.fixture
def shop(repo):
    return with_old_faults(repo)


@pytest.mark.parametrize("shape", SHAPES)
def test_working_tree_and_commit_give_the_same_findings(shape, shop, tmp_path):
    checkout = SHAPES[shape](shop, tmp_path / "checkout")
    assert proven(checkout) == OLD_FAULTS
    assert checkout.findings(CHECKS) == checkout.findings(CHECKS, "--branch", "HEAD")


def test_a_users_git_settings_change_nothing(shop, tmp_path, monkeypatch):
    usual = shop.findings(CHECKS)
    odd_settings(tmp_path, monkeypatch)
    shop.write({"scratch.private": "\u2014\n"})
    assert shop.findings(CHECKS) == usual == shop.findings(CHECKS, "--branch", "HEAD")
    assert ("text.ascii", "new.md") in proven(shop.write({"new.md": "\u2014\n"}))


def test_a_subfolder_and_a_bare_clone_stand_for_the_whole_repository(shop, tmp_path):
    assert proven(GitRepo(shop.path / "docs", init=False)) == OLD_FAULTS
    assert proven(shop.clone(tmp_path / "shop.git", "--bare")) == OLD_FAULTS


def test_a_bare_repository_whose_head_leads_nowhere_is_not_read_as_empty(shop, tmp_path):
    bare = shop.clone(tmp_path / "shop.git", "--bare")
    bare.git("symbolic-ref", "HEAD", "refs/heads/master")
    error = "driftgate: error: .: HEAD names a branch that does not exist, so choose one with `--branch`\n"
    assert bare.driftgate("audit") == (2, "", error)
    assert proven(bare, "--branch", "main") == OLD_FAULTS


@pytest.mark.parametrize("init", [True, False], ids=["no commits", "plain folder"])
def test_with_no_history_all_else_is_found(init, tmp_path):
    folder = GitRepo(tmp_path / "new", init=init).write(FILES).link("loop", "loop")
    assert proven(folder) == OLD_FAULTS


@pytest.mark.parametrize("option", ["--depth=1", "--filter=tree:0"])
def test_history_that_a_clone_lacks_is_no_pass(option, shop, tmp_path):
    clone = shop.clone(tmp_path / "clone", option)
    assert proven(clone) == OLD_FAULTS
    assert ("refs.link", None, "unverified", "high") in faults(clone)


def test_content_that_a_partial_clone_lacks_is_no_pass_and_is_not_fetched(shop, tmp_path):
    clone = shop.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    objects = clone.git("count-objects", "-v")
    assert clone.status("text.ascii") == "unverified"
    assert clone.git("count-objects", "-v") == objects


def test_the_remedy_for_content_that_a_partial_clone_lacks_brings_it(shop, tmp_path):
    clone = shop.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    [remedy] = {f["remedy"] for f in clone.findings("text.ascii") if f["level"] == "unverified"}
    clone.git(*remedy.split("`")[1].split()[1:])
    assert clone.status("text.ascii") != "unverified"


def test_a_clone_that_lost_its_borrowed_objects_is_not_read_as_new(shop, tmp_path):
    clone = SHAPES["alternates"](shop, tmp_path / "clone")
    head = shop.git("rev-parse", "HEAD")[:7]
    shutil.move(shop.path, tmp_path / "elsewhere")
    for run in clone.driftgate("audit"), by_hand(clone):
        assert (run.status, f"git cannot read the commit {head} at HEAD" in run.err) == (2, True)


def test_a_submodule_is_not_looked_into(shop, hub):
    hub.commit({"notes.md": "\u2014\n"})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", hub.path.as_uri(), "lib")
    shop.commit({"GEMINI.md": "Read [the notes](lib/notes.md) and `lib/notes.md`.\n"})
    assert proven(shop) == proven(shop, "--branch", "HEAD") == OLD_FAULTS
    assert proven(GitRepo(shop.path / "lib", init=False)) == [("text.ascii", "notes.md")]
    shop.git("submodule", "deinit", "lib")
    assert proven(shop) == OLD_FAULTS


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_in_the_middle_of_a_conflict_the_base_is_not_held_against_a_branch(command, shop):
    shop.git("branch", "topic")
    shop.commit({"notes.md": "main\n", "theirs.md": "\u2014\n"})
    shop.git("switch", "--quiet", "topic")
    shop.commit({"notes.md": "topic\n", "ours.md": "\u2014\n"})
    with pytest.raises(AssertionError):
        shop.git(command, "main")
    assert proven(shop) == sorted([*OLD_FAULTS, ("text.ascii", "ours.md"), ("text.ascii", "theirs.md")])
    assert brief(shop.findings(CHECKS, "--since", "main"), "path") == [("ours.md",)]


def test_a_folder_that_was_moved_and_not_staged_keeps_its_faults_old(shop):
    shutil.move(shop.path / "web", shop.path / "site")
    assert shop.findings(CHECKS, "--since", "HEAD") == []


def test_a_repository_of_another_user_names_the_setting(shop, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for run in shop.driftgate("audit"), by_hand(shop):
        assert (run.status, run.err.endswith("add it to git's `safe.directory`\n")) == (2, True)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(shop.path.parent / "config"))
    shop.git("config", "--global", "safe.directory", shop.path.as_posix())
    assert proven(shop) == OLD_FAULTS


def test_git_is_not_installed(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(shop.path))
    error = "driftgate: error: cannot run git: install it, or add its folder to PATH\n"
    assert shop.driftgate("audit") == by_hand(shop) == (2, "", error)
