"""The report as the body of the convergence issue."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.core.wording import shortened
from driftgate.reports import lines
from driftgate.reports.escape import markdown_block, markdown_code, shell
from driftgate.reports.lines import byte_length, fitting
from driftgate.reports.markdown import bullet

MARKER = "<!-- driftgate:issue -->"
BODY_LIMIT = 65_536  # GitHub counts characters; bytes are never fewer
NOT_RECHECKED = "**Not rechecked:** "

_MAX_FIELD_LENGTH = 500 + len("...")
_ROOM_FOR_HEADINGS = 1000
_ROOM_FOR_EACH_SECTION = 3000  # so that a flood of drift does not hide all that could not be verified

_MAX_MANUAL = 60
_TITLES = {"defect": "Must fix", "drift": "Converge", "unverified": "Could not verify", "note": "Notes"}


class IssueItem(NamedTuple):
    section: str  # a level
    text: str  # one line of Markdown
    findings: int = 1


def render(report: Report, earlier: Sequence[IssueItem] = (), limit: int = BODY_LIMIT) -> str:
    """`earlier` are findings of past runs that this one could not see. `limit` is in bytes."""
    head = "\n\n".join(_head(report, sum(item.findings for item in earlier)))
    sections: dict[str, list[IssueItem]] = {level: [] for level in _TITLES}
    for item in *earlier, *map(_item, report.findings):
        sections[item.section].append(item)
    sections = {level: items for level, items in sections.items() if items}
    room = limit - size(head) - _ROOM_FOR_HEADINGS
    parts = [head]
    for index, (level, items) in enumerate(sections.items()):
        reserved = sum(map(_reserve, list(sections.values())[index + 1 :]))
        shown = fitting(items, room - reserved, lambda item: size(item.text))
        room -= sum(size(item.text) for item in shown)
        parts.append(_section(level, items, shown))
    return "\n\n".join(parts) + "\n"


def size(text: str) -> int:
    """With room for the CRLF that GitHub's editor would end it with."""
    return byte_length(text) + 2


def _head(report: Report, unseen: int) -> Iterable[str]:
    yield MARKER
    yield f"**{lines.verdict(report)}**: {lines.counts(report)}"
    if unseen:
        yield (
            f"This run could not recheck {lines.plural(unseen, 'earlier finding')}, not counted above. "
            "Each stays listed until a run sees it fixed, or until you close this issue."
        )
    if report.narrowed:
        yield "This run was narrowed by its options. Only a full run closes this issue."
    elif not unseen and not any(finding.blocking for finding in report.findings):
        yield "Nothing to fix." if report.complete else "Nothing to fix in what could be verified."
    if manual := [check.id for check in report.checks if check.status == "manual"]:
        listed = ", ".join(markdown_code(_clip(check_id)) for check_id in manual[:_MAX_MANUAL])
        yield f"<details><summary>To judge by hand ({len(manual)})</summary>\n\n{listed}\n\n</details>"
    yield f"Audited: {markdown_code(_clip(lines.stamp(report.stamp)))}"
    yield "The repository may have moved on, so run the audit again before you act:"
    yield markdown_block(shell(report.command), "sh")


def _item(finding: Finding) -> IssueItem:
    short = finding._replace(
        path=finding.path and _clip(finding.path),
        message=_clip(finding.message),
        evidence=_clip(finding.evidence),
        remedy=_clip(finding.remedy),
    )
    if finding.blocking:
        # The id lets a later run find this line again.
        return IssueItem(finding.level, f"{bullet(short)} <!-- {finding.id} -->")
    if finding.level in ("defect", "drift"):
        return IssueItem("note", f"{bullet(short)}, {lines.grade(finding)}")
    return IssueItem(finding.level, bullet(short))


def _clip(text: str) -> str:
    return shortened(text, _MAX_FIELD_LENGTH)


def _reserve(items: list[IssueItem]) -> int:
    return min(_ROOM_FOR_EACH_SECTION, sum(size(item.text) for item in items))


def _section(level: str, items: list[IssueItem], shown: list[IssueItem]) -> str:
    total = sum(item.findings for item in items)
    parts = ["\n".join(item.text for item in shown)] if shown else []
    if left_out := total - sum(item.findings for item in shown):
        parts.append(f"{lines.plural(left_out, 'more finding')} left out for size. The command above lists them all.")
    title = f"{_TITLES[level]} ({total})"
    if level == "note":
        return "\n\n".join([f"<details><summary>{title}</summary>", *parts, "</details>"])
    return "\n\n".join([f"## {title}", *parts])
