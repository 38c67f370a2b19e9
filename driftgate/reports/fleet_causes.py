"""The causes in a sweep: those of one member, and those that several share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing, shortened
from driftgate.reports.causes import Cause, causes
from driftgate.reports.fleet import Data, Sweep, fingerprint_of, problems_of
from driftgate.reports.lines import location

_Miss = tuple[str, str, str]

_MAX_PLACE = 60
_MAX_PLACES = 2


class SharedCause(NamedTuple):
    title: str
    members: Sequence[str]  # by name
    places: Sequence[str]  # files or settings, the most widely shared first

    @property
    def where(self) -> str:
        """With code spans."""
        shown = (shortened(place, _MAX_PLACE).replace("`", "") for place in self.places)
        return listing([f"`{place}`" for place in shown], _MAX_PLACES)


def member_causes(entry: Data) -> list[Cause]:
    """Of its proven problems, worst first."""
    return causes(map(_finding, problems_of(entry)), _declared_titles(entry))


def place_of(cause: Cause) -> str:
    """`README.md:3`, `a.md, b.md` or `a.md and 7 more files`. Empty for live state."""
    if len(cause.findings) == 1:
        return location(cause.findings[0])
    paths = list(dict.fromkeys(finding.path for finding in cause.findings if finding.path))
    return f"{paths[0]} and {len(paths) - 1} more files" if paths[2:] else ", ".join(paths)


def shared_causes(sweep: Sweep) -> list[SharedCause]:
    """For each check, the misses that are the same in two or more members. The widest come first."""
    members: dict[_Miss, dict[str, None]] = defaultdict(dict)
    wordings: dict[_Miss, dict[str, Finding]] = defaultdict(dict)
    titles: dict[str, str] = {}
    for entry in sweep.entries():
        titles |= _declared_titles(entry)
        for row in filter(sweep.may_be_shared, problems_of(entry)):
            miss = fingerprint_of(row)
            members[miss][entry["name"]] = None
            if len(wordings[miss]) < 2:  # enough to tell that no one message speaks for all
                wordings[miss][row["message"]] = _finding(row)._replace(broken_by="")  # a commit is one member's
    shared = []
    for cause in causes((f for miss in members if len(members[miss]) > 1 for f in wordings[miss].values()), titles):
        misses = [(finding.check, finding.path or "", finding.subject) for finding in cause.findings]
        misses.sort(key=lambda miss: -len(members[miss]))
        names = sorted({name for miss in misses for name in members[miss]}, key=str.casefold)
        places = dict.fromkeys(path or subject for _, path, subject in misses if path or subject)
        shared.append(SharedCause(cause.title, names, list(places)))
    return sorted(shared, key=lambda cause: -len(cause.members))


def _finding(row: Data) -> Finding:
    """As much of it as a cause needs. An earlier release's shard has no `broken_by`."""
    about = row["check"], Place(row["path"], row["line"]), row["subject"], row["message"]
    return found(*about, remedy=row["remedy"], level=row["level"], broken_by=row.get("broken_by", ""))


def _declared_titles(entry: Data) -> dict[str, str]:
    return {check["id"]: check["title"] for check in entry.get("report", {}).get("checks", ()) if "title" in check}
