"""What is new in a commit or pull request. The only place that compares before with after."""

from collections import Counter
from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from driftgate.core.check import check_of
from driftgate.core.config import BASELINE_PATH
from driftgate.core.finding import Finding, Fingerprint, worst_first
from driftgate.engine.judge import Judgment
from driftgate.engine.runner import has_finding, run_checks
from driftgate.engine.silence import by_baseline, surplus_of
from driftgate.inputs import Repo


class Before(NamedTuple):
    """An earlier tree, under the new config and lock."""

    repo: Repo
    renames: Mapping[str, str]  # new path by old path
    set_aside: Set[str] = frozenset()  # files whose faults excuse nothing


class Merge(NamedTuple):
    """The other side of a merge, and the commit where the two sides parted."""

    theirs: Before
    fork_point: Before | None
    replaced: bool = False  # a push overwrites it, so all its faults are old, and not only those that it brought


class _Known(NamedTuple):
    """Old faults, at the places that they have now."""

    findings: list[Finding]
    unaccepted: list[Finding]  # those that the baseline did not accept where they were
    sizes: Counter[Fingerprint]
    renames: Mapping[str, str]

    def merged(self, theirs: "_Known", shared: "_Known", *, replaced: bool) -> "_Known":
        findings = self.findings + surplus_of(theirs.findings, shared.findings)
        sizes = self.sizes + (theirs.sizes - shared.sizes)
        if replaced:
            findings, sizes = findings + surplus_of(theirs.findings, findings), sizes | theirs.sizes
        return _Known(findings, self.unaccepted + theirs.unaccepted, sizes, {**self.renames, **theirs.renames})


def introduced(
    after: Judgment, before: Callable[[], Before], merges: Callable[[], list[Merge]] = list
) -> list[Finding]:
    """The findings whose count or size rose. The earlier trees are read only if there is something to excuse."""
    baselined = [entry.finding for entry in after.suppressed if entry.by == "baseline"]
    due = [*after.findings, *(finding for finding in baselined if finding.baselined_at)]
    candidates = [finding for finding in due if finding.level != "unverified" and not _outside(finding)]
    if not candidates:
        return []
    earlier = before()
    candidates = worst_first(finding for finding in candidates if not _was_waived(finding, earlier.repo))
    # Accepted findings are counted too, so that they use up their share of what the earlier tree had.
    checks = {finding.check for finding in candidates}
    present = [*(finding for finding in baselined if finding.check in checks and not finding.baselined_at), *candidates]

    def known_in(tree: Before | None) -> _Known:
        return _known(tree, after, candidates, present) if tree else _Known([], [], Counter(), {})

    known = known_in(earlier)
    if not (new := _new(candidates, present, known)):
        return []
    sides = merges()
    for merge in sides:
        known = known.merged(known_in(merge.theirs), known_in(merge.fork_point), replaced=merge.replaced)
    return _new(candidates, present, known) if sides else new


def _new(candidates: list[Finding], present: list[Finding], known: _Known) -> list[Finding]:
    new = {f.id: f for f in _candidates_for(_unexplained(present, known.findings, known.renames), candidates)}
    causes = {(finding.check, finding.subject) for finding in new.values()}
    # An old fault that has slipped out of the baseline would fail the next audit, so the change hears of it first.
    standing = [finding for finding in candidates if finding.blocking and not finding.baselined_at]
    for finding in _unexplained(standing, known.unaccepted, known.renames):
        if (finding.check, finding.subject) not in causes:
            remedy = f"run `driftgate baseline` to accept it where it is now, or {finding.remedy}"
            new[finding.id] = _saying(finding, "it is old, and the baseline cannot follow it")._replace(remedy=remedy)
    for finding in candidates:
        if finding.id not in new and 0 < known.sizes[finding.fingerprint] < finding.size:
            new[finding.id] = _saying(finding, "this change makes it worse")
    return [new[finding.id] for finding in candidates if finding.id in new]


def _saying(finding: Finding, why: str) -> Finding:
    return finding._replace(evidence="; ".join(filter(None, [why, finding.evidence])))


def _unexplained(findings: list[Finding], known: list[Finding], renames: Mapping[str, str]) -> list[Finding]:
    surplus = surplus_of(findings, known)
    if not (surplus and renames):
        return surplus
    from driftgate.engine.moves import not_just_respelled

    return not_just_respelled(surplus, surplus_of(known, findings), renames)


def _candidates_for(surplus: list[Finding], candidates: list[Finding]) -> list[Finding]:
    """Where the surplus fell on an accepted finding, a candidate with its fingerprint is reported in its place."""
    due = Counter(finding.fingerprint for finding in surplus)
    exact = {finding.id for finding in surplus}
    new = set()
    for finding in sorted(candidates, key=lambda finding: finding.id not in exact):
        if due[finding.fingerprint] > 0:
            due[finding.fingerprint] -= 1
            new.add(finding.id)
    return [finding for finding in candidates if finding.id in new]


def _was_waived(finding: Finding, earlier: Repo) -> bool:
    """Setting a repository up may take many commits, and none of them answers for what is still absent."""
    unless = check_of(finding.check).unless
    return unless is not None and has_finding(earlier, unless[0])


def _outside(finding: Finding) -> bool:
    """No commit causes or cures what is set on GitHub, or the state of the branches."""
    check = check_of(finding.check)
    return ("live" in check.needs and not check.of_the_tree) or check.of_branches


def _known(before: Before, after: Judgment, candidates: list[Finding], present: list[Finding]) -> _Known:
    """The earlier tree's findings of the same checks, in the same files and those that their text came from."""
    from driftgate.engine.moves import at_present_places, sources_of
    from driftgate.repo.edits import Edits

    repo = before.repo
    edits = Edits(repo.tree, after.tree, before.renames)
    paths = {finding.path for finding in candidates if finding.path}
    paths |= {old for old, new in before.renames.items() if new in paths}
    paths |= sources_of(candidates, edits, repo.known_history.git if repo.known_history else None)
    findings = run_checks(repo.limited_to(paths), dict.fromkeys(finding.check for finding in candidates)).findings
    findings = [f for f in worst_first(findings) if f.level != "unverified" and before.set_aside.isdisjoint(f.files)]
    unaccepted, accepted = by_baseline(after.baseline, findings, repo.tree)
    marked = (entry.finding._replace(baselined_at=entry.finding.path or BASELINE_PATH) for entry in accepted)
    known = at_present_places([*unaccepted, *marked], present, edits)
    # A finding that has parts is old if each of them is, whichever finding they belonged to.
    parts = {(finding.check, finding.path, part) for finding in known for part in finding.parts}
    old = [f for f in candidates if f.parts and all((f.check, f.path, part) in parts for part in f.parts)]
    known = [*(finding for finding in known if not finding.parts), *old]
    sizes = Counter({finding.fingerprint: finding.size for finding in known})
    return _Known(known, [finding for finding in known if not finding.baselined_at], sizes, before.renames)
