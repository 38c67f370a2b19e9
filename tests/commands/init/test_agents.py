"""`driftgate init --agent`."""

import codecs
import json
import os
import shutil
import subprocess
import sys

import pytest

from driftgate.commands.agent_hook.agents import AGENTS
from driftgate.formats.document import Document
from driftgate.formats.jsonfile import load_json
from tests.commands.agent_hook.events import BREAKING, SHOP, event

CLAUDE, ENTRY = AGENTS["claude"].path, AGENTS["claude"].entry
ALL = [word for name in AGENTS for word in ("--agent", name)]
OTHER = '{"hooks": [{"type": "command", "command": "make lint"}]}'


def init(repo, *words):
    run = repo.driftgate("init", *words)
    assert (run.status, run.err) == (0, "")
    return run.out


def test_new_settings_are_written_once_and_pass_the_audit(repo, snapshot):
    repo.commit({**SHOP, ".driftgate.yml": "extend-select: [text]\n"})
    assert "approved the hook under `/hooks`" in init(repo, *ALL, "--agent", "claude")
    assert "".join(f"{agent.path}\n{repo.read(agent.path)}" for agent in AGENTS.values()) == snapshot
    assert repo.stage().hook("driftgate") == (0, "", "")
    assert [f for f in repo.report()["findings"] if f["path"].endswith(".json")] == []
    repo.commit()
    again = init(repo, *ALL)
    assert all(f"Kept {agent.path}" in again for agent in AGENTS.values())
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "text",
    [
        '{"model": "opus"}',
        '{\n\t"model": "caf\u00e9"\n}\n',
        '// Ours.\n{\n    "model": "opus", // for now\n    /* later */\n}\n',
        "{\n  // nothing yet\n}\n",
        '{\n  "hooks": {}\n}\n',
        '{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
        f'{{\n  "hooks": {{\n    "PreToolUse": [{OTHER}]\n  }},\n  "z": 1.10\n}}',
        f'{{\n  "hooks": {{\n    "Stop": [\n      {OTHER}\n    ]\n  }}\n}}\n',
    ],
)
@pytest.mark.parametrize(("mark", "end"), [(b"", "\n"), (codecs.BOM_UTF8, "\r\n")], ids=["plain", "windows"])
def test_settings_only_gain_the_hook(repo, text, mark, end):
    old = mark + text.replace("\n", end).encode()
    init(repo.write({CLAUDE: old}), "--agent", "claude")
    new = (repo.path / CLAUDE).read_bytes()
    expected = load_json(Document(CLAUDE, old))
    expected.setdefault("hooks", {}).setdefault("Stop", []).append(ENTRY)
    assert load_json(Document(CLAUDE, new)) == expected
    rest = iter(new)
    assert new.startswith(mark) and all(byte in rest for byte in old)
    assert new.count(b"\n") == new.count(end.encode())


def test_the_new_lines_are_indented_as_the_old(repo, snapshot):
    old = {"hooks": {"afterFileEdit": [{"command": "make format"}]}}
    init(repo.write({".cursor/hooks.json": json.dumps(old, indent=4).encode()}), "--agent", "cursor")
    assert repo.read(".cursor/hooks.json") == snapshot


@pytest.mark.parametrize("text", ["", "{}\n"])
def test_an_empty_file_is_filled(repo, text):
    init(repo.write({CLAUDE: text}), "--agent", "claude")
    assert repo.read(CLAUDE) == json.dumps({"hooks": {"Stop": [ENTRY]}}, indent=2) + "\n"


def test_a_hook_in_the_owners_own_words_is_kept(repo):
    settings = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "uv run driftgate agent-hook"}]}]}}
    assert f"Kept {CLAUDE}" in init(repo.write({CLAUDE: settings}), "--agent", "claude")
    assert json.loads(repo.read(CLAUDE)) == settings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n"model": }', ":2: not valid JSON"),
        ("[]", ":1: the file must hold an object"),
        ('{"hooks": null}', ":1: `hooks` must hold an object"),
        ('{"hooks": {"Stop": {}}}', ":1: `hooks.Stop` must hold a list"),
        ("\0\0", ": it is not a text file"),
    ],
)
def test_broken_settings_stop_everything(repo, text, words):
    repo.commit({CLAUDE: text})
    run = repo.driftgate("init", *ALL)
    assert (run.status, repo.git("status", "--porcelain")) == (2, "")
    assert CLAUDE + words in run.err


def test_ignored_settings_are_not_replaced(repo):
    out = init(repo.write({".gitignore": ".claude/\n.codex/\n", CLAUDE: '{"model": "opus"}'}), *ALL)
    assert repo.read(CLAUDE) == '{"model": "opus"}'
    assert f"git ignores {CLAUDE}" in out
    assert "git ignores .codex/hooks.json" in out


def test_a_link_is_followed_only_inside_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    repo.write({"shared/settings.json": "{}"}).link(".claude", "shared").link(".codex", tmp_path / "outside")
    assert ".codex/hooks.json leads out of this repository" in init(repo, "--agent", "claude", "--agent", "codex")
    assert json.loads(repo.read("shared/settings.json")) == {"hooks": {"Stop": [ENTRY]}}
    assert list((tmp_path / "outside").iterdir()) == []


def test_one_file_is_not_written_for_two_agents_at_once(repo):
    repo.write({CLAUDE: "{}"}).link(".gemini", ".claude")
    run = repo.driftgate("init", "--agent", "claude", "--agent", "gemini")
    assert (run.status, "one at a time" in run.err, repo.read(CLAUDE)) == (2, True, "{}")


# How agents start a hook. Cursor puts the event into the command.
SHELLS = {
    "sh": ("sh", "-c", "{command}"),
    "bash": ("bash", "-c", "{command}"),
    "PowerShell": ("pwsh", "-NoProfile", "-Command", "{command}"),
    "Cursor in sh": ("sh", "-c", "{command} <<'END'\n{event}\nEND"),
    "Cursor in PowerShell": ("pwsh", "-NoProfile", "-Command", "'{event}' | & {{ $input | {command} }}"),
}
QUIET_POWERSHELL = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
INSTALLED = {
    "current": f'exec "{sys.executable}" -m driftgate "$@"',
    "older": "echo 'invalid choice' >&2; exit 2",
    "missing": None,
}


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize("installed", INSTALLED)
@pytest.mark.parametrize(
    ("name", "shell"),
    [("cursor", shell) for shell in SHELLS] + [("gemini", shell) for shell in ("bash", "PowerShell")],
)
def test_the_command_disturbs_nobody_in_any_shell(repo, tmp_path, name, shell, installed):
    program, *words = SHELLS[shell]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    repo.commit(SHOP)
    data, folder = event(repo.write(BREAKING), name), tmp_path / "bin"
    folder.mkdir()
    for tool in "git", "dirname":  # the latter is for a script that starts PowerShell
        (folder / tool).symlink_to(shutil.which(tool))
    if INSTALLED[installed]:
        (folder / "driftgate").write_text(f"#!/bin/sh\n{INSTALLED[installed]}\n")
        (folder / "driftgate").chmod(0o755)
    entry = AGENTS[name].entry
    command = entry.get("command") or entry["hooks"][0]["command"]
    done = subprocess.run(
        [shutil.which(program), *(word.format(command=command, event=data.decode()) for word in words)],
        input=b"" if "Cursor" in shell else data,
        cwd=repo.path / "src",
        env=os.environ | {"PATH": str(folder), "HOME": str(tmp_path), **QUIET_POWERSHELL},
        capture_output=True,
    )
    assert (done.returncode, b"refs.path" in done.stdout) == (0, installed == "current"), done.stderr
    assert installed == "current" or done.stdout == b""
    assert name != "gemini" or done.stderr == b""  # which it would show
