"""`fidelity: merge`: a member's file with the hub's changes taken into it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset.filling import filled
from driftgate.formats.subset.gaps import gaps
from driftgate.formats.subset.reading import parse, syntax_of
from driftgate.hub.aligning import side_by_side, without_taken_changes
from driftgate.hub.pins import by_name, exchanged, fit_for_new_use, in_turn, pins_in
from driftgate.repo.threeway import Conflict, merge

_MAX_ALIGNED_LINES = 5000  # difflib is quadratic


class Merged(NamedTuple):
    text: str  # with git's markers, where there are conflicts
    conflicts: list[Conflict]
    fault: str = ""  # why lines that merge cleanly still give a wrong file


def merged(own: Document, base: Document, hub: Document, follows_pins: bool) -> Merged:
    """Pins take no part in the merge: each side is given the member's first."""
    first = [pins[0] for pins in by_name(pins_in(own, follows_pins)).values()]
    before, after = (exchanged(side, in_turn(pins_in(side, follows_pins), first)) for side in (base, hub))
    if before.text == after.text:
        return Merged(own.text, [])
    result = _by_lines(own, before, after)
    if result.text != own.text and (by_keys := _by_keys(own, before, after)):
        adds_twice = by_keys.text == own.text and _values(own.with_text(result.text)) != _values(own)
        result = Merged(by_keys.text, []) if result.conflicts or result.fault or adds_twice else result
    if result.conflicts or result.fault or result.text == own.text:
        return result
    try:
        return Merged(fit_for_new_use(own.with_text(result.text), own, hub, follows_pins).text, [])
    except Unreadable as error:
        return result._replace(fault=error.cause)


def _by_lines(own: Document, base: Document, hub: Document) -> Merged:
    def onto(document: Document) -> Merged:
        is_short = max(len(side.lines) for side in (document, base, hub)) <= _MAX_ALIGNED_LINES
        untaken = without_taken_changes(document, base, hub) if is_short else base
        result = _joined(document, merge(document.text, untaken.text, hub.text))
        only_spacing = [*filter(None, result.text.split("\n"))] == [*filter(None, document.lines)]
        return Merged(document.text, []) if only_spacing else result

    result = onto(own)
    if result.conflicts or result.text == own.text:
        return result
    new = own.with_text(result.text)
    if onto(new).text != new.text:
        return result._replace(fault="lines that repeat leave it unclear where the change belongs")
    return result._replace(fault=_fault_of(own, new, base, hub))


def _by_keys(own: Document, base: Document, hub: Document) -> Document | None:
    """Where the hub only added entries to a data file, or set values that are unchanged here, layout is no obstacle."""
    if None in map(_values, (own, base, hub)):
        return None
    changes = {gap.way.steps: gap for gap in gaps(base, hub)}
    if not changes or any(gap.is_absent for gap in gaps(hub, base)):
        return None
    for steps, change in changes.items():
        if gap := next((g for g in gaps(own, hub) if g.way.steps[: len(steps)] == steps[: len(g.way.steps)]), None):
            here, was = (one.present and one.present.plain() for one in (gap, change))
            if gap.way.steps != steps or here != was:
                return None
            try:
                own = filled(own, hub, gap)
            except Unreadable:
                return None
    return own


def _joined(own: Document, pieces: list[str | Conflict]) -> Merged:
    text, conflicts = "", []
    for piece in pieces:
        if isinstance(piece, str):
            text += piece
        elif syntax_of(own) == "yaml" and (both := side_by_side(text, piece)) is not None:
            text += both
        else:
            text += f"<<<<<<< this repository\n{piece.ours}=======\n{piece.theirs}>>>>>>> the hub\n"
            conflicts.append(piece)
    return Merged(text if own.text.endswith("\n") or not own.text else text.removesuffix("\n"), conflicts)


def _fault_of(own: Document, new: Document, base: Document, hub: Document) -> str:
    """Lines can merge cleanly into a file that does not parse, or that has the hub's step in another job."""
    ours, result, old, wanted = map(_values, (own, new, base, hub))
    if ours is not None and result is None:
        return "the merged file would not be valid"
    if ours is None or result is None or old is None or wanted is None:
        return ""
    asked = {keys for keys, _ in (wanted - old) + (old - wanted)}
    strays = {keys for keys, _ in (result - ours) + (ours - result)} - asked
    if not strays and not gaps(hub, base):  # the hub only added, so all that was here must be as it was
        strays = {gap.way.label for gap in gaps(new, own)}
    if strays:
        return f"the merge would change `{min(strays)}`, which the hub did not"
    if syntax_of(own) == "yaml":
        from driftgate.formats.yamlfile import repeated_keys

        return "the merged file would hold a key twice" * (repeated_keys(new) > repeated_keys(own))
    return ""


@memoized
def _values(document: Document) -> Counter[tuple[str, str]] | None:
    """Each key and plain value, with the keys that lead to it. None for a file that is not data."""

    def below(node: Node, keys: str) -> Iterator[tuple[str, str]]:
        if node.text:
            yield keys, node.text
        for key, child in node.items():
            inner = f"{keys}.{key}".removeprefix(".")
            yield from ((inner, ""), *below(child, inner))
        for member in node.elements():
            yield from below(member, keys)

    try:
        return None if syntax_of(document) == "lines" else Counter(below(parse(document), ""))
    except Unreadable:
        return None


def nearest(own: Document, revisions: Iterable[Document], follows_pins: bool) -> Document:
    """The revision that the file most likely came from. They come newest first, and of two as near the older wins."""

    def lines(document: Document) -> Counter[str]:
        try:
            pins = pins_in(document, follows_pins)
        except Unreadable:
            pins = []
        return Counter(exchanged(document, ((pin, pin._replace(ref="", comment="")) for pin in pins)).lines)

    ours = lines(own)

    def distance(revision: Document) -> int:
        theirs = lines(revision)
        return (ours - theirs).total() + (theirs - ours).total()

    candidates = list(revisions)
    # Counting lines cannot see that they moved.
    same = next((revision for revision in candidates if revision.text == own.text), None)
    return same or min(reversed(candidates), key=distance)
