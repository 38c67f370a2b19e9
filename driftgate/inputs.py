"""Everything that a check may look at."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from driftgate.core.config import Config
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.repo.attributes import Attributes
from driftgate.repo.authored import foreign_path
from driftgate.repo.history import History
from driftgate.repo.ignore import GitIgnore, matcher
from driftgate.repo.tree import Tree

if TYPE_CHECKING:
    from driftgate.hub.lock import Lock
    from driftgate.hub.manifests import Hub
    from driftgate.hub.registry import Member
    from driftgate.hub.standard import Standard
    from driftgate.hub.units import Unit
    from driftgate.repo.live import LiveState, Lookups
    from driftgate.repo.removals import RemovalHistory


class Membership(NamedTuple):
    """How a repository stands to its hub."""

    name: str  # as the registry would list it
    hub: "Hub | None" = None
    lock: "Lock | None" = None
    hub_named: bool = False  # a hub is configured, whether or not this run could open it
    is_hub: bool = False


class Change(NamedTuple):
    """The commit or pull request that a run judges."""

    base: Tree | None = None  # the tree before it
    paths: Set[str] | None = None  # where per-file checks look, or None for everywhere
    only_new: bool = False  # `paths` is all that differs from `base`, and old faults will not be reported
    limited: bool = False  # only findings at `paths` will be used
    reads_history: bool = True  # claims are also held against the commits before `base`
    sweeping: bool = False  # it is large, or it changes what other paths lead to, as a symlink or a submodule does
    names: Mapping[str, str] = MappingProxyType({})  # in a hook, each of `paths` by every name that symlinks give it

    def spares(self, *paths: str) -> bool:
        """Whether a check may pass over these files."""
        return self.only_new and self.paths is not None and self.paths.isdisjoint(paths)

    def may_report(self, path: str) -> bool:
        """Whether a finding in this file could be of use."""
        return not self.limited or path in (self.paths or ())


NO_CHANGE = Change()


class Repo:
    """One tree of a repository, with the policy that it is judged under.

    `hub`, `member`, `standard`, `history` and `live` raise `NotApplicable` or `Unavailable` where the run lacks
    them. A check lets that pass, and the audit records `n/a` or `unverified`.
    """

    def __init__(
        self,
        tree: Tree,
        config: Config,
        membership: Membership,
        *,
        history: History | None = None,
        live: "LiveState | None" = None,
        lookups: "Lookups | None" = None,
        change: Change = NO_CHANGE,
        verbose: bool = False,
        strict: bool = False,
    ) -> None:
        self.tree = tree
        self.config = config
        self.membership = membership
        self.known_history = history  # shallow or absent too, for a check that can do with less
        self.known_live = live  # None without `--live`
        self.lookups = lookups
        self.change = change
        self.verbose = verbose  # checks also say what they let pass
        self.strict = strict  # checks heed no exceptions that are kept for another tool, which shows what those hide
        self.attributes = Attributes(tree)
        self.gitignore = GitIgnore(tree)
        self.memo: dict[Any, Any] = {}

    def limited_to(self, paths: Set[str]) -> "Repo":
        """The same repository, with its per-file checks held to these files."""
        from copy import copy

        limited = copy(self)
        limited.change = self.change._replace(paths=paths, limited=True)
        return limited

    @cached_property
    def excluded(self) -> Callable[[str], bool]:
        return matcher(tuple(self.config.settings.get("exclude", ())))

    def owns(self, path: str) -> bool:
        """Whether a path is the project's own: not excluded, vendored or generated."""
        return not self.excluded(path) and not foreign_path(path, self.attributes)

    @cached_property
    def removal_history(self) -> "RemovalHistory":
        from driftgate.repo.removals import RemovalHistory

        return RemovalHistory(self.tree, self.known_history, self.change.base)

    @property
    def history(self) -> History:
        if self.known_history is None:
            raise Unavailable("there is no git history", "audit a git repository that has commits")
        if not self.known_history.complete:
            raise Unavailable("history is not available in a shallow clone", "run `git fetch --unshallow`")
        return self.known_history

    @property
    def hub(self) -> "Hub":
        if self.membership.hub:
            return self.membership.hub
        if self.membership.hub_named:
            raise Unavailable("the hub was not read in this run", "run `driftgate audit` without `--offline`")
        if self.membership.lock:
            raise Unavailable("only the lock was read, not the hub", "pass `--hub`, or set `hub` in .driftgate.yml")
        raise NotApplicable("no hub is configured")

    @cached_property
    def member(self) -> "Member":
        from driftgate.hub.registry import find_member

        return find_member(self.hub, self.membership.name)

    @cached_property
    def standard(self) -> "Standard":
        """What the hub asks of this repository: from the hub if the run has it, otherwise from the lock."""
        membership = self.membership
        if membership.hub is None and membership.lock:
            return membership.lock.standard
        if membership.hub is None and membership.hub_named:
            raise Unavailable(
                "there is no .driftgate.lock to check against", "run `driftgate lock` and commit the file"
            )
        hub = self.hub
        from driftgate.hub.standard import standard_for

        return standard_for(hub, self.member, is_hub=membership.is_hub)

    @property
    def known_units(self) -> "Sequence[Unit]":
        """The standard's units, or none, for a check that can do without the hub."""
        try:
            return self.standard.units
        except (NotApplicable, Unavailable, Unreadable):
            return ()

    @property
    def live(self) -> "LiveState":
        if self.known_live is None:
            raise Unavailable("live GitHub state was not read", "pass `--live`, with a token in GITHUB_TOKEN")
        return self.known_live
