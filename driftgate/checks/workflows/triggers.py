"""A workflow file, an event, and whether the event starts the workflow."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from driftgate.core.finding import Place
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow, words

PULL_REQUESTS = ("pull_request", "pull_request_target")

_DEFAULT_PULL_REQUEST_TYPES = ("opened", "synchronize", "reopened")
_FILTER_TOKEN = regex(r"(?<![^/])\*\*/|\*+|\[[^\[\]]+\]|\\.|.", re.DOTALL)


class Event(NamedTuple):
    """What it does not give is not known."""

    event: str
    type: str | None = None
    branch: str | None = None  # of a pull request, its head
    tag: str | None = None
    base: str | None = None
    actor: str | None = None
    inputs: Mapping[str, Any] = {}
    paths: Sequence[str] | None = None
    given: Mapping[str, Any] = {}  # by dotted path, such as `vars.CHANNEL`
    failing: Sequence[str] = ()  # every other job that runs succeeds


class Outcome(NamedTuple):
    runs: bool | None  # None where it cannot be known
    place: Place  # the line that decides
    reason: str


def started(workflow: Workflow, event: Event) -> Outcome:
    trigger = workflow.triggers.get(event.event)
    if trigger is None:
        return Outcome(False, workflow.place(workflow.root.get("on")), f"`on` does not list {event.event}")
    obstacles = sorted(_obstacles(workflow, trigger, event), key=lambda outcome: outcome.runs is None)
    return obstacles[0] if obstacles else Outcome(True, workflow.place(trigger), f"{event.event} starts the workflow")


def filter_of(trigger: Node, kind: str) -> Node | None:
    return trigger.get(kind) or trigger.get(f"{kind}-ignore")


def lets_through(trigger: Node, kind: str, name: str) -> bool:
    if wanted := trigger.get(kind):
        return selects(words(wanted), name)
    return not selects(words(trigger.get(f"{kind}-ignore")), name)


def activity_types(trigger: Node, event_name: str) -> Sequence[str]:
    """Empty where every type counts."""
    return words(trigger.get("types")) or (_DEFAULT_PULL_REQUEST_TYPES if event_name in PULL_REQUESTS else ())


def _obstacles(workflow: Workflow, trigger: Node, event: Event) -> Iterator[Outcome]:
    if types := activity_types(trigger, event.event):
        place = workflow.place(trigger.get("types") or trigger)
        if event.type is None:
            yield Outcome(None, place, "it depends on the scenario's `type`")
        elif event.type not in types:
            yield Outcome(False, place, f"the activity types leave out {event.type}")
    if event.event == "push":
        yield from _push(workflow, trigger, event)
    elif event.event in (*PULL_REQUESTS, "merge_group"):
        yield from _filter(workflow, trigger, "branches", "base", event.base)
    elif event.event == "workflow_run":
        yield from _filter(workflow, trigger, "branches", "branch", event.branch)
    if event.event in PULL_REQUESTS or (event.event == "push" and not event.tag):  # a tag passes any path filter
        yield from _filter(workflow, trigger, "paths", "paths", event.paths)


def _push(workflow: Workflow, trigger: Node, event: Event) -> Iterator[Outcome]:
    kind, other = ("tags", "branches") if event.tag else ("branches", "tags")
    name, only = event.tag or event.branch, filter_of(trigger, other)
    if filter_of(trigger, kind) or not only:
        yield from _filter(workflow, trigger, kind, "branch", name)
    elif name:
        yield Outcome(False, workflow.place(only), f"the trigger lists only {other}")
    else:
        yield Outcome(None, workflow.place(only), "it depends on the scenario's `branch` or `tag`")


def _filter(
    workflow: Workflow, trigger: Node, kind: str, field: str, given: str | Sequence[str] | None
) -> Iterator[Outcome]:
    node = filter_of(trigger, kind)
    if node is None:
        return
    if given is None:
        if words(trigger.get(kind)) != ["**"] or (field == "branch" and not filter_of(trigger, "tags")):
            yield Outcome(None, workflow.place(node), f"it depends on the scenario's `{field}`")
        return
    names = [given] if isinstance(given, str) else given
    if not any(lets_through(trigger, kind, name) for name in names):
        key = kind if trigger.get(kind) else f"{kind}-ignore"
        yield Outcome(False, workflow.place(node), f"`{key}` leaves out {listing(names) or 'an empty change'}")


def selects(patterns: Iterable[str], name: str) -> bool:
    """The last pattern that matches decides, and one that starts with `!` deselects."""
    selected = False
    for pattern in patterns:
        negated = pattern.startswith("!")
        if selected == negated and filter_matches(pattern.removeprefix("!"), name):
            selected = not negated
    return selected


def filter_matches(pattern: str, name: str) -> bool:
    """A pattern of `branches`, `tags` or `paths`. Unlike in a glob, `?` and `+` repeat what precedes.

    It follows every reading at once, because a regex made from the pattern could backtrack exponentially.
    """
    steps = _steps(pattern)
    states = _closure(steps, [0])
    for character in name:
        moved = [at for at in states if at < len(steps) and _accepts(steps[at].token, character)]
        if not moved:
            return False
        states = _closure(steps, [at + 1 for at in moved]) | {at for at in moved if steps[at].repeats}
    return len(steps) in states


class _Step(NamedTuple):
    token: str
    skips: int = 0  # how many steps, from this one on, may be left out together
    repeats: bool = False


@lru_cache(maxsize=4096)
def _steps(pattern: str) -> tuple[_Step, ...]:
    steps: list[_Step] = []
    for token in _FILTER_TOKEN.findall(pattern):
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
