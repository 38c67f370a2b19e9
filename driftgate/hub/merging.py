"""`fidelity: merge`: a member's file with the hub's changes taken into it."""

from collections import Counter
from collections.abc import Iterable

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.subset.reading import parse, syntax_of
from driftgate.hub.pins import by_name, exchanged, fit_for_new_use, in_turn, pins_in
from driftgate.repo.threeway import Merged, merge


def merged(own: Document, base: Document, hub: Document, follows_pins: bool) -> Merged:
    """Pins take no part in the merge: each side is given the member's first."""
    first = [pins[0] for pins in by_name(pins_in(own, follows_pins)).values()]
    before, after = (exchanged(side, in_turn(pins_in(side, follows_pins), first)).text for side in (base, hub))
    if before == after:
        return Merged(own.text, [])
    result = merge(own.text, before, after, labels=("this repository", "the hub"))
    if result.conflicts or result.text == own.text or is_broken_by(own, result.text):
        return result
    return Merged(fit_for_new_use(own.with_text(result.text), own, hub, follows_pins).text, [])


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
