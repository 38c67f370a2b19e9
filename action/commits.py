"""Which commit a run audits, against which base, and from which repository it is read.

The checkout is only read. History that it lacks is fetched into a scratch repository, the store.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import NamedTuple

from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.engine.policy import Options
from driftgate.hub.files import FILES
from driftgate.hub.manifests import manifest_file
from driftgate.repo.clones import GitTooOld, fetch_files, scratch_clone
from driftgate.repo.git import Git, GitError, decode_path, locate, origin_url, slug_of
from driftgate.repo.history import History
from driftgate.repo.remote import token_in
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import commit_tree
from driftgate.reports.output import write_file

from . import runner
from .inputs import Event, ProposedChange

_MAX_REQUESTS = 100  # for earlier versions of files
_MAX_BLOBS = 30_000


class _FetchError(DriftgateError):
    pass


class CommitSource(NamedTuple):
    """Where commits are read."""

    git: Git
    is_store: bool
    head: str  # the checkout's commit
    branch: str | None  # the checkout's branch


def open_source(options: Options, event: Event, stack: ExitStack, *, content: bool = False) -> CommitSource:
    checkout = locate(options.path).git
    head = checkout and checkout.commit_of("HEAD")
    if not checkout or not head:
        raise DriftgateError(f"{options.path} holds no git checkout: run actions/checkout first, with git installed")
    _require_own(checkout, event)
    branch = _branch(checkout, head, event)
    commits = [event.proposal.head, event.proposal.base] if event.proposal else []
    if not event.repository or _is_whole(checkout, commits):
        return CommitSource(checkout, False, head, branch)
    try:
        store = open_store(checkout, event.repository, commits, stack, content=content)
    except _FetchError as error:
        if event.proposal or options.since or options.branch:
            raise
        runner.annotate("warning", f"{error}. Checks that need history are unverified.")
        return CommitSource(checkout, False, head, branch)
    store.run("update-ref", "--no-deref", "HEAD", head)
    if branch:
        store.run("update-ref", f"refs/heads/{branch}", head)
        store.run("pack-refs", "--all")  # on macOS and Windows, its file would answer to the name in any case
    return CommitSource(store, True, head, branch)


def commit_options(options: Options, source: CommitSource, proposal: ProposedChange | None) -> Options:
    """Options that read a commit, whose files are all at hand. What earlier steps left on disk is not audited."""
    git = source.git
    if proposal:
        head, base = _head_and_base(source, proposal)
        options = options._replace(branch=options.branch or head, since=options.since or base)
    # The stamp and the command read better with a name, but a tag of the same name would win over it.
    named = source.branch and git.commit_of(source.branch) == source.head
    ref = options.branch or (source.branch if named else None) or source.head
    if not source.is_store:
        return options._replace(branch=ref)
    commits = [git.require_commit(ref)]
    if options.since:
        since = git.require_commit(options.since)
        commits.append(git.ask("merge-base", since, commits[0]) or since)
    _fetch_missing(git, "--no-walk", *commits)
    if _is_its_own_hub(options, git, commits[0]):  # its past versions tell a stale copy from a modified one
        _fetch_missing(git, *commits)
    return options._replace(branch=ref, store=git.folder, supply=_Supplier(git))


def _is_its_own_hub(options: Options, store: Git, commit: str) -> bool:
    with store:
        tree = commit_tree(store, commit)
        if not manifest_file(tree, FILES):
            return False
        try:
            configured = read_settings(tree).get("hub")
        except Unreadable:  # the audit reports it
            return False
    root = locate(options.path).root
    hub = options.hub or (configured and os.path.join(root, configured))
    return os.path.realpath(hub) == root if hub else False


def _head_and_base(source: CommitSource, proposal: ProposedChange) -> tuple[str, str]:
    """The commit to judge, and its base."""
    git = source.git
    parents = _parents_of(git, source.head)
    if parents[1:] == [proposal.head]:  # GitHub's trial merge, whose first parent is the true base
        return source.head, parents[0]
    # Anything else may be checked out: under pull_request_target it is not the change at all.
    tip = git.commit_of(f"refs/remotes/origin/{proposal.base_branch}") if proposal.base_branch else None
    unmerged = tip and not History(git, tip).descends_from(proposal.head)
    return proposal.head, tip if tip and unmerged else proposal.base


def _branch(checkout: Git, head: str, event: Event) -> str | None:
    if ref := checkout.ask("symbolic-ref", "--quiet", "HEAD"):
        return ref.removeprefix("refs/heads/")
    return event.branch if head == event.commit else None


def _require_own(checkout: Git, event: Event) -> None:
    """History, live state and the issue are all the workflow's repository's, so the files must be too."""
    slug = slug_of(origin_url(checkout))
    own = [event.repository, event.proposal.head_repository if event.proposal else None]
    if slug and event.repository and slug.casefold() not in [name.casefold() for name in own if name]:
        raise DriftgateError(
            f"the checkout is of {slug}, but this workflow runs for {event.repository}: "
            "set the input `path` to its checkout, or audit another repository with `driftgate audit`"
        )


def _is_whole(checkout: Git, commits: Iterable[str]) -> bool:
    """Whether a checkout has all of its history and content, and these commits."""
    partial = checkout.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$")
    return not checkout.shallow and not partial and all(checkout.commit_of(commit) for commit in commits)


def _parents_of(git: Git, commit: str) -> list[str]:
    """Read from the commit itself, since other commands hide the parents that a shallow clone lacks."""
    header = decode_path(git.run("cat-file", "commit", commit)).partition("\n\n")[0]
    return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]


def open_store(
    checkout: Git, repository: str, commits: Iterable[str], stack: ExitStack, *, content: bool = False
) -> Git:
    """Every branch and tag, these commits and the checkout's HEAD, with their history, and if asked its content."""
    # HEAD is borrowed, not fetched: the server may never have seen it. Only what lies behind the cut is needed.
    edges = decode_path(checkout.run("rev-list", "--max-parents=0", "HEAD", "--")).split()
    behind = [parent for edge in edges for parent in _parents_of(checkout, edge)]
    with _fetching() as token:
        store = scratch_clone(repository, token, stack, content=content, commits=[*commits, *behind])
    # Borrowing comes second, or git would tell the server that it has the history behind the checkout's commits.
    objects = decode_path(checkout.run("rev-parse", "--git-path", "objects")).rstrip("\n")
    _borrow(store, os.path.join(checkout.folder, objects))
    return store


def _fetch_missing(store: Git, *revisions: str) -> None:
    """Brings the files of these commits that the checkout cannot lend, in one request."""
    listing = decode_path(store.run("rev-list", "--objects", "--missing=print", *revisions, "--"))
    if missing := [line[1:] for line in listing.split("\n") if line.startswith("?")]:
        _fetch(store, missing)


class _Supplier:
    """Fetches earlier versions of files when a search of history gets to them. One that fails leaves it unverified."""

    def __init__(self, store: Git) -> None:
        self._store = store
        self._requests = 0
        self._asked: set[str] = set()

    def __call__(self, object_ids: list[str]) -> None:
        wanted = sorted(set(object_ids) - self._present - self._asked)
        self._asked.update(wanted)
        if wanted and self._requests < _MAX_REQUESTS and len(self._asked) <= _MAX_BLOBS:
            self._requests += 1
            try:
                _fetch(self._store, wanted)
            except _FetchError:
                self._requests = _MAX_REQUESTS

    @cached_property
    def _present(self) -> set[str]:
        """Asking for each by name would make some versions of git stop at the first that is missing."""
        listing = self._store.run("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        return set(decode_path(listing).split())


def _borrow(store: Git, objects: str) -> None:
    store.run("config", "core.alternateRefsPrefixes", "refs/none")  # the lender's refs stay out of later fetches
    store.run("config", "fetch.negotiationAlgorithm", "noop")
    write_file(os.path.join(store.folder, "objects", "info", "alternates"), objects.replace(os.sep, "/") + "\n")


def _fetch(store: Git, wanted: list[str]) -> None:
    with _fetching() as token:
        fetch_files(store.folder, token, wanted)


@contextmanager
def _fetching() -> Iterator[str]:
    """Gives the token, and explains a failure."""
    try:
        yield token_in("GITHUB_TOKEN")
    except GitTooOld as error:
        raise _FetchError(f"the repository's history cannot be fetched: {error}") from None
    except GitError as error:
        cure = "`token` needs `contents: read`; a checkout with `fetch-depth: 0` needs no fetch"
        raise _FetchError(f"the repository's history cannot be fetched: {error} ({cure})") from None
