"""`policy.weakened`. Each comparison yields the key at fault, and what the change does."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from driftgate.checks.policy.baseline import newly_accepted
from driftgate.checks.policy.config import looser_config
from driftgate.checks.policy.excused import excused_files
from driftgate.checks.policy.standard import looser_lock, looser_own_hub
from driftgate.core.check import Files, check
from driftgate.core.config import BASELINE_PATH, CONFIG_PATHS, LOCK_PATH, Config
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found
from driftgate.engine.selection import base_defaults, hub_as_it_was
from driftgate.engine.silence import read_baseline
from driftgate.formats.data import parse_data
from driftgate.hub.lock import read_lock
from driftgate.inputs import Repo
from driftgate.repo.settings import config_path, read_settings
from driftgate.repo.tree import Tree

T = TypeVar("T")


@check(
    "policy.weakened",
    level="drift",
    reads=Files("*"),
    needs=("base",),
    bad={"TODO": "ignore: [carried]"},
    good={"TODO": "The finding that the line would hide is fixed instead."},
)
def weakened(repo: Repo) -> Iterator[Finding]:
    """A change loosens the config, the baseline or the lock.

    A change is judged under its own config, so it could hide what it breaks. Only the base's config can switch this
    check off; a maintainer who agrees with the change merges it over the finding.

    Applies: A pull request, or `audit --since`. Commit hooks do not run it.
    """
    base = repo.change.base
    if base is None:
        raise NotApplicable("no change is being judged")
    settings = _readable(read_settings, base) or {}
    # What a hub elsewhere changed in its own defaults is the hub's decision, not this change's.
    hub_decides = repo.membership.hub is not None and hub_as_it_was(repo) is None
    old = Config(settings, repo.config.hub_defaults if hub_decides else base_defaults(repo))
    for key, what in looser_config(old, repo):
        yield _finding(_place_of(repo.tree, key), key, what)
    for path, key, what in excused_files(base, repo):
        yield _finding(Place(path), key, what)
    for key, what in looser_own_hub(repo):
        yield _finding(Place(), key, what)
    for key, what in newly_accepted(_readable(read_baseline, base) or (), base, repo.tree):
        yield _finding(Place(BASELINE_PATH), key, what)
    for key, what in looser_lock(_readable(read_lock, base), repo):
        yield _finding(Place(LOCK_PATH), key, what)


def _finding(place: Place, key: str, what: str) -> Finding:
    remedy = "undo it, or have a maintainer merge it knowingly"
    return found("policy.weakened", place, key, f"this change {what}", remedy=remedy)


def _readable(read: Callable[[Tree], T], tree: Tree) -> T | None:
    """A broken file in the base enforced nothing."""
    try:
        return read(tree)
    except Unreadable:
        return None


def _place_of(tree: Tree, key: str) -> Place:
    path = config_path(tree)
    node = parse_data(tree.document(path)).get(*key.split(".")) if path else None
    if path and key == "hub":  # the line may hold credentials, and a report would quote it
        return Place(tree.document(path).path)
    return tree.document(path).place(node.key_start or 0) if path and node else Place(path or CONFIG_PATHS[0])
