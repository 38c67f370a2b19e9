"""A sweep, or one audit, as a page that needs nothing else. The markup is in page.html.jinja."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from driftgate.core.check import group_of
from driftgate.core.report import Report
from driftgate.reports import escape, fleet, lines
from driftgate.reports.dimensions import dimensions
from driftgate.reports.fleet import Data, Sweep
from driftgate.reports.fleet_tables import tables_of
from driftgate.reports.json import as_data

# Worst first. Each key is also a class in page.css.
_LEVELS = {
    "defect": "defect",
    "drift": "drift",
    "unverified": "unverified",
    "unproven": "not proven",
    "note": "note",
    "manual": "by hand",
    "silenced": "silenced",
}


class _Page(NamedTuple):
    title: str
    stamp: str
    verdict: str
    complete: bool
    entries: Callable[[], Iterable[Data]]  # read once for each part of the page, so that memory holds only one
    questions: Sequence[Data] = ()
    registry: Data | None = None
    skipped: Sequence[Data] = ()


class _Line(NamedTuple):
    """In a repository's list: a finding, a check that is left open, or something that it silenced."""

    level: str
    check: str
    dimensions: list[str]
    message: str
    finding: Data | None = None


class _Overview(NamedTuple):
    """What the top of the page must know of the whole fleet."""

    names: list[str]  # of the audited repositories
    failures: dict[str, str]
    levels: Counter[str]
    columns: dict[str, int]  # the dimensions that apply somewhere
    unused: list[str]


def render(report: Report) -> str:
    name = report.stamp.repo
    entry = {"name": name, "dimensions": [row._asdict() for row in dimensions(report)], "report": as_data(report)}
    page = _Page(f"Audit of {name}", lines.stamp(report.stamp), report.verdict, report.complete, lambda: [entry])
    return "".join(_pieces(page))


def render_sweep(sweep: Sweep) -> Iterator[str]:
    head = "Fleet sweep", fleet.stamp_line(sweep), sweep.verdict, sweep.complete
    return _pieces(_Page(*head, sweep.entries, sweep.questions(), sweep.registry, sweep.skipped))


def _pieces(page: _Page) -> Iterator[str]:
    numbers = {fleet.fingerprint_of(question): number for number, question in enumerate(page.questions, 1)}

    def question_of(line: _Line) -> int | None:
        """The number of the question about the hub that it is part of."""
        is_proven = line.level in ("defect", "drift")
        return numbers.get(fleet.fingerprint_of(line.finding)) if line.finding and is_proven else None

    return _template().generate(
        page=page,
        overview=_overview(page.entries()),
        audited=lambda: ((entry, _lines_of(entry)) for entry in page.entries() if "report" in entry),
        question_of=question_of,
        tables=tables_of(page.entries()),
    )


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, finalize=_as_text, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"prose": lambda text: Markup(escape.html_prose(text)), "sha256": _sha256}
    environment.globals |= {
        "LEVELS": _LEVELS,
        "style": _resource("page.css"),
        "script": _resource("page.js"),
        "fleet": fleet,
        "plural": lines.plural,
        "counted": _counted,
        "tally": _tally,
        "by_dimension": _by_dimension,
        "verdicts_of": _verdicts,
        "diff_of": _diff_of,
    }
    # White space between tags would show, so the template's indentation and continued lines do not reach the page.
    return environment.from_string(re.sub(r"(?m)^ +|\\\n", "", _resource("page.html.jinja")))


def _as_text(value: object) -> Markup:
    """Autoescape alone would let through invisible characters, and commands for a runner's log."""
    return value if isinstance(value, Markup) else Markup(escape.html(str(value)))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("ascii")


def _sha256(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _overview(entries: Iterable[Data]) -> _Overview:
    names, failures = [], {}
    levels: Counter[str] = Counter()
    applies: dict[str, bool] = {}
    for entry in entries:
        if "report" not in entry:
            failures[entry["name"]] = entry["error"]
            continue
        names.append(entry["name"])
        for name, verdict in _verdicts(entry).items():
            applies[name] = applies.get(name) or verdict != "n/a"
        for line in _lines_of(entry):
            levels[line.level] += 1
            applies.update(dict.fromkeys(line.dimensions, True))
    columns = {name: column for column, name in enumerate(filter(applies.get, applies))}
    return _Overview(names, failures, levels, columns, [name for name in applies if name not in columns])


def _lines_of(entry: Data) -> list[_Line]:
    report = entry["report"]
    by_check = _dimensions_by_check(report["checks"])

    def line(level: str, check: str, message: str, finding: Data | None = None) -> _Line:
        return _Line(level, check, by_check.get(check) or [group_of(check)], message, finding)

    listed = [line(_level(finding), finding["check"], finding["message"], finding) for finding in report["findings"]]
    explained = {each.check for each in listed if each.level == "unverified"}
    for check in report["checks"]:
        is_blind = check["status"] in ("unverified", "fail") and "reason" in check and not check.get("covered_by")
        if check["status"] == "manual":
            listed.append(line("manual", check["id"], check.get("title", "")))
        elif is_blind and check["id"] not in explained:  # its obstacle is listed under another check
            listed.append(line("unverified", check["id"], check["reason"]))
    listed += [line("silenced", finding["check"], finding["message"], finding) for finding in report["suppressed"]]
    listed += [line("silenced", off, "its config switches this check off") for off in entry.get("switched_off", ())]
    listed += [_Line("silenced", "", [], f"its config excludes {pattern}") for pattern in entry.get("excluded", ())]
    order = list(_LEVELS)
    return sorted(listed, key=lambda each: order.index(each.level))


def _level(finding: Data) -> str:
    level: str = finding["level"]
    return level if fleet.is_blocking(finding) or level in ("unverified", "note") else "unproven"


def _dimensions_by_check(checks: list[Data]) -> dict[str, list[str]]:
    """A check's own dimension, then those of the declared checks that it decides."""
    by_check = {check["id"]: [check.get("dimension") or group_of(check["id"])] for check in checks}
    folded = _folded_dimensions(checks)
    for check in checks:
        if check.get("covered_by") and check["dimension"] in folded:
            by_check[check["id"]] = [group_of(check["covered_by"][0])]
            continue
        for covering in check.get("covered_by", ()):
            if covering in by_check and check["dimension"] not in by_check[covering]:
                by_check[covering].append(check["dimension"])
    return by_check


def _folded_dimensions(checks: list[Data]) -> set[str]:
    """Those in which only built-in checks decide anything. Their findings would repeat the column of that group."""
    deciding = (check for check in checks if not check.get("covered_by") and check["status"] not in ("manual", "n/a"))
    own = {check.get("dimension") or group_of(check["id"]) for check in deciding}
    return {check["dimension"] for check in checks if check.get("covered_by")} - own


def _verdicts(entry: Data) -> dict[str, str]:
    """By dimension. Of a folded one, only what a person must judge is left."""
    checks = entry["report"]["checks"]
    folded = _folded_dimensions(checks)
    by_hand = (check["dimension"] for check in checks if check["status"] == "manual" and not check.get("covered_by"))
    verdicts = {row["name"]: row["verdict"] for row in entry["dimensions"] if row["name"] not in folded}
    return verdicts | dict.fromkeys((name for name in by_hand if name in folded), "manual")


def _by_dimension(listed: list[_Line]) -> dict[str, dict[int, _Line]]:
    """Each line by its place in the list."""
    members: dict[str, dict[int, _Line]] = {}
    for index, line in enumerate(listed):
        for name in line.dimensions:
            members.setdefault(name, {})[index] = line
    return members


def _counted(count: int, level: str) -> str:
    return lines.plural(count, level) if level in ("defect", "note") else f"{count} {_LEVELS[level]}"


def _tally(listed: Iterable[_Line]) -> str:
    return ", ".join(_counted(count, level) for level, count in Counter(line.level for line in listed).items())


def _diff_of(finding: Data) -> str:
    """Where no diff was made, its edits stand in, though they hold only the new lines."""
    rows = []
    for edit in finding["edits"]:
        start, end = edit["start_line"], edit["end_line"]
        span = f"line {start}" if start == end else f"lines {start} to {end}"
        rows += [f"@@ {edit['action']} {span} of {edit['path']} @@", *(f"+{row}" for row in edit["replacement"])]
    return finding.get("diff") or "\n".join(rows)
