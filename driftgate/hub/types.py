"""`spec/project-types.json`: the hub's project types and cross-cutting dimensions, and the checks that each lists."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from driftgate.core.lazy import memoized
from driftgate.formats.schema import TEXT, TEXTS, list_of, map_of, record
from driftgate.hub.manifests import WORDS, Hub, as_words
from driftgate.hub.registry import Member

TYPES = "spec/project-types"

_CHECK = {**record(("id",), id=TEXT, minProfile=TEXT, **{"assert": TEXT}), "additionalProperties": {}}
_TYPE = record(detect=WORDS, profiles=TEXTS, requiredFiles=TEXTS, appliesTo=WORDS, checks=list_of(_CHECK))
_SCHEMA = record(types=map_of(_TYPE), crossCutting=map_of(_TYPE))


class ListedCheck(NamedTuple):
    id: str  # without `hub.`
    asserts: str
    min_profile: str
    written: Mapping[str, Any]  # the whole entry, which may define the check as well


class ProjectType(NamedTuple):
    """A cross-cutting dimension has the same shape."""

    name: str
    detect: list[str]
    profiles: list[str]
    required_files: list[str]
    applies_to: list[str]
    checks: list[ListedCheck]


class Listing(NamedTuple):
    check: ListedCheck
    kind: str  # the type or dimension that lists it
    inapplicable: str  # why it is not asked of this member; empty if it is


def project_types(hub: Hub) -> dict[str, ProjectType]:
    return _section(hub, "types")


def cross_cutting(hub: Hub) -> dict[str, ProjectType]:
    return _section(hub, "crossCutting")


def listed_ids(hub: Hub) -> set[str]:
    """Every check id that the manifest has, whichever type lists it."""
    return {check.id for kind in (*project_types(hub).values(), *cross_cutting(hub).values()) for check in kind.checks}


def listings(hub: Hub, member: Member) -> Iterator[Listing]:
    kinds = [(kind, kind.name in member.types) for kind in project_types(hub).values()]
    kinds += [(kind, member.governed_by({"appliesTo": kind.applies_to})) for kind in cross_cutting(hub).values()]
    for kind, applies in kinds:
        for check in kind.checks:
            reason = "" if applies else f"the registry does not put this repository under {kind.name}"
            if check.min_profile == "build" and member.entry.get("profiles", {}).get(kind.name) == "lint-only":
                reason = f"the registry's profile for {kind.name} is lint-only"
            yield Listing(check, kind.name, reason)


@memoized
def _read(hub: Hub) -> Mapping[str, Any]:
    return hub.manifest(TYPES, _SCHEMA) or {}


def _section(hub: Hub, key: str) -> dict[str, ProjectType]:
    return {name: _project_type(name, entry) for name, entry in _read(hub).get(key, {}).items()}


def _project_type(name: str, entry: Mapping[str, Any]) -> ProjectType:
    return ProjectType(
        name,
        detect=as_words(entry.get("detect")),
        profiles=entry.get("profiles", []),
        required_files=entry.get("requiredFiles", []),
        applies_to=as_words(entry.get("appliesTo", "*")),
        checks=[ListedCheck(c["id"], c.get("assert", ""), c.get("minProfile", ""), c) for c in entry.get("checks", ())],
    )


DECIDING = ("letter", "intent", "covered-by")
