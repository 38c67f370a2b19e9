"""How a workflow copes with a secret or variable that is not set: what it tests, and what those tests switch off."""

import re
from collections import defaultdict
from collections.abc import Iterator

from driftgate.checks.live.uses import Name, Use
from driftgate.core.lazy import regex
from driftgate.formats.expressions.evaluate import PartlyKnown, holds
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow, words

_OPERAND = r"""["']?\$(?:\{\{\s*(?P<context>\w+)\.|\{)?(?P<name>\w+)[^\s"'\]]*+(?:\s*\}\})?["']?"""
_SHELL_TEST = regex(rf"(?:\[|\btest|\s-[ao])\s+(?:!\s+)?(?P<flag>-[nz]\s+)?{_OPERAND}(?P<compared>\s+[!=]=?\s)?")
_SHELL_DEFAULT = regex(r"\$\{(\w+):?(?:-[^}]|\+)")
# Where the script stops for lack of it, it is needed.
_THEN_FAILS = regex(r"(?:(?!\b(?:fi|else|elif)\b).){0,600}?\bexit +[1-9]", re.DOTALL)
_OUTPUTS = regex(r"\b(steps|needs)\.([\w-]+)\.outputs\b")
_STATUS = regex(r"\b(?:always|cancelled|failure)\(")


def text_at(node: Node | None, *keys: str) -> str:
    value = node.get(*keys) if node else None
    return value.text if value else ""


def _with_needs(workflow: Workflow, job_id: str | None) -> list[str]:
    """A job is skipped with any that it needs, unless its condition says otherwise."""
    jobs = [] if job_id is None else [job_id]
    for name in jobs:
        if not _STATUS.search(text_at(workflow.jobs[name], "if")):
            jobs += [
                each for each in words(workflow.jobs[name].get("needs")) if each in workflow.jobs and each not in jobs
            ]
    return jobs


def never_runs(slug: str, workflow: Workflow, job_id: str | None, step: Node | None = None) -> bool:
    """A fork or a copy of a template keeps jobs that are only for the repository that it came from."""
    github = PartlyKnown("github", {"repository": slug, "repository_owner": slug.partition("/")[0]})
    contexts = PartlyKnown("", {"github": github, "success()": True})
    owners = [*(workflow.jobs[name] for name in _with_needs(workflow, job_id)), *([step] if step else [])]
    return any(holds(owner.get("if"), contexts) is False for owner in owners)


class Guards:
    """Of one workflow. A condition cannot read a secret, so it often tests an environment variable that holds one."""

    def __init__(self, workflow: Workflow, uses: list[Use]) -> None:
        self._workflow = workflow
        self._by_job: dict[str | None, list[Use]] = defaultdict(list)
        self._held_by: dict[Name, list[Use]] = defaultdict(list)
        for use in uses:
            self._by_job[use.job_id].append(use)
            if len(use.keys) == 2 and use.keys[0] == "env":
                self._held_by["env", use.keys[1].upper()].append(use)
        tested = {use.read[:2] for use in uses if use.read.role == "tested"} | set(self._tested_in_scripts())
        self.tested = tested | {use.read[:2] for name in tested for use in self._held_by.get(name, ())}

    def _tested_in_scripts(self) -> Iterator[Name]:
        text = self._workflow.document.text
        for match in _SHELL_TEST.finditer(text):
            is_needed = (match["flag"] or "").startswith("-z") and _THEN_FAILS.match(text, match.end())
            if (match["flag"] or match["compared"]) and not is_needed:
                yield (match["context"] or "env").lower(), match["name"].upper()
        yield from (("env", name.upper()) for name in _SHELL_DEFAULT.findall(text))

    def switches(self, use: Use) -> Iterator[Use]:
        """The tested secrets and variables that decide whether this step or job runs."""
        owners: list[tuple[str | None, Node | None]] = [(job, None) for job in _with_needs(self._workflow, use.job_id)]
        for job_id, step in [*owners, (use.job_id, use.step)] if use.step else owners:
            deciding = [each for each in self._by_job[job_id] if each.step is step and each.keys == ("if",)]
            for source, name in _OUTPUTS.findall(text_at(step or self._workflow.jobs[job_id or ""], "if")):
                nearby = self._by_job[name if source == "needs" else job_id]
                deciding += [each for each in nearby if source == "needs" or text_at(each.step, "id") == name]
            for each in deciding:
                stored = self._held_by.get(each.read[:2], []) if each.read.context == "env" else [each]
                yield from (one for one in stored if one.read[:2] in self.tested and one.read.context != "env")
