"""Which jobs of a started workflow run for an event, through `if`, `needs`, matrices and local reusable workflows."""

import itertools
import math
import posixpath
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from driftgate.checks.workflows.triggers import PULL_REQUESTS, Event, Outcome
from driftgate.core.errors import REDUCE
from driftgate.formats.expressions.evaluate import (
    PartlyKnown,
    Unknown,
    as_number,
    as_text,
    compare,
    every,
    first_unknown,
    holds,
    member,
    some,
    value_of,
)
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow, read_workflow, words
from driftgate.repo.tree import Tree

MAX_JOBS = 20_000  # for one event, with every matrix leg and called job counted
MAX_CALL_DEPTH = 10  # GitHub's own limit
MAX_COMBINATIONS = 4096  # of a matrix, before `exclude`
MAX_ENTRIES = 256  # of `include` or `exclude`; GitHub runs no more legs than this
# The parts of a payload that conditions often test, and which of them each common event has.
_PAYLOAD_KEYS = {
    "push": ("head_commit", "commits", "created", "deleted", "forced", "ref"),
    "schedule": ("schedule",),
    "workflow_dispatch": ("inputs", "ref"),
    "release": ("action", "release"),
    "merge_group": ("action", "merge_group"),
    "workflow_run": ("action", "workflow_run"),
    "issue_comment": ("action", "issue", "comment"),
    **dict.fromkeys(PULL_REQUESTS, ("action", "pull_request", "number")),
}
_ALL_PAYLOAD_KEYS = {key for keys in _PAYLOAD_KEYS.values() for key in keys}


class Leg(NamedTuple):
    """One combination of a matrix."""

    own: dict[str, Any]  # the combination, or an `include` entry that stands alone
    added: dict[str, Any]  # by `include`


class JobRun(NamedTuple):
    """A job, or one leg of its matrix."""

    leg: Leg | Unknown | None
    contexts: PartlyKnown
    called: "dict[str, Job] | None"  # None where it calls nothing, or a workflow that this tree lacks


class Job(NamedTuple):
    id: str
    workflow: Workflow
    node: Node
    outcome: Outcome
    runs: list[JobRun]  # what it does if it is not skipped


class _JobState(NamedTuple):
    """Of a job and everything before it: a skip or a failure carries down the whole chain."""

    result: str | Unknown
    succeeded: bool | Unknown
    failed: bool | Unknown


def simulate(tree: Tree, workflow: Workflow, event: Event) -> dict[str, Job]:
    """By id in lower case. It takes for granted that the event starts the workflow."""
    contexts = _contexts_of(event, workflow.triggers.get(event.event))
    return _Simulation(tree, event).jobs(workflow, contexts, ())


class _Simulation:
    def __init__(self, tree: Tree, event: Event) -> None:
        self.tree = tree
        self.event = event
        self.count = 0

    def jobs(self, workflow: Workflow, contexts: PartlyKnown, callers: tuple[str, ...]) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        states: dict[str, _JobState] = {}
        for job_id, node in _in_order(workflow):
            before = {name: states[name] for name in _needs(node)}
            status = {
                "success()": every(state.succeeded for state in before.values()),
                "failure()": some(state.failed for state in before.values()),
                "always()": True,
                "cancelled()": False,
                "needs": {name: self.need(name, state) for name, state in before.items()},
            }
            own = PartlyKnown("", contexts | status)
            path = (*callers, job_id)
            verdict = holds(node.get("if"), own)
            runs = list(self.runs(workflow, node, own, path))
            job = jobs[job_id.lower()] = Job(job_id, workflow, node, _outcome(workflow, node, own, verdict), runs)
            result = self.result(job, verdict, callers)
            succeeded = every([compare("==", result, "success"), own["success()"]])
            failed = compare("==", result, "failure") if self.may_fail(path) else False
            states[job_id.lower()] = _JobState(result, succeeded, some([failed, own["failure()"]]))
        return jobs

    def need(self, name: str, state: _JobState) -> dict[str, Any]:
        prefix = f"needs.{name}.outputs"
        given = {
            path[len(prefix) + 1 :]: as_text(value)
            for path, value in self.event.given.items()
            if path.lower().startswith(prefix + ".")
        }
        return {"result": state.result, "outputs": {} if state.result == "skipped" else PartlyKnown(prefix, given)}

    def may_fail(self, path: tuple[str, ...]) -> bool:
        prefix = "/".join(path).lower() + "/"
        return any(f"{name.lower()}/".startswith(prefix) for name in self.event.failing)

    def result(self, job: Job, verdict: bool | Unknown, callers: tuple[str, ...]) -> str | Unknown:
        if verdict is not True:
            return verdict if isinstance(verdict, Unknown) else "skipped"
        path = (*callers, job.id)
        called = [inner for run in job.runs for inner in (run.called or {}).values()]
        if "/".join(path).lower() in map(str.lower, self.event.failing):
            return "failure"
        results = [self.result(inner, _verdict(inner), path) for inner in called]
        if "failure" in results:
            return "failure"
        undecided = self.may_fail(path) and first_unknown(results)
        if called and (undecided or "success" not in results):
            return Unknown(f"the result of the workflow that {job.id} calls")
        return "success"

    def runs(self, workflow: Workflow, node: Node, contexts: PartlyKnown, path: tuple[str, ...]) -> Iterator[JobRun]:
        legs = _legs_of(node, contexts)
        each: list[Leg | Unknown | None] = [*legs] if isinstance(legs, list) else [legs]
        callee = _local_callee(self.tree, node)
        if callee and len(path) >= MAX_CALL_DEPTH:
            raise workflow.document.error(
                f"workflows call each other more than {MAX_CALL_DEPTH} deep", node.key_start, remedy=REDUCE
            )
        for leg in each:
            self.count += 1
            if self.count > MAX_JOBS:
                raise workflow.document.error(
                    f"it expands to more than {MAX_JOBS:,} jobs", node.key_start, remedy=REDUCE
                )
            own = PartlyKnown("", contexts | {"matrix": leg.own | leg.added if isinstance(leg, Leg) else leg})
            yield JobRun(leg, own, self.call(callee, node, own, path) if callee else None)

    def call(self, callee_path: str, node: Node, contexts: PartlyKnown, path: tuple[str, ...]) -> dict[str, Job]:
        callee = read_workflow(self.tree.document(callee_path))
        given = node.get("with")
        passed = {name: value_of(value, contexts) for name, value in given.items()} if given else {}
        shared = {name: contexts[name] for name in ("github", "vars", "secrets") if name in contexts}
        inputs = _inputs_of(callee.triggers.get("workflow_call"), passed)
        return self.jobs(callee, PartlyKnown("", shared | {"inputs": inputs}), path)


def _verdict(job: Job) -> bool | Unknown:
    return Unknown(job.outcome.reason) if job.outcome.runs is None else job.outcome.runs


def _needs(job: Node) -> list[str]:
    return [name.lower() for name in words(job.get("needs"))]


def _in_order(workflow: Workflow) -> list[tuple[str, Node]]:
    by_id = {job_id.lower(): (job_id, node) for job_id, node in workflow.jobs.items()}
    for job_id, node in by_id.values():
        if absent := [name for name in _needs(node) if name not in by_id]:
            raise workflow.document.error(f"the job {job_id} needs {absent[0]}, which is not a job", node.key_start)
    try:
        order = list(TopologicalSorter({key: _needs(node) for key, (_, node) in by_id.items()}).static_order())
    except CycleError as error:
        job_id, node = by_id[error.args[1][0]]
        raise workflow.document.error(f"the `needs` of the job {job_id} lead back to it", node.key_start) from None
    return [by_id[key] for key in order]


def _outcome(workflow: Workflow, node: Node, contexts: PartlyKnown, verdict: bool | Unknown) -> Outcome:
    condition = node.get("if")
    place = workflow.place(condition or node)
    if verdict is True:
        return Outcome(True, place, "its `if` is true" if condition else "it has no `if`")
    if holds(condition, PartlyKnown("", contexts | {"success()": True})) is True:
        place = workflow.place(node.get("needs") or node)
        if verdict is False:
            stopped = [name for name, need in contexts["needs"].items() if need["result"] in ("skipped", "failure")]
            culprit = f"{stopped[0]}, which" if stopped else "a job after one that"
            return Outcome(False, place, f"it needs {culprit} is skipped or fails")
    if isinstance(verdict, Unknown):
        return Outcome(None, place, f"it depends on {verdict.cause}")
    return Outcome(False, place, "its `if` is false")


def _local_callee(tree: Tree, job: Node) -> str | None:
    """The file that a job calls, if this tree has it."""
    uses = job.get("uses")
    if uses is None or not uses.text.startswith("./"):
        return None
    return tree.real_file(posixpath.normpath(uses.text))


def _legs_of(job: Node, contexts: PartlyKnown) -> list[Leg] | Unknown | None:
    """None for a job with no matrix."""
    strategy = job.get("strategy")
    matrix = member(value_of(strategy, contexts), "matrix") if strategy else None
    if matrix is None:
        return None
    if unknown := first_unknown(leaves(matrix)):
        return unknown
    if not isinstance(matrix, dict) or not all(isinstance(values, list | None) for values in matrix.values()):
        return Unknown("a matrix that is not a mapping of lists")
    axes = {key: values or [] for key, values in matrix.items() if key not in ("include", "exclude")}
    include, exclude = matrix.get("include") or [], matrix.get("exclude") or []
    if not all(isinstance(entry, dict) for entry in include + exclude):
        return Unknown("an `include` or `exclude` entry that is not a mapping")
    if math.prod(map(len, axes.values())) > MAX_COMBINATIONS or max(len(include), len(exclude)) > MAX_ENTRIES:
        return Unknown("a matrix that is too large to expand")
    combinations = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()) if axes]
    legs = [Leg(own, {}) for own in combinations if not any(_fits(own, entry) for entry in exclude)]
    alone = []
    for entry in include:
        shared = {key: value for key, value in entry.items() if key in axes}
        fitting = [leg for leg in legs if _fits(leg.own, shared)]
        for leg in fitting:
            leg.added.update({key: value for key, value in entry.items() if key not in axes})
        if not fitting:
            alone.append(Leg(entry, {}))
    return legs + alone


def leaves(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        current = pending.pop()
        if isinstance(current, dict | list):
            pending += reversed(current.values() if isinstance(current, dict) else current)
        else:
            yield current


def _fits(value: Any, wanted: Any) -> bool:
    """Whether the value has everything that `wanted` lists."""
    pending = [(value, wanted)]
    while pending:
        value, wanted = pending.pop()
        if isinstance(wanted, dict | list):
            entries = wanted.items() if isinstance(wanted, dict) else enumerate(wanted)
            pending += [(member(value, key), inner) for key, inner in entries]
        elif compare("==", value, wanted) is not True:
            return False
    return True


def _contexts_of(event: Event, trigger: Node | None) -> PartlyKnown:
    """`trigger` is the workflow's entry for the event under `on`."""
    contexts = PartlyKnown("", {"inputs": {}})
    for path, value in _github_context(event).items():
        _put(contexts, f"github.{path}", value)
    if event.event in ("workflow_dispatch", "workflow_call"):
        inputs = contexts["inputs"] = _inputs_of(trigger, event.inputs, dispatched=event.event == "workflow_dispatch")
        texts = {name: value if isinstance(value, Unknown) else as_text(value) for name, value in inputs.items()}
        if event.event == "workflow_dispatch":
            _put(contexts, "github.event.inputs", texts)
    for path, value in event.given.items():
        if not path.startswith("needs."):
            _put(contexts, path, as_text(value) if path.startswith(("vars.", "secrets.")) else value)
    return contexts


def _inputs_of(trigger: Node | None, passed: Mapping[str, Any], *, dispatched: bool = False) -> dict[str, Any]:
    declared = trigger.get("inputs") if trigger else None
    lowered = {name.lower(): value for name, value in passed.items()}
    inputs = {}
    for name, declaration in declared.items() if declared else ():
        kind, default, required = (declaration.get(key) for key in ("type", "default", "required"))
        type_name = kind.text if kind else "string"
        value: Any = None
        if name.lower() in lowered:
            value = lowered[name.lower()]
        elif default and "${{" not in default.text:
            value = default.value
        elif default or (required and required.value is True) or type_name in ("choice", "environment"):
            value = Unknown(f"inputs.{name}")
        # A dispatch delivers a number as text.
        inputs[name.lower()] = _typed(value, "string" if dispatched and type_name == "number" else type_name)
    return inputs


def _typed(value: Any, type_name: str) -> Any:
    if isinstance(value, Unknown):
        return value
    if type_name == "boolean":
        return as_text(value).lower() == "true"
    return as_number(value) if type_name == "number" else as_text(value)


def _github_context(event: Event) -> dict[str, Any]:
    # A called workflow sees its caller's event.
    known: dict[str, Any] = {} if event.event == "workflow_call" else {"event_name": event.event}
    if event.event in _PAYLOAD_KEYS:
        known |= {f"event.{key}": None for key in _ALL_PAYLOAD_KEYS.difference(_PAYLOAD_KEYS[event.event])}
    stated: dict[str, Any] = {"actor": event.actor, "triggering_actor": event.actor, "event.action": event.type}
    if event.event in PULL_REQUESTS:
        stated |= _pull_request_context(event)
    elif event.event != "workflow_call":
        stated |= {"base_ref": "", "head_ref": ""}
    if event.event not in PULL_REQUESTS and (name := event.tag or event.branch):
        folder, kind = ("tags", "tag") if event.tag else ("heads", "branch")
        stated |= {"ref": f"refs/{folder}/{name}", "ref_name": name, "ref_type": kind}
    if event.event == "push":
        stated |= {"event.deleted": False, "event.ref": stated.get("ref")}
    return known | {path: value for path, value in stated.items() if value is not None}


def _pull_request_context(event: Event) -> dict[str, Any]:
    stated: dict[str, Any] = {"base_ref": event.base, "event.pull_request.base.ref": event.base}
    stated |= {"head_ref": event.branch, "event.pull_request.head.ref": event.branch}
    if event.type != "closed" and event.event == "pull_request":
        # Any number will do: no condition names one pull request.
        stated |= {"ref": "refs/pull/1/merge", "ref_name": "1/merge", "ref_type": "branch"}
    if event.type not in (None, "closed"):
        stated["event.pull_request.merged"] = False
    return stated


def _put(contexts: PartlyKnown, path: str, value: Any) -> None:
    *parents, last = path.lower().split(".")
    holder: dict[str, Any] = contexts
    for depth, key in enumerate(parents, 1):
        if not isinstance(holder.get(key), dict):
            holder[key] = PartlyKnown(".".join(parents[:depth]))
        holder = holder[key]
    holder[last] = value
