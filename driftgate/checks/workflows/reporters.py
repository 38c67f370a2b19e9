"""Every status check that the workflows can report, and what keeps one from a pull request or a merge queue."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.workflows.simulate import Job, JobRun, Leg, leaves, simulate
from driftgate.checks.workflows.triggers import (
    PULL_REQUESTS,
    Event,
    Outcome,
    activity_types,
    filter_of,
    lets_through,
)
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import regex
from driftgate.formats.expressions.evaluate import ANY_TEXT, as_text, render
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow, read_workflow, words
from driftgate.hub.calls import workflow_paths
from driftgate.repo.tree import Tree

# A push to the head branch reports on the same commit, so it satisfies a pull request too.
_REPORTING_EVENTS = (*PULL_REQUESTS, "push")
_WRITES_CHECKS = regex(r"\b(?:statuses|checks): *+['\"]?write|\bwrite-all\b")
_MAX_MATRIX_NAME_LENGTH = 100
_QUEUE_BRANCHES = "gh-readonly-queue"
_UNFILTERED = Node(None, "", 0, 0)


class CheckName(NamedTuple):
    """The name under which a job reports its status check."""

    text: str  # with ANY_TEXT for what is not known
    job_id: str
    place: Place
    gates: tuple[Outcome, ...]  # of the jobs that must run for this name to appear

    @property
    def exact(self) -> bool:
        return ANY_TEXT not in self.text

    def may_be(self, wanted: str) -> bool:
        first, *pieces = self.text.lower().split(ANY_TEXT)
        rest = wanted.lower()
        if not pieces or not rest.startswith(first):
            return rest == first
        rest = rest[len(first) :]
        for piece in pieces[:-1]:
            if piece not in rest:
                return False
            rest = rest[rest.index(piece) + len(piece) :]
        return rest.endswith(pieces[-1])


class Obstacle(NamedTuple):
    place: Place
    reason: str
    remedy: str
    proven: bool = True


class Reporter(NamedTuple):
    name: CheckName
    workflow: Workflow
    trigger: Node
    obstacle: Obstacle | None  # path filters aside, which only count together

    @property
    def ruled_out(self) -> bool:
        return self.obstacle is not None and self.obstacle.proven


class Reporting(NamedTuple):
    """What a tree's workflows report."""

    reporters: list[Reporter]
    broken: list[Unreadable]
    writes_checks: bool  # some step may post a check under any name


def reporting_for(tree: Tree, base: str, queued: bool = False) -> Reporting:
    """For a pull request into `base`, which is a branch or a ruleset's pattern, or for its turn in the merge queue."""
    reporters: list[Reporter] = []
    broken, writes_checks = [], False
    for path in workflow_paths(tree):
        try:
            workflow = read_workflow(tree.document(path))
            if not queued or workflow.triggers.keys() & {"merge_group", "workflow_run"}:
                writes_checks = writes_checks or _WRITES_CHECKS.search(workflow.document.text) is not None
            reporters += (_queue_reporters if queued else _reporters)(tree, workflow, base)
        except Unreadable as error:
            broken.append(error)
    return Reporting(reporters, broken, writes_checks)


def _reporters(tree: Tree, workflow: Workflow, base: str) -> list[Reporter]:
    events = [name for name in _REPORTING_EVENTS if name in workflow.triggers]
    others = [name for name in workflow.triggers if name != "workflow_call"]
    reporters = []
    for event_name in events or others[:1]:
        trigger = workflow.triggers[event_name]
        if event_name in PULL_REQUESTS:
            event = Event(event_name, base=base if _stem(base) == base else None)
            obstacle = _pull_request_obstacle(workflow, event_name, base)
        elif event_name == "push":
            event, obstacle = Event(event_name), _push_obstacle(workflow, trigger, base)
        else:
            reviewed = any(name.startswith("pull_request_review") for name in others)
            reason, place = "its workflow does not run on pull requests", workflow.place(workflow.root.get("on"))
            event, obstacle = Event(event_name), Obstacle(place, reason, "add `pull_request` to `on`", not reviewed)
        for name in _check_names(simulate(tree, workflow, event)):
            reporters.append(Reporter(name, workflow, trigger, obstacle or _skip_obstacle(name, "on pull requests")))
    return reporters


def _queue_reporters(tree: Tree, workflow: Workflow, base: str) -> list[Reporter]:
    """The queue tests a commit of its own, on a branch of its own, so no check of the pull request carries over."""
    if workflow.triggers.keys() <= {"workflow_call"}:
        return []  # its jobs report through their callers
    branch = f"{_QUEUE_BRANCHES}/{base}/pr-1-0"  # any number and commit will do
    known = branch if _stem(base) == base else None
    # `merge_group` takes no path filter.
    starts = [(Event("merge_group", "checks_requested", known), _UNFILTERED, _queue_obstacle(workflow, base))]
    push = workflow.triggers.get("push")
    if push and _names_queue(push) and lets_through(push, "branches", branch):
        starts.append((Event("push", branch=known), push, None))
    return [
        Reporter(name, workflow, trigger, obstacle or _skip_obstacle(name, "in the queue"))
        for event, trigger, obstacle in starts
        for name in _check_names(simulate(tree, workflow, event))
    ]


def _names_queue(push: Node) -> bool:
    """A push to the queue's branch does start workflows. GitHub does not support that, so it counts only by choice."""
    return any(pattern.startswith(_QUEUE_BRANCHES) for pattern in words(push.get("branches")))


def _queue_obstacle(workflow: Workflow, base: str) -> Obstacle | None:
    trigger = workflow.triggers.get("merge_group")
    if trigger is None:
        reason = "its workflow lacks `merge_group`, the only trigger that GitHub supports there"
        return Obstacle(workflow.place(workflow.root.get("on")), reason, "add `merge_group` to `on`")
    types = activity_types(trigger, "merge_group")
    if types and "checks_requested" not in types:
        place = workflow.place(trigger.get("types"))
        return Obstacle(place, "`types` leaves out checks_requested", "add checks_requested to `types`")
    return _branch_obstacle(workflow, trigger, base)


def _branch_obstacle(workflow: Workflow, trigger: Node, base: str) -> Obstacle | None:
    if not _leaves_out(trigger, base):
        return None
    place = workflow.place(filter_of(trigger, "branches"))
    return Obstacle(place, f"the branch filter leaves out {base}", f"let the filter take in {base}")


def _pull_request_obstacle(workflow: Workflow, event_name: str, base: str) -> Obstacle | None:
    trigger = workflow.triggers[event_name]
    if obstacle := _branch_obstacle(workflow, trigger, base):
        return obstacle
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


def _push_obstacle(workflow: Workflow, trigger: Node, base: str) -> Obstacle | None:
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


def _skip_obstacle(name: CheckName, where: str) -> Obstacle | None:
    remedy = "require a job that needs this one and has `if: always()`"
    effect = "a skipped job reports without its matrix values or called jobs"
    for gate in sorted(name.gates, key=lambda gate: gate.runs is None):
        if gate.runs is False:
            return Obstacle(gate.place, f"the job is skipped {where}, and {effect}", remedy)
        if gate.runs is None and ".outputs." in gate.reason:
            return Obstacle(gate.place, f"the job may be skipped ({gate.reason}), and {effect}", remedy, proven=False)
    return None


def _check_names(jobs: dict[str, Job]) -> Iterator[CheckName]:
    """A skipped job still reports, but as written: with no matrix values, expressions or called jobs."""
    for job in jobs.values():
        label = job.node.get("name")
        written = label.text.strip() if label and label.text.strip() else job.id
        place, uses = job.workflow.place(label or job.node), job.node.get("uses")
        if job.outcome.runs is False:
            yield CheckName(written, job.id, place, ())
        for run in job.runs:
            for text in _spellings(written, run):
                gates = (job.outcome,) if uses or text != written else ()
                if uses is None:
                    yield CheckName(text, job.id, place, gates)
                elif run.called is None:
                    yield CheckName(f"{text} / {ANY_TEXT}", job.id, job.workflow.place(uses), gates)
                for inner in _check_names(run.called or {}):
                    yield CheckName(f"{text} / {inner.text}", job.id, place, gates + inner.gates)


def _spellings(written: str, run: JobRun) -> list[str]:
    """Where GitHub does not document which form it takes, every form counts."""
    text = render(written, run.contexts).strip()
    computed = "${{" in written
    if run.leg is None or (computed and "matrix" in written.partition("${{")[2]):
        return [text]
    if isinstance(run.leg, Leg):
        forms = [_with_values(text, run.leg.own), _with_values(text, run.leg.own | run.leg.added)]
    else:
        forms = [f"{text} ({ANY_TEXT}"]
    forms += [form[: _MAX_MATRIX_NAME_LENGTH - 3] + "..." for form in forms if len(form) > _MAX_MATRIX_NAME_LENGTH]
    return list(dict.fromkeys([*forms, text] if computed else forms))


def _with_values(text: str, values: object) -> str:
    shown = ", ".join(filter(None, map(as_text, leaves(values))))
    return f"{text} ({shown})" if shown else text
