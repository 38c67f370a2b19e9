"""Works out from the options what a tree is judged under: its config, its lock and its hub."""

import os
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from driftgate.core.config import LOCK_PATH, Config, Selection, Settings
from driftgate.core.errors import DriftgateError, Unreadable, did_you_mean
from driftgate.inputs import Change, Membership, Repo
from driftgate.repo.git import Location, Supply, origin_url, repository_name, slug_of
from driftgate.repo.history import History
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import Tree
from driftgate.reports.output import warn

if TYPE_CHECKING:
    from driftgate.hub.lock import Lock
    from driftgate.hub.manifests import Hub
    from driftgate.repo.live import LiveState


class Options(NamedTuple):
    path: str = "."
    hub: str | None = None
    hub_ref: str | None = None
    repo: str | None = None
    branch: str | None = None
    since: str | None = None
    live: bool = False
    offline: bool = False
    selection: Selection = Selection()
    store: str | None = None  # a git repository to read `branch`, `since` and history from, in place of `path`'s
    supply: Supply | None = None  # for the store
    slug: str | None = None  # `owner/name` on GitHub, where the caller knows it
    verbose: bool = False

    @property
    def narrowed(self) -> bool:
        return self.selection.select is not None or bool(self.selection.ignore) or self.since is not None

    def command(self) -> tuple[str, ...]:
        """The words that make the same audit from the repository's root."""
        from driftgate.repo.remote import without_credentials

        select, extend, ignore = self.selection
        values = {
            "--hub": without_credentials(self.hub or ""),
            "--hub-ref": self.hub_ref,
            "--repo": self.repo,
            "--branch": self.branch,
            "--since": self.since,
            "--select": ",".join(select or ()),
            "--extend-select": ",".join(extend),
            "--ignore": ",".join(ignore),
        }
        words = [word for flag, value in values.items() if value for word in (flag, value)]
        return "driftgate", "audit", *words, *["--live"] * self.live, *["--offline"] * self.offline


class Policy(NamedTuple):
    config: Config
    membership: Membership
    own_hub: bool = False  # the hub is the tree being judged

    def earlier(
        self, tree: Tree, history: History | None, base: Tree | None = None, *, live: "LiveState | None" = None
    ) -> Repo:
        """An earlier tree under this policy. A repository that is its own hub is judged against itself as it was."""
        if self.own_hub:
            as_it_was = self.membership._replace(hub=_own_hub(tree, history, quiet=True))
            repo = Repo(tree, self.config, as_it_was, history=history, live=live, change=Change(base))
            if _has_usable_hub(repo):
                return repo
        return Repo(tree, self.config, self.membership, history=history, live=live, change=Change(base))


def open_policy(
    location: Location,
    tree: Tree,
    history: History | None,
    options: Options,
    stack: ExitStack,
    *,
    base: Tree | None = None,
    hub: "Hub | None" = None,
    for_hook: bool = False,
    ignore_lock: bool = False,
) -> Policy:
    """Hooks and pull requests (`base`) judge against the locked commit of the hub, and audits against its tip."""
    settings = read_settings(tree)
    lock = None if ignore_lock else _read_lock(tree)
    config = partial(Config, settings, command_line=options.selection)
    if hub:
        is_hub = _same_origin(location, hub) or (hub.history is not None and hub.history.git.folder == location.root)
        return Policy(config(_defaults_of(hub)), Membership(options.repo or "", hub, lock, True, is_hub))
    hub_settings = _naming_the_hub(settings, base)
    source = options.hub or hub_settings.get("hub")
    if source is None and lock is None:
        return Policy(config({}), Membership(""))
    name = options.repo or settings.get("repo") or (lock and lock.repo) or repository_name(location)
    folder = os.getcwd() if options.hub else location.root
    same_folder = source is not None and os.path.realpath(os.path.join(folder, source)) == location.root
    if same_folder and not options.hub_ref:
        own = _own_hub(tree, history, quiet=for_hook)
        return Policy(config(_defaults_of(own)), Membership(name, own, None, True, True), own_hub=True)
    by_lock_alone = Policy(config(lock and lock.defaults), Membership(name, None, lock, source is not None))
    if source is None or (lock and for_hook) or ((for_hook or options.offline) and _is_url(source)):
        return by_lock_alone

    from driftgate.engine.hubs import open_hub, refuse_tampered_hub

    if base is not None and not for_hook:
        if not options.hub and "hub" not in _settings_of(base):
            warn("this change names a hub that its base does not, so the hub is not read; pass `--hub` to trust it")
            return by_lock_alone
        refuse_tampered_hub(os.path.join(folder, source), location.root, tree)
    locked = lock.commit if lock and base is not None and not options.hub_ref else None
    hub = open_hub(source, folder, options.hub_ref or locked or hub_settings.get("hub-ref"), stack, locked=bool(locked))
    hub.warn_if_empty()
    if options.repo:
        _require_listed(hub, options.repo)
    membership = Membership(name, hub, lock, True, same_folder or _same_origin(location, hub))
    return Policy(config(_defaults_of(hub)), membership)


def _naming_the_hub(settings: Settings, base: Tree | None) -> Settings:
    """A pull request may adopt a hub, and may not choose another one to be judged by."""
    earlier = _settings_of(base)
    return earlier if "hub" in earlier else settings


def _settings_of(base: Tree | None) -> Settings:
    try:
        return read_settings(base) if base is not None else {}
    except Unreadable:  # the change may be the one that repairs it
        return {}


def _read_lock(tree: Tree) -> "Lock | None":
    if LOCK_PATH not in tree.entries:
        return None
    from driftgate.hub.lock import read_lock

    return read_lock(tree)


def _defaults_of(hub: "Hub") -> Settings:
    from driftgate.hub.defaults import hub_defaults

    return hub_defaults(hub)


def _is_url(source: str) -> bool:
    from driftgate.repo.remote import is_url

    return is_url(source)


def _own_hub(tree: Tree, history: History | None, *, quiet: bool) -> "Hub":
    from driftgate.hub.manifests import Hub

    return Hub(".", tree, history, None if quiet else warn)


def _has_usable_hub(repo: Repo) -> bool:
    """A broken manifest in the earlier tree must not block the commit that repairs it."""
    from driftgate.hub.manifests import HubError

    try:
        return repo.standard is not None
    except HubError:
        return False


def _same_origin(location: Location, hub: "Hub") -> bool:
    own = slug_of(origin_url(location.git).casefold())
    return own is not None and hub.history is not None and own == slug_of(origin_url(hub.history.git).casefold())


def _require_listed(hub: "Hub", name: str) -> None:
    from driftgate.hub.registry import find_member, read_registry

    registry = read_registry(hub)
    if registry and not find_member(hub, name).listed:
        names = [entry["name"] for entry in registry.get("repos", ())]
        raise DriftgateError(f"the hub's registry lists no repository named {name}{did_you_mean(name, names)}")
