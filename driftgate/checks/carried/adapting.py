"""The text of a file that may differ, once it has what the hub asks: its changes, its keys and its pins."""

from collections.abc import Collection, Sequence

from driftgate.checks.carried.differences import gaps_of, merging_by_hand, order_of
from driftgate.checks.carried.locking import copy_of, merge_of
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.formats.document import Document
from driftgate.formats.subset.filling import filled
from driftgate.hub.pins import exchanged, fit_for_new_use, pins_in, with_floors
from driftgate.hub.units import Unit, digest_of
from driftgate.inputs import Repo

Adapted = tuple[Document, dict[str, str]]  # and by subject, why a finding is not mended in it
_PINS_WAIT = "the rest of the file comes first, since the new version may take other inputs"


def adapted(repo: Repo, unit: Unit, findings: Sequence[Finding]) -> Adapted:
    """Mends these findings and no others."""
    document, subjects = copy_of(repo, unit), [finding.subject for finding in findings]
    refused: dict[str, str] = {}
    if unit.fidelity == "subset":
        document, refused = _with_gaps_filled(repo, unit, document, subjects)
        document = fit_for_new_use(document, copy_of(repo, unit), unit.canonical, True)
    elif unit.fidelity == "merge" and "" in subjects:
        result = merge_of(repo, unit)
        if result.conflicts or result.fault:
            return document, dict.fromkeys(subjects, _PINS_WAIT) | {"": merging_by_hand(unit)}
        document = document.with_text(result.text)
    elif _has_inputs_to_take(repo, unit, document):
        return document, dict.fromkeys(subjects, _PINS_WAIT)
    document, unraised = with_pins_raised(repo, unit, document, subjects)
    return document, refused | unraised


def _has_inputs_to_take(repo: Repo, unit: Unit, own: Document) -> bool:
    if unit.fidelity == "merge":
        return merge_of(repo, unit).text != own.text
    return unit.digest is not None and digest_of(unit, own.text.encode()) != unit.digest


def _with_gaps_filled(repo: Repo, unit: Unit, document: Document, subjects: Collection[str]) -> Adapted:
    canonical, waiting, refused = unit.canonical, set(subjects), {}
    while gap := next((gap for gap in gaps_of(repo, unit, document) if gap.way.label in waiting), None):
        waiting.remove(gap.way.label)
        try:
            before, document = document, filled(document, canonical, gap)
        except Unreadable as error:
            refused[gap.way.label] = error.cause
            continue
        if gap.present and gap.way.keys[-1] in ("uses", "rev"):
            document = _with_version_comment(document, before, canonical, gap.present.start)
    return document, refused


def _with_version_comment(new: Document, old: Document, hub: Document, offset: int) -> Document:
    """A pin that is set must not keep the comment that named its old version."""
    line = old.line_at(offset)
    pins = zip(pins_in(old, True), pins_in(new, True), strict=False)
    changed = ((was, now) for was, now in pins if old.line_at(was.start) == line)
    theirs = {(pin.name, pin.ref): pin for pin in pins_in(hub, True)}
    pairs = [(was, theirs[was.name, now.ref]) for was, now in changed if (was.name, now.ref) in theirs]
    return exchanged(old, pairs) if pairs else new


def with_pins_raised(repo: Repo, unit: Unit, document: Document, names: Collection[str]) -> Adapted:
    if not unit.follows_pins:
        return document, {}
    pairs = [pair for pair in with_floors(document, unit.canonical, True) if pair[0].name in names]
    older = [(pin, floor) for pin, floor in pairs if (order_of(repo, unit, pin, floor) or 0) < 0]
    loosened = {pin.name for pin, floor in older if pin.is_commit and not floor.is_commit}
    reason = "it is pinned to a commit, and the hub names only a tag"
    return exchanged(document, (pair for pair in older if pair[0].name not in loosened)), dict.fromkeys(
        loosened, reason
    )
