"""The last lines that a person reads: how to keep a finding, and a conclusion that agrees with the exit status."""

from collections.abc import Sequence
from typing import NamedTuple

from driftgate.core.check import find_check
from driftgate.core.finding import Finding
from driftgate.core.report import Gate, Report
from driftgate.reports.escape import shell
from driftgate.reports.lines import plural


class Fixable(NamedTuple):
    """What driftgate can fix by itself."""

    problems: int
    command: str  # it works when pasted where this run was started
    writes: bool = True  # otherwise it prints a patch, since the audited commit is not checked out


def conclusion(report: Report, gate: Gate, offer: Fixable | None = None) -> str:
    """It begins with "No" only where the run saw everything, and names the option that decides against the counts."""
    judged = report.only_introduced()
    noun = "problem" if report.introduced is None else "new problem"
    count = sum(finding.blocking for finding in judged.findings)
    unseen = not_checked(judged.findings)
    if unseen and gate.require_complete:
        unseen += ", which fails --require-complete"
    if count:
        allowed = "" if judged.fails(gate.fail_on) else f", allowed by --fail-on {gate.fail_on}"
        return "; ".join(filter(None, [f"{plural(count, noun)}{allowed}{offered(offer)}", unseen]))
    unproven = any(finding.level in ("defect", "drift") for finding in judged.findings)
    none = f"{'proven ' * unproven}{noun}s"
    if unseen:
        return f"Incomplete: {unseen}; the rest has no {none}"
    if not any(check.status in ("pass", "fail") for check in report.checks):
        return "Checked nothing: none of the selected checks can judge this repository"
    return f"No {none}"


def offer_by_a_hook(fixed: Sequence[Finding], since: str | None, *, has_hub: bool) -> Fixable:
    # These keep it to the hook's checks, which the config may leave off, to what is new, and away from the network.
    words = ["--select", ",".join(sorted({finding.check for finding in fixed}))]
    words += ["--since", since] if since else []
    return Fixable(len(fixed), shell(["driftgate", "fix", "--write", *words, *["--offline"] * has_hub]))


def offered(offer: Fixable | None) -> str:
    if offer is None:
        return ""
    return f" ({offer.problems} can be fixed{':' if offer.writes else '; for the patch:'} {offer.command})"


def not_checked(findings: Sequence[Finding]) -> str:
    count = sum(finding.level == "unverified" for finding in findings)
    return f"{plural(count, 'thing')} could not be checked" if count else ""


def how_to_silence(problems: Sequence[Finding]) -> str:
    """For the first that can be, in the narrowest way that reaches it. Empty if none can."""
    for finding in problems:
        check = find_check(finding.check)
        if check is None or "base" in check.needs:  # such a check judges the silencers, and they have no say over it
            continue
        way = _way_to_silence(finding, is_shared="standard" in check.needs)
        return f"If {'it' if len(problems) == 1 else 'one'} is intended, {way}"
    return ""


def _way_to_silence(finding: Finding, *, is_shared: bool) -> str:
    """A comment in a shared file would be one more difference from the hub's copy."""
    from driftgate.formats.comments import place_for_a_comment

    if not finding.path:
        return f"list {finding.check} under `ignore` in .driftgate.yml"
    directive = f"driftgate: ignore[{finding.check}] REASON"
    if finding.anchor and not finding.size and not is_shared:
        if finding.path.endswith((".md", ".mdc")):
            return f"end its line with <!-- {directive} -->"
        if place := place_for_a_comment(finding.path):
            return f"put `{directive}` in a comment {'on its line' if place == 'line-end' else 'above its line'}"
    return f"list its file and {finding.check} under `per-file-ignores` in .driftgate.yml"
