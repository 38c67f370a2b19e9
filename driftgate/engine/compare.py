"""What is new in a commit or pull request. The only place that compares before with after."""

import posixpath
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from driftgate.core.check import check_of
from driftgate.core.finding import Finding, split_known
from driftgate.engine.judge import Judgment
from driftgate.engine.runner import has_finding, run_checks
from driftgate.engine.silence import as_baseline
from driftgate.inputs import Repo


class Before(NamedTuple):
    """An earlier tree, under the new config and lock."""

    repo: Repo
    renames: Mapping[str, str]  # new path by old path


class Merge(NamedTuple):
    """The other side of a merge, and the commit where the two sides parted."""

    theirs: Before
    fork_point: Before | None


def introduced(
    after: Judgment, before: Callable[[], Before], merges: Callable[[], list[Merge]] = list
) -> list[Finding]:
    """The findings whose fingerprint's count rose. The earlier trees are read only if there is something to excuse."""
    candidates = [finding for finding in after.findings if finding.level != "unverified" and not _outside(finding)]
    if not candidates:
        return []
    earlier = before()
    candidates = [finding for finding in candidates if not _was_waived(finding, earlier.repo)]
    known = _known(earlier, candidates)
    # Accepted findings are counted too, so that they use up their share of what the earlier tree had.
    accepted = [entry.finding for entry in after.suppressed if entry.by == "baseline"]
    present = [*accepted, *candidates]
    if not split_known(present, as_baseline(known))[1]:
        return []
    renames = dict(earlier.renames)
    for merge in merges():
        renames.update(merge.theirs.renames)
        shared = _known(merge.fork_point, candidates) if merge.fork_point else []
        known += split_known(_known(merge.theirs, candidates), as_baseline(shared))[1]
    surplus = split_known(present, as_baseline(known))[1]
    if renames:
        surplus = _not_just_moved(surplus, split_known(known, as_baseline(present))[1], renames)
    return _candidates_for(surplus, candidates)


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


def _not_just_moved(surplus: list[Finding], vanished: list[Finding], renames: Mapping[str, str]) -> list[Finding]:
    """A move respells the paths that lead to a fault, and may shift a fault of several files to another of them."""
    new_names = {posixpath.basename(old): posixpath.basename(new) for old, new in renames.items()}
    spare = Counter(_key_across_moves(finding, new_names) for finding in vanished)
    left = []
    for finding in surplus:
        key = _key_across_moves(finding, new_names)
        if spare[key] > 0:
            spare[key] -= 1
        else:
            left.append(finding)
    return left


def _key_across_moves(finding: Finding, new_names: Mapping[str, str]) -> tuple[str, frozenset[str | None], str]:
    """What no move changes: the check, the files that take part, and the last part of the path at fault."""
    files = frozenset([finding.path, *(related.path for related in finding.related)])
    subject = check_of(finding.check).subject
    if subject == "arbitrary":
        return finding.check, files, ""
    if subject == "text":
        return finding.check, files, finding.subject
    path, mark, anchor = finding.subject.removeprefix("@").partition("#")
    name = posixpath.basename(path.rstrip("/"))
    return finding.check, files, new_names.get(name, name) + mark + anchor


def _was_waived(finding: Finding, earlier: Repo) -> bool:
    """Setting a repository up may take many commits, and none of them answers for what is still absent."""
    unless = check_of(finding.check).unless
    return unless is not None and has_finding(earlier, unless[0])


def _outside(finding: Finding) -> bool:
    """No commit causes or cures what is set on GitHub, or the state of the branches."""
    check = check_of(finding.check)
    return ("live" in check.needs and not check.of_the_tree) or check.of_branches


def _known(before: Before, candidates: list[Finding]) -> list[Finding]:
    """The earlier tree's findings of the same checks, at the paths that the files have now."""
    paths = {finding.path for finding in candidates if finding.path}
    paths |= {old for old, new in before.renames.items() if new in paths}
    findings = run_checks(
        before.repo.limited_to(paths), dict.fromkeys(finding.check for finding in candidates)
    ).findings
    known = [_moved(finding, before.renames) for finding in findings if finding.level != "unverified"]
    # A finding that has parts is old if each of them is, whichever finding they belonged to.
    parts = {(finding.check, finding.path, part) for finding in known for part in finding.parts}
    old = (f for f in candidates if f.parts and all((f.check, f.path, part) in parts for part in f.parts))
    return [*(finding for finding in known if not finding.parts), *old]


def _moved(finding: Finding, renames: Mapping[str, str]) -> Finding:
    related = tuple(other._replace(path=renames.get(other.path, other.path)) for other in finding.related)
    return finding._replace(path=renames.get(finding.path or "", finding.path), related=related)
