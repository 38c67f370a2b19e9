"""A status check that a ruleset requires, and that a pull request would wait for in vain."""

from collections.abc import Iterator

from driftgate.checks.workflows.demands import Demand, demands_of
from driftgate.checks.workflows.evaluate import ANY_TEXT
from driftgate.checks.workflows.names import Name
from driftgate.checks.workflows.reporters import Obstacle, Reporter, Survey, survey
from driftgate.checks.workflows.triggers import filter_of, lets_through
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Confidence, Finding, Place, found, unreadable
from driftgate.core.lazy import regex
from driftgate.formats.schema import TEXTS, described
from driftgate.hub.calls import workflow_paths
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.branches import Branches, read_branches
from driftgate.repo.git import GitError
from driftgate.repo.tree import Tree, TreeEntry, commit_tree

CHECK = "workflows.required-check"

_CODEQL_DEFAULT_SETUP = regex(r"CodeQL|Analyze \([\w-]+\)")
_PATTERN = regex(r"[*?\[]")
_EXTERNAL = "list it under `workflows.external-checks` in .driftgate.yml"


@check(
    "workflows.required-check",
    level="defect",
    reads=Files("*"),
    needs=("hub",),
    options={
        "workflows.external-checks": described(
            "Required status checks that something other than a workflow reports.", TEXTS
        )
    },
    unless=NOT_SET_UP,
    bad={"TODO": "name: Tests  # the ruleset requires Test"},
    good={"TODO": "name: Test"},
)
def required_checks(repo: Repo) -> Iterator[Finding]:
    """A ruleset requires a status check that a pull request does not report.

    GitHub waits for the check forever, so the pull request cannot be merged.

    Applies: A ruleset in the hub's `repo-config/`, or on GitHub under `--live`, requires a status check.
    """
    demands = demands_of(repo)
    external = repo.config.options("workflows").get("external-checks", ())
    checks = [demand for demand in demands.checks if demand.context not in external]
    if not checks and not demands.unseen:
        raise NotApplicable("no known ruleset requires a status check that a workflow could report")
    for cause, remedy in dict.fromkeys((error.cause, error.remedy) for error in demands.unseen):
        yield found(CHECK, Place(), "", cause, remedy=remedy, level="unverified")
    surveys = {branch: survey(repo.tree, branch) for branch in dict.fromkeys(demand.branch for demand in checks)}
    findings: dict[tuple[str | None, str], Finding] = {}
    for demand in checks:
        faults = list(_judge(repo.tree, demand, surveys[demand.branch], demands.foreign_workflows))
        if faults and demand.branch != demands.default_branch and not _PATTERN.search(demand.branch):
            faults = _on_other_branch(repo, demand, faults, demands.foreign_workflows)
        for finding in faults:
            # One finding for a check, however many rulesets and branches require it.
            key = None if finding.subject else finding.path, finding.subject
            if key not in findings or (finding.blocking and not findings[key].blocking):
                findings[key] = finding
    yield from findings.values()


def _on_other_branch(repo: Repo, demand: Demand, faults: list[Finding], foreign_workflows: bool) -> list[Finding]:
    """The audited tree's faults, unless the branch is absent or has workflows of its own that report the check."""
    history = repo.known_history
    branches = read_branches(history.git) if history else Branches({}, False)
    tip = branches.tips.get(demand.branch)
    if history is None or tip is None:
        return [] if branches.whole else [_unproven(fault, demand.branch) for fault in faults]
    if tip == history.commit:
        return faults
    try:
        own = commit_tree(history.git, tip)
    except GitError:  # a clone without trees
        return [_unproven(fault, demand.branch) for fault in faults]
    if repo.change.base is not None and _workflow_files(repo.change.base) == _workflow_files(own):
        return faults  # the change being judged starts from that branch's workflows
    return faults if any(_judge(own, demand, survey(own, demand.branch), foreign_workflows)) else []


def _workflow_files(tree: Tree) -> dict[str, TreeEntry]:
    return {path: tree.entries[path] for path in workflow_paths(tree)}


def _unproven(fault: Finding, branch: str) -> Finding:
    if not fault.blocking:
        return fault
    doubt = f"this clone does not show {branch}, which may be absent or have other workflows"
    return fault._replace(confidence="medium", evidence=f"{fault.evidence}; {doubt}")


def _judge(tree: Tree, demand: Demand, seen: Survey, foreign_workflows: bool) -> Iterator[Finding]:
    named = [reporter for reporter in seen.reporters if reporter.name.may_be(demand.context)]
    exact = [reporter for reporter in named if reporter.name.exact]
    if _reports_always(tree, exact):
        return
    if seen.broken:
        yield from (unreadable(CHECK, error) for error in seen.broken)
        return
    guessed = [reporter for reporter in named if not reporter.name.exact and not _ruled_out(reporter)]
    if guessed:
        name = guessed[0].name
        reason = f"the job {name.job_id} reports as {name.text.replace(ANY_TEXT, '...')}, and the rest is not known"
        yield _unverified(demand, name.place, reason, f"require a job with a fixed name, or {_EXTERNAL}")
    elif foreign_workflows:
        yield _unverified(demand, Place(), "a ruleset runs workflows of another repository, which may", _EXTERNAL)
    elif exact:
        yield _blocked(demand, _obstacle(tree, exact))
    else:
        yield _unnamed(demand, seen)


def _ruled_out(reporter: Reporter) -> bool:
    return reporter.obstacle is not None and reporter.obstacle.proven


def _reports_always(tree: Tree, reporters: list[Reporter]) -> bool:
    free = [reporter for reporter in reporters if reporter.obstacle is None]
    return bool(free) and _filtered_out(tree, free) is None


def _filtered_out(tree: Tree, reporters: list[Reporter]) -> str | None:
    """A file whose change starts none of these jobs. Twin workflows with opposite filters leave none."""
    triggers = [reporter.trigger for reporter in reporters]
    if not all(filter_of(trigger, "paths") for trigger in triggers):
        return None
    files = sorted(tree.files, key=lambda path: (path.startswith("."), path.count("/")))
    return next((path for path in files if not any(lets_through(t, "paths", path) for t in triggers)), None)


def _obstacle(tree: Tree, reporters: list[Reporter]) -> Obstacle:
    obstacles = [reporter.obstacle for reporter in reporters if reporter.obstacle]
    possible = [reporter for reporter in reporters if not _ruled_out(reporter)]
    if possible and (path := _filtered_out(tree, possible)):
        place = possible[0].workflow.place(filter_of(possible[0].trigger, "paths"))
        reason = f"a pull request that changes only {path} does not start the workflow, so the check stays pending"
        return Obstacle(place, reason, "drop the path filter, and skip the work with `if`: a skipped job still reports")
    return min(obstacles, key=lambda obstacle: obstacle.proven)


def _requires(demand: Demand) -> str:
    return f"{demand.source} requires it on {demand.branch}"


def _blocked(demand: Demand, obstacle: Obstacle) -> Finding:
    verb = "is not" if obstacle.proven else "may not be"
    return found(
        CHECK,
        obstacle.place,
        demand.context,
        f'the required check "{demand.context}" {verb} reported on every pull request: {obstacle.reason}',
        evidence=_requires(demand),
        remedy=obstacle.remedy,
        confidence="high" if obstacle.proven else "medium",
    )


def _unverified(demand: Demand, place: Place, reason: str, remedy: str) -> Finding:
    message = f'no job is known to report the required check "{demand.context}": {reason}'
    return found(CHECK, place, demand.context, message, evidence=_requires(demand), remedy=remedy, level="unverified")


def _meant(name: Name, context: str) -> bool:
    """Whether the ruleset has this job's id, or a part of its name."""
    return name.job_id == context or name.text.startswith(f"{context} (") or context in name.text.split(" / ")


def _unnamed(demand: Demand, seen: Survey) -> Finding:
    if _CODEQL_DEFAULT_SETUP.fullmatch(demand.context):
        return _unverified(demand, Place(), "CodeQL's default setup may, with no workflow file", f"if so, {_EXTERNAL}")
    names = [reporter.name for reporter in sorted(seen.reporters, key=_ruled_out) if reporter.name.exact]
    meant = next((name for name in names if _meant(name, demand.context)), None)
    if meant is None and not demand.from_actions:
        remedy = f"if one does, set its `integration_id` in the ruleset, or {_EXTERNAL}"
        return _unverified(demand, Place(), "no job has that name, but another app may report it", remedy)
    message = f'no job reports the required check "{demand.context}"'
    if meant:
        message += f': the job {meant.job_id} reports as "{meant.text}"'
    else:
        message += did_you_mean(demand.context, {name.text for name in names})
    confidence: Confidence = "high" if demand.from_actions and not seen.writes_checks else "medium"
    remedy = "give a pull-request job that name, or change the ruleset"
    if confidence == "medium":
        remedy += f"; if a step or another app posts it, {_EXTERNAL}"
    place = meant.place if meant else Place()
    return found(
        CHECK, place, demand.context, message, evidence=_requires(demand), remedy=remedy, confidence=confidence
    )
