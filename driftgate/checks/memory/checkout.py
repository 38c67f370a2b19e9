"""Claims about the checkout: its branch, its commits, and how CI ended."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from driftgate.agents.files import is_private
from driftgate.checks.memory.claims import claims_in
from driftgate.checks.memory.files import judges_a_change, memory_files
from driftgate.checks.memory.model import Claim, Result, fresh, stale, unseen, unverifiable
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.repo.branches import read_branches
from driftgate.repo.history import changed_between
from driftgate.repo.live import Unseen

_NO_HISTORY = "there is no git history"
_RED = ("failure", "timed_out", "startup_failure")


class _Branches(NamedTuple):
    current: str | None
    tips: dict[str, str]


def recorded_claims(repo: Repo) -> list[Claim]:
    return [claim for document in memory_files(repo).documents for claim in claims_in(document)]


def check_branch(repo: Repo, claim: Claim) -> Result:
    if repo.known_history is None:
        return unverifiable(claim, _NO_HISTORY)
    current, tips = _branches(repo)
    if claim.value == current or (current is None and tips.get(claim.value) == repo.known_history.commit):
        return fresh(claim)
    if current is None:
        return unverifiable(claim, "no branch is checked out")
    if not claim.sure:
        return unverifiable(claim, "it may be the branch of other work")
    # A committed file goes along to every new branch, through no fault of its own.
    carried_along = claim.value in tips and claim.place.path in repo.tree.entries
    return stale(claim, current, proven=not carried_along)


@memoized
def _branches(repo: Repo) -> _Branches:
    history = repo.known_history
    assert history
    return _Branches(None if repo.tree.commit else history.checked_out_branch(), read_branches(history.git).tips)


def check_commit(repo: Repo, claim: Claim) -> Result:
    history = repo.known_history
    commit = _commits(repo).get(claim.value)
    if history and commit:
        if claim.kind == "commit" or _only_memory_changed(repo)(commit):
            return fresh(claim)
        return stale(claim, history.commit[: len(claim.value)])
    # Long hex that git does not know may be a key, so it is not repeated in full.
    claim = claim._replace(value=claim.value if len(claim.value) <= 12 else claim.value[:7] + "...")
    if history is None:
        return unverifiable(claim, _NO_HISTORY)
    if not history.complete:
        return unseen(claim, "this shallow clone does not hold it", "run `git fetch --unshallow`")
    return unverifiable(claim, "this clone does not hold it; it may have been squashed")


@memoized
def _commits(repo: Repo) -> dict[str, str]:
    hashes = [claim.value for claim in recorded_claims(repo) if claim.kind in ("commit", "head")]
    return repo.known_history.commits_named(hashes) if repo.known_history else {}


@memoized
def _only_memory_changed(repo: Repo) -> Callable[[str], bool]:
    """A committed file cannot name the commit that holds it."""
    history = repo.known_history
    assert history
    own = {document.path for document in memory_files(repo).documents}

    @cache
    def since(commit: str) -> bool:
        return all(path in own or is_private(path) for path in changed_between(history.git, commit, history.commit))

    return since


@memoized
def _conclusions(repo: Repo) -> dict[str, str | None] | Unseen | None:
    if repo.lookups is None or repo.known_history is None or judges_a_change(repo):
        return None
    return repo.lookups.workflow_conclusions(repo.known_history.commit)


def check_ci(repo: Repo, claim: Claim) -> Result:
    conclusions = _conclusions(repo)
    if repo.known_history is None:
        return unverifiable(claim, _NO_HISTORY)
    if conclusions is None:
        return unseen(claim, "workflow runs were not read", "pass `--live`")
    if isinstance(conclusions, Unseen):
        return unseen(claim, conclusions.reason, conclusions.remedy)
    if red := sorted(name for name, conclusion in conclusions.items() if conclusion in _RED):
        return stale(claim, f"failing ({', '.join(red)})")
    if "success" in conclusions.values() and set(conclusions.values()) <= {"success", "skipped", "neutral"}:
        return fresh(claim)
    return unverifiable(claim, "GitHub has no finished set of workflow runs for this commit")
