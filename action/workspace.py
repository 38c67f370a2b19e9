"""Trusts the checkout that the workflow names. In a `container:` job it is another user's, so git would refuse it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from driftgate.repo.git import AS_CHECKOUT, trusting

from .inputs import read_path


@contextmanager
def trusting_checkout() -> Iterator[None]:
    root = _checkout_around(Path(os.path.realpath(read_path())))
    with trusting(str(root), AS_CHECKOUT) if root else nullcontext():
        yield


def _checkout_around(folder: Path) -> Path | None:
    """Only in the workspace, where a step starts. Anyone may have put a repository above it, or behind a symlink."""
    workspace = os.path.realpath(os.curdir)
    within = (one for one in (folder, *folder.parents) if one.is_relative_to(workspace))
    return next((one for one in within if os.path.exists(one / ".git")), None)
