"""`driftgate fix --report`: the findings of a saved report, driftgate's own or MemoryLint's.

A report is untrusted, and one fault in it refuses the whole run.
"""

import base64
import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any

from driftgate.core.check import Level
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import LEVELS, Destination, Edit, Finding, Place, Related, found
from driftgate.core.lazy import regex
from driftgate.fix.moves import CONSTITUTION_BY_HAND, whole_rules, with_moves
from driftgate.fix.repairs import constitutions, is_constitution, is_safe_check, within_bounds
from driftgate.fix.splices import splice_of
from driftgate.formats import schema
from driftgate.formats.document import Document
from driftgate.formats.jsonfile import parse_json
from driftgate.formats.markdown import commonmark_events, is_markdown
from driftgate.formats.passages import passages
from driftgate.formats.schema import FLAG, TEXT, TEXTS, Schema, list_of
from driftgate.inputs import Repo
from driftgate.repo.tree import is_inside
from driftgate.reports.json import SCHEMA_VERSION

Data = dict[str, Any]

_FENCE = "memorylint-report.json"
_MEMORYLINT_VERSION = 1
_DUPLICATE = "rules.duplicate"
_CHECKS = {"boundary": "rules.boundary", "conflict": "rules.conflict", "redundancy": _DUPLICATE}
_LEVELS: dict[str, Level] = {"critical": "defect", "warning": "drift", "info": "note"}
_LINE_RANGE = regex(r"(\d{1,9})(?:-(\d{1,9}))?")
_NUMBER: Schema = {"type": "integer"}


def _record(required: tuple[str, ...], /, **properties: Schema) -> Schema:
    """Unknown keys are let through."""
    return {**schema.record(required, **properties), "additionalProperties": {}}


def _one_of(*words: str) -> Schema:
    return {**TEXT, "enum": words}


def _report(finding: Schema) -> Schema:
    sources = list_of(_record(("path",), path=TEXT, sha256=TEXT))
    return _record(("findings",), findings=list_of(finding), source_metadata=sources)


def _edits(*actions: str) -> Schema:
    return list_of(_record(("path", "action"), action=_one_of(*actions), order=_NUMBER, **_LINE_KEYS, **_CONTENT_KEYS))


_CONFIDENCE = _one_of("high", "medium", "low")
_LINE_KEYS = {"path": TEXT, "start_line": _NUMBER, "end_line": _NUMBER, "replacement": TEXTS, "reason": TEXT}
_CONTENT_KEYS = {"content": TEXT, "content_base64": TEXT, "executable": FLAG}
_OWN_REPORT = _report(
    _record(
        ("id", "check", "level", "confidence"),
        **dict.fromkeys(("id", "check", "path", "subject", "message", "remedy", "no_fix"), TEXT),
        **dict.fromkeys(("line", "column", "end_line"), _NUMBER),
        level=_one_of(*LEVELS),
        confidence=_CONFIDENCE,
        safe=FLAG,
        related=list_of(_record(("path", "message"), path=TEXT, line=_NUMBER, message=TEXT)),
        destination=_record(("action", "path"), action=TEXT, path=TEXT, section=TEXT, text=TEXT, manual=FLAG),
        edits=_edits("replace", "delete", "write", "remove"),
    )
)
_MEMORYLINT_REPORT = _report(
    _record(
        ("id", "severity", "confidence"),
        **dict.fromkeys(("id", "drift_type", "source", "evidence", "detail", "category"), TEXT),
        **dict.fromkeys(("recommended_destination", "suggested_action"), TEXT),
        severity=_one_of("critical", "warning", "info"),
        confidence=_CONFIDENCE,
        manual_handoff=_record((), target_path=TEXT),
        edits=_edits("replace", "delete"),
    )
)


def saved_findings(path: str, repo: Repo, root: str) -> list[Finding]:
    """From driftgate's JSON or MemoryLint's report. Raises `DriftgateError` unless all of it still holds."""
    data, is_memorylint = _read_report(path)
    try:
        hashes = {source["path"]: source.get("sha256") for source in data.get("source_metadata", ())}
        for source, digest in hashes.items():
            _require_unchanged(repo, root, source, digest)
        hashed = {*hashes, *map(repo.tree.follow, hashes)}
        findings = []
        for row in data["findings"]:
            finding = _memorylint_finding(row) if is_memorylint else _own_finding(row)
            edits = tuple(_checked_edit(repo, edit, hashed) for edit in finding.edits)
            findings.append(_with_checked_move(repo, finding._replace(edits=edits), hashed))
    except Unreadable as error:
        raise DriftgateError(f"{path} was not applied: {error}") from None
    if is_memorylint:
        findings = with_moves(repo, [_with_whole_rules(repo, finding) for finding in findings])
    findings = [within_bounds(repo, finding) for finding in findings]
    return [finding._replace(safe=finding.safe and bool(finding.edits)) for finding in findings]


def _read_report(path: str) -> tuple[Data, bool]:
    """The report, and whether it is MemoryLint's, which gives its version as text."""
    try:
        document = _json_in(Document(path, Path(path).read_bytes()))
    except OSError as error:
        raise Unreadable(path, f"cannot be read: {error.strerror}") from None
    root = parse_json(document)
    version = root.get("schema_version")
    major = version.text.partition(".")[0] if version else ""
    if version is None or not major.isdecimal() or len(major) > 9:
        raise document.error("it has no `schema_version`, so it is not a report from `driftgate audit` or MemoryLint")
    is_memorylint = type(version.value) is not int
    schema.check_format_version(document, int(major), _MEMORYLINT_VERSION if is_memorylint else SCHEMA_VERSION)
    return schema.read(document, root, _MEMORYLINT_REPORT if is_memorylint else _OWN_REPORT), is_memorylint


def _json_in(document: Document) -> Document:
    if document.text.lstrip().startswith("{"):
        return document
    events = commonmark_events(document)
    fences = [e for e in events if (e.kind, e.tag) == ("Start", "CodeBlock") and _FENCE in str(e.data)]
    if len(fences) != 1:
        raise document.error(f"it is neither JSON nor Markdown with one `{_FENCE}` block")
    [fence] = fences
    text = "".join(e.data for e in events if e.kind == "Text" and fence.start <= e.start < fence.end)
    return Document(document.path, ("\n" * document.line_at(fence.start) + text).encode())  # errors keep their line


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
        edits=map(_edit_of, row.get("edits", ())),
    )
    where = row.get("destination")
    destination = Destination(**{key: where[key] for key in Destination._fields if key in where}) if where else None
    safe = row.get("safe", False) and finding.blocking and is_safe_check(finding.check)
    return finding._replace(id=row["id"], safe=safe, no_fix=row.get("no_fix", ""), destination=destination)


def _memorylint_finding(row: Data) -> Finding:
    place, *others = map(_place, row.get("source", "").split(" + "))
    finding = found(
        _CHECKS.get(row.get("drift_type", ""), "refs.path"),
        place,
        "",
        row.get("detail") or row.get("evidence", ""),
        remedy="",
        level=_LEVELS[row["severity"]],
        confidence=row["confidence"],
        related=[Related(other.path or "", other.line, "the other place") for other in others],
        edits=map(_edit_of, row.get("edits", ())),
    )
    return finding._replace(id=row["id"], safe=_is_safe(row), destination=_destination(row))


def _place(source: str) -> Place:
    path, _, rest = source.rpartition(":")
    lines = _LINE_RANGE.fullmatch(rest)
    return Place(path, int(lines[1]), None, int(lines[2] or lines[1])) if lines else Place(source or None)


def _is_safe(row: Data) -> bool:
    action = row.get("suggested_action")
    if action in ("move", "merge") or row.get("drift_type") == "redundancy":
        return False
    if row.get("category") in ("architecture", "domain") and action != "rewrite":
        return False
    return bool(row["confidence"] == "high" and row["severity"] != "critical")


def _destination(row: Data) -> Destination | None:
    if row.get("suggested_action") != "move":
        return None
    handoff = row.get("manual_handoff")
    path = (handoff or {}).get("target_path") or row.get("recommended_destination", "N/A")
    return Destination("move", path, manual=handoff is not None)


def _edit_of(row: Data) -> Edit:
    path, action, lines = row["path"], row["action"], tuple(row.get("replacement", ()))
    start, end = row.get("start_line", 0), row.get("end_line", 0)
    if action in ("replace", "delete") and not {"start_line", "end_line"} <= row.keys():
        raise Unreadable(path, "an edit lacks `start_line` or `end_line`")
    if any(not isinstance(line, str) or "\n" in line for line in lines):
        raise Unreadable(path, "an edit's `replacement` must be a list of lines without line ends")
    try:
        content = _content(row) if action == "write" else b""
    except (KeyError, ValueError):
        raise Unreadable(path, "a `write` needs valid `content` or `content_base64`") from None
    reason, executable = row.get("reason", ""), row.get("executable", False)
    return Edit(path, action, start, end, lines, reason, content, executable, row.get("order", 0))


def _content(row: Data) -> bytes:
    if "content" in row:
        return str(row["content"]).encode()
    return base64.b64decode(row["content_base64"], validate=True)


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


def _checked_edit(repo: Repo, edit: Edit, hashed: set[str | None]) -> Edit:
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
        if destination.action == "move" or not finding.edits:
            reason = finding.no_fix or CONSTITUTION_BY_HAND
            return finding._replace(destination=destination._replace(manual=True), edits=(), no_fix=reason)
    elif destination.action == "move":
        _real_path(repo, destination.path)
        _require_hash(finding.path or finding.id, hashed)
    return finding


def _require_hash(path: str, hashed: set[str | None]) -> None:
    if path not in hashed:
        raise Unreadable(path, "the report edits it, and has no hash for it in `source_metadata`")


def _real_path(repo: Repo, path: str) -> str:
    real = repo.tree.follow(path) if is_inside(path) else None
    if real is None or not is_inside(real) or repo.tree.opaque(path):
        raise Unreadable(path, "it is outside the repository, or inside .git")
    return real


def _is_constitution(repo: Repo, path: str) -> bool:
    return is_constitution(path) or repo.tree.follow(path) in constitutions(repo)


def _with_whole_rules(repo: Repo, finding: Finding) -> Finding:
    """MemoryLint reads lines, not Markdown, and takes a symlink for a second file."""
    if not finding.edits or (finding.destination and finding.destination.action == "move"):
        return finding
    try:
        here = repo.tree.follow(finding.path or ""), finding.line
        if any(o.path != finding.path and (repo.tree.follow(o.path), o.line) == here for o in finding.related):
            raise Unreadable(finding.id, "the two places are one file, through a symlink")
        edits = [
            _whole_rule_edit(repo.tree.document(edit.path), edit, finding.check == _DUPLICATE) for edit in finding.edits
        ]
    except Unreadable as error:
        return finding._replace(edits=(), no_fix=error.cause)
    return finding._replace(edits=tuple(edits))


def _whole_rule_edit(document: Document, edit: Edit, is_merge: bool) -> Edit:
    if not is_markdown(document.path) or (edit.replacement and not is_merge):
        return edit
    span = range(edit.start_line, edit.end_line + 1)
    code = (passage for passage in passages(document) if passage.kind == "code")
    if any(document.line_at(block.start) <= edit.start_line <= document.line_at(block.end - 1) for block in code):
        raise document.error("the lines are an example in a code block, not a rule")
    rules = whole_rules(document)
    touched = [rules[line] for line in span if line in rules and rules[line].bullet]
    if is_merge and len({rule.text.casefold().rstrip(".") for rule in touched}) > 1:
        raise document.error("the edit would also delete a rule that is no duplicate")
    end = max([edit.end_line, *(rule.end_line for rule in touched)])
    if any(line in rules for line in range(edit.end_line + 1, end + 1)):
        raise document.error("other rules hang from the one that the edit deletes")
    return edit if edit.replacement else edit._replace(end_line=end)
