"""A person's permission. `repo.roles` has those who are not among `repo.members`, who may write."""

from tests.fake_github import shapes
from tests.fake_github.routing import Refusal, route
from tests.fake_github.state import user

_BASE_ROLES = {"triage": "read", "maintain": "write"}


@route("GET", "/repos/{repo}/collaborators/{login}/permission")
def permission(request, login):
    request.require("metadata")
    asker = request.token.login
    if not (asker.endswith("[bot]") or _role(request.repo, asker) in ("write", "maintain", "admin")):
        raise Refusal(403, "Must have push access to view collaborator permission.")
    role = _role(request.repo, login)
    account = shapes.account(user(login)) | {"role_name": role}
    return {"permission": _BASE_ROLES.get(role, role), "role_name": role, "user": account}


def _role(repo, login):
    """Everyone may read a public repository."""
    return repo.roles.get(login, "write" if login in repo.members else "none" if repo.fields["private"] else "read")
