"""Reads GitHub: a repository's live state, how a commit's workflows ended, and an owner's repositories.

The live state takes at most 6 requests, plus one for each ruleset and each extra page.
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar
from urllib.parse import quote

from driftgate.core.errors import DriftgateError
from driftgate.github.client import ApiError, Client, is_slug, require_extra
from driftgate.repo.live import MERGE_SETTINGS, Fields, LiveState, Names, Ruleset, SecretStore, Unseen, withheld
from driftgate.repo.remote import token_in

T = TypeVar("T")

TOKEN_VARIABLES = ("DRIFTGATE_ADMIN_TOKEN", "GITHUB_TOKEN")  # the stronger first, so that nothing is asked twice
AGAIN_LATER = "run the audit again later"  # the remedy for an obstacle that passes by itself

_MAX_REQUESTS = 6
_OVER_BUDGET = Unseen(
    f"classic protection was not read, since two tokens use up the {_MAX_REQUESTS} requests for a repository",
    "Contents: read",
    'protect the branch with a ruleset, or give DRIFTGATE_ADMIN_TOKEN the permission "Contents: read and write"',
)
_MAX_OUTAGES = 3  # each has been retried already, so after these the rest is not asked for
_INSTALLATION = "/installation/repositories"


def read_live(slug: str) -> LiveState:
    """Only the repository itself must be readable. Any other part that is not comes back as `Unseen`."""
    if not is_slug(slug):
        raise DriftgateError(f"{slug} is not the name of a GitHub repository: write OWNER/NAME")
    clients = {name: Client(token) for name in TOKEN_VARIABLES if (token := token_in(name))}
    if not clients:
        _refuse_without_token()
    fields, holder, failures, reads = _read_fields(slug, clients)
    reader = _Reader(clients[holder], holder, fields["full_name"], failures)
    rulesets, secrets = _read_rulesets(reader), _read_secrets(reader, fields)
    protected = _read_protected(reader) if reads + reader.lists < _MAX_REQUESTS else _OVER_BUDGET
    return LiveState(fields["full_name"], fields, rulesets, secrets, protected)


def _refuse_without_token() -> NoReturn:
    require_extra()  # a token would not help without it
    raise DriftgateError("`--live` needs a token: set GITHUB_TOKEN, for example to the output of `gh auth token`")


def _read_fields(slug: str, clients: dict[str, Client]) -> tuple[Fields, str, list[str], int]:
    """The fields, the first token that could read them, what went wrong with any before it, and the requests made."""
    fields: dict[str, Any] = {}
    holder = None
    failures = []
    reads = 0
    for variable, client in clients.items():
        reads += 1
        try:
            fields = _checked(client.get(f"/repos/{slug}"), "full_name", "id", "private") | fields
        except ApiError as error:
            hint = " (it does not exist, or the token has no access to it)" if error.kind == "not-found" else ""
            failures += [] if holder else [f"with {variable}, {error}{hint}"]
            continue
        holder = holder or variable
        # A read-only admin token does not see merge settings, though a workflow's token may.
        if not fields.keys().isdisjoint(MERGE_SETTINGS):
            break
    if holder is None:
        raise DriftgateError(f"cannot read the repository {slug}: {'; '.join(failures)}")
    fields.pop("temp_clone_token", None)
    return fields, holder, failures, reads


def _checked(answer: Any, *keys: str) -> dict[str, Any]:
    if not isinstance(answer, dict) or any(answer.get(key) is None for key in keys):
        raise ApiError("the request", "outage", None, f"the answer lacks {' or '.join(keys)}; check GITHUB_API_URL")
    return answer


class _Reader:
    """Asks for one part at a time, and turns a failure into the reason why that part is unseen."""

    def __init__(self, client: Client, variable: str, slug: str, failures: list[str]) -> None:
        self._client = client
        self._variable = variable
        self._base = f"/repos/{slug}"
        self._failures = failures
        self.lists = 0  # asked for so far
        self._outages = 0
        self._stopped_by: ApiError | None = None

    def one(self, path: str, permission: str, *keys: str) -> Fields | Unseen:
        return self._attempt(lambda: _checked(self._client.get(self._base + path), *keys), permission)

    def every(
        self, path: str, list_key: str | None, permission: str, *keys: str, **query: Any
    ) -> list[Fields] | Unseen:
        def read() -> list[Fields]:
            return [_checked(member, *keys) for member in self._client.pages(self._base + path, list_key, **query)]

        self.lists += 1
        return self._attempt(read, permission)

    def _attempt(self, read: Callable[[], T], permission: str) -> T | Unseen:
        if self._stopped_by:
            return self._unseen(self._stopped_by, permission)
        try:
            return read()
        except ApiError as error:
            self._outages += error.kind == "outage"
            if error.kind == "rate-limit" or self._outages == _MAX_OUTAGES:
                self._stopped_by = error
            return self._unseen(error, permission)

    def _unseen(self, error: ApiError, permission: str) -> Unseen:
        if error.kind == "plan":
            remedy = "make the repository public, change the plan, or `ignore` this check in .driftgate.yml"
            return Unseen(f"not available on this plan ({error.message})", permission, remedy)
        if error.kind == "rate-limit":
            return Unseen("GitHub's rate limit was reached", permission, AGAIN_LATER)
        if error.kind == "outage":
            return Unseen(str(error), permission, AGAIN_LATER)
        if error.kind == "rejected":
            return Unseen(
                str(error), permission, "run the audit again, and `ignore` this check if GitHub still refuses"
            )
        refusal = f"GitHub refused {self._variable} ({error.status}: {error.message})"
        return withheld("; ".join([refusal, *self._failures]), permission)


def _read_rulesets(reader: _Reader) -> tuple[Ruleset, ...] | Unseen:
    """Inherited ones too. The list holds only summaries, so each one costs a request."""
    summaries = reader.every("/rulesets", None, "Metadata: read", "id", "name")
    if isinstance(summaries, Unseen):
        return summaries
    by_id = {summary["id"]: summary for summary in summaries}  # a list that shifts between pages repeats a member
    rulesets = []
    for number, summary in sorted(by_id.items()):
        kind = summary.get("source_type") or "Repository"
        owner = None if kind == "Repository" else f"the {kind.lower()} {summary.get('source', '')}".strip()
        fields = reader.one(f"/rulesets/{number}", "Metadata: read", "enforcement")
        rulesets.append(Ruleset(number, summary["name"], owner, fields))
    return tuple(rulesets)


def _read_protected(reader: _Reader) -> frozenset[str] | Unseen:
    """One list for every branch. A classic rule's own endpoint would cost a request each, and need an admin."""
    branches = reader.every("/branches", None, "Contents: read", "name", protected="true")
    return branches if isinstance(branches, Unseen) else frozenset(branch["name"] for branch in branches)


def _read_secrets(reader: _Reader, fields: Fields) -> dict[str, SecretStore]:
    actions = _secret_names(reader, "/actions/secrets", "Secrets: read")
    dependabot = _secret_names(reader, "/dependabot/secrets", "Dependabot secrets: read")
    if (fields.get("owner") or {}).get("type") == "User":
        return {"actions": SecretStore(actions, frozenset()), "dependabot": SecretStore(dependabot, frozenset())}
    shared = _secret_names(reader, "/actions/organization-secrets", "Secrets: read")
    return {"actions": SecretStore(actions, shared), "dependabot": SecretStore(dependabot, None)}


def _secret_names(reader: _Reader, path: str, permission: str) -> Names:
    secrets = reader.every(path, "secrets", permission, "name")
    return secrets if isinstance(secrets, Unseen) else frozenset(secret["name"].upper() for secret in secrets)


def read_conclusions(slug: str, commit: str) -> dict[str, str | None] | Unseen:
    """The conclusion of each workflow's latest run, by name. None for one that is still running."""
    token = token_in("GITHUB_TOKEN", "DRIFTGATE_ADMIN_TOKEN")
    if not token:
        _refuse_without_token()
    try:
        runs = Client(token).pages(f"/repos/{quote(slug)}/actions/runs", "workflow_runs", head_sha=commit)
    except ApiError as error:
        permission = "Actions: read"
        return Unseen(str(error), permission, f'run it again, with a token that has the permission "{permission}"')
    latest: dict[str, str | None] = {}
    for run in runs:  # newest first
        if isinstance(run, dict) and run.get("event") != "dynamic":  # Dependabot's own jobs are not the project's CI
            latest.setdefault(str(run.get("name")), run.get("conclusion"))
    return latest


def repositories_of(owner: str) -> tuple[list[Mapping[str, Any]], str]:
    """Those that the token can see, and what it surely cannot, if anything."""
    client = Client(token_in("GITHUB_TOKEN", "DRIFTGATE_ADMIN_TOKEN"))
    name = quote(owner, safe="")
    installation = _if_allowed(lambda: client.get(_INSTALLATION, per_page="1"))
    # A workflow's token is an installation's too, on one repository.
    partial = installation is not None and installation.get("repository_selection") != "all"
    repositories = _if_allowed(lambda: client.pages(f"/orgs/{name}/repos"))
    if repositories is None:
        # A user's list has only public repositories. Private ones are listed for that user's token, or an App's.
        public = client.pages(f"/users/{name}/repos")
        granted = _if_allowed(
            lambda: client.pages(_INSTALLATION, "repositories") if installation else client.pages("/user/repos")
        )
        own = [each for each in granted or () if each["full_name"].casefold().startswith(f"{owner.casefold()}/")]
        partial = partial or not own
        repositories = list({each["full_name"]: each for each in public + own}.values())
    return repositories, f"this token cannot list every private repository of {owner}" if partial else ""


def _if_allowed(ask: Callable[[], T]) -> T | None:
    try:
        return ask()
    except ApiError as error:
        if error.kind in ("not-found", "not-permitted"):
            return None
        raise
