"""The makers' own programs, end to end. AGENT_CLIS names the folder where npm installed them, as in .ci/run."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands.agent_hook.real_agents import BREAK, CLIS, FIX, MEND
from tests.support import ROOT, GitRepo

FILES = {"AGENTS.md": "The loader is in `src/load.py`.\n", "CLAUDE.md": "@AGENTS.md\n", "src/load.py": "x = 1\n"}
each_agent = pytest.mark.parametrize("name", CLIS)


@pytest.fixture
def play(name, repo, tmp_path):
    """Gives the agent one prompt. `programs` is the folder that has the teammate's driftgate, if any."""
    folder = os.environ.get("AGENT_CLIS")
    if not (folder and Path(folder, "node_modules", CLIS[name].package).is_dir()):
        pytest.skip(f"{name} is not installed under AGENT_CLIS (CONTRIBUTING.md says how)")
    program = min(Path(folder, "node_modules").absolute().glob(CLIS[name].program))
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    repo.commit(FILES)
    # Copilot reads Claude's settings too, so it fires the hook twice.
    assert repo.driftgate("init", *(f"--agent={agent}" for agent in CLIS)).status == 0
    repo.commit()

    def play(programs=Path(sys.executable).parent):
        tools = [os.path.dirname(shutil.which(tool)) for tool in ("git", "node", "sed")]
        words = [name, program, repo.path, os.pathsep.join([str(programs), *tools]), tmp_path]
        subprocess.run(
            [*unshare, sys.executable, "-m", "tests.commands.agent_hook.real_agents", *words], cwd=ROOT, check=True
        )
        result = json.loads((tmp_path / "result.json").read_text())
        assert result["status"] == 0, result["shown"]
        return result

    return play


@each_agent
def test_the_model_is_told_what_it_broke_and_mends_it(play, repo, name):
    result = play()
    assert result["steps"] == [BREAK, "stop", MEND, "stop"], result["shown"]
    assert result["sent"].count(FIX) == (2 if name == "claude" else 1)  # Claude Code repeats any hook's words
    assert repo.driftgate("audit", "--since", "HEAD").status == 0


@each_agent
def test_a_teammate_with_an_older_driftgate_notices_nothing(play, tmp_path):
    older = GitRepo(tmp_path / "bin", init=False)
    older.write({"driftgate": f'#!/bin/sh\necho > "{tmp_path}/ran"\necho "invalid choice" >&2\nexit 2\n'})
    (older.path / "driftgate").chmod(0o755)
    result = play(older.path)
    assert (result["steps"], (tmp_path / "ran").exists()) == ([BREAK, "stop"], True)
    assert "invalid choice" not in result["shown"] + result["sent"]


@pytest.mark.parametrize("name", [name for name in CLIS if name != "codex"])  # `codex exec` shows no hook's notice
def test_a_fault_is_shown_to_the_person_and_the_turn_ends(play, repo):
    repo.write({".driftgate.yml": "flavor: 1\n"})
    result = play()
    assert result["steps"] == [BREAK, "stop"]
    assert "were not checked" in " ".join(result["shown"].split())
