"""Turns the audit's checks into sections, so that the modes and the audit cannot disagree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from driftgate.checks.specs.report import Item, Section, Status
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.core.lazy import memoized
from driftgate.engine.judge import judge
from driftgate.inputs import Repo


class Verdict(NamedTuple):
    findings: list[Finding]
    skipped: str = ""  # why nothing was judged

    def section(self, title: str, summary: str) -> Section:
        if self.skipped:
            return Section(title, "N/A", self.skipped)
        items = [Item(f.message, status_of(f), f.path, f.line) for f in self.findings]
        statuses = {item.status for item in items}
        status: Status = "FAIL" if "FAIL" in statuses else "UNVERIFIED" if "UNVERIFIED" in statuses else "PASS"
        return Section(title, status, summary, items)

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if status_of(finding) == "FAIL"]

    @property
    def unsound(self) -> set[str | None]:
        """The files that failed, or that could not be judged."""
        return {finding.path for finding in self.findings if status_of(finding) != "WARN"}


@memoized
def verdict_of(repo: Repo, check: str) -> Verdict:
    """The config, the baseline and inline comments apply as they do in an audit."""
    if check not in repo.config.enabled():
        return Verdict([], f"the config switches {check} off")
    judgment = judge(repo, [check])
    outcome = next(outcome for outcome in judgment.checks if outcome.id == check)
    return Verdict(judgment.findings, outcome.reason if outcome.status == "n/a" else "")


def status_of(finding: Finding) -> Status:
    """Stale context blocks no commit, but it fails a validation."""
    if finding.level == "unverified":
        return "UNVERIFIED"
    return "FAIL" if finding.blocking or finding.check == "specs.context" else "WARN"


def unread_items(errors: Iterable[Unreadable]) -> list[Item]:
    return [Item(error.cause, "UNVERIFIED", error.path) for error in errors]


def fixes(title: str, findings: Iterable[Finding], more: Sequence[Item] = ()) -> list[Section]:
    items = [*(Item(finding.remedy, path=finding.path, line=finding.line) for finding in findings), *more]
    return [Section(title, items=items)] if items else []
