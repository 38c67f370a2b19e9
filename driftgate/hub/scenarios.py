"""`spec/scenarios.json`: events, and the jobs that a member should run for each."""

from collections.abc import Mapping
from typing import Any

from driftgate.formats.schema import TEXT, TEXTS, described, list_of, map_of, record
from driftgate.hub.manifests import WORDS, Hub
from driftgate.hub.registry import Member

SCENARIOS = "spec/scenarios"

_OUTCOME = {**TEXT, "enum": ("runs", "skips")}
SCENARIO = record(
    ("id", "event", "expect"),
    id=described("The scenario's name.", TEXT),
    note=described("Free text.", TEXT),
    event=described("The event, such as `push`.", TEXT),
    type=described("The activity type. Default for a pull request: `opened`.", TEXT),
    branch=described("The branch. For a pull request, its head.", TEXT),
    tag=described("The tag.", TEXT),
    base=described("A pull request's base branch.", TEXT),
    actor=described("Who causes the event.", TEXT),
    inputs=described("The inputs of a dispatch.", map_of({})),
    paths=described("The files that the event changes.", TEXTS),
    given=described("Any other value, by its path, such as `vars.CHANNEL`.", map_of({})),
    failing=described("Jobs that fail. Every other job that runs succeeds.", TEXTS),
    expect=described(
        "`runs` or `skips`, by workflow file and job id.",
        map_of({**_OUTCOME, "type": ["string", "object"], "additionalProperties": _OUTCOME}),
    ),
)
_SCHEMA = record(scenarios=list_of({**SCENARIO, "properties": {**SCENARIO["properties"], "appliesTo": WORDS}}))


def declared_scenarios(hub: Hub, member: Member) -> list[Mapping[str, Any]]:
    manifest = hub.manifest(SCENARIOS, _SCHEMA) or {}
    return [scenario for scenario in manifest.get("scenarios", ()) if member.governed_by(scenario)]
