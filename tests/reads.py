"""Holds each check to its `reads`, in every test that runs it."""

import posixpath
from functools import wraps

from driftgate.core.errors import Unreadable
from driftgate.engine import reach, runner
from driftgate.inputs import Change
from driftgate.repo.tree import Tree


class Recorder:
    """Notes the files that a check reads from the tree that it judges. `undeclared` has those that `reads` omits."""

    def __init__(self, monkeypatch):
        self.undeclared = set()
        self._tree, self._paths = None, set()
        for name in "document", "read", "stored":
            monkeypatch.setattr(Tree, name, self._recording(getattr(Tree, name)))
        monkeypatch.setattr(runner, "outputs_of", self._watched(runner.outputs_of))

    def _recording(self, method):
        @wraps(method)
        def recording(tree, path):
            if tree is self._tree:
                self._paths.add(tree.real_file(path) or path)
            return method(tree, path)

        return recording

    def _watched(self, outputs_of):
        def watched(check, repo, *more):
            paths = set()
            try:
                outputs = self._during(repo.tree, paths, lambda: iter(outputs_of(check, repo, *more)))
                while (output := self._during(repo.tree, paths, lambda: next(outputs, None))) is not None:
                    yield output
            finally:
                paths -= {more[0].path} if check.per_file else set()
                self.undeclared |= {(check.id, path) for path in paths if not _is_declared(repo, check, path)}

        return watched

    def _during(self, tree, paths, work):
        """The engine reads files of its own between one finding and the next."""
        outer, self._tree, self._paths = (self._tree, self._paths), tree, paths
        try:
            return work()
        finally:
            self._tree, self._paths = outer


def _is_declared(repo, check, path):
    entry = repo.tree.entries.get(path)
    if entry is None or not entry.regular or posixpath.basename(path) in reach.POLICY_FILES:
        return True  # a change to one of these runs every check
    reads = [read for read in check.reads if read.kind in ("files", "evidence")]
    try:
        change = reach.surveyed(Change(repo.tree, {path}, only_new=True), repo.tree)
        due = (read for read in reads if reach.holds(repo, read))
        return change.sweeping or any(reach.names_path(repo, read, name) for read in due for name in change.names)
    except Unreadable:  # a hook then runs the check
        return True
