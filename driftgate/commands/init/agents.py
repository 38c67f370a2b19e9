"""Adds `driftgate agent-hook` to a coding agent's settings."""

from collections.abc import Sequence

from driftgate.commands.init.files import PlannedFile
from driftgate.inputs import Repo

AGENTS = ("claude", "codex", "gemini", "cursor", "copilot")


def plan_agent_hooks(repo: Repo, root: str, agents: Sequence[str]) -> list[PlannedFile]:
    if agents:
        raise NotImplementedError
    return []
