"""The report as SARIF 2.1.0, for code scanning."""

from typing import Any
from urllib.parse import quote

from driftgate.core.check import CHECKS, definition_of
from driftgate.core.config import CONFIG_PATHS
from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.reports import lines
from driftgate.reports.escape import json_text

_LEVELS = {"defect": "error", "drift": "warning", "unverified": "note", "note": "note"}
_MAX_RESULTS = 25_000  # GitHub refuses a run with more


def render(report: Report) -> str:
    findings = report.findings[:_MAX_RESULTS]
    rule_ids = [check.id for check in report.checks if check.status != "off"]
    rule_ids += sorted({finding.check for finding in findings} - set(rule_ids))
    run = {
        "tool": {"driver": {"name": "driftgate", "version": report.stamp.version, "rules": list(map(_rule, rule_ids))}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rule_ids.index(finding.check)) for finding in findings],
        "properties": {
            "verdict": report.verdict,
            "complete": report.complete,
            "stamp": report.stamp._asdict(),
            "resultsLeftOut": len(report.findings) - len(findings),
        },
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(check_id: str) -> dict[str, Any]:
    check = CHECKS.get(check_id)
    if check is None:
        return {"id": check_id}
    manual = definition_of(check_id)
    return {
        "id": check.id,
        "shortDescription": {"text": check.title},
        "fullDescription": {"text": manual.why},
        "help": {"text": f"{manual.why}\n\nApplies: {manual.applies}" if manual.applies else manual.why},
        "defaultConfiguration": {"level": _LEVELS[check.level]},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    # Code scanning refuses a result with no location, so a finding about no file is shown at the config.
    place = _location(finding.path or CONFIG_PATHS[0], finding.line, finding.end_line, finding.column)
    result = {
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.level] if finding.blocking else "note",
        "message": _message(lines.sentence(finding)),
        "locations": [place],
        "partialFingerprints": {"driftgate/v1": finding.id},
        "properties": {"level": finding.level, "confidence": finding.confidence, "subject": finding.subject},
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": number, **_location(other.path, other.line), "message": _message(other.message)}
            for number, other in enumerate(finding.related, 1)
        ]
    return result


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, `[words](target)` is a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]") if "](" in text else text}


def _location(path: str, line: int | None, end_line: int | None = None, column: int | None = None) -> dict[str, Any]:
    region = {"startLine": line or 1, "endLine": end_line, "startColumn": column}
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(path, errors="surrogateescape")},
            "region": {key: value for key, value in region.items() if value},
        }
    }
