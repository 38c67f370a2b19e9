"""The modes of `driftgate specs`. Each takes an `OpenProject` and the arguments, and returns a `ModeReport`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.inputs import Repo

Status = Literal["PASS", "FAIL", "WARN", "N/A", "UNVERIFIED", ""]
Facts = Sequence[tuple[str, str]]


class OpenProject(NamedTuple):
    repo: Repo
    name: str
    root: str
    on_disk: bool  # false for a commit, where a mode must not write
    commit: str | None
    now: datetime  # in UTC; SOURCE_DATE_EPOCH fixes it


class Remark(NamedTuple):
    text: str
    status: Status = ""
    path: str | None = None
    line: int | None = None

    @property
    def sentence(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.text}" if place else self.text


class Section(NamedTuple):
    title: str
    status: Status = ""
    summary: str = ""
    items: Sequence[Remark] = ()
    columns: Sequence[str] = ()  # of a table, which comes before the items
    rows: Sequence[Sequence[str]] = ()


class ModeReport(NamedTuple):
    """All text is plain, with backticks for code. The renderers escape it."""

    title: str
    verdict: str
    fails: bool = False  # the command exits with 1
    facts: Facts = ()  # labeled values under the title
    sections: Sequence[Section] = ()
    data: Mapping[str, Any] = {}  # figures for programs; only the JSON has them
    provenance: Facts = ()


def fixes(title: str, findings: Iterable[Finding], more: Sequence[Remark] = ()) -> list[Section]:
    items = [*(Remark(finding.remedy, path=finding.path, line=finding.line) for finding in findings), *more]
    return [Section(title, items=items)] if items else []


def unread_remarks(errors: Iterable[Unreadable]) -> list[Remark]:
    return [Remark(error.cause, "UNVERIFIED", error.path) for error in errors]


def unread_section(errors: Sequence[Unreadable]) -> list[Section]:
    return [Section("Could not be read", "UNVERIFIED", items=unread_remarks(errors))] if errors else []
