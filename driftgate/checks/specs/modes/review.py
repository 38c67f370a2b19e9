"""`review`: when each earlier report was made, by which LiveSpec version, and whether it still holds."""

import argparse
import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from driftgate.checks.specs.modes import Facts, ModeReport, OpenProject, Section
from driftgate.core.errors import DriftgateError, NotApplicable, Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.formats.markdown import github_events, headings
from driftgate.project.versions import Spot, read_spot
from driftgate.repo.disk import named_document
from driftgate.repo.tree import Tree

_ISSUES, _FOLDER = ".livespec-audit/issues.md", "var/audit-reports"
_MAX_COMMITS_READ = 100
_COLUMNS = ("Report", "Version", "Age", "Status", "Why")
_PLUGIN = Spot(".claude-plugin/plugin.json", "version")
_CURRENT, _UNKNOWN = "CURRENT", "UNKNOWN"

_BLOCK = regex(r"<!--\s*+Provenance\b", re.IGNORECASE)
_BLOCK_END = regex(r"<!--\s*+End provenance", re.IGNORECASE)
_VERSION = regex(r"LiveSpec version[*_: \t]++`?v?(\d++(?:\.\d++)++(?:-[\w.]++)?)", re.IGNORECASE)
_GENERATED = regex(r"Report generated([^\n|]*)", re.IGNORECASE)
_TIME = regex(r"(\d{4})-(\d\d)-(\d\d)(?:[ T](\d\d):(\d\d))?")


class _Origin(NamedTuple):
    version: str | None
    made: datetime | None


class _Freshness(NamedTuple):
    status: str
    reason: str


def add_review_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report-stale-days",
        metavar="N",
        type=int,
        default=90,
        help="the age past which a report is old (default: 90)",
    )


def review_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    days = arguments.report_stale_days
    if days < 0:
        raise DriftgateError(f"--report-stale-days must be 0 or more, not {days}")
    version, active = _livespec_version(opened.repo.tree), _last_activity(opened)
    rows, reports = [], []
    for path in _report_paths(opened):
        try:
            document = named_document(opened.repo.tree, path)
            if document is None:
                continue
            origin = _origin(document)
            judged = _freshness(origin, version, opened.now, active, days)
        except Unreadable as error:
            origin, judged = _Origin(None, None), _Freshness(_UNKNOWN, error.cause)
        age = max(0, (opened.now - origin.made).days) if origin.made else None
        rows.append((path, origin.version or "-", "-" if age is None else f"{age}d", *judged))
        reports.append({"path": path, "version": origin.version, "age_days": age, "status": judged.status})
    if not reports:
        raise NotApplicable(f"there is no report at {_ISSUES} or in {_FOLDER}/")
    current, unknown = (sum(report["status"] == status for report in reports) for status in (_CURRENT, _UNKNOWN))
    stale = len(reports) - current - unknown
    facts = [("LiveSpec version", version or "not declared"), ("Date", opened.now.date().isoformat())]
    if current < len(reports):
        facts.append(("To renew a report", "run `driftgate specs health --format markdown --output FILE`"))
    return ModeReport(
        "Report Freshness Review",
        f"{stale} stale, {current} current" + (f", {unknown} unknown" if unknown else ""),
        fails=stale > 0,
        facts=facts,
        sections=[Section("Reports", columns=_COLUMNS, rows=rows)],
        data={"reports": reports, "stale": stale, "current": current, "unknown": unknown},
    )


def _report_paths(opened: OpenProject) -> list[str]:
    """Projects often have git ignore their reports, so the disk is asked too."""
    names = {name for _, name in opened.repo.tree.files_under(_FOLDER) if "/" not in name}
    folder = os.path.join(opened.root, _FOLDER)
    if opened.on_disk and os.path.isdir(folder):
        try:
            names.update(os.listdir(folder))
        except OSError as error:
            raise Unreadable(_FOLDER, error.strerror or str(error)) from None
    return [_ISSUES, *(f"{_FOLDER}/{name}" for name in sorted(names) if name.endswith(".md"))]


def _last_activity(opened: OpenProject) -> datetime | None:
    """Committing a report is no change to the project."""
    history = opened.repo.known_history
    if history is None:
        return None
    changes = history.changes([""], f"--max-count={_MAX_COMMITS_READ}")
    reports = (".livespec-audit/", f"{_FOLDER}/")
    latest = max((change.time for change in changes if not change.path.startswith(reports)), default=None)
    return None if latest is None else datetime.fromtimestamp(latest, UTC)


def _freshness(origin: _Origin, version: str | None, now: datetime, active: datetime | None, days: int) -> _Freshness:
    """`version` is the project's, and `active` is the time of its last change: None where that is not known."""
    other_version = bool(origin.version and version and origin.version != version)
    is_old = origin.made is not None and (now - origin.made).days > days
    outrun = is_old and origin.made is not None and active is not None and active > origin.made
    by_version, by_time = f"the project is on {version}", f"over {days} days old, with commits since"
    if other_version and outrun:
        return _Freshness("STALE (both)", f"{by_version}; {by_time}")
    if other_version:
        return _Freshness("STALE (version)", by_version)
    if outrun:
        return _Freshness("STALE (time)", by_time)
    if origin.made is None:
        return _Freshness(_UNKNOWN, "it gives no valid date")
    if (origin.made - now).days >= 1:
        return _Freshness(_UNKNOWN, "its date is in the future")
    if is_old and active is None:
        return _Freshness(_UNKNOWN, f"over {days} days old, and no history shows whether the project changed since")
    remarks = ["no commit since"] if is_old else []
    if not (origin.version and version):
        remarks.append(f"judged by age alone, since {'the project' if origin.version else 'it'} names no version")
    return _Freshness(_CURRENT, "; ".join(remarks))


def provenance(opened: OpenProject, checks: Iterable[str]) -> Facts:
    """The block that lets a later review tell whether a report is still fresh."""
    return [
        ("LiveSpec version", _livespec_version(opened.repo.tree) or "unknown"),
        ("Report generated", f"{opened.now:%Y-%m-%d %H:%M} UTC"),
        ("Checks performed", ", ".join(checks)),
        ("Project path", opened.root),
        ("Git HEAD", opened.commit[:7] if opened.commit else "not a git repo"),
    ]


def _livespec_version(tree: Tree) -> str | None:
    """Another plugin's manifest versions that plugin, so its name is checked."""
    for spot in Spot(".livespec-version"), _PLUGIN, Spot("project.yaml", "livespec.version"):
        try:
            if spot == _PLUGIN and dig(load_data(tree.document(spot.file)), "name") != "livespec":
                continue
            if values := read_spot(tree, spot):
                return values[0].text.partition("\n")[0]
        except Unreadable:
            continue
    return None


def _origin(document: Document) -> _Origin:
    """From the last run in the report. A sweep has only the date in its title or file name."""
    text, titles = document.text, headings(document)
    html = [event for event in github_events(document) if event.kind == "Html"]
    blocks = [event.start for event in html if _BLOCK.search(event.data)]
    runs = [title for title in titles if title.plain.casefold().startswith("audit run")]
    if runs and runs[-1].start > max(blocks, default=-1):
        end = next((title.start for title in titles if title.start > runs[-1].start), len(text))
        return _Origin(_version(text[runs[-1].end : end]), _time(runs[-1].plain))
    if blocks:
        block = _BLOCK_END.split(text[blocks[-1] :], maxsplit=1)[0]
        generated = _GENERATED.search(block)
        return _Origin(_version(block), _time(generated[1]) if generated else None)
    return _Origin(None, _time(titles[0].plain if titles else "") or _time(document.path.rpartition("/")[2]))


def _version(text: str) -> str | None:
    match = _VERSION.search(text.replace("\\", ""))  # Markdown may escape the dots
    return match[1] if match else None


def _time(text: str) -> datetime | None:
    match = _TIME.search(text)
    if match is None:
        return None
    year, month, day, hour, minute = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return None
