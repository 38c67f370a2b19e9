"""The report for a terminal: grouped by file, with the source line and the remedy."""

from collections.abc import Callable, Iterator
from itertools import groupby

from driftgate.core.check import CHECKS
from driftgate.core.finding import Finding, LetPass
from driftgate.core.report import Report
from driftgate.reports import lines
from driftgate.reports.escape import printable, terminal

Paint = Callable[[str, str], str]

_STYLES = {"defect": "1;31", "drift": "1;33", "unverified": "1;35", "note": "1;36", "file": "1", "faint": "2"}
_EXCERPT_WIDTH, _EXCERPT_LEAD = 100, 50
_REPEATS_LISTED = 10
_ADVICE_IN_FULL = 5  # more than these are listed a line each
_ADVICE_OF_A_CHECK = 3


def render(report: Report, *, color: bool = False, verbose: bool = False, fix_command: str = "") -> str:
    """What is proven comes first, then what could not be seen, then advice."""

    def paint(style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color else text

    proven = [finding for finding in report.findings if finding.blocking]
    unseen = [finding for finding in report.findings if finding.level == "unverified"]
    advice = [finding for finding in report.findings if not finding.blocking and finding.level != "unverified"]
    blocks = [*_files(proven, paint), *_files(unseen, paint)]
    if advice and blocks:
        blocks.append(paint("file", "Notes and unproven findings, which fail nothing:"))
    if verbose or len(advice) <= _ADVICE_IN_FULL:
        blocks += _files(advice, paint)
    else:
        blocks.append("\n".join(_in_brief(advice, paint)))
    if report.let_pass:
        blocks.append(
            "\n".join([paint("file", "Not found as written, and let pass:"), *map(_let_pass, report.let_pass)])
        )
    return "\n\n".join([*blocks, "\n".join(_summary(report, paint, fix_command))]) + "\n"


def _let_pass(entry: LetPass) -> str:
    return terminal(f"{entry.path}:{entry.line}: {entry.check} {entry.subject}: {entry.reason} [{entry.rule}]")


def _files(findings: list[Finding], paint: Paint) -> list[str]:
    by_file: dict[str | None, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.path, []).append(finding)
    return ["\n".join(_file(own, paint)) for own in by_file.values()]


def _in_brief(findings: list[Finding], paint: Paint) -> Iterator[str]:
    by_check: dict[str, list[Finding]] = {}
    for finding in findings:
        by_check.setdefault(finding.check, []).append(finding)
    for check, own in by_check.items():
        shown = own if len(own) == _ADVICE_OF_A_CHECK + 1 else own[:_ADVICE_OF_A_CHECK]
        yield from (_headline(finding, paint) for finding in shown)
        if len(own) > len(shown):
            yield paint("faint", terminal(f"    and {len(own) - len(shown)} more of {check}"))
    yield paint("faint", "`driftgate audit --verbose` shows each of these with its remedy.")


def _file(findings: list[Finding], paint: Paint) -> Iterator[str]:
    repeats: dict[tuple[str, ...], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.line or 0):
        key = finding.check, finding.level, finding.confidence, finding.subject, finding.message, finding.evidence
        repeats.setdefault(key, []).append(finding)
    for first, *others in repeats.values():
        yield from _finding(first, paint)
        if numbers := [str(line) for line, _ in groupby(other.line for other in others) if line]:
            listed = ", ".join(numbers[:_REPEATS_LISTED]) + (", ..." if len(numbers) > _REPEATS_LISTED else "")
            yield paint("faint", f"    {len(others)} more: line{'s' * (len(numbers) > 1)} {listed}")


def _headline(finding: Finding, paint: Paint) -> str:
    where = paint("file", terminal(lines.location(finding) + ":")) + " " if finding.path else ""
    return f"{where}{paint(finding.level, lines.grade(finding))} {terminal(f'{finding.check} {finding.message}')}"


def _finding(finding: Finding, paint: Paint) -> Iterator[str]:
    yield _headline(finding, paint)
    if finding.source_line and finding.column:
        excerpt, offset, width = _excerpt(finding, finding.column - 1)
        yield paint("faint", "    | ") + excerpt
        yield paint("faint", "    | ") + " " * offset + paint(finding.level, "^" * width)
    if why := " ".join(filter(None, [finding.evidence, finding.rule and f"[{finding.rule}]"])):
        yield terminal(f"    why: {why}")
    for place in finding.related:
        yield terminal(f"    see: {place.path}{f':{place.line}' if place.line else ''}: {place.message}")
    yield terminal(f"    fix: {finding.remedy}")


def _excerpt(finding: Finding, column: int) -> tuple[str, int, int]:
    """The part of the line around the fault, with the caret's offset and width."""
    line = finding.source_line
    start = column - _EXCERPT_LEAD if column > _EXCERPT_WIDTH - _EXCERPT_LEAD // 2 else 0
    end = start + _EXCERPT_WIDTH
    before = ("..." if start else "") + _shown(line[start:column].lstrip())
    after = _shown(line[column:end].rstrip() or line[column:end]) + ("..." if len(line) > end else "")
    spellings = finding.subject, f"@{finding.subject}"  # an import's column is that of its `@`
    subject = next((text for text in spellings if line.startswith(text, column)), "")
    return before + after, _cells(before), max(1, min(_cells(_shown(subject)), _cells(after)))


def _shown(text: str) -> str:
    return printable(text.replace("\t", " ")).replace("##[", "##\\[")


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _summary(report: Report, paint: Paint, fix_command: str) -> Iterator[str]:
    yield paint("faint", terminal(lines.stamp(report.stamp)))
    yield paint("faint", f"checks: {lines.statuses(report)}")
    proven_first = sorted(report.findings, key=lambda finding: not finding.blocking)
    worst = next((finding.check for finding in proven_first if finding.check in CHECKS), None)
    command = fix_command or (worst and f"driftgate explain {worst}")
    next_step = f". Next: {terminal(command)}" if command else ""
    yield f"{paint('file', lines.verdict(report))}: {lines.counts(report)}{next_step}"
