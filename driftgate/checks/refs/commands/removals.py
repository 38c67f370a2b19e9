"""Finds the change that took a name out of a manifest."""

from collections import defaultdict

from driftgate.checks.refs.commands.manifests import READERS, Manifests
from driftgate.checks.refs.commands.uses import Miss, Proof
from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.tasks.model import Tasks
from driftgate.inputs import Repo
from driftgate.repo.git import BlobError, GitError
from driftgate.repo.history import FileChange, History
from driftgate.repo.tree import Tree

_MAX_COMMITS = 2000
_MAX_VERSIONS = 300  # read of one manifest
_NOTHING = Tasks({})


def proof_in_change(miss: Miss, before: Manifests, now: Manifests) -> Proof:
    """For a name that did resolve before the change in hand."""
    name, tool = miss.word.text, miss.use.call.tool
    for path in miss.places if tool in READERS else ():  # a module has no manifest
        old, new = (_declared(manifests, tool, path) for manifests in (before, now))
        if renamed := _renamed(name, old, new):
            return Proof(f"this change renames it to {renamed} in {path}", None, renamed)
        if name in old:
            return Proof(f"this change removes {'it from ' if now.tree.is_file(path) else ''}{path}", None)
    return Proof(f"this change removes the {miss.noun}", None)


def proofs_in_history(repo: Repo, now: Manifests, misses: list[Miss]) -> dict[Miss, Proof]:
    files = {miss: _files(now, miss) for miss in misses if miss.places}
    if not files or repo.known_history is None:
        return {}
    versions = _Versions(repo.tree, repo.known_history, {path for own in files.values() for path, _ in own})
    proofs = {}
    for miss, own in files.items():
        found = (versions.removal(miss, path, prefix) for path, prefix in own)
        if proof := next(filter(None, found), None):
            still_there = any(proof.new_name in _declared(now, miss.use.call.tool, path) for path in miss.places)
            proofs[miss] = proof if still_there else proof._replace(new_name=None)
    return proofs


def _files(now: Manifests, miss: Miss) -> list[tuple[str, str]]:
    """Each file that could have declared the name, with the prefix that it gives to names."""
    included = [(part.path, part.prefix) for path in miss.places for part in now.parts(miss.use.call.tool, path)]
    files = dict.fromkeys([*included, *((path, "") for path in miss.places)])
    return [(path, prefix) for path, prefix in files if miss.word.text.startswith(prefix)]


def _declared(manifests: Manifests, tool: str, path: str) -> dict[str, str]:
    parts = manifests.parts(tool, path)
    return {part.prefix + name: body for part in parts for name, body in part.tasks.bodies.items()}


def _renamed(name: str, old: dict[str, str], new: dict[str, str]) -> str | None:
    """The one new name with the same body."""
    heirs = [heir for heir, body in new.items() if body and body == old.get(name) and heir not in old]
    return heirs[0] if len(heirs) == 1 else None


class _Versions:
    """Earlier versions of some files, from one `git log`. Each is read only when the search gets to it."""

    def __init__(self, tree: Tree, history: History, paths: set[str]) -> None:
        self._tree = tree
        self._git = history.git
        self._changes: dict[str, list[FileChange]] = defaultdict(list)
        self._documents: dict[str, Document | None] = {}
        try:
            changes = history.changes(paths, "--diff-filter=MD", f"--max-count={_MAX_COMMITS}")
        except GitError:  # a treeless clone
            changes = []
        for change in changes:
            self._changes[change.path].append(change)

    def removal(self, miss: Miss, path: str, prefix: str) -> Proof | None:
        name, tool = miss.word.text.removeprefix(prefix), miss.use.call.tool
        for change in self._changes[path][:_MAX_VERSIONS]:
            old = self._tasks(tool, path, change.old_object_id, name)
            if old is None or name not in old.bodies:
                continue
            new = _NOTHING if change.status == "D" else self._tasks(tool, path, change.object_id, "")
            if new is None or new.has(name):
                return None  # it went in a merge, or in a version that cannot be read
            if miss.use.call.or_program and name in old.bodies[name].split():
                return None  # it only called the program of that name
            commit = change.commit
            if renamed := _renamed(name, old.bodies, new.bodies):
                return Proof(f"renamed to {prefix}{renamed} in {commit[:7]}", commit, prefix + renamed)
            what = f", with {path}" if change.status == "D" and not self._tree.is_file(path) else ""
            return Proof(f"{miss.noun} removed in {commit[:7]}{what}", commit)
        return None

    def _tasks(self, tool: str, path: str, object_id: str, holding: str) -> Tasks | None:
        """A version is parsed only if it holds the text."""
        try:
            if object_id not in self._documents:
                self._documents[object_id] = None
                self._documents[object_id] = Document(path, self._git.blob(object_id))
            document = self._documents[object_id]
            return READERS[tool](document) or _NOTHING if document and holding in document.text else None
        except (BlobError, Unreadable):
            return None
