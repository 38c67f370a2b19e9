"""Git data and branches, kept in the real repository at `repo.data["git"]`.

`repo.data["signed"]` collects the commits that GitHub would sign.
"""

import base64
import os
import subprocess
import tempfile
from urllib.parse import unquote

from tests.fake_github import branch_rules, shapes
from tests.fake_github.live import protected_branches
from tests.fake_github.protection import summary
from tests.fake_github.routing import Refusal, Reply, route
from tests.git_files import loose_ref


def git(repo, *words, stdin=b"", check=True, **environment):
    command = ["git", "--git-dir", str(repo.data["git"]), *words]
    done = subprocess.run(command, input=stdin, env=os.environ | environment, capture_output=True)
    if done.returncode and check:
        raise Refusal(422, done.stderr.decode())
    return None if done.returncode else done.stdout.decode().strip()


def tip(repo, branch):
    ref = f"refs/heads/{branch}"
    return loose_ref(repo.data["git"], ref) or git(repo, "rev-parse", "--verify", "--quiet", ref, check=False)


def is_ancestor(repo, earlier, later):
    return git(repo, "merge-base", "--is-ancestor", earlier, later, check=False) is not None


@route("GET", "/repos/{repo}/branches", shapes.branch)
def list_branches(request):
    request.require("contents")
    names = protected_branches(request.repo)
    if "git" in request.repo.data:
        names = git(request.repo, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    branches = [{"name": name, "protected": branch_rules.is_protected(request.repo, name)} for name in names]
    for branch in branches if not request.repo.data.get("terse branches") else ():
        branch["protection"] = summary(request.repo, branch["name"])
    return request.paged([b for b in branches if b["protected"] or request.query.get("protected") != "true"])


@route("POST", "/repos/{repo}/git/blobs", shapes.blob)
def create_blob(request):
    request.require("contents", "write")
    content = request.body["content"]
    data = base64.b64decode(content) if request.body.get("encoding") == "base64" else content.encode()
    return Reply(201, {"sha": _store(request.repo, data)})


@route("POST", "/repos/{repo}/git/trees", shapes.tree)
def create_tree(request):
    request.require("contents", "write")
    repo, rows = request.repo, []
    if any(entry["path"].startswith(".github/workflows/") for entry in request.body["tree"]):
        request.require("workflows", "write")
    for entry in request.body["tree"]:
        blob = _store(repo, entry["content"].encode()) if "content" in entry else entry["sha"]
        if blob is None:  # deleting an absent path is an error
            git(repo, "rev-parse", "--verify", f"{request.body['base_tree']}:{entry['path']}")
        rows.append(f"{entry['mode'] if blob else 0} {blob or '0' * 40}\t{entry['path']}\0")
    with tempfile.TemporaryDirectory() as folder:
        index = os.path.join(folder, "index")
        git(repo, "read-tree", request.body["base_tree"], GIT_INDEX_FILE=index)
        git(repo, "update-index", "-z", "--index-info", stdin="".join(rows).encode(), GIT_INDEX_FILE=index)
        return Reply(201, {"sha": git(repo, "write-tree", GIT_INDEX_FILE=index)})


@route("POST", "/repos/{repo}/git/commits", shapes.commit)
def create_commit(request):
    request.require("contents", "write")
    body = request.body
    parents = [word for parent in body["parents"] for word in ("-p", parent)]
    names = {"GIT_AUTHOR_NAME": request.token.login, "GIT_COMMITTER_NAME": "GitHub"}
    commit = git(request.repo, "commit-tree", body["tree"], *parents, stdin=body["message"].encode(), **names)
    if request.token.login.endswith("[bot]") and not body.keys() & {"author", "committer", "signature"}:
        request.repo.data.setdefault("signed", set()).add(commit)
    return Reply(201, {"sha": commit})


@route("GET", "/repos/{repo}/git/ref/heads/.+", shapes.ref)
def read_ref(request):
    branch = _branch(request)
    if not tip(request.repo, branch):
        raise Refusal(404, "Not Found")
    return _ref(request.repo, branch)


@route("POST", "/repos/{repo}/git/refs", shapes.ref)
def create_ref(request):
    request.require("contents", "write")
    branch = request.body["ref"].removeprefix("refs/heads/")
    if tip(request.repo, branch):
        raise Refusal(422, "Reference already exists")
    branch_rules.admit(request, branch, {"create", *_traits(request.repo, request.body["sha"])})
    if git(request.repo, "update-ref", request.body["ref"], request.body["sha"], check=False) is None:
        raise Refusal(422, "Reference update failed")  # as when another branch's name is a folder of this one
    return Reply(201, _ref(request.repo, branch))


@route("PATCH", "/repos/{repo}/git/refs/heads/.+", shapes.ref)
def update_ref(request):
    request.require("contents", "write")
    repo, branch = request.repo, _branch(request)
    if not tip(repo, branch):
        raise Refusal(422, "Reference does not exist")
    is_forward = is_ancestor(repo, tip(repo, branch), request.body["sha"])
    if not (request.body.get("force") or is_forward):
        raise Refusal(422, "Update is not a fast forward")
    branch_rules.admit(request, branch, {"update", *["force"] * (not is_forward), *_traits(repo, request.body["sha"])})
    git(repo, "update-ref", f"refs/heads/{branch}", request.body["sha"])
    return _ref(repo, branch)


def _traits(repo, commit):
    """What rules look for in the commits that no branch has yet."""
    for row in git(repo, "rev-list", "--parents", commit, "--not", "--branches").splitlines():
        new, *parents = row.split()
        if len(parents) > 1:
            yield "merge"
        if new not in repo.data.get("signed", ()):
            yield "unsigned"


def _store(repo, data):
    return git(repo, "hash-object", "-w", "--stdin", stdin=data)


def _branch(request):
    return unquote(request.path.partition("/heads/")[2])


def _ref(repo, branch):
    return {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": tip(repo, branch)}}
