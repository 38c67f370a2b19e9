"""Runs git for reading, and finds the repository that a path belongs to."""

import os
import re
import subprocess
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, NamedTuple, Self

from driftgate.core.errors import REDUCE, DriftgateError

MAX_FILE_BYTES = 16 * 1024 * 1024
LIST_INDEX = ("ls-files", "-z", "--stage")
LIST_STAGED = ("diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none", "HEAD", "--")

# Git sets these for a hook. They would point a command meant for another repository at the committing one.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Git refuses these beside GIT_LITERAL_PATHSPECS.
_PATHSPEC_VARIABLES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
UNWANTED_VARIABLES = _PATHSPEC_VARIABLES + _LOCATION_VARIABLES
SETTINGS = (
    "core.fsmonitor=false",
    "log.showSignature=false",
    "log.follow=false",
    "diff.relative=false",
    "i18n.logOutputEncoding=UTF-8",
)
ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
NO_GIT = "cannot run git: install it, or add its folder to PATH"
_BARE_REFUSAL = "cannot use bare repository"
_HINTS = {
    _BARE_REFUSAL: "clone it, or name it from another folder if it is yours and lies in no checkout",
    "detected dubious ownership|unsafe repository": "if you trust it, add it to git's `safe.directory`",
}

# Options that name the git directory of the current folder. Git applies `safe.directory` and `safe.bareRepository` only
# to one that it had to search for. Unlike a setting, a name covers one repository, and every version takes it.
Naming = tuple[str, ...]
AS_BARE: Naming = ("--git-dir=.", "--bare")
AS_CHECKOUT: Naming = ("--git-dir=.git", "--work-tree=.")
_trusted: dict[str, Naming] = {}  # by the real path of the root

# Brings those of some objects that a clone lacks. Only the Action has one, for its own scratch clone.
Supply = Callable[[list[str]], None]


class GitError(DriftgateError):
    pass


class BlobError(Exception):
    """An object is absent from the clone or too large to read."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


class TooLarge(BlobError):
    def __init__(self) -> None:
        super().__init__(f"it is larger than {MAX_FILE_BYTES >> 20} MiB", REDUCE)


def decode_path(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def rows_of(listing: bytes) -> list[str]:
    """Of a command that was given `-z`."""
    return decode_path(listing).split("\0")[:-1]


def naming_commit(ref: str) -> tuple[str, ...]:
    return "rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"


@contextmanager
def trusting(root: str, naming: Naming) -> Iterator[None]:
    """Every `Git` that is made for this one repository meanwhile names it to git, for as long as that `Git` lives."""
    root = os.path.realpath(root)
    is_outermost = root not in _trusted
    _trusted.setdefault(root, naming)
    try:
        yield
    finally:
        if is_outermost:
            del _trusted[root]


class Git:
    """Runs commands in one folder. It is offline, so that a partial clone never fetches behind our back."""

    def __init__(self, folder: str, *, in_hook: bool = False, supply: Supply | None = None) -> None:
        self.folder = folder
        self.naming = _trusted.get(os.path.realpath(folder), ()) if _trusted else ()
        self._supply = supply
        dropped = _PATHSPEC_VARIABLES if in_hook else UNWANTED_VARIABLES
        self._environment = {name: value for name, value in os.environ.items() if name not in dropped} | ENVIRONMENT
        self._reader: subprocess.Popen[bytes] | None = None
        self._reader_owner = 0
        self._begun: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        while self._begun:
            _, process = self._begun.popitem()
            process.kill()
            process.communicate()

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            self._reader.communicate()
            self._reader = None

    def begin(self, *arguments: str) -> None:
        """Starts a command that only reads, so that it works while we do. `run` collects its output."""
        if arguments not in self._begun:
            self._begun[arguments] = self._start(arguments, subprocess.PIPE)

    def run(self, *arguments: str, stdin: bytes = b"", fine: Container[int] = (0,)) -> bytes:
        process = self._begun.pop(arguments, None) or self._start(arguments, subprocess.PIPE)
        output, errors = process.communicate(stdin)
        if process.returncode not in fine:
            raise GitError(failure_of(arguments[0], errors))
        return output

    def ask(self, *arguments: str) -> str | None:
        """The output of a command that may have no answer."""
        try:
            return decode_path(self.run(*arguments)).rstrip("\n")
        except GitError:
            return None

    def commit_of(self, ref: str) -> str | None:
        return self.ask(*naming_commit(ref))

    def head(self) -> str | None:
        """None before the first commit. A commit that is named and lost must not read as that."""
        commit = self.commit_of("HEAD")
        if commit is None and (lost := self.ask("rev-parse", "--verify", "--quiet", "HEAD")):
            raise DriftgateError(f"git cannot read the commit {lost[:7]} at HEAD: run `git fsck` in {self.folder}")
        return commit

    def require_commit(self, ref: str, where: str = "this repository") -> str:
        # A fresh clone has most branches only as origin's.
        commit = self.commit_of(ref) or self.commit_of(f"refs/remotes/origin/{ref}")
        if commit is None:
            hint = " (it is a shallow clone, so fetch the ref first)" if self.shallow else ""
            raise DriftgateError(f"the ref {ref} does not resolve to a commit in {where}{hint}")
        return commit

    @cached_property
    def shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def git_folder(self) -> str:
        return self.ask("rev-parse", "--absolute-git-dir") or self.folder

    @cached_property
    def origin(self) -> str:
        return self.ask("config", "--get", "remote.origin.url") or ""

    def reader(self) -> subprocess.Popen[bytes]:
        """A forked process starts its own."""
        if self._reader is None or self._reader_owner != os.getpid():
            self._reader, self._reader_owner = self._start(("cat-file", "--batch"), subprocess.DEVNULL), os.getpid()
        return self._reader

    def expect(self, object_ids: Iterable[str]) -> None:
        """Says what will be read, so that all of it is supplied at once."""
        if self._supply:
            self._supply([name for name in object_ids if name.strip("0")])

    def blob(self, name: str) -> bytes:
        """An object id or `commit:path`, read through one long-lived `cat-file --batch`."""
        if "\n" in name:
            raise BlobError("git cannot be asked for a name with a line break", "rename the file")
        if self._supply:
            self.expect([self.ask("rev-parse", "--verify", "--quiet", name) or "" if ":" in name else name])
        reader = self.reader()
        requests, replies = reader.stdin, reader.stdout
        assert requests and replies
        requests.write(name.encode("utf-8", "surrogateescape") + b"\n")
        requests.flush()
        header = replies.readline().split()
        if not header:
            self.close()  # some versions of git exit on an object that a partial clone lacks
        if len(header) != 3 or not header[2].isdigit():
            remedy = "fetch it with `git fetch --refetch --no-filter`, or use a clone made without `--filter`"
            raise BlobError("its content is not in this clone", remedy)
        return self._content(replies, int(header[2]))

    def _content(self, replies: IO[bytes], size: int) -> bytes:
        if size > MAX_FILE_BYTES:
            self.close()
            raise TooLarge
        return replies.read(size + 1)[:-1]

    def _start(self, arguments: tuple[str, ...], stderr: int) -> subprocess.Popen[bytes]:
        command = ["git", *self.naming, *(word for setting in SETTINGS for word in ("-c", setting)), *arguments]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                command, cwd=self.folder, env=self._environment, stdin=pipe, stdout=pipe, stderr=stderr
            )
        except OSError as error:
            if isinstance(error, FileNotFoundError) and os.path.isdir(self.folder):
                raise DriftgateError(NO_GIT) from None
            raise DriftgateError(f"cannot run git in {self.folder}: {error.strerror}") from None


def failure_of(command: str, stderr: bytes) -> str:
    lines = stderr.decode("utf-8", "replace").strip().splitlines()
    fatal = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
    return (fatal or lines or [f"git {command} failed"])[0]


class Location(NamedTuple):
    root: str
    git: Git | None  # None for a plain folder
    bare: bool


def locate(path: str, *, in_hook: bool = False) -> Location:
    if not os.path.isdir(path):
        raise DriftgateError(f"{path}: {'not a folder' if os.path.exists(path) else 'no such folder'}")
    folder = os.path.realpath(path)
    start = _trusted_root_of(folder) or folder
    try:
        answer = Git(start, in_hook=in_hook).run(
            "rev-parse", "--is-inside-work-tree", "--is-shallow-repository", "--absolute-git-dir", "--show-cdup"
        )
    except GitError as error:
        if str(error).startswith("not a git repository"):
            return Location(folder, None, False)
        if str(error).startswith(_BARE_REFUSAL) and _is_named_on_purpose(folder):
            with trusting(folder, AS_BARE):
                return locate(path)
        hint = next((f"; {hint}" for refusal, hint in _HINTS.items() if re.match(refusal, str(error))), "")
        raise DriftgateError(f"{path}: {error}{hint}") from None
    inside, shallow, git_folder, *up = decode_path(answer).split("\n")
    root = os.path.normpath(os.path.join(start, up[0]) if inside == "true" else git_folder)
    git = Git(root, in_hook=in_hook)
    git.shallow, git.git_folder = shallow == "true", git_folder  # each would take another process
    return Location(root, git, inside != "true")


def _trusted_root_of(folder: str) -> str | None:
    """Another repository may lie in a trusted one, and takes no trust from it."""
    while _trusted and folder not in _trusted:
        parent = os.path.dirname(folder)
        if parent == folder or any(os.path.lexists(os.path.join(folder, mark)) for mark in (".git", "HEAD")):
            return None
        folder = parent
    return folder if _trusted else None


def _is_named_on_purpose(bare: str) -> bool:
    """The current folder has not been named, and a checkout can both hold a bare repository and name it as its hub."""
    parent = os.path.dirname(bare)
    # Once it is named, git does not ask who owns it.
    is_foreign = hasattr(os, "geteuid") and os.stat(bare).st_uid != os.geteuid()
    if is_foreign or bare in (parent, os.path.realpath(os.curdir)):
        return False
    try:
        return locate(parent).git is None
    except DriftgateError:
        return False


def slug_of(url: str) -> str | None:
    """`owner/name` from a remote's URL. A local path names no owner."""
    match = re.fullmatch(r"(?:(?!file:)[\w+]+://[^/]+/|[^/:]{2,}:(?!//))(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/*", url)
    return match[1] if match else None


def origin_url(git: Git | None) -> str:
    return git.origin if git else ""


def repository_name(location: Location) -> str:
    """`owner/name` where `origin` gives it; otherwise the last part of `origin`, or the folder's name."""
    url = origin_url(location.git)
    parts = re.split(r"[/\\]", f"{location.root}/{url}")
    names = [part.removesuffix(".git") for part in parts if part not in ("", ".", "..", ".git")]
    return slug_of(url) or (names[-1] if names else "")
