import io
import shlex
import sys

import pytest

from driftgate.cli.main import COMMANDS, main
from driftgate.core.finding import Place, found
from driftgate.core.report import Report, Stamp
from driftgate.reports import text
from tests.support import Terminal

FAULTY = {"STYLE.md": "Be brief.\n", "CLAUDE.md": "Follow @STYLE.md.\n"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(repo, command):
    assert f"\nexample: driftgate {command}" in repo.driftgate(command, "--help").out


def test_explain_shows_why_before_and_after(repo):
    out = repo.driftgate("explain", "refs.path").out
    assert 0 < out.index("\nWhy: ") < out.index("\nBefore:\n    ") < out.index("\nAfter:\n    ")


def test_the_next_command_is_fix_where_that_mends_something(repo):
    repo.commit(FAULTY)
    command = repo.driftgate("audit", "--select", "imports").out.splitlines()[-1].partition(". Next: ")[2]
    assert command == "driftgate fix --select imports"
    assert repo.driftgate(*shlex.split(command)[1:], "--write").status == 0
    repo.commit({"CLAUDE.md": "@docs/gone.md\n"})
    assert repo.driftgate("audit", "--select", "imports").out.endswith(". Next: driftgate explain imports.missing\n")


def test_advice_is_brief_and_comes_after_what_is_proven():
    guesses = [found("refs.path", Place(f"{n}.md"), "", "gone?", remedy="look", confidence="low") for n in range(6)]
    proven = found("refs.link", Place("z.md"), "", "gone", remedy="mend it")
    report = Report(Stamp("now", "1", "shop", None, None, None), [], [*guesses, proven], [])
    assert text.render(report).splitlines()[:-4] == [
        "z.md: drift refs.link gone",
        "    fix: mend it",
        "",
        "Notes and unproven findings, which fail nothing:",
        "",
        *(f"{n}.md: drift (low confidence) refs.path gone?" for n in range(3)),
        "    and 3 more of refs.path",
        "`driftgate audit --verbose` shows each of these with its remedy.",
    ]
    assert text.render(report).endswith("1 drift, 6 unproven. Next: driftgate explain refs.link\n")
    assert text.render(report, verbose=True).count("fix: look") == 6


@pytest.mark.parametrize(
    ("stream", "no_color", "colored"), [(Terminal, "", True), (Terminal, "1", False), (io.StringIO, "", False)]
)
def test_color_is_for_a_terminal_that_wants_it(repo, monkeypatch, stream, no_color, colored):
    repo.commit(FAULTY)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr(sys, "stdout", out := stream())
    main(["audit", str(repo)])
    assert ("\x1b[" in out.getvalue()) == colored
