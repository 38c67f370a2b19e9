"""Reads and writes what the convergence issue remembers in its body.

Later releases must read that state: see docs/issue.md.
"""

import base64
import json
import zlib
from collections import defaultdict
from typing import Any, NamedTuple

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.github.issues import UNMARKED, Frame
from driftgate.reports.issue_marks import MARKER, Box, Row, read_boxes, read_rows

VERSION = 1
_MAX_STATE_LENGTH = 16_000  # characters
_MAX_STATE_BYTES = 4_000_000  # unpacked

_STATE_LINE = regex(r"<!-- driftgate:state v(\d{1,9}) (.*)")

CONVERGENCE = Frame("the convergence issue", MARKER, r"<!-- driftgate:state v\d{1,9} ")


class Held(NamedTuple):
    """A finding that holds the issue open. Past the size limit, one with no id stands for several."""

    id: str
    check: str
    level: str
    places: tuple[str, ...] | None  # digests of where it is; None if that is not known
    obstacles: tuple[str, ...]  # digests of what its check could not verify in the run that saw it
    findings: int = 1


class State(NamedTuple):
    held: list[Held]
    digests: dict[str, str]  # of each check's findings, to tell whether anything changed
    flags: list[str]  # the options that widened the runs that saw `held`
    layout: str = ""  # of the text above it, to tell when that is due to be written again


class Body(NamedTuple):
    """People may write above the marker and below the state."""

    above: str
    below: str
    state: State
    rows: list[Row]
    boxes: dict[Box, bool]  # whether each is ticked


EMPTY = Body("", "", State([], {}, []), [], {})


def read_body(text: str) -> Body:
    above, lines, last, below = CONVERGENCE.split(text) or UNMARKED
    rows = list(read_rows(lines))
    # If an edit broke the state, the visible lines still say what was found.
    listed = [Held(finding_id, row.check, row.level, None, ()) for row in rows for finding_id in row.ids]
    return Body(above, below, (last and _read_state(last)) or State(listed, {}, []), rows, read_boxes(lines))


def state_line(state: State) -> str:
    """As many findings as fit are stored one by one, and the rest as counts."""
    named = len(state.held)
    while True:
        data = {
            "held": _folded(state.held, named),
            "digests": state.digests,
            "flags": state.flags,
            "layout": state.layout,
        }
        text = json.dumps(data, separators=(",", ":")).encode()
        packed = base64.b64encode(zlib.compress(text, 9)).decode()
        if len(packed) <= _MAX_STATE_LENGTH or named == 0:
            return f"<!-- driftgate:state v{VERSION} {packed} -->"
        named = named * _MAX_STATE_LENGTH // len(packed) * 9 // 10


def _folded(held: list[Held], named: int) -> list[Held]:
    kinds = defaultdict(list)
    for entry in held[named:]:
        kinds[entry.check, entry.level].append(entry)
    folded = held[:named]
    for (check, level), entries in kinds.items():
        shared = set.intersection(*(set(entry.obstacles) for entry in entries))
        folded.append(Held("", check, level, None, tuple(sorted(shared)), sum(entry.findings for entry in entries)))
    return folded


def _read_state(row: str) -> State | None:
    version, packed = _STATE_LINE.findall(row)[0]
    if int(version) > VERSION:
        raise DriftgateError(f"the convergence issue is in format {version}, from a newer release; upgrade driftgate")
    try:
        data = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed.split(" ")[0]), _MAX_STATE_BYTES))
        held = [_read_held(*entry) for entry in data["held"]]
        return State(held, dict(data["digests"]), [*map(str, data["flags"])], str(data.get("layout", "")))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
        return None


def _read_held(id: Any, check: Any, level: Any, places: Any, obstacles: Any, findings: Any, *_: Any) -> Held:
    level = "defect" if level == "defect" else "drift"
    places = None if places is None else tuple(map(str, places))
    return Held(str(id), str(check), level, places, tuple(map(str, obstacles)), int(findings))
