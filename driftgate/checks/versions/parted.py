"""A package's version files that agreed before a change and no longer do."""

import posixpath
from collections.abc import Iterator, Set

from driftgate.checks.versions.pairs import VersionPair
from driftgate.core.errors import Unreadable
from driftgate.inputs import Repo
from driftgate.project.packages import SCAFFOLD_DEFAULTS, VersionFile, may_hold_version, members, package_folders
from driftgate.project.versions import agree, bare
from driftgate.repo.tree import StoredTree, Tree

PLACEHOLDER = "0.0.0"


def parted_pairs(repo: Repo, previous: Tree, declared: Set[str]) -> Iterator[VersionPair | Unreadable]:
    """Leaves out a package that has a `declared` file: its group says which files belong together."""
    folders = set(package_folders(repo))
    if isinstance(repo.tree, StoredTree):  # a working tree's ids do not show its unstaged changes
        folders &= _touched_folders(repo.tree, previous)
    for folder in sorted(folders):
        now, broken = members(repo, repo.tree, folder)
        if any(member.value.path in declared for member in now):
            continue
        earlier, broken_earlier = members(repo, previous, folder)
        before = {member.value.path: member for member in earlier}
        for error in broken_earlier if len(now) > 1 else ():
            if any(member.value.path == error.path for member in now):
                yield Unreadable(error.path, f"before this change, {error.cause}")
        if len(before) > 1:
            yield from (error for error in broken if error.path in before)
            yield from _pairs([(before[new.value.path], new) for new in now if new.value.path in before])


def _touched_folders(tree: Tree, previous: Tree) -> set[str]:
    """Each folder above a file that may have changed its version."""
    folders = set()
    for path, entry in tree.entries.items():
        if path in previous.entries and entry != previous.entries[path] and may_hold_version(path):
            while path:
                path = posixpath.dirname(path)
                folders.add(path)
    return folders


def _pairs(files: list[tuple[VersionFile, VersionFile]]) -> Iterator[VersionPair]:
    steady = [new for old, new in files if agree(old.value, new.value)]
    moved = [(old, new) for old, new in files if not agree(old.value, new.value)]
    # A file that catches up with another is a repair, even if it leaves a third one behind.
    leaders = [(old, new) for old, new in moved if not any(agree(new.value, other.value) for other in steady)]
    for old, new in files:
        leader = next(((was, now) for was, now in leaders if agree(was.value, old.value)), None)
        if bare(old.value.text) == PLACEHOLDER:
            continue
        if leader is None or leader[1] is new:
            yield VersionPair(new.value, new.value, "")  # looked at, and bound to no other file
            continue
        source = leader[1]
        reason = f"both were {old.value.text} before this change"
        by_chance = may_agree_by_chance(old.value.text, source.name, new.name)
        # Where files moved to different versions, nothing says which of them is right.
        editable = all(agree(now.value, source.value) for was, now in moved if agree(was.value, old.value))
        yield VersionPair(
            source.value, new.value, reason, editable=editable, confidence="medium" if by_chance else "high"
        )


def may_agree_by_chance(version: str, one: str, other: str) -> bool:
    """Packages with unrelated names, both at a version that projects start with."""
    return bare(version) in SCAFFOLD_DEFAULTS and one not in other and other not in one
