"""What a file lacks of the keys, values and list members of another."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from driftgate.formats.data import Keys
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset.reading import children, is_collection, parse, syntax_of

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


class Gap(NamedTuple):
    way: Way
    wanted: Node
    parent: Node  # where it belongs
    position: int  # how many of the parent's children come before it
    present: Node | None = None  # what stands there instead

    @property
    def is_absent(self) -> bool:
        return self.present is None or self.present.value is None


def gaps(own: Document, wanted: Document, *, any_pin: bool = False) -> list[Gap]:
    """With `any_pin`, an action or a hook may be at another version."""
    root, have = parse(wanted), parse(own)
    if have.value is None and is_collection(root):  # an empty file
        have = have._replace(value={} if isinstance(root.value, dict) else [])
    return list(_Comparison(syntax_of(own), any_pin).values(have, root, Way(), have))


def leaves(document: Document, gap: Gap | None = None) -> Iterator[tuple[Way, Node]]:
    """Each value that holds no others: of the whole file, or of what a gap lacks of it."""

    def below(way: Way, node: Node) -> Iterator[tuple[Way, Node]]:
        if not children(node):
            yield way, node
        for place, (step, child) in enumerate(zip(_steps(node, syntax_of(document)), children(node), strict=True)):
            yield from below(way.on(step, place, place), child)

    return below(gap.way, gap.wanted) if gap else below(Way(), parse(document))


def _steps(node: Node, syntax: str) -> list[str]:
    if isinstance(node.value, dict):
        return [f".{key}" for key in node.value]
    if syntax == "lines":
        return [f".{line.text}" for line in node.elements()]
    names = (
        " ".join(identity.values()) or member.text or json.dumps(member.plain(), ensure_ascii=False)
        for member, identity in zip(node.elements(), _identities(node.elements()), strict=True)
    )
    return [f"[{name}]" for name in names]


def _identities(members: list[Node]) -> list[dict[str, str]]:
    """Empty for a member that only its whole content tells from the others. Hooks may name a `repo` many times."""
    found = [_identity(member) for member in members]
    counts = Counter(str(identity) for identity in found)
    return [identity if counts[str(identity)] == 1 or "repo" in identity else {} for identity in found]


def _identity(member: Node) -> dict[str, str]:
    first = next((key for key in IDENTIFYING_KEYS if _name_at(member, key)), None)
    keys = (first, "directory", "target-branch") if first == "package-ecosystem" else (first,)
    return {key: name for key in keys if key and (name := _name_at(member, key))}


def _name_at(member: Node, key: str) -> str:
    name = node.text if (node := member.get(key)) else ""
    if key == "repo":
        return name.casefold().rstrip("/").removesuffix(".git")
    return name.partition("@")[0] if key == "uses" else name


class _Comparison(NamedTuple):
    syntax: str
    any_pin: bool

    def values(self, own: Node, wanted: Node, way: Way, parent: Node) -> Iterator[Gap]:
        if self.syntax == "ini" and own.value and wanted.value and (own.elements() or wanted.elements()):
            own, wanted = _as_list(own), _as_list(wanted)
        if isinstance(own.value, dict) and isinstance(wanted.value, dict):
            yield from self.mappings(own, wanted, way)
        elif isinstance(own.value, list) and isinstance(wanted.value, list):
            found = list(self.lists(own, wanted, way))
            is_command = self.syntax != "lines" and any(_parts_an_option(gap, own, wanted) for gap in found)
            yield from [Gap(way, wanted, parent, 0, own)] if is_command else found
        elif wanted.value is not None and not self.same(own, wanted, way):  # an empty value asks only for its key
            yield Gap(way, wanted, parent, 0, own)

    def mappings(self, own: Node, wanted: Node, way: Way) -> Iterator[Gap]:
        places = {key: place for place, (key, _) in enumerate(own.items())}
        matches = [places.get(key) for key, _ in wanted.items()]
        # A later section of an .editorconfig overrides an earlier one. Elsewhere the order of keys means nothing.
        indexes = _indexes(matches, len(places), ordered=self.syntax == "ini" and not way.steps)
        for place, (key, value) in enumerate(wanted.items()):
            inner = way.on(f".{key}", key, place)
            if (present := own.get(key)) is None:
                yield Gap(inner, value, own, indexes[place])
            elif key != "repo" or _name_at(own, key) != _name_at(wanted, key) or is_collection(value):
                yield from self.values(present, value, inner, own)

    def lists(self, own: Node, wanted: Node, way: Way) -> Iterator[Gap]:
        members, steps = wanted.elements(), _steps(wanted, self.syntax)
        plain = {self.meaning(member): [i] for i, member in enumerate(own.elements()) if not is_collection(member)}
        candidates = [
            self.candidates(own, member, identity) if is_collection(member) else plain.get(self.meaning(member), [])
            for member, identity in zip(members, _identities(members), strict=True)
        ]
        indexes = _indexes([found[0] if found else None for found in candidates], len(own.elements()), ordered=True)
        missing: dict[str, Gap] = {}  # one that is asked for twice is added once
        for place, (member, step, found) in enumerate(zip(members, steps, candidates, strict=True)):
            if not found:
                missing.setdefault(step, Gap(way.on(step, indexes[place], place), member, own, indexes[place]))
            each = [list(self.values(own.elements()[i], member, way.on(step, i, place), own)) for i in found]
            yield from _in_all(each)
        yield from missing.values()

    def candidates(self, own: Node, member: Node, identity: dict[str, str]) -> list[int]:
        def matches(other: Node) -> bool:
            if identity:
                return all(_name_at(other, key) == name for key, name in identity.items())
            return not any(self.values(other, member, Way(("",)), own))

        return [index for index, other in enumerate(own.elements()) if matches(other)]

    def same(self, own: Node, wanted: Node, way: Way) -> bool:
        if is_collection(own) or is_collection(wanted):
            return False
        key = way.keys[-1] if way.keys else ""
        if self.any_pin and key in ("uses", "rev") and own.text:
            return key == "rev" or own.text.partition("@")[0].casefold() == wanted.text.partition("@")[0].casefold()
        return self.meaning(own) == self.meaning(wanted)

    def meaning(self, node: Node) -> Hashable:
        """In YAML, `3.10` is the same as `"3.10"`, and is not `3.1`."""
        if self.syntax == "yaml" and not (node.value is None or isinstance(node.value, bool)):
            return node.text
        return isinstance(node.value, bool), node.plain()


def _as_list(node: Node) -> Node:
    return node if is_collection(node) else node._replace(value=[node._replace(key_start=None)], text="")


def _parts_an_option(gap: Gap, own: Node, wanted: Node) -> bool:
    """In `[--config, a.toml]` two members are one thing, so neither can be added alone, and nothing between them."""

    def takes_next(node: Node, index: int) -> bool:
        words = [member.text for member in node.elements()[index : index + 2]] if index >= 0 else []
        return len(words) == 2 and re.fullmatch(r"--?[\w-]+", words[0]) is not None and not words[1].startswith("-")

    if gap.parent is not own:
        return False
    place, here = gap.way.places[-1], {member.text for member in own.elements()}
    partners = [place + 1] * takes_next(wanted, place) + [place - 1] * takes_next(wanted, place - 1)
    return takes_next(own, gap.position - 1) or any(wanted.elements()[other].text in here for other in partners)


def _indexes(matches: list[int | None], count: int, *, ordered: bool) -> list[int]:
    """Where each child would go: beside a neighbor that is here, or else after the nearest one before it."""
    index = next((match for match in matches if match is not None), count) if ordered else count
    indexes = []
    for before, match, after in zip([None, *matches], matches, [*matches[1:], None], strict=False):
        index = index if match is None else match + 1
        indexes.append(after if ordered and before is None and after is not None else index)
    return indexes


def _in_all(each: list[list[Gap]]) -> Iterator[Gap]:
    """Members of one name share what is asked, so a gap counts only if every one of them has it, or a wider one."""

    def has(gaps: list[Gap], gap: Gap) -> bool:
        return any(gap.way.steps[: len(other.way.steps)] == other.way.steps for other in gaps)

    shared = {gap.way.steps: gap for gaps in reversed(each) for gap in gaps if all(has(other, gap) for other in each)}
    return iter(shared.values())
