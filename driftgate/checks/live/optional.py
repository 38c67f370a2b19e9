"""When a workflow may name a secret or variable that this repository does not have."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from driftgate.checks.live import OWN_TOKEN_PREFIX
from driftgate.checks.live.guards import Guards, never_runs, text_at
from driftgate.checks.live.uses import Site, Use, Workflows, called_by
from driftgate.core.rules import Rule
from driftgate.formats.workflow import Workflow

BUILT_IN = ("GITHUB_TOKEN", "ACTIONS_STEP_DEBUG", "ACTIONS_RUNNER_DEBUG")


class Setting(NamedTuple):
    """What decides whether a step or job runs in this repository."""

    workflows: Workflows
    guards: dict[str, Guards]  # by the workflow's path
    slug: str
    is_absent: Callable[[Use], bool]

    def never_runs(self, site: Site) -> bool:
        return self.workflows.on_the_way_to(site, partial(never_runs, self.slug))

    def is_switched_off(self, site: Site) -> bool:
        def by_its_own(way: Site) -> bool:
            return any(map(self.is_absent, self.guards[way.workflow.document.path].switches(way)))

        return self.workflows.on_the_way_to(site, by_its_own)


class Case(NamedTuple):
    use: Use
    setting: Setting

    @property
    def path(self) -> str:
        return self.use.workflow.document.path


def _is_the_callers(case: Case) -> bool:
    if case.use.read.context != "secrets":
        return case.path not in case.setting.workflows.run_here
    required = _required(case.use.workflow, case.use.read.name)
    return case.path not in case.setting.workflows.given_secrets or required not in (None, "true")


def _required(workflow: Workflow, name: str) -> str | None:
    """What a reusable workflow says of a secret that it takes, or None if it does not take it."""
    declared = workflow.root.get("on", "workflow_call", "secrets")
    return (
        next((text_at(node, "required") for key, node in declared.items() if key.upper() == name), None)
        if declared
        else None
    )


def _is_optional_input(case: Case) -> bool:
    """Passed on to a workflow of this repository that can do without."""
    called = case.setting.workflows.by_path.get(called_by(case.use.job) or "") if case.use.job else None
    if called is None or len(case.use.keys) != 2 or case.use.keys[0] != "secrets":
        return False
    name = case.use.keys[1].upper()
    if _required(called, name) == "false":
        return True
    inside = [use for use in case.setting.workflows.uses_in[called.document.path] if use.read[:2] == ("secrets", name)]
    return bool(inside) and all(any(rule.applies(case._replace(use=use)) for rule in _TOLERANT) for use in inside)


def _is_tested(case: Case) -> bool:
    return case.use.read[:2] in case.setting.guards[case.path].tested


def _may_fail(case: Case) -> bool:
    return any(text_at(owner, "continue-on-error") == "true" for owner in (case.use.job, case.use.step))


def _is_in_a_comment(case: Case) -> bool:
    line = case.use.workflow.document.lines[(case.use.place.line or 1) - 1]
    return case.use.keys == ("run",) and line.lstrip().startswith("#")


_TOLERANT: tuple[Rule[Case], ...] = (
    Rule("has-fallback", "pass", lambda case: case.use.read.role == "preferred", "Another value follows a `||`."),
    Rule("tested", "pass", _is_tested, "The workflow tests whether it is set, and does not stop if it is not."),
    Rule("may-fail", "pass", _may_fail, "The step or job has `continue-on-error: true`."),
    Rule("comment", "pass", _is_in_a_comment, "It stands in a script's comment."),
)
RULES: tuple[Rule[Case], ...] = (
    Rule(
        "built-in",
        "pass",
        lambda case: case.use.read.name in BUILT_IN or case.use.read.name.startswith(OWN_TOKEN_PREFIX),
        "GitHub supplies it, or it is one of the debug switches or of driftgate's own optional tokens.",
    ),
    Rule("callers", "pass", _is_the_callers, "A reusable workflow gets it from its caller."),
    Rule(
        "never-runs",
        "pass",
        lambda case: case.setting.never_runs(case.use.site),
        "A condition keeps the job or step from running in this repository.",
    ),
    *_TOLERANT,
    Rule(
        "switched-off",
        "pass",
        lambda case: case.setting.is_switched_off(case.use.site),
        "Its step or job runs only if another is set, and that one is not.",
    ),
    Rule("optional-input", "pass", _is_optional_input, "It is passed to a local workflow that can do without it."),
    Rule(
        "copilot",
        "pass",
        lambda case: case.use.job_id == "copilot-setup-steps",
        "Copilot's agent runs this job, with secrets of its own.",
    ),
)
