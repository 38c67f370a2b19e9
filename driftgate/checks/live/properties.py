"""The repository's values of its organization's custom properties."""

from collections.abc import Iterator
from typing import Any

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, open_record
from driftgate.checks.live.resource import Part, Resource, audit
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.formats.schema import TEXT, or_null
from driftgate.inputs import Repo
from driftgate.repo.endpoints import PROPERTIES
from driftgate.repo.live import Fields, LiveState, Unseen


def _values(live: LiveState) -> dict[str, Any] | Unseen:
    answer = live.read(PROPERTIES) if live.in_organization else []
    if isinstance(answer, Unseen):
        return answer
    return {each["property_name"]: each["value"] for each in answer if each.get("value") is not None}


def _read(live: LiveState, name: str) -> Fields | Unseen:
    values = _values(live)
    return values if isinstance(values, Unseen) else {"value": values.get(name)}


def _normal(live: LiveState, fields: Fields) -> Fields:
    """GitHub keeps `true` and `false` as text."""
    value = fields.get("value")
    return {**fields, "value": str(value).lower()} if isinstance(value, bool) else fields


def _repair(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
    body = {"properties": [{"property_name": name, "value": wanted["value"]}]}
    return [gh.send(live, "PATCH", gh.path(live, PROPERTIES), body)] if live.in_organization else []


PROPERTY = Resource(
    "live.property",
    "custom property",
    "custom_properties",
    open_record(("name", "value"), name=TEXT, value=or_null({"type": ["string", "boolean", "array"], "items": TEXT})),
    (Part(("value",), _read, _repair),),
    names=_values,
    normal=_normal,
    of_one_repository=True,
)


@check(
    "live.property",
    level="defect",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    bad={
        ".github/settings.yml": "custom_properties:\n  - {name: tier, value: production}\n",
        "github:properties": "tier: sandbox\n",
    },
    good={"github:properties": "tier: production\n"},
)
def properties(repo: Repo) -> Iterator[Finding]:
    """A custom property on GitHub differs from its declaration.

    An organization's rulesets choose repositories by these values, so a change can take one out from under its rules.

    Applies: `.github/settings.yml` has `custom_properties`, or the hub has a `repo-config/custom_properties.json`.
    """
    return audit(repo, PROPERTY)
