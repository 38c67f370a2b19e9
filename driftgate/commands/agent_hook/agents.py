"""All that differs between the coding agents: where the hook is set up, and how each is known and answered."""

from collections.abc import Callable
from typing import Any, NamedTuple

from driftgate.commands.agent_hook.event import Event

Json = dict[str, Any]

HOOK = "driftgate agent-hook"
MAX_MESSAGES = 10  # to one conversation; it ends a chain in which each mend breaks something else
MAX_MESSAGE_BYTES = 8000  # Claude Code takes 10,000 characters, and Codex about 2,500 tokens


def _command(redirection: str = "") -> str:
    """Exits with 0 where driftgate is missing or too old, in any shell.

    Git runs an alias with `sh`, on Windows too. A bare `|| true` is an error in Windows PowerShell, and would take the
    event away from the hook in Cursor, which appends it to the command as a here-document.
    """
    return f'git -c "alias.driftgate=! {HOOK}{redirection} || true" driftgate'


def _nested(command: str) -> Json:
    return {"hooks": [{"type": "command", "command": command}]}


def _block(text: str) -> Json:
    return {"decision": "block", "reason": text}


def _system_message(text: str) -> Json:
    return {"systemMessage": text}


class Agent(NamedTuple):
    path: str  # of its settings
    event: str  # the end of a turn
    entry: Json  # in that event's list of hooks
    sent: Callable[[Event], bool]
    to_agent: Callable[[str], Json] = _block
    to_person: Callable[[str], Json] | None = _system_message  # None where there is only standard error
    version: int | None = None  # of the settings' format
    to_do: str = ""


# The first whose `sent` holds sent the event. No flag could say so, since Cursor and Copilot also run Claude's hooks.
AGENTS = {
    "cursor": Agent(
        ".cursor/hooks.json",
        "stop",
        # By default, Cursor would drop a message after the fifth.
        {"command": _command(), "loop_limit": MAX_MESSAGES},
        lambda event: "conversation_id" in event.fields,
        to_agent=lambda text: {"followup_message": text},
        to_person=None,
        version=1,
    ),
    "gemini": Agent(
        ".gemini/settings.json",
        "AfterAgent",
        # Gemini shows standard error, and makes a failure of git itself a reason to keep going.
        _nested(_command(" 2>/dev/null") + "; exit 0"),
        lambda event: event.name == "AfterAgent",
    ),
    "codex": Agent(
        ".codex/hooks.json",
        "Stop",
        _nested(_command()),
        lambda event: "turn_id" in event.fields,
        to_do="Codex runs the hook once each person has trusted the project and approved the hook under `/hooks`.",
    ),
    "copilot": Agent(
        ".github/hooks/driftgate.json",
        "agentStop",
        {"type": "command", "command": _command()},
        lambda event: "timestamp" in event.fields and "permission_mode" not in event.fields,
        # The CLI reads the outer keys, and VS Code the inner ones.
        to_agent=lambda text: _block(text) | {"hookSpecificOutput": {"hookEventName": "Stop", **_block(text)}},
        to_person=lambda text: {"type": "progress", "message": text},
        version=1,
    ),
    "claude": Agent(".claude/settings.json", "Stop", _nested(_command()), lambda event: True),
}
TURN_ENDS = {agent.event for agent in AGENTS.values()}


def agent_of(event: Event) -> Agent:
    return next(agent for agent in AGENTS.values() if agent.sent(event))
