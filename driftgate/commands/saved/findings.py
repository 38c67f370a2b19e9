"""The findings of a saved report. A report is untrusted, and one fault in it refuses the whole run."""

import contextlib
import hashlib
import os
from pathlib import Path

from driftgate.commands.saved.format import Data, edit_of, read_report
from driftgate.commands.saved.memorylint import memorylint_finding, with_whole_rules
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import Destination, Edit, Finding, Place, Related, found
from driftgate.fix.moves import CONSTITUTION_BY_HAND, with_moves
from driftgate.fix.repairs import constitutions, is_constitution, is_safe_check, within_bounds
from driftgate.fix.splices import splice_of
from driftgate.inputs import Repo
from driftgate.repo.tree import is_inside


def saved_findings(path: str, repo: Repo, root: str) -> list[Finding]:
    """From driftgate's JSON or MemoryLint's report. Raises `DriftgateError` unless all of it still holds."""
    data, is_memorylint = read_report(path)
    try:
        hashes = {source["path"]: source.get("sha256") for source in data.get("source_metadata", ())}
        for source, digest in hashes.items():
            _require_unchanged(repo, root, source, digest)
        hashed = {*hashes, *map(repo.tree.follow, hashes)}
        findings = []
        for row in data["findings"]:
            finding = memorylint_finding(row) if is_memorylint else _own_finding(row)
            edits = tuple(_checked(repo, edit, hashed) for edit in finding.edits)
            findings.append(_with_checked_move(repo, finding._replace(edits=edits), hashed))
    except Unreadable as error:
        raise DriftgateError(f"{path} was not applied: {error}") from None
    if is_memorylint:
        findings = with_moves(repo, [with_whole_rules(repo, finding) for finding in findings])
    findings = [within_bounds(repo, finding) for finding in findings]
    return [finding._replace(safe=finding.safe and bool(finding.edits)) for finding in findings]


def _own_finding(row: Data) -> Finding:
    finding = found(
        row["check"],
        Place(row.get("path"), row.get("line"), row.get("column"), row.get("end_line")),
        row.get("subject", ""),
        row.get("message", ""),
        remedy=row.get("remedy", ""),
        level=row["level"],
        confidence=row["confidence"],
        related=[Related(place["path"], place.get("line"), place["message"]) for place in row.get("related", ())],
        edits=map(edit_of, row.get("edits", ())),
    )
    where = row.get("destination")
    destination = Destination(**{key: where[key] for key in Destination._fields if key in where}) if where else None
    safe = row.get("safe", False) and finding.blocking and is_safe_check(finding.check)
    return finding._replace(id=row["id"], safe=safe, no_fix=row.get("no_fix", ""), destination=destination)


def _require_unchanged(repo: Repo, root: str, path: str, digest: str | None) -> None:
    """MemoryLint hashes a file as it lies on disk, and driftgate as git stores it."""
    location = os.path.join(root, _real_path(repo, path))
    if digest is None:
        if path in repo.tree.entries or os.path.lexists(location):
            raise Unreadable(path, "it has been created since the report was made; audit again")
        return
    forms = [repo.tree.stored(path)] if path in repo.tree.entries else []
    if repo.tree.is_file(path):
        forms.append(repo.tree.read(path))
    on_disk = Path(location).resolve()  # git may ignore it, and so know nothing of its links
    if repo.tree.commit is None and on_disk.is_relative_to(Path(root).resolve()) and on_disk.is_file():
        with contextlib.suppress(OSError):
            forms.append(on_disk.read_bytes())
    if all(hashlib.sha256(form).hexdigest() != digest.lower() for form in forms):
        raise Unreadable(path, f"it has {'changed' if forms else 'gone'} since the report was made; audit again")


def _real_path(repo: Repo, path: str) -> str:
    real = repo.tree.follow(path) if is_inside(path) else None
    if real is None or not is_inside(real) or repo.tree.opaque(path):
        raise Unreadable(path, "it is outside the repository, or inside .git")
    return real


def _is_constitution(repo: Repo, path: str) -> bool:
    return is_constitution(path) or repo.tree.follow(path) in constitutions(repo)


def _checked(repo: Repo, edit: Edit, hashed: set[str | None]) -> Edit:
    """An edit goes to the real file, so that a link stays a link."""
    real = _real_path(repo, edit.path)
    if _is_constitution(repo, edit.path):
        raise Unreadable(edit.path, "an edit targets the constitution, which is never rewritten")
    _require_hash(edit.path, hashed)
    if not edit.whole_file:
        splice_of(repo.tree.document(real), edit)
    return edit if edit.action == "remove" else edit._replace(path=real)


def _with_checked_move(repo: Repo, finding: Finding, hashed: set[str | None]) -> Finding:
    destination = finding.destination
    if destination is None:
        return finding
    if destination.manual or any(_is_constitution(repo, path) for path in (destination.path, finding.path or "")):
        is_move = destination.action == "move"
        reason = finding.no_fix or CONSTITUTION_BY_HAND
        if is_move or not finding.edits:
            return finding._replace(destination=destination._replace(manual=True), edits=(), no_fix=reason)
    elif destination.action == "move":
        _real_path(repo, destination.path)
        _require_hash(finding.path or finding.id, hashed)
    return finding


def _require_hash(path: str, hashed: set[str | None]) -> None:
    if path not in hashed:
        raise Unreadable(path, "the report edits it, and has no hash for it in `source_metadata`")
