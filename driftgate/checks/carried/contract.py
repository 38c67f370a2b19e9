"""Workflows against the names and wiring that the hub fixes."""

from collections.abc import Iterator
from itertools import groupby

from driftgate.checks.carried import SHARED_FILES
from driftgate.checks.carried.copies import with_ruling
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.formats.document import Document
from driftgate.formats.workflow import job_span, jobs
from driftgate.hub.units import Clause
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_CHECK = "carried.contract"

_CI = ".github/workflows/ci.yml"


@check(
    "carried.contract",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    unless=NOT_SET_UP,
    bad={
        "hub:spec/files.yml": f"baseline:\n  - path: {_CI}\n    contract: {{requiredJobKeys: [validate]}}\n",
        _CI: "jobs:\n  checks:\n    steps: [{run: make test}]\n",
    },
    good={_CI: "jobs:\n  validate:\n    steps: [{run: make test}]\n"},
)
def contract(repo: Repo) -> Iterator[Finding]:
    """A workflow lacks a job, name or token that the hub's contract requires, or has one that it forbids.

    Rulesets and other workflows depend on these names. The rest of the workflow is the repository's own.

    Applies: The hub declares a `contract` for a workflow that this repository has.
    """
    # An absent workflow, or an absent verbatim job, is `carried.missing`.
    verbatim = {
        Clause(unit.path, "requiredJobKeys", unit.name, "") for unit in repo.standard.units if unit.kind == "job"
    }
    due = [c for c in repo.standard.clauses if repo.tree.is_file(c.path) or repo.tree.opaque(c.path)]
    if not due:
        raise NotApplicable("no workflow here has a contract")
    for path, clauses in groupby(due, key=lambda clause: clause.path):
        try:
            document = repo.tree.document(path)
            for clause in clauses:
                if clause not in verbatim and (finding := _JUDGES[clause.rule](document, clause)):
                    yield with_ruling(repo, path, finding)
        except Unreadable as error:
            yield unreadable(_CHECK, error)


def _job_key(document: Document, clause: Clause) -> Finding | None:
    if clause.job in jobs(document):
        return None
    message = f"the hub's contract requires the job {clause.job}, and it is absent"
    remedy = f"add the job, or give the one that does its work the key {clause.job}"
    return found(_CHECK, Place(document.path), clause.job, message, remedy=remedy)


def _check_name(document: Document, clause: Clause) -> Finding | None:
    names = [name.text for job in jobs(document).values() if (name := job.get("name"))]
    if clause.text in names:
        return None
    message = f'the hub\'s contract requires a job named "{clause.text}", and none is'
    remedy = "set it as the `name` of the job that reports the check; a step's name does not count"
    return found(_CHECK, Place(document.path), clause.text, message, remedy=remedy)


def _artifact_name(document: Document, clause: Clause) -> Finding | None:
    if _line_with(document, (0, len(document.text)), clause.text):
        return None
    message = f"the hub's contract requires an artifact name with {_shown(clause)}, and there is none"
    return found(_CHECK, Place(document.path), clause.text, message, remedy="name the artifact as the contract does")


def _required_token(document: Document, clause: Clause) -> Finding | None:
    span = job_span(document, clause.job)
    if span is None or _line_with(document, span, clause.text):
        return None
    message = f"the job {clause.job} lacks {_shown(clause)}, which the hub's contract requires"
    remedy = "add it to the job; a comment line does not count"
    return found(_CHECK, Place(document.path, document.line_at(span[0])), _subject(clause), message, remedy=remedy)


def _forbidden_token(document: Document, clause: Clause) -> Finding | None:
    span = job_span(document, clause.job)
    line = _line_with(document, span, clause.text) if span else None
    if line is None:
        return None
    message = f"the job {clause.job} has {_shown(clause)}, which the hub's contract forbids"
    return found(_CHECK, Place(document.path, line), _subject(clause), message, remedy="remove it from the job")


def _line_with(document: Document, span: tuple[int, int], token: str) -> int | None:
    """Where the token first is, with comment lines left out. A token may span lines."""
    every = range(document.line_at(span[0]), document.line_at(span[1]) + 1)
    numbers = [number for number in every if not document.lines[number - 1].lstrip().startswith("#")]
    text = "".join(document.lines[number - 1] + "\n" for number in numbers)
    start = text.find(token)
    if start < 0:
        return None
    leading_space = len(token) - len(token.lstrip()) if token.strip() else 0
    return numbers[text.count("\n", 0, start + leading_space)]


def _shown(clause: Clause) -> str:
    return "`" + clause.text.replace("\n", "\\n") + "`"


def _subject(clause: Clause) -> str:
    return f"{clause.job} > {' '.join(clause.text.split())}"


_JUDGES = {
    "requiredJobKeys": _job_key,
    "requiredCheckName": _check_name,
    "artifactNameToken": _artifact_name,
    "requireTokensInJob": _required_token,
    "forbidTokensInJob": _forbidden_token,
}
