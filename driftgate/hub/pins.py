"""The versions at which a file pins actions and pre-commit hooks: finding, comparing and exchanging them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import data_format, parse_data
from driftgate.formats.document import Document
from driftgate.formats.version import compare_versions, numbers_of, parse_version
from driftgate.repo.hook_config import HOOK_CONFIGS, MAY_LIST_HOOKS, hook_config

# An action that is pinned to a commit. Without `pins: follow`, these alone are each repository's own.
COMMIT_PIN = regex(
    r"""(\buses:[ \t]*["']?[^\s@"']++@)[0-9a-fA-F]{40}\b(["']?)(?:[ \t]+#[ \t]*v?[0-9][^\s]*(?=[ \t]*$))?""",
    re.MULTILINE,
)
_ACTION = regex(r"""^[^#\n]*?\buses:[ \t]*["']?([\w.-]++/[^\s@"']++)@([\w./+-]++)""", re.MULTILINE)
_VERSION_COMMENT = regex(r"[^#\n]*?([ \t]++#[ \t]*+(?:frozen:[ \t]*+|tag=|pin ?@)?(v?[0-9]\S*+))")
_COMMIT = regex(r"[0-9a-fA-F]{7,64}")


class Pin(NamedTuple):
    name: str  # `owner/action`, or a hook's repository without its host
    ref: str
    start: int  # of the ref
    comment: str  # the one that names a commit's version, with the space before it
    comment_start: int  # where that is, or would be
    is_hook: bool = False

    @property
    def is_commit(self) -> bool:
        return _COMMIT.fullmatch(self.ref) is not None

    @property
    def version(self) -> str:
        """Empty for a branch, and for a commit that no comment explains."""
        named = match[2] if (match := _VERSION_COMMENT.match(self.comment)) else ""
        text = named if self.is_commit else self.ref
        return text if numbers_of(text) else ""

    @property
    def shown(self) -> str:
        return self.version or (self.ref[:7] if self.is_commit else self.ref)

    def against(self, other: "Pin") -> int | None:
        """Below zero if this one is older, and None if the two cannot be compared. `v4` is as new as any `v4.x`."""
        if self.ref == other.ref:
            return 0
        if not (self.version and other.version):
            return None
        ours, theirs = parse_version(self.version), parse_version(other.version)
        if ours and theirs and ours.release == theirs.release:  # one may be a release candidate
            return (ours > theirs) - (ours < theirs)
        return compare_versions(self.version, other.version)


@memoized
def pins_in(document: Document, every_kind: bool) -> list[Pin]:
    """Those that a copy may have otherwise. Without `every_kind`, only the actions that are pinned to a commit.

    Where an action is used at a branch, its refs are no versions of it, but choices such as `@nightly` and `@1.70`.
    """
    if not every_kind:
        return [_commit_pin(match) for match in COMMIT_PIN.finditer(document.text)]
    at_a_branch = {pin.name for pin in refs_in(document) if not (pin.is_commit or pin.version)}
    return [pin for pin in refs_in(document) if pin.name not in at_a_branch]


@memoized
def refs_in(document: Document) -> list[Pin]:
    """Every action and hook, in the file's order."""
    actions = (_pin(document, match[1], *match.span(2)) for match in _ACTION.finditer(document.text))
    return sorted([*actions, *_hooks(document)], key=lambda pin: pin.start)


def _commit_pin(match: re.Match[str]) -> Pin:
    name = re.sub(r"""uses:[ \t]*["']?""", "", match[1][:-1]).casefold()
    text = match.string
    return Pin(name, text[match.end(1) : match.start(2)], match.end(1), text[match.end(2) : match.end()], match.end(2))


def _pin(document: Document, name: str, start: int, end: int) -> Pin:
    ref = document.text[start:end]
    if _COMMIT.fullmatch(ref) and (comment := _VERSION_COMMENT.match(document.text, end)):
        return Pin(name.casefold(), ref, start, comment[1], comment.start(1))
    rest = document.text[end : document.whole_lines(end, end)[1]]
    return Pin(name.casefold(), ref, start, "", end + len(rest.partition("#")[0].rstrip()))


def _hooks(document: Document) -> Iterator[Pin]:
    named = can_hold_pins(document.path) or document.path.rpartition("/")[2] in MAY_LIST_HOOKS
    config = hook_config(document) if named and "rev" in document.text else None
    repos = parse_data(document).get(*config.table, "repos") if config else None
    for entry in repos.elements() if repos else ():
        address, rev = entry.get("repo"), entry.get("rev")
        if address and rev and rev.text and (start := document.text.find(rev.text, rev.start, rev.end)) >= 0:
            name = "/".join(re.split(r"[/:]", address.text.rstrip("/").removesuffix(".git"))[-2:])
            yield _pin(document, name, start, start + len(rev.text))._replace(is_hook=True)


def can_hold_pins(path: str) -> bool:
    return data_format(path) == "yaml" or path.rpartition("/")[2] in HOOK_CONFIGS


def exchanged(document: Document, pairs: Iterable[tuple[Pin, Pin]]) -> Document:
    """With the second of each pair in place of the first."""
    spans = []
    for old, new in pairs:
        end = old.comment_start + len(old.comment)
        rest = document.text[end : document.whole_lines(end, end)[1]].strip()
        if old.comment:  # words after the version must stay a comment
            comment = new.comment or " #" * (rest[:1] not in ("", "#"))
        else:
            comment = new.comment if rest[:1] in ("", "#") else ""
        spans += [(old.start, old.start + len(old.ref), new.ref), (old.comment_start, end, comment)]
    return document.with_spans(sorted(spans))


@memoized
def without_pins(document: Document) -> Document:
    return exchanged(document, ((pin, pin._replace(ref="pin", comment="")) for pin in pins_in(document, True)))


def by_name(pins: Iterable[Pin]) -> dict[str, list[Pin]]:
    named: dict[str, list[Pin]] = {}
    for pin in pins:
        named.setdefault(pin.name, []).append(pin)
    return named


def in_turn(pins: Iterable[Pin], others: Sequence[Pin]) -> Iterator[tuple[Pin, Pin]]:
    """An action may be pinned to several commits: they are taken in turn, and the last serves for the rest."""
    waiting = by_name(others)
    for pin in pins:
        if queue := waiting.get(pin.name):
            yield pin, queue.pop(0) if len(queue) > 1 else queue[0]


def with_floors(own: Document, hub: Document, every_kind: bool) -> Iterator[tuple[Pin, Pin]]:
    """Each pin with the hub's. Where the two use an action unequally often, the hub's oldest pin counts."""
    theirs = by_name(pins_in(hub, every_kind))
    for name, pins in by_name(refs_in(own) if every_kind else pins_in(own, False)).items():
        floors = theirs.get(name, [])
        if len(floors) != len(pins):
            floors = sorted(floors, key=lambda pin: numbers_of(pin.version))[:1]
        yield from in_turn(pins, floors)


def fit_for_new_use(new: Document, old: Document, hub: Document, every_kind: bool) -> Document:
    """Takes the hub's pin wherever `new` gives an action other inputs than `old` did, unless its own is as new.

    The hub wrote those inputs for its own version. Raises `Unreadable` where that would loosen a pin.
    """
    earlier = by_name(pins_in(old, every_kind))

    def is_new_use(pin: Pin) -> bool:
        return _use_of(new, pin) not in (_use_of(old, other) for other in earlier.get(pin.name, ()))

    floors = with_floors(new, hub, every_kind)
    pairs = [(pin, floor) for pin, floor in floors if _may_be_older(pin, floor) and is_new_use(pin)]
    for pin, floor in pairs:
        if pin.is_commit and not floor.is_commit:
            raise new.error(f"the hub's inputs for {pin.name} are those of {floor.ref}: pin a commit of that first")
    return exchanged(new, pairs)


def _may_be_older(pin: Pin, other: Pin) -> bool:
    order = pin.against(other)
    return pin.is_commit or bool(pin.version) if order is None else order < 0


def _use_of(document: Document, pin: Pin) -> list[Any]:
    """What must suit the version: a step's inputs and the outputs read from it, or an entry's hooks."""
    try:
        nodes = list(parse_data(document).walk()) if can_hold_pins(document.path) else []
    except Unreadable:
        return []
    for node in nodes:
        if (ref := node.get("uses") or node.get("rev")) and ref.start <= pin.start < ref.end:
            step = node.get("id")
            outputs = re.findall(rf"\bsteps\.{re.escape(step.text)}\.outputs\.([\w-]+)", document.text) if step else []
            return [set(outputs), *(part.plain() for key in ("with", "secrets", "hooks") if (part := node.get(key)))]
    return []
