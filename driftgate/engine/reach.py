"""Which checks a commit could have broken, by what each one `reads`, so that a hook neither runs nor imports the rest.

A check that is wrongly skipped is a miss, so every doubt runs the check.
"""

import posixpath
from collections.abc import Iterable, Set
from importlib import import_module
from typing import Any

from driftgate.core.check import Check, Read, check_of
from driftgate.core.config import BASELINE_PATH, CONFIG_PATHS, LOCK_PATH
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.inputs import Change, Repo
from driftgate.repo.ignore import matcher
from driftgate.repo.tree import SUBMODULE, SYMLINK, Tree, is_within

MAX_PATHS = 200  # beyond this, asking costs as much as checking
_ANY = ("*",)
_ATTRIBUTES = Read("files", (".gitattributes",))  # they say which files are the project's own text
# Every check is judged under these.
POLICY_FILES = (*CONFIG_PATHS, LOCK_PATH, BASELINE_PATH, ".gitattributes", ".gitignore")


def within_reach(repo: Repo, check_ids: Iterable[str]) -> list[str]:
    """A hook prints no notes, so a check that makes nothing else never runs."""
    return [check.id for check in map(check_of, check_ids) if check.level != "note" and is_reached(repo, check)]


def is_reached(repo: Repo, check: Check) -> bool:
    return any(_meets(repo, read) for read in check.reads)


def changes_every_file(repo: Repo, check: Check) -> bool:
    """Whether the change touches the settings that a per-file check judges all files by."""
    settings = [_ATTRIBUTES, *(read for read in check.reads if read.kind == "files")]
    return any(names_path(repo, read, path) for read in settings for path in repo.change.paths or ())


def takes(repo: Repo, check: Check, path: str) -> bool:
    """Whether a per-file check is called with this file."""
    return any(read.kind == "each" and names_path(repo, read, path) for read in check.reads)


def holds(repo: Repo, read: Read) -> bool:
    return not read.given or bool(_function(read.given)(repo))


def names_path(repo: Repo, read: Read, path: str) -> bool:
    """Raises `Unreadable`."""
    if read.chooser:
        return bool(_function(read.chooser)(repo, path))
    return read.patterns == _ANY or matcher(read.patterns)(path)


@memoized
def _meets(repo: Repo, read: Read) -> bool:
    try:
        if read.kind == "evidence" or not holds(repo, read):
            return False
        if (read.patterns == _ANY and read.kind in ("files", "each") and not read.containing) or _reaches_all(repo):
            return True
        paths = (path for path in _changed_for(repo, read) if names_path(repo, read, path))
        return any(not read.containing or _contains(repo, path, read.containing) for path in paths)
    except Unreadable:  # the check will say what it could not read
        return True


def _changed_for(repo: Repo, read: Read) -> list[str]:
    now, before = repo.tree.entries, repo.change.base.entries if repo.change.base else {}
    paths = repo.change.names
    if read.kind == "removals":
        return [name for name, path in paths.items() if path not in now]
    return [name for name, path in paths.items() if read.kind != "names" or path not in now or path not in before]


def surveyed(change: Change, tree: Tree) -> Change:
    """With what its paths alone do not tell."""
    base, paths, only_new = change[:3]
    if not only_new or base is None or paths is None:
        return change
    try:
        names = _with_aliases(tree, paths)
        return change._replace(names=names, sweeping=len(names) > MAX_PATHS or _rewires(base, tree, paths))
    except Unreadable:  # the checks will say what they could not read
        return change._replace(sweeping=True)


def _with_aliases(tree: Tree, changed: Set[str]) -> dict[str, str]:
    links = {path: tree.follow(path) for path, entry in tree.entries.items() if entry.mode == SYMLINK}
    paths = {path: path for path in sorted(changed)}
    pending = list(paths)
    while pending and len(paths) <= MAX_PATHS:  # a link to a folder above it gives names without end
        name = pending.pop()
        for link, target in links.items():
            if target is not None and is_within(name, target):
                alias = f"{link}/{name.removeprefix(target).lstrip('/')}".rstrip("/")
                pending += [alias] * (alias not in paths)
                paths[alias] = paths[name]
    return paths


def _contains(repo: Repo, path: str, text: str) -> bool:
    trees = (tree for tree in (repo.tree, repo.change.base) if tree and tree.is_file(path))
    return any(text in tree.document(path).text for tree in trees)


@memoized
def _reaches_all(repo: Repo) -> bool:
    """Whether paths cannot tell what the change touches."""
    change = repo.change
    if not change.only_new or change.sweeping or change.base is None:
        return True
    return any(
        posixpath.basename(path) in POLICY_FILES or len(_modes(change.base, repo.tree, path)) > 1
        for path in change.paths or ()
    )


def _rewires(base: Tree, tree: Tree, paths: Set[str]) -> bool:
    """A submodule that only moves to another commit is as opaque as before."""
    return any(
        (modes := _modes(base, tree, path)) & {SYMLINK, SUBMODULE}
        and not (modes == {SUBMODULE} and path in base.entries and path in tree.entries)
        for path in paths
    ) or any(_changes_rules(base, tree, path) for path in paths)


def _changes_rules(base: Tree, tree: Tree, path: str) -> bool:
    """What git ignores need not exist, so ignoring more breaks nothing."""
    name = posixpath.basename(path)
    if name != ".gitignore":
        return name == ".gitattributes"
    old, new = (set((each.stored_or_none(path) or b"").splitlines()) for each in (base, tree))
    return not old <= new or any(line.startswith(b"!") for line in new - old)


def _modes(base: Tree, tree: Tree, path: str) -> set[str]:
    return {entry.mode for entry in (tree.entries.get(path), base.entries.get(path)) if entry}


def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(module), function)
