"""A push answers for what its own commits introduce."""

import pytest

from tests.hooks.states import CONFIG, DASH, commit_on, publish, with_remote

MINE = (1, ["mine.md:1 text.ascii"])
CLEAN = (0, [])


@pytest.fixture
def push(monkeypatch):
    """Runs the hook with the variables that pre-commit sets. Without `old`, it takes the remote to be empty."""

    def run(repo, old=None, ref="HEAD", remote="origin"):
        variables = {"REMOTE_NAME": remote, "LOCAL_BRANCH": ref}
        if old:
            variables |= {"FROM_REF": repo.git("rev-parse", old), "TO_REF": repo.git("rev-parse", ref)}
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(f"PRE_COMMIT_{name}", value)
            return repo.hook("driftgate").verdict

    return run


@pytest.fixture
def topic(repo):
    """A published branch is checked out, and main has gained a fault since."""
    with_remote(repo)
    repo.commit({**CONFIG, "shared.md": f"Old {DASH}\n\n\n\nEnd.\n", "AGENTS.md": "Be brief.\n", "src/app.py": ""})
    commit_on(repo, "topic", {"topic.md": "Fine.\n"})
    repo.commit({"theirs.md": DASH})
    publish(repo, "main", "topic")
    repo.git("switch", "--quiet", "topic")
    return repo


@pytest.mark.parametrize("update", ["merge --no-edit main", "rebase main"])
def test_faults_that_both_sides_added_to_one_file_are_old_and_a_third_is_new(topic, push, update):
    topic.commit({"shared.md": f"Ours {DASH}\nOld {DASH}\n\n\n\nEnd.\n"})
    commit_on(topic, "main", {"shared.md": f"Old {DASH}\n\n\n\nEnd.\nTheirs {DASH}\n"})
    publish(topic, "main", "topic")
    topic.git(*update.split())
    assert push(topic, "origin/topic") == CLEAN
    topic.commit({"shared.md": topic.read("shared.md") + f"Third {DASH}\n"})
    assert push(topic, "origin/topic") == (1, ["shared.md:8 text.ascii"])


@pytest.mark.parametrize("update", ["merge --no-edit main", "rebase main"])
def test_a_fault_that_takes_both_sides_is_new(topic, push, update):
    topic.commit({"AGENTS.md": "Start at `src/app.py`.\n"})
    commit_on(topic, "main", {"src/app.py": None, "src/main.py": "start()\n", "AGENTS.md": "Be brief.\n"})
    topic.commit({"AGENTS.md": "Start at [the app](src/app.py).\n"})
    publish(topic, "main", "topic")
    topic.git(*update.split())
    assert push(topic, "origin/topic") == (1, ["AGENTS.md:1 refs.link"])


def test_a_fault_that_is_in_an_unpushed_commit_before_the_merge_is_new(topic, push):
    topic.commit({"mine.md": DASH})
    topic.git("merge", "--no-edit", "main")
    assert push(topic, "origin/topic") == MINE


def test_a_new_branch_does_not_answer_for_the_branches_that_it_merged(topic, push):
    topic.git("switch", "--quiet", "--create", "fresh", "main~1")
    commit_on(topic, "other", {"other.md": DASH})
    publish(topic, "other")
    topic.commit({"fresh.md": "Fine.\n"})
    topic.git("merge", "--no-edit", "main", "other", "topic")
    assert push(topic, "main~1") == CLEAN
    topic.commit({"mine.md": DASH})
    assert push(topic, "main~1") == MINE


def test_what_the_replaced_branch_had_is_old_even_where_main_has_mended_it(topic, push):
    commit_on(topic, "main", {"shared.md": "Mended.\n"})
    publish(topic, "main")
    topic.git("rebase", "main")
    topic.commit({"shared.md": f"Old {DASH}\n"})
    assert push(topic, "origin/topic") == CLEAN
    topic.commit({"shared.md": f"Old {DASH}\nNew {DASH}\n"})
    assert push(topic, "origin/topic") == (1, ["shared.md:2 text.ascii"])


def test_an_amended_commit_answers_for_what_it_adds(topic, push):
    topic.commit({"pushed.md": DASH})
    publish(topic, "topic")
    topic.stage({"mine.md": DASH}).git("commit", "--amend", "--no-edit")
    assert push(topic, "origin/topic") == MINE


def test_a_branch_that_is_only_moved_to_published_commits_answers_for_nothing(topic, push):
    assert push(topic, "origin/topic", "main") == push(topic, "origin/main", "main~1") == CLEAN


def test_a_fork_does_not_answer_for_upstream(topic, push):
    with_remote(topic, "upstream")
    commit_on(topic, "main", {"upstream.md": DASH})
    publish(topic, "main", remote="upstream")
    assert push(topic, "origin/main", "main") == CLEAN
    commit_on(topic, "main", {"mine.md": DASH})
    assert push(topic, "origin/main", "main") == MINE


def test_a_push_to_a_url_goes_by_the_remotes_that_the_clone_has(topic, push):
    topic.git("merge", "--no-edit", "main")
    assert push(topic, remote="../elsewhere.git") == CLEAN
    topic.commit({"mine.md": DASH})
    assert push(topic, remote="../elsewhere.git") == MINE


def test_a_clone_of_one_branch_knows_main_by_its_last_fetch(topic, push, tmp_path):
    clone = topic.clone(tmp_path / "clone", "--single-branch")
    clone.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    clone.commit({"mine.md": DASH})
    assert push(clone, "origin/topic") == MINE


def test_a_pull_from_a_local_branch_publishes_nothing(topic, push):
    commit_on(topic, "draft", {"mine.md": DASH})
    topic.git("pull", "--no-rebase", "--no-edit", ".", "draft")
    assert push(topic, "origin/topic") == MINE


def test_a_shallow_clone(topic, push, tmp_path):
    clone = topic.clone(tmp_path / "clone", "--depth=1", "--no-single-branch")
    clone.git("reset", "--hard", "origin/main")
    clone.commit({"mine.md": DASH})
    assert push(clone, "origin/topic") == push(clone, remote="../elsewhere.git") == MINE
    clone.git("remote", "remove", "origin")
    assert push(clone) == MINE


def test_a_first_push_leaves_out_a_branch_from_before_driftgate_came(repo, push):
    repo.commit({"old.md": DASH})
    commit_on(repo, "early", {"early.md": DASH})
    repo.commit({**CONFIG, "with.md": DASH})
    assert push(repo) == CLEAN
    repo.git("merge", "--no-edit", "early")
    repo.commit({"mine.md": DASH})
    assert push(repo) == MINE


def test_a_first_push_of_a_branch_that_never_had_driftgate_passes(repo, push):
    repo.commit({"AGENTS.md": "Be brief.\n"})
    repo.commit({"AGENTS.md": "Read [this](gone.md).\n"})
    assert push(repo) == CLEAN


def test_a_history_that_is_joined_to_the_first_commit_of_a_remote(repo, hub, push):
    repo.commit({"old.md": DASH})
    repo.commit(CONFIG)
    hub.commit({"LICENSE": "Free.\n"})
    repo.git("remote", "add", "origin", hub)
    repo.git("pull", "--no-rebase", "--no-edit", "--allow-unrelated-histories", "origin", "main")
    assert push(repo, "origin/main") == CLEAN
    repo.commit({"mine.md": DASH})
    assert push(repo, "origin/main") == MINE


def test_a_range_outside_a_push_answers_for_all_that_lies_in_it(topic, monkeypatch):
    topic.git("merge", "--no-edit", "main")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "origin/topic")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert topic.hook("driftgate").verdict == (1, ["theirs.md:1 text.ascii"])


def test_a_push_with_no_commit_of_its_own_does_not_read_as_checked(repo, monkeypatch):
    repo.commit({**CONFIG, "old.md": DASH})
    monkeypatch.setenv("PRE_COMMIT_REMOTE_NAME", "origin")
    status, out, _ = repo.hook("driftgate")
    assert (status, out.startswith("driftgate checked nothing: ")) == (0, True)
