"""The report as the body of the convergence issue: what to do first, then a fold for each cause."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from driftgate.core.leads import HUB_PLACEHOLDER, Leads, Offer
from driftgate.core.report import Report
from driftgate.core.wording import shortened
from driftgate.reports import lines
from driftgate.reports.causes import Cause, causes, declared_titles, title_of_check
from driftgate.reports.closing import not_checked
from driftgate.reports.entries import Detail, Entries, box_of, causes_left_out, fold, pull_label
from driftgate.reports.escape import (
    html_link,
    html_words,
    markdown,
    markdown_block,
    markdown_code,
    markdown_link,
    shell,
)
from driftgate.reports.issue_marks import AUDIT_AGAIN, MARKER, Box, Row
from driftgate.reports.lines import byte_length, plural

BODY_LIMIT = 65_536  # GitHub counts characters; bytes are never fewer

_ENTRIES_IN_SIGHT = 13
_ENTRIES_FOR_EACH_ROW = 10  # where rows are cut, so that a flood of one cause hides no other
_MAX_NAME = 200
_SHARE_OF_A_CLASS = 4  # its diff may be this many times as long as that of one fix
_HEADINGS = {"defect": "Must fix", "drift": "Should fix"}
# The first that fits is used. Long diffs go first, then links, and only then findings.
_DETAILS = (
    Detail(),
    Detail(diff_size=600),
    *(Detail(None, 600, linked, linked_in_advice=0) for linked in (None, 100, 50, 20, 5, 0)),
    *(Detail(rows, 600, linked_in_advice=0) for rows in (400, 280, 200, 140, 100, 70, 50, 35, 25, 12, 6, 3, 1, 0)),
)


class Earlier(NamedTuple):
    """Findings of the last write that this run did not report."""

    row: Row  # as they were listed
    findings: int


class Since(NamedTuple):
    """What changed since the issue was last written."""

    new: Collection[str] = ()  # the ids of findings
    new_count: int = 0
    mended: Sequence[Earlier] = ()
    unseen: Sequence[Earlier] = ()


def render(
    report: Report,
    since: Since | None = None,
    pulls: Mapping[str, str] | None = None,
    ticked: Collection[Box] = (),
    limit: int = BODY_LIMIT,
) -> str:
    """`pulls` are the addresses of open pull requests, by the digest of their fix. `limit` is in bytes."""
    leads, titles = report.leads or Leads(report.command), declared_titles(report.checks)
    found = causes((finding for finding in report.findings if finding.level != "unverified"), titles)
    for detail in _DETAILS:
        entries = Entries(leads, detail, since.new if since else (), pulls or {}, ticked)
        text = "\n\n".join(_Page(report, found, since, entries).blocks()) + "\n"
        if size(text) <= limit:
            break
    return text


def size(text: str) -> int:
    """With room for the CRLF that GitHub's editor would end each line with."""
    return byte_length(text) + text.count("\n") + 2


class _Page:
    def __init__(self, report: Report, found: list[Cause], since: Since | None, entries: Entries) -> None:
        self.report, self.since, self.entries = report, since, entries
        self.leads, self.most = entries.leads, entries.detail.rows
        self.problems = [cause for cause in found if cause.findings[0].blocking]
        self.advice = [cause for cause in found if not cause.findings[0].blocking]
        self.obstacles = [finding for finding in report.findings if finding.level == "unverified"]
        self.ids = {finding.id for finding in report.findings if finding.blocking}
        self.unseen = since.unseen if since else ()

    def blocks(self) -> Iterator[str]:
        yield MARKER
        yield " ".join(self._headline())
        yield from self._fixes()
        yield from self._problems()
        yield from self._not_rechecked()
        if rest := [*self._obstacles(), *self._advice(), *self._mended()]:
            yield from ["---", *rest] if self.problems or self.unseen else rest
        yield self._how_to_repeat()
        if self.leads.has_boxes and (self.problems or self.unseen or self.report.narrowed):
            yield AUDIT_AGAIN.line("Audit again now", self.entries.ticked)

    def _headline(self) -> Iterator[str]:
        count, causes_count = len(self.ids), len(self.problems)
        if count:
            grouped = f" from {plural(causes_count, 'cause')}" * (count > causes_count)
            yield f"**{plural(count, 'problem')}{grouped}.**"
        else:
            is_whole = self.report.complete and not self.unseen and not self.report.narrowed
            yield "**No problems.**" if is_whole else "**No problems in what this run could check.**"
        if self.obstacles:
            yield f"The audit is incomplete: {not_checked(self.obstacles)}."
        if self.since:
            changes = {"new": self.since.new_count, "mended": _count(self.since.mended)}
            listed = ", ".join(f"{number} {word}" for word, number in changes.items() if number)
            yield f"Since the last update: {listed or 'none new, none mended'}."
        if self.unseen:
            yield f"{plural(_count(self.unseen), 'earlier problem')} could not be rechecked."
        if self.report.narrowed:
            yield "Options narrowed this run, and only a full one closes the issue."

    def _fixes(self) -> Iterator[str]:
        offers = [offer for offer in self.leads.offers if not offer.needs_approval]
        safe = self.ids & set().union(*(offer.mends for offer in offers))
        waiting = self.ids & self.leads.waiting - safe
        if safe:
            more = f", and {len(waiting)} more with your approval" if waiting else ""
            yield from self._safe_fixes(f"driftgate can fix {len(safe)} of them{more}.", offers)
        elif waiting:
            yield f"driftgate can fix {len(waiting)} of them once you approve the change. Their entries say how."
        elif self.ids and self.report.leads:
            yield "driftgate can fix none of them itself. Each entry says what to do."

    def _safe_fixes(self, lead: str, offers: list[Offer]) -> Iterator[str]:
        due = [offer for offer in offers if offer.digest not in self.entries.pulls]
        if boxed := [offer for offer in due if offer.has_box]:
            yield f"{lead} Tick a box to open its pull request:"
            yield "\n".join(map(self._class_row, offers))
            yield fold("What these boxes change", self._diffs(boxed))
            return
        if due:
            checkout = f"a checkout of {markdown_code(ref)}" if (ref := self._branch()) else "a checkout"
            yield f"{lead} Run this in {checkout}, and commit the result:"
            yield markdown_block(shell(list(self.leads.fix_command)), "sh")
        else:
            yield lead
        if opened := [offer for offer in offers if offer.digest in self.entries.pulls]:
            yield "\n".join(map(self._class_row, opened))

    def _class_row(self, offer: Offer) -> str:
        label = offer.title + (f" ({mended})" if (mended := len(offer.mends & self.ids)) else "")
        if url := self.entries.pulls.get(offer.digest):
            return f"- {label}: merge {markdown_link(pull_label(url), url)}"
        if offer.has_box:
            return box_of(offer).line(label, self.entries.ticked)
        return f"- {label}: run {markdown_code(shell(list(self.leads.fix_command)))}"

    def _diffs(self, offers: list[Offer]) -> Iterator[str]:
        for offer in offers if self.most != 0 else ():
            yield from (f"{offer.title}:", self.entries.diff(offer.diff, _SHARE_OF_A_CLASS))
        command = shell([word for word in self.leads.fix_command if word != "--write"])
        yield f"{markdown_code(command)} prints the whole diff."

    def _branch(self) -> str:
        ref = self.report.stamp.ref or "HEAD"
        return "" if ref == "HEAD" or (self.report.stamp.commit or "").startswith(ref) else shortened(ref, _MAX_NAME)

    def _problems(self) -> Iterator[str]:
        shown = self._fitting(self.problems)
        in_sight = shown if len(shown) == _ENTRIES_IN_SIGHT + 1 else shown[:_ENTRIES_IN_SIGHT]
        for level, own in groupby(in_sight, lambda cause: cause.level):
            yield f"### {_HEADINGS[level]}"
            yield from map(self.entries.entry, own)
        if rest := self.problems[len(in_sight) :]:
            new = sum(finding.id in self.entries.new for cause in rest for finding in cause.findings)
            note = f" <i>({plural(new, 'new problem')})</i>" if new else ""
            listed = [*map(self.entries.entry, shown[len(in_sight) :]), *causes_left_out(self.problems[len(shown) :])]
            yield fold(f"<b>{plural(len(rest), 'more cause')}</b>{note}", listed)

    def _fitting(self, found: list[Cause]) -> list[Cause]:
        return found if self.most is None else found[: self.most * _ENTRIES_FOR_EACH_ROW]

    def _not_rechecked(self) -> Iterator[str]:
        if self.unseen:
            lead = "This run could not see these. Each stays until a run sees it mended, or you close this issue."
            yield fold(f"<b>Not rechecked</b> <i>({_count(self.unseen)})</i>", [lead, *self._earlier(self.unseen)])

    def _mended(self) -> Iterator[str]:
        if self.since and self.since.mended:
            gone = [Earlier(row._replace(ids=()), findings) for row, findings in self.since.mended]
            yield fold(f"Mended since the last update <i>({_count(gone)})</i>", self._earlier(gone))

    def _earlier(self, earlier: Sequence[Earlier]) -> Iterator[str]:
        titles, shown = declared_titles(self.report.checks), earlier[: self.most]
        rows = (
            row if row.text else row._replace(text=f"{markdown(title_of_check(row.check, titles))} ({findings})")
            for row, findings in shown
        )
        if shown:
            yield "\n".join(row.line for row in rows)
        if rest := _count(earlier) - _count(shown):
            yield lines.left_out(rest)

    def _obstacles(self) -> Iterator[str]:
        if len(self.obstacles) == 1:
            (only,) = self.obstacles
            what = shortened(only.path, _MAX_NAME) if only.path else shortened(only.message, _MAX_NAME // 2)
            yield fold(f"Could not be checked: {html_words(what)}", self.entries.rows(self.obstacles))
        elif self.obstacles:
            yield fold(f"Could not be checked <i>({len(self.obstacles)})</i>", self.entries.rows(self.obstacles))

    def _advice(self) -> Iterator[str]:
        if count := sum(len(cause.findings) for cause in self.advice):
            lead = "These are notes and unproven findings. They do not hold this issue open."
            detail = self.entries.detail
            entries = self.entries._replace(detail=detail._replace(linked=detail.linked_in_advice))
            shown = self._fitting(self.advice)
            listed = [*map(entries.entry, shown), *causes_left_out(self.advice[len(shown) :])]
            yield fold(f"Advice <i>({count})</i>", [lead, *listed])
        if manual := [check for check in self.report.checks if check.status == "manual"]:
            rows = [
                f"- {markdown(shortened(check.decision.title, _MAX_NAME))} ({markdown_code(check.id)})"
                for check in manual[: self.most]
            ]
            yield fold(f"Rules that only a person can judge <i>({len(manual)})</i>", ["\n".join(rows)] * bool(rows))

    def _how_to_repeat(self) -> str:
        stamp, command = self.report.stamp, list(self.leads.audit_command)
        commit = self.leads.commits.get(stamp.commit or "")
        at = html_link(f"<code>{stamp.commit[:7]}</code>", commit.url if commit else None) if stamp.commit else ""
        audited = " at ".join(filter(None, [html_words(self._branch()), at]))
        blocks = [
            "Run this in a clone to list every finding as it stands now"
            + ", with a token in `GITHUB_TOKEN`" * ("--live" in command)
            + f". Put the path of a clone of the hub in place of `{HUB_PLACEHOLDER}`" * (HUB_PLACEHOLDER in command)
            + ":",
            markdown_block(shell(command), "sh"),
            "To accept a problem that is meant, name its file and check under `per-file-ignores` in `.driftgate.yml`. "
            "Close this issue as not planned, and it stays closed until there is a new problem.",
            markdown_code(shortened(lines.stamp(stamp), 2 * _MAX_NAME)),
        ]
        if lacking := " and ".join(map(markdown_code, self.leads.ticks_lack)):
            blocks.insert(2, f"This issue has no boxes, since the workflow for ticks would audit without {lacking}.")
        return fold(f"Audited {audited}{' ' * bool(audited)}on {stamp.time[:10]}: how to run it yourself", blocks)


def _count(earlier: Sequence[Earlier]) -> int:
    return sum(findings for _, findings in earlier)
