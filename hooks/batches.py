"""pre-commit splits thousands of files over several calls. The first judges the change, and leaves a note for the rest.

The note only says where there are findings, so that a later call runs just the groups that have one in its files.
"""

import os
import time
from collections.abc import Callable, Set
from contextlib import suppress

from driftgate.core.check import Check, group_of
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding, Place, found, short_digest
from driftgate.engine.target import Target
from driftgate.reports.output import replace_file

from .share import share_of

_MIN_BATCH = 100  # files; a call with fewer had room for more, so none follows it
_MAX_PAUSE = 10  # seconds between two calls of one run


class Batch:
    """Without a note that is surely this run's, a call does all the work."""

    def __init__(self, git_folder: str, hook_id: str, target: Target, passed: Set[str]) -> None:
        self._folder, self._name = os.path.join(git_folder, "driftgate"), f"batches-{hook_id}.json"
        self._hook_id, self._target, self._passed = hook_id, target, passed
        self._calls: list[str] = []  # the first file of each so far
        self._places: list[tuple[str, str | None]] = []  # the check and the path of each finding
        if passed and os.environ.get("PRE_COMMIT"):
            with suppress(OSError, ValueError, TypeError):
                self._read()

    def _read(self) -> None:
        location = os.path.join(self._folder, self._name)
        if 0 <= time.time() - os.path.getmtime(location) < _MAX_PAUSE:
            import json

            with open(location, "rb") as file:
                run, calls, places = json.load(file)
            if run == self._run() and min(self._passed) not in calls:
                self._calls, self._places = calls, [(check, path) for check, path in places]

    def _run(self) -> str:
        target = self._target
        changes = () if target.whole else sorted((path, target.tree.entries.get(path)) for path in target.paths)
        return short_digest(repr((os.getppid(), target.base.commit, target.new_commit, changes)), 32)

    def due(self) -> Callable[[Check], bool]:
        if not self._calls:
            return lambda check: True
        findings = [found(check, Place(path), "", "", remedy="") for check, path in self._places]
        groups = {group_of(own.check) for own in share_of(findings, self._target, self._passed, self._hook_id)[0]}
        # Where files are judged whole, each call has looked at its own alone.
        return lambda check: check.group in groups or (self._target.whole and check.per_file)

    def leave_note(self, findings: list[Finding]) -> None:
        if len(self._passed) < _MIN_BATCH or not os.environ.get("PRE_COMMIT"):
            return
        import json

        places = self._places if self._calls else list(dict.fromkeys((one.check, one.path) for one in findings))
        with suppress(OSError, DriftgateError):
            os.makedirs(self._folder, exist_ok=True)
            replace_file(self._folder, self._name, json.dumps([self._run(), [*self._calls, min(self._passed)], places]))
