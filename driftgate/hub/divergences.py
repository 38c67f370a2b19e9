"""`spec/divergences.json`: what the hub has decided about known differences."""

import posixpath
from collections.abc import Mapping
from typing import Any, NamedTuple

from driftgate.core.lazy import memoized
from driftgate.formats.schema import TEXT, TEXTS, list_of, record
from driftgate.hub.manifests import Hub
from driftgate.hub.registry import Member

LEDGER = "spec/divergences"
UNDECIDED = "undecided"  # the finding stands, and what is absent is added only with approval

_SCHEMA = record(
    gaps=list_of(record(("path",), path=TEXT, disposition=TEXT, reason=TEXT)),
    dispositions=list_of(record(("path",), path=TEXT, repos=TEXTS, disposition=TEXT, reason=TEXT)),
)


class Ruling(NamedTuple):
    unit: str  # `path`, or `path > Section`
    disposition: str
    reason: str

    @property
    def said(self) -> str:
        return ": ".join(filter(None, [f"the hub's ruling is {self.disposition or 'not made yet'}", self.reason]))


@memoized
def _read(hub: Hub) -> Mapping[str, Any]:
    return hub.manifest(LEDGER, _SCHEMA) or {}


def _ruling(entry: Mapping[str, Any]) -> Ruling:
    return Ruling(entry["path"], entry.get("disposition", ""), entry.get("reason", ""))


def rulings_for(hub: Hub, member: Member) -> list[Ruling]:
    entries = _read(hub).get("dispositions", ())
    return sorted(_ruling(e) for e in entries if member.name.casefold() in map(str.casefold, e.get("repos", ())))


@memoized
def read_gaps(hub: Hub) -> dict[str, Ruling]:
    """What the hub has decided about files that it tracks and does not declare, by path."""
    return {posixpath.normpath(entry["path"]): _ruling(entry) for entry in _read(hub).get("gaps", ())}
