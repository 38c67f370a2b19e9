"""Which commit a run audits, against which base, and from which repository it is read."""

import os
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.engine.policy import Options
from driftgate.hub.manifests import manifest_file
from driftgate.hub.standard import FILES
from driftgate.repo.git import Git, locate, origin_url, slug_of
from driftgate.repo.history import History
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import commit_tree

from . import runner
from .event import Event, Proposal
from .store import FetchError, fetch_content, fetch_past_content, is_whole, open_store, parents_of


class Source(NamedTuple):
    """Where commits are read."""

    git: Git
    is_store: bool
    head: str  # the checkout's commit
    branch: str | None  # the checkout's branch


def open_source(options: Options, event: Event, stack: ExitStack, *, content: bool = False) -> Source:
    checkout = locate(options.path).git
    head = checkout and checkout.commit_of("HEAD")
    if not checkout or not head:
        raise DriftgateError(f"{options.path} holds no git checkout: run actions/checkout first, with git installed")
    _require_own(checkout, event)
    branch = _branch(checkout, head, event)
    commits = [event.proposal.head, event.proposal.base] if event.proposal else []
    if not event.repository or is_whole(checkout, commits):
        return Source(checkout, False, head, branch)
    try:
        store = open_store(checkout, event.repository, commits, stack, content=content)
    except FetchError as error:
        if event.proposal or options.since or options.branch:
            raise
        runner.annotate("warning", f"{error}. Checks that need history are unverified.")
        return Source(checkout, False, head, branch)
    store.run("update-ref", "--no-deref", "HEAD", head)
    if branch:
        store.run("update-ref", f"refs/heads/{branch}", head)
    return Source(store, True, head, branch)


def aim(options: Options, source: Source, proposal: Proposal | None) -> Options:
    """Options that read a commit, whose files are all at hand. What earlier steps left on disk is not audited."""
    git = source.git
    if proposal:
        head, base = _ends(source, proposal)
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
    fetch_content(git, commits)
    if _holds_its_own_canonicals(options, git, commits[0]):
        fetch_past_content(git, commits)
    return options._replace(branch=ref, store=git.folder)


def _holds_its_own_canonicals(options: Options, store: Git, commit: str) -> bool:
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


def _ends(source: Source, proposal: Proposal) -> tuple[str, str]:
    """The commit to judge, and its base."""
    git = source.git
    parents = parents_of(git, source.head)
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
