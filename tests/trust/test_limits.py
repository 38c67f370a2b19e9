"""Past a limit the audit says so, and below one it ends. Each runs under a cap on memory and CPU time."""

import json
import subprocess
import sys

import pytest

from driftgate.formats import markdown
from tests.support import brief

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")

MEMORY_BYTES = 1 << 30
CPU_SECONDS = 30
BRACES = "{a,b}" * 11
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.platform == "linux":  # macOS refuses this one
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def capped(repo, *words):
    command = [sys.executable, "-m", "driftgate", "audit", "--format", "json", "--fail-on", "never", *words]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True, preexec_fn=cap)


def audited(repo, check):
    done = capped(repo, "--select", check)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    return next(entry["status"] for entry in report["checks"] if entry["id"] == check), report["findings"]


def versioned(name, text, **how):
    group = {"source": {"file": "VERSION"}, "mirrors": [{"file": name, **(how or {"key": "version"})}]}
    return {".driftgate.yml": {"versions": [group]}, "VERSION": "1.0\n", name: text}


def numbered(template, count):
    return "".join(template.format(n) for n in range(count))


PAST_A_LIMIT = {
    "size": ("refs.path", lambda: {"CLAUDE.md": b"a" * (2**24 + 1)}, "larger than 16 MiB"),
    "json": ("versions.mismatch", lambda: versioned("a.json", "[" * 100_000), "100 levels"),
    "yaml": ("versions.mismatch", lambda: versioned("a.yml", "[" * 100_000), "nest"),
    "toml": ("versions.mismatch", lambda: versioned("a.toml", "a = " + "[" * 100_000), "nest"),
    "aliases": ("versions.mismatch", lambda: versioned("a.yml", ALIASES), "more than 1,000,000 values"),
    "pattern": ("versions.mismatch", lambda: versioned("a.txt", "1" * 80, pattern=r"(\d+)+x"), "more than 2 seconds"),
    "imports": ("imports.missing", lambda: {"CLAUDE.md": numbered("@{}.md ", 10_001)}, "more than 10,000 @ mentions"),
    "braces": ("refs.path", lambda: {"CLAUDE.md": f"See `src/{BRACES}.py`.\n"}, "more than 1,000 patterns"),
    "long braces": (
        "text.eol",
        lambda: {".editorconfig": f"[{{{'a,' * 50_000}}}{'b' * 100_000}]\nend_of_line = lf\n"},
        "longer than 10,000 characters",
    ),
    "paths": ("refs.path", lambda: {"CLAUDE.md": numbered("`a/{}.py` ", 10_001)}, "more than 10,000 references"),
    "links": ("refs.link", lambda: {"CLAUDE.md": numbered("[a]({}.md) ", 10_001)}, "more than 10,000 references"),
    "commands": ("refs.command", lambda: {"CLAUDE.md": numbered("`make a{}` ", 10_001)}, "more than 10,000 references"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_past_a_limit_the_check_is_unverified(repo, limit):
    check, files, cause = PAST_A_LIMIT[limit]
    status, findings = audited(repo.write(files()), check)
    assert status == "unverified"
    assert [(finding["level"], cause in finding["message"]) for finding in findings] == [("unverified", True)]


def test_a_config_past_a_limit_is_refused(repo):
    done = capped(repo.write({".driftgate.yml": ALIASES}))
    assert done.returncode == 2
    assert "its aliases expand to more than 1,000,000 values" in done.stderr


def test_a_file_with_too_many_references_hides_no_other(repo):
    repo.write({"CLAUDE.md": numbered("[a]({}.md) ", 10_001), "AGENTS.md": "[guide](guide.md)\n"})
    assert brief(audited(repo, "refs.link")[1], "path", "subject") == [("AGENTS.md", "guide.md"), ("CLAUDE.md", "")]


def test_findings_past_the_limit_are_said_to_be_left_out(repo):
    _, findings = audited(repo.write({"a.md": "a \u2014 b\n" * 10_005}), "text.ascii")
    assert len(findings) == 10_001
    assert findings[-1]["message"] == "text.ascii has more than 10,000 findings here, and the rest are left out"


DEEP = "/".join("a" * 60)
ODD_SHAPES = {
    "long lead": lambda: "word `x` " * 20_000 + "\n\n" + numbered("- [a](#b{})\n", 300),
    "long name": lambda: "`make " + "a/" * 250_000 + "a`\n",
    "many folders": lambda: "```sh\n" + "cd a\n" * 3000 + "```\n",
    "flag": lambda: "`tool --" + "out" * 100_000 + "! x`\n",
    "port": lambda: "[a](a" + ":1" * 200_000 + "x)\n",
    "glob": lambda: "`" + "**/a/" * 20 + "*.c?`\n",
    "folders between": lambda: "`" + "a/" * 20 + "b/k.py`\n",
    "ignore comments": lambda: "<!-- driftgate: ignore[text.ascii] why -->" * 10_000 + "\n",
}


@pytest.mark.parametrize("shape", ODD_SHAPES)
def test_an_odd_shape_is_read_to_its_end(repo, shape):
    repo.write(
        {"CLAUDE.md": ODD_SHAPES[shape]() + "\n# End\n\n[guide](guide.md)\n", f"{DEEP}/k.py": "", f"{DEEP}/x.cpp": ""}
    )
    done = capped(repo, "--select", "refs")
    assert done.returncode == 0, done.stderr
    assert ("refs.link", "guide.md") in brief(json.loads(done.stdout)["findings"], "check", "subject")


def padded(size):
    text = "# Notes\n\n<!-- a -->\n\nSee @gone.md and [it](gone.md).\n\n"
    return text + "a" * (size - len(text))


READ_BY_AGENTS = {
    "AGENTS.md": {},
    "CLAUDE.md": {"MEMORY.md": "Version: 1\n"},
    "MEMORY.md": {},
    ".claude/rules/a.md": {},
    ".claude/skills/a/SKILL.md": {},
    ".claude/commands/a.md": {},
    ".cursor/rules/a.mdc": {},
    "docs/imported.md": {"CLAUDE.md": "@docs/imported.md\n", "MEMORY.md": "Version: 1\n"},
    "docs/guide.md": {"AGENTS.md": "Read [the guide](docs/guide.md).\n"},
}
REFUSAL = "it has 524,289 bytes, over the limit of 524,288 (512 KiB) for instructions"


@pytest.fixture
def parsed(monkeypatch):
    """The length of each text that the Markdown parser was given."""
    lengths, parse = [0], markdown._parse
    monkeypatch.setattr(markdown, "_parse", lambda text, tables: lengths.append(len(text)) or parse(text, tables))
    return lengths


@pytest.mark.parametrize("path", READ_BY_AGENTS)
def test_long_instructions_are_refused_unparsed(repo, parsed, path):
    repo.commit({**READ_BY_AGENTS[path], "a.py": "", path: "See `a.py`.\n"})
    repo.stage({path: padded(2**19 + 1), "a.py": None})
    refused = [finding for finding in repo.report()["findings"] if REFUSAL in finding["message"]]
    assert brief(refused, "path", "level") == [(path, "unverified")]
    assert REFUSAL in repo.hook("driftgate").out
    for command in "context", "memory", "fix":
        assert repo.driftgate(command).status != 2
    repo.commit()
    assert REFUSAL not in repo.stage({path: "See @a.md.\n"}).hook("driftgate").out
    assert max(parsed) < 1000


def test_instructions_at_the_limit_are_checked(repo):
    assert brief(repo.write({"AGENTS.md": padded(2**19)}).findings("refs.link"), "subject") == [("gone.md",)]


def test_what_takes_only_a_size_is_still_found(repo):
    repo.write(
        {"AGENTS.md": padded(2**19 + 1), ".codex/config.toml": "", ".driftgate.yml": "context: {fail-tokens: 9}"}
    )
    assert (repo.status("context.truncated"), repo.status("context.budget")) == ("fail", "fail")


def test_other_long_files_are_not_instructions(repo):
    repo.write({"MEMORY.md": "See `out/run.log`.\n", ".gitignore": "out/\n", "out/run.log": "a" * 2**20})
    assert repo.write({"CHANGELOG.md": padded(2**20), "AGENTS.md": "[News](CHANGELOG.md#notes)\n"}).report()["complete"]
