"""Which checks a commit could have broken, by what each one `reads`, so that a hook neither runs nor imports the rest.

A check that is wrongly skipped is a miss, so every doubt runs the check.
"""

import posixpath
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from driftgate.core.check import Check, Read, check_of
from driftgate.core.config import BASELINE_PATH, CONFIG_PATHS, LOCK_PATH
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.repo.ignore import matcher
from driftgate.repo.tree import EXECUTABLE, FILE, SYMLINK, is_within

MAX_PATHS = 200  # beyond this, asking costs as much as checking
_ANY = ("*",)
# Every check is judged under these.
POLICY_FILES = (*CONFIG_PATHS, LOCK_PATH, BASELINE_PATH, ".gitattributes", ".gitignore")


def within_reach(repo: Repo, check_ids: Iterable[str]) -> list[str]:
    """A hook prints no notes, so a check that makes nothing else never runs."""
    return [check.id for check in map(check_of, check_ids) if check.level != "note" and is_reached(repo, check)]


def is_reached(repo: Repo, check: Check) -> bool:
    return any(_meets(repo, read) for read in check.reads)


def changes_every_file(repo: Repo, check: Check) -> bool:
    """Whether the change touches the settings that a per-file check judges all files by."""
    settings = [read for read in check.reads if read.kind == "files"]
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
    paths = sorted(repo.change.paths or ())
    if read.kind == "removals":
        return [path for path in paths if path not in now]
    return [path for path in paths if path not in now or path not in before] if read.kind == "names" else paths


def _contains(repo: Repo, path: str, text: str) -> bool:
    trees = (tree for tree in (repo.tree, repo.change.base) if tree and path in tree.entries)
    return any(text in tree.document(path).text for tree in trees)


@memoized
def _reaches_all(repo: Repo) -> bool:
    """Whether paths cannot tell what the change touches: a file that a symlink leads to has other names too."""
    tree, (base, paths, only_new, _) = repo.tree, repo.change
    if not only_new or base is None or paths is None or len(paths) > MAX_PATHS:
        return True
    for path in paths:
        modes = {entry.mode for entry in (tree.entries.get(path), base.entries.get(path)) if entry}
        if modes not in ({FILE}, {EXECUTABLE}) or posixpath.basename(path) in POLICY_FILES:
            return True
    targets = (tree.follow(path) for path, entry in tree.entries.items() if entry.mode == SYMLINK)
    return any(is_within(path, target) for target in targets if target is not None for path in paths)


def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(module), function)
