"""A temporary repository with the history that a checkout lacks. The checkout itself is only read."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from driftgate.agents.files import role_of
from driftgate.core.errors import DriftgateError
from driftgate.formats.tasks import is_manifest
from driftgate.repo.clones import BRANCHES_AND_TAGS, empty_clone, fetch
from driftgate.repo.git import Git, GitError, decode_path
from driftgate.repo.history import History
from driftgate.repo.remote import token_in
from driftgate.repo.tree import commit_tree
from driftgate.reports.output import write_file

_MAX_COMMITS = 5000
_MAX_VERSIONS = 300  # of one file
_MAX_BLOBS = 3000


class FetchError(DriftgateError):
    pass


def is_whole(checkout: Git, commits: Iterable[str]) -> bool:
    """Whether a checkout has all of its history and content, and these commits."""
    partial = checkout.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$")
    return not checkout.shallow and not partial and all(checkout.commit_of(commit) for commit in commits)


def parents_of(git: Git, commit: str) -> list[str]:
    """Read from the commit itself, since other commands hide the parents that a shallow clone lacks."""
    header = decode_path(git.run("cat-file", "commit", commit)).partition("\n\n")[0]
    return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]


def open_store(
    checkout: Git, repository: str, commits: Iterable[str], stack: ExitStack, *, content: bool = False
) -> Git:
    """Every branch and tag, these commits and the checkout's HEAD, with their history, and if asked its content."""
    store = empty_clone(repository, stack)
    # HEAD is borrowed, not fetched: the server may never have seen it. Only what lies behind the cut is needed.
    edges = decode_path(checkout.run("rev-list", "--max-parents=0", "HEAD", "--")).split()
    behind = [parent for edge in edges for parent in parents_of(checkout, edge)]
    _fetch(store, [*BRANCHES_AND_TAGS, *commits, *behind], content=content)
    # Borrowing comes second, or git would tell the server that it has the history behind the checkout's commits.
    objects = decode_path(checkout.run("rev-parse", "--git-path", "objects")).rstrip("\n")
    _borrow(store, os.path.join(checkout.folder, objects))
    return store


def fetch_content(store: Git, commits: Sequence[str]) -> None:
    """Brings what the checkout cannot lend, in one request: these commits' files, and the first one's evidence."""
    needed = _missing(store, "--no-walk", *commits)
    evidence = _absent(store, _earlier_versions(store, commits[0]))
    try:
        if needed or evidence:
            _fetch(store, [*needed, *evidence])
    except FetchError:
        if needed:  # without the rest, a dead reference only has weaker evidence
            _fetch(store, needed)


def fetch_past_content(store: Git, commits: Sequence[str]) -> None:
    """Every file's past versions. A hub's tell a stale copy from a modified one, through renames too."""
    if missing := _missing(store, *commits):
        _fetch(store, missing)


def _missing(store: Git, *revisions: str) -> list[str]:
    listing = decode_path(store.run("rev-list", "--objects", "--missing=print", *revisions, "--"))
    return [line[1:] for line in listing.split("\n") if line.startswith("?")]


def _earlier_versions(store: Git, commit: str) -> list[str]:
    """Of the instruction files and manifests. They show when a reference died, and what it is called now."""
    if not any(map(role_of, commit_tree(store, commit).entries)):
        return []
    versions: Counter[str] = Counter()
    wanted = []
    for change in History(store, commit).edits(_MAX_COMMITS):
        if role_of(change.path) or is_manifest(change.path):
            versions[change.path] += 1
            if versions[change.path] <= _MAX_VERSIONS:
                wanted.append((versions[change.path], change.old_object_id))
    # Under the limit, every file's latest versions come before any file's older ones.
    return [object_id for _, object_id in sorted(wanted)[:_MAX_BLOBS]]


def _absent(store: Git, object_ids: list[str]) -> list[str]:
    """Asking for each by name would make some versions of git stop at the first that is missing."""
    if not object_ids:
        return []
    listing = store.run("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return sorted(set(object_ids).difference(decode_path(listing).split()))


def _borrow(store: Git, objects: str) -> None:
    store.run("config", "core.alternateRefsPrefixes", "refs/none")  # the lender's refs stay out of later fetches
    store.run("config", "fetch.negotiationAlgorithm", "noop")
    write_file(os.path.join(store.folder, "objects", "info", "alternates"), objects.replace(os.sep, "/") + "\n")


def _fetch(store: Git, wanted: list[str], *, content: bool = False) -> None:
    try:
        fetch(store.folder, token_in("GITHUB_TOKEN"), wanted, content=content)
    except GitError as error:
        cure = "`token` needs `contents: read`; a checkout with `fetch-depth: 0` needs no fetch"
        raise FetchError(f"the repository's history cannot be fetched: {error} ({cure})") from None
