"""`driftgate specs review`."""

import argparse
import os
from datetime import UTC, datetime

from driftgate.checks.specs.freshness import CURRENT, UNKNOWN, Freshness, Origin, freshness, report_origin
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.provenance import livespec_version
from driftgate.checks.specs.report import Result, Section
from driftgate.core.errors import DriftgateError, NotApplicable, Unreadable
from driftgate.repo.disk import named_document

_ISSUES, _FOLDER = ".livespec-audit/issues.md", "var/audit-reports"
_COMMITS_READ = 100
_COLUMNS = ("Report", "Version", "Age", "Status", "Why")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report-stale-days",
        metavar="N",
        type=int,
        default=90,
        help="the age past which a report is old (default: 90)",
    )


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    days = arguments.report_stale_days
    if days < 0:
        raise DriftgateError(f"--report-stale-days must be 0 or more, not {days}")
    version, active = livespec_version(opened.repo.tree), _last_activity(opened)
    rows, reports = [], []
    for path in _report_paths(opened):
        try:
            document = named_document(opened.repo.tree, path)
            if document is None:
                continue
            origin = report_origin(document)
            judged = freshness(origin, version, opened.now, active, days)
        except Unreadable as error:
            origin, judged = Origin(None, None), Freshness(UNKNOWN, error.cause)
        age = max(0, (opened.now - origin.made).days) if origin.made else None
        rows.append((path, origin.version or "-", "-" if age is None else f"{age}d", *judged))
        reports.append({"path": path, "version": origin.version, "age_days": age, "status": judged.status})
    if not reports:
        raise NotApplicable(f"there is no report at {_ISSUES} or in {_FOLDER}/")
    current, unknown = (sum(report["status"] == status for report in reports) for status in (CURRENT, UNKNOWN))
    stale = len(reports) - current - unknown
    facts = [("LiveSpec version", version or "not declared"), ("Date", opened.now.date().isoformat())]
    if current < len(reports):
        facts.append(("To renew a report", "run `driftgate specs health --format markdown --output FILE`"))
    return Result(
        "Report Freshness Review",
        f"{stale} stale, {current} current" + (f", {unknown} unknown" if unknown else ""),
        fails=stale > 0,
        facts=facts,
        sections=[Section("Reports", columns=_COLUMNS, rows=rows)],
        data={"reports": reports, "stale": stale, "current": current, "unknown": unknown},
    )


def _report_paths(opened: Opened) -> list[str]:
    """Projects often have git ignore their reports, so the disk is asked too."""
    names = {name for _, name in opened.repo.tree.files_under(_FOLDER) if "/" not in name}
    folder = os.path.join(opened.root, _FOLDER)
    if opened.on_disk and os.path.isdir(folder):
        try:
            names.update(os.listdir(folder))
        except OSError as error:
            raise Unreadable(_FOLDER, error.strerror or str(error)) from None
    return [_ISSUES, *(f"{_FOLDER}/{name}" for name in sorted(names) if name.endswith(".md"))]


def _last_activity(opened: Opened) -> datetime | None:
    """Committing a report is no change to the project."""
    history = opened.repo.known_history
    if history is None:
        return None
    changes = history.changes([""], f"--max-count={_COMMITS_READ}")
    reports = (".livespec-audit/", f"{_FOLDER}/")
    latest = max((change.time for change in changes if not change.path.startswith(reports)), default=None)
    return None if latest is None else datetime.fromtimestamp(latest, UTC)
