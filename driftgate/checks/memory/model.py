"""A claim, and what became of checking it."""

from typing import Literal, NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Confidence, Place, Related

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


class Result(NamedTuple):
    claim: Claim
    status: Status
    current: str = ""  # what is so now, what the other side says, or why that cannot be told
    remedy: str = ""
    confidence: Confidence = "high"
    source: Related | None = None  # where `current` was read
    lacking: bool = False  # the run lacked something that would have decided it
    broken: Unreadable | None = None  # the file that would have, if that is what it lacked


def fresh(claim: Claim) -> Result:
    return Result(claim, "fresh", claim.value)


def stale(claim: Claim, current: str, *, proven: bool = True, source: Related | None = None) -> Result:
    remedy = "correct it, or move it under a dated heading if it is history"
    return Result(claim, "stale", current, remedy, "high" if proven else "medium", source)


def unverifiable(claim: Claim, reason: str) -> Result:
    return Result(claim, "unverifiable", reason)


def unseen(claim: Claim, reason: str, remedy: str) -> Result:
    return Result(claim, "unverifiable", reason, remedy, lacking=True)
