"""`driftgate fix`."""

import argparse
import os
import stat
import sys
from collections.abc import Iterable

from driftgate.cli.audit import baseline_command, exit_status, fix_command, gate_of
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Report
from driftgate.engine.arguments import add_approval_argument, add_audit_arguments, add_failure_arguments, audit_options
from driftgate.engine.audit import Audit, opened_audit, run_audit
from driftgate.fix.plan import Plan, plan_fixes, plan_once
from driftgate.fix.summary import patch_lines, summary
from driftgate.fix.writer import write_changes
from driftgate.reports import text
from driftgate.reports.closing import Fixable, conclusion
from driftgate.reports.escape import shell, terminal
from driftgate.reports.output import wants_color

EXAMPLE = "driftgate fix --write --approve carried.modified"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audit_arguments(parser)
    parser.add_argument("--write", action="store_true", help="change the files (default: print the diff)")
    add_approval_argument(parser)
    parser.add_argument("--report", metavar="FILE", help="take the fixes from a saved JSON or MemoryLint report")
    add_failure_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    options = audit_options(arguments)
    with opened_audit(options) as audit:
        if arguments.write and audit.subject.is_commit:
            raise DriftgateError("`--write` changes a working tree, so it cannot go with `--branch` or a bare clone")
        report = audit.report.only_introduced()
        plan = _plan(audit, report, arguments)
        if not arguments.write:
            _print_patch(patch_lines(audit.repo.tree, plan.changes))
            print(summary(plan, written=False), end="", file=sys.stderr)
            offer = _offer(audit, report, plan, arguments)
            print(terminal(conclusion(report, gate_of(arguments), offer)), file=sys.stderr)
            return exit_status(report, arguments)
        write_changes(audit.subject.location.root, audit.repo.tree, plan.changes)
    print(summary(plan, written=True))
    left = run_audit(options).only_introduced() if plan.changes else report
    sys.stdout.write(text.render(left, gate_of(arguments), color=wants_color(), accept=baseline_command(arguments)))
    return exit_status(left, arguments)


def _plan(audit: Audit, report: Report, arguments: argparse.Namespace) -> Plan:
    if arguments.report:
        from driftgate.commands.saved import saved_findings

        findings = saved_findings(arguments.report, audit.repo, audit.subject.location.root)
        return plan_once(audit.repo.tree, findings, arguments.approve)
    # Looking again would reach the faults that `--since` leaves alone.
    checks = [] if arguments.since else [check.id for check in report.checks if check.status != "off"]
    return plan_fixes(audit.repo, report.findings, arguments.approve, checks)


def _offer(audit: Audit, report: Report, plan: Plan, arguments: argparse.Namespace) -> Fixable | None:
    """The same command with `--write`, where that would be taken."""
    command, writes = fix_command(audit.subject, audit_options(arguments))
    fixed = {finding.id for finding in plan.fixed} & {finding.id for finding in report.findings if finding.blocking}
    chosen = [("--report", arguments.report), ("--approve", ",".join(arguments.approve))]
    more = [shell(flag) for flag in chosen if flag[1]]
    return Fixable(len(fixed), " ".join([command, *more])) if writes and plan.changes and fixed else None


def _print_patch(lines: Iterable[str]) -> None:
    """Byte for byte into a pipe or a file. A terminal or a runner's log would obey what the files hold."""
    lines = list(lines)
    if sys.stdout.isatty() or (os.environ.get("GITHUB_ACTIONS") and not _prints_to_a_file()):
        exact, lines = lines, [_harmless(line) for line in lines]
        if lines != exact:
            print("Some characters are shown escaped; redirect the diff to a file to apply it.", file=sys.stderr)
    elif hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    sys.stdout.writelines(lines)


def _harmless(line: str) -> str:
    content = line.removesuffix("\n").removesuffix("\r")
    return "\t".join(map(terminal, content.split("\t"))) + line[len(content) :]


def _prints_to_a_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False
