"""The status checks that rulesets require, from the hub and from GitHub."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.formats.data import dig
from driftgate.formats.globs import matches
from driftgate.hub.repo_config import declared_rulesets
from driftgate.inputs import Repo
from driftgate.repo.live import Unseen

ACTIONS_APP = 15368  # GitHub Actions' integration id

Fields = Mapping[str, Any]


class Demand(NamedTuple):
    context: str
    source: str  # the ruleset, in words
    branch: str  # or a pattern
    from_actions: bool  # otherwise any app may report it


class Demands(NamedTuple):
    checks: list[Demand]
    unseen: list[Unavailable]
    foreign_workflows: bool  # a ruleset runs workflows of another repository here
    default_branch: str | None


def demands_of(repo: Repo) -> Demands:
    rulesets: list[tuple[str, Fields]] = []
    unseen: list[Unavailable] = []
    default = None
    try:
        declared = declared_rulesets(repo.hub, repo.member)
        rulesets += [(f"the hub's {ruleset.path}", ruleset.fields) for ruleset in declared.values()]
        default = repo.member.entry["groundTruthBranch"]
    except NotApplicable:
        pass
    except Unavailable as error:
        unseen.append(error)
    try:
        live = repo.live
    except Unavailable:
        pass
    else:
        default = live.fields.get("default_branch", default)
        for ruleset in [live.rulesets] if isinstance(live.rulesets, Unseen) else live.rulesets:
            fields = ruleset if isinstance(ruleset, Unseen) else ruleset.fields
            if isinstance(fields, Unseen):
                unseen.append(Unavailable(f"a ruleset could not be read: {fields.reason}", fields.remedy))
            else:
                rulesets.append((f"the ruleset {fields.get('name')} on GitHub", fields))
    active = [(source, fields) for source, fields in rulesets if _guards_branches(fields)]
    checks = [demand for source, fields in active for demand in _demands(source, fields, default)]
    return Demands(checks, unseen, any(_rules(fields, "workflows") for _, fields in active), default)


def _guards_branches(fields: Fields) -> bool:
    return fields.get("enforcement") == "active" and fields.get("target", "branch") == "branch"


def _rules(fields: Fields, kind: str) -> list[Any]:
    return [rule for rule in _listed(fields, "rules") if isinstance(rule, dict) and rule.get("type") == kind]


def _listed(data: Any, *keys: str) -> list[Any]:
    value = dig(data, *keys)
    return value if isinstance(value, list) else []


def _demands(source: str, fields: Fields, default: str | None) -> Iterator[Demand]:
    for rule in _rules(fields, "required_status_checks"):
        for check in _listed(rule, "parameters", "required_status_checks"):
            if isinstance(check, dict) and "context" in check and check.get("integration_id") in (None, ACTIONS_APP):
                pinned = check.get("integration_id") == ACTIONS_APP
                yield from (Demand(str(check["context"]), source, name, pinned) for name in _branches(fields, default))


def _branches(fields: Fields, default: str | None) -> Iterator[str]:
    def patterns(key: str) -> list[str]:
        special = {"~ALL": "**", "~DEFAULT_BRANCH": default or "*"}
        written = map(str, _listed(fields, "conditions", "ref_name", key))
        return [special.get(pattern, pattern.removeprefix("refs/heads/")) for pattern in written]

    excluded = patterns("exclude")
    for pattern in patterns("include"):
        names = [default, pattern] if default and matches(pattern, default) else [pattern]
        yield from (name for name in dict.fromkeys(names) if not any(matches(other, name) for other in excluded))
