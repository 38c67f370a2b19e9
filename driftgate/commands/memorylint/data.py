"""`memorylint-report.json`, schema 1.0."""

from collections import Counter
from typing import Any

from driftgate.checks.rules.owners import CONSTITUTION
from driftgate.commands.memorylint.inventory import Inventory
from driftgate.core.finding import Edit, Finding
from driftgate.core.report import Report
from driftgate.reports.json import edit_data

Data = dict[str, Any]

DRIFT_TYPES = ("boundary", "reality", "conflict", "redundancy")
SEVERITIES = {"defect": "critical", "drift": "warning", "note": "info"}
_OF_RULES = {"rules.boundary": "boundary", "rules.conflict": "conflict", "rules.duplicate": "redundancy"}
_STATUSES = ("conflict", "obsolete", "reality_drift", "boundary_drift", "redundant")  # worst first


def as_data(report: Report, inventory: Inventory) -> Data:
    rules = [
        {
            "rule_id": f"R-{number:03}",
            "source": rule.path,
            "line_range": _line_range(rule.line, rule.end_line),
            "summary": rule.text,
            "category": rule.category,
            "status": "ok",
        }
        for number, rule in enumerate(inventory.rules, 1)
    ]
    by_line: dict[tuple[str | None, int | None], list[Data]] = {}
    for rule, row in zip(inventory.rules, rules, strict=True):
        for line in range(rule.line, rule.end_line + 1):
            by_line.setdefault((rule.path, line), []).append(row)
    relevant = [finding for finding in report.findings if _drift_type(finding)]
    findings: list[Data] = []
    edited: set[tuple[str, int]] = set()
    for finding in (finding for finding in relevant if finding.level != "unverified"):
        rows = _rules_of(finding, by_line)
        edits = _claim_edits(finding, inventory, edited)
        findings.append({"id": f"ML-{len(findings) + 1:03}", **_finding(finding, rows, edits)})
        for row in rows:
            row["status"] = min({row["status"], _status(finding)} - {"ok"}, key=_STATUSES.index)
    for row in rules:
        if row["status"] in ("conflict", "obsolete"):
            row["category"] = row["status"]
    unseen = [f"{_source(finding)}: {finding.message}" for finding in report.findings if finding.level == "unverified"]
    return {
        "schema_version": "1.0",
        "workspace_root": inventory.root,
        "source_metadata": [{"path": path, "sha256": file.sha256} for path, file in inventory.files.items()],
        "instruction_map": rules,
        "findings": findings,
        "metrics": _metrics(inventory, findings),
        "summary": _summary(findings),
        **({"unverified": [*unseen, *inventory.unreadable]} if unseen or inventory.unreadable else {}),
    }


def _drift_type(finding: Finding) -> str | None:
    absent_file = finding.check == "rules.boundary" and finding.destination is None
    return "reality" if absent_file or finding.check.startswith(("refs.", "imports.")) else _OF_RULES.get(finding.check)


def _status(finding: Finding) -> str:
    if _drift_type(finding) == "reality":
        is_gone = finding.confidence == "high" and finding.check.startswith("refs.") and not finding.edits
        return "obsolete" if is_gone else "reality_drift"
    return {"rules.boundary": "boundary_drift", "rules.conflict": "conflict"}.get(finding.check, "redundant")


def _rules_of(finding: Finding, by_line: dict[tuple[str | None, int | None], list[Data]]) -> list[Data]:
    if not finding.subject:
        return []
    rows = by_line.get((finding.path, finding.line), [])
    rows = [row for row in rows if finding.subject in row["summary"]] or rows
    for place in finding.related if finding.check in _OF_RULES else ():
        others = by_line.get((place.path, place.line), [])
        rows = rows + ([row for row in others if row["summary"][:20] in place.message] or others)
    return list({row["rule_id"]: row for row in rows}.values())


def _claim_edits(finding: Finding, inventory: Inventory, edited: set[tuple[str, int]]) -> tuple[Edit, ...]:
    """All of a finding's edits or none, since apply refuses a whole report for one that it cannot make."""
    lines = [(edit.path, line) for edit in finding.edits for line in range(edit.start_line, edit.end_line + 1)]
    for path in {edit.path for edit in finding.edits}:
        if path.endswith(CONSTITUTION) or path not in inventory.files or not inventory.files[path].plain:
            return ()
    if any(edit.whole_file for edit in finding.edits):
        return ()
    if len(set(lines)) < len(lines) or not edited.isdisjoint(lines):
        return ()
    edited.update(lines)
    return finding.edits


def _finding(finding: Finding, rows: list[Data], edits: tuple[Edit, ...]) -> Data:
    destination = finding.destination
    detail = f"{finding.message}; {finding.remedy}"
    if finding.edits and not edits:
        detail += "; make this change by hand, as it cannot be applied safely from this report"
    optional = {
        "rule_ids": [row["rule_id"] for row in rows],
        "category": rows[0]["category"] if rows else None,
        "edits": [edit_data(edit) for edit in edits],
    }
    data = {
        "drift_type": _drift_type(finding),
        "severity": SEVERITIES[finding.level],
        "confidence": finding.confidence,
        "source": _source(finding),
        "evidence": finding.evidence or finding.message,
        "recommended_destination": destination.path if destination else "N/A",
        "suggested_action": _action(finding),
        "detail": detail,
        **{key: value for key, value in optional.items() if value},
    }
    if destination and destination.manual:
        data["manual_handoff"] = {
            "target_path": destination.path,
            "target_section": destination.section,
            "rule_text": destination.text,
            "merge_rationale": finding.message,
            "requires_human_review": True,
        }
    return data


def _action(finding: Finding) -> str:
    if finding.destination:
        return finding.destination.action
    if finding.check == "rules.boundary":
        return "keep"
    is_hook = (finding.path or "").endswith("extension.yml")
    return "delete" if _status(finding) == "obsolete" and not is_hook else "rewrite"


def _source(finding: Finding) -> str:
    if finding.line is None:
        return finding.path or finding.check
    places = [f"{finding.path}:{_line_range(finding.line, finding.end_line or finding.line)}"]
    for other in finding.related[:1] if finding.check in _OF_RULES else ():
        places.append(f"{other.path}:{other.line}" if other.line else other.path)
    return " + ".join(places)


def _line_range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def _metrics(inventory: Inventory, findings: list[Data]) -> Data:
    confidences = Counter(finding["confidence"] for finding in findings)
    return {
        "total_instruction_sources_scanned": inventory.sources,
        "total_rules_catalogued": len(inventory.rules),
        "total_findings": len(findings),
        **{f"{level}_confidence_findings": confidences[level] for level in ("high", "medium", "low")},
        "files_that_would_be_modified": sorted({edit["path"] for f in findings for edit in f.get("edits", ())}),
    }


def _summary(findings: list[Data]) -> Data:
    summary = {}
    for kind in *DRIFT_TYPES, "total":
        counts = Counter(finding["severity"] for finding in findings if kind in (finding["drift_type"], "total"))
        summary[kind] = {**{severity: counts[severity] for severity in SEVERITIES.values()}, "total": counts.total()}
    return summary
