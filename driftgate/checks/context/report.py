"""The report of `driftgate context`, as text, Markdown or JSON."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.agents import budget
from driftgate.agents.session import CHARACTERS_PER_TOKEN, LoadedFile, Session, When
from driftgate.core.finding import Finding
from driftgate.reports import lines
from driftgate.reports.escape import json_text, markdown, terminal
from driftgate.reports.json import finding_data

SCHEMA_VERSION = 1

_WHEN: dict[When, str] = {"always": "Always loaded", "on-demand": "On demand", "never": "Not loaded"}


class ContextReport(NamedTuple):
    agent: str
    scope: str
    folder: str
    session: Session
    limits: budget.Limits
    misdeclared: list[budget.Declared]
    advice: list[budget.Advice]
    remedies: list[budget.Remedy]
    findings: list[Finding]

    @property
    def status(self) -> budget.Status:
        return self.limits.status(self.session.tokens)

    @property
    def complete(self) -> bool:
        return not self.session.unreadable and all(finding.level != "unverified" for finding in self.findings)


class Table(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    numeric: int = 0  # how many columns, from the left


def as_text(report: ContextReport) -> str:
    output = [_title(report), *report.session.remarks]
    for table in _tables(report):
        rows = [table.columns, *table.rows] if table.numeric else table.rows
        widths = [max(len(row[column]) for row in rows) for column in range(table.numeric)]
        output += ["", table.title]
        for row in rows:
            numbers = [cell.rjust(width) for cell, width in zip(row, widths, strict=False)]
            output.append("  " + "  ".join([*numbers, *filter(None, row[table.numeric :])]))
    return "".join(terminal(line) + "\n" for line in [*output, "", _verdict(report)])


def as_markdown(report: ContextReport) -> str:
    output = [f"# {markdown(_title(report))}", "", f"**{_verdict(report)}**"]
    for remark in report.session.remarks:
        output += ["", markdown(remark)]
    for table in _tables(report):
        rule = ["---:" if column < table.numeric else "---" for column in range(len(table.columns))]
        output += ["", f"## {table.title}", "", f"| {' | '.join(table.columns)} |", f"|{'|'.join(rule)}|"]
        output += [f"| {' | '.join(map(_markdown_cell, row))} |" for row in table.rows]
    return "\n".join(output) + "\n"


def as_json(report: ContextReport) -> str:
    session = report.session
    data = {
        "schema_version": SCHEMA_VERSION,
        "agent": report.agent,
        "scope": report.scope,
        "folder": report.folder,
        "status": report.status,
        "complete": report.complete,
        "tokens": session.tokens,
        "thresholds": {"warn": report.limits.warn, "fail": report.limits.fail},
        "always": [_item(item) for item in session.loaded("always")],
        "on_demand": [_item(item) for item in session.loaded("on-demand")],
        "not_loaded": [_item(item) for item in session.loaded("never")],
        "largest": [
            {"path": item.path, "tokens": item.tokens, "share": round(item.tokens / session.tokens, 3)}
            for item in budget.largest(session)
        ],
        "declared": [_declared(claim) for claim in report.misdeclared],
        "advice": [advice._asdict() for advice in report.advice],
        "remedies": [remedy._asdict() for remedy in report.remedies],
        "remarks": session.remarks,
        "unreadable": [{"path": error.path, "line": error.line, "cause": error.cause} for error in session.unreadable],
        "findings": [finding_data(finding) for finding in report.findings],
    }
    return json_text(data) + "\n"


RENDERERS = {"text": as_text, "markdown": as_markdown, "json": as_json}


def _item(item: LoadedFile) -> dict[str, Any]:
    keys = "path", "name", "scope", "tokens", "lines", "hops", "importer", "line", "cut_line", "note"
    return {key: getattr(item, key) for key in keys}


def _declared(claim: budget.Declared) -> dict[str, Any]:
    sizes = {"declared": claim.tokens, "actual": claim.item.tokens, "variance": round(claim.variance, 3)}
    return {"path": claim.item.path, **sizes, "declared_in": claim.path, "line": claim.line}


def _title(report: ContextReport) -> str:
    return f"{report.session.agent}, started in {report.folder or 'the root'} (scope: {report.scope})"


def _verdict(report: ContextReport) -> str:
    limits = f"PASS to {report.limits.warn:,}, WARN to {report.limits.fail:,}"
    estimate = f"about {report.session.tokens:,} tokens always loaded, at {CHARACTERS_PER_TOKEN} characters each"
    blocking = sum(finding.blocking for finding in report.findings)
    faults = f"; {lines.plural(blocking, 'blocking finding')}" if blocking else ""
    return f"{report.status}{'' if report.complete else ', incomplete'}: {estimate} ({limits}){faults}"


def _markdown_cell(cell: str) -> str:
    indent = len(cell) - len(cell.lstrip(" "))
    return "&nbsp;" * 2 * indent + markdown(cell, in_table=True)


def _tables(report: ContextReport) -> Iterator[Table]:
    return (table for table in (*_load_tables(report.session), *_budget_tables(report)) if table.rows)


def _load_tables(session: Session) -> Iterator[Table]:
    for when in "always", "on-demand":
        rows: list[tuple[str, ...]] = [
            (f"{item.tokens:,}", f"{item.lines:,}", _label(item)) for item in session.loaded(when)
        ]
        yield Table(_WHEN[when], ("Tokens", "Lines", "File"), rows, 2)
    yield Table(_WHEN["never"], ("File",), [(_label(item),) for item in session.loaded("never")])
    yield Table("Could not be read, so not counted", ("File",), [(str(error),) for error in session.unreadable])


def _label(item: LoadedFile) -> str:
    never = item.when == "never"
    name = f"{'  ' * item.hops * (not never)}{'@' if item.importer else ''}{item.name}"
    link = f" -> {item.path}" if item.path != item.name else ""
    origin = f"imported at {item.importer}:{item.line}" if never and item.importer else ""
    notes = "; ".join(filter(None, ["" if item.scope == "project" else item.scope, origin, item.note]))
    return name + link + (f" ({notes})" if notes else "")


def _budget_tables(report: ContextReport) -> Iterator[Table]:
    total = report.session.tokens
    yield Table(
        "Largest files",
        ("Tokens", "Share", "File"),
        [(f"{item.tokens:,}", f"{item.tokens / total:.0%}", item.path) for item in budget.largest(report.session)],
        2,
    )
    yield Table(
        "Declared against actual",
        ("Declared", "Actual", "Off by", "File"),
        [
            (f"{c.tokens:,}", f"{c.item.tokens:,}", f"{c.variance:+.0%}", f"{c.item.path} (at {c.path}:{c.line})")
            for c in report.misdeclared
        ],
        3,
    )
    yield Table("Size advice", ("Advice",), [(f"{advice.path}: {advice.text}",) for advice in report.advice])
    yield Table(
        "Remedies (splitting a file into imports saves nothing)",
        ("Saves up to", "Remedy"),
        [(f"{remedy.saves:,}", f"{remedy.path}: {remedy.text}") for remedy in report.remedies],
        1,
    )
    yield Table(
        "Findings in the repository, for all agents",
        ("Finding",),
        [(f"{lines.location(f)}: {lines.grade(f)} {f.check} {lines.sentence(f)}",) for f in report.findings],
    )
