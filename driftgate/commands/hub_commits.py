"""Which commits of the hub a change to a member brings."""

from collections.abc import Collection
from typing import NamedTuple

from driftgate.core.config import LOCK_PATH
from driftgate.inputs import Repo
from driftgate.project.hub_page import hub_page
from driftgate.repo.git import decode_path

_MOST = 30


class HubCommit(NamedTuple):
    id: str
    subject: str
    url: str


def commits_behind(repo: Repo, changed: Collection[str]) -> list[HubCommit]:
    """Newest first: those since the lock that touch the changed files, and the last one for each of these."""
    hub, lock = repo.membership.hub, repo.membership.lock
    history = hub.history if hub else None
    if history is None or repo.membership.is_hub:
        return []

    def log(revisions: str, paths: Collection[str], most: int) -> list[str]:
        options = "--no-merges", f"--max-count={most}", "--format=%H %s", "--end-of-options"
        return decode_path(history.git.run("log", *options, revisions, "--", *paths)).split("\n")[:-1] if paths else []

    sources = sorted({unit.source for unit in repo.standard.units if unit.path in changed})[:_MOST]
    if lock and lock.commit and history.descends_from(lock.commit):
        rows = log(
            f"{lock.commit}..{history.commit}", [*sources, *["spec", "registry"] * (LOCK_PATH in changed)], _MOST
        )
        # A file may lack a change that the lock already has.
        rows += [row for source in sources for row in log(history.commit, [source], 1)]
    else:
        rows = log(history.commit, sources, _MOST)
    page = hub_page(repo)
    commits = (row.partition(" ") for row in dict.fromkeys(rows or log(history.commit, ["."], 1)))
    return [HubCommit(commit, subject, f"{page}/commit/{commit}" if page else "") for commit, _, subject in commits]
