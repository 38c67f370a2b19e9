"""Where a member's commits are read: the user's checkouts, or clones that driftgate keeps up to date."""

import os

from platformdirs import user_cache_dir

from driftgate.commands.fleet.roster import Listed
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import short_digest
from driftgate.repo.clones import fetch_branches, init_clone
from driftgate.repo.git import GitError
from driftgate.repo.remote import token_in, without_credentials
from driftgate.reports.output import make_folder


def default_cache() -> str:
    return os.path.join(user_cache_dir("driftgate", appauthor=False, opinion=False), "clones")


def checkout_of(member: Listed, checkouts: str) -> str:
    for name in member.name, member.name + ".git":
        folder = os.path.join(checkouts, name)
        # Without this test, git would answer for a repository that the folder happens to lie in.
        if any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", "objects/info", "packed-refs", "refs")):
            return folder
    raise DriftgateError(f"the checkouts folder has no clone named {member.name}")


def fresh_clone(member: Listed, cache: str) -> str:
    """A fetch that fails is an error, so a copy from an earlier sweep is never audited in its place."""
    if member.url is None:
        raise DriftgateError("the registry gives it no `url`, and has no `owner`")
    shown = without_credentials(member.url)
    folder = os.path.join(cache, f"{member.name.rpartition('/')[2]}-{short_digest(shown, 8)}.git")
    make_folder(folder)
    # Repeated each time: in a damaged clone, git would fetch into whatever repository the cache lies in.
    init_clone(member.url, folder)
    try:
        fetch_branches(member.url, folder, token_in("GITHUB_TOKEN"))
    except GitError as error:
        cause = "it may be gone, or private to this token"
        raise DriftgateError(f"{shown} cannot be fetched ({cause}): {error}") from None
    return folder
