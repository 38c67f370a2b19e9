"""Every status check that the workflows can report, and what keeps one from a pull request."""

import re
from typing import NamedTuple

from driftgate.checks.workflows.event import PULL_REQUESTS, Event
from driftgate.checks.workflows.model import Workflow, read_workflow, words
from driftgate.checks.workflows.names import Name, check_names
from driftgate.checks.workflows.simulate import simulate
from driftgate.checks.workflows.triggers import activity_types, filter_of, lets_through
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import regex
from driftgate.formats.node import Node
from driftgate.hub.calls import workflow_paths
from driftgate.repo.tree import Tree

# A push to the head branch reports on the same commit, so it satisfies a pull request too.
_REPORTING_EVENTS = (*PULL_REQUESTS, "push")
_WRITES_CHECKS = regex(r"\b(?:statuses|checks): *+['\"]?write|\bwrite-all\b")


class Obstacle(NamedTuple):
    place: Place
    reason: str
    remedy: str
    proven: bool = True


class Reporter(NamedTuple):
    name: Name
    workflow: Workflow
    trigger: Node
    obstacle: Obstacle | None  # path filters aside, which only count together


class Survey(NamedTuple):
    reporters: list[Reporter]
    broken: list[Unreadable]
    writes_checks: bool  # some step may post a check under any name


def survey(tree: Tree, base: str) -> Survey:
    """For a pull request into `base`, which is a branch or a ruleset's pattern."""
    reporters: list[Reporter] = []
    broken, writes_checks = [], False
    for path in workflow_paths(tree):
        try:
            workflow = read_workflow(tree, path)
            writes_checks = writes_checks or _WRITES_CHECKS.search(workflow.document.text) is not None
            reporters += _reporters(tree, workflow, base)
        except Unreadable as error:
            broken.append(error)
    return Survey(reporters, broken, writes_checks)


def _reporters(tree: Tree, workflow: Workflow, base: str) -> list[Reporter]:
    events = [name for name in _REPORTING_EVENTS if name in workflow.triggers]
    others = [name for name in workflow.triggers if name != "workflow_call"]
    reporters = []
    for event_name in events or others[:1]:
        trigger = workflow.triggers[event_name]
        if event_name in PULL_REQUESTS:
            event = Event(event_name, base=base if _stem(base) == base else None)
            obstacle = _pull_request(workflow, event_name, base)
        elif event_name == "push":
            event, obstacle = Event(event_name), _push(workflow, trigger, base)
        else:
            reviewed = any(name.startswith("pull_request_review") for name in others)
            reason, place = "its workflow does not run on pull requests", workflow.place(workflow.root.get("on"))
            event, obstacle = Event(event_name), Obstacle(place, reason, "add `pull_request` to `on`", not reviewed)
        for name in check_names(simulate(tree, workflow, event)):
            reporters.append(Reporter(name, workflow, trigger, obstacle or _skipped(name)))
    return reporters


def _pull_request(workflow: Workflow, event_name: str, base: str) -> Obstacle | None:
    trigger = workflow.triggers[event_name]
    if _leaves_out(trigger, base):
        place = workflow.place(filter_of(trigger, "branches"))
        return Obstacle(place, f"the branch filter leaves out {base}", f"let the filter take in {base}")
    types = activity_types(trigger, event_name)
    if "synchronize" in types:
        return None
    # A label or a review request can still start it by hand, which some projects mean to require.
    proven = set(types) <= {"opened", "reopened", "closed"}
    reason = "`types` leaves out synchronize, so a new commit gets no check"
    return Obstacle(workflow.place(trigger.get("types")), reason, "add synchronize to `types`", proven)


def _leaves_out(trigger: Node, base: str) -> bool:
    """For a pattern, whether the filter leaves out every branch that it could name."""
    stem = _stem(base)
    if stem == base:
        return not lets_through(trigger, "branches", base)
    wanted = [_stem(pattern) for pattern in words(trigger.get("branches")) if not pattern.startswith("!")]
    return bool(wanted) and not any(stem.startswith(other) or other.startswith(stem) for other in wanted)


def _stem(pattern: str) -> str:
    """What every match starts with."""
    return re.split(r".?\?|[*+\[\\]", pattern, maxsplit=1)[0]


def _push(workflow: Workflow, trigger: Node, base: str) -> Obstacle | None:
    branches, tags = trigger.get("branches"), filter_of(trigger, "tags")
    remedy = "add `pull_request` to `on`"
    if tags and not filter_of(trigger, "branches"):
        return Obstacle(workflow.place(tags), "its workflow runs on tags, not on pull requests", remedy)
    patterns = words(branches)
    if branches is None or {"*", "**"} & set(patterns):
        return None
    only_base = all(pattern == base for pattern in patterns)
    reason = f"its workflow runs on a push to {', '.join(patterns)}, not on pull requests"
    return Obstacle(workflow.place(branches), reason, remedy, only_base)


def _skipped(name: Name) -> Obstacle | None:
    remedy = "require a job that needs this one and has `if: always()`"
    effect = "a skipped job reports without its matrix values or called jobs"
    for gate in sorted(name.gates, key=lambda gate: gate.runs is None):
        if gate.runs is False:
            return Obstacle(gate.place, f"the job is skipped on pull requests, and {effect}", remedy)
        if gate.runs is None and ".outputs." in gate.reason:
            return Obstacle(gate.place, f"the job may be skipped ({gate.reason}), and {effect}", remedy, proven=False)
    return None
