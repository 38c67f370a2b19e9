"""Reads a saved report, and checks its shape."""

import base64
from pathlib import Path
from typing import Any

from driftgate.core.errors import Unreadable
from driftgate.core.finding import LEVELS, Edit
from driftgate.formats import schema
from driftgate.formats.document import Document
from driftgate.formats.jsonfile import parse_json
from driftgate.formats.markdown import commonmark_events
from driftgate.formats.schema import FLAG, TEXT, TEXTS, Schema, list_of
from driftgate.reports.json import SCHEMA_VERSION

Data = dict[str, Any]

_FENCE = "memorylint-report.json"
_MEMORYLINT_VERSION = 1
_NUMBER: Schema = {"type": "integer"}


def _record(required: tuple[str, ...], /, **properties: Schema) -> Schema:
    """Unknown keys are let through."""
    return {**schema.record(required, **properties), "additionalProperties": {}}


def _one_of(*words: str) -> Schema:
    return {**TEXT, "enum": words}


def _report(finding: Schema) -> Schema:
    sources = list_of(_record(("path",), path=TEXT, sha256=TEXT))
    return _record(("findings",), findings=list_of(finding), source_metadata=sources)


_CONFIDENCE = _one_of("high", "medium", "low")
_LINES = {"path": TEXT, "start_line": _NUMBER, "end_line": _NUMBER, "replacement": TEXTS, "reason": TEXT}
_CONTENT = {"content": TEXT, "content_base64": TEXT, "executable": FLAG}


def _edits(*actions: str) -> Schema:
    return list_of(_record(("path", "action"), action=_one_of(*actions), order=_NUMBER, **_LINES, **_CONTENT))


_OWN = _report(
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
_MEMORYLINT = _report(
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


def read_report(path: str) -> tuple[Data, bool]:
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
    return schema.read(document, root, _MEMORYLINT if is_memorylint else _OWN), is_memorylint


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


def edit_of(row: Data) -> Edit:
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
