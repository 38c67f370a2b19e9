"""Shared files, and sections, keys and pins in them, against the hub's copies."""

import posixpath

from driftgate.core.check import Files
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.project.reads import may_be_settings
from driftgate.repo.tree import is_within


def has_only_a_lock(repo: Repo) -> bool:
    return repo.membership.hub is None and repo.membership.lock is not None


def has_a_hub(repo: Repo) -> bool:
    """One that this run could not open counts, so that a hook says what it could not check."""
    return not has_only_a_lock(repo) and (repo.membership.hub is not None or repo.membership.hub_named)


def is_in_the_lock(repo: Repo, path: str) -> bool:
    return any(is_within(path, place) for place in _locked_places(repo))


@memoized
def _locked_places(repo: Repo) -> set[str]:
    standard = repo.standard
    places = [
        *(unit.path for unit in standard.units),
        *(tree.target for tree in standard.trees),
        *(clause.path for clause in standard.clauses),
        *(ruling.unit for ruling in standard.retired),
    ]
    return {posixpath.normpath("/" + place).lstrip("/") for place in places}


SHARED_FILES = Files("*", given=has_a_hub) + Files(may_be_settings, is_in_the_lock, given=has_only_a_lock)
