"""A status check that a ruleset requires, and that a pull request or a merge queue would wait for in vain."""

from collections.abc import Iterator

from driftgate.checks.workflows.reporters import CheckName, Obstacle, Reporter, Reporting, reporting_for
from driftgate.checks.workflows.requirements import RequiredCheck, read_requirements
from driftgate.checks.workflows.triggers import filter_of, lets_through
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Confidence, Finding, Place, found, unreadable
from driftgate.core.lazy import regex
from driftgate.formats.expressions.evaluate import ANY_TEXT
from driftgate.formats.schema import TEXTS, described
from driftgate.hub.calls import workflow_paths
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.branches import Branches, read_branches
from driftgate.repo.git import GitError
from driftgate.repo.tree import Tree, TreeEntry, commit_tree

_CHECK = "workflows.required-check"

_CODEQL_DEFAULT_SETUP = regex(r"CodeQL|Analyze \([\w-]+\)")
_PATTERN = regex(r"[*?\[]")
_EXTERNAL = "list it under `workflows.external-checks` in .driftgate.yml"


@check(
    "workflows.required-check",
    level="defect",
    reads=Files("*"),  # `uses` can name any file
    needs=("hub",),
    of_the_tree=True,
    options={
        "workflows.external-checks": described(
            "Required status checks that something other than a workflow reports.", TEXTS
        )
    },
    unless=NOT_SET_UP,
    bad={
        "hub:repo-config/main.yml": (
            "conditions: {ref_name: {include: [refs/heads/main]}}\n"
            "rules:\n"
            "  - type: required_status_checks\n"
            "    parameters: {required_status_checks: [{context: Test, integration_id: 15368}]}\n"
        ),
        ".github/workflows/ci.yml": "on: pull_request\njobs:\n  test: {name: Tests}\n",
    },
    good={".github/workflows/ci.yml": "on: pull_request\njobs:\n  test: {name: Test}\n"},
)
def required_checks(repo: Repo) -> Iterator[Finding]:
    """A ruleset or branch protection requires a status check that a pull request does not report.

    GitHub waits for the check forever, so the pull request cannot be merged. A merge queue asks for the check again,
    on the `merge_group` event.

    Applies: A ruleset in the hub's `repo-config/` requires a status check. Under `--live`, so may a ruleset or classic
    protection on GitHub, and then no hub is needed.
    """
    requirements = read_requirements(repo)
    external = repo.config.options("workflows").get("external-checks", ())
    checks = [wanted for wanted in requirements.checks if wanted.context not in external]
    if not checks and not requirements.unseen:
        raise NotApplicable("no known ruleset requires a status check that a workflow could report")
    for cause, remedy in dict.fromkeys((error.cause, error.remedy) for error in requirements.unseen):
        yield found(_CHECK, Place(), "", cause, remedy=remedy, level="unverified")
    targets = dict.fromkeys((wanted.branch, bool(wanted.queue)) for wanted in checks)
    reportings = {target: reporting_for(repo.tree, *target) for target in targets}
    findings: dict[tuple[str | None, str], Finding] = {}
    for wanted in checks:
        reporting = reportings[wanted.branch, bool(wanted.queue)]
        if not _named(wanted, reporting) and (former := _reported_before(repo, wanted)):
            wanted = wanted._replace(from_actions=True, former_job=former)
        faults = list(_judge(repo.tree, wanted, reporting, requirements.foreign_workflows))
        if wanted.queue and (None, wanted.context) in findings:
            # A name that is wrong or unknown has been reported once. Only a job that the queue lacks is news.
            faults = [fault for fault in faults if fault.level != "unverified" and _named(wanted, reporting)]
        if faults and wanted.branch != requirements.default_branch and not _PATTERN.search(wanted.branch):
            faults = _on_other_branch(repo, wanted, faults, requirements.foreign_workflows)
        for finding in faults:
            # One finding for a check, however many rulesets and branches require it.
            key = None if finding.subject else finding.path, finding.subject
            if key not in findings or (finding.blocking and not findings[key].blocking):
                findings[key] = finding
    yield from findings.values()


def _reported_before(repo: Repo, wanted: RequiredCheck) -> tuple[str, str | None] | None:
    """Any app may report a check that is tied to none. If a job did until this change, it was that job."""
    reporters = _named(wanted, reporting_for(repo.change.base, wanted.branch)) if repo.change.base else ()
    return next(((each.name.job_id, each.name.place.path) for each in reporters if each.name.exact), None)


def _on_other_branch(
    repo: Repo, wanted: RequiredCheck, faults: list[Finding], foreign_workflows: bool
) -> list[Finding]:
    """The audited tree's faults, unless the branch is absent or has workflows of its own that report the check."""
    history = repo.known_history
    branches = read_branches(history.git) if history else Branches({}, False)
    tip = branches.tips.get(wanted.branch)
    if history is None or tip is None:
        return [] if branches.whole else [_unproven(fault, wanted.branch) for fault in faults]
    if tip == history.commit:
        return faults
    try:
        own = commit_tree(history.git, tip)
    except GitError:  # a clone without trees
        return [_unproven(fault, wanted.branch) for fault in faults]
    if repo.change.base is not None and _workflow_files(repo.change.base) == _workflow_files(own):
        return faults  # the change being judged starts from that branch's workflows
    reporting = reporting_for(own, wanted.branch, bool(wanted.queue))
    return faults if any(_judge(own, wanted, reporting, foreign_workflows)) else []


def _workflow_files(tree: Tree) -> dict[str, TreeEntry]:
    return {path: tree.entries[path] for path in workflow_paths(tree)}


def _unproven(fault: Finding, branch: str) -> Finding:
    if not fault.blocking:
        return fault
    doubt = f"this clone does not show {branch}, which may be absent or have other workflows"
    return fault._replace(confidence="medium", evidence=f"{fault.evidence}; {doubt}")


def _named(wanted: RequiredCheck, reporting: Reporting) -> list[Reporter]:
    return [reporter for reporter in reporting.reporters if reporter.name.may_be(wanted.context)]


def _judge(tree: Tree, wanted: RequiredCheck, reporting: Reporting, foreign_workflows: bool) -> Iterator[Finding]:
    named = _named(wanted, reporting)
    exact = [reporter for reporter in named if reporter.name.exact]
    if _reports_always(tree, exact):
        return
    if reporting.broken:
        yield from (unreadable(_CHECK, error) for error in reporting.broken)
        return
    guessed = [reporter for reporter in named if not reporter.name.exact and not reporter.ruled_out]
    if guessed:
        name = guessed[0].name
        reason = f"the job {name.job_id} reports as {name.text.replace(ANY_TEXT, '...')}, and the rest is not known"
        yield _unverified(wanted, name.place, reason, f"require a job with a fixed name, or {_EXTERNAL}")
    elif foreign_workflows:
        yield _unverified(wanted, Place(), "a ruleset runs workflows of another repository, which may", _EXTERNAL)
    elif exact or (named and wanted.queue and wanted.from_actions):  # whichever job it is, the queue does not run it
        obstacle = _obstacle(tree, exact or named)
        if wanted.queue and reporting.writes_checks:
            obstacle = obstacle._replace(proven=False, remedy=f"{obstacle.remedy}, unless a step posts the check there")
        yield _blocked(wanted, obstacle)
    else:
        yield _unnamed(wanted, reporting)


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
    possible = [reporter for reporter in reporters if not reporter.ruled_out]
    if possible and (path := _filtered_out(tree, possible)):
        place = possible[0].workflow.place(filter_of(possible[0].trigger, "paths"))
        reason = f"a pull request that changes only {path} does not start the workflow, so the check stays pending"
        return Obstacle(place, reason, "drop the path filter, and skip the work with `if`: a skipped job still reports")
    return min(obstacles, key=lambda obstacle: obstacle.proven)


def _requires(wanted: RequiredCheck) -> str:
    required = f"{wanted.source} requires it on {wanted.branch}"
    if not wanted.queue:
        return required
    return f"{required}, and {'' if wanted.queue == wanted.source else wanted.queue + ' '}has a merge queue"


def _blocked(wanted: RequiredCheck, obstacle: Obstacle) -> Finding:
    verb = "is not" if obstacle.proven else "may not be"
    where = "in the merge queue" if wanted.queue else "on every pull request"
    return found(
        _CHECK,
        obstacle.place,
        wanted.subject,
        f'the required check "{wanted.context}" {verb} reported {where}: {obstacle.reason}',
        evidence=_requires(wanted),
        remedy=obstacle.remedy,
        confidence="high" if obstacle.proven else "medium",
    )


def _unverified(wanted: RequiredCheck, place: Place, reason: str, remedy: str) -> Finding:
    message = f'no job is known to report the required check "{wanted.context}": {reason}'
    return found(_CHECK, place, wanted.subject, message, evidence=_requires(wanted), remedy=remedy, level="unverified")


def _meant(name: CheckName, wanted: RequiredCheck) -> bool:
    """Whether this job had that name, or the ruleset has its id or a part of its name."""
    context = wanted.context
    if wanted.former_job == (name.job_id, name.place.path):
        return True
    return name.job_id == context or name.text.startswith(f"{context} (") or context in name.text.split(" / ")


def _unnamed(wanted: RequiredCheck, reporting: Reporting) -> Finding:
    if _CODEQL_DEFAULT_SETUP.fullmatch(wanted.context):
        return _unverified(wanted, Place(), "CodeQL's default setup may, with no workflow file", f"if so, {_EXTERNAL}")
    reporters = sorted(reporting.reporters, key=lambda reporter: reporter.ruled_out)
    names = [reporter.name for reporter in reporters if reporter.name.exact]
    meant = next((name for name in names if _meant(name, wanted)), None)
    if meant is None and not wanted.from_actions:
        remedy = f"if one does, set its `integration_id` in the ruleset, or {_EXTERNAL}"
        return _unverified(wanted, Place(), "no job has that name, but another app may report it", remedy)
    message = f'no job reports the required check "{wanted.context}"{" in the merge queue" if wanted.queue else ""}'
    if meant:
        message += f': the job {meant.job_id} reports as "{meant.text}"'
    else:
        message += did_you_mean(wanted.context, {name.text for name in names})
    confidence: Confidence = "high" if wanted.from_actions and not reporting.writes_checks else "medium"
    remedy = f"give a {'`merge_group`' if wanted.queue else 'pull-request'} job that name, or change the required check"
    if confidence == "medium":
        remedy += f"; if a step or another app posts it, {_EXTERNAL}"
    place, evidence = meant.place if meant else Place(), _requires(wanted)
    if wanted.former_job and not meant:
        evidence += "; before this change, the job {} in {} reported it".format(*wanted.former_job)
    return found(_CHECK, place, wanted.subject, message, evidence=evidence, remedy=remedy, confidence=confidence)
