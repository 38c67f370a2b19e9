"""The MemoryLint Drift Report."""

from pathlib import Path

from driftgate.commands.memorylint.data import Data, as_data
from driftgate.commands.memorylint.inventory import take_inventory
from driftgate.engine.audit import Audit
from driftgate.reports.escape import json_text, markdown, markdown_block, markdown_code
from driftgate.reports.lines import table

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


def render(audit: Audit) -> str:
    subject, repo, report = audit
    inventory = take_inventory(repo, Path(subject.location.root), report.findings, on_disk=not subject.is_commit)
    report = report.only_introduced()
    data = as_data(report, inventory)
    rules = ([_shown(rule, key, in_table=True) for key in _MAP_COLUMNS] for rule in data["instruction_map"])
    hashes = ([markdown_code(file["path"], in_table=True), file["sha256"]] for file in data["source_metadata"])
    sections = {
        "Instruction Map": table(_MAP_COLUMNS, rules),
        "Findings": "\n\n".join(map(_finding, data["findings"])) or "No findings.",
        "Summary": _summary(data),
        "Metrics": table(("Metric", "Value"), zip(_METRICS, map(_metric, data["metrics"].values()), strict=True)),
        "Source Metadata": table(("File Path", "Content Hash (SHA-256)"), hashes),
        "Machine-Readable Report": markdown_block(_json(data), "memorylint-report.json"),
    }
    return "# MemoryLint Drift Report\n" + "".join(f"\n## {title}\n\n{body}\n" for title, body in sections.items())


def _finding(finding: Data) -> str:
    lines = [f"#### {finding['id']}", *(f"- **{key}**: {_shown(finding, key)}" for key in _FIELDS)]
    if finding["confidence"] == "low":
        lines[-1] += " (confidence: low)"
    if "manual_handoff" in finding:
        lines.append(f"- **manual_handoff**: {markdown_code(_json(finding['manual_handoff']))}")
    return "\n".join(lines)


def _summary(data: Data) -> str:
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


def _json(data: Data, indent: int | None = None) -> str:
    """With nothing in it that could close the fence, or that escaping for a log would alter."""
    text = json_text(data, indent=indent)
    return text.replace("```", "\\u0060" * 3).replace("\x7f", "\\u007f")
