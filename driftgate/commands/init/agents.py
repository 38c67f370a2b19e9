"""Adds `driftgate agent-hook` to a coding agent's settings, and leaves every other byte of them as it is."""

import json
from collections.abc import Sequence

from driftgate.commands.agent_hook import agents as known
from driftgate.commands.agent_hook.agents import HOOK, Agent
from driftgate.commands.init.files import PlannedFile
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.fix.splices import narrowed, spliced
from driftgate.formats.document import Document
from driftgate.formats.jsonfile import parse_json
from driftgate.formats.subset.filling import filled
from driftgate.formats.subset.gaps import Gap
from driftgate.formats.subset.labels import Way
from driftgate.formats.subset.reading import children
from driftgate.repo.tree import Tree

AGENTS = tuple(sorted(known.AGENTS))

_ON_PATH = "An agent's hook runs the driftgate on each person's PATH, and does nothing for one who has none."


def plan_agent_hooks(tree: Tree, agents: Sequence[str]) -> list[PlannedFile]:
    try:
        planned = [_plan(tree, known.AGENTS[name]) for name in dict.fromkeys(agents)]
    except Unreadable as error:
        raise DriftgateError(f"{error}; nothing was changed, so mend that and run this again") from None
    paths = [file.path for file in planned]
    if shared := next((path for path in paths if paths.count(path) > 1), None):
        raise DriftgateError(f"two agents' settings are links to {shared}; add them one at a time")
    return planned


def _plan(tree: Tree, agent: Agent) -> PlannedFile:
    settings = {"version": agent.version} if agent.version else {}
    wanted = Document(agent.path, _dumped({**settings, "hooks": {agent.event: [agent.entry]}}))
    path, to_do = tree.follow(agent.path), agent.to_do or _ON_PATH
    if path is None or tree.opaque(path):
        entry = f"{json.dumps(agent.entry)} to hooks.{agent.event}"
        return PlannedFile(agent.path, None, f"{agent.path} leads out of this repository, so add {entry} there.")
    if path not in tree.entries:
        return PlannedFile(path, wanted.text.encode(), to_do)
    document = tree.document(path)
    if (new := _with_hook(document, wanted, agent)) is document:
        return PlannedFile(path)
    edit = narrowed(document, 0, len(document.text), new.text)
    return PlannedFile(path, spliced(document, tree.read(path), [edit]), to_do)


def _dumped(settings: object) -> bytes:
    return (json.dumps(settings, indent=2) + "\n").encode()


def _with_hook(document: Document, wanted: Document, agent: Agent) -> Document:
    if "".join(document.text.split()) in ("", "{}"):
        return wanted
    root = parse_json(document)
    hooks = root.get("hooks", agent.event)
    if hooks and any(HOOK in node.text for node in hooks.walk()):  # in whatever words the owner prefers
        return document
    if agent.version and root.get("version") is None:
        document = _with_value(document, wanted, "version")
    return _with_value(document, wanted, "hooks", agent.event, 0)


def _with_value(document: Document, wanted: Document, *keys: str | int) -> Document:
    """Takes the value at `keys` over from `wanted`, with what is missing of the way there. A list gains a member."""
    parent, source, way = parse_json(document), parse_json(wanted), Way()
    for key in keys:
        if type(parent.value) is not type(source.value):
            kind = "a list" if isinstance(source.value, list) else "an object"
            raise document.error(f"{f'`{way.label}`' if way.keys else 'the file'} must hold {kind}", parent.start)
        source, way = source.get(key) or source, way.on(f".{key}", key, 0)
        if isinstance(key, int) or (present := parent.get(key)) is None:
            break
        parent = present
    return filled(document, wanted, Gap(way, source, parent, len(children(parent))))
