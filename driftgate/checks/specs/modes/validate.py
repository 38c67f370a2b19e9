"""`driftgate specs validate`."""

import argparse
from collections import Counter

from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.verdicts import Verdict, fixes, status_of, verdict_of
from driftgate.checks.specs.references import CYCLE
from driftgate.checks.specs.registries import read_registries
from driftgate.checks.specs.report import Result, Section
from driftgate.checks.specs.routing import commands
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, unreadable
from driftgate.inputs import Repo
from driftgate.project.packages import livespec_groups

Validated = tuple[Section, list[Finding]]  # with the findings that fail it


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    validated = validations(opened.repo)
    sections = [section for section, _ in validated]
    counts = Counter(section.status for section in sections)
    verdict = f"{counts['PASS']}/{len(sections) - counts['N/A']} checks passed"
    rest = [f"{counts[status]} {status.lower()}" for status in ("UNVERIFIED", "N/A") if counts[status]]
    return Result(
        "Validation Results",
        ", ".join([verdict, *rest]),
        fails=counts["FAIL"] > 0,
        sections=[*sections, *fixes("Fix required", (fault for _, faults in validated for fault in faults))],
        data=figures(opened.repo),
    )


def validate(repo: Repo) -> list[Section]:
    """The seven checks."""
    return [section for section, _ in validations(repo)]


def validations(repo: Repo) -> list[Validated]:
    project_of(repo)
    checks = (cross_references, protection, spec_format, folders, _versions, _routing, registries)
    return [check(repo) for check in checks]


def figures(repo: Repo) -> dict[str, int]:
    project = project_of(repo)
    links = [finding for finding in verdict_of(repo, "specs.reference").findings if finding.subject]
    cycles = sum(CYCLE in finding.message for finding in links)
    unverified = sum(status_of(finding) == "UNVERIFIED" for finding in links)
    subjects = Counter(finding.subject for finding in verdict_of(repo, "specs.format").findings)
    return {
        "specs": len(project.specs) + len(project.unreadable),
        "references": sum(len(spec.relations) for spec in project.specs.values()),
        "broken_references": len(links) - cycles - unverified,
        "unverified_references": unverified,
        "cycles": cycles,
        "missing_fields": subjects["criticality"] + subjects["failure_mode"],
        "missing_requirements": subjects["## Requirements"],
        "missing_validation": subjects["## Validation"],
        "unmarked": subjects["[!]"],
    }


def cross_references(repo: Repo) -> Validated:
    counts = figures(repo)
    valid = counts["references"] - counts["broken_references"] - counts["unverified_references"]
    summary = f"{valid}/{counts['references']} valid, {counts['cycles']} in cycles"
    return _validated(verdict_of(repo, "specs.reference"), "Cross-reference integrity", summary)


def protection(repo: Repo) -> Validated:
    stale, edited = verdict_of(repo, "specs.context"), verdict_of(repo, "specs.generated")
    verdict = Verdict(stale.findings + [f for f in edited.findings if status_of(f) == "WARN"], stale.skipped)
    state = "stale" if stale.faults else "not verified" if stale.findings else "current"
    return _validated(verdict, "Generated file protection", f"AGENTS.md {state}")


def spec_format(repo: Repo) -> Validated:
    return _per_spec(repo, "specs.format", "MSL format compliance", "specs complete")


def folders(repo: Repo) -> Validated:
    return _per_spec(repo, "specs.layout", "Folder structure", "specs in place")


def registries(repo: Repo) -> Validated:
    verdict = verdict_of(repo, "specs.registry")
    paths = {one.path for one in read_registries(repo).by_type.values()} | verdict.unsound
    return _validated(verdict, "Registry integrity", f"{len(paths - verdict.unsound)}/{len(paths)} registries sound")


def _per_spec(repo: Repo, check: str, title: str, words: str) -> Validated:
    verdict = verdict_of(repo, check)
    sound = len(project_of(repo).specs.keys() - verdict.unsound)
    return _validated(verdict, title, f"{sound}/{figures(repo)['specs']} {words}")


def _versions(repo: Repo) -> Validated:
    title = "Version synchronization"
    try:
        groups = livespec_groups(repo)
        version = repo.tree.document(groups[0].source.file).text.strip() if groups else ""
    except Unreadable as error:
        return _validated(Verdict([unreadable("versions.mismatch", error)]), title, "")
    if not groups:
        return _validated(Verdict([], "only the LiveSpec plugin's own repository has the four files"), title, "")
    files = {repo.tree.real_file(spot.file) for spot in (groups[0].source, *groups[0].mirrors)}
    whole = verdict_of(repo, "versions.mismatch")
    verdict = whole._replace(findings=[finding for finding in whole.findings if finding.path in files])
    return _validated(verdict, title, f"{len(files - verdict.unsound)}/{len(files)} files at {version}")


def _routing(repo: Repo) -> Validated:
    verdict, paths = verdict_of(repo, "specs.routing"), set(commands(repo))
    summary = f"{len(paths - verdict.unsound)}/{len(paths)} commands route correctly"
    return _validated(verdict, "Skill/command manifest consistency", summary)


def _validated(verdict: Verdict, title: str, summary: str) -> Validated:
    return verdict.section(title, summary), verdict.faults
