"""What the terminal and the hook share of an entry: its heading, and which words go with which of its places."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from driftgate.core.finding import Finding
from driftgate.reports.causes import Cause, causes

Details = tuple[str, ...]  # lines that begin with `why:`, `see:` or `fix:`


class Entry(NamedTuple):
    cause: Cause
    checks: list[str]  # the cause's, worked out once
    shared: Details  # true of every place
    runs: dict[Details, list[Finding]]  # the places, by what else there is to say of them

    @property
    def heading(self) -> str:
        return f"{self.cause.title} ({self.cause.extent})"


def entries(findings: Sequence[Finding], titles: Mapping[str, str], *, in_full: bool) -> list[Entry]:
    """`in_full` adds the rule that decided each finding, and the places related to it."""
    found = []
    for cause in map(_retitled, causes(findings, titles)):
        details = [_details(finding, in_full) for finding in cause.findings]
        shared = tuple(line for line in details[0] if all(line in own for own in details))
        runs: dict[Details, list[Finding]] = {}
        for finding, own in zip(cause.findings, details, strict=True):
            runs.setdefault(tuple(line for line in own if line not in shared), []).append(finding)
        found.append(Entry(cause, cause.checks, shared, runs))
    return found


def _retitled(cause: Cause) -> Cause:
    """A terminal has no folds, so a message that every place has is the title, however long."""
    is_one_message = len({finding.message for finding in cause.findings}) == 1
    return cause._replace(title=cause.findings[0].message) if is_one_message else cause


def _details(finding: Finding, in_full: bool) -> Details:
    why = finding.evidence + f" [{finding.rule}]" * bool(in_full and finding.evidence and finding.rule)
    related = [f"see: {p.path}{f':{p.line}' if p.line else ''}: {p.message}" for p in finding.related if in_full]
    return *[f"why: {why}"] * bool(why), *related, f"fix: {finding.remedy}"
