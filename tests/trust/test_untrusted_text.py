"""Names, contents and settings stay text in every output."""

import re
import shlex
import sys
from html.parser import HTMLParser

import pyromark
import pytest

from driftgate.reports.escape import shell
from driftgate_action.main import main as action_main
from tests.support import call

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file names")

WORD = "<blink>@victim##[error]$(id)`|[x](y)"
ODD = f"\x1b[31m\u202e\n::error::{WORD}\r"
BRANCH = "a<blink>@victim$(id)`|\u202e"


@pytest.fixture
def odd(repo, hub):
    hub.commit(
        {
            "spec/files.json": {"baseline": [{"path": "lint.toml", "fidelity": "verbatim"}, {"path": f"a{WORD}"}]},
            "spec/host-tools.json": {"tools": [{"name": ODD, "probes": [["no-such-tool", ODD]]}]},
            "lint.toml": ODD,
            "registry/repos.json": {"repos": [{"name": "shop", "groundTruthBranch": BRANCH}]},
        }
    )
    repo.git("switch", "--quiet", "--create", BRANCH)
    repo.commit({".driftgate.yml": {"hub": "../standards", "extend-select": ["text"], "exclude": [ODD]}})
    text = f"# {WORD}\n\n@docs/{WORD}.md\n\nSee [a](gone.md) \u2014 {ODD}\n"
    names = "CLAUDE.md", f"{ODD}/CLAUDE.md", f"::error::{WORD}/AGENTS.md", "memory-bank/activeContext.md"
    repo.stage({**dict.fromkeys(names, text), "lint.toml": ""})
    return repo


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.prose, self.links = [], "", []
        self.in_code = False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links.append(dict(attributes).get("href"))
        self.in_code |= tag == "code"

    def handle_endtag(self, tag):
        self.in_code &= tag != "code"

    def handle_data(self, data):
        self.prose += "" if self.in_code else data


def assert_inert(text, kind="text"):
    assert "Traceback" not in text
    assert re.findall(r".{0,30}(?:[\x1b\u202e]|\r(?!\n)|##\[)|^\s*::error::.*", text, re.MULTILINE) == []
    if kind in ("markdown", "issue"):
        page = _Page(pyromark.html(text, options=pyromark.Options.ENABLE_TABLES))
        assert ("blink" in page.tags, "@victim" in page.prose, "y" in page.links) == (False, False, False)
    if kind == "html":
        assert "blink" not in _Page(text).tags


@pytest.mark.parametrize(
    ("command", "kinds"),
    [
        ("audit", "text json sarif github markdown issue memorylint html"),
        ("fleet --hub ../standards --checkouts .. --no-reports --jobs 1", "text json markdown html"),
        ("context", "text json markdown"),
        ("memory", "text json markdown"),
        ("doctor", "text json"),
    ],
)
def test_every_report(odd, command, kinds):
    odd.commit()
    for kind in kinds.split():
        run = odd.driftgate(*command.split(), "--format", kind)
        assert run.status in (0, 1), run.err
        assert_inert(run.out, kind)
        assert_inert(run.err)


def test_hooks_and_fixes(odd, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    for run in odd.hook("driftgate"), odd.driftgate("fix"), odd.driftgate("fix", "--write"):
        assert "victim" in run.out + run.err
        assert_inert(run.out + run.err)


@pytest.mark.parametrize(
    "config", [{ODD: 1}, {"hub": f"gone{ODD}"}, {"ignore": [ODD]}, {"hub": "../standards", "hub-ref": ODD}]
)
def test_errors(odd, config):
    run = odd.write({".driftgate.yml": config}).driftgate("audit")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert_inert(run.err)


def test_the_actions_log_summary_and_outputs(odd, tmp_path, monkeypatch):
    odd.commit()
    summary, outputs = tmp_path / "summary", tmp_path / "outputs"
    for name, path in ("GITHUB_STEP_SUMMARY", summary), ("GITHUB_OUTPUT", outputs), ("RUNNER_TEMP", tmp_path):
        monkeypatch.setenv(name, str(path))
    run = call(action_main, cwd=odd.path)
    assert run.status == 1
    assert_inert(run.out)
    assert_inert(summary.read_text(encoding="utf-8"), "markdown")
    assert "victim" not in outputs.read_text()


def test_the_issues_command_is_quoted(odd):
    odd.commit()
    body = odd.driftgate("audit", "--branch", BRANCH, "--format", "issue").out
    words = shlex.split(next(line for line in body.split("\n") if line.startswith("driftgate audit")))
    assert words[words.index("--branch") + 1].startswith("a<blink>@victim$(id)`|")
    assert shlex.split(shell(["echo", WORD])) == ["echo", WORD]
