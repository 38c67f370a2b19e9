"""Which commits of the hub a change to a member brings."""

from collections.abc import Collection
from itertools import pairwise

from driftgate.core.config import LOCK_PATH
from driftgate.core.leads import Commit
from driftgate.hub.units import Unit, digest_of
from driftgate.inputs import Repo
from driftgate.project.hub_page import hub_page
from driftgate.repo.git import BlobError, Git, decode_path
from driftgate.repo.history import History

_MOST = 30


def commits_behind(repo: Repo, changed: Collection[str]) -> list[Commit]:
    """Newest first: those since the lock that touch the changed files, and the last one for each of these."""
    if (history := _hub_history(repo)) is None:
        return []
    lock, tip = repo.membership.lock, history.commit
    sources = sorted({unit.source for unit in repo.standard.units if unit.path in changed})[:_MOST]
    if lock and lock.commit and history.descends_from(lock.commit):
        paths = [*sources, *["spec", "registry"] * (LOCK_PATH in changed)]
        commits = _log(repo, history, f"{lock.commit}..{tip}", paths)
        # A file may lack a change that the lock already has.
        commits += [commit for source in sources for commit in _log(repo, history, tip, [source], 1)]
    else:
        commits = _log(repo, history, tip, sources)
    return list(dict.fromkeys(commits or _log(repo, history, tip, ["."], 1)))


def commits_lacked(repo: Repo, unit: Unit) -> list[Commit]:
    """For a verbatim copy that is behind: the latest commits that changed it, down to the revision that it equals."""
    if (history := _hub_history(repo)) is None:
        return []
    commits = _log(repo, history, history.commit, [unit.source])
    own, digests = digest_of(unit, repo.tree.read(unit.path)), []
    for commit in commits:
        try:
            digests.append(digest_of(unit, history.git.blob(f"{commit.id}:{unit.source}")))
        except BlobError:  # as where that commit deleted the file
            digests.append(None)
        if digests[-1] == own:
            break
    return [commit for commit, (after, before) in zip(commits, pairwise(digests), strict=False) if after != before]


def last_change(repo: Repo, unit: Unit) -> Commit | None:
    history = _hub_history(repo)
    return next(iter(_log(repo, history, history.commit, [unit.source], 1)), None) if history else None


def _hub_history(repo: Repo) -> History | None:
    hub = repo.membership.hub
    return hub.history if hub and not repo.membership.is_hub else None


def _log(repo: Repo, history: History, revisions: str, paths: Collection[str], most: int = _MOST) -> list[Commit]:
    options = "--no-merges", f"--max-count={most}", "--end-of-options"
    return logged(history.git, hub_page(repo), *options, revisions, "--", *paths) if paths else []


def logged(git: Git, page: str | None, *words: str) -> list[Commit]:
    """What `git log` lists for these words. `page` is the repository's web address."""
    rows = (row.partition(" ") for row in decode_path(git.run("log", "--format=%H %s", *words)).split("\n")[:-1])
    return [Commit(commit, subject, f"{page}/commit/{commit}" if page else "") for commit, _, subject in rows]
