"""Drafts a spec from a source file's public names, and takes the draft's markers off again."""

import json
import re
from collections.abc import Iterator

from driftgate.checks.specs.model import Spec
from driftgate.checks.specs.surface.model import Name, Surface
from driftgate.fix.splices import Splice, spliced
from driftgate.reports.escape import markdown, markdown_code

MARKERS = ("confidence", "requires_validation")
INFERRED = "Inferred - requires validation"


def draft_text(source: str, surface: Surface, title: str, category: str, date: str) -> str:
    written = source if re.fullmatch(r"\w[\w./-]*", source) else json.dumps(source, ensure_ascii=False)
    lines = [
        "---",
        "type: behavior",
        f"category: {category}",
        "fidelity: behavioral",
        "criticality: IMPORTANT",
        f"failure_mode: {INFERRED}",
        "governed-by: []",
        "satisfies: []",
        "guided-by: []",
        "extracted_from:",
        f"  - {written}",
        f"extracted_date: {date}",
        "confidence: LOW",
        "requires_validation: true",
        "extraction_reason: Inferred from the code's public names and documentation",
        "---",
        "",
        f"# {markdown(title)}",
        "",
        *([markdown(surface.summary), ""] if surface.summary else []),
        "## Requirements",
        "",
        *(line for name in surface.names for line in _requirement(name)),
        "",
        "## Validation",
        "",
        *map(_criterion, surface.names),
    ]
    return "\n".join(lines) + "\n"


def _requirement(name: Name) -> Iterator[str]:
    code = markdown_code(name.name)
    yield f"- [!] {code}: {markdown(name.summary)}" if name.summary else f"- [!] {code} is available to callers"
    yield from (f"  - Can fail with {markdown_code(error)}" for error in name.errors)


def _criterion(name: Name) -> str:
    failures = ", its failures included" if name.errors else ""
    return f"- [ ] {markdown_code(name.name)} behaves as required{failures}"


def without_markers(spec: Spec, original: bytes) -> bytes:
    starts = spec.document.line_starts
    marked = (spec.fields[key] for key in MARKERS if key in spec.fields)
    splices = [Splice(starts[field.line - 1], starts[field.end_line], 0, "") for field in marked]
    return spliced(spec.document, original, splices)
