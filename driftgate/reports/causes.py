"""Groups findings by what caused them, so that a person reads of each cause once.

A finding's cause is the commit that broke it, where history names one, and otherwise its check.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from driftgate.core.check import Level, find_check
from driftgate.core.finding import LEVELS, THIS_CHANGE, Finding, worst_first
from driftgate.core.report import Outcome
from driftgate.core.wording import listing, shortened
from driftgate.reports.lines import location, plural

_MAX_TITLE = 110
_MAX_SUBJECT = 40


class Cause(NamedTuple):
    title: str  # one line of plain text, perhaps with code spans
    findings: list[Finding]  # worst first

    @property
    def level(self) -> Level:
        return self.findings[0].level

    @property
    def commit(self) -> str:
        """Empty if there is none, or it is not made yet."""
        return self.findings[0].broken_by.removeprefix(THIS_CHANGE)

    @property
    def checks(self) -> list[str]:
        return sorted({finding.check for finding in self.findings})

    @property
    def extent(self) -> str:
        """`README.md:3`, `16 places in README.md` or `9 places in 4 files`."""
        paths = {finding.path for finding in self.findings}
        if len(self.findings) == 1:
            return location(self.findings[0])
        if None in paths:
            return plural(len(self.findings), "finding")
        if len(paths) == len(self.findings):
            return plural(len(paths), "file")
        return f"{len(self.findings)} places in {plural(len(paths), 'file') if len(paths) > 1 else paths.pop()}"


def causes(findings: Iterable[Finding], titles: Mapping[str, str] | None = None) -> list[Cause]:
    """Worst first, and then the widest. `titles` are those of declared checks, by id."""
    groups: dict[tuple[bool, str], list[Finding]] = {}
    for finding in worst_first(findings):
        groups.setdefault((finding.blocking, _cause_of(finding)), []).append(finding)
    found = [Cause(shortened(_title(own, titles or {}), _MAX_TITLE), own) for own in groups.values()]
    return sorted(found, key=lambda c: (not c.findings[0].blocking, LEVELS.index(c.level), -len(c.findings)))


def _cause_of(finding: Finding) -> str:
    """The change in hand is behind all that is new, so there a cause is one thing that it does."""
    if finding.broken_by == THIS_CHANGE:
        return THIS_CHANGE + finding.evidence.rpartition(THIS_CHANGE)[2]
    return finding.broken_by or finding.check


def declared_titles(checks: Iterable[Outcome]) -> dict[str, str]:
    return {check.id: check.decision.title for check in checks if check.decision.title}


def title_of_check(check_id: str, titles: Mapping[str, str]) -> str:
    if check_id in titles:  # a declared title says what should hold
        return f"Not met: {titles[check_id]}"
    check = find_check(check_id)
    return check.title if check else check_id


def _title(findings: list[Finding], titles: Mapping[str, str]) -> str:
    first = findings[0]
    says_this_file = len(findings) > 1 and first.path and not first.subject
    speaks_for_all = all(finding.message == first.message for finding in findings) and not says_this_file
    if speaks_for_all and first.check not in titles and len(first.message) <= _MAX_TITLE:
        return first.message
    if first.level == "unverified":  # a check's title names a fault, and this one has found none
        return "some of what it needs could not be seen"
    if first.broken_by:
        subjects = list(dict.fromkeys(shortened(finding.subject, _MAX_SUBJECT) for finding in findings))
        if len(subjects) == 1:  # each check words it in its own way
            return min((finding.message for finding in findings), key=len)
        return f"{' and '.join(subjects) if len(subjects) == 2 else listing(subjects, 1)} went stale"
    return title_of_check(first.check, titles)
