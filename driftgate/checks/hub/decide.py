"""The audit's way in to declared checks."""

from collections.abc import Iterable, Iterator
from typing import Literal

from driftgate.checks.hub.form import Definition
from driftgate.checks.hub.sources import declared_checks
from driftgate.checks.hub.truth import Mark, Truth
from driftgate.core.check import CHECKS, Declarations, Files, any_covers, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Decision, Finding, Place, found
from driftgate.formats.schema import described, list_of
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_MAX_CITED = 5
_MAX_TITLE_LENGTH = 120  # a hub's paragraph of prose would bury the fault


def declared_ids(repo: Repo) -> list[str]:
    return list(declared_checks(repo))


def decide(repo: Repo, check_id: str) -> Iterator[Finding | Decision]:
    from driftgate.checks.hub.conditions import evaluate

    declared = declared_checks(repo).get(check_id)
    if declared is None:  # an earlier tree of a repository that is its own hub
        raise NotApplicable("nothing declares it")
    definition, dimension, inapplicable = declared
    decision = Decision(definition.get("title", ""), dimension)
    when = evaluate(repo, definition["when"], dimension) if "when" in definition and not inapplicable else Truth(True)
    if inapplicable or when.holds is False:
        yield decision
        raise NotApplicable(inapplicable or "; ".join(mark.says for mark in when.marks[:1]))
    if when.holds is None:
        yield decision
        yield from _unverified(check_id, when)
        return
    conditions = [definition[key] for key in ("letter", "intent") if key in definition]
    if not conditions:
        covered_by = tuple(other for other in CHECKS if any_covers(definition.get("covered-by", ()), other))
        yield decision._replace(manual=not covered_by or definition.get("partial", False), covered_by=covered_by)
        return
    letter = evaluate(repo, conditions[0], dimension)
    yield decision._replace(manual=definition.get("partial", False), cited=_cited(letter.marks or when.marks))
    if letter.holds is None:
        yield from _unverified(check_id, letter)
    elif not letter.holds:
        intent = evaluate(repo, definition["intent"], dimension) if "intent" in definition else Truth(True)
        yield from _missed(check_id, definition, letter, intent, when)
        if intent.holds is None:
            yield from _unverified(check_id, intent)


def _cited(marks: Iterable[Mark]) -> tuple[Place, ...]:
    places = dict.fromkeys(Place(mark.place.path, mark.place.line) for mark in marks if mark.place.path)
    return tuple(sorted(places, key=lambda place: place.line is None))[:_MAX_CITED]


def _missed(check_id: str, definition: Definition, letter: Truth, intent: Truth, when: Truth) -> Iterator[Finding]:
    level: Literal["defect", "drift"] = "defect" if intent.holds is False else "drift"
    title = definition.get("title", "").rstrip(".")
    evidence = "the intent is missed too" if intent.holds is False and "letter" in definition else ""
    if intent.holds and intent.marks:
        evidence = f"the intent holds: {_with_place(intent.marks[0])}"
    # Something absent has no line, so it is shown at what made the check apply.
    cause = next((mark.place for mark in when.marks if mark.place.line), None)
    for mark in {(mark.place, mark.subject): mark for mark in letter.marks}.values():  # one value is one fault
        yield found(
            check_id,
            mark.place if mark.place.line else cause or _near_miss(mark.place, intent),
            mark.subject,
            f"{title}, but {mark.says}" if 0 < len(title) <= _MAX_TITLE_LENGTH else mark.says,
            evidence=evidence,
            remedy=definition.get("remedy", "change the files so that the check holds"),
            level=level,
        )


def _near_miss(searched: Place, intent: Truth) -> Place:
    """The line in a searched folder that meets the intent is the one to change."""
    places = [mark.place for mark in intent.marks if intent.holds and mark.place.line]
    return next((place for place in places if (place.path or "").startswith(f"{searched.path}/")), searched)


def _with_place(mark: Mark) -> str:
    return f"{mark.says} ({mark.place.path}:{mark.place.line})" if mark.place.line else mark.says


def _unverified(check_id: str, truth: Truth) -> Iterator[Finding]:
    remedy = "judge it by hand, or audit with a hub and files that hold what is missing"
    for mark in truth.marks:
        yield found(check_id, mark.place, mark.subject, mark.says, remedy=remedy, level="unverified")


@check(
    "hub.declared",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    options={"checks": described("Checks of your own, as data.", list_of({}))},
    unless=NOT_SET_UP,
    declares=Declarations("checks", declared_ids, decide),
    bad={"TODO": "cache-to: type=gha"},
    good={"TODO": "cache-to: type=registry,ref=acme/shop:buildcache-main"},
)
def readable(repo: Repo) -> Iterator[Finding]:
    """A check that the hub or the config declares is not met.

    A missed letter is drift, and a missed intent too is a defect. A check that no file can decide is `manual`.

    Applies: The hub lists checks for the repository's types, or the config has `checks`. Each one is reported under its
    own id, such as `hub.docker.cache.registry`; this entry says only whether the hub's could be read.
    """
    # `hub.declared` finds nothing. It is `n/a` or `unverified` where there is no hub to read.
    repo.hub  # noqa: B018
    yield from ()
