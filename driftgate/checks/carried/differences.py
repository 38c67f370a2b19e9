"""How a copy that exists differs from what the hub asks, for each fidelity and for its pins."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from driftgate.checks.carried.locking import copy_of, merge_of, remembered_base
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import code_span
from driftgate.engine.silence import inline_reason
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.version import numbers_of
from driftgate.hub.pins import Pin, with_floors
from driftgate.hub.standard import hub_copy
from driftgate.hub.units import Unit, compared_lines, digest_in, digest_of, pin_mark, value_mark
from driftgate.inputs import Repo

if TYPE_CHECKING:
    from driftgate.formats.subset.gaps import Gap

_MAX_QUOTE_LENGTH = 80
_MAX_MAJORS = 100
_TO_KEEP = "to keep the difference, have the hub accept it in spec/divergences.yml"
_NO_HISTORY = "the hub is shallow or has no history, so stale cannot be told from modified"
_FULL_CLONE = "use a full clone of the hub (`git fetch --unshallow`), and write the lock from it"


def noun_of(unit: Unit) -> str:
    return f'the {unit.kind} "{unit.name}"' if unit.name else "this file"


def differences(repo: Repo, unit: Unit, path: str, place: Place) -> Iterator[Finding]:
    """`path` is the real file, and `place` where the unit starts."""
    compare = {"verbatim": _verbatim, "merge": _merge, "subset": _subset}.get(unit.fidelity)
    follows = unit.follows_pins and not unit.name
    if (compare or follows) and not unit.has_content:
        asked = unit.fidelity if compare else "to follow its pins"
        message = f"{noun_of(unit)} cannot be compared: the hub declares it {asked} and lacks it"
        for check_id in "carried.stale", "carried.modified":
            remedy = f"restore it in the hub's {unit.source}"
            yield found(check_id, place, unit.name, message, remedy=remedy, level="unverified")
        return
    if compare:
        yield from compare(repo, unit, path, place)
    if follows:
        yield from _pins(repo, unit, path)


def _verbatim(repo: Repo, unit: Unit, path: str, place: Place) -> Iterator[Finding]:
    digest = digest_in(unit, repo.tree, path)
    if digest == unit.digest:
        return
    noun, canonical = noun_of(unit), f"the hub's {unit.source}"
    if digest and digest in repo.standard.past(unit):
        evidence, remedy = f"it equals an earlier revision of {canonical}", f"replace it from {canonical}"
        finding = found(
            "carried.stale", place, unit.name, f"{noun} is behind the hub", evidence=evidence, remedy=remedy
        )
        yield _at_first_difference(repo, unit, finding)
        return
    if repo.standard.has_history():
        check_id, message = "carried.modified", f"{noun} was changed here"
        evidence = _hidden_difference(repo, unit, path) or f"it matches no revision of {canonical}"
        remedy = f"restore it from {canonical}; {_TO_KEEP}" + ", or give it `fidelity: merge`" * (unit.kind == "file")
    else:
        check_id, message, evidence = "carried.differs", f"{noun} differs from the hub", _NO_HISTORY
        remedy = f"compare it with {canonical}, then replace it"
        for blind in "carried.stale", "carried.modified":
            yield found(blind, Place(), "", _NO_HISTORY, remedy=_FULL_CLONE, level="unverified")
    finding = found(check_id, place, unit.name, message, evidence=evidence, remedy=remedy)
    yield _at_first_difference(repo, unit, finding)._replace(parts=frozenset([f"{unit.name}\0{digest}"]))


def _at_first_difference(repo: Repo, unit: Unit, finding: Finding) -> Finding:
    """A comment that silences the unit stands at its start, so then the finding stays there."""
    try:
        own, original = copy_of(repo, unit), _original(repo, unit)
        if original is None or inline_reason(own, finding) is not None:
            return finding
        ours, theirs = compared_lines(unit, own), compared_lines(unit, original)
    except Unreadable:
        return finding
    pairs = zip_longest(ours, (text for _, text in theirs), fillvalue=None)
    line = next(((here or ours[-1])[0] for here, there in pairs if not here or here[1] != there), finding.line)
    return finding._replace(line=line, end_line=max(line or 1, finding.end_line or 1))


def _original(repo: Repo, unit: Unit) -> Document | None:
    """A lock may have only its hash. The file as it was before the change then serves, if it has that hash."""
    base = repo.change.base
    if unit.text is not None:
        return unit.canonical
    if repo.membership.hub:
        return Document(unit.path, hub_copy(repo.hub, repo.member, unit))
    return base.document(unit.path) if base and digest_in(unit, base, unit.path) == unit.digest else None


def _hidden_difference(repo: Repo, unit: Unit, path: str) -> str | None:
    """Names a difference that nobody would see with the two files side by side."""
    document = None if unit.name else repo.tree.document_or_none(path)
    if document is None:
        return None
    clean = {"line ends or encoding": document.text, "final newline": document.text.rstrip("\n") + "\n"}
    for cause, content in clean.items():
        if digest_of(unit, content.encode()) == unit.digest:
            return f"it differs from the hub's {unit.source} only in its {cause}"
    return None


def _merge(repo: Repo, unit: Unit, path: str, place: Place) -> Iterator[Finding]:
    own, base = copy_of(repo, unit), remembered_base(repo, unit)
    if base == unit.text:  # as in nearly every run of a hook, which then imports no merge
        return
    result = merge_of(repo, unit)
    if result.text == own.text:
        if own.text != unit.canonical.text and base is None and not repo.standard.has_history():
            message = "without a lock or the hub's history, its own edits cannot be told from changes that it lacks"
            yield found("carried.stale", place, "", message, remedy=_FULL_CLONE, level="unverified")
        return
    pairs = enumerate(zip_longest(own.lines, result.text.split("\n")), 1)
    line = min(next(number for number, (old, new) in pairs if old != new), own.line_at(len(own.text.rstrip("\n"))))
    message, evidence, remedy = "a change of the hub conflicts with an edit here", result.fault, merging_by_hand(unit)
    if result.conflicts:
        ours, _, theirs = result.conflicts[0]
        line = max(line, own.line_at(own.text.find(ours, own.line_starts[line - 1])))  # past what merges cleanly
        evidence = f"this has {_quoted(ours)} where the hub's {unit.source} now has {_quoted(theirs)}"
    elif not result.fault:
        message, evidence = "this file has not taken a change of the hub", f"the hub's {unit.source} changed here"
        remedy = f"run `driftgate fix --write`; to keep the file as it is, run `driftgate lock --merged {unit.path}`"
    yield found("carried.stale", Place(path, line), "", message, evidence=evidence, remedy=remedy)


def merging_by_hand(unit: Unit) -> str:
    return f"see `driftgate diff {unit.path}`, edit the file, and run `driftgate lock --merged {unit.path}`"


def gaps_of(repo: Repo, unit: Unit, own: Document) -> "list[Gap]":
    from driftgate.formats.subset.gaps import gaps

    return gaps(own, unit.canonical, any_pin=unit.follows_pins, was=partial(_was_the_hubs, repo, unit))


def _was_the_hubs(repo: Repo, unit: Unit, label: str, value: Node | None) -> bool:
    return (value_mark(label, value.plain()) if value else value_mark(label)) in repo.standard.past(unit)


def parts_of(unit: Unit, gap: "Gap | None" = None) -> frozenset[str]:
    """Each value that is lacking, so that a commit that adds some of them is not blamed for the rest."""
    from driftgate.formats.subset.labels import leaves

    lacking = leaves(unit.canonical, gap.wanted, gap.way) if gap else leaves(unit.canonical)
    return frozenset(way.label for way, _ in lacking)


def _subset(repo: Repo, unit: Unit, path: str, place: Place) -> Iterator[Finding]:
    from driftgate.formats.subset.reading import children

    own, canonical = copy_of(repo, unit), unit.canonical
    for gap in gaps_of(repo, unit, own):
        label, wanted = gap.way.label, _quoted(canonical.text[gap.wanted.start : gap.wanted.end])
        if gap.present is None or gap.is_absent:
            before = children(gap.parent)[: gap.position]
            start = (gap.present or gap.parent).entry_start if gap.present or not before else before[-1].end - 1
            message, remedy = f"the hub requires {_quoted(label)}, and it is absent", f"add it; {_TO_KEEP}"
            evidence = f"it is in the hub's {unit.source}, line {canonical.line_at(gap.wanted.entry_start)}"
            place = Place(path, own.line_at(max(start, 0)))
            finding = found("carried.missing", place, label, message, evidence=evidence, remedy=remedy, level="drift")
            yield finding._replace(parts=parts_of(unit, gap))
            continue
        is_stale = _was_the_hubs(repo, unit, label, gap.present)
        is_member = isinstance(gap.way.keys[-1], int) if gap.way.keys else False
        place_name, verb = (gap.way._replace(steps=gap.way.steps[:-1]).label, "has") if is_member else (label, "is")
        value = _quoted(own.text[gap.present.start : gap.present.end])
        yield found(
            "carried.stale" if is_stale else "carried.modified",
            Place(path, own.line_at(gap.present.entry_start)),
            label,
            f"{_quoted(place_name) if place_name else 'this file'} {verb} {value}, and the hub asks for {wanted}",
            evidence=f"the hub's {unit.source} had this value earlier" if is_stale else "",
            remedy=f"change it to {wanted}; {_TO_KEEP}",
        )


def order_of(repo: Repo, unit: Unit, pin: Pin, floor: Pin) -> int | None:
    """Where no versions are named, a pin that the hub has left behind is still known to be older."""
    order = pin.against(floor)
    return -1 if order is None and pin_mark(pin) in repo.standard.past(unit) else order


def _pins(repo: Repo, unit: Unit, path: str) -> Iterator[Finding]:
    own, older = copy_of(repo, unit), Counter[str]()
    for pin, floor in with_floors(own, unit.canonical, True):
        order, place = order_of(repo, unit, pin, floor), Place(path, own.line_at(pin.start))
        if order is None:
            message = f"{pin.name} is at {pin.shown}, which cannot be compared with the hub's {floor.shown}"
            remedy = "pin a version, or name the commit's version in a comment after it, here and in the hub"
            yield found("carried.stale", place, pin.name, message, remedy=remedy, level="unverified")
        elif order < 0:
            message = f"{pin.name} is at {pin.shown}, which is older than the hub's {floor.shown}"
            finding = found("carried.stale", place, pin.name, message, remedy=f"raise it to {floor.shown}; {_TO_KEEP}")
            # It gets worse with each further use, and with each further major version that it lacks.
            older[pin.name] += 1
            first, last = ((*numbers_of(one.version), 0)[0] for one in (pin, floor))
            lacks = [f"use {older[pin.name]}", *(f"v{major + 1}" for major in range(first, last)[-_MAX_MAJORS:])]
            yield finding._replace(parts=frozenset(f"{pin.name} {part}" for part in lacks))


def _quoted(text: str) -> str:
    return code_span(text, _MAX_QUOTE_LENGTH) if text.strip() else "nothing"
