"""Finds the convergence issue, and reads and writes the state in its body.

Later releases must read that state: see docs/reference/issue.md.
"""

import base64
import json
import re
import zlib
from collections import defaultdict
from functools import cached_property
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.formats.schema import TEXT, WHOLE_NUMBER, record
from driftgate.github.client import ApiError, Client
from driftgate.github.replies import ACCOUNT, ANYTHING
from driftgate.reports.issue import MARKER, NOT_RECHECKED

VERSION = 1
_MAX_STATE_LENGTH = 16_000  # characters
_MAX_STATE_BYTES = 4_000_000  # unpacked

_FENCE = regex(r"~~~|`{3,}+[^`]*$")
_STATE_LINE = regex(r"<!-- driftgate:state v(\d{1,9}) (.*)")
_FINDING_LINE_END = regex(r"\(`([\w.-]{1,200})`\) <!-- ([\w-]{1,40}) -->$")

Issue = dict[str, Any]
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
ISSUE = record(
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


class Held(NamedTuple):
    """A finding that holds the issue open. Past the size limit, one with no id stands for several."""

    id: str
    check: str
    level: str
    places: tuple[str, ...] | None  # digests of where it is; None if that is not known
    obstacles: tuple[str, ...]  # digests of what its check could not verify in the run that saw it
    findings: int = 1


class State(NamedTuple):
    held: list[Held]
    digests: dict[str, str]  # of each check's findings, to tell whether anything changed
    flags: list[str]  # the options that widened the runs that saw `held`


class Body(NamedTuple):
    """People may write above the marker and below the state."""

    above: str
    below: str
    state: State
    lines: dict[str, str]  # each listed finding's text, by id


EMPTY = Body("", "", State([], {}, []), {})


def is_marked(text: str) -> bool:
    return "<!-- driftgate:" in text and _start(_lines(text)) is not None


def read_body(text: str) -> Body:
    rows = _lines(text)
    start = _start(rows) or 0
    end = next((i for i in range(start, len(rows)) if _STATE_LINE.match(rows[i].strip())), len(rows))
    state = _read_state(rows[end].strip()) if end < len(rows) else None
    listed, lines = [], {}
    level = "drift"
    for row in map(str.strip, rows[start:end]):
        if row.startswith("## "):
            level = "defect" if row.startswith("## Must fix") else "drift"
        elif row.startswith("- ") and (match := _FINDING_LINE_END.search(row)):
            listed.append(Held(match[2], match[1], level, None, ()))
            lines[match[2]] = row.removeprefix("- ").removeprefix(NOT_RECHECKED)
    above = "".join(f"{row}\n" for row in rows[:start])
    # If an edit broke the state, the visible lines still say what was found.
    return Body(above, "\n".join(rows[end + 1 :]), state or State(listed, {}, []), lines)


def state_line(state: State) -> str:
    """As many findings as fit are stored one by one, and the rest as counts."""
    named = len(state.held)
    while True:
        data = {"held": _folded(state.held, named), "digests": state.digests, "flags": state.flags}
        text = json.dumps(data, separators=(",", ":")).encode()
        packed = base64.b64encode(zlib.compress(text, 9)).decode()
        if len(packed) <= _MAX_STATE_LENGTH or named == 0:
            return f"<!-- driftgate:state v{VERSION} {packed} -->"
        named = named * _MAX_STATE_LENGTH // len(packed) * 9 // 10


def _folded(held: list[Held], named: int) -> list[Held]:
    kinds = defaultdict(list)
    for entry in held[named:]:
        kinds[entry.check, entry.level].append(entry)
    folded = held[:named]
    for (check, level), entries in kinds.items():
        shared = set.intersection(*(set(entry.obstacles) for entry in entries))
        folded.append(Held("", check, level, None, tuple(sorted(shared)), sum(entry.findings for entry in entries)))
    return folded


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def _start(rows: list[str]) -> int | None:
    """Where driftgate's part begins. A marker in a quotation or a code fence is only talk about one."""
    fenced = False
    for index, row in enumerate(map(str.rstrip, rows)):
        if _FENCE.match(row):
            fenced = not fenced
        elif not fenced and row.startswith(MARKER):
            return index
        elif not fenced and _STATE_LINE.match(row):
            return 0  # someone deleted the marker
    return None


def _read_state(row: str) -> State | None:
    version, packed = _STATE_LINE.findall(row)[0]
    if int(version) > VERSION:
        raise DriftgateError(f"the convergence issue is in format {version}, from a newer release; upgrade driftgate")
    try:
        data = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed.split(" ")[0]), _MAX_STATE_BYTES))
        return State([_read_held(*entry) for entry in data["held"]], dict(data["digests"]), [*map(str, data["flags"])])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
        return None


def _read_held(id: Any, check: Any, level: Any, places: Any, obstacles: Any, findings: Any, *_: Any) -> Held:
    level = "defect" if level == "defect" else "drift"
    places = None if places is None else tuple(map(str, places))
    return Held(str(id), str(check), level, places, tuple(map(str, obstacles)), int(findings))


class IssueSearch:
    def __init__(self, client: Client, slug: str) -> None:
        self.client = client
        self.path = f"/repos/{slug}/issues"
        self.in_doubt: dict[int, ApiError] = {}  # marked issues whose author this token may not look up, by number
        self._slug = slug
        self._insiders: dict[str, bool] = {}

    def find(self, state: Literal["open", "all"]) -> list[Issue]:
        """Oldest first. Matched here, because GitHub's own search lags and its author filter can miss a bot."""
        issues = self.client.pages(self.path, shape=ISSUE, state=state, sort="created", direction="asc")
        ours = {issue["number"]: issue for issue in issues if self._is_ours(issue)}
        return [ours[number] for number in sorted(ours)]

    def _is_ours(self, issue: Issue) -> bool:
        """Anyone can paste the marker. Insiders and installed apps count, so that a change of token files no second."""
        if "pull_request" in issue or not is_marked(issue.get("body") or ""):
            return False
        author = issue.get("user") or {}
        if author.get("type") == "Bot" or issue.get("author_association") in _INSIDERS:
            return True
        if not author:
            return False
        try:
            return author["login"] == self._login or self._is_insider(author["login"])
        except ApiError as error:
            if error.kind not in ("not-permitted", "bad-token"):
                raise
            self.in_doubt[issue["number"]] = error  # raising here would let a stranger's marker stop every run
            return False

    def _is_insider(self, login: str) -> bool:
        """A private member of the organization is a stranger by `author_association`, unless a member asks."""
        if login not in self._insiders:
            path = f"/repos/{self._slug}/collaborators/{quote(login, safe='')}/permission"
            try:
                access = self.client.get(path, shape=_PERMISSION)
            except ApiError as error:
                if error.kind != "not-found":
                    raise
                access = {"permission": "none"}
            # Everyone may read a public repository, and triage counts as reading.
            self._insiders[login] = access["permission"] in ("admin", "write") or access.get("role_name") == "triage"
        return self._insiders[login]

    @cached_property
    def _login(self) -> str | None:
        try:
            return str(self.client.get("/user", shape=ACCOUNT)["login"])
        except ApiError as error:
            if error.kind == "not-permitted":  # an installation token, such as a workflow's, has no user
                return None
            raise
