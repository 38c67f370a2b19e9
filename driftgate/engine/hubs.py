"""Opens a hub from a path or a URL."""

import os
import posixpath
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import DriftgateError
from driftgate.core.wording import listing
from driftgate.hub.files import read_files
from driftgate.hub.manifests import Hub, HubError
from driftgate.repo.disk import FolderTree, WorkingTree
from driftgate.repo.git import Git, GitError, Naming, locate, trusting
from driftgate.repo.history import History
from driftgate.repo.remote import is_url, token_in, without_credentials
from driftgate.repo.tree import Tree, commit_tree, differs
from driftgate.reports.output import refuse_detour, warn


class HubAddress(NamedTuple):
    """Enough for another process to read a hub that this one holds open."""

    source: str
    folder: str
    commit: str | None
    naming: Naming


def address_of(hub: Hub) -> HubAddress:
    folder = hub.history.git.folder if hub.history else os.path.realpath(os.path.expanduser(hub.source))
    return HubAddress(hub.source, folder, hub.commit, hub.history.git.naming if hub.history else ())


def reopen_hub(address: HubAddress) -> Hub:
    """It gives no warnings, since the process that opened it has."""
    with trusting(address.folder, address.naming):
        git = Git(address.folder)
    tree = commit_tree(git, address.commit) if address.commit else FolderTree(address.folder)
    return Hub(address.source, tree, History(git, address.commit) if address.commit else None)


def open_hub(source: str, folder: str, ref: str | None, stack: ExitStack, *, locked: bool = False) -> Hub:
    """The hub at `ref`, or at its tip. A path is taken from `folder`. A URL is cloned, for as long as `stack` lasts."""
    shown, has_work_tree = without_credentials(source), False
    if is_url(source):
        git = _clone(source, stack)
    else:
        path = os.path.realpath(os.path.join(folder, os.path.expanduser(source)))
        if not os.path.isdir(path):
            raise HubError(f"the hub {shown} is neither a folder nor a URL")
        location = locate(path)
        if location.git is None or not (location.bare or location.root == path):
            if ref:
                raise HubError(f"the hub {shown} is not a git repository, so it has no ref {ref}")
            return Hub(shown, FolderTree(path), None, warn)
        git, has_work_tree = stack.enter_context(location.git), not location.bare
    if locked and ref and not git.commit_of(ref):
        cure = "if the hub's history was rewritten, run `driftgate lock` and commit the new lock"
        cure = f"fetch it there, or {cure}" if git.shallow or has_work_tree else cure
        raise HubError(f"{LOCK_PATH} names the commit {ref[:7]}, which the hub {shown} lacks: {cure}")
    commit = git.require_commit(ref or "HEAD", f"the hub {shown}")
    hub = Hub(shown, commit_tree(git, commit), History(git, commit), warn)
    if has_work_tree and not ref and (edited := _uncommitted(hub, WorkingTree(git))):
        warn(f"the hub {shown} is read at its last commit, so its changes to {listing(edited)} do not count yet")
    return hub


def _uncommitted(hub: Hub, on_disk: Tree) -> list[str]:
    """Of the manifests and the shared files. `git status` would run the filters that the hub's config names."""
    try:
        declared = read_files(hub)
    except HubError:  # it is reported when it is needed, and the edit may be what mends it
        declared = {}
    places = [entry.get("reference", entry["path"]) for entry in declared.get("baseline", ()) if len(entry) > 1]
    places += [*(tree["source"] for tree in declared.get("trees", ())), "spec", "registry", "repo-config"]
    prefixes = tuple(f"{posixpath.normpath(place)}/" for place in places)
    paths = sorted(path for path in {*hub.tree.entries, *on_disk.entries} if f"{path}/".startswith(prefixes))
    return [path for path in paths if differs(hub.tree, on_disk, path)]


def refuse_tampered_hub(path: str, root: str, tree: Tree) -> None:
    """A change may turn the hub's folder into a symlink, or into files that git would take for a repository."""
    path, inside = os.path.abspath(path), os.path.join(root, "")
    if not path.startswith(inside):
        return
    parts = path.removeprefix(inside).split(os.sep)
    refuse_detour(root, os.path.join(*parts))
    parts = os.path.realpath(path).removeprefix(inside).split(os.sep)
    for depth in range(1, len(parts) + 1):
        if (head := "/".join([*parts[:depth], "HEAD"])) in tree.entries:
            raise HubError(f"{head} makes the hub's folder a git repository of the change's own, so it is not read")


def _clone(url: str, stack: ExitStack) -> Git:
    from driftgate.repo.clones import clone

    try:
        return clone(url, token_in("DRIFTGATE_HUB_TOKEN", "GITHUB_TOKEN"), stack)
    except GitError as error:
        cure = "a private hub needs DRIFTGATE_HUB_TOKEN, and `--offline` checks against the lock alone"
        raise DriftgateError(f"the hub {without_credentials(url)} cannot be cloned: {error} ({cure})") from None
