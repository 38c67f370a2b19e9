"""What started the workflow."""

import json
import os
import re
from typing import Any, NamedTuple

from driftgate.core.errors import DriftgateError

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Proposal(NamedTuple):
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
    proposal: Proposal | None

    @property
    def periodic(self) -> bool:
        return self.name in ("schedule", "workflow_dispatch")


def read_event() -> Event:
    name, ref = os.environ.get("GITHUB_EVENT_NAME", ""), os.environ.get("GITHUB_REF", "")
    payload = _payload()
    branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
    # A schedule always runs on the default branch, and its payload need not name it.
    default_branch = branch if name == "schedule" else _text(payload, "repository", "default_branch")
    repository, commit = os.environ.get("GITHUB_REPOSITORY"), os.environ.get("GITHUB_SHA")
    return Event(name, repository, commit, branch, default_branch, _proposal(name, payload))


def _payload() -> Any:
    path = os.environ.get("GITHUB_EVENT_PATH")
    if not path:
        return {}
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (OSError, ValueError) as error:
        raise DriftgateError(f"the event in {path} cannot be read: {error}") from None


def _proposal(name: str, payload: Any) -> Proposal | None:
    if name == "merge_group":
        return Proposal(_commit(payload, name, "head_sha"), _commit(payload, name, "base_sha"))
    if not name.startswith("pull_request"):  # pull_request_target and the review events too
        return None
    return Proposal(
        _commit(payload, "pull_request", "head", "sha"),
        _commit(payload, "pull_request", "base", "sha"),
        _text(payload, "pull_request", "base", "ref"),
        _text(payload, "pull_request", "head", "repo", "full_name"),
    )


def _commit(payload: Any, *keys: str) -> str:
    value = _text(payload, *keys)
    if value is None or not _OBJECT_ID.fullmatch(value):
        raise DriftgateError(f"the event has no commit id in {'.'.join(keys)}, so the change cannot be judged")
    return value


def _text(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else None
