"""Moves a rule: all of it is deleted, and all of it is written at its destination."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Destination, Edit, Finding
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import find_heading, github_events, headings, is_markdown
from driftgate.inputs import Repo
from driftgate.project.copied_text import machine_blocks

CONSTITUTION_BY_HAND = "only a person may change the constitution"

_MARKER = regex(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")


class WholeRule(NamedTuple):
    line: int
    end_line: int
    lines: tuple[str, ...]  # without the marker, and without the indent that the marker brings
    bullet: bool

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.lines).split())


def with_moves(repo: Repo, findings: Sequence[Finding]) -> list[Finding]:
    """Each move's edits stand alone, so any of them can be approved without the others."""
    new_sections: dict[str, int] = {}
    result = []
    for number, finding in enumerate(findings, 1):
        if destination := _move_of(finding):
            try:
                edits = _edits(repo, finding, destination, number, len(findings) + 1, new_sections)
                finding = finding._replace(edits=tuple(edits))
            except Unreadable as error:
                finding = finding._replace(edits=(), no_fix=f"move it to {destination.path} by hand: {error.cause}")
        result.append(finding)
    return result


def sharing_new_files(findings: Sequence[Finding]) -> list[Finding]:
    """Approved moves to one absent file would each create it. This has them all write the same, with every rule."""
    files: dict[str, dict[bytes, list[bytes]]] = {}
    for edit in (edit for f in findings if _move_of(f) for edit in f.edits if edit.action == "write"):
        heading, _, rule = edit.content.partition(b"\n\n")
        files.setdefault(edit.path, {}).setdefault(heading, []).append(rule)
    contents = {
        path: b"\n".join(heading + b"\n\n" + b"".join(rules) for heading, rules in sections.items())
        for path, sections in files.items()
    }

    def shared(edit: Edit) -> Edit:
        return edit._replace(content=contents[edit.path]) if edit.action == "write" else edit

    return [f._replace(edits=tuple(map(shared, f.edits))) if _move_of(f) else f for f in findings]


def _move_of(finding: Finding) -> Destination | None:
    return finding.destination if finding.destination and finding.destination.action == "move" else None


def _edits(
    repo: Repo, finding: Finding, destination: Destination, number: int, stride: int, new_sections: dict[str, int]
) -> Iterator[Edit]:
    """Insertions at one place go by `order`: each new section has `stride` numbers, and its heading has the first."""
    if destination.manual:
        raise Unreadable(destination.path, CONSTITUTION_BY_HAND)
    path = repo.tree.follow(destination.path)
    if path is None or not is_markdown(destination.path):
        raise Unreadable(destination.path, "that is not a Markdown file in this repository")
    source = repo.tree.document(finding.path or "")
    rule = _rule_at(source, finding, destination)
    section = " ".join(destination.section.split()) or _heading_above(source, rule.line)
    bullet = (f"- {rule.lines[0]}", *(f"  {line}" if line else "" for line in rule.lines[1:]))
    reason = f"move the rule to {path}"
    if path == source.path and not destination.section:
        raise source.error("it is in that file already")
    yield Edit(source.path, "delete", rule.line, rule.end_line, (), reason)
    if not repo.tree.is_file(path):
        yield Edit(path, "write", 0, 0, (), reason, "\n".join([f"## {section}", "", *bullet, ""]).encode())
        return
    target = repo.tree.document(path)
    after, lead = _place_in(target, section)
    for block in machine_blocks(repo, target):
        if target.line_at(block.start) <= after and (block.missing or after < target.line_at(block.end)):
            raise target.error("a tool owns that part of the file")
    is_new = find_heading(target, section) is None
    first = stride * new_sections.setdefault(section.casefold(), len(new_sections) + 1) if is_new else 0
    if lead:
        yield Edit(path, "replace", after + 1, after, lead, reason, order=first)
    yield Edit(path, "replace", after + 1, after, bullet, reason, order=first + number)


def _rule_at(source: Document, finding: Finding, destination: Destination) -> WholeRule:
    rule = whole_rules(source).get(finding.line or 0)
    if rule is None or (finding.end_line or 0) > rule.end_line:
        raise source.error("its lines are not one list item or paragraph")
    if not rule.bullet and destination.text not in ("", rule.text):
        raise source.error("it shares its paragraph with other sentences")
    return rule


def _heading_above(document: Document, line: int) -> str:
    above = [h.text for h in headings(document) if h.level > 1 and document.line_at(h.start) < line]
    return " ".join(above[-1].split()) if above else "Rules"


def _place_in(target: Document, section: str) -> tuple[int, tuple[str, ...]]:
    """The line that the rule follows, and what must come between: a blank line, or a new heading."""
    heading = find_heading(target, section)
    later = (h.start for h in headings(target) if heading and h.start > heading.start and not h.nested)
    text = target.text[: next(later, len(target.text))].rstrip()
    after = target.line_at(len(text)) if text else 0
    if heading is None:
        return after, ("", f"## {section}", "") if text else (f"## {section}", "")
    ends_a_list = any(rule.bullet and rule.end_line == after for rule in whole_rules(target).values())
    return after, () if ends_a_list else ("",)


@memoized
def whole_rules(document: Document) -> dict[int, WholeRule]:
    """Each list item, with what hangs from it, and each paragraph outside a list or quote, by its first line."""
    rules: dict[int, WholeRule] = {}
    for event in github_events(document):
        if event.kind != "Start" or event.tag not in ("Item", "Paragraph"):
            continue
        source = document.text[event.start : event.end]
        start = event.start + len(source) - len(source.lstrip())
        first, last = document.line_at(start), document.line_at(event.start + len(source.rstrip()))
        lines = document.lines[first - 1 : last]
        marker = _MARKER.match(lines[0]) if event.tag == "Item" else None
        if marker:
            indent = len(marker[0].expandtabs(4))
            body = (lines[0][marker.end() :], *(_dedented(line, indent) for line in lines[1:]))
            rules.setdefault(first, WholeRule(first, last, body, bullet=True))
        elif event.tag == "Paragraph" and start == document.line_starts[first - 1]:
            rules.setdefault(first, WholeRule(first, last, tuple(lines), bullet=False))
    return rules


def _dedented(line: str, indent: int) -> str:
    words = line.lstrip(" \t")
    return line[: len(line) - len(words)].expandtabs(4)[indent:] + words
