"""pre-commit splits a large run over several calls, which must neither repeat the work nor lose a finding."""

import os

import pytest

from driftgate.engine import runner

PAGES = [f"pages/{number:03}{'-long' * 47}.py" for number in range(250)]
BATCHES = [PAGES[:100], PAGES[100:200], [*PAGES[200:], "zone/AGENTS.md"]]


@pytest.fixture
def large(repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    repo.commit({"AGENTS.md": "See [the plan](plan.md).\n", "plan.md": "Plan.\n"})
    return repo.stage({**dict.fromkeys(PAGES, "Fine.\n"), "zone/AGENTS.md": "Fine.\n"})


@pytest.fixture
def ran(monkeypatch):
    checks, outputs_of = set(), runner.outputs_of
    monkeypatch.setattr(runner, "outputs_of", lambda check, *more: checks.add(check.id) or outputs_of(check, *more))
    return checks


def verdicts(repo, batches=BATCHES):
    return [repo.hook("driftgate", *files).verdict for files in batches]


@pytest.mark.parametrize("is_committed", [False, True])
def test_later_calls_of_a_passing_run_check_nothing(large, ran, is_committed):
    if is_committed:
        large.commit()
    assert verdicts(large, BATCHES[:1]) == [(0, [])]
    assert "refs.link" in ran
    ran.clear()
    assert (verdicts(large, BATCHES[1:]), ran) == ([(0, []), (0, [])], set())


@pytest.mark.parametrize("is_committed", [False, True])
def test_each_finding_is_printed_by_one_call(large, is_committed):
    large.stage({"plan.md": None, PAGES[150]: "A hidden \u202e mark.\n", "zone/AGENTS.md": "See [it](gone.md).\n"})
    if is_committed:
        large.commit()
    first = ["AGENTS.md"] * is_committed + BATCHES[0]
    assert verdicts(large, [first, *BATCHES[1:]]) == [
        (1, ["AGENTS.md:1 refs.link"]),
        (1, [f"{PAGES[150]}:1 text.invisible"]),
        (1, ["zone/AGENTS.md:1 refs.link"]),
    ]


def test_a_note_about_other_changes_is_not_used(large):
    verdicts(large, BATCHES[:1])
    large.stage({"zone/AGENTS.md": "See [it](gone.md).\n"})
    assert verdicts(large, BATCHES[2:]) == [(1, ["zone/AGENTS.md:1 refs.link"])]


@pytest.mark.parametrize("sign", ["earlier files", "other parent", "long ago", "broken note"])
def test_a_note_of_another_run_is_not_used(large, monkeypatch, sign):
    large.commit()
    verdicts(large, BATCHES[:1])
    large.write({"zone/AGENTS.md": "See [it](gone.md).\n"})
    (note,) = (large.path / ".git/driftgate").iterdir()
    if sign == "earlier files":
        large.write({"zone/AGENTS.md": "Fine.\n"}).hook("driftgate", *BATCHES[1], *BATCHES[2])
        large.write({"zone/AGENTS.md": "See [it](gone.md).\n"})
    elif sign == "other parent":
        monkeypatch.setattr(os, "getppid", lambda: 1 << 30)
    elif sign == "long ago":
        os.utime(note, (0, 0))
    else:
        note.write_text("[1]")
    assert verdicts(large, BATCHES[2:]) == [(1, ["zone/AGENTS.md:1 refs.link"])]


def test_a_note_that_cannot_be_written_stops_nothing(large):
    large.write({".git/driftgate": "a file"}).stage({"zone/AGENTS.md": "See [it](gone.md).\n"})
    assert [status for status, _ in verdicts(large)] == [0, 0, 1]


def test_a_note_about_staged_files_does_not_speak_for_others(large):
    large.commit({"zone/AGENTS.md": "See [it](gone.md).\n"})
    large.stage(dict.fromkeys(BATCHES[0], "Edited.\n"))
    assert verdicts(large) == [(0, []), (0, []), (1, ["zone/AGENTS.md:1 refs.link"])]
