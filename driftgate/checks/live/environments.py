"""Deployment environments: who approves a deployment, which branches may deploy, and which names each one holds."""

from collections.abc import Callable, Iterator
from typing import Any

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, open_record
from driftgate.checks.live.resource import Part, Resource, audit
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.formats.schema import FLAG, TEXT, WHOLE_NUMBER, Schema, list_of, or_null
from driftgate.inputs import Repo
from driftgate.repo.endpoints import BRANCH_POLICIES, ENVIRONMENT_SECRETS, ENVIRONMENT_VARIABLES, ENVIRONMENTS, Endpoint
from driftgate.repo.live import Fields, LiveState, Unseen

BUILT_IN = ("github-pages", "copilot")
_POLICY = "deployment_branch_policy"
_APPROVAL = ("wait_timer", "prevent_self_review", "reviewers")
_NAMES = list_of({**open_record(("name",), name=TEXT, type=TEXT), "type": ["string", "object"]})
_PATTERNS: Schema = {
    "type": ["boolean", "array"],
    "items": {**open_record(name=TEXT, names=list_of(TEXT), type=TEXT), "type": ["string", "object"]},
}


def _normal(live: LiveState, fields: Fields) -> Fields:
    environment = dict(fields)
    for key in {"secrets", "variables"} & fields.keys():
        environment[key] = [(each if isinstance(each, str) else each["name"]).upper() for each in fields[key]]
    present = _read_approval(live, fields["name"])
    if not fields.get("reviewers", isinstance(present, dict) and present["reviewers"]):
        environment.pop("prevent_self_review", None)  # it is a setting of the reviewers
    if _POLICY in fields:
        environment[_POLICY] = _normal_policy(fields[_POLICY] or {})
    return environment


def _normal_policy(policy: Fields) -> Fields | None:
    """The Settings app lists patterns as `custom_branches`, and safe-settings as `custom_branch_policies`."""
    patterns = policy.get("custom_branches", policy.get("custom_branch_policies", False))
    if policy.get("protected_branches") or patterns is True:
        return {"protected_branches": bool(policy.get("protected_branches"))}
    if patterns is False:
        return None
    groups = [{"name": each} if isinstance(each, str) else each for each in patterns]
    listed = [_pattern(name, group) for group in groups for name in group.get("names", [group.get("name")]) if name]
    return {"protected_branches": False, "custom_branches": listed}


def _pattern(name: str, fields: Fields) -> Fields:
    return {"name": name, "type": fields.get("type") or "branch"}


def _read_approval(live: LiveState, name: str) -> Fields | Unseen | None:
    environment = live.member(ENVIRONMENTS, name)
    if environment is None or isinstance(environment, Unseen):
        return environment
    rules = {key: value for rule in environment.get("protection_rules") or () for key, value in rule.items()}
    return {
        "wait_timer": rules.get("wait_timer") or 0,
        "prevent_self_review": bool(rules.get("prevent_self_review")),
        "reviewers": [{"type": each["type"], "id": each["reviewer"]["id"]} for each in rules.get("reviewers") or ()],
    }


def _policy_on_github(live: LiveState, name: str) -> Fields | None:
    environment = live.member(ENVIRONMENTS, name)
    return environment.get(_POLICY) if isinstance(environment, dict) else None


def _read_policy(live: LiveState, name: str) -> Fields | Unseen:
    policy = _policy_on_github(live, name)
    if not policy:
        return {_POLICY: None}
    patterns = live.read(BRANCH_POLICIES, name) if policy.get("custom_branch_policies") else []
    if isinstance(patterns, Unseen):
        return patterns
    listed = [_pattern(pattern["name"], pattern) for pattern in patterns]
    return {_POLICY: {"protected_branches": bool(policy.get("protected_branches")), "custom_branches": listed}}


def _put(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
    """The request replaces all of the rules, so it repeats those that are not declared."""
    present = _read_approval(live, name)
    body: dict[str, Any] = dict(present) if isinstance(present, dict) else {}
    body |= {key: wanted[key] for key in _APPROVAL if key in wanted}
    if not body.get("reviewers"):  # GitHub refuses it without any
        body.pop("prevent_self_review", None)
    policy = wanted.get(_POLICY, _policy_on_github(live, name))
    protected = bool(policy and policy.get("protected_branches"))
    body[_POLICY] = policy and {"protected_branches": protected, "custom_branch_policies": not protected}
    return [gh.send(live, "PUT", gh.member_path(live, ENVIRONMENTS, name), body)]


def _repair_policy(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
    commands = _put(live, name, wanted, actual) if actual else []
    patterns = (wanted[_POLICY] or {}).get("custom_branches")
    if patterns is None:
        return commands
    present = ((actual or {}).get(_POLICY) or {}).get("custom_branches", [])
    path = gh.path(live, BRANCH_POLICIES, name)
    commands += [gh.send(live, "POST", path, pattern) for pattern in patterns if pattern not in present]
    extra = (
        [each for each in live.read(BRANCH_POLICIES, name) if _pattern(each["name"], each) not in patterns]
        if present
        else []
    )
    return commands + [gh.delete(live, f"{path}/{each['id']}") for each in extra]


def _names_part(key: str, endpoint: Endpoint, store: Callable[[LiveState, str, str], str]) -> Part:
    def read(live: LiveState, name: str) -> Fields | Unseen:
        names = live.names(endpoint, name)
        return names if isinstance(names, Unseen) else {key: sorted(names)}

    def repair(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
        present = actual[key] if actual else []
        added = [store(live, each, name) for each in wanted[key] if each not in present]
        extra = [each for each in present if each not in wanted[key]]
        return added + [gh.delete(live, gh.member_path(live, endpoint, name, each)) for each in extra]

    return Part((key,), read, repair)


ENVIRONMENT = Resource(
    "live.environment",
    "environment",
    "environments",
    open_record(
        ("name",),
        name=TEXT,
        wait_timer=WHOLE_NUMBER,
        prevent_self_review=FLAG,
        reviewers=list_of(open_record(("type", "id"), type={**TEXT, "enum": ["User", "Team"]}, id=WHOLE_NUMBER)),
        deployment_branch_policy=or_null(
            open_record(protected_branches=FLAG, custom_branches=_PATTERNS, custom_branch_policies=_PATTERNS)
        ),
        secrets=_NAMES,
        variables=_NAMES,
    ),
    (
        Part(_APPROVAL, _read_approval, _put),
        Part((_POLICY,), _read_policy, _repair_policy),
        _names_part("secrets", ENVIRONMENT_SECRETS, gh.set_secret),
        _names_part("variables", ENVIRONMENT_VARIABLES, gh.set_variable),
    ),
    names=lambda live: live.by_name(ENVIRONMENTS),
    normal=_normal,
    remove=lambda live, name: gh.delete(live, gh.member_path(live, ENVIRONMENTS, name)),
    built_in=BUILT_IN,
    of_one_repository=True,
)


@check(
    "live.environment",
    level="defect",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    bad={
        ".github/settings.yml": "environments:\n  - name: production\n    reviewers: [{type: Team, id: 7}]\n",
        "github:environments": "- {name: production}\n",
    },
    good={"github:environments": "- {name: production, reviewers: [{type: Team, id: 7}]}\n"},
)
def environments(repo: Repo) -> Iterator[Finding]:
    """An environment on GitHub is missing, stray or differs from its declaration.

    Without its reviewers and branch rules, any branch can deploy and read the environment's secrets.

    Applies: `.github/settings.yml` has `environments`, or the hub has a `repo-config/environments.json`.
    """
    return audit(repo, ENVIRONMENT)
