"""A conversation hears of a finding once, and nothing makes a loop."""

import json
import os
import subprocess
import sys

from driftgate.commands.agent_hook import memory
from driftgate.commands.agent_hook.agents import MAX_MESSAGES
from tests.commands.agent_hook.events import SHOP, event, message, stop, told

FOUND = ["AGENTS.md:1 refs.path"]


def test_each_conversation_is_told_once_whichever_settings_fire_it(broken):
    assert told(stop(broken, "copilot")) == FOUND
    assert stop(broken, "copilot, by Claude's settings") == stop(broken, "copilot") == (0, "", "")
    assert told(stop(broken, "copilot", sessionId="../two")) == FOUND


def test_a_finding_that_moved_is_not_told_again_and_its_repeat_is(shop):
    assert told(stop(shop.write({"web/CLAUDE.md": "@./gone.md\n"}))) == ["web/CLAUDE.md:1 imports.missing"]
    assert stop(shop.write({"web/CLAUDE.md": "# Shop\n\nRead @./gone.md\n"})).out == ""
    assert stop(shop.write({"web/CLAUDE.md": "# Shop\n\n@./gone.md\n"})).out == ""
    shop.write({"web/CLAUDE.md": "First @./gone.md\n\n@./gone.md\n"})
    assert told(stop(shop)) == ["web/CLAUDE.md:1 imports.missing"]


def test_of_two_that_read_the_same_memory_one_gets_the_claim(tmp_path):
    first, second = (memory.Memory(tmp_path, "one") for _ in range(2))
    assert (first.claim([]), second.claim([])) == (True, False)
    assert [folder.name for folder in tmp_path.glob("driftgate/told/*/*")] == ["0"]


def test_of_hooks_that_fire_together_one_speaks(broken):
    command, pipe = [sys.executable, "-m", "driftgate", "agent-hook"], subprocess.PIPE
    processes = [subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) for _ in range(4)]
    for process in processes:
        process.stdin.write(event(broken, "cursor"))
        process.stdin.close()
    *silent, spoken = sorted(process.stdout.read() for process in processes)
    assert (silent, list(json.loads(spoken))) == ([b""] * 3, ["followup_message"])
    assert [process.wait() for process in processes] == [0] * 4


def test_an_agent_whose_every_mend_breaks_something_is_let_go(shop):
    """Gemini does not say that a hook is active once the model has used a tool, and Cursor never does."""
    runs = [stop(shop.write({"web/CLAUDE.md": f"@./gone-{turn}.md\n"}), "gemini") for turn in range(MAX_MESSAGES + 1)]
    assert [bool(message(run)) for run in runs] == [True] * MAX_MESSAGES + [False]
    assert "was not told of 1 new problem" in json.loads(runs[-1].out)["systemMessage"]


def test_without_a_memory_only_the_person_is_told(broken):
    run = stop(broken.write({".git/driftgate": "in the way"}))
    assert message(run) == ""
    assert "not told of 1 new problem" in run.out
    assert "cannot be remembered" in run.err


def test_a_garbled_memory_costs_one_repeat(broken):
    stop(broken)
    next(broken.path.glob(".git/driftgate/told/*/0/*")).write_bytes(b"\xff\0 \n\n")
    assert [told(stop(broken)) for _ in range(2)] == [FOUND, []]


def test_only_the_latest_conversations_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MAX_CONVERSATIONS", 3)
    for name in "abcde":
        memory.Memory(tmp_path, name).claim([])
        for folder in tmp_path.glob("driftgate/told/*"):
            os.utime(folder, (0, folder.stat().st_mtime - 60))
    assert [memory.Memory(tmp_path, name).messages for name in "abcde"] == [0, 0, 1, 1, 1]


def test_it_writes_nothing_else(broken):
    def files():
        own = broken.path / ".git/driftgate"
        return {
            path: path.read_bytes() for path in broken.path.rglob("*") if path.is_file() and own not in path.parents
        }

    before = files()
    broken.write({"AGENTS.md": SHOP["AGENTS.md"]})  # `git status` would write its new time to the index
    assert told(stop(broken)) == FOUND
    assert files() == before
