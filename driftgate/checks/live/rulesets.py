"""The repository's rulesets against those in `repo-config/`. Order and what the server fills in do not count."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.checks.live import OWN_HUB, gh
from driftgate.checks.live.values import blank, same, shown, subject_of
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing
from driftgate.formats.schema import TEXTS, described
from driftgate.hub.repo_config import DeclaredRuleset, declared_rulesets
from driftgate.inputs import Repo
from driftgate.repo.live import Fields, LiveState, Ruleset, Unseen, not_seen, withheld

_CHECK = "live.ruleset"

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
_FORKS_ONLY = "update_allows_fetch_and_merge"  # GitHub may drop it from any other repository's answer
_ACTORS_WITHOUT_ID = ("OrganizationAdmin", "EnterpriseOwner", "DeployKey")


class Difference(NamedTuple):
    where: tuple[str, ...]  # a field; a rule; or a rule and its parameter
    statement: str
    change: str  # the jq filter that repairs it


class HiddenPart(NamedTuple):
    where: tuple[str, ...]
    unseen: Unseen


@check(
    "live.ruleset",
    level="defect",
    reads=OWN_HUB,
    needs=("hub", "live"),
    options={"live.extra-rulesets": described("Rulesets that may exist though the hub does not name them.", TEXTS)},
    bad={
        "hub:repo-config/main.json": '{"name": "main", "rules": [{"type": "deletion"}]}\n',
        "github:rulesets": "- {name: main, enforcement: disabled, rules: [{type: deletion}]}\n",
    },
    good={"github:rulesets": "- {name: main, enforcement: active, rules: [{type: deletion}]}\n"},
)
def rulesets(repo: Repo) -> Iterator[Finding]:
    """A ruleset on GitHub is missing, stray or differs from the hub's.

    A rule that was loosened for one merge and never restored leaves the branch unprotected.

    Applies: The hub's `repo-config/` holds a ruleset. Needs `--live`.
    """
    declared = declared_rulesets(repo.hub, repo.member)
    if not declared:
        raise NotApplicable("the hub declares no rulesets")
    live = repo.live
    if isinstance(live.rulesets, Unseen):
        yield not_seen(_CHECK, "", "the rulesets", live.rulesets)
        return
    own: dict[str, list[Ruleset]] = {}
    inherited: dict[str, list[Ruleset]] = {}
    for ruleset in live.rulesets:
        (inherited if ruleset.inherited_from else own).setdefault(ruleset.name, []).append(ruleset)
    for name, expected in declared.items():
        candidates = own.get(name) or inherited.get(name)
        if not candidates:
            message, remedy = f"the ruleset {name} is missing", f"run `{_create(live, expected)}`"
            yield found(_CHECK, Place(), name, message, evidence=_source(expected), remedy=remedy)
        elif len(candidates) > 1:
            yield _duplicated(live, candidates, expected)
        else:
            yield from _compare(live, candidates[0], expected)
    for name in sorted(own.keys() - declared.keys() - set(repo.config.options("live").get("extra-rulesets", ()))):
        yield _stray(live, own[name])


def _compare(live: LiveState, ruleset: Ruleset, expected: DeclaredRuleset) -> Iterator[Finding]:
    title = f"ruleset {ruleset.name}" + (f" (from {ruleset.inherited_from})" if ruleset.inherited_from else "")
    if isinstance(ruleset.fields, Unseen):
        yield not_seen(_CHECK, ruleset.name, title, ruleset.fields)
        return
    for difference in differences(expected.fields, ruleset.fields, inherited=bool(ruleset.inherited_from)):
        subject = subject_of(ruleset.name, *difference.where)
        if isinstance(difference, HiddenPart):
            what = f"{title}: {'.'.join(difference.where)}" if difference.where else title
            yield not_seen(_CHECK, subject, what, difference.unseen)
            continue
        if ruleset.inherited_from:
            remedy = _change_or_create(live, ruleset, expected)
        else:
            remedy = f"run `{gh.edit_ruleset(live, ruleset.id, ruleset.fields, difference.change)}`"
        message = f"{title}: {difference.statement}"
        yield found(_CHECK, Place(), subject, message, evidence=_source(expected), remedy=remedy)


def _duplicated(live: LiveState, namesakes: list[Ruleset], expected: DeclaredRuleset) -> Finding:
    newest = namesakes[-1]
    message = f"{len(namesakes)} rulesets are named {newest.name}, so none of them was compared"
    if newest.inherited_from:
        remedy = _change_or_create(live, newest, expected)
    else:
        remedy = f"keep one, and rename or delete the rest; `{_delete(live, newest)}` deletes the newest"
    return found(_CHECK, Place(), newest.name, message, evidence=_ids(namesakes), remedy=remedy, level="drift")


def _stray(live: LiveState, namesakes: list[Ruleset]) -> Finding:
    name = namesakes[0].name
    deletions = " && ".join(_delete(live, ruleset) for ruleset in namesakes)
    remedy = f"list it under `live.extra-rulesets` in .driftgate.yml, or run `{deletions}`"
    message = f"the ruleset {name} is not declared by the hub"
    return found(_CHECK, Place(), name, message, evidence=_ids(namesakes), remedy=remedy, level="drift")


def _change_or_create(live: LiveState, ruleset: Ruleset, expected: DeclaredRuleset) -> str:
    """No command edits an inherited ruleset, because other repositories depend on it."""
    create = _create(live, expected)
    return f"change it in the settings of {ruleset.inherited_from}, or give this repository its own with `{create}`"


def _create(live: LiveState, expected: DeclaredRuleset) -> str:
    body = {**expected.fields, "rules": [_writable(rule) for rule in expected.fields["rules"]]}
    return gh.send(live, "POST", gh.endpoint("repos", live.slug, "rulesets"), body)


def _delete(live: LiveState, ruleset: Ruleset) -> str:
    return gh.delete(live, "repos", live.slug, "rulesets", ruleset.id)


def _source(expected: DeclaredRuleset) -> str:
    return f"compared with the hub's {expected.path}"


def _ids(namesakes: list[Ruleset]) -> str:
    return listing([f"id {ruleset.id}" for ruleset in namesakes])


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


def _unequal(where: tuple[str, ...], what: str, expected: Any, actual: Any, change: str) -> Difference:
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
        change = f".rules |= map(select(.type != {gh.literal(kind)}))"
        if wanted := [_writable(rule) for rule in expected_by_type[kind]]:
            change += f" + {gh.literal(wanted)}"
        expected = [rule.get("parameters") or {} for rule in expected_by_type[kind]]
        actual = [rule.get("parameters") or {} for rule in actual_by_type[kind]]
        if not actual:
            yield Difference((kind,), f"the rule {kind} is missing", change)
        elif not expected:
            yield Difference((kind,), f"the rule {kind} is on, and the hub does not declare it", change)
        elif len(expected) == len(actual) == 1:
            yield from _parameters(kind, expected[0], actual[0], change)
        elif not _pair_off(kind, expected, actual):
            yield _unequal((kind,), f"the set of {kind} rules", expected, actual, change)


def _by_type(rules: list[Fields]) -> defaultdict[str, list[Fields]]:
    by_type = defaultdict(list)
    for rule in rules:
        by_type[rule["type"]].append(rule)
    return by_type


def _pair_off(kind: str, expected: list[Fields], actual: list[Fields]) -> bool:
    """Whether each of several rules of one type has its equal on the other side."""
    equal = [[not any(_parameters(kind, wanted, present, "")) for present in actual] for wanted in expected]
    return all(map(any, equal)) and all(map(any, zip(*equal, strict=True)))


def _parameters(kind: str, declared: Fields, live: Fields, change: str) -> Iterator[Difference | HiddenPart]:
    """A parameter that is neither declared nor has a known default is the server's own business."""
    defaults = _REQUIRED.get(kind, {}) | _OPTIONAL.get(kind, {})
    actual = defaults | {key: value for key, value in live.items() if value is not None}
    for key, expected in sorted({**defaults, **declared}.items()):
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


def _writable(rule: Fields) -> Fields:
    """A declared rule as GitHub accepts it."""
    if "parameters" not in rule:
        return rule
    return {**rule, "parameters": _REQUIRED.get(rule["type"], {}) | rule["parameters"]}
