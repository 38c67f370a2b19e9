"""The `workflowNeeds` of each secret mechanism that a repository claims."""

from collections.abc import Iterator

from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.hub.calls import workflow_paths
from driftgate.hub.repo_config import SECRETS, claimed_mechanisms
from driftgate.inputs import Repo
from driftgate.project.automation import Automation, delegated_automation, fold
from driftgate.project.reads import NOT_SET_UP

_CHECK = "workflows.mechanism"


@check(
    "workflows.mechanism",
    level="drift",
    reads=Files("*"),  # `uses` can name any file
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={
        "hub:spec/secrets.json": '{"baseline": {"workflowNeeds": ["id-token: write"]}}\n',
        ".github/workflows/cd.yml": "on: push\npermissions: {contents: read}\n",
    },
    good={".github/workflows/cd.yml": "on: push\npermissions: {contents: read, id-token: write}\n"},
)
def workflow_needs(repo: Repo) -> Iterator[Finding]:
    """No workflow has what a secret mechanism needs.

    The registry says how the repository publishes. If its workflows lack what that takes, they publish in another way
    or not at all.

    Applies: The repository has workflows, and a mechanism with `workflowNeeds` applies to it.
    """
    needs: dict[str, str] = {}
    for name, mechanism in claimed_mechanisms(repo.hub, repo.member).items():
        for need in mechanism.get("workflowNeeds", ()):
            needs.setdefault(need, name)
    if not needs:
        raise NotApplicable("no mechanism that this repository claims has `workflowNeeds`")
    if not workflow_paths(repo.tree):
        raise NotApplicable("there are no workflows")
    automation = delegated_automation(repo)
    absent = [need for need in needs if not automation.find(need)]
    if absent and automation.broken:
        yield from (unreadable(_CHECK, error) for error in automation.broken)
        return
    for need in absent:
        yield _absence(repo, automation, need, needs[need])


def _absence(repo: Repo, automation: Automation, need: str, mechanism: str) -> Finding:
    source = f"{mechanism} in the hub's {repo.hub.manifest_path(SECRETS)}"
    if automation.unseen:
        call = automation.unseen[0]
        message = f"{source} needs `{need}`, which may be in {call.value}, a workflow that could not be read"
        return found(_CHECK, call.place, need, message, remedy="confirm it in that workflow", level="unverified")
    key = fold(need).partition(":")[0]
    computed = any(fold(said.key) == key and "${{" in said.value for said in automation.statements)
    remedy = f"add `{need}` to the job that uses it"
    return found(
        _CHECK,
        Place(),
        need,
        f"no workflow has `{need}`, which {source} needs",
        evidence=f"`{key}` is set by an expression" if computed else "called workflows and actions were read too",
        remedy=remedy if mechanism == "baseline" else f"{remedy}, or stop claiming {mechanism} in the hub's registry",
        confidence="medium" if computed else "high",
    )
