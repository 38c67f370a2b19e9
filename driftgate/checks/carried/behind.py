"""What the hub has changed since the repository last followed it: the lock, and files that were adapted."""

import time
from collections.abc import Iterable, Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.checks.carried.copies import copy_from_hub, exempt_the_hub, with_ruling
from driftgate.checks.carried.locking import bases_of
from driftgate.core.check import check
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.core.wording import listing
from driftgate.hub.defaults import defaults_for
from driftgate.hub.files import read_files
from driftgate.hub.lock import differences
from driftgate.hub.manifests import Hub
from driftgate.hub.standard import hub_copy
from driftgate.hub.units import Unit, digest_in, digest_of
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.history import FileChange, History
from driftgate.repo.tree import Tree, blob_id


@check(
    "carried.lock-behind",
    level="drift",
    reads=SHARED_FILES,
    needs=("hub",),
    fix="safe",
    repair=copy_from_hub,
    bad={
        "hub-earlier:spec/files.yml": "baseline: [{path: LICENSE}]\n",
        "run:earlier": "driftgate lock",
        "hub:spec/files.yml": "baseline: [{path: LICENSE}, {path: SECURITY.md}]\n",
    },
    good={"run:now": "driftgate lock"},
)
def lock_behind(repo: Repo) -> Iterator[Finding]:
    """The lock no longer says what the hub asks for.

    Hooks and pull requests judge against the lock, so they accept outdated copies until it is refreshed.

    Applies: The repository has a `.driftgate.lock`. Hub commits that change nothing in it do not count.
    """
    lock = repo.membership.lock
    if lock is None:
        raise NotApplicable("there is no lock")
    hub = repo.hub
    changed = differences(lock.standard, repo.standard)
    if lock.defaults != defaults_for(hub, repo.member):
        changed.append("the hub's default config")
    if changed:
        message = (
            "the lock is behind the hub" if lock.commit != hub.commit else "the lock does not match the hub's commit"
        )
        evidence = f"they differ on {listing(changed)}"
    elif taken := [path for path, base in bases_of(repo).items() if base != lock.bases.get(path)]:
        message, evidence = "the lock has not recorded a merge", f"the hub's changes are now in {listing(taken)}"
    else:
        return
    yield found("carried.lock-behind", Place(LOCK_PATH), "", message, evidence=evidence, remedy="run `driftgate lock`")


@check(
    "carried.trailing",
    level="drift",
    reads=SHARED_FILES,
    needs=("hub", "history"),
    unless=NOT_SET_UP,
    bad={
        "hub:spec/files.yml": "baseline: [{path: STYLE.md, fidelity: intent}]\n",
        "hub-earlier:STYLE.md": "Format the code.\n",
        "hub:STYLE.md": "Format the code, and lint it.\n",
        "earlier:STYLE.md": "Run `ruff format`.\n",
        "STYLE.md": "Run `ruff format`.\n",
    },
    good={"STYLE.md": "Run `ruff format` and `ruff check`.\n"},
)
def trailing(repo: Repo) -> Iterator[Finding]:
    """The hub changed a file after this repository last touched its adapted copy.

    A copy in the repository's own words cannot be compared with the hub's, so the dates are the only hint that it
    missed a change. The finding has medium confidence and fails nothing.

    Applies: The hub declares an `intent` file that this repository has. The hub itself is exempt.
    """
    exempt_the_hub(repo)
    adapted = [unit for unit in repo.standard.units if unit.kind == "file" and unit.fidelity == "intent"]
    copies = {unit: path for unit in adapted if (path := repo.tree.real_file(unit.path))}
    copies = {unit: path for unit, path in copies.items() if repo.hub.tree.is_file(unit.source)}
    if not copies:
        raise NotApplicable("no file here is an adapted copy of one in the hub")
    differing = {}
    for unit, path in copies.items():
        try:
            if digest_in(unit, repo.tree, path) != digest_of(unit, hub_copy(repo.hub, repo.member, unit)):
                differing[unit] = path
        except Unreadable as error:
            yield unreadable("carried.trailing", error)
    if not differing:
        return
    canonicals = _canonicals_changed(repo.hub)
    touched = _last_changes(repo.history, repo.tree, differing.values())
    for unit, path in differing.items():
        theirs, ours = canonicals.get(unit.source), touched.get(path)  # an edit not yet committed has no date
        if theirs and ours and theirs.time > ours.time:
            yield with_ruling(repo, unit.label, _trails(unit, theirs, ours))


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
        "carried.trailing",
        Place(ours.path),
        "",
        f"this file may trail the hub's {unit.source}",
        evidence=f"the hub's last changed {_when(theirs)}, and this copy {_when(ours)}",
        remedy="read what changed in the hub, and take over what applies",
        confidence="medium",
    )


def _when(change: FileChange) -> str:
    return f"on {time.strftime('%Y-%m-%d', time.gmtime(change.time))} ({change.commit[:7]})"
