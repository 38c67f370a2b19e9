"""The errors that driftgate expects. Any other exception is a bug."""

from collections.abc import Iterable

_OR_EXCLUDE = ", or list it under `exclude` in .driftgate.yml"
REPAIR = f"repair the file{_OR_EXCLUDE}"
REDUCE = f"split or simplify the file{_OR_EXCLUDE}"  # it is sound, and passes a limit of ours
RESAVE = f"save the file as UTF-8 text{_OR_EXCLUDE}"
ALLOW = f"give this user the right to read the file{_OR_EXCLUDE}"
RELINK = f"point it at a file in this repository{_OR_EXCLUDE}"
BY_HAND = f"check the file by hand{_OR_EXCLUDE}"  # it is sound, and of a kind that we do not read


class DriftgateError(Exception):
    """The run could not be made. The message is written for the user, and the exit status is 2."""


class Unreadable(DriftgateError):
    """A file cannot be read or parsed. Inside a check, the audit turns this into an `unverified` finding."""

    def __init__(self, path: str, cause: str, line: int | None = None, *, remedy: str = REPAIR) -> None:
        super().__init__(f"{path}:{line}: {cause}" if line else f"{path}: {cause}")
        self.path = path
        self.cause = cause
        self.line = line
        self.remedy = remedy


class Unavailable(DriftgateError):
    """Something that a check needs (history, the hub, live state) is missing from this run."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}; {remedy}")
        self.cause = cause
        self.remedy = remedy


class NotApplicable(Exception):
    """The repository holds nothing that this check governs."""


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """A suffix for an error message, empty when nothing known is close."""
    import difflib

    by_folded = {name.casefold(): name for name in sorted(known)}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return f" (did you mean {by_folded[close[0]]}?)" if close else ""
