"""Environments, variables, labels, custom properties and the Actions policy, with the writes that remedies make."""

from tests.fake_github import shapes
from tests.fake_github.live import secrets
from tests.fake_github.routing import Refusal, Reply, route

DONE = Reply(204, b"")
NOT_FOUND = (404, "Not Found")
POLICY = {
    "": {"enabled": True, "allowed_actions": "all", "sha_pinning_required": False},
    "/selected-actions": {"github_owned_allowed": True, "verified_allowed": False, "patterns_allowed": []},
    "/workflow": {"default_workflow_permissions": "read", "can_approve_pull_request_reviews": False},
}


def environments(repo):
    return repo.data.setdefault("environments", {})


def add_environment(repo, name, **fields):
    """`patterns` are the custom branch rules, each with a name and a type."""
    blank = {"wait_timer": 0, "reviewers": [], "deployment_branch_policy": None, "secrets": [], "variables": []}
    environments(repo)[name] = {"name": name, **blank, "patterns": [], **fields}
    return environments(repo)[name]


def variables(repo, store="actions"):
    """The names in `actions`, or in `organization` for those shared with the repository."""
    return repo.data.setdefault("variables", {}).setdefault(store, [])


def labels(repo):
    return repo.data.setdefault("repository labels", [])


def properties(repo):
    return repo.data.setdefault("properties", {})


def actions_policy(repo):
    return repo.data.setdefault("actions", {key: value for part in POLICY.values() for key, value in part.items()})


def _environment(request, name):
    for environment in environments(request.repo).values():
        if environment["name"].lower() == name.lower():
            return environment
    raise Refusal(*NOT_FOUND)


def _shown(environment):
    rules = [{"type": "wait_timer", "wait_timer": environment["wait_timer"]}] if environment["wait_timer"] else []
    if environment["reviewers"]:
        reviewers = [{"type": each["type"], "reviewer": shapes.reviewer(each)} for each in environment["reviewers"]]
        self_review = environment.get("prevent_self_review", False)
        rules.append({"type": "required_reviewers", "prevent_self_review": self_review, "reviewers": reviewers})
    return {
        **shapes.NODE,
        **shapes.DATES,
        "name": environment["name"],
        "protection_rules": [{"id": 1, "node_id": "N_1", **rule} for rule in rules],
        "deployment_branch_policy": environment["deployment_branch_policy"],
    }


@route("GET", "/repos/{repo}/environments")
def list_environments(request):
    request.require("actions")
    return request.paged([_shown(each) for each in environments(request.repo).values()], "environments")


@route("PUT", "/repos/{repo}/environments/{name}")
def put_environment(request, name):
    """The harsher reading of the API: a rule that is left out is lost."""
    request.require("administration", "write")
    kept = {key: value for key, value in environments(request.repo).get(name, {}).items() if isinstance(value, list)}
    return _shown(add_environment(request.repo, name, **kept | {"reviewers": []} | request.body))


@route("DELETE", "/repos/{repo}/environments/{name}")
def delete_environment(request, name):
    request.require("administration", "write")
    del environments(request.repo)[_environment(request, name)["name"]]
    return DONE


def _patterns(request, name):
    environment = _environment(request, name)
    if not (environment["deployment_branch_policy"] or {}).get("custom_branch_policies"):
        raise Refusal(*NOT_FOUND)
    for pattern in environment["patterns"]:
        request.repo.data["last pattern"] = request.repo.data.get("last pattern", 0) + 1
        pattern.setdefault("id", request.repo.data["last pattern"])
    return environment["patterns"]


@route("GET", "/repos/{repo}/environments/{name}/deployment-branch-policies")
def list_patterns(request, name):
    request.require("actions")
    return request.paged(_patterns(request, name), "branch_policies")


@route("POST", "/repos/{repo}/environments/{name}/deployment-branch-policies")
def add_pattern(request, name):
    request.require("administration", "write")
    _patterns(request, name).append(dict(request.body))
    return _patterns(request, name)[-1]


@route("DELETE", "/repos/{repo}/environments/{name}/deployment-branch-policies/{number}")
def delete_pattern(request, name, number):
    request.require("administration", "write")
    patterns = _patterns(request, name)
    patterns[:] = [pattern for pattern in patterns if str(pattern["id"]) != number]
    return DONE


def _store(path, permission, names_in):
    key = path.replace("-", "/").rpartition("/")[2]
    value = {"value": "never shown"} if key == "variables" else {}

    def listed(request, **where):
        request.require(permission)
        return request.paged([{**shapes.DATES, "name": name, **value} for name in names_in(request, **where)], key)

    def delete(request, item, **where):
        request.require(permission, "write")
        names_in(request, **where).remove(item)
        return DONE

    route("GET", "/repos/{repo}" + path)(listed)
    if "organization" not in path:
        route("DELETE", "/repos/{repo}" + path + "/{item}")(delete)


_store("/actions/secrets", "secrets", lambda request: secrets(request.repo, "actions"))
_store("/dependabot/secrets", "dependabot_secrets", lambda request: secrets(request.repo, "dependabot"))
_store("/actions/variables", "variables", lambda request: variables(request.repo))
_store("/actions/organization-variables", "variables", lambda request: variables(request.repo, "organization"))
_store("/environments/{name}/secrets", "environments", lambda request, name: _environment(request, name)["secrets"])
_store("/environments/{name}/variables", "environments", lambda request, name: _environment(request, name)["variables"])


@route("DELETE", "/orgs/{owner}/actions/secrets/{name}/repositories/{number}")
def unshare_secret(request, owner, name, number):
    (repo,) = (repo for repo in request.github.repos if str(repo.fields["id"]) == number)
    secrets(repo, "organization").remove(name)
    return DONE


def _label(request, name):
    request.require("issues", "write")
    for label in labels(request.repo):
        if label["name"].lower() == name.lower():
            return label
    raise Refusal(*NOT_FOUND)


@route("GET", "/repos/{repo}/labels", shapes.label)
def list_labels(request):
    request.require("issues")
    return request.paged(labels(request.repo))


@route("POST", "/repos/{repo}/labels", shapes.label)
def add_label(request):
    request.require("issues", "write")
    labels(request.repo).append(dict(request.body))
    return Reply(201, request.body)


@route("PATCH", "/repos/{repo}/labels/{name}", shapes.label)
def edit_label(request, name):
    label = _label(request, name)
    label.update({key.removeprefix("new_"): value for key, value in request.body.items()})
    return label


@route("DELETE", "/repos/{repo}/labels/{name}")
def delete_label(request, name):
    labels(request.repo).remove(_label(request, name))
    return DONE


@route("GET", "/repos/{repo}/properties/values")
def list_properties(request):
    return [{"property_name": name, "value": value} for name, value in properties(request.repo).items()]


@route("PATCH", "/repos/{repo}/properties/values")
def set_properties(request):
    request.require("administration", "write")
    properties(request.repo).update({each["property_name"]: each["value"] for each in request.body["properties"]})
    return DONE


def _policy(path):
    def admitted(request, access):
        request.require("administration", access)
        if path == "/selected-actions" and actions_policy(request.repo)["allowed_actions"] != "selected":
            raise Refusal(409, "Conflict")
        return actions_policy(request.repo)

    @route("GET", "/repos/{repo}/actions/permissions" + path)
    def get(request):
        return {key: admitted(request, "read")[key] for key in POLICY[path]}

    @route("PUT", "/repos/{repo}/actions/permissions" + path)
    def put(request):
        admitted(request, "write").update(request.body)
        return DONE


for _path in POLICY:
    _policy(_path)


def _switch(path, off, on):
    """`repo.data[path]` says whether it is on."""

    @route("GET", "/repos/{repo}/" + path)
    def get(request):
        if not request.allows("administration"):
            raise Refusal(*NOT_FOUND)
        if not request.repo.data.get(path):
            raise Refusal(404, off)
        return on

    def put(request):
        request.require("administration", "write")
        request.repo.data[path] = request.method == "PUT"
        features = request.repo.fields.get("security_and_analysis", {})
        if path == "automated-security-fixes" and features:
            features["dependabot_security_updates"] = {"status": "enabled" if request.repo.data[path] else "disabled"}
        return DONE

    for method in "PUT", "DELETE":
        route(method, "/repos/{repo}/" + path)(put)


_switch("vulnerability-alerts", "Vulnerability alerts are disabled.", DONE)
_switch("automated-security-fixes", "Not Found", {"enabled": True, "paused": False})
