"""`acceptance`: what shows that each behavior and constraint holds, and what that makes of a release."""

import argparse
from typing import NamedTuple

from driftgate.checks.specs.modes import ModeReport, OpenProject, Remark, Section, unread_remarks
from driftgate.checks.specs.modes.coverage import coverage
from driftgate.checks.specs.modes.validate import validations
from driftgate.checks.specs.project import BEHAVIOR_FOLDERS, Spec, project_of
from driftgate.checks.specs.registries import read_registries
from driftgate.core.errors import DriftgateError, Unreadable, did_you_mean
from driftgate.formats.passages import passages
from driftgate.inputs import Repo

_DONE, _PARTIAL, _MISSING, _FAILING = "done", "partial", "missing", "failing"
_CRITICAL, _IMPORTANT, _CONSTRAINT = "CRITICAL", "IMPORTANT", "constraint"
_TITLES = {_CRITICAL: "CRITICAL behaviors", _IMPORTANT: "IMPORTANT behaviors", _CONSTRAINT: "Constraints"}
_ISSUE_REGISTRIES = ("issues", "security")
_SETTLED = ("accepted", "closed", "resolved", "fixed")
_MAX_PURPOSE_PARAGRAPHS = 12
_QUESTIONS = (
    "Problem: does this solve the stated problem, and do the success criteria hold?",
    "Behaviors: does each CRITICAL behavior work as specified? Is one missing?",
    "Constraints: are the constraints and performance targets met?",
    "Deployment: is it ready for production? Does any issue block it?",
)


class _SpecState(NamedTuple):
    path: str
    kind: str
    state: str
    evidence: str


def add_acceptance_arguments(parser: argparse.ArgumentParser) -> None:
    for option, metavar, summary in (
        ("--passed", "SPEC", "a spec whose validation you saw pass"),
        ("--failed", "SPEC", "a spec whose validation you saw fail"),
        ("--sign-off", "NAME", "a person who agrees to the decision"),
    ):
        parser.add_argument(option, metavar=metavar, action="append", help=f"{summary}; can be repeated")


def acceptance_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    repo = opened.repo
    names = list(dict.fromkeys(name.strip() for name in arguments.sign_off or ()))
    if "" in names:
        raise DriftgateError("--sign-off needs a name")
    judged = _spec_states(repo, arguments)
    checks = [validation.section for validation in validations(repo)]
    issues = _known_issues(repo)
    blockers = [*_unmet(judged, _CRITICAL), *_unmet(judged, _CONSTRAINT), *_unseen(repo, judged)]
    blockers += (issue for issue in issues if issue.status == "FAIL")
    conditions = _unmet(judged, _IMPORTANT)
    conditions += (
        Remark(f"{check.title} does not pass; see `driftgate specs validate`", "WARN")
        for check in checks
        if check.status in ("FAIL", "UNVERIFIED")
    )
    decision = "NO-GO" if blockers else "GO WITH WARNINGS" if conditions else "GO"
    met = Remark("Every CRITICAL behavior and constraint has evidence, and no blocking issue is open")
    sections = [
        Section("Purpose", items=_purpose(repo)),
        *(_group(judged, kind) for kind in _TITLES),
        Section("Validation results", items=[Remark(f"{c.title} ({c.summary})", c.status) for c in checks]),
        Section("Known issues", summary="" if issues else "none recorded", items=issues),
        Section("Review questions", items=[Remark(question) for question in _QUESTIONS]),
        Section("Rationale", summary=decision, items=blockers or [met]),
        *([Section("Conditions", items=conditions)] if conditions and not blockers else []),
        Section(
            "Sign-off", items=[Remark(f"{name}: agrees to {decision}") for name in names] or [Remark("Not signed")]
        ),
    ]
    facts = [("Date", opened.now.date().isoformat()), ("Reviewers", ", ".join(names) or "none given")]
    if any(spec.state != _DONE for spec in judged):
        facts.append(("Evidence", "mark each Validation criterion that holds with `[x]`, or give `--passed SPEC`"))
    data = {"decision": decision, "sign_offs": names, "specs": [spec._asdict() for spec in judged]}
    return ModeReport("Acceptance Decision", decision, fails=bool(blockers), facts=facts, sections=sections, data=data)


def _spec_states(repo: Repo, arguments: argparse.Namespace) -> list[_SpecState]:
    passed, failed = (
        {repo.tree.follow(path.replace("\\", "/")) or path for path in paths or ()}
        for paths in (arguments.passed, arguments.failed)
    )
    judged = []
    for path, spec in project_of(repo).specs.items():
        if kind := _kind(spec):
            outcome = False if path in failed else True if path in passed else None
            judged.append(_SpecState(path, kind, *_state(spec, outcome, coverage(repo).code_of[path])))
    known = {spec.path for spec in judged}
    if unknown := sorted((passed | failed) - known):
        raise DriftgateError(f"{unknown[0]} is not a behavior or constraint spec{did_you_mean(unknown[0], known)}")
    return judged


def _kind(spec: Spec) -> str | None:
    if spec.value("type") == "constraints" or (spec.name == "constraints" and spec.folder not in BEHAVIOR_FOLDERS):
        return _CONSTRAINT
    if spec.folder in BEHAVIOR_FOLDERS or spec.value("type") == "behavior":
        # A slip in the field must not lower the bar.
        return _IMPORTANT if spec.value("criticality") == _IMPORTANT else _CRITICAL
    return None


def _state(spec: Spec, outcome: bool | None, files: list[str]) -> tuple[str, str]:
    """With its evidence. `outcome` is what the user gave, and `files` are those tied to the spec."""
    if outcome is False:
        return _FAILING, "given with --failed"
    if spec.value("requires_validation").lower() == "true":
        return _PARTIAL, "it is a draft that has not been promoted"
    if outcome:
        return _DONE, "given with --passed"
    # A plain bullet under a criterion only explains it.
    criteria = [bullet for bullet in spec.bullets("Validation") if bullet.marker or not bullet.nested]
    ticked = sum(bullet.marker.lower() == "x" for bullet in criteria)
    count = f"{ticked}/{len(criteria)} criteria checked" if criteria else "no validation criteria"
    if criteria and ticked == len(criteria):
        return _DONE, count
    if files:
        return _PARTIAL, f"{count}; tied to {files[0] if len(files) == 1 else f'{len(files)} files'}"
    return _PARTIAL if ticked else _MISSING, count


def _group(judged: list[_SpecState], kind: str) -> Section:
    rows = [(spec.path, spec.state, spec.evidence) for spec in judged if spec.kind == kind]
    summary = f"{sum(state == _DONE for _, state, _ in rows)}/{len(rows)} done" if rows else "none"
    return Section(_TITLES[kind], summary=summary, columns=("Spec", "State", "Evidence"), rows=rows)


def _unmet(judged: list[_SpecState], kind: str) -> list[Remark]:
    label = kind if kind == _CONSTRAINT else f"{kind} behavior"
    return [
        Remark(f"{label}, {spec.state} ({spec.evidence})", "WARN" if kind == _IMPORTANT else "FAIL", spec.path)
        for spec in judged
        if spec.kind == kind and spec.state != _DONE
    ]


def _unseen(repo: Repo, judged: list[_SpecState]) -> list[Remark]:
    """What could not be seen may hide a blocker."""
    errors = (*project_of(repo).unreadable, *read_registries(repo).unreadable)
    items = unread_remarks(errors)
    if all(spec.kind == _CONSTRAINT for spec in judged):
        items.append(Remark("There is no behavior spec to accept", "FAIL"))
    return items


def _known_issues(repo: Repo) -> list[Remark]:
    registries = read_registries(repo).by_type
    items = []
    for registry in (registries[name] for name in _ISSUE_REGISTRIES if name in registries):
        for entry in registry.entries:
            if entry.value("status").lower() not in _SETTLED:
                severity = entry.value("severity").lower()
                text = f"{entry.id}, {severity or 'no'} severity: {entry.value('summary')}"
                items.append(
                    Remark(text, "FAIL" if severity in ("critical", "high") else "", registry.path, entry.line)
                )
    return items


def _purpose(repo: Repo) -> list[Remark]:
    try:
        document = repo.tree.document("PURPOSE.md")
    except Unreadable as error:
        return [Remark(error.cause, "UNVERIFIED", error.path)]
    prose = [passage for passage in passages(document) if passage.kind == "prose"]
    items = [Remark(" ".join(passage.source(document).split())) for passage in prose[:_MAX_PURPOSE_PARAGRAPHS]]
    return [*items, Remark("The rest is in PURPOSE.md")] if len(prose) > len(items) else items
