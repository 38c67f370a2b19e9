"""One cause as a fold of GitHub's Markdown: a line that says what is wrong, and beneath it each place."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from driftgate.core.finding import Finding
from driftgate.core.leads import Commit, Leads, Offer, SharedFile
from driftgate.core.wording import shared_length, shortened
from driftgate.formats.markdown import is_markdown
from driftgate.reports.causes import Cause
from driftgate.reports.escape import (
    html_link,
    html_words,
    markdown,
    markdown_block,
    markdown_code,
    markdown_link,
    shell,
)
from driftgate.reports.issue_marks import Box, Row
from driftgate.reports.lines import fitting, left_out, location, plural

_MAX_TEXT = 500
_MAX_ASIDE = 4000  # a remedy can be a long command, which is no use in part
_LONG = 200  # a reason or a remedy past this is folded
_MAX_DIFF_WIDTH = 140
_DIFF_LEAD = 40  # characters before the first difference in a long line
_PLACES_IN_A_ROW = 25
_COMMITS_NAMED = 3
_HUBS_COPY = "the hub's copy"
_COMMON_OPENINGS = ("the ", "this ", "a ", "an ", "no ", "not ", "it ", "its ")  # any other word may be a user's name


class Detail(NamedTuple):
    """How much is shown."""

    rows: int | None = None  # of each entry
    diff_size: int = 2000  # characters
    linked: int | None = None  # the rows of each entry that have links
    linked_in_advice: int | None = None


def fold(summary: str, blocks: Iterable[str], *, is_open: bool = False) -> str:
    """`summary` is HTML, and the blocks are Markdown."""
    return "\n\n".join([f"<details{' open' * is_open}><summary>{summary}</summary>", *blocks, "</details>"])


def causes_left_out(rest: Sequence[Cause]) -> Iterator[str]:
    if rest:
        yield left_out(sum(len(cause.findings) for cause in rest))


def box_of(offer: Offer) -> Box:
    return Box(offer.name, offer.digest)


def pull_label(url: str) -> str:
    number = url.rpartition("/")[2]
    return f"pull request {number}" if number.isdecimal() else "a pull request"


class Entries(NamedTuple):
    """What all entries of one page share."""

    leads: Leads = Leads()
    detail: Detail = Detail()
    new: Collection[str] = ()  # the ids of findings
    pulls: Mapping[str, str] = {}  # the address of each offer's open pull request, by its digest
    ticked: Collection[Box] = ()

    def entry(self, cause: Cause, *, is_open: bool = False) -> str:
        return fold(self._summary(cause), self._blocks(cause), is_open=is_open)

    def diff(self, lines: Sequence[str], share: int = 1) -> str:
        clipped = (shortened(line.expandtabs(4), _MAX_DIFF_WIDTH) for line in _from_each_difference(lines))
        shown = fitting(clipped, self.detail.diff_size * share, lambda line: len(line) + 1)
        rest = [f"... and {plural(len(lines) - len(shown), 'more line')}"] * (len(lines) > len(shown))
        return markdown_block("\n".join(shown + rest), "diff")

    def rows(self, findings: Sequence[Finding], shared: Collection[str] = ()) -> Iterator[str]:
        """A list, and a word on what it leaves out. `shared` are the texts that stand above it."""
        rows = self._alike(findings)
        shown = rows[: self.detail.rows]
        given: dict[str, str] = {}
        if shown:
            linked = len(shown[: self.detail.linked])
            yield "\n".join(self._row(row, shared, given, index < linked) for index, row in enumerate(shown))
        if rest := len(findings) - sum(map(len, shown)):
            yield left_out(rest)

    def _summary(self, cause: Cause) -> str:
        ids = {finding.id for finding in cause.findings}
        offers = [offer for offer in self.leads.offers if not ids.isdisjoint(offer.mends)]
        pulls = [self.pulls[offer.digest] for offer in offers if offer.digest in self.pulls]
        notes = [html_words(shortened(cause.extent, _LONG))]
        if commit := self.leads.commits.get(cause.commit):
            notes.append(f"since {html_link(f'<code>{commit.id[:7]}</code>', commit.url)}")
        if pulls:
            notes += (html_link(pull_label(url), url) for url in pulls[:_COMMITS_NAMED])
        elif offers or not ids.isdisjoint(self.leads.waiting):
            safe = ids & set().union(*(offer.mends for offer in offers if not offer.needs_approval))
            notes.append("fixable" if safe == ids else f"{len(safe)} fixable" if safe else "fix awaits approval")
        new = sum(finding_id in self.new for finding_id in ids)
        mark = f"<b>{'New' if new == len(ids) else f'{new} new'}:</b> " if new else ""
        title = cause.title[0].upper() + cause.title[1:] if cause.title.startswith(_COMMON_OPENINGS) else cause.title
        tail = ", ".join(filter(None, notes))
        return f"{mark}{html_words(title)}{f' <i>({tail})</i>' if tail else ''}"

    def _blocks(self, cause: Cause) -> Iterator[str]:
        first, *others = cause.findings
        if commit := self.leads.commits.get(cause.commit):
            yield f"**Broken by:** {_commit(commit, self.detail.linked != 0)}"
        shared = []
        for label, text, texts in (
            ("Why", first.evidence, {finding.evidence for finding in others}),
            ("Fix", first.remedy, {finding.remedy for finding in others}),
        ):
            if text and texts == {text}:
                shared.append(text)
                yield _aside(label, text) if len(text) > _LONG else f"**{label}:** {markdown(text)}"
        yield from self.rows(cause.findings, shared)
        yield f"More: {', '.join(markdown_code(f'driftgate explain {check}') for check in cause.checks)}"

    def _alike(self, findings: Iterable[Finding]) -> list[list[Finding]]:
        """Those that differ only in their line share a row."""
        apart = {*self.leads.shared, *self.leads.waiting}
        groups: dict[tuple[object, ...], list[Finding]] = {}
        for f in findings:
            key = f.check, f.level, f.path, bool(f.line), f.message, f.evidence, f.remedy, f.id in apart and f.id
            groups.setdefault(key, []).append(f)
        size = _PLACES_IN_A_ROW
        return [own[start : start + size] for own in groups.values() for start in range(0, len(own), size)]

    def _row(self, findings: list[Finding], shared: Collection[str], given: dict[str, str], links: bool) -> str:
        """`given` says for which place each long text was given in full."""
        first = findings[0]
        text, beneath = first.message, []
        for label, aside, form in ("Why", first.evidence, " ({})"), ("Fix", first.remedy, ". Fix: {}"):
            if not aside or aside in shared:
                continue
            if len(aside) <= _LONG:
                text = shortened(text, _MAX_TEXT) + form.format(aside)
            elif aside in given:
                beneath.append(f"{label}: the same as for {markdown_code(given[aside])}.")
            else:
                given[aside] = shortened(first.subject or location(first) or first.message, _LONG)
                beneath.append(_aside(label, aside))
        places = ", ".join(self._places(findings, links))
        said = f"{places}{': ' * bool(places)}{markdown(shortened(text, _MAX_TEXT + 2 * _LONG))}"
        if (copy := self.leads.shared.get(first.id)) and (words := _about_the_hubs_copy(copy, links)):
            said = f"{said.removesuffix('.')}. {words}"
        ids = tuple(finding.id for finding in findings if finding.blocking)
        blocks = [Row(said, first.check, first.level, ids).line, *beneath, *self._change(first)]
        return "\n\n".join(blocks).replace("\n", "\n  ").replace("\n  \n", "\n\n") + "\n" * (len(blocks) > 1)

    def _places(self, findings: list[Finding], links: bool) -> Iterator[str]:
        for index, finding in enumerate({finding.line: finding for finding in findings if finding.path}.values()):
            url = self.leads.file_urls.get(finding.path or "") if links else None
            if url and finding.line:  # a rendered page has no line numbers
                url += f"{'?plain=1' * is_markdown(finding.path or '')}#L{finding.line}"
            label = str(finding.line) if index else markdown_code(shortened(location(finding), _MAX_TEXT))
            yield markdown_link(label, url)

    def _change(self, finding: Finding) -> Iterator[str]:
        shared = self.leads.shared.get(finding.id)
        offer = next((offer for offer in self.leads.offers if offer.needs_approval and finding.id in offer.mends), None)
        if diff := offer.diff if offer else shared.diff if shared else ():
            yield self.diff(diff)
        if offer and (url := self.pulls.get(offer.digest)):
            yield f"This change is in {markdown_link(pull_label(url), url)}."
        elif offer and offer.has_box:
            yield box_of(offer).line("Approve this change, and open its pull request", self.ticked)
        elif finding.id in self.leads.waiting:
            yield f"To approve this change: {markdown_code(shell([*self.leads.fix_command, '--approve', finding.id]))}"


def _about_the_hubs_copy(shared: SharedFile, links: bool) -> str:
    sentences = [f"See {markdown_link(_HUBS_COPY, shared.url)}."] if shared.url and links else []
    if named := [_commit(commit, links) for commit in shared.lacks[:_COMMITS_NAMED]]:
        sentences.append(f"This one lacks {', '.join(named)}{' and more' * (len(shared.lacks) > len(named))}.")
    elif shared.last_change:
        sentences.append(f"The hub last changed it in {_commit(shared.last_change, links)}.")
    return " ".join(sentences)


def _commit(commit: Commit, links: bool) -> str:
    link = markdown_link(f"`{commit.id[:7]}`", commit.url if links else None)
    return f"{link} {markdown_code(shortened(commit.subject, _LONG // 2))}"


def _from_each_difference(lines: Sequence[str]) -> Iterator[str]:
    """Puts each edited line beside its new form, and starts a long pair near where they differ."""
    removed: list[str] = []
    for sign, run in groupby(lines, lambda line: line[:1]):
        own = list(run)
        if sign == "+" and len(own) == len(removed):
            for pair in zip(removed, own, strict=True):
                alike = shared_length(pair[0][1:], pair[1][1:])
                start = alike - _DIFF_LEAD if alike > _MAX_DIFF_WIDTH - _DIFF_LEAD else 0
                yield from (f"{line[0]}{'...' * bool(start)}{line[1 + start :]}" for line in pair)
        else:
            yield from removed + own * (sign != "-")
        removed = own if sign == "-" else []
    yield from removed


def _aside(label: str, text: str) -> str:
    return fold(label, [markdown(shortened(text, _MAX_ASIDE))])
