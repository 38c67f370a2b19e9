"""`driftgate diff`: each shared file against what the hub asks."""

import argparse
import os
from collections.abc import Iterator
from contextlib import ExitStack

from driftgate.checks.carried.copies import COPY_CHECKS, by_unit
from driftgate.checks.carried.copying import diff_lines
from driftgate.core.errors import DriftgateError, NotApplicable, Unavailable, Unreadable, did_you_mean
from driftgate.core.finding import Finding, Fingerprint
from driftgate.engine.arguments import add_branch_argument, add_hub_options
from driftgate.engine.audit import open_repo, open_subject
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.hub.units import Unit
from driftgate.inputs import Repo
from driftgate.repo.tree import is_within
from driftgate.reports.escape import terminal
from driftgate.reports.lines import location
from driftgate.reports.output import EXIT_FINDINGS

NAME = "diff"
SUMMARY = "Show each shared file against what the hub asks"
EXAMPLE = "driftgate diff pyproject.toml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a shared file, or a folder or repository that has some (default: all of this repository)"
    parser.add_argument("path", nargs="?", metavar="PATH", help=text)
    add_hub_options(parser)
    add_branch_argument(parser)
    parser.add_argument("--offline", action="store_true", help="do not clone the hub; compare with the lock alone")


def run(arguments: argparse.Namespace) -> int:
    folder, rest = _existing_folder(arguments.path or ".")
    options = Options(
        folder, arguments.hub, arguments.hub_ref, arguments.repo, arguments.branch, offline=arguments.offline
    )
    with ExitStack() as stack:
        subject = open_subject(options, stack)
        repo = open_repo(subject, options, stack)
        chosen = os.path.relpath(os.path.join(folder, rest), subject.location.root).replace(os.sep, "/")
        units = _units_at(repo, "" if chosen == "." or arguments.path is None else chosen)
        standing = {f.fingerprint for f in judge(repo, repo.config.enabled(among=COPY_CHECKS)).findings if f.blocking}
        differing = {unit: findings for unit in units if (findings := by_unit(repo).get(unit))}
        for unit, findings in differing.items():
            print("\n".join(map(terminal, _described(repo, unit, findings, standing))), end="\n\n")
    paths, unsettled = {unit.path for unit in units}, {unit.path for unit in differing}
    print(f"Shared files that are as the hub asks: {len(paths - unsettled)} of {len(paths)}.")
    fails = any(finding.fingerprint in standing for findings in differing.values() for finding in findings)
    return EXIT_FINDINGS if fails else 0


def _existing_folder(path: str) -> tuple[str, str]:
    """The file may be the one that is missing, with its folders."""
    folder = os.path.abspath(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.path.realpath(folder), os.path.relpath(path, folder)


def _units_at(repo: Repo, place: str) -> list[Unit]:
    try:
        units = repo.standard.units
    except NotApplicable:
        raise DriftgateError("there is no hub: pass `--hub`, or set `hub` in .driftgate.yml") from None
    chosen = [unit for unit in units if is_within(unit.path, place) or repo.tree.follow(unit.path) == place]
    if place and not chosen:
        raise DriftgateError(f"the hub asks nothing of {place}{did_you_mean(place, [unit.path for unit in units])}")
    return chosen


def _described(repo: Repo, unit: Unit, findings: list[Finding], standing: set[Fingerprint]) -> Iterator[str]:
    for finding in {(finding.line, finding.message): finding for finding in findings}.values():
        is_accepted = finding.level != "unverified" and finding.fingerprint not in standing
        evidence = f" ({finding.evidence})" if finding.evidence else ""
        yield f"{location(finding)}: {'accepted: ' * is_accepted}{finding.message}{evidence}"
    try:
        if lines := diff_lines(repo, unit, findings):
            yield from (f"--- {unit.path}", f"+++ {unit.path}, as the hub asks", *(row.expandtabs(4) for row in lines))
    except (Unavailable, Unreadable) as error:
        yield f"There is no diff to show: {error}"
