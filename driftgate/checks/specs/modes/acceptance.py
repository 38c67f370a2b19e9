"""`driftgate specs acceptance`."""

import argparse

from driftgate.checks.specs.evidence import CONSTRAINT, CRITICAL, DONE, IMPORTANT, Standing, standings
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.validate import validate
from driftgate.checks.specs.modes.verdicts import unread_items
from driftgate.checks.specs.registries import read_registries
from driftgate.checks.specs.report import Item, Result, Section
from driftgate.core.errors import DriftgateError, Unreadable, did_you_mean
from driftgate.formats.passages import passages
from driftgate.inputs import Repo

_TITLES = {CRITICAL: "CRITICAL behaviors", IMPORTANT: "IMPORTANT behaviors", CONSTRAINT: "Constraints"}
_ISSUE_REGISTRIES = ("issues", "security")
_SETTLED = ("accepted", "closed", "resolved", "fixed")
_PURPOSE_PARAGRAPHS = 12
_QUESTIONS = (
    "Problem: does this solve the stated problem, and do the success criteria hold?",
    "Behaviors: does each CRITICAL behavior work as specified? Is one missing?",
    "Constraints: are the constraints and performance targets met?",
    "Deployment: is it ready for production? Does any issue block it?",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option, metavar, summary in (
        ("--passed", "SPEC", "a spec whose validation you saw pass"),
        ("--failed", "SPEC", "a spec whose validation you saw fail"),
        ("--sign-off", "NAME", "a person who agrees to the decision"),
    ):
        parser.add_argument(option, metavar=metavar, action="append", help=f"{summary}; can be repeated")


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    repo = opened.repo
    names = list(dict.fromkeys(name.strip() for name in arguments.sign_off or ()))
    if "" in names:
        raise DriftgateError("--sign-off needs a name")
    judged = _judged(repo, arguments)
    checks = validate(repo)
    issues = _known_issues(repo)
    blockers = [*_unmet(judged, CRITICAL), *_unmet(judged, CONSTRAINT), *_unseen(repo, judged)]
    blockers += (issue for issue in issues if issue.status == "FAIL")
    conditions = _unmet(judged, IMPORTANT)
    conditions += (
        Item(f"{check.title} does not pass; see `driftgate specs validate`", "WARN")
        for check in checks
        if check.status in ("FAIL", "UNVERIFIED")
    )
    decision = "NO-GO" if blockers else "GO WITH WARNINGS" if conditions else "GO"
    met = Item("Every CRITICAL behavior and constraint has evidence, and no blocking issue is open")
    sections = [
        Section("Purpose", items=_purpose(repo)),
        *(_group(judged, kind) for kind in _TITLES),
        Section("Validation results", items=[Item(f"{c.title} ({c.summary})", c.status) for c in checks]),
        Section("Known issues", summary="" if issues else "none recorded", items=issues),
        Section("Review questions", items=[Item(question) for question in _QUESTIONS]),
        Section("Rationale", summary=decision, items=blockers or [met]),
        *([Section("Conditions", items=conditions)] if conditions and not blockers else []),
        Section("Sign-off", items=[Item(f"{name}: agrees to {decision}") for name in names] or [Item("Not signed")]),
    ]
    facts = [("Date", opened.now.date().isoformat()), ("Reviewers", ", ".join(names) or "none given")]
    if any(standing.state != DONE for standing in judged):
        facts.append(("Evidence", "mark each Validation criterion that holds with `[x]`, or give `--passed SPEC`"))
    data = {"decision": decision, "sign_offs": names, "specs": [standing._asdict() for standing in judged]}
    return Result("Acceptance Decision", decision, fails=bool(blockers), facts=facts, sections=sections, data=data)


def _judged(repo: Repo, arguments: argparse.Namespace) -> list[Standing]:
    passed, failed = (
        {repo.tree.follow(path.replace("\\", "/")) or path for path in paths or ()}
        for paths in (arguments.passed, arguments.failed)
    )
    judged = standings(repo, passed, failed)
    known = {standing.path for standing in judged}
    if unknown := sorted((passed | failed) - known):
        raise DriftgateError(f"{unknown[0]} is not a behavior or constraint spec{did_you_mean(unknown[0], known)}")
    return judged


def _group(judged: list[Standing], kind: str) -> Section:
    rows = [(standing.path, standing.state, standing.evidence) for standing in judged if standing.kind == kind]
    summary = f"{sum(state == DONE for _, state, _ in rows)}/{len(rows)} done" if rows else "none"
    return Section(_TITLES[kind], summary=summary, columns=("Spec", "State", "Evidence"), rows=rows)


def _unmet(judged: list[Standing], kind: str) -> list[Item]:
    label = kind if kind == CONSTRAINT else f"{kind} behavior"
    return [
        Item(f"{label}, {standing.state} ({standing.evidence})", "WARN" if kind == IMPORTANT else "FAIL", standing.path)
        for standing in judged
        if standing.kind == kind and standing.state != DONE
    ]


def _unseen(repo: Repo, judged: list[Standing]) -> list[Item]:
    """What could not be seen may hide a blocker."""
    errors = (*project_of(repo).unreadable, *read_registries(repo).unreadable)
    items = unread_items(errors)
    if all(standing.kind == CONSTRAINT for standing in judged):
        items.append(Item("There is no behavior spec to accept", "FAIL"))
    return items


def _known_issues(repo: Repo) -> list[Item]:
    registries = read_registries(repo).by_type
    items = []
    for registry in (registries[name] for name in _ISSUE_REGISTRIES if name in registries):
        for entry in registry.entries:
            if entry.value("status").lower() not in _SETTLED:
                severity = entry.value("severity").lower()
                text = f"{entry.id}, {severity or 'no'} severity: {entry.value('summary')}"
                items.append(Item(text, "FAIL" if severity in ("critical", "high") else "", registry.path, entry.line))
    return items


def _purpose(repo: Repo) -> list[Item]:
    try:
        document = repo.tree.document("PURPOSE.md")
    except Unreadable as error:
        return [Item(error.cause, "UNVERIFIED", error.path)]
    prose = [passage for passage in passages(document) if passage.kind == "prose"]
    items = [Item(" ".join(passage.source(document).split())) for passage in prose[:_PURPOSE_PARAGRAPHS]]
    return [*items, Item("The rest is in PURPOSE.md")] if len(prose) > len(items) else items
