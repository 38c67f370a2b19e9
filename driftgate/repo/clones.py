"""Makes and fetches repositories of driftgate's own. This is the only use of GitPython, and of git over a network.

They are all bare and have no template, so nothing is checked out and no hook runs. `Git` reads them afterward.

GitPython's `Repo` is not used: it expands `$NAME` in paths, and reads the repository in Python, where not every format
is known. Its `Git` runs the commands.
"""

import base64
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from driftgate.core.errors import DriftgateError
from driftgate.repo.git import ENVIRONMENT, NO_GIT, SETTINGS, UNWANTED_VARIABLES, Git, GitError, failure_of
from driftgate.repo.remote import logins_for, server_url, without_credentials

BRANCHES = "refs/remotes/origin/"
BRANCHES_AND_TAGS = (f"+refs/heads/*:{BRANCHES}*", "+refs/tags/*:refs/tags/*")


def job_folder(purpose: str) -> str:
    """It outlasts this process, so that later steps can read it."""
    return tempfile.mkdtemp(prefix=f"driftgate-{purpose}-", dir=_runner_temp())


def scratch_folder(purpose: str, stack: ExitStack) -> str:
    folder = tempfile.TemporaryDirectory(prefix=f"driftgate-{purpose}-", dir=_runner_temp(), ignore_cleanup_errors=True)
    return stack.enter_context(folder)


def _runner_temp() -> str | None:
    """A runner empties it even after a job is killed."""
    return os.environ.get("RUNNER_TEMP") or None


def clone(url: str, folder: str, token: str) -> None:
    shown = without_credentials(url)
    _run(folder, "clone", "--quiet", "--bare", "--template=", "--", shown, ".", env=_online(token, url))


def init_clone(url: str, folder: str) -> None:
    """Makes the folder a repository whose `origin` is the URL, or mends one that is. Nothing is fetched yet."""
    _run(folder, "init", "--quiet", "--bare", "--template=")
    _run(folder, "config", "--", "remote.origin.url", without_credentials(url))


def empty_clone(slug: str, stack: ExitStack) -> Git:
    """A scratch repository whose `origin` is `owner/name` on GitHub."""
    folder = scratch_folder("history", stack)
    init_clone(f"{server_url()}/{slug}", folder)
    return stack.enter_context(Git(folder))


def fetch_branches(url: str, folder: str, token: str) -> None:
    """Brings a lasting clone up to date. A branch that is gone goes here too, and no tag can pass for a branch."""
    branches, shown = BRANCHES_AND_TAGS[0], without_credentials(url)
    _run(folder, "config", "remote.origin.fetch", branches)
    _run(folder, "fetch", "--quiet", "--prune", "--no-tags", "--", shown, branches, env=_online(token, url))


def fetch(folder: str, token: str, wanted: Iterable[str], *, content: bool) -> None:
    """Refspecs or object ids, from `origin` into a scratch repository. Without `content`, only the files named come."""
    # There may be more than a command line holds, and GitPython takes standard input only from a file.
    with tempfile.TemporaryFile() as request:
        request.write("".join(f"{name}\n" for name in dict.fromkeys(wanted)).encode())
        request.seek(0)
        options = "--quiet", "--no-tags", "--no-auto-gc", "--recurse-submodules=no", "--stdin"
        only = None if content else "blob:none"
        _run(folder, "fetch", *options, "origin", filter=only, istream=request, env=_online(token))


def _online(token: str, url: str = "") -> dict[str, str]:
    """The environment of a command that may use the network. Secrets travel in it, and so in no argument or file."""
    settings = []
    for host, login in logins_for(token, url).items():
        settings.append((f"http.{host}/.extraheader", f"Authorization: basic {base64.b64encode(login).decode()}"))
        # After a redirect, git would send the header to the new host too.
        settings.append((f"http.{host}/.followRedirects", "false"))
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
        # A transfer that stalls is given up. GitPython's timeout would end a large one too, and Windows lacks it.
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": "60",
        "GIT_CONFIG_COUNT": str(first + len(settings)),
    }
    for index, (key, value) in enumerate(settings, first):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment


def _run(folder: str, command: str, *words: str, env: Mapping[str, str] | None = None, **options: Any) -> None:
    try:
        import git  # slow, and it starts a process
    except ImportError as error:
        if error.name:  # a broken installation, where without a name it is GitPython that found no git
            raise
        raise DriftgateError(NO_GIT) from None

    # Given the folder as its own, GitPython would expand `$NAME` in it, and run here if it could not enter there.
    run = getattr(git.Git()(C=os.path.abspath(folder), c=list(SETTINGS)), command)
    with _unset(UNWANTED_VARIABLES):
        status, _, errors = run(
            *words, **options, env={**ENVIRONMENT, **(env or {})}, with_extended_output=True, with_exceptions=False
        )
    if status:
        raise GitError(without_credentials(failure_of(command, os.fsencode(errors))))


@contextmanager
def _unset(names: Iterable[str]) -> Iterator[None]:
    """GitPython can add to a command's environment, and cannot take from it."""
    saved = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(saved)
