"""What a coding agent sends to its hook, under whichever names that agent uses."""

import json
import os
import re
from typing import Any, NamedTuple

from driftgate.core.errors import DriftgateError


class Event(NamedTuple):
    fields: dict[str, Any]

    @property
    def name(self) -> str:
        """Copilot names no event, and gives a reason only at a turn's end."""
        return self._text("hook_event_name") or "agentStop" * ("stopReason" in self.fields)

    @property
    def conversation(self) -> str:
        return self._text("conversation_id", "session_id", "sessionId")

    @property
    def must_end(self) -> bool:
        """A hook has already prolonged this turn, or the turn was aborted or failed.

        Cursor's `loop_count` cannot tell the former, since it may count for the whole conversation.
        """
        return bool(self.fields.get("stop_hook_active")) or self._text("status") in ("aborted", "error")

    @property
    def folders(self) -> list[str]:
        """Where the agent works, which need not be where it starts its hooks."""
        roots = self.fields.get("workspace_roots")
        named = [*(roots if isinstance(roots, list) else ()), self.fields.get("cwd")]
        return [_local(folder) for folder in named if folder and isinstance(folder, str)] or [os.curdir]

    def _text(self, *keys: str) -> str:
        return next((value for value in map(self.fields.get, keys) if value and isinstance(value, str)), "")


def read_event(data: bytes) -> Event:
    try:
        # PowerShell puts a byte order mark before what it pipes, and at times two.
        fields = json.loads(data.decode("utf-8", "surrogateescape").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise DriftgateError("nothing was checked: standard input holds no agent's event, which is a JSON object")
    return Event(fields)


def _local(folder: str) -> str:
    """Cursor writes `/c:/shop` on Windows."""
    return folder if os.path.isdir(folder) else re.sub(r"^/(?=[A-Za-z]:)", "", folder)
