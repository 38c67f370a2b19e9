"""`driftgate agent-hook`."""

import argparse
import sys
from collections.abc import Sequence

from driftgate.cli.errors import guarded
from driftgate.commands.agent_hook.agents import agent_of
from driftgate.commands.agent_hook.event import read_event
from driftgate.commands.agent_hook.turn import Reply, end_turn
from driftgate.core.errors import DriftgateError
from driftgate.reports.escape import json_text, terminal
from driftgate.reports.output import warn

EXAMPLE = "driftgate agent-hook < event.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        f"{parser.description} The agent runs this with its event on standard input, once `driftgate init --agent` "
        "has added it to the agent's settings. It takes no options, edits nothing and always exits with 0."
    )


def run(_: argparse.Namespace) -> int:
    return answer([])


def answer(unknown: Sequence[str]) -> int:
    guarded(lambda: _answer(unknown))
    return 0


def _answer(unknown: Sequence[str]) -> int:
    if unknown:  # a later release may have written them
        warn(f"agent-hook takes no arguments, and ignores {' '.join(unknown)}")
    if sys.stdin is None or sys.stdin.isatty():
        raise DriftgateError("agent-hook reads a coding agent's event on standard input; see `driftgate init --agent`")
    event = read_event(sys.stdin.buffer.read())
    agent, reply = agent_of(event), Reply([], [])
    try:
        end_turn(event, reply)
    except Exception:
        reply.for_person.append("a bug in driftgate kept the changes from being checked; `driftgate audit` may show it")
        raise
    finally:  # what is remembered as told must be told
        notice = "\n".join(terminal(f"driftgate: {line}") for line in reply.for_person)
        if notice:
            print(notice, file=sys.stderr)
        if reply.for_agent:
            print(json_text(agent.to_agent("\n\n".join(reply.for_agent)), indent=None))
        elif notice and agent.to_person:
            print(json_text(agent.to_person(notice), indent=None))
    return 0
