"""Classic branch protection, declared as the body of the request that sets it."""

from collections.abc import Iterator
from typing import Any

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, open_record
from driftgate.checks.live.resource import Part, Resource, audit
from driftgate.checks.live.values import is_left_to_others, merged
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.formats.data import dig
from driftgate.formats.schema import FLAG, TEXT, TEXTS, WHOLE_NUMBER, list_of, or_null
from driftgate.inputs import Repo
from driftgate.repo.endpoints import BRANCH, PROTECTION
from driftgate.repo.live import Fields, LiveState, Unseen

_CHECKS, _REVIEWS, _SIGNATURES = "required_status_checks", "required_pull_request_reviews", "required_signatures"
_SWITCHES = (
    *("enforce_admins", "required_linear_history", "allow_force_pushes", "allow_deletions", "block_creations"),
    *("required_conversation_resolution", "lock_branch", "allow_fork_syncing", _SIGNATURES),
)
_REVIEW_SWITCHES = ("dismiss_stale_reviews", "require_code_owner_reviews", "require_last_push_approval")
_REVIEW_ACTORS = ("dismissal_restrictions", "bypass_pull_request_allowances")
_NAME_OF = {"users": "login", "teams": "slug", "apps": "slug"}
_ANY_APP = -1
_ACTORS = open_record(**dict.fromkeys(_NAME_OF, TEXTS))
_PATTERN = Unseen(
    "GitHub's REST API shows the rule of a branch, not of a pattern", "", "name a branch, or use a ruleset"
)


def _normal(live: LiveState, fields: Fields) -> Fields:
    branch = dict(fields)
    if branch["name"] == "default":  # safe-settings' word
        branch["name"] = live.fields.get("default_branch") or "default"
    if "protection" in fields:
        branch["protection"] = _normal_rule(live, fields["protection"]) if fields["protection"] else None
    return branch


def _normal_rule(live: LiveState, declared: Fields) -> Fields:
    rule = merged({}, declared)
    checks = rule.get(_CHECKS) or {}
    if is_left_to_others(checks):
        rule[_CHECKS] = {key: value for key, value in checks.items() if key not in ("checks", "contexts")}
    elif checks.get("checks"):  # the newer key, which can also name the app
        named = {each["context"] for each in checks["checks"]}
        checks["checks"] = [*checks["checks"], *({"context": c} for c in checks.pop("contexts", ()) if c not in named)]
    elif checks.get("contexts"):
        checks.pop("checks", None)
    if not live.in_organization and rule.get("restrictions") is not None and not any(rule["restrictions"].values()):
        del rule["restrictions"]  # the app's sample has it, and only an organization's repository can
    for actors in filter(None, [rule.get("restrictions"), *(dig(rule, _REVIEWS, key) for key in _REVIEW_ACTORS)]):
        actors.update({kind: [name.lower() for name in actors[kind]] for kind in _NAME_OF if kind in actors})
    return rule


def _has_classic_rule(branch: Fields) -> bool:
    """A branch that only a ruleset covers is listed as protected too."""
    return dig(branch, "protection", "enabled") is not False


def _names(live: LiveState) -> list[str] | Unseen:
    branches = live.protected_branches
    return (
        branches if isinstance(branches, Unseen) else [name for name in branches if _has_classic_rule(branches[name])]
    )


def _read(live: LiveState, name: str) -> Fields | Unseen | None:
    """That a branch has no rule can be seen without an administrator's token."""
    if set(name) & set("*?["):
        return _PATTERN
    if name in _names(live):
        answer = live.read(PROTECTION, name)
        return (
            answer if isinstance(answer, Unseen) else {"protection": None if answer is None else _as_declared(answer)}
        )
    branch = live.read(BRANCH, name)
    if isinstance(branch, Unseen):
        return branch
    return {"protection": None} if branch and branch["name"] == name else None  # a former name redirects


def _as_declared(answer: Fields) -> Fields:
    rule: dict[str, Any] = dict.fromkeys((_CHECKS, _REVIEWS, "restrictions"))
    if checks := answer.get(_CHECKS):
        contexts = checks.get("contexts") or [each["context"] for each in checks.get("checks") or ()]
        apps = {each["context"]: each.get("app_id") for each in checks.get("checks") or ()}
        listed = [{"context": context, "app_id": apps.get(context) or _ANY_APP} for context in contexts]
        rule[_CHECKS] = {"strict": bool(checks.get("strict")), "contexts": contexts, "checks": listed}
    if reviews := answer.get(_REVIEWS):
        rule[_REVIEWS] = {
            "required_approving_review_count": reviews.get("required_approving_review_count") or 0,
            **{key: bool(reviews.get(key)) for key in _REVIEW_SWITCHES},
            **{key: _actors(reviews.get(key) or {}) for key in _REVIEW_ACTORS},
        }
    if restrictions := answer.get("restrictions"):
        rule["restrictions"] = _actors(restrictions)
    return rule | {key: bool(dig(answer, key, "enabled")) for key in _SWITCHES}


def _actors(answer: Fields) -> Fields:
    return {kind: [actor[key].lower() for actor in answer.get(kind) or ()] for kind, key in _NAME_OF.items()}


def _repair(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
    """The request replaces the whole rule, so it repeats what is not declared."""
    path = gh.path(live, PROTECTION, name)
    if actual is None:
        return []
    if wanted["protection"] is None:
        return [gh.delete(live, path)]
    present = actual["protection"] or _as_declared({})
    body = {key: value for key, value in merged(present, wanted["protection"]).items() if key in present}
    signed = body.pop(_SIGNATURES)
    if body["restrictions"] is not None:
        body["restrictions"] = {"users": [], "teams": [], **body["restrictions"]}
    if reviews := body[_REVIEWS]:  # a user's repository refuses these keys, even when they are empty
        body[_REVIEWS] = {
            key: value for key, value in reviews.items() if key not in _REVIEW_ACTORS or any(value.values())
        }
    commands = []
    if body[_CHECKS] is not None:
        checks = _checks(dig(present, _CHECKS, "checks") or [], wanted["protection"].get(_CHECKS) or {})
        strict = body[_CHECKS].get("strict", False)
        body[_CHECKS] = {"strict": strict, "contexts": [each["context"] for each in checks]}
        if any("app_id" in each for each in checks):  # the first request needs `contexts`, which cannot name an app
            commands.append(gh.send(live, "PATCH", f"{path}/{_CHECKS}", {"strict": strict, "checks": checks}))
    if bool(signed) != present[_SIGNATURES]:
        commands.append(gh.send(live, "POST" if signed else "DELETE", f"{path}/{_SIGNATURES}", {}))
    for key in body.keys() & set(_SWITCHES):
        body[key] = bool(body[key])
        if not (body[key] or present[key] or key == "enforce_admins"):  # off by default, and GitHub needs no word of it
            del body[key]
    return [gh.send(live, "PUT", path, body), *commands]


def _checks(present: list[Fields], declared: Fields) -> list[Fields]:
    """A check that is declared by name alone keeps the app that it has."""
    if declared.keys().isdisjoint(("checks", "contexts")):
        return present
    by_context = {each["context"]: each for each in present}
    wanted = declared.get("checks") or [{"context": context} for context in declared.get("contexts", ())]
    return [{**by_context.get(each["context"], {}), **each} for each in wanted]


BRANCH_PROTECTION = Resource(
    "live.protection",
    "branch",
    "branches",
    open_record(
        ("name",),
        name=TEXT,
        protection=or_null(
            open_record(
                required_status_checks=or_null(
                    open_record(
                        strict=FLAG,
                        contexts=TEXTS,
                        checks=list_of(open_record(("context",), context=TEXT, app_id=WHOLE_NUMBER)),
                    )
                ),
                required_pull_request_reviews=or_null(
                    open_record(
                        required_approving_review_count=WHOLE_NUMBER,
                        **dict.fromkeys(_REVIEW_SWITCHES, FLAG),
                        **dict.fromkeys(_REVIEW_ACTORS, _ACTORS),
                    )
                ),
                restrictions=or_null(_ACTORS),
                **dict.fromkeys(_SWITCHES, or_null(FLAG)),
            )
        ),
    ),
    (Part(("protection",), _read, _repair),),
    names=_names,
    normal=_normal,
    ignores_case=False,
)


@check(
    "live.protection",
    level="defect",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    bad={
        ".github/settings.yml": "branches:\n  - name: main\n    protection: {enforce_admins: true}\n",
        "github:protection": "main: {enforce_admins: false}\n",
    },
    good={"github:protection": "main: {enforce_admins: true}\n"},
)
def protection(repo: Repo) -> Iterator[Finding]:
    """A branch's classic protection on GitHub differs from its declaration.

    A rule that was loosened for one merge and never restored leaves the branch unprotected.

    Applies: `.github/settings.yml` has `branches`, or the hub has a `repo-config/branches.json`.
    """
    return audit(repo, BRANCH_PROTECTION)
