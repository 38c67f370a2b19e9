"""What a new lock holds, and above all the base of each `merge` file: the hub's text that it has last taken."""

from collections.abc import Collection
from itertools import chain, islice
from typing import TYPE_CHECKING

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.hub.defaults import defaults_for
from driftgate.hub.lock import Lock
from driftgate.hub.units import Unit
from driftgate.inputs import Repo

if TYPE_CHECKING:
    from driftgate.hub.merging import Merged

_MAX_REVISIONS = 200  # among which a base is sought


def lock_for(repo: Repo, source: str) -> Lock:
    hub, member = repo.hub, repo.member
    name = member.name if member.listed else None
    return Lock(source, hub.commit, name, defaults_for(hub, member), repo.standard, bases_of(repo))


def with_merged(repo: Repo, paths: Collection[str]) -> Repo:
    """With these files recorded as merged by hand.

    If the lock already shows a change to take, only that is recorded: the user may not have seen the hub's later ones.
    """
    if not paths:  # a new `Repo` would work its standard out again
        return repo
    old = repo.membership.lock or Lock("", None, None, {}, repo.standard._replace(units=[]), {})
    waiting = {u.path: u.text for u in old.standard.units if u.fidelity == "merge" and old.bases.get(u.path) != u.text}
    units = (unit for unit in repo.standard.units if unit.fidelity == "merge" and unit.path in paths)
    bases = {**old.bases, **{unit.path: waiting.get(unit.path) or unit.text or "" for unit in units}}
    return Repo(repo.tree, repo.config, repo.membership._replace(lock=old._replace(bases=bases)))


def bases_of(repo: Repo) -> dict[str, str]:
    """A base moves up to the hub's text only once the file has taken all of it."""
    units = (unit for unit in repo.standard.units if unit.fidelity == "merge" and unit.text is not None)
    return {unit.path: _next_base(repo, unit) for unit in units}


def _next_base(repo: Repo, unit: Unit) -> str:
    try:
        if merge_of(repo, unit).text != copy_of(repo, unit).text:
            return _base_of(repo, unit)
    except Unreadable:  # an absent or broken file has taken nothing
        return remembered_base(repo, unit) or unit.text or ""
    return unit.text or ""


@memoized
def copy_of(repo: Repo, unit: Unit) -> Document:
    """The repository's file under the name that the hub gives it, which tells its format."""
    document = repo.tree.document(unit.path)
    return document if document.path == unit.path else Document(unit.path, repo.tree.read(unit.path))


@memoized
def merge_of(repo: Repo, unit: Unit) -> "Merged":
    from driftgate.hub.merging import merged

    own = copy_of(repo, unit)
    return merged(own, own.with_text(_base_of(repo, unit)), unit.canonical, unit.follows_pins)


def remembered_base(repo: Repo, unit: Unit) -> str | None:
    lock = repo.membership.lock
    return lock.bases.get(unit.path) if lock else None


@memoized
def _base_of(repo: Repo, unit: Unit) -> str:
    """Until a lock remembers it, it is the hub's revision that is most like the file."""
    if (base := remembered_base(repo, unit)) is not None:
        return base
    from driftgate.hub.merging import nearest

    revisions = chain([unit.canonical], islice(repo.standard.earlier(unit), _MAX_REVISIONS))
    return nearest(copy_of(repo, unit), revisions, unit.follows_pins).raw_text
