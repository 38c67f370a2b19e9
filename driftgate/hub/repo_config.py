"""What a member should have on GitHub: settings and rulesets from `repo-config/`, secrets from `spec/secrets.json`."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from driftgate.core.lazy import memoized
from driftgate.formats.schema import TEXT, TEXTS, list_of, map_of, record
from driftgate.hub.manifests import MANIFEST_SUFFIXES, Hub, HubError
from driftgate.hub.registry import Member

FOLDER = "repo-config"
SETTINGS = f"{FOLDER}/settings"

_REMARKS = ("$schema", "note")
_MAPPING = map_of({})
RULESET_DEFAULTS: dict[str, Any] = {"target": "branch", "enforcement": "active", "rules": []}
RULESET_SHAPE = record(
    name=TEXT,
    target=TEXT,
    enforcement=TEXT,
    conditions=_MAPPING,
    rules=list_of(record(("type",), type=TEXT, parameters=_MAPPING)),
    bypass_actors=list_of(_MAPPING),
)

SECRETS = "spec/secrets"
_MECHANISM = record(requires=TEXTS, forbids=TEXTS, stores=TEXTS, workflowNeeds=TEXTS)
_SCHEMA = record(
    baseline=_MECHANISM, mechanisms=map_of(_MECHANISM), targetMechanisms=map_of(TEXT), typeMechanisms=map_of(TEXT)
)
_TYPES_SCHEMA = record(types=map_of(record(requiredSecrets=TEXTS, forbiddenSecrets=TEXTS)))


class DeclaredRuleset(NamedTuple):
    path: str
    fields: Mapping[str, Any]  # only those that GitHub lets one write


@memoized
def read_expected_settings(hub: Hub) -> Mapping[str, Any] | None:
    settings = hub.manifest(SETTINGS, _MAPPING)
    return None if settings is None else {key: value for key, value in settings.items() if key not in _REMARKS}


def declared_rulesets(hub: Hub, member: Member) -> dict[str, DeclaredRuleset]:
    """By ruleset name. A file in the folder of the member's workflow model replaces its namesake above."""
    stems = _stems(hub, FOLDER) | _stems(hub, f"{FOLDER}/{member.entry['workflowModel']}")
    rulesets: dict[str, DeclaredRuleset] = {}
    for file_name, stem in sorted(stems.items()):
        if stem == SETTINGS or not _holds_rules(hub, stem):
            continue
        fields = {"name": file_name, **RULESET_DEFAULTS}
        ruleset = DeclaredRuleset(hub.manifest_path(stem) or stem, fields | hub.manifest(stem, RULESET_SHAPE))
        name = ruleset.fields["name"]
        if name in rulesets:
            raise HubError(f"the hub's {rulesets[name].path} and {ruleset.path} both declare the ruleset {name}")
        rulesets[name] = ruleset
    return rulesets


def _stems(hub: Hub, folder: str) -> dict[str, str]:
    """The path of each data file right in the folder, by its name, both without the suffix."""
    real = hub.tree.resolve(folder)
    names = [posixpath.basename(path) for path in hub.tree.entries if posixpath.dirname(path) == real]
    return {stem: f"{folder}/{stem}" for stem, suffix in map(posixpath.splitext, names) if suffix in MANIFEST_SUFFIXES}


def _holds_rules(hub: Hub, stem: str) -> bool:
    content = hub.manifest(stem, {})
    return isinstance(content, dict) and "rules" in content


class SecretPolicy(NamedTuple):
    """Names are in upper case, as GitHub stores them. Each maps to the declaration that asks for it."""

    required: dict[str, dict[str, str]]  # by store
    forbidden: dict[str, str]  # in every store
    exhaustive: bool  # the hub means to name every secret, so any other is unclaimed


@memoized
def read_secrets(hub: Hub) -> Mapping[str, Any] | None:
    secrets: Mapping[str, Any] | None = hub.manifest(SECRETS, _SCHEMA)
    return secrets


def claimed_mechanisms(hub: Hub, member: Member) -> dict[str, Mapping[str, list[str]]]:
    """By name: the baseline, that of each publish target, and that of each type that is not `lint-only`."""
    secrets = read_secrets(hub) or {}
    names = [secrets.get("targetMechanisms", {}).get(entry.get("target")) for entry in member.entry.get("publish", ())]
    names += [secrets.get("typeMechanisms", {}).get(name) for name in member.built_types]
    claimed = {name: secrets.get("mechanisms", {}).get(name, {}) for name in names if name}
    return {"baseline": secrets.get("baseline", {}), **claimed}


def unclaimed_type_mechanisms(hub: Hub, member: Member) -> set[str]:
    secrets = read_secrets(hub) or {}
    return set(secrets.get("typeMechanisms", {}).values()) - set(claimed_mechanisms(hub, member))


def secret_policy(hub: Hub, member: Member) -> SecretPolicy:
    policy = SecretPolicy({}, {}, read_secrets(hub) is not None)
    for source, declaration in _declarations(hub, member):
        for store in declaration.get("stores") or ["actions"]:
            for name in declaration.get("requires", ()):
                policy.required.setdefault(store.lower(), {}).setdefault(name.upper(), source)
        for name in declaration.get("forbids", ()):
            policy.forbidden.setdefault(name.upper(), source)
    return policy


def _declarations(hub: Hub, member: Member) -> Iterator[tuple[str, Mapping[str, list[str]]]]:
    """Everything that names secrets for a member, in the shape of a mechanism."""
    for name, mechanism in claimed_mechanisms(hub, member).items():
        yield f"{name} in the hub's {hub.manifest_path(SECRETS)}", mechanism
    yield "this repository's entry in the hub's registry", {"requires": member.entry.get("requiredSecrets", [])}
    for name in member.built_types:
        declared = _read_types(hub).get(name, {})
        names = {"requires": declared.get("requiredSecrets", []), "forbids": declared.get("forbiddenSecrets", [])}
        yield f"the hub's project type {name}", names


@memoized
def _read_types(hub: Hub) -> Mapping[str, Any]:
    types: Mapping[str, Any] = (hub.manifest("spec/project-types", _TYPES_SCHEMA) or {}).get("types", {})
    return types
