"""Two things that git's merge does not see: a change that was taken already, and one that only borders an edit."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from driftgate.formats.document import Document
from driftgate.repo.threeway import Conflict


def _matches(one: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    """For each line of one that the other has too, where it is there."""
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def without_taken_changes(own: Document, base: Document, hub: Document) -> Document:
    """The base, with those of the hub's changes that the file already has.

    Among lines that repeat, git may place one change differently on the two sides, and then makes it twice.
    """
    ours, old, new = own.lines, base.lines, hub.lines
    with_hub, with_base = _matches(new, ours), _matches(old, ours)
    inherited, lines = set(with_base.values()), []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        added = [with_hub.get(index) for index in range(new_start, new_end) if new[index].strip()]
        has_added = None not in added and not inherited.issuperset(added)
        has_removed = not any(index in with_base and old[index].strip() for index in range(start, end))
        is_taken = has_added and has_removed and _is_in_place(ours, new, with_hub, new_start)
        lines += new[new_start:new_end] if is_taken else old[start:end]
    return base.with_text("\n".join(lines))


def _is_in_place(ours: list[str], new: list[str], with_hub: dict[int, int], start: int) -> bool:
    """Whether our copy of the hub's lines follows what they follow there, and is not part of an entry of our own."""
    first = next(index for index in range(start, len(new)) if new[index].strip())
    anchor = next((index for index in reversed(range(start)) if index in with_hub and new[index].strip()), -1)
    depth = 2 * (len(new[first]) - len(new[first].lstrip())) + 1

    def entries(lines: list[str]) -> int:
        return sum(own <= depth for line in lines if (own := _depth(line)) is not None)

    return entries(ours[with_hub.get(anchor, -1) + 1 : with_hub[first]]) <= entries(new[anchor + 1 : first])


def side_by_side(above: str, conflict: Conflict) -> str | None:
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
