"""The change that would mend a finding, as a unified diff."""

import difflib
from itertools import islice

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.formats.document import Document
from driftgate.hub.units import Unit, span_of
from driftgate.inputs import Repo

MAX_LINES = 200
_MAX_LINE_LENGTH = 500
_MAX_COMPARED_LINES = 5000  # lines; difflib is quadratic
_AGAINST_THE_HUB = ("carried.stale", "carried.modified", "carried.differs")


def diff_of(repo: Repo, finding: Finding) -> str:
    """Empty where there is nothing to show."""
    try:
        lines = _against_hub(repo, finding) if finding.check in _AGAINST_THE_HUB else _of_edits(repo, finding)
    except Unreadable:
        return ""
    shown = [line[:_MAX_LINE_LENGTH] for line in lines[:MAX_LINES]]
    return "\n".join(shown + [f"... {len(lines) - MAX_LINES} more lines"] * (len(lines) > MAX_LINES))


def _of_edits(repo: Repo, finding: Finding) -> list[str]:
    lines = []
    for edit in finding.edits:
        old = repo.tree.document(edit.path).lines[edit.start_line - 1 : edit.end_line]
        lines.append(f"@@ -{edit.start_line},{len(old)} +{edit.start_line},{len(edit.replacement)} @@")
        lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in edit.replacement)]
    return lines


def _against_hub(repo: Repo, finding: Finding) -> list[str]:
    units = (unit for unit in repo.standard.units if unit.digest and unit.name == finding.subject)
    unit = next((unit for unit in units if repo.tree.real_file(unit.path) == finding.path), None)
    if unit is None:
        return []
    copy, canonical = _lines(unit, repo.tree.document(unit.path)), _lines(unit, repo.hub.tree.document(unit.source))
    if max(len(copy), len(canonical)) > _MAX_COMPARED_LINES:
        return []
    return list(islice(difflib.unified_diff(copy, canonical, lineterm="", n=2), 2, None))


def _lines(unit: Unit, document: Document) -> list[str]:
    span = span_of(unit, document) if unit.name else None
    lines = document.text[span[0] : span[1]].split("\n") if span else document.lines
    return lines[:-1] if lines[-1:] == [""] else lines  # the last line's end starts no line
