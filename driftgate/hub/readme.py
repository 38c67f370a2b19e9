"""`spec/readme-sections.json` and `spec/third-party-tools.json`: the shape of a member's README."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from driftgate.core.lazy import memoized
from driftgate.formats.schema import FLAG, TEXT, TEXTS, list_of, record
from driftgate.hub.manifests import WORDS, Hub
from driftgate.hub.registry import Member, read_registry

README_MODEL = "spec/readme-sections"
TOOLS = "spec/third-party-tools"

Declaration = Mapping[str, Any]

_SECTION = record(
    ("name",),
    name=TEXT,
    ordinal={"type": "number"},
    required={"type": "string", "enum": ("always", "public", "optional")},
    subsections=TEXTS,
    retiredNames=TEXTS,
    notApplicableTo=WORDS,
    last=FLAG,
)
_SHIELD = record(
    ("match",), **dict.fromkeys(["label", "match", "requireQuery", "forbidQuery", "in"], TEXT), exclusive=FLAG
)
_TRIGGER = record(("kind",), kind={"type": "string", "enum": ("always", "publish")}, target=TEXT)
_LINK_KIND = {"type": "string", "enum": ("anchor", "shield", "distribution", "local", "external")}
_CANONICAL = record(
    ("name",), name=TEXT, repoPath=TEXT, prefix=FLAG, match={"type": "string", "format": "regex"}, perTarget=FLAG
)
_MODEL = record(
    sections=list_of(_SECTION),
    shieldClasses=list_of(record(name=TEXT, trigger=_TRIGGER, shields=list_of(_SHIELD))),
    deprecatedShields=list_of(record(("match",), match=TEXT, label=TEXT, reason=TEXT)),
    directiveComments=TEXTS,
    linkGroups=list_of(record(("name", "holds"), name=TEXT, holds=_LINK_KIND)),
    linkNaming=list_of(record(("kind",), kind=_LINK_KIND, suffix=TEXT)),
    canonicalLinks=list_of(_CANONICAL),
    distribution=record(urlPrefixes=TEXTS),
)
_TOOLS = record(tools=list_of(record(("name",), name=TEXT, link=TEXT, description=TEXT)))


@memoized
def read_model(hub: Hub) -> Declaration:
    return hub.manifest(README_MODEL, _MODEL) or {}


@memoized
def read_tools(hub: Hub) -> dict[str, Declaration]:
    """By name, in lower case."""
    return {tool["name"].casefold(): tool for tool in (hub.manifest(TOOLS, _TOOLS) or {}).get("tools", ())}


def publish_targets(member: Member) -> set[str]:
    return {entry["target"] for entry in member.entry.get("publish", ()) if "target" in entry}


def required_shields(hub: Hub, member: Member) -> list[Declaration]:
    """Classes add up, and a shield that two of them name counts once."""
    targets = publish_targets(member)
    shields = {}
    for shield_class in read_model(hub).get("shieldClasses", ()):
        trigger = shield_class.get("trigger", {"kind": "always"})
        if trigger["kind"] == "always" or trigger.get("target") in targets:
            shields.update({frozenset(shield.items()): shield for shield in shield_class.get("shields", ())})
    return list(shields.values())


def member_slug(hub: Hub, member: Member, known_as: str) -> str | None:
    """`owner/name`. The registry comes first, so that a fork's README is judged as the original's is."""
    try:
        path: str = urlsplit(member.entry.get("url", "")).path.strip("/").removesuffix(".git")
    except ValueError:
        path = ""
    if path.count("/") == 1 and ":" not in path:
        return path
    if "/" in member.name:
        return member.name
    owner = (read_registry(hub) or {}).get("owner")
    if "/" in known_as and not (owner and member.listed):
        return known_as
    return f"{owner}/{member.name}" if owner else None
