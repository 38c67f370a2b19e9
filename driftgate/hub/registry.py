"""`registry/repos.json`: who the hub's members are, and which selectors each one has."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from driftgate.core.lazy import memoized
from driftgate.formats.schema import FLAG, TEXT, TEXTS, list_of, map_of, record
from driftgate.hub.manifests import Hub, as_words
from driftgate.repo.git import slug_of

REGISTRY = "registry/repos"
WORKING_BRANCH = "develop"  # the one that `hasDevelop` speaks of

MODELS = ("workflowModel", "releaseTrigger", "consumerModel")  # their values are selectors too
DEFAULTS = {"groundTruthBranch": "main", "workflowModel": "release", "releaseTrigger": "two-phase"}
_INHERITED = dict.fromkeys([*DEFAULTS, "consumerModel", "lineEndings"], TEXT)
_ENTRY = record(
    ("name",),
    **dict.fromkeys(["name", "url", "description", "status", "exclusionReason"], TEXT),
    **dict.fromkeys(["types", "requiredSecrets", "driftNotes"], TEXTS),
    **_INHERITED,
    classificationPending=FLAG,
    hasDevelop=FLAG,
    profiles=map_of(TEXT),
    vars=map_of(TEXT),
    publish=list_of(record(target=TEXT, mechanism=TEXT)),
)
_SCHEMA = record(owner=TEXT, defaults=record(**_INHERITED, vars=map_of(TEXT)), repos=list_of(_ENTRY))


class Member(NamedTuple):
    name: str
    listed: bool
    entry: Mapping[str, Any]  # the registry's entry, over its defaults
    owner: str = ""

    @property
    def variables(self) -> dict[str, str]:
        """What `{{ repo.KEY }}` stands for."""
        owner = {"owner": self.owner} if self.owner else {}
        return {"name": self.name.rpartition("/")[2], **owner, **self.entry.get("vars", {})}

    @property
    def types(self) -> list[str]:
        return list(self.entry.get("types", ()))

    @property
    def built_types(self) -> list[str]:
        return [name for name in self.types if self.entry.get("profiles", {}).get(name) != "lint-only"]

    @property
    def unclassified(self) -> bool:
        return not self.listed or self.entry.get("status") == "backlog" or bool(self.entry.get("classificationPending"))

    @property
    def selectors(self) -> frozenset[str]:
        models = (self.entry.get(key) for key in MODELS)
        return frozenset([*self.types, *filter(None, models)])

    def governed_by(self, declaration: Mapping[str, Any]) -> bool:
        """Whether a declaration's `appliesTo` takes in this repository."""
        words = as_words(declaration.get("appliesTo", "*"))
        return "*" in words or not self.selectors.isdisjoint(words)


@memoized
def read_registry(hub: Hub) -> Mapping[str, Any] | None:
    registry: Mapping[str, Any] | None = hub.manifest(REGISTRY, _SCHEMA)
    return registry


def registry_defaults(hub: Hub) -> dict[str, Any]:
    return {**DEFAULTS, **(read_registry(hub) or {}).get("defaults", {})}


def find_member(hub: Hub, name: str) -> Member:
    """The entry for `name` or `owner/name`. An unlisted repository gets the defaults and no types."""
    registry = read_registry(hub) or {}
    defaults = registry_defaults(hub)
    owner, _, short = name.rpartition("/")
    owner = registry.get("owner") or owner  # before `origin`, which may be a fork
    for wanted in name.casefold(), short.casefold():
        for entry in registry.get("repos", ()):
            if entry["name"].casefold() == wanted:
                variables = {"vars": defaults.get("vars", {}) | entry.get("vars", {})}
                stated = (slug_of(entry.get("url", "")) or entry["name"]).rpartition("/")[0]
                return Member(entry["name"], True, defaults | entry | variables, stated or owner)
    return Member(short, False, defaults, owner)
