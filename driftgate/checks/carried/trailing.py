"""Adapted copies whose canonical has changed since they were last touched."""

import time
from collections.abc import Iterable, Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.checks.carried.units import ruled, unless_hub
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.hub.manifests import Hub
from driftgate.hub.standard import read_files
from driftgate.hub.units import Unit, digest_in
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.history import FileChange, History
from driftgate.repo.tree import Tree, blob_id

CHECK = "carried.trailing"


@check(
    "carried.trailing",
    level="drift",
    reads=SHARED_FILES,
    needs=("hub", "history"),
    unless=NOT_SET_UP,
    bad={"TODO": "The hub's CODESTYLE.md changed in May, and the copy in March."},
    good={"TODO": "The change is read, and the copy is updated."},
)
def trailing(repo: Repo) -> Iterator[Finding]:
    """The hub changed a file after this repository last touched its adapted copy.

    An adapted copy cannot be compared word for word, so the dates are the only hint that it missed a change. The
    confidence is medium, and it fails nothing.

    Applies: The hub declares an `intent` file that this repository has. The hub itself is exempt.
    """
    unless_hub(repo)
    adapted = [unit for unit in repo.standard.units if unit.kind == "file" and unit.fidelity == "intent"]
    copies = {unit: path for unit in adapted if (path := repo.tree.real_file(unit.path))}
    copies = {unit: path for unit, path in copies.items() if repo.hub.tree.is_file(unit.source)}
    if not copies:
        raise NotApplicable("no file here is an `intent` copy of one in the hub")
    differing = {}
    for unit, path in copies.items():
        try:
            if digest_in(unit, repo.tree, path) != digest_in(unit, repo.hub.tree, unit.source):
                differing[unit] = path
        except Unreadable as error:
            yield unreadable(CHECK, error)
    if not differing:
        return
    canonicals = _canonicals_changed(repo.hub)
    touched = _last_changes(repo.history, repo.tree, differing.values())
    for unit, path in differing.items():
        theirs, ours = canonicals.get(unit.source), touched.get(path)  # an edit not yet committed has no date
        if theirs and ours and theirs.time > ours.time:
            yield ruled(repo, unit.label, _trails(unit, theirs, ours))


@memoized
def _canonicals_changed(hub: Hub) -> dict[str, FileChange]:
    if hub.history is None or not hub.history.complete:
        cause = "the hub is shallow or has no history, so its files have no dates"
        raise Unavailable(cause, "use a full clone of the hub (`git fetch --unshallow`)")
    entries = [entry for entry in read_files(hub).get("baseline", ()) if entry.get("fidelity") == "intent"]
    sources = [hub.tree.real_file(entry.get("reference", entry["path"])) for entry in entries]
    return _last_changes(hub.history, hub.tree, filter(None, sources))


def _last_changes(history: History, tree: Tree, paths: Iterable[str]) -> dict[str, FileChange]:
    def object_id(path: str) -> str:
        return tree.entries[path].object_id if tree.commit else blob_id(tree.read(path), like=history.commit)

    return history.committed_at({path: object_id(path) for path in paths})


def _trails(unit: Unit, theirs: FileChange, ours: FileChange) -> Finding:
    return found(
        CHECK,
        Place(ours.path),
        "",
        f"this file may trail the hub's {unit.source}",
        evidence=f"the hub's last changed {_when(theirs)}, and this copy {_when(ours)}",
        remedy="read what changed in the hub, and take over what applies",
        confidence="medium",
    )


def _when(change: FileChange) -> str:
    return f"on {time.strftime('%Y-%m-%d', time.gmtime(change.time))} ({change.commit[:7]})"
