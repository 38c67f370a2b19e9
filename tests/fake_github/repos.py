"""The repository, and the token's user."""

from tests.fake_github import shapes
from tests.fake_github.routing import Refusal, route
from tests.fake_github.state import user

MERGE_SETTINGS = (
    "allow_auto_merge",
    "allow_merge_commit",
    "allow_rebase_merge",
    "allow_squash_merge",
    "allow_update_branch",
    "delete_branch_on_merge",
    "merge_commit_message",
    "merge_commit_title",
    "squash_merge_commit_message",
    "squash_merge_commit_title",
    "use_squash_pr_title_as_default",
)


@route("GET", "/repos/{repo}", shapes.repository)
def repository(request):
    """What the token may not see is left out, with no error."""
    hidden = []
    if not request.allows("contents", "write"):
        hidden += MERGE_SETTINGS
    if not request.allows("administration"):
        hidden.append("security_and_analysis")
    fields = {"temp_clone_token": "fake-clone-token"} if request.repo.fields.get("private") else {}
    return {key: value for key, value in (fields | request.repo.fields).items() if key not in hidden}


@route("PATCH", "/repos/{repo}", shapes.repository)
def edit_repository(request):
    request.require("administration", "write")
    fields, changes = request.repo.fields, dict(request.body)
    fields.get("security_and_analysis", {}).update(changes.pop("security_and_analysis", {}))
    fields.update(changes)
    return fields


@route("PUT", "/repos/{repo}/topics")
def replace_topics(request):
    request.require("administration", "write")
    request.repo.fields["topics"] = request.body["names"]
    return request.body


@route("GET", "/user", shapes.profile)
def current_user(request):
    request.require("metadata")
    if request.token.login.endswith("[bot]"):
        raise Refusal(403, "Resource not accessible by integration")
    return user(request.token.login)
