"""Temporary folders. On a runner they lie in RUNNER_TEMP, which is emptied even after a job is killed."""

import os
import tempfile
from contextlib import ExitStack

from driftgate.repo.git import Git
from driftgate.repo.remote import server_url


def job_folder(purpose: str) -> str:
    """It outlasts this process, so that later steps can read it."""
    return tempfile.mkdtemp(prefix=f"driftgate-{purpose}-", dir=_parent())


def scratch_folder(purpose: str, stack: ExitStack) -> str:
    folder = tempfile.TemporaryDirectory(prefix=f"driftgate-{purpose}-", dir=_parent(), ignore_cleanup_errors=True)
    return stack.enter_context(folder)


def empty_clone(slug: str, stack: ExitStack) -> Git:
    """A bare repository whose `origin` is `owner/name` on GitHub. Nothing is fetched yet."""
    git = stack.enter_context(Git(scratch_folder("history", stack)))
    git.run("init", "--quiet", "--bare", "--template=")
    git.run("config", "remote.origin.url", f"{server_url()}/{slug}")
    return git


def _parent() -> str | None:
    return os.environ.get("RUNNER_TEMP") or None
