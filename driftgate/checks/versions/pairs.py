"""What every way of finding versions yields, and where the automatic ones look."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Confidence
from driftgate.inputs import Repo
from driftgate.project.versions import Value

T = TypeVar("T")


class Pair(NamedTuple):
    """Two values that must agree."""

    source: Value
    mirror: Value
    reason: str
    command: str = ""  # what writes the mirror, if a tool does
    editable: bool = True
    confidence: Confidence = "high"


def each(
    read: Callable[[Repo, T], Iterable[Pair | Unreadable]], repo: Repo, items: Iterable[T]
) -> Iterator[Pair | Unreadable]:
    """Goes on past a broken file."""
    for item in items:
        try:
            yield from read(repo, item)
        except Unreadable as error:
            yield error
