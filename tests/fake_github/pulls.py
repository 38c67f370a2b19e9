"""Pull requests, which live among the issues. `repo.data["pulls_banned"]` is the switch that stops a workflow's."""

from tests.fake_github import shapes
from tests.fake_github.git_data import is_ancestor, tip
from tests.fake_github.issues import BODY_LIMIT
from tests.fake_github.routing import Refusal, Reply, route
from tests.fake_github.state import BOT, user


def pulls_of(repo):
    pulls = [issue for issue in repo.issues if "head" in issue]
    for pull in pulls:
        if pull["state"] == "open" and pull["head"]["repo"]["id"] == repo.fields["id"]:
            pull["head"]["sha"] = tip(repo, pull["head"]["ref"])
    return pulls


def add_pull(repo, login, branch, base, title, body, source=None):
    """`source` is the fork that holds the branch."""
    source = source or repo
    commit = tip(repo, branch) or "f" * 40  # a fork has no git data here
    head = {"ref": branch, "sha": commit, "repo": {"id": source.fields["id"], "full_name": source.slug}}
    fields = {"head": head, "base": {"ref": base}, "merged_at": None, "requested_reviewers": [], "requested_teams": []}
    pull = repo.add_issue(login, title, body, pull_request={}, **fields)
    pull["html_url"] = pull["html_url"].replace("/issues/", "/pull/")
    return pull


@route("GET", "/repos/{repo}/pulls", shapes.pull)
def list_pulls(request):
    def is_wanted(pull):
        label = f"{pull['head']['repo']['full_name'].split('/')[0]}:{pull['head']['ref']}"
        return (
            request.query.get("state", "open") in ("all", pull["state"]) and request.query.get("head", label) == label
        )

    return request.paged(list(filter(is_wanted, pulls_of(request.repo)))[::-1])


@route("GET", "/repos/{repo}/pulls/{number}", shapes.pull)
def read_pull(request, number):
    for pull in pulls_of(request.repo):
        if str(pull["number"]) == number:
            return pull
    raise Refusal(404, "Not Found")


@route("POST", "/repos/{repo}/pulls", shapes.pull)
def create_pull(request):
    """It takes a duplicate, since GitHub does not promise to refuse one."""
    _admit(request)
    repo, body = request.repo, request.body
    if repo.data.get("pulls_banned") and request.token.login == BOT:
        raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    head, base = tip(repo, body["head"]), tip(repo, body["base"])
    if not (head and base) or is_ancestor(repo, head, base):
        raise Refusal(
            422, "Validation Failed", errors=[{"code": "custom", "message": "No commits between the base and the head"}]
        )
    return Reply(201, add_pull(repo, request.token.login, body["head"], body["base"], body["title"], body["body"]))


@route("PATCH", "/repos/{repo}/pulls/{number}", shapes.pull)
def update_pull(request, number):
    _admit(request)
    pull = read_pull(request, number)
    pull.update({key: request.body[key] for key in ("title", "body", "state") if key in request.body})
    return pull


@route("POST", "/repos/{repo}/pulls/{number}/requested_reviewers", shapes.pull)
def request_reviewers(request, number):
    _admit(request)
    pull, logins = read_pull(request, number), request.body.get("reviewers", [])
    if pull["user"]["login"] in logins:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    if not request.repo.members.issuperset(logins):
        raise Refusal(422, "Reviews may only be requested from collaborators.")
    pull["requested_reviewers"] = [user(login) for login in logins]
    pull["requested_teams"] = [{"slug": slug} for slug in request.body.get("team_reviewers", [])]
    return Reply(201, pull)


def _admit(request):
    request.require("pull_requests", "write")
    if len(request.body.get("body") or "") > BODY_LIMIT:
        raise Refusal(422, "Validation Failed", errors=[{"code": "custom", "message": "body is too long"}])
