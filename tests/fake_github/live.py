"""Rulesets, protected branches and secret names. As on GitHub, order varies and rules gain default parameters."""

import copy

from tests.fake_github import shapes
from tests.fake_github.routing import Refusal, Reply, route

SUMMARY = ("id", "name", "target", "source_type", "source", "enforcement")
SERVER_DEFAULTS = {
    "pull_request": {
        "allowed_merge_methods": ["merge", "squash", "rebase"],
        "required_reviewers": [],
        "dismissal_restriction": {"enabled": False, "allowed_actors": []},
        "require_extra_approval_for_unattributed_changes": True,
    },
    "required_status_checks": {"do_not_enforce_on_create": False},
}


def rulesets(repo):
    return repo.data.setdefault("rulesets", [])


def add_ruleset(repo, declaration, *, organization=None):
    """Returns the stored ruleset, which a test may change in place."""
    repo.data["last_ruleset"] = repo.data.get("last_ruleset", 0) + 1
    ruleset = {
        "target": "branch",
        "enforcement": "active",
        "conditions": None,
        "rules": [],
        "bypass_actors": [],
        **copy.deepcopy(declaration),
        "id": repo.data["last_ruleset"],
        "source_type": "Organization" if organization else "Repository",
        "source": organization or repo.slug,
    }
    rulesets(repo).append(ruleset)
    return ruleset


def secrets(repo, store):
    """The names in `actions`, `dependabot` or `organization` (Actions secrets shared with the repository)."""
    return repo.data.setdefault("secrets", {}).setdefault(store, [])


def protected_branches(repo):
    """The names of the branches that GitHub counts as protected."""
    return repo.data.setdefault("protected_branches", [])


@route("GET", "/repos/{repo}/rulesets")
def list_rulesets(request):
    if request.repo.fields["private"] and request.repo.data.get("plan") == "free":
        raise Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
    parents = request.query.get("includes_parents") != "false"
    listed = [ruleset for ruleset in rulesets(request.repo) if parents or ruleset["source_type"] == "Repository"]
    return request.paged([{key: ruleset[key] for key in SUMMARY} for ruleset in reversed(listed)])


@route("GET", "/repos/{repo}/rulesets/{number}")
def get_ruleset(request, number):
    ruleset = copy.deepcopy(_find(request, number))
    for rule in ruleset["rules"]:
        if rule["type"] in SERVER_DEFAULTS:
            rule["parameters"] = SERVER_DEFAULTS[rule["type"]] | rule.get("parameters", {})
    ruleset["bypass_actors"] = [{"bypass_mode": "always", **actor} for actor in ruleset["bypass_actors"]]
    for actor in ruleset["bypass_actors"]:
        if actor.get("actor_type") in ("OrganizationAdmin", "DeployKey"):  # the id that was sent is ignored
            actor["actor_id"] = None
    if not request.allows("administration", "write"):
        del ruleset["bypass_actors"]
    ruleset |= {"node_id": f"RRS_{number}", "current_user_can_bypass": "never", "created_at": "2026-01-05T08:00:00Z"}
    # Every second read has every list reversed.
    reads = request.repo.data.setdefault("ruleset_reads", {})
    reads[number] = reads.get(number, 0) + 1
    return _reversed(ruleset) if reads[number] % 2 else ruleset


@route("POST", "/repos/{repo}/rulesets")
def create_ruleset(request):
    _admit(request)
    return Reply(201, add_ruleset(request.repo, request.body))


@route("PUT", "/repos/{repo}/rulesets/{number}")
def replace_ruleset(request, number):
    """The harsher reading of the API: a bypass list that is left out is lost."""
    _admit(request)
    ruleset = _find(request, number)
    ruleset.update({"bypass_actors": [], **request.body})
    return ruleset


@route("DELETE", "/repos/{repo}/rulesets/{number}")
def delete_ruleset(request, number):
    request.require("administration", "write")
    rulesets(request.repo).remove(_find(request, number))
    return Reply(204, b"")


@route("GET", "/repos/{repo}/actions/organization-secrets", shapes.secret)
def shared_secrets(request):
    if request.repo.fields["owner"]["type"] != "Organization":
        raise Refusal(422, "Validation Failed")
    request.require("secrets")
    return request.paged([{"name": name} for name in secrets(request.repo, "organization")], key="secrets")


def _find(request, number):
    for ruleset in rulesets(request.repo):
        if str(ruleset["id"]) == number:
            return ruleset
    raise Refusal(404, "Not Found")


def _admit(request):
    request.require("administration", "write")
    if None in request.body.values():
        raise Refusal(422, "Invalid request: null is not allowed")


def _reversed(value):
    if isinstance(value, dict):
        return {key: _reversed(member) for key, member in value.items()}
    return [_reversed(member) for member in reversed(value)] if isinstance(value, list) else value
