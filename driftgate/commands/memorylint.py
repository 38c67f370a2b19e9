"""`audit --format memorylint`: the MemoryLint Drift Report, with `memorylint-report.json` (schema 1.0) inside it."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from driftgate.agents.files import CONSTITUTION
from driftgate.checks.rules.full_inventory import full_inventory
from driftgate.checks.rules.inventory import Rule
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Edit, Finding
from driftgate.core.lazy import regex
from driftgate.engine.audit import Audit
from driftgate.engine.private import holds_secrets
from driftgate.inputs import Repo
from driftgate.reports.escape import json_text, markdown, markdown_block, markdown_code
from driftgate.reports.json import edit_data
from driftgate.reports.lines import table

Data = dict[str, Any]

_DRIFT_TYPES = ("boundary", "reality", "conflict", "redundancy")
_SEVERITIES = {"defect": "critical", "drift": "warning", "note": "info"}
_OF_RULES = {"rules.boundary": "boundary", "rules.conflict": "conflict", "rules.duplicate": "redundancy"}
_STATUSES = ("conflict", "obsolete", "reality_drift", "boundary_drift", "redundant")  # worst first
# MemoryLint's apply rewrites a file as UTF-8 with LF, and may count these as line ends.
_OTHER_LINE_END = regex("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")

_MAP_COLUMNS = ("rule_id", "source", "line_range", "summary", "category", "status")
_FIELDS = (
    "drift_type",
    "severity",
    "confidence",
    "source",
    "evidence",
    "recommended_destination",
    "suggested_action",
    "detail",
)
_OWN_WORDS = ("drift_type", "severity", "confidence", "suggested_action", "rule_id", "line_range", "category", "status")
_METRICS = (
    "Total instruction sources scanned",
    "Total rules catalogued",
    "Total findings",
    "High-confidence findings",
    "Medium-confidence findings",
    "Low-confidence findings",
    "Files that would be modified by suggested actions",
)


class _HashedFile(NamedTuple):
    sha256: str
    plain: bool  # UTF-8 with LF line ends and no byte order mark


def render(audit: Audit) -> str:
    data = _report_data(audit)
    rules = ([_shown(rule, key, in_table=True) for key in _MAP_COLUMNS] for rule in data["instruction_map"])
    hashes = ([markdown_code(file["path"], in_table=True), file["sha256"]] for file in data["source_metadata"])
    sections = {
        "Instruction Map": table(_MAP_COLUMNS, rules),
        "Findings": "\n\n".join(map(_finding_text, data["findings"])) or "No findings.",
        "Summary": _summary_text(data),
        "Metrics": table(("Metric", "Value"), zip(_METRICS, map(_metric, data["metrics"].values()), strict=True)),
        "Source Metadata": table(("File Path", "Content Hash (SHA-256)"), hashes),
        "Machine-Readable Report": markdown_block(_json(data), "memorylint-report.json"),
    }
    return "# MemoryLint Drift Report\n" + "".join(f"\n## {title}\n\n{body}\n" for title, body in sections.items())


def _finding_text(finding: Data) -> str:
    lines = [f"#### {finding['id']}", *(f"- **{key}**: {_shown(finding, key)}" for key in _FIELDS)]
    if finding["confidence"] == "low":
        lines[-1] += " (confidence: low)"
    if "manual_handoff" in finding:
        lines.append(f"- **manual_handoff**: {markdown_code(_json(finding['manual_handoff']))}")
    return "\n".join(lines)


def _summary_text(data: Data) -> str:
    rows = ([kind.replace("total", "Total"), *map(str, row.values())] for kind, row in data["summary"].items())
    counts = table(("Drift Type", "Critical", "Warning", "Info", "Total"), rows)
    unseen = "\n".join(f"- {markdown(reason)}" for reason in data.get("unverified", ()))
    return f"{counts}\n\nThe audit is incomplete:\n\n{unseen}" if unseen else counts


def _shown(record: Data, key: str, *, in_table: bool = False) -> str:
    if key == "source":
        return " + ".join(markdown(place, in_table=in_table) for place in record[key].split(" + "))
    return str(record[key]) if key in _OWN_WORDS else markdown(record[key], in_table=in_table)


def _metric(value: int | list[str]) -> str:
    if isinstance(value, int):
        return str(value)
    return ", ".join(markdown_code(path, in_table=True) for path in value) or "none"


def _json(data: Data) -> str:
    """With nothing in it that could close the fence, or that escaping for a log would alter."""
    return json_text(data, indent=None).replace("```", "\\u0060" * 3).replace("\x7f", "\\u007f")


def _report_data(audit: Audit) -> Data:
    repo, report = audit.repo, audit.report.only_introduced()
    sources, rules = full_inventory(repo)
    edited_paths = {edit.path for finding in audit.report.findings for edit in finding.edits}
    files, unhashed = _hashed_files(audit, {file.path for file in sources.read} | edited_paths)
    rule_rows = [_rule_row(repo, number, rule) for number, rule in enumerate(rules, 1)]
    by_line: dict[tuple[str | None, int | None], list[Data]] = {}
    for rule, row in zip(rules, rule_rows, strict=True):
        for line in range(rule.line, rule.end_line + 1):
            by_line.setdefault((rule.path, line), []).append(row)
    findings: list[Data] = []
    edited: set[tuple[str, int]] = set()
    for finding in (f for f in report.findings if _drift_type(f) and f.level != "unverified"):
        rows = _rules_of(finding, by_line)
        edits = _claim_edits(finding, files, edited)
        findings.append({"id": f"ML-{len(findings) + 1:03}", **_finding_row(finding, rows, edits)})
        for row in rows:
            row["status"] = min({row["status"], _status(finding)} - {"ok"}, key=_STATUSES.index)
    for row in rule_rows:
        if row["status"] in ("conflict", "obsolete"):
            row["category"] = row["status"]
    unseen = [f"{_source(finding)}: {finding.message}" for finding in report.findings if finding.level == "unverified"]
    unseen += [*map(str, sources.unreadable), *unhashed]
    return {
        "schema_version": "1.0",
        "workspace_root": str(Path(audit.subject.location.root).resolve()),
        "source_metadata": [{"path": path, "sha256": file.sha256} for path, file in files.items()],
        "instruction_map": rule_rows,
        "findings": findings,
        "metrics": _metrics(len(sources.read), len(rules), findings),
        "summary": _summary(findings),
        **({"unverified": unseen} if unseen else {}),
    }


def _hashed_files(audit: Audit, paths: set[str]) -> tuple[dict[str, _HashedFile], list[str]]:
    """With the errors of those that cannot be read."""
    root, tree = Path(audit.subject.location.root), audit.repo.tree
    files, errors = {}, []
    for path in sorted(paths):
        try:
            # The tree gives bytes as git would store them, and apply hashes them as they lie.
            on_disk = not audit.subject.is_commit and (root / path).is_file()
            data = (root / path).read_bytes() if on_disk else tree.read(path)
            document = tree.document(path)
        except (Unreadable, OSError) as error:
            errors.append(str(error))
            continue
        plain = data == document.text.encode() and not _OTHER_LINE_END.search(document.text)
        files[path] = _HashedFile(hashlib.sha256(data).hexdigest(), plain)
    return files, errors


def _rule_row(repo: Repo, number: int, rule: Rule) -> Data:
    return {
        "rule_id": f"R-{number:03}",
        "source": rule.path,
        "line_range": _line_range(rule.line, rule.end_line),
        "summary": "(withheld)" if holds_secrets(repo, rule.path) else rule.text,
        "category": rule.category,
        "status": "ok",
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


def _claim_edits(finding: Finding, files: dict[str, _HashedFile], edited: set[tuple[str, int]]) -> tuple[Edit, ...]:
    """All of a finding's edits or none, since apply refuses a whole report for one that it cannot make."""
    lines = [(edit.path, line) for edit in finding.edits for line in range(edit.start_line, edit.end_line + 1)]
    for path in {edit.path for edit in finding.edits}:
        if path.endswith(CONSTITUTION) or path not in files or not files[path].plain:
            return ()
    if any(edit.whole_file for edit in finding.edits):
        return ()
    if len(set(lines)) < len(lines) or not edited.isdisjoint(lines):
        return ()
    edited.update(lines)
    return finding.edits


def _finding_row(finding: Finding, rows: list[Data], edits: tuple[Edit, ...]) -> Data:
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
        "severity": _SEVERITIES[finding.level],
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


def _metrics(files: int, rules: int, findings: list[Data]) -> Data:
    confidences = Counter(finding["confidence"] for finding in findings)
    return {
        "total_instruction_sources_scanned": files,
        "total_rules_catalogued": rules,
        "total_findings": len(findings),
        **{f"{level}_confidence_findings": confidences[level] for level in ("high", "medium", "low")},
        "files_that_would_be_modified": sorted({edit["path"] for f in findings for edit in f.get("edits", ())}),
    }


def _summary(findings: list[Data]) -> Data:
    summary = {}
    for kind in *_DRIFT_TYPES, "total":
        counts = Counter(finding["severity"] for finding in findings if kind in (finding["drift_type"], "total"))
        summary[kind] = {**{severity: counts[severity] for severity in _SEVERITIES.values()}, "total": counts.total()}
    return summary
