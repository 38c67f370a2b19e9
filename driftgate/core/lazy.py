"""Work that is done when it is first needed, and only once."""

from __future__ import annotations  # building the types below would cost every hook a millisecond

import re
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, AnyStr, Concatenate, ParamSpec, Protocol, TypeVar, cast

if TYPE_CHECKING:

    class Remembers(Protocol):
        memo: dict[Any, Any]

    Owner = TypeVar("Owner", bound=Remembers)
    P = ParamSpec("P")
    T = TypeVar("T")


class LazyPattern:
    """Compiling every pattern on import took a third of a hook's time."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # so that later calls go straight to the compiled pattern
        return value


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """For a module's constants. Call its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", LazyPattern(pattern, flags))


def memoized(compute: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Works a function out once for each `Repo`, `Hub`, `Tree` or `Document`, which keeps the result while it lives.

    Callers share the result, so none may change it. Further arguments are positional and hashable.
    """

    @wraps(compute)
    def once(owner: Owner, /, *more: P.args, **never: P.kwargs) -> T:
        key = (compute, *more) if more else compute
        if key not in owner.memo:
            owner.memo[key] = compute(owner, *more, **never)
        result: T = owner.memo[key]
        return result

    return once
