"""Scenarios, from the config and the hub's `spec/scenarios.json`, against what the workflows would do."""

from collections.abc import Iterator, Mapping
from typing import Any

from driftgate.checks.workflows.simulate import Job, simulate
from driftgate.checks.workflows.triggers import PULL_REQUESTS, Event, Outcome, started
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable, did_you_mean
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.formats.schema import TEXT, TEXTS, described, list_of, map_of, record
from driftgate.formats.workflow import read_workflow
from driftgate.hub.calls import WORKFLOWS
from driftgate.hub.manifests import WORDS
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_CHECK = "workflows.scenario"

Scenario = Mapping[str, Any]

_OUTCOME = {**TEXT, "enum": ("runs", "skips")}
_SCENARIO = record(
    ("id", "event", "expect"),
    id=described("The scenario's name.", TEXT),
    note=described("Free text.", TEXT),
    event=described("The event, such as `push`.", TEXT),
    type=described("The activity type. Default for a pull request: `opened`.", TEXT),
    branch=described("The branch. For a pull request, its head.", TEXT),
    tag=described("The tag.", TEXT),
    base=described("A pull request's base branch.", TEXT),
    actor=described("Who causes the event.", TEXT),
    inputs=described("The inputs of a dispatch.", map_of({})),
    paths=described("The files that the event changes.", TEXTS),
    given=described("Any other value, by its path, such as `vars.CHANNEL`.", map_of({})),
    failing=described("Jobs that fail. Every other job that runs succeeds.", TEXTS),
    expect=described(
        "`runs` or `skips`, by workflow file and job id.",
        map_of({**_OUTCOME, "type": ["string", "object"], "additionalProperties": _OUTCOME}),
    ),
)
_HUB_SCHEMA = record(scenarios=list_of({**_SCENARIO, "properties": {**_SCENARIO["properties"], "appliesTo": WORDS}}))


class _Absent(Exception):
    """The scenario names a workflow or a job that does not exist."""

    def __init__(self, place: Place, reason: str) -> None:
        self.outcome = Outcome(False, place, reason)


@check(
    "workflows.scenario",
    level="defect",
    reads=Files("*"),  # `uses` can name any file
    needs=("hub",),
    options={"workflows.scenarios": described("Events, and the jobs that each should run.", list_of(_SCENARIO))},
    unless=NOT_SET_UP,
    bad={
        "hub:spec/scenarios.yml": "scenarios:\n  - {id: release, event: push, branch: main, expect: {cd.yml: runs}}\n",
        ".github/workflows/cd.yml": "on: push\njobs:\n  publish:\n    if: github.ref == 'main'\n",
    },
    good={".github/workflows/cd.yml": "on: push\njobs:\n  publish:\n    if: github.ref == 'refs/heads/main'\n"},
)
def scenarios(repo: Repo) -> Iterator[Finding]:
    """A job runs or is skipped against what a scenario expects.

    A wrong condition shows only when its event comes: a pull request publishes, or a release does not.

    Applies: The hub's `spec/scenarios.json`, or `workflows.scenarios` in the config, declares a scenario.
    """
    declared = list(repo.config.options("workflows").get("scenarios", ()))
    hub_unread = False
    try:
        hub, member = repo.hub, repo.member
        declared += filter(member.governed_by, (hub.manifest("spec/scenarios", _HUB_SCHEMA) or {}).get("scenarios", ()))
    except NotApplicable:
        pass
    except Unavailable as error:
        hub_unread = True
        yield found(_CHECK, Place(), "", error.cause, remedy=error.remedy, level="unverified")
    if not declared and not hub_unread:
        raise NotApplicable("no scenario is declared")
    broken: dict[str, Unreadable] = {}
    for scenario in declared:
        if fault := _fault(repo, scenario):
            message, remedy = f"scenario {scenario['id']} {fault}", "correct the scenario"
            yield found(_CHECK, Place(), scenario["id"], message, remedy=remedy, level="unverified")
            continue
        for name, expected in scenario["expect"].items():
            try:
                yield from _judge(repo, scenario, name, {"": expected} if isinstance(expected, str) else expected)
            except Unreadable as error:
                broken[error.path] = error
    yield from (unreadable(_CHECK, error) for error in broken.values())


def _fault(repo: Repo, scenario: Scenario) -> str | None:
    """A slip that would let the scenario pass without testing what it means to."""
    if not scenario["expect"] or not all(scenario["expect"].values()):
        return "leaves an `expect` empty"
    for path in scenario.get("given", ()):
        if path.startswith("needs.") and ".outputs." not in path:
            return f"gives {path}, which is not an output; list a job that fails under `failing`"
    for job_path in scenario.get("failing", ()):
        if not any(_has_job(repo, _path(name), job_path, _event(scenario)) for name in scenario["expect"]):
            return f"lists {job_path} under `failing`, but none of its workflows has that job"
    return None


def _has_job(repo: Repo, path: str, job_path: str, event: Event) -> bool:
    try:
        _find(simulate(repo.tree, read_workflow(repo.tree.document(path)), event), job_path, Place(path))
    except _Absent:
        return False
    except Unreadable:
        return True  # judging the workflow reports it
    return True


def _path(name: str) -> str:
    return f"{WORKFLOWS}/{name.removeprefix(WORKFLOWS + '/')}"


def _event(scenario: Scenario) -> Event:
    event = Event(**{field: scenario[field] for field in Event._fields if field in scenario})
    return event._replace(type="opened") if event.type is None and event.event in PULL_REQUESTS else event


def _judge(repo: Repo, scenario: Scenario, name: str, expected: Mapping[str, str]) -> Iterator[Finding]:
    """`expected` is by job, with "" for the whole workflow."""
    path, event = _path(name), _event(scenario)
    if not repo.tree.is_file(path):
        wanted = "runs" if "runs" in expected.values() else "skips"
        yield _absent(scenario, name, wanted, Outcome(False, Place(path), "there is no such workflow"))
        return
    workflow = read_workflow(repo.tree.document(path))
    start, jobs = started(workflow, event), simulate(repo.tree, workflow, event)
    for job_path, wanted in expected.items():
        what = f"{name}: {job_path}" if job_path else name
        try:
            if job_path:
                outcome = _find(jobs, job_path, workflow.place(workflow.root.get("jobs")))
            else:
                outcome = _any([job.outcome for job in jobs.values()], workflow.place(None))
        except _Absent as absent:
            yield _absent(scenario, what, wanted, absent.outcome)
            continue
        outcome = _within(start, outcome)
        if outcome.runs is not (wanted == "runs"):
            yield _mismatch(scenario, what, wanted, outcome)


def _find(jobs: dict[str, Job], job_path: str, place: Place) -> Outcome:
    """`build/test` is the job `test` of the workflow that `build` calls."""
    job_id, _, rest = (part.strip() for part in job_path.partition("/"))
    job = jobs.get(job_id.lower())
    if job is None:
        raise _Absent(place, f"there is no job {job_id}{did_you_mean(job_id, [job.id for job in jobs.values()])}")
    if not rest:
        return job.outcome
    uses = job.node.get("uses")
    place = job.workflow.place(uses or job.node)
    if uses is None:
        raise _Absent(place, f"the job {job_id} calls no workflow")
    unseen = Outcome(None, place, f"{uses.text} is not in this repository")
    legs = [unseen if run.called is None else _find(run.called, rest, place) for run in job.runs]
    return _within(job.outcome, _any(legs, place))


def _within(outer: Outcome, inner: Outcome) -> Outcome:
    if outer.runs is False or (outer.runs is None and inner.runs is not False):
        return outer
    return inner


def _any(outcomes: list[Outcome], place: Place) -> Outcome:
    """One that runs; failing that, one that may."""
    nothing = Outcome(False, place, "there is no job to run")
    return min(outcomes, key=lambda outcome: (True, None, False).index(outcome.runs), default=nothing)


def _absent(scenario: Scenario, what: str, wanted: str, outcome: Outcome) -> Finding:
    """What is absent does not run, but it may run under another name."""
    subject, remedy = f"{scenario['id']}: {what}", "add or rename it, or correct the scenario"
    message = f"scenario {scenario['id']} expects that {what} {wanted}, but {outcome.reason}"
    return found(
        _CHECK, outcome.place, subject, message, remedy=remedy, level=None if wanted == "runs" else "unverified"
    )


def _mismatch(scenario: Scenario, what: str, wanted: str, outcome: Outcome) -> Finding:
    subject, expects = f"{scenario['id']}: {what}", f"scenario {scenario['id']} expects that {what} {wanted}"
    if outcome.runs is None:
        message = f"{expects}, which cannot be known"
        remedy = "state the value in the scenario, under `given` if need be"
        return found(
            _CHECK, outcome.place, subject, message, evidence=outcome.reason, remedy=remedy, level="unverified"
        )
    message = f"{expects}, but it {'runs' if outcome.runs else 'is skipped'}"
    remedy = "change the trigger or the condition, or correct the scenario"
    return found(_CHECK, outcome.place, subject, message, evidence=outcome.reason, remedy=remedy)
