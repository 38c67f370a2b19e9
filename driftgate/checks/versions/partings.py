"""Versions that agreed until a commit moved one of them. The one that stayed is a claim that outlived its fact."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from driftgate.core.errors import REPAIR, Unreadable
from driftgate.core.finding import THIS_CHANGE, Finding, unreadable
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.claims import Claim, Timeline, history_is_lacking, history_is_out_of_reach
from driftgate.project.versions import Value


class Copy(Protocol):
    """One place that holds a version."""

    @property
    def value(self) -> Value: ...

    def agrees_with(self, other: Self) -> bool: ...

    def again_in(self, document: Document) -> Self | None:
        """The same place in another version of its file. Raises `Unreadable`."""

    def word_for(self, other: Self) -> str:
        """Text that this place would have if it agreed with the other."""


C = TypeVar("C", bound=Copy)


class Parting(NamedTuple, Generic[C]):
    behind: C
    ahead: C  # the one that moved, as it is now
    was: C  # and as it was
    commit: str | None  # None for the change in hand

    @property
    def both_moved(self) -> bool:
        return not self.behind.agrees_with(self.was)

    @property
    def change(self) -> str:
        return self.commit or THIS_CHANGE

    @property
    def when(self) -> str:
        return f"until {self.commit[:7]}" if self.commit else "before this change"


class _Held(Claim, Generic[C]):
    """That a place holds the version which another one has."""

    is_about_a_file = False

    def __init__(self, repo: Repo, place: C, other: C) -> None:
        super().__init__(repo, other.value.document, *other.value.span)
        self.word, self.files = place.word_for(other), [place.value.path]
        self._place, self._other = place, other

    def holds_by(self, document: Document) -> bool:
        with suppress(Unreadable):
            return (then := self._place.again_in(document)) is not None and then.agrees_with(self._other)
        return False


def partings(repo: Repo, check: str, groups: Iterable[Sequence[C]]) -> tuple[list[list[Parting[C]]], list[Finding]]:
    """For each copy that was left behind, its partings in the order of its group. Then what could not be seen."""
    obstacles: list[Finding] = []
    disputes = [(group, list(_disputes(repo, check, group, obstacles))) for group in groups]
    timeline = Timeline(repo, list(dict.fromkeys(claim for _, own in disputes for _, _, claim in own)))
    left_behind: dict[C, list[Parting[C]]] = {}
    for group, own in disputes:
        proven = [parting for dispute in own if (parting := _parting(repo, timeline, *dispute))]
        for parting in _standing(repo, group, proven):
            left_behind.setdefault(parting.behind, []).append(parting)
    unseen = [
        b for _, own in disputes for b, _, claim in own if claim in timeline.out_of_reach and b not in left_behind
    ]
    if timeline.lacked_history:
        obstacles.append(history_is_lacking(check))
    elif unseen:
        obstacles.append(history_is_out_of_reach(check, unseen[0].value.place, unseen[0].value.text))
    return list(left_behind.values()), obstacles


def _disputes(repo: Repo, check: str, group: Sequence[C], obstacles: list[Finding]) -> Iterator[tuple[C, C, _Held[C]]]:
    """Each copy, each other one that differs from it, and the claim that the other held the first one's version."""
    claims: dict[tuple[C, str], _Held[C]] = {}
    movers = [copy for copy in group if not repo.change.spares(copy.value.path)]
    for behind in group:
        if not (others := [copy for copy in movers if not copy.agrees_with(behind)]):
            continue
        try:
            stood = _before(repo, None, behind)
        except Unreadable as error:
            # The file may be sound by now, and nobody can repair its past.
            remedy = "compare the versions by hand" if error.remedy == REPAIR else error.remedy
            earlier = Unreadable(error.path, f"before this change, {error.cause}", remedy=remedy)
            obstacles.append(unreadable(check, earlier))
            continue
        for ahead in others if stood else ():
            assert stood is not None
            if (key := (ahead, stood.value.text)) not in claims:
                claims[key] = _Held(repo, ahead, stood)
            yield behind, ahead, claims[key]


def _before(repo: Repo, commit: str | None, copy: C) -> C | None:
    """A place as it was just before a commit, or before the change in hand. Raises `Unreadable`."""
    removals, now = repo.removal_history, copy.value.document
    if commit is None and (removals.previous is None or repo.change.spares(now.path)):
        return copy
    document = removals.document_before(commit, now.path)
    if document is None:
        return None
    return copy if document.text == now.text else copy.again_in(document)


def _parting(repo: Repo, timeline: Timeline, behind: C, ahead: C, claim: _Held[C]) -> Parting[C] | None:
    if ending := timeline.ending(claim):
        with suppress(Unreadable):
            stood, was = (_before(repo, ending.commit, copy) for copy in (behind, ahead))
            if stood and was and stood.agrees_with(was) and not ahead.agrees_with(was):
                parting = Parting(behind, ahead, was, ending.commit)
                return None if ending.commit and parting.both_moved else parting
    return None


def _standing(repo: Repo, group: Sequence[C], proven: list[Parting[C]]) -> Iterator[Parting[C]]:
    by_pair = {(parting.behind, parting.ahead): parting for parting in proven}
    for parting in proven:
        reverse = by_pair.get((parting.ahead, parting.behind))
        if parting.commit:
            if not reverse:  # one that followed and was then set back is a choice
                yield parting
        elif not _catches_up(repo, group, parting.ahead) and not (
            reverse and reverse.commit is None and group.index(parting.behind) < group.index(parting.ahead)
        ):
            yield parting


def _catches_up(repo: Repo, group: Sequence[C], moved: C) -> bool:
    """Taking the version that another place already had is a repair, even if it leaves a third one behind."""
    for other in (other for other in group if other != moved and other.agrees_with(moved)):
        with suppress(Unreadable):
            if (stood := _before(repo, None, other)) and stood.agrees_with(moved):
                return True
    return False
