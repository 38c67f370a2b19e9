"""The job summary of a pull request: what the change introduced, and the whole audit in a fold."""

from collections.abc import Iterator

from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.reports import markdown
from driftgate.reports.causes import causes, declared_titles
from driftgate.reports.entries import Detail, Entries, causes_left_out, fold
from driftgate.reports.lines import byte_length, fitting, plural

_SHARE_OF_THE_CHANGE = 5  # the lists of what it introduced each get this part of the limit
_ENTRIES = Entries(detail=Detail(rows=50))
_MOST_OPEN = 5


def _headline(report: Report) -> str:
    problems = len(_problems(report))
    if not problems and not report.complete:
        return "This change introduces no problems in what could be checked"
    return f"This change introduces {plural(problems, 'problem') if problems else 'no problems'}"


def render(report: Report, limit: int) -> str:
    """`limit` is in bytes."""
    lead = "\n\n".join(_blocks(report, limit // _SHARE_OF_THE_CHANGE))
    new = {finding.id for finding in _problems(report)}
    older = sum(finding.blocking and finding.id not in new for finding in report.findings)
    summary = "The full audit" + f", with {plural(older, 'problem')} that this change did not cause" * bool(older)
    whole = markdown.render(report, limit - byte_length(lead + fold(summary, [""])))
    return f"{lead}\n\n{fold(summary, [whole.rstrip()])}\n"


def _problems(report: Report) -> list[Finding]:
    return [finding for finding in report.introduced or () if finding.blocking]


def _blocks(report: Report, room: int) -> Iterator[str]:
    yield f"# {_headline(report)}"
    problems = _problems(report)
    repairs = report.repairs.findings if report.repairs else {}
    if fixable := sum(repairs[finding.id].safe for finding in problems if finding.id in repairs):
        yield f"`driftgate fix --write` can fix {fixable} of them."
    yield from _listed(report, problems, room)
    if advice := [f for f in report.introduced or () if not f.blocking and f.level != "unverified"]:
        yield fold(f"New advice, which fails nothing <i>({len(advice)})</i>", _listed(report, advice, room))
    if obstacles := [finding for finding in report.findings if finding.level == "unverified"]:
        yield fold(f"Could not be checked <i>({len(obstacles)})</i>", _ENTRIES.rows(obstacles))


def _listed(report: Report, findings: list[Finding], room: int) -> Iterator[str]:
    found = causes(findings, declared_titles(report.checks))
    shown = fitting((_ENTRIES.entry(cause, is_open=len(found) <= _MOST_OPEN) for cause in found), room, byte_length)
    yield from shown
    yield from causes_left_out(found[len(shown) :])
