"""The result of an audit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from driftgate.core.finding import Decision, Finding, LetPass

if TYPE_CHECKING:
    from driftgate.core.leads import Leads

Status = Literal["pass", "fail", "n/a", "unverified", "manual", "off"]
FailOn = Literal["defect", "drift", "never"]


class Gate(NamedTuple):
    """What fails a run."""

    fail_on: FailOn = "drift"
    require_complete: bool = False


DEFAULT_GATE = Gate()


class Outcome(NamedTuple):
    id: str
    status: Status
    reason: str = ""  # why it is n/a, or what it could not see; a check that fails may be partly blind too
    obstacles: tuple[Finding, ...] = ()  # all that it could not see, even if the report lists that under another check
    decision: Decision = Decision()


class Suppressed(NamedTuple):
    finding: Finding
    by: Literal["inline", "per-file-ignores", "exclude", "baseline", "ignore"]
    reason: str = ""  # the comment's reason, or the config's pattern


class Stamp(NamedTuple):
    time: str
    version: str
    repo: str
    ref: str | None
    commit: str | None
    hub_commit: str | None


class Repairs(NamedTuple):
    findings: dict[str, Finding]  # by id, with the edits that `driftgate fix` would make
    hashes: dict[str, str | None]  # of each edited file as git stores it; None where there is no such file


class Report(NamedTuple):
    stamp: Stamp
    checks: list[Outcome]
    findings: list[Finding]  # worst first
    suppressed: list[Suppressed]
    command: tuple[str, ...] = ("driftgate", "audit")  # the words that reproduce it, from the repository's root
    narrowed: bool = False  # the options left out checks or findings that a full run would have
    introduced: list[Finding] | None = None  # those of `findings` that are new, where a base was given
    repairs: Repairs | None = None  # only where the JSON is written
    let_pass: Sequence[LetPass] = ()  # only with `--verbose`
    leads: "Leads | None" = None  # only where the issue is written

    @property
    def verdict(self) -> Literal["operational", "not-operational"]:
        return "not-operational" if self.count("defect") else "operational"

    @property
    def complete(self) -> bool:
        return all(finding.level != "unverified" for finding in self.findings)

    def count(self, level: Literal["defect", "drift"]) -> int:
        """High-confidence findings at this level."""
        return sum(finding.blocking and finding.level == level for finding in self.findings)

    def fails(self, fail_on: FailOn, *, require_complete: bool = False) -> bool:
        failing = {"defect": self.count("defect"), "drift": self.count("defect") + self.count("drift"), "never": 0}
        return failing[fail_on] > 0 or (require_complete and not self.complete)

    def only_introduced(self) -> "Report":
        """Without the findings that the base already had. What could not be verified stays."""
        if self.introduced is None:
            return self
        new = {finding.id for finding in self.introduced}
        findings = [finding for finding in self.findings if finding.id in new or finding.level == "unverified"]
        return self._replace(findings=findings, checks=settle(self.checks, findings), narrowed=True)


def settle(outcomes: Iterable[Outcome], findings: Iterable[Finding]) -> list[Outcome]:
    """Each check's status, given the findings that remain."""
    failing = {finding.check for finding in findings if finding.level in ("defect", "drift")}

    def status(outcome: Outcome) -> Status:
        if outcome.id in failing:
            return "fail"
        if outcome.status == "fail":
            return "unverified" if outcome.reason else "manual" if outcome.decision.manual else "pass"
        return outcome.status

    settled = {outcome.id: outcome._replace(status=status(outcome)) for outcome in outcomes}
    return [_as_covered(outcome, settled) if outcome.decision.covered_by else outcome for outcome in settled.values()]


def _as_covered(outcome: Outcome, settled: Mapping[str, Outcome]) -> Outcome:
    """A declared check that built-in ones decide. Where they are off, nothing has decided it."""
    if outcome.status in ("n/a", "off") and outcome.reason != _covered_reason(outcome):
        return outcome
    statuses = {settled[check_id].status for check_id in outcome.decision.covered_by}
    order: tuple[Status, ...] = ("fail", "unverified", "off", "manual", "pass", "n/a")
    worst = next(status for status in order if status in statuses)
    if worst == "off" or (outcome.decision.manual and worst in ("pass", "n/a")):
        worst = "manual"
    return outcome._replace(status=worst, reason=_covered_reason(outcome))


def _covered_reason(outcome: Outcome) -> str:
    return f"see {', '.join(outcome.decision.covered_by)}"
