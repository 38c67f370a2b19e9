"""Judges each claim of a project's memory: those about the checkout and the plan here, the rest in `code.py`."""

import re
from collections.abc import Callable, Iterator

from driftgate.agents.files import is_private
from driftgate.checks.memory import code, may_have_memory_file
from driftgate.checks.memory.claims import PHASE, phase_status, recorded_claims
from driftgate.checks.memory.model import (
    Claim,
    Kind,
    Verdict,
    as_finding,
    fresh,
    memory_files,
    read_named,
    stale,
    unreadable_files,
    unseen,
    unverifiable,
)
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Related
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import passages
from driftgate.inputs import Repo
from driftgate.repo.branches import read_branches
from driftgate.repo.git import GitError
from driftgate.repo.history import changed_between
from driftgate.repo.live import Unseen

_OF_THE_CHECKOUT = ("branch", "head", "commit", "ci")  # any commit or checkout outdates these, so none answers for them
_NO_HISTORY = "there is no git history"
_RED = ("failure", "timed_out", "startup_failure")
_STATUS_LINE = regex(r"^[^\w\n]*+status\b.{0,60}", re.I | re.M)


@check(
    "memory.stale",
    level="drift",
    reads=Files("*", given=may_have_memory_file),
    bad={"MEMORY.md": "- Version: 1.3.2\n", "pyproject.toml": '[project]\nname = "shop"\nversion = "1.4.0"\n'},
    good={"MEMORY.md": "- Version: 1.4.0\n"},
)
def stale_claims(repo: Repo) -> Iterator[Finding]:
    """A memory file records something that is no longer so.

    An agent takes its memory for fact, and builds on a version, a file or a function that has gone.

    Applies: A project with a memory file. A hook or a pull request skips claims about a branch, a commit or CI, because
    any new commit can outdate them.
    """
    errors = unreadable_files(repo, "memory.stale")
    verdicts = [verdict for verdict in checked_claims(repo) if verdict.status != "unverifiable" or verdict.lacking]
    if not (verdicts or errors):
        raise NotApplicable("no memory file makes a claim that can be checked")
    yield from errors
    yield from (as_finding(v) for v in verdicts if v.status != "fresh" and not _is_for_refs(repo, v.claim))


def _is_for_refs(repo: Repo, claim: Claim) -> bool:
    """`refs.link` reports the dead links of a tracked MEMORY.md."""
    path = claim.place.path or ""
    return claim.kind == "link" and path.endswith("MEMORY.md") and path in repo.tree.entries


@memoized
def checked_claims(repo: Repo) -> list[Verdict]:
    verdicts = []
    failures: dict[Kind, Exception] = {}  # so that a broken source is not read again for each claim
    for claim in recorded_claims(repo):
        if claim.kind not in _CHECKERS or (repo.change.base is not None and claim.kind in _OF_THE_CHECKOUT):
            continue
        if claim.kind not in failures:
            try:
                verdicts.append(_CHECKERS[claim.kind](repo, claim))
                continue
            except (Unreadable, GitError) as error:
                failures[claim.kind] = error
        failure = failures[claim.kind]
        verdict = unseen(claim, str(failure), "repair that, or list the file under `exclude`")
        verdicts.append(verdict._replace(broken=failure) if isinstance(failure, Unreadable) else verdict)
    return verdicts


def _check_branch(repo: Repo, claim: Claim) -> Verdict:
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
def _branches(repo: Repo) -> tuple[str | None, dict[str, str]]:
    """The one that is checked out, and the tip of each."""
    history = repo.known_history
    assert history
    return None if repo.tree.commit else history.checked_out_branch(), read_branches(history.git).tips


def _check_commit(repo: Repo, claim: Claim) -> Verdict:
    history = repo.known_history
    commit = _commits(repo).get(claim.value)
    if history and commit:
        if claim.kind == "commit" or _only_memory_changed(repo, commit):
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
def _only_memory_changed(repo: Repo, since: str) -> bool:
    """A committed file cannot name the commit that holds it."""
    history = repo.known_history
    assert history
    own = {document.path for document in memory_files(repo).documents}
    return all(path in own or is_private(path) for path in changed_between(history.git, since, history.commit))


def _check_ci(repo: Repo, claim: Claim) -> Verdict:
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


@memoized
def _conclusions(repo: Repo) -> dict[str, str | None] | Unseen | None:
    if repo.lookups is None or repo.known_history is None:
        return None
    return repo.lookups.workflow_conclusions(repo.known_history.commit)


def _check_phase(repo: Repo, claim: Claim) -> Verdict:
    plan = _plan(repo)
    if plan is None:
        return unverifiable(claim, "there is no PLAN.md")
    entries = _planned(plan).get(claim.about, [])
    if len(entries) != 1:
        return unverifiable(claim, f"{plan.path} gives no single status for it")
    status, line = entries[0]
    return fresh(claim) if status == claim.value else stale(claim, status, source=Related(plan.path, line, status))


@memoized
def _plan(repo: Repo) -> Document | None:
    pointer = read_named(repo, ".rdf/active-plan")
    active = read_named(repo, pointer.text.strip()) if pointer and pointer.text.strip() else None
    return active or read_named(repo, "PLAN.md")


@memoized
def _planned(plan: Document) -> dict[str, list[tuple[str, int]]]:
    """Each phase's status and its line, from its heading or the first `Status:` line directly under it."""
    phases: dict[str, list[tuple[str, int]]] = {}
    number = None
    for passage in passages(plan):
        text = passage.source(plan)
        if passage.kind == "heading":
            match = PHASE.match(text.lstrip("#* "))
            number, status, offset = match and match[1], phase_status(text), 0
        elif passage.kind == "prose" and (line := _STATUS_LINE.search(text)):
            status, offset = phase_status(line[0]), line.start()
        else:
            continue
        if number and status:
            phases.setdefault(number, []).append((status, plan.line_at(passage.start + offset)))
            number = None
    return phases


_CHECKERS: dict[Kind, Callable[[Repo, Claim], Verdict]] = {
    "version": code.check_version,
    "branch": _check_branch,
    "head": _check_commit,
    "commit": _check_commit,
    "ci": _check_ci,
    "tests": code.check_tests,
    "phase": _check_phase,
    "function": code.check_function,
    "removed-function": code.check_removed_function,
    "deleted": code.check_deleted,
    "renamed": code.check_renamed,
    "link": code.check_link,
}
