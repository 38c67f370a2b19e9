"""Divides an audit's fixes into one proposal for each class of drift, and words each one's pull request."""

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from driftgate.commands.hub_commits import commits_behind
from driftgate.core.check import covers, group_of
from driftgate.core.config import LOCK_PATH
from driftgate.core.finding import Finding, short_digest
from driftgate.core.lazy import regex
from driftgate.core.leads import Commit
from driftgate.core.report import Report
from driftgate.core.wording import shared_length
from driftgate.fix.plan import Plan, plan_fixes, plan_once
from driftgate.fix.summary import patch_lines, still_named
from driftgate.inputs import Repo
from driftgate.repo.tree import File, Tree, blob_id
from driftgate.reports.escape import markdown, markdown_code, markdown_link
from driftgate.reports.lines import fitting, location, plural

ROLLOUT = "hub/rollout"  # with a slash, so that a member's own `converge` leaves its branch alone
_WORKFLOWS = "-workflows"  # ends the name of a class that is apart, since a token may not be allowed to write those
_MAX_LIST_LENGTH = 12_000  # three lists stay under GitHub's limit, with room for people's own text
_MAX_ROW_LENGTH = 400
_MAX_APPROVALS = 50  # an issue has no room for more diffs
# A squash merge can make the description a commit message, where a code span protects nothing.
_CLOSING = regex(
    r"(?<![a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[:\s]{1,20}(?:[\w./-]{0,140}#\d|GH-\d|https?:))", re.I
)
_LOCKED_COMMIT = regex(r'[+-] *"commit":')
_TITLES = {
    ROLLOUT: "Take the hub's changes",
    "carried": "Update the copies of the hub's files",
    "imports": "Repair imports in instruction files",
    "refs": "Repair dead references",
    "text": "Bring prose in line with the house style",
    "versions": "Set versions from their source of truth",
}


class Proposal(NamedTuple):
    """The fixes of one class of drift."""

    name: str
    changes: dict[str, File | None]
    fixed: list[Finding]
    approved: bool = False
    hub_commits: Sequence[Commit] = ()  # those that it brings
    left: Sequence[tuple[str, str]] = ()  # for a person: a place, and what to do there
    joins: bool = False
    is_alone: bool = False  # it is one approved fix

    @property
    def has_workflows(self) -> bool:
        return any(map(_is_workflow, self.changes))

    @property
    def checks(self) -> tuple[str, ...]:
        return tuple(sorted({finding.check for finding in self.fixed}))

    @property
    def summary(self) -> str:
        if self.is_alone:
            finding = self.fixed[0]
            # Any other path could mention someone, or close an issue.
            is_plain = re.fullmatch(r"[\w./-]{1,100}", finding.path or "", re.ASCII)
            return f"Mend what {finding.check} found{f' in {finding.path}' if is_plain else ''}"
        kind = self.name.removesuffix(_WORKFLOWS)
        words = "Join the hub" if self.joins else _TITLES.get(kind, f"Mend what {kind} found")
        return words + " (workflow files)" * (kind != self.name)

    @property
    def title(self) -> str:
        return f"driftgate: {self.summary}"


class Proposals(NamedTuple):
    ready: list[Proposal]
    waiting: list[Finding]  # for approval
    refused: list[tuple[Finding, str]]


def propose(repo: Repo, report: Report, approvals: Collection[str]) -> Proposals:
    """Safe fixes go by group. Approved ones go by check, where a later run without the approval cannot undo them."""
    whole = plan_fixes(repo, report.findings, approvals, ())
    # Fixes that overlap in one plan may not in separate ones.
    due = [*whole.fixed, *(finding for finding, _ in whole.refused if finding.edits)]
    ready: list[Proposal] = []
    refused = {finding.id: (finding, reason) for finding, reason in whole.refused if not finding.edits}
    for group in sorted({group_of(finding.check) for finding in due if finding.safe}):
        findings = [finding for finding in report.findings if covers(group, finding.check)]
        checks = [check.id for check in report.checks if check.status != "off" and covers(group, check.id)]
        plan = plan_fixes(repo, findings, (), checks)
        if LOCK_PATH in plan.changes and (workflows := list(filter(_is_workflow, plan.changes))):
            # Their pull request may be declined, so the lock must not say that they have been merged.
            alone = plan_fixes(repo, findings, (), checks, workflows).changes
            plan.changes.pop(LOCK_PATH)
            plan.changes.update({path: file for path, file in alone.items() if path == LOCK_PATH})
        ready += _by_file(group, plan)
        refused |= {finding.id: (finding, reason) for finding, reason in plan.refused}
    for name, ids in _approved_classes(due).items():
        plan = plan_fixes(repo, [finding for finding in report.findings if finding.id in ids], ids, ())
        if plan.changes:
            ready.append(Proposal(name, plan.changes, plan.fixed, approved=True))
        refused |= {finding.id: (finding, reason) for finding, reason in plan.refused}
    ready = [
        each._replace(hub_commits=commits_behind(repo, each.changes)) if each.name.startswith("carried") else each
        for each in ready
    ]
    return Proposals(ready, whole.waiting, list(refused.values()))


def offered(repo: Repo, proposals: Proposals) -> Iterator[Proposal]:
    """What the issue has boxes for. Each approval has a class of its own, so that no tick undoes an earlier one."""
    yield from proposals.ready
    for finding in sorted(proposals.waiting, key=lambda finding: not finding.blocking)[:_MAX_APPROVALS]:
        if (plan := plan_once(repo.tree, [finding], [finding.id])).changes:
            yield Proposal(_class_alone(finding), plan.changes, plan.fixed, approved=True, is_alone=True)


def _class_alone(finding: Finding) -> str:
    return f"{finding.check}-{finding.id}"


def _by_file(group: str, plan: Plan) -> Iterator[Proposal]:
    for name, workflows in (group, False), (group + _WORKFLOWS, True):
        changes = {path: file for path, file in plan.changes.items() if _is_workflow(path) == workflows}
        if changes:
            yield Proposal(name, changes, [f for f in plan.fixed if any(edit.path in changes for edit in f.edits)])


def _is_workflow(path: str) -> bool:
    return path.startswith(".github/workflows/")


def _approved_classes(due: Sequence[Finding]) -> dict[str, set[str]]:
    """A finding's edits stay together: a deletion and its sweep are one change."""
    classes: dict[str, set[str]] = {}
    for finding in sorted(due, key=lambda finding: finding.check):
        if not finding.safe:
            apart = any(_is_workflow(edit.path) for edit in finding.edits)
            classes.setdefault(finding.check + _WORKFLOWS * apart, set()).add(finding.id)
    return classes


def could_hold(name: str, waiting: Finding) -> bool:
    """Whether an approval would put this finding's fix in the class of that name."""
    return name in (waiting.check, waiting.check + _WORKFLOWS, _class_alone(waiting))


def fix_digest(tree: Tree, proposal: Proposal) -> str:
    """Of the changed lines alone, so that edits elsewhere in a file, or in the hub, do not make a fix look new."""
    changes = _own_changes(proposal)
    if proposal.is_alone:  # two lines that read alike need two digests
        parts = [proposal.name, *(line for path in changes for line in _changed_lines(tree, path, changes[path]))]
    else:
        parts = [line for line in patch_lines(tree, changes) if line.startswith(("+", "-", "diff "))]
    if LOCK_PATH in changes:
        parts = [line for line in parts if not _LOCKED_COMMIT.match(line)]
    parts += [blob_id(file.content) for file in changes.values() if file and b"\0" in file.content]
    return short_digest("".join(parts), 20)


def shown_changes(tree: Tree, proposal: Proposal) -> Iterator[str]:
    """What the digest stands for: the changed lines under each file's name, and first the files that come or go."""
    edited = {}
    for path, file in _own_changes(proposal).items():
        if file and path in tree.entries and b"\0" in file.content:
            yield f"! the file {path}, which is binary to git"
        elif file and path in tree.entries:
            edited[path] = file
        else:
            length = plural(len((file.content if file else tree.stored(path)).splitlines()), "line")
            yield f"+ the new file {path} ({length})" if file else f"- the whole file {path} ({length})"
    for path, file in edited.items():
        yield f"@@ {path} @@"
        yield from _changed_lines(tree, path, file)


def _changed_lines(tree: Tree, path: str, file: File | None) -> Iterator[str]:
    """What both versions start and end with is not compared, since difflib is slow on a large file."""
    old, new = (tree.stored_or_none(path) or b"").split(b"\n"), (file.content if file else b"").split(b"\n")
    start = shared_length(old, new)
    end = shared_length(old[start:][::-1], new[start:][::-1])
    hunks = difflib.diff_bytes(difflib.unified_diff, old[start : len(old) - end], new[start : len(new) - end], n=0)
    return (line.decode(errors="replace").rstrip("\r") for line in islice(hunks, 2, None) if line[:1] != b"@")


def _own_changes(proposal: Proposal) -> dict[str, File | None]:
    """The lock only follows the other files."""
    return {path: file for path, file in proposal.changes.items() if path != LOCK_PATH} or proposal.changes


def describe(proposal: Proposal, issue: int | None) -> str:
    kind = "approved, and may replace what a person wrote" if proposal.approved else "safe"
    parts = [f"This changes {plural(len(proposal.changes), 'file')}. The fixes are {kind}."]
    if proposal.joins:
        parts.append(f"It joins this repository to its hub, and `{LOCK_PATH}` records what the hub asks of it.")
    if proposal.hub_commits:
        parts += ["It brings these commits of the hub:", _listed(list(map(_commit_row, proposal.hub_commits)))]
    if rows := [f"{_row(location(f), f.message)} ({markdown_code(f.check)})" for f in proposal.fixed]:
        parts += [*["It mends these findings:"] * (len(parts) > 1), _listed(list(dict.fromkeys(rows)))]
    mentions = [(f"{one.path}:{one.line}", one.message) for one in still_named(proposal.fixed, proposal.changes)]
    if leftovers := [_row(*mention) for mention in (*mentions, *proposal.left)]:
        parts += ["These need a person:", _listed(leftovers)]
    if proposal.name == "carried-workflows":
        parts.append(f"If another pull request updates `{LOCK_PATH}`, merge that one first.")
    parts.append("driftgate keeps this up to date until someone else commits here. Close it to decline these fixes.")
    if issue:
        parts.append(f"Refs #{issue}")
    return "\n\n".join(parts)


def _commit_row(commit: Commit) -> str:
    link = markdown_link(f"`{commit.id[:7]}`", commit.url)
    return f"{link} {markdown_code(_inert(commit.subject))}"


def _row(place: str, message: str) -> str:
    return f"{markdown_code(_inert(place))}: {markdown(_inert(message))}"


def _inert(text: str) -> str:
    """Users' text can neither close an issue nor pose as the state."""
    text = re.sub(" +", " ", text[:_MAX_ROW_LENGTH]).replace("<!-- driftgate:", "<!-- driftgate ")
    return _CLOSING.sub(r"\g<0> (quoted)", text)


def _listed(rows: list[str]) -> str:
    kept = fitting(rows, _MAX_LIST_LENGTH, len)
    if left_out := len(rows) - len(kept):
        kept.append(f"and {left_out} more")
    return "\n".join(f"- {row}" for row in kept)
