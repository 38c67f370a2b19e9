"""`spec/host-tools.json`, with a repository's own `host-tools.json` laid over it."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from packaging.version import Version

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.formats import schema
from driftgate.formats.data import parse_data
from driftgate.formats.schema import FLAG, TEXT, TEXTS, list_of, map_of, record
from driftgate.hub.manifests import Hub, manifest_file
from driftgate.repo.tree import Tree

HOST_TOOLS = "spec/host-tools"
VERSION = regex(r"[0-9]{1,20}(?:\.[0-9]{1,20})*")

_TOOL = record(
    ("name",),
    name=TEXT,
    required=FLAG,
    probes=list_of(TEXTS),
    pattern={"type": "string", "format": "regex"},
    minimum=TEXT,
    why=TEXT,
    remedy={**map_of(TEXT), "type": ["string", "object"]},
)
_SCHEMA = record(tools=list_of(_TOOL))


class Tool(NamedTuple):
    name: str
    required: bool = True
    probes: tuple[tuple[str, ...], ...] = ()
    pattern: str = ""
    minimum: str = ""
    why: str = ""
    remedy: Mapping[str, str] | str = ""  # by system, or one for all
    from_repo: bool = False  # the repository wrote the probes, so they run only on request


class Toolset(NamedTuple):
    tools: list[Tool]
    refused: list[str]  # each way in which the repository tried to loosen what the hub asks


def read_toolset(hub: Hub | None, tree: Tree, warn: Callable[[str], None], *, trust_hub: bool) -> Toolset:
    tools: dict[str, Tool] = {}
    if hub:
        declared = _entries(hub.manifest(HOST_TOOLS, _SCHEMA), f"the hub's {hub.manifest_path(HOST_TOOLS)}")
        tools = {key: Tool(**entry, from_repo=not trust_hub) for key, entry in declared.items()}
    refused: list[str] = []
    if path := manifest_file(tree, "host-tools"):
        document = tree.document(path)
        root = parse_data(document)
        own = None if root.value is None else schema.read(document, root, _SCHEMA, warn)
        for key, entry in _entries(own, path).items():
            if key in tools:
                refused += [f"{path}: {fault}" for fault in _loosenings(tools[key], entry)]
                tools[key] = _tightened(tools[key], entry)
            else:
                tools[key] = Tool(**entry, from_repo=True)
    return Toolset(list(tools.values()), refused)


def _entries(manifest: Mapping[str, Any] | None, where: str) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for entry in (manifest or {}).get("tools", ()):
        name = entry["name"]
        if name.casefold() in entries:
            raise DriftgateError(f"{where}: {name} is listed twice")
        if "minimum" in entry and not VERSION.fullmatch(entry["minimum"]):
            raise DriftgateError(f"{where}: the minimum of {name} must be like 2.47.0, not {entry['minimum']}")
        if "pattern" in entry and not re.compile(entry["pattern"]).groups:
            raise DriftgateError(f"{where}: the pattern of {name} needs a group around the version")
        if "probes" in entry:
            if not all(probe and probe[0] for probe in entry["probes"]):
                raise DriftgateError(f"{where}: a probe of {name} names no program")
            entry["probes"] = tuple(map(tuple, entry["probes"]))
        entries[name.casefold()] = entry
    return entries


def _loosenings(tool: Tool, own: Mapping[str, Any]) -> list[str]:
    faults = []
    if tool.minimum and Version(own.get("minimum", tool.minimum)) < Version(tool.minimum):
        faults.append(f"the floor of {tool.name} cannot be lowered from {tool.minimum} to {own['minimum']}")
    if tool.required and own.get("required") is False:
        faults.append(f"{tool.name} cannot be made optional")
    for key, value in ("probes", tool.probes), ("pattern", tool.pattern):
        if own.get(key, value) != value:
            faults.append(f"the {key} of {tool.name} cannot be replaced")
    return faults


def _tightened(tool: Tool, own: Mapping[str, Any]) -> Tool:
    if Version(own.get("minimum", "0")) > Version(tool.minimum or "0"):
        tool = tool._replace(minimum=own["minimum"], why=own.get("why", "this repository raises the floor"))
    return tool._replace(
        required=tool.required or own.get("required", False), remedy=tool.remedy or own.get("remedy", "")
    )
