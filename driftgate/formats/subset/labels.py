"""Names each place in a file, such as `repos[local].hooks[lint].args`, so that two files can be compared by place."""

import json
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from driftgate.formats.data import Keys
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset.reading import children, lists_patterns, parse, syntax_of

# A member of a list is known by the first of these that it has.
IDENTIFYING_KEYS = ("repo", "id", "package-ecosystem", "dependency-name", "name", "uses", "label", "module", "path")


class Way(NamedTuple):
    """To one value, in both files."""

    steps: tuple[str, ...] = ()  # for people: `.key` or `[member]`
    keys: Keys = ()  # in the file that is judged
    places: tuple[int, ...] = ()  # in the other, by position

    def on(self, step: str, key: str | int, place: int) -> "Way":
        return Way((*self.steps, step), (*self.keys, key), (*self.places, place))

    @property
    def label(self) -> str:
        return "".join(self.steps).removeprefix(".")


def leaves(document: Document, node: Node | None = None, way: Way | None = None) -> Iterator[tuple[Way, Node]]:
    """Each value that holds no others: of the whole file, or of one of its values."""
    node, way = node or parse(document), way or Way()
    if not children(node):
        yield way, node
    for place, (step, child) in enumerate(zip(steps_of(node, document), children(node), strict=True)):
        yield from leaves(document, child, way.on(step, place, place))


def earlier_values(old: Document, new: Document) -> Iterator[tuple[str, Node]]:
    """What an earlier revision held in each place, by its label in the new one."""

    def below(way: Way, before: Node, after: Node) -> Iterator[tuple[str, Node]]:
        if before.plain() == after.plain():
            return
        yield way.label, before
        old_steps, new_steps = steps_of(before, old), steps_of(after, new)
        pairs = dict(zip(old_steps, children(before), strict=True))
        changes = SequenceMatcher(None, old_steps, new_steps, autojunk=False).get_opcodes() if after.elements() else []
        for _, start, end, new_start, new_end in changes:  # a member that took another's place
            gone = (pairs[step] for step in old_steps[start:end] if step not in new_steps)
            pairs |= zip((step for step in new_steps[new_start:new_end] if step not in old_steps), gone, strict=False)
        for step, child in zip(new_steps, children(after), strict=True):
            if step in pairs:
                yield from below(way.on(step, 0, 0), pairs[step], child)

    return below(Way(), parse(old), parse(new))


def steps_of(node: Node, document: Document) -> list[str]:
    if isinstance(node.value, dict):
        return [f".{key}" for key in node.value]
    if syntax_of(document) == "lines":
        # A line of prose or code, such as a fence, is asked for as often as it stands there.
        seen, steps = Counter[str](), []
        for line in node.elements():
            seen[line.text] += not lists_patterns(document)
            steps.append(f".{line.text}" + f" ({seen[line.text]})" * (seen[line.text] > 1))
        return steps
    names = (
        " ".join(identity.values()) or member.text or json.dumps(member.plain(), ensure_ascii=False)
        for member, identity in zip(node.elements(), identities(node.elements()), strict=True)
    )
    return [f"[{name}]" for name in names]


def identities(members: list[Node]) -> list[dict[str, str]]:
    """Empty for a member that only its whole content tells from the others. Hooks may name a `repo` many times."""
    found = [_identity(member) for member in members]
    counts = Counter(str(identity) for identity in found)
    return [identity if counts[str(identity)] == 1 or "repo" in identity else {} for identity in found]


def _identity(member: Node) -> dict[str, str]:
    first = next((key for key in IDENTIFYING_KEYS if name_at(member, key)), None)
    keys = (first, "directory", "target-branch") if first == "package-ecosystem" else (first,)
    return {key: name for key in keys if key and (name := name_at(member, key))}


def name_at(member: Node, key: str) -> str:
    name = node.text if (node := member.get(key)) else ""
    if key == "repo":
        return name.casefold().rstrip("/").removesuffix(".git")
    return name.partition("@")[0] if key == "uses" else name
