"""Gives each finding the edits that mend it and says whether they are safe, for now or for a saved report."""

import hashlib
from collections.abc import Callable, Iterable

from driftgate.agents.files import CONSTITUTION, role_of
from driftgate.core.check import definition_of, find_check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Edit, Finding
from driftgate.core.lazy import memoized
from driftgate.core.report import Repairs, Report
from driftgate.engine.audit import Audit, opened_audit
from driftgate.engine.policy import Options
from driftgate.engine.private import holds_secrets, withheld
from driftgate.fix.moves import with_moves
from driftgate.inputs import Repo
from driftgate.repo.tree import is_inside


def with_repairs(repo: Repo, findings: Iterable[Finding]) -> list[Finding]:
    findings = _with_edits_on_demand(repo, list(findings))
    findings = [within_bounds(repo, finding) for finding in with_moves(repo, findings)]
    return [finding._replace(safe=_is_safe(repo, finding)) for finding in findings]


def is_constitution(path: str) -> bool:
    role = role_of(path)
    return role is not None and role.kind == "constitution"


def is_safe_check(check_id: str) -> bool:
    check = find_check(check_id)
    return check is not None and check.safe


def _with_edits_on_demand(repo: Repo, findings: list[Finding]) -> list[Finding]:
    due: dict[Callable[[Repo, list[Finding]], list[Finding]], list[int]] = {}
    for place, finding in enumerate(findings):
        if finding.blocking and (repair := definition_of(finding.check).repair):
            due.setdefault(repair, []).append(place)
    for repair, places in due.items():
        for place, repaired in zip(places, repair(repo, [findings[place] for place in places]), strict=True):
            findings[place] = repaired
    return findings


def within_bounds(repo: Repo, finding: Finding) -> Finding:
    check = find_check(finding.check)
    from_the_hub = check is not None and "standard" in check.needs
    for edit in finding.edits:
        if reason := why_barred(repo, edit, from_the_hub):
            return finding._replace(edits=(), no_fix=reason)
    return finding


def why_barred(repo: Repo, edit: Edit, from_the_hub: bool = False) -> str:
    """Why an edit must not be made."""
    if edit.path in constitutions(repo):
        return "the constitution is never rewritten"
    if not is_inside(edit.path):
        return f"{edit.path} is not a place in the working tree"
    if edit.path in repo.tree.entries and holds_secrets(repo, edit.path):
        return "a diff would print the lines of a memory file, which may hold secrets"
    if edit.action == "write" and edit.path not in repo.tree.entries:
        if repo.gitignore.ignores(edit.path):
            return f"git would ignore {edit.path}"
        if repo.tree.is_folder(edit.path) or any(map(repo.tree.is_file, _parents(edit.path))):
            return f"something else stands where {edit.path} belongs"
    lines = range(edit.start_line, edit.end_line + 1)
    if not from_the_hub and not _verbatim_lines(repo).get(edit.path, set()).isdisjoint(lines):
        return "the hub owns this text"
    return ""


def _parents(path: str) -> list[str]:
    return [path[:index] for index, character in enumerate(path) if character == "/"]


@memoized
def constitutions(repo: Repo) -> set[str]:
    """A link's target is the constitution too."""
    names = [path for path in repo.tree.named("constitution.md") if is_constitution(path)]
    return {*names, *filter(None, map(repo.tree.real_file, names)), CONSTITUTION}


@memoized
def _verbatim_lines(repo: Repo) -> dict[str, set[int]]:
    if not (repo.membership.hub or repo.membership.lock):
        return {}
    from driftgate.hub.units import span_of

    lines: dict[str, set[int]] = {}
    for unit in repo.standard.units:
        path = repo.tree.real_file(unit.path)
        if not unit.digest or path is None or (repo.membership.is_hub and path == unit.source):
            continue
        try:
            document = repo.tree.document(path)
            span = span_of(unit, document) if unit.name else (0, len(document.text))
        except Unreadable:
            continue
        if span:
            lines.setdefault(path, set()).update(range(document.line_at(span[0]), document.line_at(span[1]) + 1))
    return lines


def _is_safe(repo: Repo, finding: Finding) -> bool:
    if not (finding.edits and finding.blocking and is_safe_check(finding.check)):
        return False
    is_safe = definition_of(finding.check).is_safe
    return is_safe is None or is_safe(repo, finding)


def audit_with_repairs(options: Options) -> Report:
    with opened_audit(options) as audit:
        return with_saved_repairs(audit)


def with_saved_repairs(audit: Audit) -> Report:
    """For the JSON, which `driftgate fix --report` reads."""
    _, repo, report = audit
    repairs = Repairs({}, {})
    for finding in with_repairs(repo, report.findings):
        if finding.edits and not withheld(repo, finding).edits:
            finding = _without_edits(finding, "it changes a memory file, whose lines no report holds")
        try:
            for path in {edit.path for edit in finding.edits} - repairs.hashes.keys():
                exists = path in repo.tree.entries
                repairs.hashes[path] = hashlib.sha256(repo.tree.stored(path)).hexdigest() if exists else None
        except Unreadable as error:
            finding = _without_edits(finding, str(error))
        repairs.findings[finding.id] = finding
    return report._replace(repairs=repairs)


def _without_edits(finding: Finding, reason: str) -> Finding:
    return finding._replace(edits=(), safe=False, no_fix=reason)
