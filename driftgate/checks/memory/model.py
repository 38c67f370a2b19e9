"""A project's memory files, a claim in one, and the verdict on that claim."""

from typing import Literal, NamedTuple

from driftgate.agents.files import MEMORY_FILES, as_instructions
from driftgate.core.errors import RELINK, NotApplicable, Unreadable
from driftgate.core.finding import Confidence, Finding, Place, Related, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.disk import named_document

Kind = Literal[
    "version",
    "branch",
    "head",
    "commit",
    "tests",
    "ci",
    "phase",
    "function",
    "removed-function",
    "deleted",
    "renamed",
    "link",
    "library",
    "reference",
    "fact",
    "file",
]
Status = Literal["fresh", "stale", "contradiction", "unverifiable"]


class MemoryFiles(NamedTuple):
    documents: list[Document]  # each real file once
    unreadable: list[Unreadable]


def read_named(repo: Repo, path: str) -> Document | None:
    """A page that is to be parsed."""
    document = named_file(repo, path)
    return document and as_instructions(document)


def named_file(repo: Repo, path: str) -> Document | None:
    """A git-ignored file too, unless a change is being judged: such a file is no part of one."""
    if repo.change.base is not None and not repo.tree.is_file(path):
        return None
    return named_document(repo.tree, path)


@memoized
def memory_files(repo: Repo) -> MemoryFiles:
    documents, errors = {}, []
    for name in MEMORY_FILES:
        try:
            document = read_named(repo, name)
            if document is None and name in repo.tree.entries and repo.change.base is None:
                raise Unreadable(name, "it links to no file in this repository", remedy=RELINK)
        except Unreadable as error:
            errors += [] if repo.excluded(name) else [error]
            continue
        if document and not repo.excluded(document.path):
            documents[document.path] = document
    return MemoryFiles(list(documents.values()), errors)


def unreadable_files(repo: Repo, check: str) -> list[Finding]:
    """Raises `NotApplicable` where there is no memory file at all."""
    documents, errors = memory_files(repo)
    if not (documents or errors):
        raise NotApplicable("there is no memory file")
    return [unreadable(check, error) for error in errors]


class Claim(NamedTuple):
    """It holds matched values only, never the line that they came from."""

    kind: Kind
    place: Place
    value: str
    about: str = ""  # a phase's number, a rename's old name, a library's name or a fact's label
    sure: bool = True  # False where it may speak of something other than the project as a whole

    @property
    def title(self) -> str:
        titles = {
            "head": "HEAD",
            "ci": "CI",
            "phase": f"Phase {self.about}",
            "renamed": f"New name of {self.about}",
            "library": f"Version of {self.about}",
            "fact": self.about.capitalize(),
        }
        return titles.get(self.kind, self.kind.replace("-", " ").capitalize())


class Verdict(NamedTuple):
    claim: Claim
    status: Status
    current: str = ""  # what is so now, what the other side says, or why that cannot be told
    remedy: str = ""
    confidence: Confidence = "high"
    source: Related | None = None  # where `current` was read
    lacking: bool = False  # the run lacked something that would have decided it
    broken: Unreadable | None = None  # the file that would have, if that is what it lacked


def fresh(claim: Claim) -> Verdict:
    return Verdict(claim, "fresh", claim.value)


def stale(claim: Claim, current: str, *, proven: bool = True, source: Related | None = None) -> Verdict:
    remedy = "correct it, or move it under a dated heading if it is history"
    return Verdict(claim, "stale", current, remedy, "high" if proven else "medium", source)


def unverifiable(claim: Claim, reason: str) -> Verdict:
    return Verdict(claim, "unverifiable", reason)


def unseen(claim: Claim, reason: str, remedy: str) -> Verdict:
    """Unverifiable in this run only, which leaves an audit incomplete."""
    return Verdict(claim, "unverifiable", reason, remedy, lacking=True)


def as_finding(verdict: Verdict) -> Finding:
    claim, source = verdict.claim, verdict.source
    check, recorded = "memory.stale", f"{claim.title} is recorded as {claim.value}"
    if verdict.broken:
        return unreadable(check, verdict.broken)
    if verdict.status == "unverifiable":
        message = f"{recorded}, which could not be checked: {verdict.current}"
        return found(check, claim.place, claim.value, message, remedy=verdict.remedy, level="unverified")
    message = f"{recorded}, but is {verdict.current}"
    if claim.kind in ("function", "removed-function", "deleted", "link"):
        message = f"{claim.title} {claim.value}: {verdict.current}"
    if verdict.status == "contradiction" and source:
        check, message = "memory.contradiction", f"{recorded}, but {source.path} says {verdict.current}"
    return found(
        check,
        claim.place,
        f"Phase {claim.about}" if claim.kind == "phase" else claim.value,
        message,
        remedy=verdict.remedy,
        confidence=verdict.confidence,
        related=[source] if source else (),
    )
