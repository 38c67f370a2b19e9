"""Answers the boxes that one edit ticked in the convergence issue.

Only the edit's own ticks count, since only for those is it known who made them. Each edit gets a run of its own.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftgate.commands.converge import opened_base
from driftgate.commands.issue import Answered, convergence_issues
from driftgate.commands.proposals import fix_digest, offered, propose
from driftgate.commands.pull_keeper import PullOutcome, keep
from driftgate.engine.policy import Options
from driftgate.github.issue_state import CONVERGENCE, read_body
from driftgate.github.issues import explaining_failures
from driftgate.reports.escape import markdown, markdown_code
from driftgate.reports.issue_marks import AUDIT_AGAIN, Box, unticked

_STALE = "its change is no longer the one that was shown. The issue now has what this run found"


class IssueEdit(NamedTuple):
    number: int
    editor: str
    ticks: list[Box]


def new_ticks(before: str, after: str) -> list[Box]:
    """The boxes that are ticked in one body, and were clear in the body before it."""
    earlier = read_body(before).boxes
    return [box for box, ticked in read_body(after).boxes.items() if ticked and earlier.get(box) is False]


class Answer(NamedTuple):
    box: Box
    outcome: PullOutcome

    @property
    def is_open(self) -> bool:
        return self.outcome.action in ("opened", "updated", "unchanged")


def refusal(slug: str, edit: IssueEdit) -> str:
    """Why the edit starts nothing, if so. Someone who may not write is told, and the boxes are cleared."""
    if not edit.ticks:
        return "this edit ticked no box"
    with explaining_failures(CONVERGENCE, slug):
        issues = convergence_issues(slug)
        if all(issue["number"] != edit.number for issue in issues.find("open")):
            return f"issue {edit.number} is not the open convergence issue"
        if issues.may_write(edit.editor):
            return ""
        reason = f"`{edit.editor}` may not write to this repository, so the tick does not count"
        issue = issues.read(edit.number)
        issues.edit(issue, body=unticked(issue.get("body") or "", edit.ticks))
        issues.comment(issue, f"Nothing was done: {markdown(reason)}.")
    return reason


def open_pull_requests(options: Options, slug: str, audited: str, ticks: Sequence[Box]) -> Iterator[Answer]:
    """Fixes go where `converge` sends them. If the change shown does not apply there, to the `audited` branch."""
    left = [box for box in ticks if box != AUDIT_AGAIN]
    base = options.branch if options.branch != "HEAD" else None
    while left:
        with opened_base(options._replace(branch=base), slug, dry_run=False, default_branch=audited) as job:
            proposals = offered(job.repo, propose(job.repo, job.report, ()))
            names = {box.name for box in left}
            for proposal in (proposal for proposal in proposals if proposal.name in names):
                if (box := Box(proposal.name, fix_digest(job.repo.tree, proposal))) in left:
                    left.remove(box)
                    outcome = keep(job._replace(is_asked_for=True), proposal.name, proposal)
                    yield from [Answer(box, outcome)] if outcome else []
        if base or job.base == audited:
            break
        base = audited
    yield from (Answer(box, PullOutcome(box.name, "left", reason=_STALE)) for box in left)


def answered(ticks: Sequence[Box], answers: Sequence[Answer]) -> Answered:
    return Answered(ticks, {answer.box.digest: answer.outcome.url for answer in answers if answer.is_open})


def say_why_not(slug: str, edit: IssueEdit, answers: Sequence[Answer]) -> None:
    """In a comment, which outlasts the next write of the body."""
    refused = (answer.outcome for answer in answers if not answer.is_open)
    if said := [f"No pull request was written for {markdown_code(o.name)}: {markdown(o.reason)}." for o in refused]:
        with explaining_failures(CONVERGENCE, slug):
            convergence_issues(slug).comment({"number": edit.number}, "\n\n".join(said))
