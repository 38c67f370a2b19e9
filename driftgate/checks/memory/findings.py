"""The audit's two checks."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from driftgate.checks.memory import has_memory_file
from driftgate.checks.memory.files import memory_files
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, found, unreadable
from driftgate.inputs import Repo

if TYPE_CHECKING:
    from driftgate.checks.memory.model import Result


@check(
    "memory.stale",
    level="drift",
    reads=Files("*", given=has_memory_file),
    bad={"TODO": 'MEMORY.md: - **Version:** 1.3.2\npyproject.toml: version = "1.4.0"'},
    good={"TODO": 'MEMORY.md: - **Version:** 1.4.0\npyproject.toml: version = "1.4.0"'},
)
def stale(repo: Repo) -> Iterator[Finding]:
    """A memory file records something that is no longer so.

    An agent takes its memory for fact, and builds on a version, a file or a function that has gone.

    Applies: MEMORY.md in its usual places, and a memory bank's activeContext.md and progress.md. In a working tree,
    git-ignored ones too. A commit or pull request never answers for a recorded branch, HEAD or CI result.
    """
    errors = _unreadable_files(repo, "memory.stale")
    from driftgate.checks.memory.survey import checked_claims

    results = [result for result in checked_claims(repo) if result.status != "unverifiable" or result.lacking]
    if not (results or errors):
        raise NotApplicable("no memory file makes a claim that can be checked")
    yield from errors
    yield from (as_finding(r) for r in results if r.status != "fresh" and not _is_for_refs(repo, r))


@check(
    "memory.contradiction",
    level="drift",
    reads=Files("*", given=has_memory_file),
    bad={"TODO": "MEMORY.md: - Install path: /opt/shop\nCLAUDE.md: - Install path: /usr/local/shop"},
    good={"TODO": "MEMORY.md: - Install path: /usr/local/shop\nCLAUDE.md: - Install path: /usr/local/shop"},
)
def contradiction(repo: Repo) -> Iterator[Finding]:
    """A memory file and CLAUDE.md give two values for one fact.

    An agent that reads both may follow either.

    Applies: A project with a memory file and a CLAUDE.md, which is authoritative.
    """
    errors = _unreadable_files(repo, "memory.contradiction")
    from driftgate.checks.memory.contradictions import authorities, contradictions

    if not authorities(repo):
        raise NotApplicable("there is no CLAUDE.md")
    yield from errors
    yield from map(as_finding, contradictions(repo))


def as_finding(result: "Result") -> Finding:
    claim, source = result.claim, result.source
    check, recorded = "memory.stale", f"{claim.title} is recorded as {claim.value}"
    if result.broken:
        return unreadable(check, result.broken)
    if result.status == "unverifiable":
        message = f"{recorded}, which could not be checked: {result.current}"
        return found(check, claim.place, claim.value, message, remedy=result.remedy, level="unverified")
    message = f"{recorded}, but is {result.current}"
    if claim.kind in ("function", "removed-function", "deleted", "link"):
        message = f"{claim.title} {claim.value}: {result.current}"
    if result.status == "contradiction" and source:
        check, message = "memory.contradiction", f"{recorded}, but {source.path} says {result.current}"
    return found(
        check,
        claim.place,
        f"Phase {claim.about}" if claim.kind == "phase" else claim.value,
        message,
        remedy=result.remedy,
        confidence=result.confidence,
        related=[source] if source else (),
    )


def _unreadable_files(repo: Repo, check: str) -> list[Finding]:
    documents, errors = memory_files(repo)
    if not (documents or errors):
        raise NotApplicable("there is no memory file")
    return [unreadable(check, error) for error in errors]


def _is_for_refs(repo: Repo, result: "Result") -> bool:
    """`refs.link` reports the dead links of a tracked MEMORY.md."""
    path = result.claim.place.path or ""
    return result.claim.kind == "link" and path.endswith("MEMORY.md") and path in repo.tree.entries
