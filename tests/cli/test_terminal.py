import io
import sys

import pytest

from driftgate.cli.main import COMMANDS, main
from tests.support import Terminal

FAULTY = {"STYLE.md": "Be brief.\n", "CLAUDE.md": "Follow @STYLE.md.\n"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(repo, command):
    assert f"\nexample: driftgate {command}" in repo.driftgate(command, "--help").out


def test_explain_shows_why_before_and_after(repo):
    out = repo.driftgate("explain", "refs.path").out
    assert 0 < out.index("\nWhy: ") < out.index("\nBefore:\n    ") < out.index("\nAfter:\n    ")


def test_explain_lists_the_checks_by_group(repo, snapshot):
    assert repo.driftgate("explain").out == snapshot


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
