"""Where a member's commits are read: the user's checkouts, or clones that driftgate keeps up to date."""

import os
import sys

from driftgate.commands.fleet.roster import Listed
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import short_digest
from driftgate.repo.git import Git, GitError
from driftgate.repo.remote import online_git, token_in, without_credentials
from driftgate.reports.output import make_folder


def default_cache() -> str:
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    else:
        base = os.environ.get("XDG_CACHE_HOME") or ("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    return os.path.join(os.path.expanduser(base), "driftgate", "clones")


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
    _prepare(folder, shown)
    git = online_git(folder, token_in("GITHUB_TOKEN"), member.url)
    try:
        git.run("fetch", "--quiet", "--prune", "--no-tags", "--", shown, "+refs/heads/*:refs/remotes/origin/*")
    except GitError as error:
        cause = "it may be gone, or private to this token"
        raise DriftgateError(without_credentials(f"{shown} cannot be fetched ({cause}): {error}")) from None
    return folder


def _prepare(folder: str, url: str) -> None:
    """Repeated each time: in a damaged clone, git would fetch into whatever repository the cache lies in."""
    git = Git(folder)
    git.run("init", "--quiet", "--bare", "--template=")
    git.run("config", "--", "remote.origin.url", url)
    git.run("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
