"""The status of a phase, as a memory file records it and as the plan has it."""

import re
from collections.abc import Iterator

from driftgate.checks.memory.files import read_named
from driftgate.checks.memory.model import Claim, Result, fresh, stale, unverifiable
from driftgate.checks.memory.statements import Statement
from driftgate.core.finding import Related
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import passages
from driftgate.inputs import Repo

_NUMBER = r"\d{1,3}(?:\.\d{1,2})?[a-z]?"
_PHASE = regex(rf"\b(?:[Pp]hases? +|PHASE +|P)({_NUMBER})(?: ?[-\u2013] ?(\d{{1,2}}))?\b")
_STATUSES = {
    "pending": regex(r"\b(?:pending|not started)\b", re.I),
    "in-progress": regex(r"\bin[ -]progress\b|\U0001f6a7|\U0001f504", re.I),
    "complete": regex(r"\b(?:completed?|done)\b(?! +[a-z])|[\u2705\u2713\u2714]", re.I),
}
_HEDGED = regex(r"\b(?:not(?! started)|when|once|after|until|if|before|almost|nearly|mostly|partial\w*)\b|%", re.I)
_COMPLETED_HEADING = regex(r"\W*(?:completed?|done)(?: (?:phases|work))?\W*", re.I)
_STATUS_LINE = regex(r"^[^\w\n]*+status\b.{0,60}", re.I | re.M)


def phase_claims(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    if statement.passage.kind == "cell" and statement.column == "status":
        yield from _in_row(statement)
        return
    matches = list(_PHASE.finditer(text))
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        rest = text[match.end() : following.start() if following else None][:80]
        if _HEDGED.search(text[: match.start()][-30:] + rest):
            continue
        status = _status(rest)
        listed = statement.passage.item and match.start() <= 6 and statement.headings
        if status is None and listed and _COMPLETED_HEADING.fullmatch(statement.headings[-1]):
            status = "complete"
        numbers = range(int(match[1]), int(match[2]) + 1) if match[2] and match[1].isdigit() else [match[1]]
        for number in numbers if status else ():
            yield statement.claim("phase", match.start(), status or "", str(number))


def _in_row(statement: Statement) -> Iterator[Claim]:
    cells = [lead for lead in statement.passage.leads if lead.kind == "cell"]
    if len(cells) < 2 or not (status := _status(statement.text)):
        return
    first = cells[1].source(statement.document).strip("*` ")
    is_phase_table = re.match(r"\W*phase\b", statement.document.text[cells[0].group :][:20], re.I)
    if match := _PHASE.match(first) or (is_phase_table and re.match(rf"P?({_NUMBER})\b", first)):
        yield statement.claim("phase", 0, status, match[1])


def _status(text: str) -> str | None:
    said = [status for status, pattern in _STATUSES.items() if pattern.search(text)]
    return said[0] if len(said) == 1 else None


def check_phase(repo: Repo, claim: Claim) -> Result:
    plan = _plan(repo)
    if plan is None:
        return unverifiable(claim, "there is no PLAN.md")
    entries = _planned(plan).get(claim.about, [])
    if len(entries) != 1:
        return unverifiable(claim, f"{plan.path} gives no single status for it")
    status, line = entries[0]
    return fresh(claim) if status == claim.value else stale(claim, status, source=Related(plan.path, line, status))


@memoized
def _plan(repo: Repo) -> Document | None:
    pointer = read_named(repo, ".rdf/active-plan")
    active = read_named(repo, pointer.text.strip()) if pointer and pointer.text.strip() else None
    return active or read_named(repo, "PLAN.md")


@memoized
def _planned(plan: Document) -> dict[str, list[tuple[str, int]]]:
    """Each phase's status and its line, from its heading or the first `Status:` line directly under it."""
    phases: dict[str, list[tuple[str, int]]] = {}
    number = None
    for passage in passages(plan):
        text = passage.source(plan)
        if passage.kind == "heading":
            match = _PHASE.match(text.lstrip("#* "))
            number, status, offset = match and match[1], _status(text), 0
        elif passage.kind == "prose" and (line := _STATUS_LINE.search(text)):
            status, offset = _status(line[0]), line.start()
        else:
            continue
        if number and status:
            phases.setdefault(number, []).append((status, plan.line_at(passage.start + offset)))
            number = None
    return phases
