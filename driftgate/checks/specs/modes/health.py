"""`status`, `health` and `msl`: a project's score, and advice on keeping its specs minimal."""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.checks.specs.modes import ModeReport, OpenProject, Remark, Section, Status, fixes, unread_section
from driftgate.checks.specs.modes.coverage import coverage
from driftgate.checks.specs.modes.review import provenance
from driftgate.checks.specs.modes.validate import (
    context_verdict,
    format_validation,
    reference_validation,
    registry_validation,
)
from driftgate.checks.specs.project import BEHAVIOR_FOLDERS, Spec, measurable_project
from driftgate.core.finding import Finding
from driftgate.core.lazy import regex
from driftgate.inputs import Repo

_MIN_GREEN, _MIN_YELLOW = 85, 60
_MAX_PREFERRED_LINES, _MAX_LINES = 100, 200
_DETAIL = regex(
    r"\b(?:uses?|using|via) (?:the )?(?!(?:an?|any|the|this|that|same|no)\b)[\w.`@/-]{1,40} "
    r"(?:library|package|crate|gem|SDK|ORM)\b|\bimplemented (?:with|using)\b",
    re.IGNORECASE,
)
_VAGUE = regex(
    r"\b(?:user-friendly|intuitive|easy to use|as appropriate|(?:is|are|be) (?:fast|robust|scalable|efficient)"
    r"|works? (?:well|properly)|reasonably|seamless(?:ly)?|good performance)\b",
    re.IGNORECASE,
)
_ADVICE_TITLES = {
    "too-long": f"Over {_MAX_LINES} lines",
    "long": f"From {_MAX_PREFERRED_LINES + 1} to {_MAX_LINES} lines",
    "detail": "Possible implementation detail",
    "vague": "Possibly vague requirements",
}


class _Area(NamedTuple):
    name: str
    weight: int
    # The rest is a `Validation`.
    section: Section
    faults: list[Finding]
    passed: int
    total: int


class _Advice(NamedTuple):
    """On keeping a spec minimal. None of it can fail a run."""

    kind: Literal["long", "too-long", "detail", "vague"]
    path: str
    line: int | None
    text: str

    @property
    def remark(self) -> Remark:
        return Remark(self.text, "WARN", self.path, self.line)


def status_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    judged = _areas(opened.repo)
    color, percent = _score(judged)
    faults = [fault for area in judged for fault in area.faults]
    issues = [Remark(f"{fault.message}; {fault.remedy}", "FAIL", fault.path, fault.line) for fault in faults]
    unseen = [item for area in judged for item in area.section.items if item.status == "UNVERIFIED"]
    covered = coverage(opened.repo)
    state, (label, value), _ = context_verdict(opened.repo)
    alignment = [
        Remark(f"Code files without a spec: {len(covered.unspecified)}"),
        Remark(f"Behavior specs without code: {len(covered.without_code)}"),
    ]
    steps = (
        (color != "GREEN", "`driftgate specs health` gives the detailed report"),
        (state == "STALE", "`driftgate specs context` says what to regenerate"),
        (covered.unspecified, "`driftgate specs extract` lists the unspecified code"),
    )
    sections = [
        Section("Health issues", summary=f"{len(issues)} found", items=[*issues, *dict.fromkeys(unseen)]),
        Section("Alignment", items=alignment),
        Section("Context state", items=[Remark(f"AGENTS.md: {state.lower()}"), Remark(f"{label}: {value}")]),
    ]
    if recommended := [Remark(text) for due, text in steps if due]:
        sections.append(Section("Recommended", items=recommended))
    return ModeReport(
        "Audit Status",
        f"{color} {percent}%",
        fails=bool(faults) or state == "STALE",
        sections=sections,
        data={"color": color, "percent": percent, "issues": len(issues), "context": state},
    )


def health_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    judged = _areas(opened.repo)
    color, percent = _score(judged)
    unspecified = coverage(opened.repo).unspecified
    drafts = [Remark("draft specs for the unspecified code with `driftgate specs extract`")] if unspecified else []
    faults = [fault for area in judged for fault in area.faults]
    return ModeReport(
        "Spec Health Report",
        f"{color} {percent}%",
        fails=color == "RED",
        provenance=provenance(opened, [area.name for area in judged if area.section.status != "N/A"]),
        facts=[("Date", f"{opened.now:%Y-%m-%d}"), ("Project", opened.name)],
        sections=[*(area.section for area in judged), *fixes("Remediation", faults, drafts)],
        data={
            "color": color,
            "percent": percent,
            "areas": {
                area.name: {"weight": area.weight, "passed": area.passed, "total": area.total} for area in judged
            },
        },
    )


def _areas(repo: Repo) -> list[_Area]:
    specs, covered = measurable_project(repo).specs, coverage(repo)
    advice = [one.remark for spec in specs.values() for one in _advice(spec) if one.kind != "long"]
    return [
        _Area("structural", 3, *format_validation(repo)),
        _Area("cross-references", 3, *reference_validation(repo)),
        _advisory("MSL compliance", "minimal", len(specs), advice),
        _advisory("coverage", "code files specified", len(covered.specs_of), covered.unspecified_remarks),
        _Area("registries", 1, *registry_validation(repo)),
    ]


def _advisory(name: str, words: str, total: int, items: list[Remark]) -> _Area:
    passed = total - len({item.path for item in items})
    status: Status = "WARN" if items else "PASS" if total else "N/A"
    section = Section(name[0].upper() + name[1:], status, f"{passed}/{total} {words}", items)
    return _Area(name, 1, section, [], passed, total)


def _score(judged: list[_Area]) -> tuple[str, int]:
    """The weighted mean of the areas that have something to count. A failure or a blind spot rules out GREEN."""
    counted = [area for area in judged if area.total and area.section.status != "N/A"]
    points = sum(100 * area.weight * area.passed / area.total for area in counted)
    percent = int(round(points, 6) / sum(area.weight for area in counted)) if counted else 0
    if percent >= _MIN_GREEN and all(area.section.status not in ("FAIL", "UNVERIFIED") for area in judged):
        return "GREEN", percent
    return "YELLOW" if percent >= _MIN_YELLOW else "RED", percent


def msl_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    project = measurable_project(opened.repo)
    given = [one for spec in project.specs.values() for one in _advice(spec)]
    sections = []
    for kind, title in _ADVICE_TITLES.items():
        items = [one.remark for one in given if one.kind == kind]
        sections.append(Section(title, "WARN" if items else "PASS", str(len(items)), items))
    kinds = Counter(one.kind for one in given)
    levels = Counter(spec.value("criticality") or "unset" for spec in project.specs.values())
    minimal = len(project.specs.keys() - {one.path for one in given if one.kind != "long"})
    return ModeReport(
        "MSL Minimalism",
        f"{minimal}/{len(project.specs) + len(project.unreadable)} specs minimal",
        facts=[("Criticality", ", ".join(f"{count} {level}" for level, count in sorted(levels.items())))],
        sections=[*sections, *unread_section(project.unreadable)],
        data={
            "over_100_lines": kinds["long"] + kinds["too-long"],
            "over_200_lines": kinds["too-long"],
            "detail": kinds["detail"],
            "vague": kinds["vague"],
        },
    )


def _advice(spec: Spec) -> Iterator[_Advice]:
    if spec.length > _MAX_LINES:
        yield _Advice("too-long", spec.path, None, f"{spec.length} lines; split it or trim it to {_MAX_LINES}")
    elif spec.length > _MAX_PREFERRED_LINES:
        yield _Advice("long", spec.path, None, f"{spec.length} lines; {_MAX_PREFERRED_LINES} or fewer is preferred")
    # Strategy is where a project says how.
    detail = spec.folder in (*BEHAVIOR_FOLDERS, "foundation") and _DETAIL.search(spec.document.text)
    for bullet in spec.requirements if detail or _VAGUE.search(spec.document.text) else ():
        if detail and (match := _DETAIL.search(bullet.text)):
            yield _Advice("detail", spec.path, bullet.line, f"`{match[0].replace('`', '')}` says how; say what is seen")
        if (match := _VAGUE.search(bullet.text)) and not re.search(r'[\d"]', bullet.text):
            yield _Advice("vague", spec.path, bullet.line, f"`{match[0]}` cannot be tested; give a measure")
