"""The patterns of a workflow's `branches`, `tags` and `paths`. Unlike in a glob, `?` and `+` repeat what precedes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from driftgate.core.lazy import regex

_TOKEN = regex(r"(?<![^/])\*\*/|\*+|\[[^\[\]]+\]|\\.|.", re.DOTALL)


class _Step(NamedTuple):
    token: str
    skips: int = 0  # how many steps, from this one on, may be left out together
    repeats: bool = False


def selects(patterns: Iterable[str], name: str) -> bool:
    """The last pattern that matches decides, and one that starts with `!` deselects."""
    selected = False
    for pattern in patterns:
        negated = pattern.startswith("!")
        if selected == negated and matches(pattern.removeprefix("!"), name):
            selected = not negated
    return selected


def matches(pattern: str, name: str) -> bool:
    """Follows every reading at once, because a regex made from the pattern could backtrack exponentially."""
    steps = _steps(pattern)
    states = _closure(steps, [0])
    for character in name:
        moved = [at for at in states if at < len(steps) and _accepts(steps[at].token, character)]
        if not moved:
            return False
        states = _closure(steps, [at + 1 for at in moved]) | {at for at in moved if steps[at].repeats}
    return len(steps) in states


@lru_cache(maxsize=4096)
def _steps(pattern: str) -> tuple[_Step, ...]:
    steps: list[_Step] = []
    for token in _TOKEN.findall(pattern):
        if token == "**/":
            steps += [_Step("", skips=3), _Step("**", 1, True), _Step("/")]
        elif token[0] == "*":
            steps.append(_Step(token[:2], 1, True))
        elif token == "?" and steps:
            steps[-1] = steps[-1]._replace(skips=1)
        elif token == "+" and steps:
            steps[-1] = steps[-1]._replace(repeats=True)
        else:
            steps.append(_Step(token))
    return tuple(steps)


def _closure(steps: tuple[_Step, ...], pending: list[int]) -> set[int]:
    states = set()
    while pending:
        at = pending.pop()
        if at not in states:
            states.add(at)
            if at < len(steps) and steps[at].skips:
                pending += [at + 1, at + steps[at].skips]
    return states


def _accepts(token: str, character: str) -> bool:
    if token in ("*", "**"):
        return token == "**" or character != "/"
    if len(token) > 2:
        return any(low <= character <= (high or low) for low, high in re.findall(r"(.)(?:-(.))?", token[1:-1]))
    return character == token[-1:]
