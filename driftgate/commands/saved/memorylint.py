"""MemoryLint's findings as driftgate's, with its deletions held to whole rules."""

from driftgate.commands.saved.format import Data, edit_of
from driftgate.core.check import Level
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Destination, Edit, Finding, Place, Related, found
from driftgate.core.lazy import regex
from driftgate.fix.moves import whole_rules
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.formats.passages import passages
from driftgate.inputs import Repo

_MERGE = "rules.duplicate"
_CHECKS = {"boundary": "rules.boundary", "conflict": "rules.conflict", "redundancy": _MERGE}
_LEVELS: dict[str, Level] = {"critical": "defect", "warning": "drift", "info": "note"}
_LINES = regex(r"(\d{1,9})(?:-(\d{1,9}))?")


def memorylint_finding(row: Data) -> Finding:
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
        edits=map(edit_of, row.get("edits", ())),
    )
    return finding._replace(id=row["id"], safe=_is_safe(row), destination=_destination(row))


def with_whole_rules(repo: Repo, finding: Finding) -> Finding:
    """MemoryLint reads lines, not Markdown, and takes a symlink for a second file."""
    if not finding.edits or (finding.destination and finding.destination.action == "move"):
        return finding
    try:
        here = repo.tree.follow(finding.path or ""), finding.line
        if any(o.path != finding.path and (repo.tree.follow(o.path), o.line) == here for o in finding.related):
            raise Unreadable(finding.id, "the two places are one file, through a symlink")
        edits = [_whole(repo.tree.document(edit.path), edit, finding.check == _MERGE) for edit in finding.edits]
    except Unreadable as error:
        return finding._replace(edits=(), no_fix=error.cause)
    return finding._replace(edits=tuple(edits))


def _place(source: str) -> Place:
    path, _, rest = source.rpartition(":")
    lines = _LINES.fullmatch(rest)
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


def _whole(document: Document, edit: Edit, is_merge: bool) -> Edit:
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
