"""Classic branch protection. A rule is stored as the body of the request that sets it."""

from tests.fake_github import shapes
from tests.fake_github.live import protected_branches
from tests.fake_github.resources import DONE
from tests.fake_github.routing import Refusal, route

SWITCHES = (
    *("enforce_admins", "required_linear_history", "allow_force_pushes", "allow_deletions", "block_creations"),
    *("required_conversation_resolution", "lock_branch", "allow_fork_syncing", "required_signatures"),
)
PATH = "/repos/{repo}/branches/{name}/protection"


def protect(repo, name, rule):
    if name not in protected_branches(repo):
        protected_branches(repo).append(name)
    repo.data.setdefault("protection", {})[name] = rule
    return rule


def rule_of(repo, name):
    return repo.data.setdefault("protection", {}).setdefault(name, {}) if name in protected_branches(repo) else None


def summary(repo, name):
    """What anyone who can read the branch sees."""
    rule = rule_of(repo, name)
    required = (rule or {}).get("required_status_checks")
    checks = {"enforcement_level": "non_admins" if required else "off", **_checks(required or {})}
    return {"enabled": rule is not None, "required_status_checks": checks}


def _checks(required):
    listed = required.get("checks") or [{"context": context} for context in required.get("contexts", ())]
    apps = {each["context"]: each.get("app_id") for each in listed}
    return {
        "contexts": list(apps),
        "checks": [{"context": context, "app_id": None if app == -1 else app} for context, app in apps.items()],
    }


def _actors(names):
    return {
        **shapes.links("users teams apps"),
        "url": shapes.LINK,
        "users": [shapes.account({"login": login, "type": "User"}) for login in names.get("users", ())],
        "teams": [shapes.team(slug) for slug in names.get("teams", ())],
        "apps": [],
    }


def _shown(rule):
    shown = {key: {"url": shapes.LINK, "enabled": bool(rule.get(key))} for key in SWITCHES}
    for key in set(SWITCHES) - {"enforce_admins", "required_signatures"}:
        del shown[key]["url"]
    if (required := rule.get("required_status_checks")) is not None:
        shown["required_status_checks"] = {"url": shapes.LINK, "contexts_url": shapes.LINK, **_checks(required)}
        shown["required_status_checks"]["strict"] = required.get("strict", False)
    if (reviews := rule.get("required_pull_request_reviews")) is not None:
        blank = {"url": shapes.LINK, "dismiss_stale_reviews": False, "require_code_owner_reviews": False}
        actors = {key: _actors(value) for key, value in reviews.items() if isinstance(value, dict)}
        shown["required_pull_request_reviews"] = blank | reviews | actors
    if rule.get("restrictions") is not None:
        shown["restrictions"] = _actors(rule["restrictions"])
    return {"url": shapes.LINK, **shown}


def _exists(repo, name):
    return name in (repo.fields["default_branch"], *protected_branches(repo), *repo.data.get("branches", ()))


def _rule(request, name, access="write"):
    request.require("administration", access)
    if (rule := rule_of(request.repo, name)) is None:
        raise Refusal(404, "Branch not protected" if _exists(request.repo, name) else "Branch not found")
    return rule


@route("GET", "/repos/{repo}/branches/{name}", shapes.whole_branch)
def get_branch(request, name):
    request.require("contents")
    if not _exists(request.repo, name):
        raise Refusal(404, "Branch not found")
    protection = summary(request.repo, name)
    return {"name": name, "protected": protection["enabled"], "protection": protection}


@route("GET", PATH)
def get_protection(request, name):
    return _shown(_rule(request, name, "read"))


@route("PUT", PATH)
def put_protection(request, name):
    request.require("administration", "write")
    signed = (rule_of(request.repo, name) or {}).get("required_signatures")
    return _shown(protect(request.repo, name, {**request.body, "required_signatures": signed}))


@route("DELETE", PATH)
def delete_protection(request, name):
    _rule(request, name)
    protected_branches(request.repo).remove(name)
    return DONE


@route("PATCH", f"{PATH}/required_status_checks")
def set_checks(request, name):
    _rule(request, name)["required_status_checks"] = request.body
    return _shown(_rule(request, name))["required_status_checks"]


@route("POST", f"{PATH}/required_signatures")
def require_signatures(request, name):
    _rule(request, name)["required_signatures"] = True
    return {"url": shapes.LINK, "enabled": True}


@route("DELETE", f"{PATH}/required_signatures")
def allow_unsigned(request, name):
    _rule(request, name)["required_signatures"] = False
    return DONE
