"""The report as SARIF 2.1.0, for code scanning."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from driftgate.core.check import check_of, definition_of, is_declared
from driftgate.core.finding import Finding, short_digest
from driftgate.core.report import Report
from driftgate.reports import lines
from driftgate.reports.escape import json_text

_LEVELS = {"defect": "error", "drift": "warning", "unverified": "note", "note": "note"}
_MAX_RESULTS = 25_000  # GitHub refuses a run with more
_MAX_DESCRIPTION_LENGTH = 1024  # GitHub's limit
_MAX_PLACE_LENGTH = 200


def render(report: Report) -> str:
    findings = report.findings[:_MAX_RESULTS]
    rule_ids = [check.id for check in report.checks if check.status != "off"]
    rule_ids += sorted({finding.check for finding in findings} - set(rule_ids))
    titles = {check.id: check.decision.title for check in report.checks}
    rules = [_rule(check_id, titles.get(check_id, "")) for check_id in rule_ids]
    run = {
        "tool": {"driver": {"name": "driftgate", "version": report.stamp.version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, rule_ids.index(finding.check), line_hash) for finding, line_hash in _hashed(findings)
        ],
        "properties": {
            "verdict": report.verdict,
            "complete": report.complete,
            "stamp": report.stamp._asdict(),
            "resultsLeftOut": len(report.findings) - len(findings),
        },
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(check_id: str, declared_title: str) -> dict[str, Any]:
    """A declared check has a title of its own, and shares the manual of the check that stands for it."""
    check, manual = check_of(check_id), definition_of(check_id)
    title = declared_title if is_declared(check_id) and declared_title else check.title
    return {
        "id": check_id,
        "shortDescription": {"text": title[:_MAX_DESCRIPTION_LENGTH]},
        "fullDescription": {"text": manual.why[:_MAX_DESCRIPTION_LENGTH]},
        "help": {"text": f"{manual.why}\n\nApplies: {manual.applies}" if manual.applies else manual.why},
        "defaultConfiguration": {"level": _LEVELS[check.level]},
    }


def _hashed(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Code scanning follows an alert by this alone. Unlike an id, it stays when a like finding above is fixed."""
    seen: Counter[str] = Counter()
    for finding in findings:
        digest = short_digest("\0".join([finding.check, finding.path or "", finding.subject, finding.anchor]), 16)
        seen[digest] += 1
        yield finding, f"{digest}:{seen[digest]}"


def _result(finding: Finding, rule_index: int, line_hash: str) -> dict[str, Any]:
    uri = _uri(finding.path) if finding.path else _stand_in(finding)
    place = _location(uri, finding.line, finding.end_line, finding.column)
    result = {
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.level] if finding.blocking else "note",
        "message": _message(lines.sentence(finding)),
        "locations": [place],
        "partialFingerprints": {"driftgate/v1": finding.id, "primaryLocationLineHash": line_hash},
        "properties": {"level": finding.level, "confidence": finding.confidence, "subject": finding.subject},
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": number, **_location(_uri(other.path), other.line), "message": _message(other.message)}
            for number, other in enumerate(finding.related, 1)
        ]
    return result


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, `[words](target)` is a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]") if "](" in text else text}


def _uri(path: str) -> str:
    return quote(path, errors="surrogateescape")


def _stand_in(finding: Finding) -> str:
    """Code scanning refuses a result with no location, so a finding about no file gets a name that says what it is."""
    name = f"(no file) {finding.check} {finding.subject}"[:_MAX_PLACE_LENGTH].rstrip()
    return quote(name, safe="", errors="backslashreplace")


def _location(uri: str, line: int | None, end_line: int | None = None, column: int | None = None) -> dict[str, Any]:
    region = {"startLine": line or 1, "endLine": end_line, "startColumn": column}
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": {key: value for key, value in region.items() if value},
        }
    }
