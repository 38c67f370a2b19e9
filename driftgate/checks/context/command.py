"""`driftgate context`: what one agent loads, as text, Markdown or JSON."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from driftgate.agents.files import instruction_files
from driftgate.agents.known import SESSIONS
from driftgate.agents.loaders import Mount, is_absolute
from driftgate.agents.session import CHARACTERS_PER_TOKEN, LoadedFile, Session, Setup, When, machine_of
from driftgate.checks.context import budget
from driftgate.core.errors import REDUCE, DriftgateError, Unreadable
from driftgate.core.finding import Finding
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.engine.audit import Subject, open_repo, open_subject
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.repo.git import MAX_FILE_BYTES, TooLarge
from driftgate.repo.ignore import GitIgnore
from driftgate.repo.tree import FILE, Tree, TreeEntry
from driftgate.reports import lines
from driftgate.reports.escape import json_text, markdown, terminal
from driftgate.reports.json import finding_data
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "context"
SUMMARY = "Show what an agent loads, and weigh it against the token budget"
EXAMPLE = "driftgate context packages/api --agent codex"

SCHEMA_VERSION = 1
_SHOWN_IN_FULL = ("context.budget", "context.size")  # so their findings would only repeat the report
_WHEN: dict[When, str] = {"always": "Always loaded", "on-demand": "On demand", "never": "Not loaded"}


class _Report(NamedTuple):
    agent: str
    scope: str
    folder: str
    session: Session
    limits: budget.Limits
    misdeclared: list[budget.DeclaredSize]
    advice: list[budget.Advice]
    remedies: list[budget.Remedy]
    findings: list[Finding]

    @property
    def status(self) -> budget.Status:
        return self.limits.status(self.session.tokens)

    @property
    def complete(self) -> bool:
        return not self.session.unreadable and all(finding.level != "unverified" for finding in self.findings)


class _Table(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    numeric: int = 0  # how many columns, from the left


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="where the agent starts (default: here)")
    parser.add_argument("--agent", choices=SESSIONS, default="claude", help="default: claude")
    parser.add_argument(
        "--scope",
        choices=("project", "user", "all"),
        default="project",
        help="user and all read this machine's user and managed files (default: project)",
    )
    add_branch_argument(parser)
    add_report_arguments(parser, _RENDERERS)


def run(arguments: argparse.Namespace) -> int:
    report = _report(arguments.path, arguments.agent, arguments.scope, arguments.branch)
    write_report(arguments.output, _RENDERERS[arguments.format](report))
    return EXIT_FINDINGS if report.status == "FAIL" or any(finding.blocking for finding in report.findings) else 0


def _report(path: str, agent: str, scope: str, branch: str | None) -> _Report:
    with ExitStack() as stack:
        options = Options(_on_disk(path) if branch else path, branch=branch, offline=True)
        subject = open_subject(options, stack)
        repo = open_repo(subject, options, stack)
        limits = budget.limits_of(repo.config.options("context"))
        setup = _setup(subject, _working_folder(subject, path), scope)
        session = SESSIONS[agent](setup)
        checks = [check for check in repo.config.enabled() if check.startswith("context.") and setup.project]
        return _Report(
            agent=agent,
            scope=scope,
            folder=setup.folder,
            session=session,
            limits=limits,
            misdeclared=budget.misdeclared(setup.tree, session),
            advice=list(budget.size_advice(session)),
            remedies=budget.remedies(session) if session.tokens > limits.warn else [],
            findings=judge(repo, [check for check in checks if check not in _SHOWN_IN_FULL]).findings,
        )


def _setup(subject: Subject, folder: str, scope: str) -> Setup:
    setup = Setup(subject.tree, instruction_files(subject.tree), folder, _with_slashes(subject.location.root))
    if scope == "project":
        return setup
    machine = machine_of(sys.platform, os.environ, os.path.expanduser("~"))
    tree = _MachineTree(subject.tree, Mount(setup.root, machine.home))
    return setup._replace(tree=tree, machine=machine, project=scope == "all")


def _on_disk(path: str) -> str:
    """A folder of another commit need not be checked out."""
    folder = os.path.abspath(path)
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _working_folder(subject: Subject, path: str) -> str:
    folder = _with_slashes(os.path.relpath(os.path.realpath(path), subject.location.root))
    if folder == "." or (subject.location.bare and os.path.isdir(path)):
        return ""
    if not (os.path.isdir(path) or subject.tree.is_folder(folder)):
        raise DriftgateError(f"{path}: no such folder")
    return folder


def _with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


class _MachineTree(Tree):
    """A project's tree with the machine around it, for `--scope user|all`.

    Absolute paths, git-ignored files and links that leave the project are read from disk, as they are asked for.
    """

    def __init__(self, project: Tree, mount: Mount) -> None:
        super().__init__(dict(project.entries), project.commit)
        self._project = project
        self._mount = mount
        self._gitignore = GitIgnore(project)

    def follow(self, path: str) -> str | None:
        if not is_absolute(path):
            real = self._project.follow(path)
            if real is not None and (self._project.resolve(real) is not None or not self._gitignore.ignores(real)):
                return real
        if "\0" in path:
            return None
        location = _with_slashes(os.path.realpath(self._mount.absolute(path)))
        name = self._mount.name(location)
        if name not in self.entries and os.path.isfile(location):
            self.entries[name] = TreeEntry(FILE, "")
        return name

    def named(self, name: str) -> list[str]:
        return self._project.named(name)

    def files_under(self, folder: str) -> list[tuple[str, str]]:
        if not is_absolute(folder):
            return self._project.files_under(folder)
        paths, visited = [], set()
        for parent, subfolders, names in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(parent)) in visited:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders.sort()
            paths += [_with_slashes(os.path.join(parent, name)) for name in names]
        return [(path, path[len(folder) + 1 :]) for path in sorted(paths) if os.path.isfile(path)]

    def opaque(self, path: str) -> bool:
        return self.follow(path) is None

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        if path in self._project.entries:
            return self._project.read(path)
        with open(self._mount.absolute(path), "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(path, str(TooLarge()), remedy=REDUCE)
        return data


def _as_text(report: _Report) -> str:
    output = [_title(report), *report.session.remarks]
    for table in _tables(report):
        rows = [table.columns, *table.rows] if table.numeric else table.rows
        widths = [max(len(row[column]) for row in rows) for column in range(table.numeric)]
        output += ["", table.title]
        for row in rows:
            numbers = [cell.rjust(width) for cell, width in zip(row, widths, strict=False)]
            output.append("  " + "  ".join([*numbers, *filter(None, row[table.numeric :])]))
    return "".join(terminal(line) + "\n" for line in [*output, "", _verdict(report)])


def _as_markdown(report: _Report) -> str:
    output = [f"# {markdown(_title(report))}", "", f"**{_verdict(report)}**"]
    for remark in report.session.remarks:
        output += ["", markdown(remark)]
    for table in _tables(report):
        rule = ["---:" if column < table.numeric else "---" for column in range(len(table.columns))]
        output += ["", f"## {table.title}", "", f"| {' | '.join(table.columns)} |", f"|{'|'.join(rule)}|"]
        output += [f"| {' | '.join(map(_markdown_cell, row))} |" for row in table.rows]
    return "\n".join(output) + "\n"


def _as_json(report: _Report) -> str:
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


_RENDERERS = {"text": _as_text, "markdown": _as_markdown, "json": _as_json}


def _item(item: LoadedFile) -> dict[str, Any]:
    keys = "path", "name", "scope", "tokens", "lines", "hops", "importer", "line", "cut_line", "note"
    return {key: getattr(item, key) for key in keys}


def _declared(claim: budget.DeclaredSize) -> dict[str, Any]:
    sizes = {"declared": claim.tokens, "actual": claim.item.tokens, "variance": round(claim.variance, 3)}
    return {"path": claim.item.path, **sizes, "declared_in": claim.path, "line": claim.line}


def _title(report: _Report) -> str:
    return f"{report.session.agent}, started in {report.folder or 'the root'} (scope: {report.scope})"


def _verdict(report: _Report) -> str:
    limits = f"PASS to {report.limits.warn:,}, WARN to {report.limits.fail:,}"
    estimate = f"about {report.session.tokens:,} tokens always loaded, at {CHARACTERS_PER_TOKEN} characters each"
    blocking = sum(finding.blocking for finding in report.findings)
    faults = f"; {lines.plural(blocking, 'blocking finding')}" if blocking else ""
    return f"{report.status}{'' if report.complete else ', incomplete'}: {estimate} ({limits}){faults}"


def _markdown_cell(cell: str) -> str:
    indent = len(cell) - len(cell.lstrip(" "))
    return "&nbsp;" * 2 * indent + markdown(cell, in_table=True)


def _tables(report: _Report) -> Iterator[_Table]:
    return (table for table in (*_load_tables(report.session), *_budget_tables(report)) if table.rows)


def _load_tables(session: Session) -> Iterator[_Table]:
    for when in "always", "on-demand":
        rows: list[tuple[str, ...]] = [
            (f"{item.tokens:,}", f"{item.lines:,}", _label(item)) for item in session.loaded(when)
        ]
        yield _Table(_WHEN[when], ("Tokens", "Lines", "File"), rows, 2)
    yield _Table(_WHEN["never"], ("File",), [(_label(item),) for item in session.loaded("never")])
    yield _Table(
        "Could not be read, so the count may be too low", ("File",), [(str(error),) for error in session.unreadable]
    )


def _label(item: LoadedFile) -> str:
    never = item.when == "never"
    name = f"{'  ' * item.hops * (not never)}{'@' if item.importer else ''}{item.name}"
    link = f" -> {item.path}" if item.path != item.name else ""
    origin = f"imported at {item.importer}:{item.line}" if never and item.importer else ""
    notes = "; ".join(filter(None, ["" if item.scope == "project" else item.scope, origin, item.note]))
    return name + link + (f" ({notes})" if notes else "")


def _budget_tables(report: _Report) -> Iterator[_Table]:
    total = report.session.tokens
    yield _Table(
        "Largest files",
        ("Tokens", "Share", "File"),
        [(f"{item.tokens:,}", f"{item.tokens / total:.0%}", item.path) for item in budget.largest(report.session)],
        2,
    )
    yield _Table(
        "Declared against actual",
        ("Declared", "Actual", "Off by", "File"),
        [
            (f"{c.tokens:,}", f"{c.item.tokens:,}", f"{c.variance:+.0%}", f"{c.item.path} (at {c.path}:{c.line})")
            for c in report.misdeclared
        ],
        3,
    )
    yield _Table("Size advice", ("Advice",), [(f"{advice.path}: {advice.text}",) for advice in report.advice])
    yield _Table(
        "Remedies (splitting a file into imports saves nothing)",
        ("Saves up to", "Remedy"),
        [(f"{remedy.saves:,}", f"{remedy.path}: {remedy.text}") for remedy in report.remedies],
        1,
    )
    yield _Table(
        "Findings in the repository, for all agents",
        ("Finding",),
        [(f"{lines.location(f)}: {lines.grade(f)} {f.check} {lines.sentence(f)}",) for f in report.findings],
    )
