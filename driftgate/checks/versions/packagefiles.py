"""A package's version files that agreed until a commit changed one of them."""

import posixpath
import re
from collections.abc import Iterator, Set

from driftgate.checks.versions.pairs import VersionPair
from driftgate.checks.versions.partings import Parting, partings
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.inputs import Repo
from driftgate.project.packages import (
    PLACEHOLDER,
    SCAFFOLD_DEFAULTS,
    VersionFile,
    is_private,
    may_hold_version,
    members,
    package_folders,
)
from driftgate.project.versions import bare

_OF_THE_LAST_RELEASE = ("CITATION.cff", "server.json", "Chart.yaml")


def package_pairs(repo: Repo, check: str, declared: Set[str]) -> Iterator[VersionPair | Finding | Unreadable]:
    """Leaves out a package that has a `declared` file: its group says which files belong together."""
    packages = []
    for folder in _folders_due(repo):
        files, broken = members(repo, repo.tree, folder)
        if not any(file.value.path in declared for file in files):
            yield from broken if files else ()
            packages.append([file for file in files if bare(file.value.text) != PLACEHOLDER])
    for first, *others in filter(None, packages):
        reason = "these files of one package agree, and a commit may not part them"
        yield from (VersionPair(first.value, file.value, reason) for file in others if file.agrees_with(first))
    left_behind, obstacles = partings(repo, check, packages)
    yield from obstacles
    yield from (_pair(own) for own in left_behind if not _is_meant(own[0]))


def _folders_due(repo: Repo) -> list[str]:
    """In a hook, only those above a file that may have changed its version."""
    if not repo.change.only_new:
        return package_folders(repo)
    touched = set()
    for path in filter(may_hold_version, repo.change.paths or ()):
        while path:
            touched.add(path := posixpath.dirname(path))
    return [folder for folder in package_folders(repo) if folder in touched] if touched else []


def _pair(own: list[Parting[VersionFile]]) -> VersionPair:
    behind, ahead, was, _ = parting = own[0]
    # Where files moved to different versions, nothing says which of them is right.
    editable = not parting.both_moved and all(other.ahead.agrees_with(ahead) for other in own)
    reason = f"both were {was.value.text} {parting.when}"
    pair = VersionPair(ahead.value, behind.value, reason, editable=editable, parted_in=parting.change)
    return pair._replace(confidence="medium") if _is_doubtful(parting) else pair


def _is_meant(parting: Parting[VersionFile]) -> bool:
    """A placeholder binds nothing, and a file that describes the last release waits for the next."""
    is_unreleased = re.search("dev|SNAPSHOT", parting.ahead.value.text) is not None
    waits = is_unreleased and parting.behind.value.path.endswith(_OF_THE_LAST_RELEASE)
    return waits or bare(parting.was.value.text) == PLACEHOLDER


def _is_doubtful(parting: Parting[VersionFile]) -> bool:
    behind, ahead, was, commit = parting
    was_never_set = (
        commit is not None and is_private(behind.value.document) and bare(was.value.text) in SCAFFOLD_DEFAULTS
    )
    return was_never_set or may_agree_by_chance(was.value.text, ahead.name, behind.name)


def may_agree_by_chance(version: str, one: str, other: str) -> bool:
    """Packages with unrelated names, both at a version that projects start with."""
    return bare(version) in SCAFFOLD_DEFAULTS and one not in other and other not in one
