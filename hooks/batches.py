"""pre-commit splits thousands of files over several calls. The first judges them all, and leaves a note for the rest.

The note only says where there are findings. A later call runs the groups that have one in its files, if there are any.
"""

import os
import time
from collections.abc import Set
from contextlib import suppress
from typing import NamedTuple

from driftgate.core.check import group_of
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding
from driftgate.repo.git import LIST_INDEX, Git
from driftgate.repo.tree import blob_id
from driftgate.reports.output import replace_file

_FULL_CALL = 24_000  # characters of file names; Windows has room for the fewest, about 32,000
_MAX_PAUSE = 10  # seconds between two calls of one run


class _Note(NamedTuple):
    state: str
    parent: int | None  # the only process whose calls may use it, since `state` does not tell what is on disk
    left: list[str]  # the files that were judged, and that no call has had yet
    groups: dict[str, list[str]]  # those with a finding, by path


class Batch:
    """One call. Without a note that is surely of its own run, it does all the work."""

    def __init__(self, git: Git, hook_id: str, passed: Set[str]) -> None:
        self._git, self._passed = git, passed
        self._folder, self._name = os.path.join(git.git_folder, "driftgate"), f"batches-{hook_id}.json"
        self._note: _Note | None = None
        is_managed = bool(passed and os.environ.get("PRE_COMMIT"))
        self.may_be_followed = is_managed and sum(map(len, passed)) >= _FULL_CALL
        if is_managed:
            with suppress(OSError, ValueError, TypeError):
                self._take_note(os.path.join(self._folder, self._name))

    def _take_note(self, location: str) -> None:
        """It is used up, so that only a call which may be followed leaves one behind."""
        age = time.time() - os.path.getmtime(location)
        import json

        with open(location, "rb") as file:
            data = file.read()
        os.unlink(location)
        note = _Note(*json.loads(data))
        is_next = 0 <= age < _MAX_PAUSE and note.parent in (None, os.getppid()) and self._passed <= set(note.left)
        if is_next and note.state == self._state():
            self._note = note

    def _state(self) -> str:
        refs = [os.environ.get(f"PRE_COMMIT_{name}") for name in ("FROM_REF", "TO_REF", "LOCAL_BRANCH")]
        return blob_id(ascii([self._git.head(), *refs]).encode() + self._git.run(*LIST_INDEX))

    @property
    def groups(self) -> set[str] | None:
        """Those that this call has to run, or None for all."""
        note = self._note
        return note and {group for path in self._passed for group in note.groups.get(path, ())}

    def record(self, judged: Set[str], findings: list[Finding], *, on_disk: bool) -> None:
        if self._note is None and self.may_be_followed:
            self._note = _Note(self._state(), os.getppid() if on_disk else None, list(judged), {})
            for path, group in {(finding.path, group_of(finding.check)) for finding in findings if finding.path}:
                self._note.groups.setdefault(path, []).append(group)

    def pass_on(self) -> None:
        if self._note and self.may_be_followed:
            import json

            note = self._note._replace(left=[path for path in self._note.left if path not in self._passed])
            with suppress(DriftgateError):
                replace_file(self._folder, self._name, json.dumps(note))
