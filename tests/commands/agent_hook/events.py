"""The events that agents send at a turn's end, and a repository for them to work in."""

import io
import json
import re
from unittest import mock

from driftgate.cli.main import main
from tests.support import call

SHOP = {"AGENTS.md": "The cart is in `src/cart.py`.\n", "src/cart.py": "cart = 1\n", "src/shop.py": "shop = 1\n"}
BREAKING = {"src/cart.py": None}
_COMMON = {"session_id": "one", "hook_event_name": "Stop", "stop_hook_active": False}
# Cursor's is from its manual. The others are what the real programs sent, less what is not read.
_EVENTS = {
    "claude": {**_COMMON, "permission_mode": "default"},
    "codex": {**_COMMON, "permission_mode": "default", "turn_id": "7"},
    "gemini": {**_COMMON, "hook_event_name": "AfterAgent", "timestamp": "2026-03-02T09:15:00Z"},
    "cursor": {"conversation_id": "one", "hook_event_name": "stop", "status": "completed", "loop_count": 0},
    "copilot": {"sessionId": "one", "timestamp": 1772442900000, "stopReason": "end_turn", "stop_hook_active": False},
    "copilot, by Claude's settings": {**_COMMON, "timestamp": "2026-03-02T09:15:00Z", "stop_reason": "end_turn"},
}
SENDERS = list(_EVENTS)


def event(folder, sender="claude", **fields):
    place = {"workspace_roots": [str(folder)]} if sender == "cursor" else {"cwd": str(folder)}
    return json.dumps({**_EVENTS[sender], **place, **fields}).encode()


def send(data, *words, cwd="/"):
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data))):
        run = call(main, "agent-hook", *words, cwd=cwd)
    assert run.status == 0
    return run


def stop(folder, sender="claude", **fields):
    return send(event(folder, sender, **fields))


def message(run):
    """What the agent is told. Empty if it may stop."""
    reply = json.loads(run.out or "{}")
    return reply.get("reason") or reply.get("followup_message") or ""


def told(run):
    """`path:line check` for each finding."""
    return [" ".join(found) for found in re.findall(r"(?m)^(\S.*?:\d+): (\S+)", message(run))]
