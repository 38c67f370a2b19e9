"""Groups that are spelled out: one source of truth, and the places that must repeat it."""

import posixpath
from collections.abc import Generator, Iterator
from typing import Any

from driftgate.checks.versions.pairs import Pair
from driftgate.core.errors import Unreadable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.inputs import Repo
from driftgate.project.versions import Spot, Value, VersionGroup, read_spot
from driftgate.repo.tree import Tree

CHECK = "versions.mismatch"
_IN_CONFIG = "under `versions` in .driftgate.yml"


def configured_groups(repo: Repo) -> list[VersionGroup]:
    groups: Any = repo.config.settings.get("versions", ())
    return [VersionGroup(_spot(group["source"]), tuple(map(_spot, group["mirrors"]))) for group in groups]


def group_pairs(tree: Tree, group: VersionGroup) -> Iterator[Pair | Finding | Unreadable]:
    """Where the source holds several values, the first is the truth."""
    sources = yield from _read(tree, group.source)
    mirrors = sources[1:]
    for spot in group.mirrors:
        mirrors += yield from _read(tree, spot)
    if sources:
        yield from (Pair(sources[0], mirror, group.reason) for mirror in mirrors)


def _spot(settings: dict[str, str]) -> Spot:
    return Spot(**settings)._replace(file=posixpath.normpath(settings["file"].replace("\\", "/")))


def _read(tree: Tree, spot: Spot) -> Generator[Finding | Unreadable, None, list[Value]]:
    if not tree.is_file(spot.file):
        yield _no_file(tree, spot.file)
        return []
    try:
        values = read_spot(tree, spot)
    except Unreadable as error:
        yield error
        return []
    if not values:
        yield _no_version(tree.document(spot.file).path, spot)
    elif not (spot.key or spot.pattern) and "\n" in values[0].text:
        remedy = f"give it a `key` or a `pattern` {_IN_CONFIG}"
        yield _missing(values[0].path, "", f"{spot.file} holds more than a version", remedy)
        return []
    return values


def _no_file(tree: Tree, path: str) -> Finding | Unreadable:
    if tree.opaque(path):
        return Unreadable(path, "it lies in a submodule or outside the repository")
    folder, name = posixpath.split(path)
    hint = did_you_mean(name, (inner for _, inner in tree.files_under(folder) if "/" not in inner), cutoff=0.85)
    message = f"{path} should hold a version, but there is no such file{hint}"
    return _missing(path, "", message, f"restore the file, or correct its path {_IN_CONFIG}")


def _no_version(path: str, spot: Spot) -> Finding:
    if spot.pattern:
        message = f"nothing in {path} matches the version pattern `{spot.pattern}`"
        return _missing(path, spot.pattern, message, f"restore the version, or correct the pattern {_IN_CONFIG}")
    if spot.key:
        message = f"{path} has no version at the key `{spot.key}`"
        return _missing(path, spot.key, message, "add the version there, or correct the key if .driftgate.yml names it")
    return _missing(path, "", f"{path} should hold a version, but is empty", "write the version in it")


def _missing(path: str, subject: str, message: str, remedy: str) -> Finding:
    return found(CHECK, Place(path), subject, message, remedy=remedy)
