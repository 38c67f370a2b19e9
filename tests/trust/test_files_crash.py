"""A bug in one check costs that check alone, and never reads as a pass."""

import pytest

from driftgate.core.check import DEFINED, definition_of
from tests.support import brief

MESSAGE = "{} stopped with KeyError, which is a bug in driftgate"


@pytest.fixture
def crashing(repo, monkeypatch):
    def crash(*arguments):
        raise KeyError("a private line")

    for check in "refs.path", "text.invisible":
        monkeypatch.setitem(DEFINED, check, definition_of(check)._replace(function=crash))
    monkeypatch.delenv("DRIFTGATE_DEBUG")
    repo.commit({"CLAUDE.md": "@absent.md\n"})
    return repo


def test_the_check_is_unverified_and_the_others_report(crashing):
    report = crashing.report("--select", "refs.path,text.invisible,imports.missing")
    assert brief(report["findings"], "level", "path", "message")[1:] == [
        ("unverified", None, MESSAGE.format("refs.path")),
        ("unverified", "CLAUDE.md", MESSAGE.format("text.invisible")),
    ]
    statuses = {check["id"]: check["status"] for check in report["checks"] if check["status"] != "off"}
    assert statuses == {"refs.path": "unverified", "text.invisible": "unverified", "imports.missing": "fail"}
    assert crashing.driftgate("audit", "--select", "refs.path", "--require-complete").status == 1


def test_a_hook_says_so_and_judges_the_rest(crashing):
    run = crashing.stage({"AGENTS.md": "Fine.\n"}).hook("driftgate")
    assert (run.status, MESSAGE.format("refs.path") in run.out) == (0, True)
    assert crashing.stage({"CLAUDE.md": "@absent.md\n@gone.md\n"}).hook("driftgate").status == 1


def test_debugging_shows_the_traceback(crashing, monkeypatch):
    monkeypatch.setenv("DRIFTGATE_DEBUG", "1")
    run = crashing.driftgate("audit")
    assert (run.status, "KeyError: 'a private line'" in run.err) == (2, True)
