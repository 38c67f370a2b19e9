"""What a pull request says, and the state that it keeps in its description."""

import re
from typing import NamedTuple

from driftgate.core.config import LOCK_PATH
from driftgate.core.finding import Finding, short_digest
from driftgate.core.lazy import regex
from driftgate.fix.summary import patch_lines, still_named
from driftgate.repo.tree import File, Tree, blob_id
from driftgate.reports.escape import markdown, markdown_code
from driftgate.reports.lines import fitting, location, plural

_LIST_LENGTH = 12_000  # two lists stay under GitHub's limit, with room for people's own text
_ROW_LENGTH = 400
# A squash merge can make the description a commit message, where a code span protects nothing.
_CLOSING = regex(
    r"(?<![a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[:\s]{1,20}(?:[\w./-]{0,140}#\d|GH-\d|https?:))", re.I
)
_TITLES = {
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

    @property
    def has_workflows(self) -> bool:
        return any(map(is_workflow, self.changes))

    @property
    def checks(self) -> tuple[str, ...]:
        return tuple(sorted({finding.check for finding in self.fixed}))

    @property
    def title(self) -> str:
        kind = self.name.removesuffix("-workflows")
        words = _TITLES.get(kind, f"Mend what {kind} found")
        return f"driftgate: {words}" + " (workflow files)" * self.has_workflows


def is_workflow(path: str) -> bool:
    return path.startswith(".github/workflows/")


def fix_digest(tree: Tree, proposal: Proposal) -> str:
    """Of the changed lines alone, so that edits elsewhere in a file, or in the hub, do not make a fix look new."""
    changes = {path: file for path, file in proposal.changes.items() if path != LOCK_PATH} or proposal.changes
    parts = [line for line in patch_lines(tree, changes) if line.startswith(("+", "-", "diff "))]
    parts += [blob_id(file.content) for file in changes.values() if file and b"\0" in file.content]
    return short_digest("".join(parts), 20)


def describe(proposal: Proposal, issue: int | None) -> str:
    kind = "approved with `--approve`, and may replace what a person wrote" if proposal.approved else "safe"
    parts = [f"This changes {plural(len(proposal.changes), 'file')}. The fixes are {kind}."]
    parts.append(_listed([f"{_row(location(f), f.message)} ({markdown_code(f.check)})" for f in proposal.fixed]))
    mentions = still_named(proposal.fixed, proposal.changes)
    if leftovers := [_row(f"{place.path}:{place.line}", place.message) for place in mentions]:
        parts += ["These need a person:", _listed(leftovers)]
    if proposal.name == "carried-workflows":
        parts.append(f"If another pull request updates `{LOCK_PATH}`, merge that one first.")
    parts.append("driftgate keeps this up to date until someone else commits here. Close it to decline these fixes.")
    if issue:
        parts.append(f"Refs #{issue}")
    return "\n\n".join(parts)


def _row(place: str, message: str) -> str:
    return f"{markdown_code(_inert(place))}: {markdown(_inert(message))}"


def _inert(text: str) -> str:
    """Users' text can neither close an issue nor pose as the state."""
    text = re.sub(" +", " ", text[:_ROW_LENGTH]).replace("<!-- driftgate:", "<!-- driftgate ")
    return _CLOSING.sub(r"\g<0> (quoted)", text)


def _listed(rows: list[str]) -> str:
    kept = fitting(rows, _LIST_LENGTH, len)
    if left_out := len(rows) - len(kept):
        kept.append(f"and {left_out} more")
    return "\n".join(f"- {row}" for row in kept)
