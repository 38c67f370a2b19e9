"""True, false or unknown, with the places that show it."""

from collections.abc import Iterable
from typing import NamedTuple

from driftgate.core.finding import Place


class Mark(NamedTuple):
    place: Place
    says: str  # a fact, which reads the same whether it is wanted or not
    subject: str = ""


class Truth(NamedTuple):
    holds: bool | None  # None is unknown, and the marks say why
    marks: tuple[Mark, ...] = ()


def negated(truth: Truth) -> Truth:
    return truth if truth.holds is None else truth._replace(holds=not truth.holds)


def all_of(truths: Iterable[Truth]) -> Truth:
    """One false member decides, whatever is unknown."""
    return _first_of(list(truths), False, None, True) or Truth(True)


def any_of(truths: Iterable[Truth]) -> Truth:
    members = list(truths)
    if members and all(member.holds is False for member in members):
        # Alternatives that all fail are one fault, told by the first, at the first line that any of them has.
        lines = (mark.place for member in members for mark in member.marks if mark.place.line)
        place = next(lines, None)
        marks = (mark if mark.place.line else mark._replace(place=place or mark.place) for mark in members[0].marks)
        return Truth(False, tuple(marks))
    return _first_of(members, True, None) or Truth(False)


def _first_of(truths: list[Truth], *order: bool | None) -> Truth | None:
    """The first outcome in `order` that any of them has, with the marks of all that have it."""
    for holds in order:
        if chosen := [truth for truth in truths if truth.holds is holds]:
            return Truth(holds, tuple(dict.fromkeys(mark for truth in chosen for mark in truth.marks)))
    return None
