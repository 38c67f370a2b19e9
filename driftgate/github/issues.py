"""Finds, files and edits the one issue of a repository that carries a marker. People may write around our part."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.formats.schema import TEXT, WHOLE_NUMBER, record
from driftgate.github.client import SETTLING_TIME, ApiError, Client, require_slug
from driftgate.github.replies import ACCOUNT, ANYTHING, REPOSITORY

Issue = dict[str, Any]

_FENCE = regex(r"\s*(~{3,}+|`{3,}+(?!.*`))(.*)")
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_ISSUE = record(
    ("number", "state", "html_url"),
    number=WHOLE_NUMBER,
    state=TEXT,
    html_url=TEXT,
    state_reason=TEXT,
    body=TEXT,
    user=ACCOUNT,
    author_association=TEXT,
    pull_request=ANYTHING,
)
_PERMISSION = record(("permission",), permission=TEXT, role_name=TEXT)


class Parts(NamedTuple):
    above: str
    rows: list[str]  # ours, less code blocks and indentation
    last: str  # the line that ends our part, if it is still there
    below: str


UNMARKED = Parts("", [], "", "")


class Frame(NamedTuple):
    """The hidden comments that begin and end driftgate's part of a body."""

    name: str  # of the issue, for errors
    marker: str
    last: str  # a pattern for the start of the last line

    def split(self, text: str) -> Parts | None:
        """None for a body that is not marked. A marker in a quotation or a code block is only talk about one."""
        if "<!-- driftgate:" not in text:
            return None
        rows = re.split(r"\r\n?|\n", text)
        plain = dict(_outside_code_blocks(rows))
        start = next((i for i, row in plain.items() if row.startswith(self.marker) or re.match(self.last, row)), None)
        if start is None:
            return None
        # Where the last line came first, an edit has deleted the marker, or left a code block open above it.
        start = max((i for i, row in enumerate(rows[: start + 1]) if row.startswith(self.marker)), default=0)
        end = next((i for i, row in plain.items() if i >= start and re.match(self.last, row.strip())), len(rows))
        ours = [row.strip() for i, row in plain.items() if start <= i < end]
        above = "".join(f"{row}\n" for row in rows[:start])
        return Parts(above, ours, plain.get(end, "").strip(), "\n".join(rows[end + 1 :]))


def _outside_code_blocks(rows: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A block that is never closed hides nothing, so that a careless edit cannot hide the last line."""
    fence = ""
    inside: list[tuple[int, str]] = []
    for index, row in enumerate(rows):
        match = _FENCE.match(row)
        if not fence and not match:
            yield index, row
        elif not fence and match:
            fence = match[1]
        elif match and match[1].startswith(fence) and not match[2].strip():
            fence, inside = "", []
        else:
            inside.append((index, row))
    yield from inside


def slug_for_issues(client: Client, slug: str) -> str:
    """The present name of a repository that takes issues. It may have been renamed."""
    require_slug(slug)
    repository = client.get(f"/repos/{slug}", shape=REPOSITORY)
    if repository.get("archived"):
        raise DriftgateError(f"{slug} is archived, so its issues cannot be written")
    if repository.get("has_issues") is False:
        raise DriftgateError(f"issues are disabled in {slug}: turn them on under Settings > General > Features")
    return str(repository["full_name"])


@contextlib.contextmanager
def explaining_failures(frame: Frame, slug: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        cause = error.with_cure(
            not_permitted="the token needs the permission `issues: write`",
            not_found="check the name, and that the token can see the repository",
        )
        raise DriftgateError(f"cannot keep {frame.name} of {slug}: {cause}") from None


class MarkedIssues:
    def __init__(self, client: Client, slug: str, frame: Frame) -> None:
        self._client = client
        self._slug = slug
        self._frame = frame
        self._path = f"/repos/{slug}/issues"
        self._in_doubt: dict[int, ApiError] = {}  # marked issues whose author this token may not look up, by number
        self._roles: dict[str, str] = {}
        self._open_pulls: list[Issue] = []

    def find(self, state: Literal["open", "all"]) -> list[Issue]:
        """Oldest first. Matched here, because GitHub's own search lags and its author filter can miss a bot."""
        ours, self._open_pulls = {}, []
        for issue in self._client.pages(self._path, shape=_ISSUE, state=state, sort="created", direction="asc"):
            body = issue.get("body") or ""
            if "pull_request" in issue:
                self._open_pulls += [issue] if issue["state"] == "open" and "<!-- driftgate:" in body else []
            elif self._frame.split(body) and self._is_trusted(issue):
                ours[issue["number"]] = issue
        return [ours[number] for number in sorted(ours)]

    def open_pulls(self) -> list[Issue]:
        """Those that the last `find` passed by which hold a comment of driftgate's, and are no stranger's."""
        return [pull for pull in self._open_pulls if self._is_trusted(pull)]

    def read(self, number: int) -> Issue:
        issue: Issue = self._client.get(f"{self._path}/{number}", shape=_ISSUE)
        return issue

    def create(self, title: str, text: str) -> Issue:
        if self._in_doubt:
            number, refusal = next(iter(self._in_doubt.items()))
            raise DriftgateError(
                f"#{number} may be {self._frame.name}, so no other was filed. Its author cannot be looked up "
                f"({refusal}): use a token with write access to the repository, or take the marker out of #{number}"
            )
        try:
            issue: Issue = self._client.post(self._path, {"title": title, "body": text}, shape=_ISSUE) | {"body": text}
        except ApiError as error:
            if error.kind != "outage":
                raise
            # It may have been filed, or be about to be. Posting again could file two; the next run can do it safely.
            self._client.pause(SETTLING_TIME)
            if not (filed := self.find("open")):
                raise
            return self.keep_oldest(filed)
        with contextlib.suppress(ApiError):  # the issue is filed, and the next run closes a twin too
            twins = [twin for twin in self.find("open") if twin["number"] != issue["number"]]
            issue = self.keep_oldest([issue, *twins])
        return issue

    def keep_oldest(self, issues: list[Issue]) -> Issue:
        """Racing runs all choose the same one. The others lose their marker, so that none is ever reopened."""
        oldest, *twins = sorted(issues, key=lambda issue: issue["number"])
        for twin in twins:
            above, _, _, below = self._frame.split(twin["body"]) or UNMARKED
            text = f"{above}Duplicate of #{oldest['number']}\n{below}"
            self.edit(twin, body=text, state="closed", state_reason="not_planned")
        return oldest

    def edit(self, issue: Issue, **change: Any) -> None:
        self._client.patch(f"{self._path}/{issue['number']}", change)

    def comment(self, issue: Issue, text: str) -> None:
        self._client.post(f"{self._path}/{issue['number']}/comments", {"body": text}, shape=ANYTHING)

    def may_write(self, login: str) -> bool:
        return self._role(login) == "write"

    def _is_trusted(self, issue: Issue) -> bool:
        """Anyone can paste the marker. Insiders and installed apps count, so that a change of token files no second."""
        author = issue.get("user") or {}
        if author.get("type") == "Bot" or issue.get("author_association") in _INSIDERS:
            return True
        if not author:
            return False
        try:
            # A private member of the organization is a stranger by `author_association`, unless a member asks.
            return author["login"] == self._login or self._role(author["login"]) in ("write", "triage")
        except ApiError as error:
            if error.kind not in ("not-permitted", "bad-token"):
                raise
            if "pull_request" not in issue:
                self._in_doubt[issue["number"]] = error  # raising here would let a stranger's marker stop every run
            return False

    def _role(self, login: str) -> str:
        """`write` for that or more. Everyone may read a public repository, and triage counts as reading."""
        if login not in self._roles:
            path = f"/repos/{self._slug}/collaborators/{quote(login, safe='')}/permission"
            try:
                access = self._client.get(path, shape=_PERMISSION)
            except ApiError as error:
                if error.kind != "not-found":
                    raise
                access = {"permission": "none"}
            is_triage = access.get("role_name") == "triage"
            self._roles[login] = "write" if access["permission"] in ("admin", "write") else "triage" * is_triage
        return self._roles[login]

    @cached_property
    def _login(self) -> str | None:
        try:
            return str(self._client.get("/user", shape=ACCOUNT)["login"])
        except ApiError as error:
            if error.kind == "not-permitted":  # an installation token, such as a workflow's, has no user
                return None
            raise
