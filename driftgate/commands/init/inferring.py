"""Works out which files a family shares, and for each the strictest form that its similar copies all fit."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from driftgate.commands.init.family import MANIFESTS, Clone, as_template, names_of
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset.gaps import Gap, gaps
from driftgate.formats.subset.labels import Way, leaves
from driftgate.formats.subset.reading import children, lists_patterns, parse, syntax_of
from driftgate.formats.subset.writing import whole_file
from driftgate.formats.version import numbers_of
from driftgate.hub.calls import WORKFLOWS
from driftgate.hub.pins import by_name, can_hold_pins, exchanged, in_turn, pins_in, without_pins
from driftgate.hub.templates import VARIABLE, rendered
from driftgate.hub.units import normalize
from driftgate.repo.authored import is_test_data, is_vendored
from driftgate.repo.tree import EXECUTABLE, File, is_within

_SIMILAR = 0.6  # the share of their lines that two copies have in common
_MAX_BYTES = 200_000
# Each project writes these for itself, or a tool keeps rewriting them.
_OWN_FILES = regex(
    r"(?i)(?:^|/)(?:(?:readme|change(?:s|log)|history|news|authors|contributors|version)(?:\.\w+)?"
    r"|go\.mod|[\w-]*requirements[\w.-]*\.(?:txt|in)|requirements/.*|\.driftgate.*|\.release-please-manifest\.json)$"
)
# So with these values of a package's manifest: holding one would block a release, or a bot's update.
_OWN_VALUES = regex(
    r"(?i)^(?:(?:project|package|metadata|tool\.poetry)\.)?version$|dependenc|require(?:s|-dev)?[.\[]|packageManager"
)

_Places = tuple[int, ...]


class SharedFile(NamedTuple):
    path: str
    fidelity: str
    file: File  # the hub's copy
    template: bool = False
    follows_pins: bool = False
    edited_in: Sequence[str] = ()  # members whose own edits the form allows


class _Copy(NamedTuple):
    clone: Clone
    variables: Mapping[str, str]
    document: Document

    def filled_in(self, template: str) -> Document:
        return self.document.with_text(rendered(template, self.variables))


def common_paths(clones: Sequence[Clone]) -> list[str]:
    """The files that more than half of them have."""
    counts = Counter(path for clone in clones for path in clone.tree.files)
    return sorted(path for path, count in counts.items() if count * 2 > len(clones))


def infer(clones: Sequence[Clone]) -> tuple[list[SharedFile], dict[str, dict[str, str]]]:
    """Also gives, for each member, the variables that the files use."""
    paths = [path for path in common_paths(clones) if not (is_vendored(path) or is_test_data(path))]
    names = {clone.name: names_of(clone, paths) for clone in clones}
    if len({clone.owner for clone in clones}) > 1 and all(clone.owner for clone in clones):
        names = {clone.name: {**names[clone.name], "owner": clone.owner} for clone in clones}
    candidates = (list(_copies(clones, names, path)) for path in paths if not _OWN_FILES.search(path))
    shared = [file for copies in candidates if len(copies) * 2 > len(clones) and (file := _form(copies, len(clones)))]
    used = {name for file in shared if file.template for name in VARIABLE.findall(file.file.content.decode())}
    used -= {"name", "owner"}
    return shared, {name: {key: value for key, value in names[name].items() if key in used} for name in names}


def _copies(clones: Sequence[Clone], names: Mapping[str, Mapping[str, str]], path: str) -> Iterator[_Copy]:
    for clone in clones:
        document = clone.tree.document_or_none(path) if clone.tree.real_file(path) == path else None
        if document and document.text.strip() and len(document.text) <= _MAX_BYTES and _has_readable_pins(document):
            yield _Copy(clone, names[clone.name], document)


def _has_readable_pins(document: Document) -> bool:
    try:
        pins_in(document, True)
    except Unreadable:
        return False
    return True


def _form(copies: list[_Copy], members: int) -> SharedFile | None:
    model, template = _most_typical(copies)
    path, is_template = model.document.path, template != model.document.text
    follows = can_hold_pins(path) and bool(pins_in(model.document, True))
    similar = [copy for copy in copies if _similarity(copy.filled_in(template), copy.document) >= _SIMILAR]
    edited = [copy for copy in copies if _compared(copy.filled_in(template)) != _compared(copy.document)]
    document, is_shared = model.document, len(similar) * 2 > members and not _is_manifest(path)
    fidelity = "merge" if any(copy in edited for copy in similar) else "verbatim"
    may_be_subset = _is_a_set_of_settings(document) and (edited or _is_manifest(path))
    if may_be_subset and (core := _common_settings(model, template, copies, members)):
        document, fidelity = core, "subset"
    elif not is_shared:
        return None
    text = _with_pins_most_have(document, copies).text if follows else document.text
    text = _template_of(text, model, copies) if is_template else text
    is_template = is_template and VARIABLE.search(text) is not None
    as_stored = text == model.document.text  # then its line ends and encoding stay too
    content = model.clone.tree.read(path) if as_stored else text.encode()
    file = File(content, model.clone.tree.entries[path].mode == EXECUTABLE)
    edited_in = [copy.clone.name for copy in edited if fidelity == "merge"]
    return SharedFile(path, fidelity, file, is_template, follows and bool(pins_in(document, True)), edited_in)


def _most_typical(copies: list[_Copy]) -> tuple[_Copy, str]:
    """The copy, with variables for its names, that is most like all the others."""
    candidates = {_template_of(copy.document.text, copy, copies): copy for copy in reversed(copies)}
    best = max(
        reversed(candidates), key=lambda text: sum(_similarity(copy.filled_in(text), copy.document) for copy in copies)
    )
    return candidates[best], best


def _template_of(text: str, model: _Copy, copies: list[_Copy]) -> str:
    """A name may be several variables' value, or just a word. Each line takes the reading that most copies bear out."""
    if VARIABLE.search(text):
        return text
    lines = [{line.strip(" \t,") for line in copy.document.lines} for copy in copies]

    def support(line: str) -> int:
        return sum(rendered(line, c.variables).strip(" \t,") in own for c, own in zip(copies, lines, strict=True))

    def best(line: str) -> str:
        if as_template(line, model.variables) == line:
            return line
        readings = (as_template(line, {first: value, **model.variables}) for first, value in model.variables.items())
        return max([*readings, line], key=support)

    return "\n".join(map(best, text.split("\n")))


@memoized
def _compared(document: Document) -> str:
    try:
        return normalize((without_pins(document) if can_hold_pins(document.path) else document).text)
    except Unreadable:
        return document.text


def _similarity(one: Document, other: Document) -> float:
    first, second = (Counter(filter(None, map(str.strip, _compared(side).split("\n")))) for side in (one, other))
    return 2 * (first & second).total() / (first.total() + second.total())


def _is_manifest(path: str) -> bool:
    return posixpath.basename(path) in (*MANIFESTS, "setup.cfg")


def _is_a_set_of_settings(document: Document) -> bool:
    """A workflow is a program, in which order counts."""
    if syntax_of(document) == "lines":
        return lists_patterns(document)
    return not is_within(document.path, WORKFLOWS) and posixpath.basename(document.path) != "action.yml"


def _common_settings(model: _Copy, template: str, copies: list[_Copy], members: int) -> Document | None:
    """The values that most have, less those that a similar copy does without: adding one could change its build."""
    found = [lacks for copy in copies if (lacks := _gaps_in(copy, template)) is not None]
    if len(found) * 2 <= members or _gaps_in(model, template) is None:
        return None

    def gap_at(lacks: list[Gap], places: _Places) -> Gap | None:
        return next((gap for gap in lacks if places[: len(gap.way.places)] == gap.way.places), None)

    values = [way.places for way, node in leaves(model.document) if not _is_own_value(model.document.path, way, node)]
    usual = [places for places in values if sum(not gap_at(lacks, places) for lacks in found) * 2 > members]
    similar = [lacks for lacks in found if sum(not gap_at(lacks, places) for places in usual) * 2 > len(usual)]
    at_odds = {places: [gap for lacks in similar if (gap := gap_at(lacks, places))] for places in usual}
    kept = {places for places in usual if all(map(_is_other_value, at_odds[places]))}
    if not kept or len(similar) * 2 <= members:
        return None
    return model.document.with_text(whole_file(model.document, _pruned(parse(model.document), kept, ())))


def _is_other_value(gap: Gap) -> bool:
    """Of one key. That is a departure to report, and no fix changes it unasked."""
    return not (gap.is_absent or children(gap.wanted) or gap.wanted.key_start is None)


def _gaps_in(copy: _Copy, template: str) -> list[Gap] | None:
    try:
        return gaps(copy.document, copy.filled_in(template), any_pin=True)
    except Unreadable:
        return None


def _is_own_value(path: str, way: Way, node: Node) -> bool:
    return _is_manifest(path) and _OWN_VALUES.search(way.label) is not None and any(map(str.isdigit, node.text))


def _pruned(node: Node, kept: set[_Places], here: _Places) -> Node:
    def stays(place: int) -> bool:
        return any(places[: len(here) + 1] == (*here, place) for places in kept)

    if isinstance(node.value, dict):
        entries = enumerate(node.items())
        return node._replace(value={key: _pruned(child, kept, (*here, i)) for i, (key, child) in entries if stays(i)})
    members = [_pruned(child, kept, (*here, i)) for i, child in enumerate(node.elements()) if stays(i)]
    return node._replace(value=members) if isinstance(node.value, list) else node


def _with_pins_most_have(document: Document, copies: list[_Copy]) -> Document:
    """For each action or hook, the newest version that more than half of its users have reached."""
    oldest = [
        min(pins, key=lambda pin: numbers_of(pin.version))
        for copy in copies
        for pins in by_name(pins_in(copy.document, True)).values()
    ]
    newest_first = by_name(sorted(oldest, key=lambda pin: (numbers_of(pin.version), pin.ref), reverse=True))
    floors = [pins[len(pins) // 2] for pins in newest_first.values()]
    return exchanged(document, in_turn(pins_in(document, True), floors))
