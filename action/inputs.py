"""What a run is given: the Action's inputs, which action.yml passes in the environment, and the workflow's event."""

import argparse
import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, get_args

from driftgate.core.errors import DriftgateError, did_you_mean
from driftgate.core.report import FailOn
from driftgate.formats.data import dig

if TYPE_CHECKING:
    from driftgate.commands.ticks import IssueEdit

MODES = ("auto", "audit", "issue", "fleet", "converge", "ticks")

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DriftgateError(f"the input `args`: {message}")


def read_mode() -> str:
    return _choice("mode", MODES) or "auto"


def read_path() -> str:
    return _input("path") or "."


def read_arguments(*declarations: Callable[[argparse.ArgumentParser], None]) -> argparse.Namespace:
    """The inputs, as the options that these functions add. An option in `args` wins over the input of the same name.

    Where neither sets `fail_on`, it is None, which leaves it to the kind of run.
    """
    parser = _Parser(add_help=False, allow_abbrev=False)
    for add_arguments in declarations:
        add_arguments(parser)
    parser.set_defaults(
        path=None,
        hub=_input("hub"),
        hub_ref=_input("hub-ref"),
        live=_choice("live", ("true", "false")) == "true",
        fail_on=_choice("fail-on", get_args(FailOn)),
    )
    try:
        arguments = parser.parse_args(shlex.split(_input("args") or ""))
    except ValueError as error:
        parser.error(str(error).lower())
    if arguments.path is not None:
        parser.error(f"{arguments.path} is not an option (the folder to audit is the input `path`)")
    arguments.path = read_path()
    return arguments


def _input(name: str) -> str | None:
    return os.environ.get("DRIFTGATE_INPUT_" + name.upper().replace("-", "_"), "").strip() or None


def _choice(name: str, choices: Sequence[str]) -> str | None:
    value = _input(name)
    if value and value.lower() not in choices:
        hint = did_you_mean(value, choices)
        raise DriftgateError(f"the input `{name}` must be one of {', '.join(choices)}, not {value}{hint}")
    return value and value.lower()


class ProposedChange(NamedTuple):
    """A pull request, or a group of them in a merge queue."""

    head: str
    base: str  # for a pull request, this can be behind the base branch
    base_branch: str | None = None
    head_repository: str | None = None


class Event(NamedTuple):
    name: str
    repository: str | None
    commit: str | None
    branch: str | None  # the branch that the workflow runs on
    default_branch: str | None
    proposal: ProposedChange | None

    @property
    def periodic(self) -> bool:
        return self.name in ("schedule", "workflow_dispatch")


def read_event() -> Event:
    name, ref = os.environ.get("GITHUB_EVENT_NAME", ""), os.environ.get("GITHUB_REF", "")
    payload = _payload()
    branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
    # A schedule always runs on the default branch, and its payload need not name it.
    default_branch = branch if name == "schedule" else _field(payload, "repository", "default_branch")
    repository, commit = os.environ.get("GITHUB_REPOSITORY"), os.environ.get("GITHUB_SHA")
    return Event(name, repository, commit, branch, default_branch, _proposal(name, payload))


def read_issue_edit() -> "IssueEdit":
    """An edit of the title alone, or any other event, has no ticks."""
    from driftgate.commands.ticks import IssueEdit, new_ticks

    payload = _payload() if os.environ.get("GITHUB_EVENT_NAME") == "issues" else {}
    number, editor = dig(payload, "issue", "number"), _field(payload, "sender", "login")
    if not (isinstance(number, int) and editor):
        return IssueEdit(0, "", [])
    before, after = _field(payload, "changes", "body", "from"), _field(payload, "issue", "body")
    return IssueEdit(number, editor, new_ticks(before or "", after or ""))


def _payload() -> Any:
    path = os.environ.get("GITHUB_EVENT_PATH")
    if not path:
        return {}
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (OSError, ValueError) as error:
        raise DriftgateError(f"the event in {path} cannot be read: {error}") from None


def _proposal(name: str, payload: Any) -> ProposedChange | None:
    if name == "merge_group":
        return ProposedChange(_commit(payload, name, "head_sha"), _commit(payload, name, "base_sha"))
    if not name.startswith("pull_request"):  # pull_request_target and the review events too
        return None
    return ProposedChange(
        _commit(payload, "pull_request", "head", "sha"),
        _commit(payload, "pull_request", "base", "sha"),
        _field(payload, "pull_request", "base", "ref"),
        _field(payload, "pull_request", "head", "repo", "full_name"),
    )


def _commit(payload: Any, *keys: str) -> str:
    value = _field(payload, *keys)
    if value is None or not _OBJECT_ID.fullmatch(value):
        raise DriftgateError(f"the event has no commit id in {'.'.join(keys)}, so the change cannot be judged")
    return value


def _field(value: Any, *keys: str) -> str | None:
    value = dig(value, *keys)
    return value if isinstance(value, str) else None
