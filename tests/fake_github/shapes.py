"""Fills in what GitHub always sends and no test cares about, so that the stored state can stay small."""

TIME = "2026-01-05T08:00:00Z"
LINK = "https://github.example/link"
DATES = {"created_at": TIME, "updated_at": TIME}
NODE = {"id": 1, "node_id": "N_1", "url": LINK, "html_url": LINK}


def _all(names, value):
    return dict.fromkeys(names.split(), value)


def links(names):
    return {f"{name}_url": LINK for name in names.split()}


_USER = {
    **NODE,
    **links("avatar events followers following gists organizations received_events repos starred subscriptions"),
    "gravatar_id": "",
    "site_admin": False,
}
_REPOSITORY = {
    **NODE,
    **DATES,
    **links("archive assignees blobs branches clone collaborators comments commits compare contents contributors"),
    **links("deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events"),
    **links("issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses"),
    **links("subscribers subscription svn tags teams trees"),
    **_all("description homepage language license mirror_url", None),
    **_all("disabled fork has_discussions has_downloads has_pages has_projects has_wiki", False),
    **_all("forks forks_count network_count open_issues open_issues_count size stargazers_count", 0),
    **_all("subscribers_count watchers watchers_count", 0),
    "pushed_at": TIME,
}
_ISSUE = {
    **NODE,
    **DATES,
    **links("comments events labels repository"),
    **_all("assignee closed_at milestone", None),
}
_PULL = {
    **links("commits diff issue patch review_comment review_comments statuses"),
    **_all("auto_merge merge_commit_sha mergeable merged_by", None),
    **_all("additions changed_files commits deletions review_comments", 0),
    "_links": _all("comments commits html issue review_comment review_comments self statuses", {"href": LINK}),
    "maintainer_can_modify": False,
    "mergeable_state": "unknown",
}
_TEAM = {**NODE, **links("members repositories"), **_all("description parent", None), "permission": "pull"}
_RUN = {
    **NODE,
    **DATES,
    **links("artifacts cancel check_suite jobs logs rerun workflow"),
    **_all("head_branch head_commit", None),
    **_all("run_number workflow_id", 1),
    "display_title": "change",
    "path": ".github/workflows/ci.yml",
    "pull_requests": [],
}


def account(data, request=None):
    return data and _USER | data


def profile(data, request):
    counts = _all("followers following public_gists public_repos", 0)
    blanks = _all("bio blog company email hireable location name", None)
    return account(data) | DATES | counts | blanks | {"user_view_type": "public"}


def repository(data, request=None):
    return (
        _REPOSITORY | {"html_url": f"https://github.com/{data['full_name']}"} | data | {"owner": account(data["owner"])}
    )


def issue(data, request):
    shown = _ISSUE | data | {"user": account(data["user"])}
    if "pull_request" in data:
        shown["pull_request"] = {"url": LINK, **links("diff html patch")}
    return shown


def comment(parent, number, author, text):
    return {**NODE, **DATES, "id": number, "issue_url": parent["html_url"], "user": account(author), "body": text}


def pull(data, request):
    home = repository(request.repo.fields)

    def end(side):
        source = side.get("repo", {})
        label = f"{(source or home)['full_name'].split('/')[0]}:{side['ref']}"
        repo = None if source is None else home | source
        return {"label": label, "sha": "0" * 40, "user": home["owner"], **side, "repo": repo}

    return {
        **_PULL,
        **issue(data, request),
        "head": end(data["head"]),
        "base": end(data["base"]),
        "merged": data["merged_at"] is not None,
        "requested_reviewers": [account(reviewer) for reviewer in data["requested_reviewers"]],
        "requested_teams": [
            {**_TEAM, "name": team["slug"], "type": "organization", **team} for team in data["requested_teams"]
        ],
    }


def run(data, request):
    return _RUN | _all("head_repository repository", repository(request.repo.fields)) | data


def secret(data, request):
    return DATES | data


def branch(data, request):
    return {"commit": {"sha": "0" * 40, "url": LINK}, **data}


def blob(data, request):
    return {"url": LINK, **data}


def tree(data, request):
    return {"tree": [], "truncated": False, **data}


def commit(data, request):
    person = {"name": request.token.login, "email": "fake@example.com", "date": TIME}
    return {
        **NODE,
        **_all("author committer", person),
        "message": request.body["message"],
        "tree": {"sha": request.body["tree"], "url": LINK},
        "parents": [{"sha": parent, "url": LINK, "html_url": LINK} for parent in request.body["parents"]],
        "verification": {"verified": False, "reason": "unsigned", **_all("payload signature verified_at", None)},
        **data,
    }


def ref(data, request):
    return NODE | data | {"object": {"url": LINK, **data["object"]}}


def team(slug):
    return {**_TEAM, "name": slug, "slug": slug, "type": "organization"}


def reviewer(data):
    return (team("core") if data["type"] == "Team" else account({"login": "reviewer", "type": "User"})) | {
        "id": data["id"]
    }


def label(data, request):
    blanks = _all("archived_at description", None)
    blanks["archived_by"] = account({"login": "nobody", "type": "User"})  # the description's null is not valid OpenAPI
    return {"id": 1, "node_id": "N_1", "url": LINK, "default": False, "color": "ededed", **blanks, **data}


def whole_branch(data, request):
    tree = {"sha": "0" * 40, "url": LINK}
    inner = {"url": LINK, "author": None, "committer": None, "message": "change", "comment_count": 0, "tree": tree}
    commit = {**NODE, **tree, **links("comments"), "commit": inner, "author": {}, "committer": {}, "parents": []}
    return {"commit": commit, "_links": {"html": LINK, "self": LINK}, "protection_url": LINK, **data}
