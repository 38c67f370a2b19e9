"""Reads GitHub: a repository's live state, how a commit's workflows ended, and an owner's repositories."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar
from urllib.parse import quote

from driftgate.core.errors import DriftgateError
from driftgate.formats.schema import FLAG, TEXT, WHOLE_NUMBER, record
from driftgate.github.client import ApiError, Client, is_slug, require_extra
from driftgate.github.replies import SLUG
from driftgate.repo.endpoints import Endpoint
from driftgate.repo.live import MERGE_SETTINGS, LiveState, Unseen, withheld
from driftgate.repo.remote import token_in

T = TypeVar("T")

TOKEN_VARIABLES = ("DRIFTGATE_ADMIN_TOKEN", "GITHUB_TOKEN")  # the stronger first, so that nothing is asked twice
AGAIN_LATER = "run the audit again later"  # the remedy for an obstacle that passes by itself

_MAX_OUTAGES = 3  # each has been retried already, so after these the rest is not asked for
_INSTALLATION = "/installation/repositories"
_RUN = record(conclusion=TEXT)
_LISTED = record(("name", "full_name"), name=TEXT, full_name=SLUG)
_REPOSITORY = record(
    ("full_name", "id", "private"),
    full_name=SLUG,
    id=WHOLE_NUMBER,
    private=FLAG,
    default_branch=TEXT,
    description=TEXT,
    html_url=TEXT,
    owner=record(),
    security_and_analysis=record(),
)


def read_live(slug: str) -> LiveState:
    """Only the repository itself is read now, and must be readable. Any other part that is not is `Unseen`."""
    if not is_slug(slug):
        raise DriftgateError(f"{slug} is not the name of a GitHub repository: write OWNER/NAME")
    clients = {name: Client(token) for name in TOKEN_VARIABLES if (token := token_in(name))}
    if not clients:
        _refuse_without_token()
    reader = _Reader(clients, slug)
    return LiveState(reader.fields, reader.ask)


def _refuse_without_token() -> NoReturn:
    require_extra()  # a token would not help without it
    raise DriftgateError("`--live` needs a token: set GITHUB_TOKEN, for example to the output of `gh auth token`")


class _Reader:
    """Asks with each token in turn, and turns a failure into the reason why that part is unseen."""

    def __init__(self, clients: dict[str, Client], slug: str) -> None:
        self.fields: dict[str, Any] = {}
        self._clients = dict(clients)  # by the variable that holds the token
        self._failures: list[str] = []  # of tokens that cannot read the repository at all
        self._administrators: set[str] = set()
        self._outages = 0
        self._stopped_by: ApiError | None = None
        for variable, client in clients.items():
            # A read-only admin token does not see merge settings, though a workflow's token may.
            if self.fields.keys().isdisjoint(MERGE_SETTINGS):
                self._read_fields(variable, client, slug)
        if not self.fields:
            raise DriftgateError(f"cannot read the repository {slug}: {'; '.join(self._failures)}")
        self.fields.pop("temp_clone_token", None)

    def _read_fields(self, variable: str, client: Client, slug: str) -> None:
        try:
            fields = client.get(f"/repos/{slug}", shape=_REPOSITORY)
        except ApiError as error:
            hint = " (it does not exist, or the token has no access to it)" if error.kind == "not-found" else ""
            self._failures += [] if self.fields else [f"with {variable}, {error}{hint}"]
            del self._clients[variable]
            return
        if "security_and_analysis" in fields:
            self._administrators.add(variable)
        self.fields = fields | self.fields

    def ask(self, endpoint: Endpoint, path: str) -> Any:
        refusals = []
        for variable, client in self._clients.items():
            if self._stopped_by:
                return self._unseen(self._stopped_by, variable, endpoint.permission)
            try:
                return self._get(client, endpoint, f"/repos/{self.fields['full_name']}{path}")
            except ApiError as error:
                if endpoint.may_be_absent and self._means_absent(error, variable):
                    return None
                self._outages += error.kind == "outage"
                if error.kind == "rate-limit" or self._outages == _MAX_OUTAGES:
                    self._stopped_by = error
                refusals.append(self._unseen(error, variable, endpoint.permission))
                if error.kind not in ("not-permitted", "not-found"):
                    return refusals[-1]
        return refusals[0]

    def _get(self, client: Client, endpoint: Endpoint, path: str) -> Any:
        if endpoint.paged:
            return client.pages(path, endpoint.key, shape=endpoint.shape, **dict(endpoint.query))
        answer = client.get(path, shape=endpoint.shape)
        if (known := endpoint.shape.get("properties")) and known.keys().isdisjoint(answer):  # each alone is optional
            raise ApiError(f"GET {path}", "outage", None, "the answer is of another kind; check GITHUB_API_URL")
        return {} if answer is None else answer  # a 204 says that the thing exists

    def _means_absent(self, error: ApiError, variable: str) -> bool:
        """A bare "Not Found" is also what GitHub says to a token that may not know."""
        return error.kind == "not-found" and (error.message != "Not Found" or variable in self._administrators)

    def _unseen(self, error: ApiError, variable: str, permission: str) -> Unseen:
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
        refusal = f"GitHub refused {variable} ({error.status}: {error.message})"
        return withheld("; ".join([refusal, *self._failures]), permission)


def read_conclusions(slug: str, commit: str) -> dict[str, str | None] | Unseen:
    """The conclusion of each workflow's latest run, by name. None for one that is still running."""
    token = token_in("GITHUB_TOKEN", "DRIFTGATE_ADMIN_TOKEN")
    if not token:
        _refuse_without_token()
    try:
        runs = Client(token).pages(f"/repos/{quote(slug)}/actions/runs", "workflow_runs", shape=_RUN, head_sha=commit)
    except ApiError as error:
        permission = "Actions: read"
        return Unseen(str(error), permission, f'run it again, with a token that has the permission "{permission}"')
    latest: dict[str, str | None] = {}
    for run in runs:  # newest first
        # Dependabot's own jobs are not the project's CI, and the run that asks cannot have finished.
        if run.get("event") != "dynamic" and str(run.get("id")) != os.environ.get("GITHUB_RUN_ID"):
            latest.setdefault(str(run.get("name")), run.get("conclusion"))
    return latest


def repositories_of(owner: str) -> tuple[list[Mapping[str, Any]], str]:
    """Those that the token can see, and what it surely cannot, if anything."""
    client = Client(token_in("GITHUB_TOKEN", "DRIFTGATE_ADMIN_TOKEN"))
    name = quote(owner, safe="")
    installation = _if_allowed(lambda: client.get(_INSTALLATION, shape=record(), per_page="1"))
    # A workflow's token is an installation's too, on one repository.
    partial = installation is not None and installation.get("repository_selection") != "all"
    repositories = _if_allowed(lambda: client.pages(f"/orgs/{name}/repos", shape=_LISTED))
    if repositories is None:
        # A user's list has only public repositories. Private ones are listed for that user's token, or an App's.
        public = client.pages(f"/users/{name}/repos", shape=_LISTED)
        path, key = (_INSTALLATION, "repositories") if installation else ("/user/repos", None)
        granted = _if_allowed(lambda: client.pages(path, key, shape=_LISTED))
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
