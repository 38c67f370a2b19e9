"""Whether an event starts a workflow."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftgate.checks.workflows.event import PULL_REQUESTS, Event
from driftgate.checks.workflows.model import Workflow, words
from driftgate.core.finding import Place
from driftgate.core.wording import listing
from driftgate.formats.filters import selects
from driftgate.formats.node import Node

_DEFAULT_PULL_REQUEST_TYPES = ("opened", "synchronize", "reopened")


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
