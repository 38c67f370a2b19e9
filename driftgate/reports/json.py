"""The report as JSON. Readers ignore keys that they do not know."""

import base64
from typing import Any

from driftgate.core.finding import Edit, Finding
from driftgate.core.report import Outcome, Report
from driftgate.reports.escape import json_text

SCHEMA_VERSION = 1

_KEYS = (
    "id",
    "check",
    "level",
    "confidence",
    "path",
    "line",
    "end_line",
    "column",
    "subject",
    "message",
    "evidence",
    "remedy",
)


def render(report: Report) -> str:
    return json_text(as_data(report)) + "\n"


def as_data(report: Report) -> dict[str, Any]:
    repairs = report.repairs
    findings = [repairs.findings[finding.id] for finding in report.findings] if repairs else report.findings
    data = {
        "schema_version": SCHEMA_VERSION,
        "stamp": report.stamp._asdict(),
        "verdict": report.verdict,
        "complete": report.complete,
        "checks": [_check(check) for check in report.checks],
        "findings": [finding_data(finding) for finding in findings],
        "suppressed": [
            {**finding_data(entry.finding), "suppressed_by": entry.by, "suppressed_reason": entry.reason}
            for entry in report.suppressed
        ],
        **_where_set(let_pass=[entry._asdict() for entry in report.let_pass]),
    }
    if repairs:
        edited = sorted({edit.path for finding in findings for edit in finding.edits})
        data["source_metadata"] = [{"path": path, "sha256": repairs.hashes[path]} for path in edited]
    return data


def _check(check: Outcome) -> dict[str, Any]:
    decision = check.decision
    cited = [{"path": place.path, "line": place.line} for place in decision.cited]
    more = {"reason": check.reason, "title": decision.title, "dimension": decision.dimension, "cited": cited}
    return {"id": check.id, "status": check.status, **_where_set(**more, covered_by=list(decision.covered_by))}


def finding_data(finding: Finding) -> dict[str, Any]:
    return {
        **{key: getattr(finding, key) for key in _KEYS},
        "related": [place._asdict() for place in finding.related],
        "edits": [edit_data(edit) for edit in finding.edits],
        **_where_set(
            rule=finding.rule,
            safe=finding.safe,
            no_fix=finding.no_fix,
            destination=finding.destination._asdict() if finding.destination else None,
        ),
    }


def edit_data(edit: Edit) -> dict[str, Any]:
    """MemoryLint's shape. Only a `write` has content."""
    data = {
        "path": edit.path,
        "action": edit.action,
        "start_line": edit.start_line,
        "end_line": edit.end_line,
        "replacement": list(edit.replacement),
        "reason": edit.reason,
        **_where_set(executable=edit.executable, order=edit.order),
    }
    if edit.action == "write":
        try:
            data["content"] = edit.content.decode()
        except UnicodeDecodeError:
            data["content_base64"] = base64.b64encode(edit.content).decode()
    return data


def _where_set(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
