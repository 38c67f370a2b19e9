"""What a file lacks of the keys, values and list members of another."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset.labels import Way, identities, name_at, steps_of
from driftgate.formats.subset.reading import is_collection, lists_patterns, parse, syntax_of

# Members with one stem, such as `--max=88` and `--max=100` or `ruff<1` and `ruff>=1`, cannot stand together.
_STEM = regex(r"[\w.-]+(?= *(?:[<>=]|[!~]=|$))")
_FIRST_WORD = regex(r"\S+")
# In a command, and in a linter's `[error, options]`, a member means what its place says.
_COMMAND = regex(r"(?i)\.(?:cmd|commands?|entry(?:point)?)")
_SEVERITIES = ("off", "warn", "error")

_Was = Callable[[str, Node | None], bool]


class Gap(NamedTuple):
    way: Way
    wanted: Node
    parent: Node  # where it belongs
    position: int  # how many of the parent's children come before it
    present: Node | None = None  # what stands there instead

    @property
    def is_absent(self) -> bool:
        return self.present is None or self.present.value is None


def gaps(
    own: Document, wanted: Document, *, any_pin: bool = False, was: _Was = lambda label, value: False
) -> list[Gap]:
    """With `any_pin`, an action or a hook may be at another version.

    `was` says whether a value is one that `earlier_values` gave for a label, or for None, whether it gave any. Such a
    member of a list is replaced, and not added to.
    """
    root, have = parse(wanted), parse(own)
    if have.value is None and is_collection(root):  # an empty file
        have = have._replace(value={} if isinstance(root.value, dict) else [])
    found = _Comparison(wanted, any_pin, was).values(have, root, Way(), have)
    return list(_above_own_rules(found, own, wanted) if lists_patterns(own) else found)


def _above_own_rules(found: Iterator[Gap], own: Document, wanted: Document) -> Iterator[Gap]:
    """The last pattern that matches wins. In an ignore file, only an exception can be overridden."""
    theirs, mark = {line.text for line in parse(wanted).elements()}, "!" * own.path.endswith("ignore")
    lines = [line.text for line in parse(own).elements()]
    limit = next(
        (index for index, line in enumerate(lines) if line not in theirs and line.startswith(mark)), len(lines)
    )
    return (
        gap if gap.wanted.text.startswith("!") else gap._replace(position=min(gap.position, limit)) for gap in found
    )


class _Comparison(NamedTuple):
    source: Document
    any_pin: bool
    was: _Was

    @property
    def syntax(self) -> str:
        return syntax_of(self.source)

    def values(self, own: Node, wanted: Node, way: Way, parent: Node) -> Iterator[Gap]:
        if self.syntax == "ini" and own.value and wanted.value and (own.elements() or wanted.elements()):
            own, wanted = _as_list(own), _as_list(wanted)
        if isinstance(own.value, dict) and isinstance(wanted.value, dict):
            yield from self.mappings(own, wanted, way)
        elif isinstance(own.value, list) and isinstance(wanted.value, list):
            found = list(self.lists(own, wanted, way))
            added = [gap for gap in found if gap.parent is own and gap.present is None and self.syntax != "lines"]
            by_place = _is_read_by_place(way, own, wanted)
            is_whole = any(by_place or _parts_an_option(gap, own, wanted) for gap in added)
            yield from [Gap(way, wanted, parent, 0, own)] if is_whole else found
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
            elif key != "repo" or name_at(own, key) != name_at(wanted, key) or is_collection(value):
                yield from self.values(present, value, inner, own)

    def lists(self, own: Node, wanted: Node, way: Way) -> Iterator[Gap]:
        members, steps = wanted.elements(), steps_of(wanted, self.source)
        plain = {name: [index] for index, name in enumerate(self.names(own))}
        candidates = [
            self.candidates(own, member, identity) if name is None else plain.get(name, [])
            for member, name, identity in zip(members, self.names(wanted), identities(members), strict=True)
        ]
        matched = {index for found in candidates for index in found}
        spare = {index: member for index, member in enumerate(own.elements()) if index not in matched}
        stems = {stem: index for index, member in spare.items() if (stem := self.stem(member))}
        indexes = _indexes([found[0] if found else None for found in candidates], len(own.elements()), ordered=True)
        missing: dict[str, Gap] = {}  # one that is asked for twice is added once
        for place, (member, step, found) in enumerate(zip(members, steps, candidates, strict=True)):
            if not found and step not in missing:
                rival = self.rival(spare, stems, member, way.on(step, 0, place).label)
                key = indexes[place] if rival is None else rival
                missing[step] = Gap(
                    way.on(step, key, place), member, own, key, None if rival is None else spare.pop(key)
                )
            each = [list(self.values(own.elements()[i], member, way.on(step, i, place), own)) for i in found]
            yield from _in_all(each)
        yield from missing.values()

    def names(self, node: Node) -> list[Hashable]:
        """Of each plain member, and None for the others. A line's step tells its repeats apart."""
        if self.syntax == "lines":
            return [*steps_of(node, self.source)]
        return [None if is_collection(member) else self.meaning(member) for member in node.elements()]

    def rival(self, spare: dict[int, Node], stems: dict[str, int], member: Node, label: str) -> int | None:
        """The member that stands in place of a missing one."""
        earlier = (index for index, other in spare.items() if self.was(label, other)) if self.was(label, None) else ()
        alike = stems.get(self.stem(member) or "")
        return next(iter(earlier), alike if alike in spare else None)

    def stem(self, node: Node) -> str | None:
        pattern = _FIRST_WORD if lists_patterns(self.source) else _STEM
        return match[0] if isinstance(node.value, str) and (match := pattern.match(node.text)) else None

    def candidates(self, own: Node, member: Node, identity: dict[str, str]) -> list[int]:
        def matches(other: Node) -> bool:
            if identity:
                return all(name_at(other, key) == name for key, name in identity.items())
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


def _is_read_by_place(way: Way, own: Node, wanted: Node) -> bool:
    has_severity = all(side.elements() and side.elements()[0].text in _SEVERITIES for side in (own, wanted))
    return has_severity or bool(own.value and _COMMAND.fullmatch("".join(way.steps[-1:])))


def _parts_an_option(gap: Gap, own: Node, wanted: Node) -> bool:
    """In `[--config, a.toml]` two members are one thing, so neither can be added alone, and nothing between them."""

    def takes_next(node: Node, index: int) -> bool:
        words = [member.text for member in node.elements()[index : index + 2]] if index >= 0 else []
        return len(words) == 2 and re.fullmatch(r"--?[\w-]+", words[0]) is not None and not words[1].startswith("-")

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
