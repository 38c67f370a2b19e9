"""A sweep for the terminal: what drifted in each member, what concerns the hub, and where to read on."""

import os
from collections import defaultdict
from collections.abc import Iterator

from driftgate.core.report import Gate
from driftgate.core.wording import listing, shortened
from driftgate.reports.escape import terminal
from driftgate.reports.fleet import Data, Sweep, member_counts, member_remarks, stamp_line
from driftgate.reports.fleet_causes import member_causes, place_of, shared_causes
from driftgate.reports.fleet_outcome import last_line, repositories
from driftgate.reports.lines import plural

_NAME_WIDTH = 28
_MAX_CAUSES = 3
_MAX_SHARED = 8
_MAX_OBSTACLES = 2
_MAX_REASON = 120


def render(sweep: Sweep, gate: Gate) -> Iterator[str]:
    return (terminal(line) + "\n" for line in _lines(sweep, gate))


def _lines(sweep: Sweep, gate: Gate) -> Iterator[str]:
    for block in _members(sweep), _shared(sweep), _registry(sweep):
        if (first := next(block, None)) is not None:
            yield first
            yield from block
            yield ""
    yield from _pointers(sweep)
    yield stamp_line(sweep)
    yield last_line(sweep, gate)


def _members(sweep: Sweep) -> Iterator[str]:
    for entry in sweep.entries():
        yield f"{entry['name']:{_NAME_WIDTH}} {_state(entry)}"
        if "report" in entry:
            yield from (f"    {line}" for line in (*_causes(entry), *_obstacles(entry), *member_remarks(entry)))
        patch = entry.get("pull_request", {}).get("diff", "").split("\n")[:-1]
        yield from (f"        {line.rstrip().expandtabs(4)}" for line in patch)


def _state(entry: Data) -> str:
    if "report" not in entry:
        return f"could not be audited: {entry['error']}"
    counts = member_counts(entry)
    problems = counts["defect"] + counts["drift"]
    clean = "no problems" if entry["report"]["complete"] else "no problems in what could be checked"
    silenced = f", {counts['silenced']} silenced" if counts["silenced"] else ""
    return (plural(problems, "problem") if problems else clean) + silenced


def _causes(entry: Data) -> Iterator[str]:
    causes = member_causes(entry)
    shown = causes if len(causes) <= _MAX_CAUSES + 1 else causes[:_MAX_CAUSES]
    for cause in shown:
        where = ", ".join(filter(None, [place_of(cause), cause.commit and f"since {cause.commit[:7]}"]))
        yield f"{len(cause.findings):<3} {cause.title}" + f" ({where})" * bool(where)
    if rest := causes[len(shown) :]:
        yield f"{sum(len(cause.findings) for cause in rest):<3} from {len(rest)} other causes"


def _obstacles(entry: Data) -> Iterator[str]:
    checks: dict[str, dict[str, None]] = defaultdict(dict)
    for row in entry["report"]["findings"]:
        if row["level"] == "unverified":
            checks[": ".join(filter(None, [row["path"], row["message"]]))][row["check"]] = None
    reasons = list(checks)
    for reason in reasons[:_MAX_OBSTACLES]:
        yield f"not checked: {listing(list(checks[reason]), 2)} ({shortened(reason, _MAX_REASON)})"
    if rest := reasons[_MAX_OBSTACLES:]:
        yield f"not checked: more, for {plural(len(rest), 'other reason')}"


def _shared(sweep: Sweep) -> Iterator[str]:
    if shared := shared_causes(sweep):
        yield "Shared by several repositories. Is the hub's rule right, and was it rolled out?"
    for cause in shared[:_MAX_SHARED]:
        yield f"    {repositories(len(cause.members))}: {cause.title}" + f" ({cause.where})" * bool(cause.where)
    if rest := shared[_MAX_SHARED:]:
        yield f"    and {plural(len(rest), 'more cause')}"


def _registry(sweep: Sweep) -> Iterator[str]:
    status, reason = sweep.registry.get("status"), sweep.registry.get("reason")
    if status == "pass":
        yield "The registry agrees with GitHub."
    elif status == "fail":
        yield "The registry disagrees with GitHub:"
        yield from (f"    {row['name']}: {row['message']}; {row['remedy']}" for row in sweep.registry["problems"])
    if reason and status != "off":
        yield f"The registry could not be fully compared with GitHub: {reason}"


def _pointers(sweep: Sweep) -> Iterator[str]:
    if sweep.skipped:
        yield "Left out by the registry: " + listing([f"{row['name']} ({row['status']})" for row in sweep.skipped])
    if sweep.reports and (sweep.totals["audited"] or sweep.totals["failed"]):
        yield f"Each repository's full report: {os.path.join(sweep.reports, 'NAME', 'audit.md')}"
    elif sweep.totals["with_problems"]:
        yield "No reports were written. To list every problem, pass `--reports DIR`."
    if sweep.dashboard and sweep.dashboard.get("url"):
        yield f"Dashboard {sweep.dashboard['action']}: {sweep.dashboard['url']}"
