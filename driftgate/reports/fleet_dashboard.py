"""A sweep as the body of the hub's dashboard issue."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftgate.core.lazy import regex
from driftgate.core.wording import listing, shortened
from driftgate.reports.entries import fold
from driftgate.reports.escape import markdown, markdown_code, markdown_link, shell
from driftgate.reports.fleet import Data, Sweep, member_counts, member_url, open_pull_url, registry_item
from driftgate.reports.fleet_causes import SharedCause, member_causes, place_of, shared_causes
from driftgate.reports.fleet_outcome import headline, repositories, shortfalls
from driftgate.reports.issue import size
from driftgate.reports.lines import fitting, plural, table

MARKER = "<!-- driftgate:fleet -->"
END_MARKER = "<!-- driftgate:fleet-end -->"
STAMP_START = "<sub>Last changed by "

_HEADER = ("Repository", "Problems", "What is wrong", "Links")
# What a row's member is, worst first, in the words of the note on those that are left out.
_STATES = _PROBLEMS, _FAILED, _UNCHECKED, _WITHHELD, _CLEAN = (
    "with problems",
    "that could not be audited",
    "that could not be fully checked",
    "whose results are not shown",
    "with no problems",
)
_UNFOLDED = 5
_MAX_NAMES = 4
_MAX_TEXT = 150
_LIST_SHARE = 8  # each list may take an eighth of the room
_ROOM_FOR_FRAMING = 1500  # the table's header, and the note on the rows that are left out
_WEB_ADDRESS = regex(r"https?://\S+")


class _Row(NamedTuple):
    state: str
    name: str
    text: str
    defects: int = 0
    problems: int = 0


def render(sweep: Sweep, withheld: Sequence[str], limit: int) -> str:
    """From the first marker to the last. `withheld` names members that `sweep` leaves out. `limit` is in bytes."""
    head = [
        MARKER,
        *_summary(sweep, len(withheld)),
        *_list("Causes that several share", list(map(_shared_item, shared_causes(sweep))), limit // _LIST_SHARE),
        *_list("The registry", list(map(registry_item, sweep.registry.get("problems", ()))), limit // _LIST_SHARE),
        "## Repositories",
    ]
    foot = [_stamp(sweep), END_MARKER]
    rows = [*map(_row, sweep.entries()), *map(_withheld_row, withheld)]
    rows.sort(key=lambda row: (_STATES.index(row.state), -row.defects, -row.problems))
    room = limit - sum(size(part) + size("") for part in head + foot) - _ROOM_FOR_FRAMING
    shown = fitting(rows, room, lambda row: size(row.text))
    body = "\n".join([table(_HEADER, []), *(row.text for row in shown)])
    return "\n\n".join([*head, body, *_left_out(rows[len(shown) :]), *foot])


def _summary(sweep: Sweep, withheld: int) -> Iterator[str]:
    if sweep.totals["audited"] or sweep.totals["failed"] or not withheld:
        yield f"**{headline(sweep)}** {shortfalls(sweep)}".rstrip()
    if withheld:
        yield f"This issue leaves out {repositories(withheld)} that may be private. The sweep's output has them all."
    if sweep.narrowed:
        options = markdown_code(shortened(shell(sweep.stamp["options"]), _MAX_TEXT))
        yield f"The sweep ran only some of the checks: {options}"


def _list(title: str, items: list[str], room: int) -> Iterator[str]:
    shown = fitting(items, room, size)
    folded = shown[_UNFOLDED:]
    if items:
        yield f"## {title}"
        yield "\n".join(shown[:_UNFOLDED])
    if folded:
        yield fold(f"{len(folded)} more", ["\n".join(folded)])
    if len(shown) < len(items):
        yield f"Left out for size: {len(items) - len(shown)} more."


def _shared_item(cause: SharedCause) -> str:
    where = f": {markdown(cause.where)}" if cause.where else ""
    names = markdown(listing(cause.members, _MAX_NAMES))
    return _with_small_print(f"- **{repositories(len(cause.members))}**: {markdown(cause.title)}{where}", names)


def _row(entry: Data) -> _Row:
    name = markdown_link(_cell(entry["name"]), member_url(entry))
    if "report" not in entry:
        return _Row(_FAILED, entry["name"], _joined(name, "?", _failure(entry["error"]), ""))
    counts, causes = member_counts(entry), member_causes(entry)
    problems = counts["defect"] + counts["drift"]
    if causes:
        others = f"also {plural(len(causes) - 1, 'other cause')}" if causes[1:] else ""
        state, wrong = _PROBLEMS, _with_small_print(_cell(causes[0].title), _cell(place_of(causes[0])), others)
    elif entry["report"]["complete"]:
        state, wrong = _CLEAN, "Nothing"
    else:
        checks = sorted({row["check"] for row in entry["report"]["findings"] if row["level"] == "unverified"})
        state, wrong = _UNCHECKED, f"**Not fully checked**: {_cell(listing([f'`{check}`' for check in checks], 2))}"
    number = _with_small_print(str(problems), *(text.replace(" ", "&nbsp;") for text in _other_counts(counts)))
    text = _joined(name, number, wrong, ", ".join(_links(entry)))
    return _Row(state, entry["name"], text, counts["defect"], problems)


def _other_counts(counts: Counter[str]) -> list[str]:
    texts = {
        "defect": plural(counts["defect"], "defect"),
        "unverified": f"{counts['unverified']} not checked",
        "silenced": f"{counts['silenced']} silenced",
    }
    return [text for key, text in texts.items() if counts[key]]


def _with_small_print(text: str, *details: str) -> str:
    return f"{text}<br><sub>{'; '.join(filter(None, details))}</sub>" if any(details) else text


def _withheld_row(name: str) -> _Row:
    return _Row(_WITHHELD, name, _joined(_cell(name), "?", "Not shown, since it may be private", ""))


def _failure(error: str) -> str:
    """What follows a colon is the detail of git or the system, which varies. A slash may be a path of the machine."""
    reason = error.partition(": ")[0]
    if {"/", "\\"} & set(_WEB_ADDRESS.sub("", reason)):
        reason = "the sweep's output says why"
    return f"**Could not be audited**: {_cell(reason)}"


def _links(entry: Data) -> Iterator[str]:
    issue = entry.get("issue", {})
    if issue.get("action") == "failed":
        yield "its issue could not be written"
    elif issue.get("url") and issue["action"] != "closed":
        yield markdown_link("dismissed issue" if issue["action"] == "dismissed" else "issue", issue["url"])
    if entry.get("pull_request", {}).get("action") == "failed":
        yield "its pull request could not be written"
    elif url := open_pull_url(entry):
        yield markdown_link("pull request", url)


def _cell(text: str) -> str:
    return markdown(shortened(text, _MAX_TEXT), in_table=True)


def _joined(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _left_out(rows: list[_Row]) -> Iterator[str]:
    if rows:
        states = ", ".join(f"{count} {state}" for state, count in Counter(row.state for row in rows).items())
        yield f"Left out for size: {repositories(len(rows))} ({states}). The sweep's output has them all."
    if failed := [markdown_code(shortened(row.name, _MAX_TEXT)) for row in rows if row.state == _FAILED]:
        yield f"Left out, and not audited: {listing(failed)}."


def _stamp(sweep: Sweep) -> str:
    stamp = sweep.stamp
    hub = f", with the hub at {markdown_code(stamp['hub_commit'][:7])}" if stamp["hub_commit"] else ""
    return (
        f"{STAMP_START}the sweep of {markdown_code(stamp['time'])}{hub} (driftgate {markdown(stamp['version'])}).</sub>"
    )
