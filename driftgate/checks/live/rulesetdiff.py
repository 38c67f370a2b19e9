"""How a ruleset on GitHub differs from its declaration. Order and what the server fills in do not count."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from driftgate.checks.live import gh
from driftgate.checks.live.values import blank, is_left_to_others, pair_off, same, shown
from driftgate.core.errors import did_you_mean
from driftgate.repo.live import Fields, Unseen, withheld

# GitHub refuses a rule that has parameters and lacks one of these.
_REQUIRED: dict[str, dict[str, Any]] = {
    "pull_request": {
        "dismiss_stale_reviews_on_push": False,
        "require_code_owner_review": False,
        "require_last_push_approval": False,
        "required_approving_review_count": 0,
        "required_review_thread_resolution": False,
    },
    "required_status_checks": {"required_status_checks": [], "strict_required_status_checks_policy": False},
}
_PATTERN_RULES = ("branch_name", "tag_name", "commit_message", "commit_author_email", "committer_email")
_OPTIONAL: dict[str, dict[str, Any]] = {
    "pull_request": {
        "allowed_merge_methods": ["merge", "rebase", "squash"],
        "dismissal_restriction": {},
        "required_reviewers": [],
    },
    "required_status_checks": {"do_not_enforce_on_create": False},
    "workflows": {"do_not_enforce_on_create": False},
    "copilot_code_review": {"review_draft_pull_requests": False, "review_on_push": False},
    **{f"{name}_pattern": {"negate": False} for name in _PATTERN_RULES},
}
# It refuses these too, but they have no default to compare with. None is for one that only a person can supply.
_STARTING: dict[str, dict[str, Any]] = {
    "merge_queue": {
        "check_response_timeout_minutes": 60,
        "grouping_strategy": "ALLGREEN",
        "max_entries_to_build": 5,
        "max_entries_to_merge": 5,
        "merge_method": "MERGE",
        "min_entries_to_merge": 1,
        "min_entries_to_merge_wait_minutes": 5,
    },
    "update": {"update_allows_fetch_and_merge": False},
    "required_deployments": {"required_deployment_environments": []},
    "workflows": {"workflows": []},
    **{f"{name}_pattern": {"operator": None, "pattern": None} for name in _PATTERN_RULES},
}
_FORKS_ONLY = "update_allows_fetch_and_merge"  # GitHub may drop it from any other repository's answer
_ACTORS_WITHOUT_ID = ("OrganizationAdmin", "EnterpriseOwner", "DeployKey")


class Difference(NamedTuple):
    where: tuple[str, ...]  # a field; a rule; or a rule and its parameter
    statement: str
    change: str | None  # the jq filter that repairs it; None where the declaration says too little


class HiddenPart(NamedTuple):
    where: tuple[str, ...]
    unseen: Unseen


def differences(declared: Fields, live: Fields, *, inherited: bool = False) -> Iterator[Difference | HiddenPart]:
    """How one ruleset on GitHub differs from its declaration."""
    for key in "target", "enforcement":
        actual = live.get(key, "branch" if key == "target" else None)
        if actual != declared[key]:
            yield _unequal((key,), key, declared[key], actual, f".{key} = {gh.literal(declared[key])}")
    if "conditions" in declared:
        yield from _conditions(declared["conditions"], live.get("conditions") or {}, inherited)
    if "bypass_actors" in declared:
        yield from _bypass_list(declared["bypass_actors"], live.get("bypass_actors"))
    if "rules" in live:
        yield from _rules(declared["rules"], live["rules"] or [])
    else:
        yield HiddenPart((), withheld("GitHub's answer leaves out the rules", "Administration: read"))


def _unequal(where: tuple[str, ...], what: str, expected: Any, actual: Any, change: str | None) -> Difference:
    return Difference(where, f"{what} is {shown(actual)}, expected {shown(expected)}", change)


def _conditions(declared: Fields, live: Fields, inherited: bool) -> Iterator[Difference]:
    change = f".conditions = {gh.literal(declared)}"
    # An inherited ruleset also says which repositories it covers, and evidently it covers this one.
    for kind in ["ref_name"] if inherited else sorted({*declared, *live}):
        expected, actual = declared.get(kind) or {}, live.get(kind) or {}
        if isinstance(expected, dict) and isinstance(actual, dict):
            pairs = {(kind, key): (expected.get(key, []), actual.get(key, [])) for key in sorted({*expected, *actual})}
            for keys, (wanted, present) in pairs.items():
                if not same(wanted, present):
                    yield _unequal(("conditions", *keys), f"the condition {'.'.join(keys)}", wanted, present, change)
        elif not same(expected, actual):
            yield _unequal(("conditions", kind), f"the condition {kind}", expected, actual, change)


def _bypass_list(declared: list[Fields], live: list[Fields] | None) -> Iterator[Difference | HiddenPart]:
    where = ("bypass_actors",)
    if live is None:
        yield HiddenPart(
            where, withheld("GitHub hides the bypass list from this token", "Administration: read and write")
        )
        return
    expected, actual = [_actor(actor) for actor in declared], [_actor(actor) for actor in live]
    if not same(expected, actual):
        yield _unequal(where, "bypass_actors", expected, actual, f".bypass_actors = {gh.literal(declared)}")


def _actor(actor: Fields) -> Fields:
    identity = {"actor_type": actor.get("actor_type"), "bypass_mode": actor.get("bypass_mode") or "always"}
    return identity if identity["actor_type"] in _ACTORS_WITHOUT_ID else {**identity, "actor_id": actor.get("actor_id")}


def _rules(declared: list[Fields], live: list[Fields]) -> Iterator[Difference | HiddenPart]:
    expected_by_type, actual_by_type = _by_type(declared), _by_type(live)
    for kind in sorted({*expected_by_type, *actual_by_type}):
        expected = [rule.get("parameters") or {} for rule in expected_by_type[kind]]
        actual = [rule.get("parameters") or {} for rule in actual_by_type[kind]]
        wanted = writable(expected_by_type[kind], actual[0] if len(actual) == 1 else {})
        change = None if wanted is None else f".rules |= map(select(.type != {gh.literal(kind)}))"
        if change and wanted:
            change += f" + {gh.literal(wanted)}"
        if not actual:
            yield Difference((kind,), f"the rule {kind} is missing", change)
        elif not expected:
            yield Difference((kind,), f"the rule {kind} is on, and is not declared", change)
        elif len(expected) == len(actual) == 1:
            yield from _parameters(kind, expected[0], actual[0], change)
        elif not pair_off(expected, actual, partial(_parameters, kind, change=None)):
            yield _unequal((kind,), f"the set of {kind} rules", expected, actual, change)


def _by_type(rules: list[Fields]) -> defaultdict[str, list[Fields]]:
    by_type = defaultdict(list)
    for rule in rules:
        by_type[rule["type"]].append(rule)
    return by_type


def _parameters(kind: str, declared: Fields, live: Fields, change: str | None) -> Iterator[Difference | HiddenPart]:
    """A parameter that is neither declared nor has a known default is the server's own business."""
    defaults = _REQUIRED.get(kind, {}) | _OPTIONAL.get(kind, {})
    actual = defaults | {key: value for key, value in live.items() if value is not None}
    for key, expected in sorted({**defaults, **declared}.items()):
        if is_left_to_others(expected):
            continue
        if key in actual:
            if not same(expected, _without_additions(actual[key], expected)):
                yield _unequal((kind, key), f"{kind}.{key}", expected, actual[key], change)
        elif not blank(expected) and key != _FORKS_ONLY:
            reason = f"GitHub's answer has no such parameter{did_you_mean(key, actual, 0.85)}"
            yield HiddenPart((kind, key), Unseen(reason, "Metadata: read", "correct its name in the hub, or remove it"))


def _without_additions(actual: Any, expected: Any) -> Any:
    """Drops from a list's members the keys that no declared member has, since GitHub adds fields over time."""
    if not (isinstance(actual, list) and isinstance(expected, list)):
        return actual
    if not all(isinstance(member, dict) for member in [*actual, *expected]):
        return actual
    # These two narrow or redirect what is required, so leaving one out is a declaration too.
    known = {"integration_id", "ref"}.union(*expected)
    return [{key: value for key, value in member.items() if key in known} for member in actual]


def writable(rules: list[Fields], present: Fields) -> list[Fields] | None:
    """Declared rules as GitHub accepts them. A parameter that it needs, and that is not declared, stays as it is."""
    completed = []
    for rule in rules:
        needed = {key: present.get(key, value) for key, value in _STARTING.get(rule["type"], {}).items()}
        parameters = _REQUIRED.get(rule["type"], {}) | needed | rule.get("parameters", {})
        parameters |= {key: present.get(key, []) for key, value in parameters.items() if is_left_to_others(value)}
        if "parameters" in rule and None in parameters.values():
            return None
        completed.append({**rule, "parameters": parameters} if "parameters" in rule else rule)
    return completed
