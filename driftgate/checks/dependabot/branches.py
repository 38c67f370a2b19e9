"""Whether updates reach each long-lived branch that the registry gives the repository."""

from collections.abc import Iterator

from driftgate.checks.dependabot.updates import Update, read_updates
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, found
from driftgate.hub.registry import WORKING_BRANCH
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_ID = "dependabot.target-branch"


@check(
    "dependabot.target-branch",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    house_style=True,
    unless=NOT_SET_UP,
    bad={"TODO": "`hasDevelop: true`, and one `npm` entry with no `target-branch`"},
    good={"TODO": "A second `npm` entry with `target-branch: develop`"},
)
def target_branch(repo: Repo) -> Iterator[Finding]:
    """Dependabot's target branches differ from the registry's branches.

    When updates reach one long-lived branch alone, the other falls behind and the next merge conflicts.

    Applies: Registered repositories with a Dependabot config, once the config or the hub asks for it.
    """
    updates = [update for update in read_updates(repo) if not update.security_only]
    if not repo.member.listed:
        raise NotApplicable("the registry does not list this repository")
    default, has_develop = repo.member.entry["groundTruthBranch"], repo.member.entry.get("hasDevelop")
    wanted = list(dict.fromkeys([default, WORKING_BRANCH] if has_develop else [default]))
    reached: dict[tuple[str, str], set[str]] = {}
    for update in updates:
        reached.setdefault((update.ecosystem, update.branch or default), set()).update(_folders(repo, update))
    for update in updates:
        if update.branch == WORKING_BRANCH and has_develop is False:
            yield found(
                _ID,
                update.place,
                f"{update.ecosystem} {update.written} {WORKING_BRANCH}",
                f"the {update.ecosystem} entry for {update.written} targets {WORKING_BRANCH}",
                evidence="the registry says `hasDevelop: false`",
                remedy="remove its `target-branch`, or correct the registry",
            )
        elif has_develop is not None and (update.branch or default) in wanted:
            yield from _unreached(repo, update, wanted, reached)


def _unreached(
    repo: Repo, update: Update, wanted: list[str], reached: dict[tuple[str, str], set[str]]
) -> Iterator[Finding]:
    folders = _folders(repo, update)
    for branch in wanted:
        if folders.isdisjoint(reached.get((update.ecosystem, branch), ())):
            yield found(
                _ID,
                update.place,
                f"{update.ecosystem} {update.written} {branch}",
                f"{update.ecosystem} updates for {update.written} do not reach {branch}",
                evidence=f"the registry gives this repository {' and '.join(wanted)}",
                remedy=f"add the same entry with `target-branch: {branch}`",
            )


def _folders(repo: Repo, update: Update) -> set[str]:
    return {update.folder, *update.folders(repo.tree)}
