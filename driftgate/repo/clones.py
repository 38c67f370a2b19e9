"""Makes and fetches repositories of driftgate's own. This is the only use of GitPython, and of git over a network.

They are all bare and have no template, so nothing is checked out and no hook runs. `Git` reads them afterward.

A fetch asks for objects by id, and the refs are then written to one file. Git would give each ref a file of its own,
and on macOS and Windows two names that differ only in case would share one.

GitPython's `Repo` is not used: it expands `$NAME` in paths, and reads the repository in Python, where not every format
is known. Its `Git` runs the commands.
"""

import base64
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from driftgate.core.errors import DriftgateError
from driftgate.repo.git import (
    AS_BARE,
    ENVIRONMENT,
    NO_GIT,
    SETTINGS,
    UNWANTED_VARIABLES,
    Git,
    GitError,
    decode_path,
    failure_of,
    locate,
    trusting,
)
from driftgate.repo.remote import logins_for, server_url, without_credentials

BRANCHES = "refs/remotes/origin/"
_OLDEST_GIT = (2, 31)  # the first to take settings, and so a token, from the environment

_Refs = dict[str, str]  # object id by the ref's name here


class GitTooOld(DriftgateError):
    """It is no `GitError`, so that no caller blames the token."""


def job_folder(purpose: str) -> str:
    """It outlasts this process, so that later steps can read it."""
    return tempfile.mkdtemp(prefix=f"driftgate-{purpose}-", dir=_runner_temp())


def scratch_folder(purpose: str, stack: ExitStack) -> str:
    folder = tempfile.TemporaryDirectory(prefix=f"driftgate-{purpose}-", dir=_runner_temp(), ignore_cleanup_errors=True)
    return stack.enter_context(folder)


def _runner_temp() -> str | None:
    """A runner empties it even after a job is killed."""
    return os.environ.get("RUNNER_TEMP") or None


def clone(url: str, token: str, stack: ExitStack) -> Git:
    """A scratch clone with the remote's branches as its own. `git clone` takes over the hash, and packs the refs."""
    folder = scratch_folder("hub", stack)
    _run(
        folder,
        "clone",
        "--quiet",
        "--bare",
        "--template=",
        "--",
        without_credentials(url),
        ".",
        env=_online(token, url),
    )
    return _opened(folder, stack)


def scratch_clone(slug: str, token: str, stack: ExitStack, *, content: bool, commits: Iterable[str] = ()) -> Git:
    """The history of every branch and tag of `owner/name` on GitHub and of these commits, and if asked its content."""
    url, folder = f"{server_url()}/{slug}", scratch_folder("history", stack)
    refs = _list_refs(url, folder, token, tags=True)
    _init(url, folder, refs)
    _fetch(folder, [*refs.values(), *commits], _online(token, url), content=content)
    _write_refs(folder, refs)
    return _opened(folder, stack)


def cached_clone(url: str, folder: str, token: str, stack: ExitStack) -> Git:
    """Brings a lasting clone up to date. A branch that is gone goes here too, and no tag can pass for a branch."""
    git = _opened(folder, stack)
    refs = _list_refs(url, folder, token, tags=False)
    try:
        if not _can_hold(git, refs):
            _empty(folder)
        _init(url, folder, refs)
        _fetch(folder, refs.values(), _online(token, url), content=True)
        _write_refs(folder, refs)
    except OSError as error:
        raise DriftgateError(f"{folder}: cannot be written: {error.strerror}") from None
    with suppress(GitError):  # a clone that is not tidied is still right
        _run(folder, "gc", "--auto", "--quiet")
    return git


def refuse_committed_cache(cache: str) -> None:
    """Its clones are trusted, so a fetch would run the hooks and helpers of one that came with a checkout."""
    if not os.path.isdir(cache) or not os.listdir(cache):
        return
    root, git, bare = locate(cache)
    prefix = os.path.relpath(os.path.realpath(cache), root).replace(os.sep, "/")
    clones = re.compile(rf"(?i)\0{re.escape(f'{prefix}/'.removeprefix('./'))}[^/\0]+\.git[/\0]")
    if git and (bare or clones.search("\0" + decode_path(git.run("ls-files", "-z")))):
        raise DriftgateError(f"the cache {cache} is part of the repository {root}: pass another `--cache`")


def fetch_files(folder: str, token: str, object_ids: Iterable[str]) -> None:
    """From `origin` into a scratch clone that was made without content."""
    _fetch(folder, object_ids, _online(token), content=False)


def _opened(folder: str, stack: ExitStack) -> Git:
    stack.enter_context(trusting(folder, AS_BARE))
    return stack.enter_context(Git(folder))


def _list_refs(url: str, folder: str, token: str, *, tags: bool) -> _Refs:
    shown = without_credentials(url)
    listing = _run(folder, "ls_remote", "--refs", "--heads", "--", shown, tags=tags, env=_online(token, url))
    rows = re.findall(r"(?m)^([0-9a-f]+)\t(refs/.+)$", decode_path(listing))
    return {re.sub("^refs/heads/", BRANCHES, name): object_id for object_id, name in rows}


def _hash_of(refs: _Refs) -> str:
    return "sha256" if any(len(object_id) == 64 for object_id in refs.values()) else "sha1"


def _can_hold(git: Git, refs: _Refs) -> bool:
    """Not if it is damaged, or was made with another hash or with its refs in a reftable."""
    has_reftable = os.path.exists(os.path.join(git.folder, "reftable"))
    return not has_reftable and git.ask("rev-parse", "--show-object-format") == _hash_of(refs)


def _empty(folder: str) -> None:
    # Unlike `rmtree`, this also removes read-only packs on Windows.
    with tempfile.TemporaryDirectory(dir=os.path.dirname(folder), ignore_cleanup_errors=True) as bin_folder:
        os.rename(folder, os.path.join(bin_folder, "clone"))
    os.mkdir(folder)


def _init(url: str, folder: str, refs: _Refs) -> None:
    """Whatever the user's defaults are, it has the remote's hash and keeps refs in files."""
    formats = {"GIT_DEFAULT_HASH": _hash_of(refs), "GIT_DEFAULT_REF_FORMAT": "files"}
    _run(folder, "init", "--quiet", "--bare", "--template=", env=formats)
    _run(folder, "config", "--", "remote.origin.url", without_credentials(url))


def _fetch(folder: str, object_ids: Iterable[str], online: Mapping[str, str], *, content: bool) -> None:
    """Without `content`, only the files that are named come. Git opens no connection if it has everything."""
    if not (wanted := "".join(f"{name}\n" for name in dict.fromkeys(object_ids))):
        return
    # There may be more than a command line holds, and GitPython takes standard input only from a file.
    with tempfile.TemporaryFile() as request:
        request.write(wanted.encode())
        request.seek(0)
        options = "--quiet", "--no-tags", "--no-auto-gc", "--recurse-submodules=no", "--stdin"
        only = None if content else "blob:none"
        _run(folder, "fetch", *options, "origin", filter=only, istream=request, env=online)


def _write_refs(folder: str, refs: _Refs) -> None:
    draft = os.path.join(folder, f"packed-refs.{os.getpid()}")
    with open(draft, "w", encoding="utf-8", errors="surrogateescape", newline="\n") as file:
        file.writelines(f"{refs[name]} {name}\n" for name in sorted(refs))
    os.replace(draft, os.path.join(folder, "packed-refs"))
    with suppress(FileNotFoundError):  # the files that an earlier release left in a cache would outrank these
        shutil.rmtree(os.path.join(folder, "refs", "remotes"))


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


def _run(folder: str, command: str, *words: str, env: Mapping[str, str] | None = None, **options: Any) -> bytes:
    try:
        import git  # slow, and it starts a process
    except ImportError as error:
        if error.name:  # a broken installation, where without a name it is GitPython that found no git
            raise
        raise DriftgateError(NO_GIT) from None

    # Given the folder as its own, GitPython would expand `$NAME` in it, and run here if it could not enter there.
    place = {"C": os.path.abspath(folder), "git_dir": None if command == "clone" else os.curdir}
    run = getattr(git.Git()(**place, c=list(SETTINGS)), command)
    options |= {"with_extended_output": True, "with_exceptions": False, "stdout_as_string": False}
    with _unset(UNWANTED_VARIABLES):
        status, output, errors = run(*words, **options, env={**ENVIRONMENT, **(env or {})})
    if not status:
        return bytes(output)
    failure = without_credentials(failure_of(command, os.fsencode(errors)))
    if (version := git.Git().version_info[:3]) < _OLDEST_GIT:
        floor, found = (".".join(map(str, numbers)) for numbers in (_OLDEST_GIT, version))
        raise GitTooOld(f"to send a token, driftgate needs git {floor} or later, and this is {found}: {failure}")
    raise GitError(failure)


@contextmanager
def _unset(names: Iterable[str]) -> Iterator[None]:
    """GitPython can add to a command's environment, and cannot take from it."""
    saved = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(saved)
