"""When a workflow may name a secret or variable that this repository does not have."""

import re
from typing import NamedTuple

from driftgate.checks.live import OWN_TOKEN_PREFIX
from driftgate.checks.live.uses import Use, Workflows
from driftgate.core.rules import Rule
from driftgate.formats.expressions.evaluate import PartlyKnown, holds
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow

BUILT_IN = ("GITHUB_TOKEN", "ACTIONS_STEP_DEBUG", "ACTIONS_RUNNER_DEBUG")


class Case(NamedTuple):
    use: Use
    workflows: Workflows
    slug: str

    @property
    def path(self) -> str:
        return self.use.workflow.document.path

    @property
    def neighbors(self) -> list[Use]:
        return [use for use in self.workflows.uses if use.workflow is self.use.workflow]


def never_runs(slug: str, workflow: Workflow, job_id: str | None, step: Node | None = None) -> bool:
    """A fork or a copy of a template keeps jobs that are only for the repository that it came from."""
    github = PartlyKnown("github", {"repository": slug, "repository_owner": slug.partition("/")[0]})
    contexts = PartlyKnown("", {"github": github, "success()": True})
    jobs = [job_id] if job_id else []
    for name in jobs:  # a job is skipped with any that it needs, unless its condition says otherwise
        needs = workflow.jobs[name].get("needs")
        if needs and not re.search(r"(always|cancelled|failure)\(", _text(workflow.jobs[name], "if")):
            jobs += [each.text for each in needs.elements() or [needs] if each.text in workflow.jobs.keys() - set(jobs)]
    owners = [*(workflow.jobs[name] for name in jobs), *([step] if step else [])]
    return any(holds(owner.get("if"), contexts) is False for owner in owners)


def _text(node: Node | None, *keys: str) -> str:
    value = node.get(*keys) if node else None
    return value.text if value else ""


def _is_the_callers(case: Case) -> bool:
    if case.use.read.context != "secrets":
        return case.path not in case.workflows.run_here
    declared = case.use.workflow.root.get("on", "workflow_call", "secrets")
    inputs = {name.upper(): node for name, node in declared.items()} if declared else {}
    own = inputs.get(case.use.read.name)
    only_inherited = case.use.workflow.triggers.keys() == {"workflow_call"} and _text(own, "required") == "true"
    return case.path not in case.workflows.given_secrets or (own is not None and not only_inherited)


def _is_optional_input(case: Case) -> bool:
    """Passed on to a workflow of this repository that says it can do without."""
    called = case.workflows.by_path.get(_text(case.use.job, "uses")[2:])
    if called is None or len(case.use.keys) != 2 or case.use.keys[0] != "secrets":
        return False
    name = case.use.keys[1].upper()
    inside = [use for use in case.workflows.uses if use.workflow is called and use.read[:2] == ("secrets", name)]
    return all(any(rule.applies(case._replace(use=use)) for rule in _TOLERANT) for use in inside)


def _is_tested(case: Case) -> bool:
    """A condition cannot read a secret, so workflows test the environment variable that holds it."""
    neighbors, name = case.neighbors, case.use.read[:2]
    holders = {use.keys[1] for use in neighbors if use.read[:2] == name and use.keys[:1] == ("env",) and use.keys[1:]}
    names = {name, *(("env", holder.upper()) for holder in holders)}
    if any(use.read[:2] in names and use.read.role == "tested" for use in neighbors):
        return True
    direct = rf"\{{\{{\s*{name[0]}\.{re.escape(name[1])}\s*\}}\}}"
    variables = "|".join(map(re.escape, holders)) or "(?!)"
    in_shell = rf"""-[nz] +["']?\$(?:{direct}|\{{?(?:{variables})\b)|\$\{{(?:{variables}):?(?:-[^}}]|\+)"""
    return re.search(in_shell, case.use.workflow.document.text, re.IGNORECASE) is not None


def _may_fail(case: Case) -> bool:
    return any(_text(owner, "continue-on-error") == "true" for owner in (case.use.job, case.use.step))


def _is_in_a_comment(case: Case) -> bool:
    line = case.use.workflow.document.lines[(case.use.place.line or 1) - 1]
    return line.lstrip().startswith(("#", "//"))


_TOLERANT: tuple[Rule[Case], ...] = (
    Rule("has-fallback", "pass", lambda case: case.use.read.role == "preferred", "Another value follows a `||`."),
    Rule("tested", "pass", _is_tested, "The workflow tests whether it is set, in an expression or in a script."),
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
        lambda case: never_runs(case.slug, case.use.workflow, case.use.job_id, case.use.step),
        "A condition keeps the job or step from running in this repository.",
    ),
    *_TOLERANT,
    Rule("optional-input", "pass", _is_optional_input, "It is passed to a local workflow that can do without it."),
    Rule(
        "copilot",
        "pass",
        lambda case: case.use.job_id == "copilot-setup-steps",
        "Copilot's agent runs this job, with secrets of its own.",
    ),
)
