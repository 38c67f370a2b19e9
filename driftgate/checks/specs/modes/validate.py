"""`validate`, `scope` and `context`, which show the audit's own checks, so that the two cannot disagree."""

import argparse
import time
from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from driftgate.checks.specs.generated import ARCHITECTURE, ContextState, Scope, context_state
from driftgate.checks.specs.modes import ModeReport, OpenProject, Remark, Section, Status, fixes
from driftgate.checks.specs.project import project_of
from driftgate.checks.specs.references import CYCLE
from driftgate.checks.specs.registries import read_registries
from driftgate.checks.specs.routing import commands
from driftgate.checks.specs.shape import TAXONOMY
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Finding, unreadable
from driftgate.core.lazy import memoized
from driftgate.engine.judge import judge
from driftgate.inputs import Repo
from driftgate.project.packages import livespec_groups


class Validation(NamedTuple):
    section: Section
    faults: list[Finding]  # the findings that fail it
    passed: int  # of the things that it counts, for the health score
    total: int


class _Verdict(NamedTuple):
    """What one check of the audit found."""

    findings: list[Finding]
    skipped: str = ""  # why nothing was judged

    @property
    def unsound(self) -> set[str | None]:
        """The files that failed, or that could not be judged."""
        return {finding.path for finding in self.findings if _status_of(finding) != "WARN"}

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if _status_of(finding) == "FAIL"]

    def validation(self, title: str, summary: str = "", passed: int = 0, total: int = 0) -> Validation:
        items = [Remark(f.message, _status_of(f), f.path, f.line) for f in self.findings]
        statuses = {item.status for item in items}
        status: Status = "FAIL" if "FAIL" in statuses else "UNVERIFIED" if "UNVERIFIED" in statuses else "PASS"
        section = Section(title, "N/A", self.skipped) if self.skipped else Section(title, status, summary, items)
        return Validation(section, self.faults, passed, total)

    def of_files(self, title: str, paths: Set[str | None], words: str, unreadable: int = 0) -> Validation:
        """Sums it up as the share of these files that are sound."""
        passed, total = len(paths - self.unsound), len(paths) + unreadable
        return self.validation(title, f"{passed}/{total} {words}", passed, total)


def validate_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    validated = validations(opened.repo)
    sections = [one.section for one in validated]
    counts = Counter(section.status for section in sections)
    verdict = f"{counts['PASS']}/{len(sections) - counts['N/A']} checks passed"
    rest = [f"{counts[status]} {status.lower()}" for status in ("UNVERIFIED", "N/A") if counts[status]]
    return ModeReport(
        "Validation Results",
        ", ".join([verdict, *rest]),
        fails=counts["FAIL"] > 0,
        sections=[*sections, *fixes("Fix required", (fault for one in validated for fault in one.faults))],
        data=_figures(opened.repo),
    )


def scope_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    specs = project_of(opened.repo).specs
    counts = dict(sorted(Counter(spec.folder or "." for spec in specs.values()).items()))
    section, faults, *_ = _layout_validation(opened.repo)
    table = Section("Folders", columns=("Folder", "Specs"), rows=[(name, str(n)) for name, n in counts.items()])
    return ModeReport(
        "Spec Scope",
        section.status,
        fails=bool(faults),
        facts=[("Taxonomy", TAXONOMY if TAXONOMY in specs else "the standard folders")],
        sections=[table, section, *fixes("Fix required", faults)],
        data={"folders": counts},
    )


def add_context_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="ask for the whole tree, whatever changed")


def context_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    repo = opened.repo
    project_of(repo)
    verdict, fact, state = context_verdict(repo)
    scope = Scope("FULL", "--full was given") if arguments.full else state.scope if state and state.changed else None
    changed = state.changed if state else {}
    edits = _hand_edits(repo)
    absent = [path for path in ("PURPOSE.md", ARCHITECTURE) if not repo.tree.is_file(path)]
    sections = [
        Section("Prerequisites", "WARN", items=[Remark("create it before generating", path=path) for path in absent]),
        Section("Sources since then", items=[Remark(how, path=path) for path, how in changed.items()]),
        Section("Changed without their sources", "WARN", items=[Remark(f.message, path=f.path) for f in edits]),
        Section("Hand this to an agent", "", "driftgate does not write the prose", _request(scope)),
    ]
    return ModeReport(
        "Generated Context",
        verdict,
        fails=verdict == "STALE",
        facts=[fact, *([("Scope", f"{scope.kind}: {scope.reason}")] if scope else [])],
        sections=[section for section in sections if section.items],
        data={"scope": scope.kind if scope else None, "targets": scope.targets if scope else (), "changed": changed},
    )


def context_verdict(repo: Repo) -> tuple[str, tuple[str, str], ContextState | None]:
    """The verdict, a fact to show beside it, and the details if they could be had."""
    try:
        state = context_state(repo)
    except NotApplicable as reason:
        return "N/A", ("Reason", str(reason)), None
    except (Unavailable, Unreadable) as error:
        return "UNVERIFIED", ("Reason", str(error)), None
    when = "not committed yet"
    if last := state.generation:
        when = f"{time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime(last.time))}, in {last.commit[:7]}"
    return "STALE" if state.stale else "CURRENT", ("Last generated", when), state


def _request(scope: Scope | None) -> list[Remark]:
    if scope is None or (scope.kind == "MINOR" and not scope.targets):
        return []
    words = "full" if scope.kind == "FULL" else f"scoped: {', '.join(scope.targets)}"
    return [Remark(f"Regenerate the context from PURPOSE.md and specs/workspace/, with `scope={words}`")]


def validations(repo: Repo) -> list[Validation]:
    project_of(repo)
    return [
        reference_validation(repo),
        _context_validation(repo),
        format_validation(repo),
        _layout_validation(repo),
        _version_validation(repo),
        _routing_validation(repo),
        registry_validation(repo),
    ]


def reference_validation(repo: Repo) -> Validation:
    counts = _figures(repo)
    seen = counts["references"] - counts["unverified_references"]
    valid = seen - counts["broken_references"]
    summary = f"{valid}/{counts['references']} valid, {counts['cycles']} in cycles"
    verdict = _verdict_of(repo, "specs.reference")
    return verdict.validation("Cross-reference integrity", summary, valid - counts["cycles"], seen)


def _context_validation(repo: Repo) -> Validation:
    stale = _verdict_of(repo, "specs.context")
    verdict = stale._replace(findings=stale.findings + _hand_edits(repo))
    state = "stale" if stale.faults else "not verified" if stale.findings else "current"
    return verdict.validation("Generated file protection", f"AGENTS.md {state}")


def _hand_edits(repo: Repo) -> list[Finding]:
    return [finding for finding in _verdict_of(repo, "specs.generated").findings if _status_of(finding) == "WARN"]


def format_validation(repo: Repo) -> Validation:
    specs, errors = project_of(repo)
    verdict = _verdict_of(repo, "specs.format")
    return verdict.of_files("MSL format compliance", specs.keys(), "specs complete", len(errors))


def _layout_validation(repo: Repo) -> Validation:
    specs, errors = project_of(repo)
    return _verdict_of(repo, "specs.layout").of_files("Folder structure", specs.keys(), "specs in place", len(errors))


def _version_validation(repo: Repo) -> Validation:
    title = "Version synchronization"
    try:
        groups = livespec_groups(repo)
        version = repo.tree.document(groups[0].source.file).text.strip() if groups else ""
    except Unreadable as error:
        return _Verdict([unreadable("versions.mismatch", error)]).validation(title)
    if not groups:
        return _Verdict([], "only the LiveSpec plugin's own repository has the four files").validation(title)
    files = {repo.tree.real_file(spot.file) for spot in (groups[0].source, *groups[0].mirrors)}
    whole = _verdict_of(repo, "versions.mismatch")
    verdict = whole._replace(findings=[finding for finding in whole.findings if finding.path in files])
    return verdict.of_files(title, files, f"files at {version}")


def _routing_validation(repo: Repo) -> Validation:
    verdict = _verdict_of(repo, "specs.routing")
    return verdict.of_files("Skill/command manifest consistency", set(commands(repo)), "commands route correctly")


def registry_validation(repo: Repo) -> Validation:
    verdict = _verdict_of(repo, "specs.registry")
    paths = {registry.path for registry in read_registries(repo).by_type.values()} | verdict.unsound
    return verdict.of_files("Registry integrity", paths, "registries sound")


def _figures(repo: Repo) -> dict[str, int]:
    project = project_of(repo)
    links = [finding for finding in _verdict_of(repo, "specs.reference").findings if finding.subject]
    cycles = sum(CYCLE in finding.message for finding in links)
    unverified = sum(_status_of(finding) == "UNVERIFIED" for finding in links)
    subjects = Counter(finding.subject for finding in _verdict_of(repo, "specs.format").findings)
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


@memoized
def _verdict_of(repo: Repo, check: str) -> _Verdict:
    """The config, the baseline and inline comments apply as they do in an audit."""
    if check not in repo.config.enabled():
        return _Verdict([], f"the config switches {check} off")
    judgment = judge(repo, [check])
    outcome = next(outcome for outcome in judgment.checks if outcome.id == check)
    return _Verdict(judgment.findings, outcome.reason if outcome.status == "n/a" else "")


def _status_of(finding: Finding) -> Status:
    """Stale context blocks no commit, but it fails a validation."""
    if finding.level == "unverified":
        return "UNVERIFIED"
    return "FAIL" if finding.blocking or finding.check == "specs.context" else "WARN"
