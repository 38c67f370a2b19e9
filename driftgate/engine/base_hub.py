"""The hub as the base of a change had it, so that a change has no say in what it is judged by."""

import posixpath

from driftgate.core.config import LOCK_PATH, Settings
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.hub.defaults import hub_defaults
from driftgate.hub.lock import read_lock
from driftgate.hub.manifests import Hub, HubError
from driftgate.inputs import Repo
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import Tree, TreeEntry


class _Folder(Tree):
    def __init__(self, tree: Tree, prefix: str) -> None:
        self._whole, self._prefix = tree, prefix
        inside = (path for path in tree.entries if path.startswith(prefix))
        super().__init__({path.removeprefix(prefix): tree.entries[path] for path in inside})

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        return self._whole.stored(self._prefix + path)


@memoized
def hub_as_it_was(repo: Repo) -> Hub | None:
    """The base's copy of a hub that is the repository or one of its folders."""
    hub, base = repo.membership.hub, repo.change.base
    if hub is None or base is None:
        return None
    if hub.tree is repo.tree:
        return Hub(hub.source, base, None, lambda message: None)
    folder = posixpath.normpath(hub.source)
    if hub.history is None and (repo.tree.is_folder(folder) or base.is_folder(folder)):
        return Hub(hub.source, _Folder(base, f"{base.resolve(folder) or folder}/"), None, lambda message: None)
    return None


@memoized
def base_defaults(repo: Repo) -> Settings:
    """The hub's default config as the base had it. The change has no say in it."""
    base = repo.change.base
    try:
        if earlier := hub_as_it_was(repo):
            return hub_defaults(earlier)
        if base is not None and (lock := read_lock(base)):
            return lock.defaults
        adopted = base is not None and "hub" in repo.config.own and "hub" not in read_settings(base)
    except (Unreadable, HubError):  # a broken file enforced nothing
        return {}
    return {} if adopted or LOCK_PATH in repo.tree.entries else repo.config.hub_defaults
