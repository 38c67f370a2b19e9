"""Issues. The list holds pull requests too, newest first, as GitHub's does."""

from tests.fake_github import shapes
from tests.fake_github.routing import Refusal, Reply, route
from tests.fake_github.state import user

BODY_LIMIT = 65536


@route("GET", "/repos/{repo}/issues", shapes.issue)
def list_issues(request):
    if request.repo.fields.get("private"):
        request.require("issues")
    state = request.query.get("state", "open")
    creator = request.query.get("creator")
    issues = [
        issue
        for issue in request.repo.issues
        if state in ("all", issue["state"]) and creator in (None, (issue["user"] or {}).get("login"))
    ]
    return request.paged(issues if request.query.get("direction") == "asc" else issues[::-1])


@route("POST", "/repos/{repo}/issues", shapes.issue)
def create_issue(request):
    _admit(request)
    labels = [{"name": name} for name in request.body.get("labels", [])]
    if not (request.token.login.endswith("[bot]") or request.token.login in request.repo.members):
        labels = []  # dropped without push access, with no error
    issue = request.repo.add_issue(request.token.login, request.body["title"], request.body.get("body"), labels=labels)
    return Reply(201, issue)


@route("GET", "/repos/{repo}/issues/{number}", shapes.issue)
def read_issue(request, number):
    issue = next((issue for issue in request.repo.issues if str(issue["number"]) == number), None)
    if issue is None:
        raise Refusal(404, "Not Found")
    return issue


@route("POST", "/repos/{repo}/issues/{number}/comments")
def add_comment(request, number):
    """Each is kept in `repo.data["comments"]`, after its issue's number."""
    _admit(request)
    issue, text = read_issue(request, number), request.body["body"]
    comments = request.repo.data.setdefault("comments", [])
    comments.append((issue["number"], text))
    return Reply(201, shapes.comment(issue, len(comments), user(request.token.login), text))


@route("PATCH", "/repos/{repo}/issues/{number}", shapes.issue)
def update_issue(request, number):
    _admit(request)
    issue = read_issue(request, number)
    change = request.body
    issue.update({key: change[key] for key in ("title", "body") if key in change})
    if "labels" in change:
        issue["labels"] = [{"name": name} for name in change["labels"]]
    if change.get("state", issue["state"]) != issue["state"]:
        issue["state"] = change["state"]
        issue["state_reason"] = "reopened" if issue["state"] == "open" else change.get("state_reason", "completed")
    return issue


def _admit(request):
    request.require("issues", "write")
    if request.repo.fields.get("archived"):
        raise Refusal(403, "Repository was archived so is read-only.")
    if not request.repo.fields.get("has_issues"):
        raise Refusal(410, "Issues has been disabled in this repository.")
    if len(request.body.get("body") or "") > BODY_LIMIT:
        detail = {
            "code": "custom",
            "field": "body",
            "message": f"body is too long (maximum is {BODY_LIMIT} characters)",
        }
        raise Refusal(422, "Validation Failed", errors=[detail])
