"""The state kept in a pull request's body, and the requests behind one. None forces a branch, deletes one or merges."""

import base64
import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.formats.schema import TEXT, WHOLE_NUMBER, Schema, list_of, record
from driftgate.github.branch_rules import classic_protection, rule_in_the_way
from driftgate.github.client import MAX_TRIES, SETTLING_TIME, ApiError, Client
from driftgate.github.issue_state import CONVERGENCE
from driftgate.github.issues import MarkedIssues
from driftgate.github.replies import ACCOUNT, ANYTHING, OBJECT_ID, REPOSITORY
from driftgate.repo.tree import Changes, File, Tree, mode_of

Pull = dict[str, Any]

WITHDRAWN = "withdrawn"  # in place of a digest, where driftgate closed the pull request
# Words in GitHub's refusals that name their cause.
_EXISTS, _OVERTAKEN, _NO_WORKFLOWS = "already exists", "not a fast forward", "refusing to allow"
_START = "<!-- driftgate:converge -->"
_STATE = regex(r"<!-- driftgate:state fix=(\w+) checks=([\w.,-]*) asked=(\w*) -->")

_OBJECT = record(("sha",), sha=OBJECT_ID)
_REF = record(("object",), object=_OBJECT)
_PULL = record(
    ("number", "state", "html_url", "head", "base"),
    number=WHOLE_NUMBER,
    state=TEXT,
    html_url=TEXT,
    head=record(("ref", "sha"), ref=TEXT, sha=OBJECT_ID, repo=record(id=WHOLE_NUMBER)),
    base=record(("ref",), ref=TEXT),
    body=TEXT,
    user=ACCOUNT,
    merged_at=TEXT,
)
_REVIEWERS = record(requested_reviewers=list_of(ACCOUNT), requested_teams=list_of(record(("slug",), slug=TEXT)))


class RefusedByRule(DriftgateError):
    """A ruleset or a branch protection rule forbids a write to a branch."""


class State(NamedTuple):
    fix: str  # a digest of what it changes
    checks: tuple[str, ...]
    asked: str = ""  # a digest of the commit and the reviewers that a review was last requested for


def read_state(body: str | None) -> State | None:
    match = _STATE.search((body or "").partition(_START)[2])
    return State(match[1], tuple(filter(None, match[2].split(","))), match[3]) if match else None


def with_text(body: str | None, text: str, state: State) -> str:
    """What people wrote above and below driftgate's part stays."""
    above, _, rest = (body or "").partition(_START)
    end = _STATE.search(rest)
    line = f"<!-- driftgate:state fix={state.fix} checks={','.join(state.checks)} asked={state.asked} -->"
    return f"{above}{_START}\n{text}\n\n{line}{rest[end.end() :] if end else ''}"


class Pulls:
    def __init__(self, client: Client, slug: str) -> None:
        self.client = client
        self.repository = client.get(f"/repos/{slug}", shape=REPOSITORY)
        self.slug: str = self.repository["full_name"]  # its present name, if it was renamed
        self._path = f"/repos/{self.slug}"

    @cached_property
    def issue(self) -> int | None:
        """The number of the open convergence issue."""
        if self.repository.get("has_issues") is False:
            return None
        issues = MarkedIssues(self.client, self.slug, CONVERGENCE).find("open")
        return issues[0]["number"] if issues else None

    def of_branch(self, branch: str) -> list[Pull]:
        """Open and closed, oldest first. A fork can have a branch of the same name, and the same owner too."""
        pulls = self._own(state="all", head=f"{self.slug.split('/')[0]}:{branch}")
        return [pull for pull in pulls if pull["head"]["ref"] == branch]

    def still_open(self) -> list[Pull]:
        """Oldest first, and none from a fork."""
        return self._own(state="open")

    def _own(self, **filters: str) -> list[Pull]:
        pulls = self.client.pages(f"{self._path}/pulls", None, shape=_PULL, **filters)
        own = [pull for pull in pulls if (pull["head"].get("repo") or {}).get("id") == self.repository["id"]]
        return sorted(own, key=lambda pull: pull["number"])

    def write_tree(self, base_tree: str, tree: Tree, changes: Changes) -> str:
        entries = []
        for path, file in changes.items():
            if any("\ud800" <= character <= "\udfff" for character in path):
                raise DriftgateError(f"the API cannot write {path}, whose name is not UTF-8; use `driftgate fix`")
            mode = mode_of(tree, path, file) if file else tree.entries[path].mode
            entries.append({"path": path, "mode": mode, "type": "blob", **self._content(file)})
        return self._object("trees", {"base_tree": base_tree, "tree": entries})

    def write_commit(self, message: str, tree: str, parents: Sequence[str]) -> str:
        """GitHub signs an app's commit only if the request names no author and no committer."""
        return self._object("commits", {"message": message, "tree": tree, "parents": parents})

    def create_branch(self, branch: str, commit: str) -> None:
        def look() -> Any:
            try:
                ref = self.client.get(f"{self._path}/git/ref/heads/{quote(branch)}", shape=_REF)
            except ApiError as error:
                if error.kind != "not-found":
                    raise
                return None
            return ref if ref["object"]["sha"] == commit else None

        with self._naming_rules(branch):
            self._post("git/refs", {"ref": f"refs/heads/{branch}", "sha": commit}, look, _REF)

    def advance_branch(self, branch: str, commit: str) -> None:
        """Without force, GitHub itself refuses if anyone pushed since the branch was read."""
        # An administrator's token passes classic protection without anyone having chosen that.
        if protection := classic_protection(self.client, self.slug, branch):
            raise RefusedByRule(protection)
        with self._naming_rules(branch):
            self.client.patch(f"{self._path}/git/refs/heads/{quote(branch)}", {"sha": commit, "force": False})

    @contextlib.contextmanager
    def _naming_rules(self, branch: str) -> Iterator[None]:
        """GitHub is left to judge the write, since only it knows who may bypass a rule."""
        try:
            yield
        except ApiError as error:
            is_explained = error.kind != "rejected" or any(
                words in error.message for words in (_EXISTS, _OVERTAKEN, _NO_WORKFLOWS)
            )
            if not is_explained and (rule := rule_in_the_way(self.client, self.slug, branch)):
                raise RefusedByRule(f"{str(error).rstrip('.')}; {rule}") from None
            raise

    def create(self, branch: str, base: str, title: str, body: str) -> Pull:
        def look() -> Pull | None:
            return next((pull for pull in self.of_branch(branch) if pull["state"] == "open"), None)

        pull: Pull = self._post("pulls", {"head": branch, "base": base, "title": title, "body": body}, look, _PULL)
        with contextlib.suppress(ApiError):  # it is open, whether or not it has a twin
            pull = self._keep_oldest(branch, pull)
        return pull

    def _keep_oldest(self, branch: str, pull: Pull) -> Pull:
        """GitHub does not promise to refuse a twin, from a racing run or from a write that landed late."""
        alike = (each for each in self.of_branch(branch) if each["base"]["ref"] == pull["base"]["ref"])
        still_open = {each["number"]: each for each in (*alike, pull) if each["state"] == "open"}
        oldest, *twins = (still_open[number] for number in sorted(still_open))
        for twin in twins:
            body = with_text(twin.get("body"), f"Duplicate of #{oldest['number']}", State(WITHDRAWN, ()))
            self.edit(twin, body=body, state="closed")
        return oldest

    def edit(self, pull: Pull, **change: str) -> None:
        self.client.patch(f"{self._path}/pulls/{pull['number']}", change)

    def request_review(self, pull: Pull, reviewers: Sequence[str], teams: Sequence[str]) -> None:
        def look() -> bool:
            now = self.client.get(f"{self._path}/pulls/{pull['number']}", shape=_REVIEWERS)
            logins = {user["login"].lower() for user in now.get("requested_reviewers") or ()}
            slugs = {team["slug"].lower() for team in now.get("requested_teams") or ()}
            return logins.issuperset(map(str.lower, reviewers)) and slugs.issuperset(map(str.lower, teams))

        body = {"reviewers": reviewers, "team_reviewers": teams}
        self._post(f"pulls/{pull['number']}/requested_reviewers", body, look)

    def _content(self, file: File | None) -> dict[str, str | None]:
        """Plain text travels inside the tree, since GitHub limits the number of writes in a minute."""
        if file is None:
            return {"sha": None}
        if file.content and file.content.isascii() and b"\0" not in file.content:
            return {"content": file.content.decode()}
        return {
            "sha": self._object("blobs", {"content": base64.b64encode(file.content).decode(), "encoding": "base64"})
        }

    def _object(self, kind: str, body: dict[str, Any]) -> str:
        """There is nothing to look for after an outage: an object that no branch holds does no harm."""
        return str(self._post(f"git/{kind}", body, lambda: None, _OBJECT)["sha"])

    def _post(self, where: str, body: dict[str, Any], look: Callable[[], Any], shape: Schema = ANYTHING) -> Any:
        """After an outage, `look` says whether the write took effect, and only if not is it sent again."""
        attempt = 0
        while True:
            attempt += 1
            try:
                return self.client.post(f"{self._path}/{where}", body, shape=shape)
            except ApiError as error:
                if error.kind == "outage":
                    self.client.sleep(SETTLING_TIME)
                elif _EXISTS not in error.message:  # else a slow write, or another run, came first
                    raise
                if found := look():
                    return found
                if error.kind != "outage" or attempt == MAX_TRIES:
                    raise


def advice(error: ApiError, *, workflows: bool = False) -> str:
    """The error, with its cure."""
    refused = error.kind in ("not-permitted", "not-found")
    if "not permitted to create or approve pull requests" in error.message:
        cure = (
            "turn on `Allow GitHub Actions to create and approve pull requests` under Settings > Actions > General "
            "(the organization may have to first), or use a GitHub App's token"
        )
    elif workflows and "/git/" in str(error) and (refused or _NO_WORKFLOWS in error.message):
        cure = (
            "changing .github/workflows/ takes a GitHub App's or a personal token with Contents: write and "
            "Workflows: write (classic: `workflow`), which a workflow's own token cannot have; "
            "or run `driftgate fix --write` and push"
        )
    elif "/requested_reviewers" in str(error) and error.kind == "rejected":
        cure = "check `converge` in the config: each needs access to the repository, and teams need an app's token"
    elif "rule violations" in error.message:  # a push ruleset, which covers no branch by name
        cure = "use an app that is on the ruleset's bypass list, or run `driftgate fix --write` and push"
    elif _OVERTAKEN in error.message:
        cure = "someone pushed to the branch meanwhile, and their commits were kept"
    else:
        return error.with_cure(
            not_permitted="the token needs `contents: write`, `pull-requests: write` and `issues: read`",
            not_found="check the name, and that the token can write to the repository",
        )
    return f"{error}; {cure}"
