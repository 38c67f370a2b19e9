"""Turns the checks' results into what stands against a tree."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from driftgate.core.check import check_of
from driftgate.core.finding import Decision, Finding, LetPass, with_ids, worst_first
from driftgate.core.report import Outcome, Suppressed, settle
from driftgate.engine.runner import Results, run_checks
from driftgate.engine.selection import known_checks
from driftgate.engine.silence import Baseline, by_baseline, by_config, read_baseline
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree


class Judgment(NamedTuple):
    checks: list[Outcome]
    findings: list[Finding]
    suppressed: list[Suppressed]
    let_pass: list[LetPass]
    tree: Tree
    baseline: Baseline


def judge(repo: Repo, check_ids: Collection[str]) -> Judgment:
    baseline = read_baseline(repo.tree)
    results = run_checks(repo, [check_id for check_id in check_ids if not check_of(check_id).runs_last])
    _run_last(repo, check_ids, results)
    findings, configured = by_config(repo, worst_first(results.findings))
    findings, accepted = _by_baseline(repo, baseline, findings)
    outcomes = _outcomes(repo, check_ids, results, findings)
    findings = worst_first(_said_once(findings))
    suppressed = [*results.inline, *configured, *accepted]
    named = with_ids([*findings, *(entry.finding for entry in suppressed)])
    suppressed = [entry._replace(finding=f) for entry, f in zip(suppressed, named[len(findings) :], strict=True)]
    return Judgment(outcomes, named[: len(findings)], suppressed, sorted(results.let_pass), repo.tree, baseline)


def _by_baseline(repo: Repo, baseline: Baseline, findings: list[Finding]) -> tuple[list[Finding], list[Suppressed]]:
    """A hook keeps those of which only the earlier tree can tell whether they are new."""
    if not repo.change.only_new:
        return by_baseline(baseline, findings, repo.tree)
    kept, accepted = by_baseline(baseline, findings, repo.tree if any(f.blocking for f in findings) else None)
    kept += [entry.finding for entry in accepted if entry.finding.baselined_at]
    return kept, [entry for entry in accepted if not entry.finding.baselined_at]


def _run_last(repo: Repo, check_ids: Collection[str], results: Results) -> None:
    """Adds the checks that ask how the others ended. To them, a silenced finding is still a failure."""
    if last := [check_id for check_id in check_ids if check_of(check_id).runs_last]:
        unsilenced = [*results.findings, *(entry.finding for entry in results.inline)]
        statuses = {outcome.id: outcome.status for outcome in _outcomes(repo, check_ids, results, unsilenced)}
        results.take(run_checks(repo, last, statuses))


def _outcomes(repo: Repo, check_ids: Collection[str], results: Results, findings: list[Finding]) -> list[Outcome]:
    unverified = [finding for finding in findings if finding.level == "unverified"]

    def outcome(check_id: str) -> Outcome:
        if check_id not in check_ids:
            return Outcome(check_id, "off")
        decision = results.decisions.get(check_id, Decision())
        if obstacles := tuple(finding for finding in unverified if finding.check == check_id):
            return Outcome(check_id, "unverified", obstacles[0].message, obstacles, decision)
        if check_id in results.inapplicable:
            return Outcome(check_id, "n/a", results.inapplicable[check_id], decision=decision)
        return Outcome(check_id, "manual" if decision.manual else "pass", decision=decision)

    return settle(map(outcome, known_checks(repo)), findings)


def _said_once(findings: Iterable[Finding]) -> Iterable[Finding]:
    """One obstacle is one finding, however many checks ran into it. Each of them still reads `unverified`."""
    seen = set()
    for finding in findings:
        obstacle = finding.path, finding.subject, finding.message
        if finding.level != "unverified":
            yield finding
        elif obstacle not in seen:
            seen.add(obstacle)
            yield finding
