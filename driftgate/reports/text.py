"""The report for a terminal: one entry for each cause, with its places, the source line and the remedy."""

from collections.abc import Callable, Iterator, Sequence

from driftgate.core.finding import Finding, LetPass
from driftgate.core.report import DEFAULT_GATE, Gate, Report
from driftgate.reports import lines
from driftgate.reports.causes import declared_titles
from driftgate.reports.closing import Fixable, conclusion, how_to_silence
from driftgate.reports.escape import printable, terminal
from driftgate.reports.places import Entry, entries

Paint = Callable[[str, str], str]

_STYLES = {"defect": "1;31", "drift": "1;33", "unverified": "1;35", "note": "1;36", "file": "1", "faint": "2"}
_EXCERPT_WIDTH, _EXCERPT_LEAD = 100, 50
_PLACES_WIDTH = 100
_INDENT = "    "
_EXCERPTS_IN_FULL = 3  # an entry that would quote more lines than these quotes none
_ADVICE_IN_FULL = 5  # more than these are listed without their proof and remedy


def render(
    report: Report,
    gate: Gate = DEFAULT_GATE,
    offer: Fixable | None = None,
    *,
    color: bool = False,
    verbose: bool = False,
    accept: str = "driftgate baseline",
) -> str:
    """What is proven comes first, then what could not be seen, then advice. `accept` writes their baseline."""

    def paint(style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color else text

    titles = declared_titles(report.checks)

    def grouped(findings: list[Finding]) -> list[Entry]:
        return entries(findings, titles, in_full=True)

    proven = grouped([finding for finding in report.findings if finding.blocking])
    unseen = grouped([finding for finding in report.findings if finding.level == "unverified"])
    advice = [finding for finding in report.findings if not finding.blocking and finding.level != "unverified"]
    blocks = [_entry(entry, paint, verbose) for entry in (*proven, *unseen)]
    if advice:
        blocks.append(iter([paint("file", "Notes and unproven findings, which fail nothing:")]))
    if verbose or len(advice) <= _ADVICE_IN_FULL:
        blocks += (_entry(entry, paint, verbose) for entry in grouped(advice))
    else:
        blocks.append(_in_brief(grouped(advice), paint))
    if report.let_pass:
        blocks.append(iter([paint("file", "Not found as written, and let pass:"), *map(_let_pass, report.let_pass)]))
    problems = [finding for entry in proven for finding in entry.cause.findings]
    blocks.append(_closing(report, problems, accept, conclusion(report, gate, offer), paint))
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def _let_pass(entry: LetPass) -> str:
    return terminal(f"{entry.path}:{entry.line}: {entry.check} {entry.subject}: {entry.reason} [{entry.rule}]")


def _entry(entry: Entry, paint: Paint, verbose: bool) -> Iterator[str]:
    runs = {details: _repeats(findings) for details, findings in entry.runs.items()}
    wordings = [alike for run in runs.values() for alike in run]
    if len(wordings) == 1:
        first, *others = wordings[0]
        yield _headline(first, paint)
        yield from _quoted(first, _INDENT, paint)
        yield from _indented(entry.shared, _INDENT)
        yield from _places(f"{len(others)} more: ", others, _INDENT)
        return
    yield _heading(entry, paint)
    yield from _indented(entry.shared, _INDENT)
    for details, run in runs.items():
        for first, *others in run:
            yield _INDENT + _place(first, entry, paint)
            if verbose or len(wordings) <= _EXCERPTS_IN_FULL:
                yield from _quoted(first, _INDENT * 2, paint)
            yield from _places(f"{len(others)} more: ", others, _INDENT * 2)
        yield from _indented(details, _INDENT * 2)


def _repeats(findings: list[Finding]) -> list[list[Finding]]:
    """Those that differ only in their place belong together."""
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.check, lines.grade(finding), finding.subject, finding.message), []).append(finding)
    return list(alike.values())


def _in_brief(advice: list[Entry], paint: Paint) -> Iterator[str]:
    for entry in advice:
        if len(entry.cause.findings) == 1:
            yield _headline(entry.cause.findings[0], paint)
        else:
            yield _heading(entry, paint)
            yield from _places("", entry.cause.findings, _INDENT)
    yield paint("faint", "`--verbose` shows each of these with its remedy.")


def _heading(entry: Entry, paint: Paint) -> str:
    first = entry.cause.findings[0]
    check = f" {terminal(first.check)}" if len(entry.checks) == 1 else ":"
    return f"{paint(first.level, lines.grade(first))}{check} {paint('file', terminal(entry.heading))}"


def _headline(finding: Finding, paint: Paint) -> str:
    where = paint("file", terminal(lines.location(finding) + ":")) + " " if finding.path else ""
    return f"{where}{paint(finding.level, lines.grade(finding))} {terminal(f'{finding.check} {finding.message}')}"


def _place(finding: Finding, entry: Entry, paint: Paint) -> str:
    """With only what the heading leaves open."""
    grade = lines.grade(finding)
    words = [
        "" if grade == lines.grade(entry.cause.findings[0]) else paint(finding.level, f"({grade})"),
        terminal(finding.check) if len(entry.checks) > 1 else "",
        "" if finding.message == entry.cause.title and finding.path else terminal(finding.message),
    ]
    where = paint("file", terminal(lines.location(finding))) if finding.path else ""
    return ": ".join(filter(None, [where, " ".join(filter(None, words))]))


def _indented(details: Sequence[str], indent: str) -> Iterator[str]:
    return (terminal(indent + line) for line in details)


def _places(label: str, findings: list[Finding], indent: str) -> Iterator[str]:
    """Several to a line, each as `path:line`."""
    row: list[str] = []
    for place in dict.fromkeys(filter(None, map(lines.location, findings))):
        if row and len(", ".join([*row, place])) > _PLACES_WIDTH:
            yield terminal(f"{indent}{label}{', '.join(row)},")
            row, label = [], " " * len(label)
        row.append(place)
    if row:
        yield terminal(f"{indent}{label}{', '.join(row)}")


def _quoted(finding: Finding, indent: str, paint: Paint) -> Iterator[str]:
    if finding.source_line and finding.column:
        excerpt, offset, width = _excerpt(finding, finding.column - 1)
        yield paint("faint", f"{indent}| ") + excerpt
        yield paint("faint", f"{indent}| ") + " " * offset + paint(finding.level, "^" * width)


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


def _closing(report: Report, problems: list[Finding], accept: str, last_line: str, paint: Paint) -> Iterator[str]:
    if silencing := how_to_silence(problems):
        yield terminal(f"{silencing}.")
        # A baseline holds no size, so it cannot excuse a change that makes a finding worse.
        is_acceptable = report.introduced is None or not any(finding.size for finding in problems)
        baseline = f"`{accept}` accepts all that is wrong today, and " * is_acceptable
        yield terminal(f"{baseline}`driftgate explain {problems[0].check}` describes the check.")
        yield ""
    yield paint("faint", terminal(lines.stamp(report.stamp)))
    found = f" | findings: {lines.counts(report)}" if report.findings or report.suppressed else ""
    yield paint("faint", f"checks: {lines.statuses(report)}{found}")
    yield paint("file", terminal(last_line))
