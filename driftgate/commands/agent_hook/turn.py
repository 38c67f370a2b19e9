"""The end of one turn: judges each repository that the agent works in, and decides who hears of what."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from driftgate.commands.agent_hook.agents import MAX_MESSAGE_BYTES, MAX_MESSAGES, TURN_ENDS
from driftgate.commands.agent_hook.event import Event
from driftgate.commands.agent_hook.touched import touched_paths
from driftgate.core.errors import DriftgateError
from driftgate.repo.git import Git, Location, locate

if TYPE_CHECKING:
    from driftgate.commands.agent_hook.message import Wording


class Reply(NamedTuple):
    for_agent: list[str]  # any of these keeps the turn going
    for_person: list[str]


def end_turn(event: Event, reply: Reply) -> None:
    if event.name not in TURN_ENDS:  # at another event, the same answer would refuse a tool or a prompt
        reply.for_person.append(f"nothing was checked: {event.name or 'this event'} is not the end of a turn")
    elif not event.must_end:
        for location, git in _working_trees(event.folders, reply):
            try:
                _judge(location, git, event.conversation, reply)
            except DriftgateError as error:
                reply.for_person.append(f"the changes in {location.root} were not checked: {error}")


def _working_trees(folders: list[str], reply: Reply) -> list[tuple[Location, Git]]:
    """A workspace may have plain folders beside its repositories."""
    found = {}
    for folder in folders:
        try:
            location = locate(folder)
        except DriftgateError as error:
            reply.for_person.append(f"a folder was not checked: {error}")
            continue
        if location.git and not location.bare:
            found[location.root] = location, location.git
    if not (found or reply.for_person):
        reply.for_person.append(f"nothing was checked: {folders[0]} is not in a git working tree")
    return list(found.values())


def _judge(location: Location, git: Git, conversation: str, reply: Reply) -> None:
    with git, ExitStack() as stack:
        touched = touched_paths(git)
        if touched == set():  # many turns change nothing, and need none of the imports below
            return
        from driftgate.commands.agent_hook.working import working_target
        from driftgate.engine.verdict import verdict_on

        target = working_target(git, touched)
        if not target.paths:
            return
        verdict = verdict_on(target, location, stack)
        if not (verdict.failures or verdict.unverified):
            return
        from driftgate.commands.agent_hook.message import Wording

        wording = Wording(location.root, verdict)
        if verdict.unverified:
            reply.for_person.append(wording.unchecked())
        if verdict.failures:
            _tell(wording, git.git_folder, conversation, reply)


def _tell(wording: "Wording", git_folder: str, conversation: str, reply: Reply) -> None:
    """The agent hears only what is first remembered, so that no fault of the memory can make a loop."""
    from driftgate.commands.agent_hook.memory import Memory
    from driftgate.reports.lines import byte_length

    findings = wording.verdict.failures
    try:
        memory = Memory(git_folder, conversation)
        if not (findings := memory.untold(findings)):
            return
        text, told = wording.for_agent(findings, MAX_MESSAGE_BYTES - byte_length("\n\n".join([*reply.for_agent, ""])))
        obstacles = {
            "its event names no conversation": not conversation,
            f"this conversation has had its {MAX_MESSAGES} messages": memory.messages >= MAX_MESSAGES,
            "the message has no room left": not told,
        }
        if reason := next((reason for reason, holds in obstacles.items() if holds), None):
            reply.for_person.append(wording.untold(findings, reason))
        elif memory.claim(told):
            reply.for_agent.append(text)
    except OSError as error:
        reason = f"what it is told cannot be remembered in {git_folder} ({error.strerror})"
        reply.for_person.append(wording.untold(findings, reason))
