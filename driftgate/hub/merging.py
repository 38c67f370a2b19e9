"""`fidelity: merge`: a member's file with the hub's changes taken into it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.subset.reading import parse, syntax_of
from driftgate.hub.pins import by_name, exchanged, fit_for_new_use, in_turn, pins_in
from driftgate.repo.threeway import Conflict, merge


class Merged(NamedTuple):
    text: str  # with git's markers, where there are conflicts
    conflicts: list[Conflict]


def merged(own: Document, base: Document, hub: Document, follows_pins: bool) -> Merged:
    """Pins take no part in the merge: each side is given the member's first."""
    first = [pins[0] for pins in by_name(pins_in(own, follows_pins)).values()]
    before, after = (exchanged(side, in_turn(pins_in(side, follows_pins), first)).text for side in (base, hub))
    if before == after:
        return Merged(own.text, [])
    result = _joined(own, merge(own.text, before, after))
    if result.conflicts or result.text == own.text or is_broken_by(own, result.text):
        return result
    return Merged(fit_for_new_use(own.with_text(result.text), own, hub, follows_pins).text, [])


def _joined(own: Document, pieces: list[str | Conflict]) -> Merged:
    text, conflicts = "", []
    for piece in pieces:
        if isinstance(piece, str):
            text += piece
        elif syntax_of(own) == "yaml" and (both := _side_by_side(text, piece)) is not None:
            text += both
        else:
            text += f"<<<<<<< this repository\n{piece.ours}=======\n{piece.theirs}>>>>>>> the hub\n"
            conflicts.append(piece)
    return Merged(text if own.text.endswith("\n") or not own.text else text.removesuffix("\n"), conflicts)


def _side_by_side(above: str, conflict: Conflict) -> str | None:
    """Both sides, where the hub only adds whole entries of YAML next to lines that were edited here.

    git calls any two changes that touch a conflict, so a new step could seldom be taken.
    """
    ours, base, theirs = (side.splitlines(keepends=True) for side in conflict)
    count = len(theirs) - len(base)
    for hub_place in (0, len(base)) if count > 0 else ():
        added = theirs[hub_place : hub_place + count]
        depths = [depth for line in added if (depth := _depth(line)) is not None]
        if [*base[:hub_place], *added, *base[hub_place:]] != theirs or not depths or min(depths) < depths[0]:
            continue
        if "\n" + "".join(added) in "\n" + conflict.ours:
            return conflict.ours
        # Our lines that go on with the entry above stay with it.
        outer = (i for i, line in enumerate(ours) if (depth := _depth(line)) is not None and depth <= depths[0])
        place = len(ours) if hub_place else next(outer, len(ours))
        is_race = not base and place < len(ours)  # both added entries here, perhaps for one purpose
        parents = (_parents([*above.split("\n"), *side], depths[0]) for side in (ours[:place], base[:hub_place]))
        if not is_race and len(set(parents)) == 1:
            return "".join([*ours[:place], *added, *ours[place:]])
    return None


def _depth(line: str) -> int | None:
    """A dash may stand right under its key. None for a blank line or a comment."""
    text = line.lstrip()
    return None if not text or text.startswith("#") else 2 * (len(line) - len(text)) + text.startswith("- ")


def _parents(above: list[str], depth: int) -> tuple[str, ...]:
    """The lines that an entry at this depth would belong to."""
    found = []
    for line in reversed(above):
        if (own := _depth(line)) is not None and own < depth:
            found.append(line.strip())
            depth = own
    return tuple(found)


def is_broken_by(own: Document, text: str) -> bool:
    """Lines can merge cleanly into a file that no longer parses, or that holds a key twice."""
    return _faults(own.with_text(text)) > _faults(own)


def _faults(document: Document) -> float:
    try:
        parse(document)
    except Unreadable:
        return float("inf")
    if syntax_of(document) != "yaml":
        return 0
    from driftgate.formats.yamlfile import repeated_keys

    return repeated_keys(document)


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
