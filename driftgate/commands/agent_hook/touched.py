"""Which paths of a working tree may differ from HEAD, by the sizes and times that git's index holds."""

import os

from driftgate.repo.git import Git, rows_of

_LIST_FILTERS = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
_LIST_FILES = ("ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
# To look inside a submodule, git would work under that one's config.
_LIST_CHANGES = ("diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", "HEAD", "--")


def touched_paths(git: Git) -> set[str] | None:
    """It may name too many, but never too few. None where git cannot be asked, and every path may differ."""
    git.begin(*_LIST_FILES)
    git.begin(*_LIST_FILTERS)
    has_commit = git.head() is not None
    # Git reads a file that is as new as the index, and would pass it through its filter.
    filters = {key.rpartition(".")[0] for key in rows_of(git.run(*_LIST_FILTERS, fine=(0, 1)))}
    if not has_commit or any("=" in name for name in filters):  # `-c` cannot spell such a name
        return None
    unset = [f"{name}.{key}=" for name in sorted(filters) for key in ("clean", "process", "required")]
    touched = set(rows_of(git.run(*(word for setting in unset for word in ("-c", setting)), *_LIST_CHANGES)))
    # Any tag but H is for a file that git does not track, or has been told not to look at.
    unwatched = (row[2:].rstrip("/") for row in rows_of(git.run(*_LIST_FILES)) if row[0] != "H")
    return touched | {path for path in unwatched if os.path.lexists(os.path.join(git.folder, path))}
