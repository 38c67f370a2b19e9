"""How a workflow copes with a secret or variable that is not set: what it tests, and what those tests switch off."""

import re
from collections import defaultdict
from collections.abc import Iterator

from driftgate.checks.live.uses import Name, Site, Use
from driftgate.core.lazy import regex
from driftgate.formats.expressions.evaluate import PartlyKnown, holds
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow, words

_OPERAND = r"""["']?\$(?:\{\{\s*(?P<context>\w+)\.|\{)?(?P<name>\w+)[^\s"'\]]*+(?:\s*\}\})?["']?"""
_SHELL_TEST = regex(
    rf"(?:\[|\btest|\s-[ao])\s+(?:!\s+)?(?P<flag>-[nz]\s+)?{_OPERAND}(?P<compared>\s+[!=]=?\s|(?=\s+\]))?"
)
_OTHER_TEST = regex(r"\$\{(\w+):?(?:-[^}]|\+)|\bif *\((?:!|-not )?\$env:(\w+)")  # a default, or PowerShell
# Where the script stops for lack of it, it is needed.
_FAILS = r"(?:(?!\b(?:fi|else|elif|exit)\b).){0,600}exit +[1-9]"
_THEN_FAILS, _OR_FAILS = regex(_FAILS, re.DOTALL), regex(rf"[ \]]*\|\|{_FAILS}", re.DOTALL)
_ONLY_FAILS = regex(r"(?:\s*(?:echo|printf)\b[^\n]*\n)*(?:[^\n]*[;&] *|\s*)exit +[1-9]\d*\s*")
_FOR_DEPENDABOT = regex(r"(?:==\s*|(?<!!)\b(?:contains|startsWith)\([^,]*,\s*)'dependabot|'dependabot[^']*'\s*==")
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


def _conditions(site: Site) -> list[Node | None]:
    jobs = (site.workflow.jobs[name] for name in _with_needs(site.workflow, site.job_id))
    return [owner.get("if") for owner in (*jobs, *([site.step] if site.step else []))]


def never_runs(slug: str, site: Site) -> bool:
    """A fork or a copy of a template keeps jobs that are only for the repository that it came from."""
    event = PartlyKnown("event", {"repository": PartlyKnown("repository", {"full_name": slug})})
    github = PartlyKnown("github", {"repository": slug, "repository_owner": slug.partition("/")[0], "event": event})
    contexts = PartlyKnown("", {"github": github, "success()": True})
    return any(holds(condition, contexts) is False for condition in _conditions(site))


def is_for_dependabot(site: Site) -> bool:
    return any(condition and _FOR_DEPENDABOT.search(condition.text) for condition in _conditions(site))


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
        tests = [
            use for use in uses if use.read.role == "tested" and not _ONLY_FAILS.fullmatch(text_at(use.step, "run"))
        ]
        tested = {use.read[:2] for use in tests} | set(self._tested_in_scripts())
        self.tested = tested | {use.read[:2] for name in tested for use in self._held_by.get(name, ())}

    def _tested_in_scripts(self) -> Iterator[Name]:
        text = self._workflow.document.text
        for match in _SHELL_TEST.finditer(text):
            if_unset = _THEN_FAILS if (match["flag"] or "").startswith("-z") else _OR_FAILS
            if (match["flag"] or match["compared"] is not None) and not if_unset.match(text, match.end()):
                yield (match["context"] or "env").lower(), match["name"].upper()
        yield from (("env", "".join(names).upper()) for names in _OTHER_TEST.findall(text))

    def switches(self, site: Site) -> Iterator[Use]:
        """The tested secrets and variables that decide whether this step or job runs."""
        owners: list[tuple[str | None, Node | None]] = [(job, None) for job in _with_needs(self._workflow, site.job_id)]
        for job_id, step in [*owners, (site.job_id, site.step)] if site.step else owners:
            deciding = [each for each in self._by_job[job_id] if each.step is step and each.keys == ("if",)]
            for source, name in _OUTPUTS.findall(text_at(step or self._workflow.jobs[job_id or ""], "if")):
                nearby = self._by_job[name if source == "needs" else job_id]
                deciding += [each for each in nearby if source == "needs" or text_at(each.step, "id") == name]
            for each in deciding:
                stored = self._held_by.get(each.read[:2], []) if each.read.context == "env" else [each]
                yield from (one for one in stored if one.read[:2] in self.tested and one.read.context != "env")
