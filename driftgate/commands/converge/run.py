"""One run of `converge`: audits the base branch as GitHub has it, and keeps a pull request for each class of drift."""

from collections.abc import Collection
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.commands.converge.mirror import branch_tips, open_mirror
from driftgate.commands.converge.proposals import Proposals, propose
from driftgate.commands.converge.pull_keeper import Job, Outcome, PullKeeper, branch_prefix
from driftgate.commands.converge.pull_text import Proposal
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Report
from driftgate.engine.audit import opened_audit, repository_slug
from driftgate.engine.policy import Options
from driftgate.fix.summary import patch_lines
from driftgate.github.client import ApiError, Client, require_slug
from driftgate.github.pulls import Pulls, advice
from driftgate.repo.clones import BRANCHES
from driftgate.repo.git import locate, origin_url, slug_of
from driftgate.repo.remote import token_in


class Converged(NamedTuple):
    report: Report  # of the base branch
    proposals: Proposals
    outcomes: list[Outcome]
    patches: dict[str, list[str]]  # by class, in a dry run


def converge(options: Options, approvals: Collection[str], *, dry_run: bool) -> Converged:
    """`options.branch` is the base. The checkout at `options.path` only says which repository is meant."""
    token = token_in("GITHUB_TOKEN")
    if not (token or dry_run):
        raise DriftgateError(
            "set GITHUB_TOKEN to a token that may write contents and pull requests, or pass `--dry-run`"
        )
    pulls = _connect(_slug(options), token, dry_run)
    with ExitStack() as stack:
        git = open_mirror(pulls.slug, token, stack)
        tips = branch_tips(git)
        base = options.branch or ("develop" if "develop" in tips else pulls.repository["default_branch"])
        if base not in tips:
            raise DriftgateError(f"{pulls.slug} has no branch {base} on GitHub")
        aimed = options._replace(branch=BRANCHES + base, store=git.folder, slug=pulls.slug)
        _, repo, report = stack.enter_context(opened_audit(aimed))
        command = options._replace(branch=base).command()
        report = report._replace(stamp=report.stamp._replace(ref=base), command=command)
        proposals = propose(repo, report, approvals)
        job = Job(pulls, git, tips, base, repo, report, proposals.waiting, dry_run)
        ready = {proposal.name: proposal for proposal in proposals.ready}
        outcomes = [_keep(job, name, ready.get(name)) for name in sorted({*ready, *_earlier_classes(tips, base)})]
        patches = {name: list(patch_lines(repo.tree, ready[name].changes)) for name in ready if dry_run}
    return Converged(report, proposals, [outcome for outcome in outcomes if outcome], patches)


def _slug(options: Options) -> str:
    location = locate(options.path)
    slug, origin = repository_slug(location, options), slug_of(origin_url(location.git))
    require_slug(slug)
    if origin and slug != options.repo and origin.casefold() != slug.casefold():
        raise DriftgateError(
            f"the checkout is of {origin}, but GITHUB_REPOSITORY is {slug}: pass `--repo OWNER/NAME` to say which"
        )
    return slug


def _connect(slug: str, token: str, dry_run: bool) -> Pulls:
    try:
        pulls = Pulls(Client(token), slug)
    except ApiError as error:
        raise DriftgateError(f"cannot converge {slug}: {advice(error)}") from None
    if pulls.repository.get("archived") and not dry_run:
        raise DriftgateError(f"{slug} is archived, so it takes no pull requests")
    return pulls


def _earlier_classes(tips: Collection[str], base: str) -> list[str]:
    prefix = branch_prefix(base)
    names = (branch.removeprefix(prefix) for branch in tips if branch.startswith(prefix))
    return [name for name in names if "/" not in name]  # the others belong to a base with a longer name


def _keep(job: Job, name: str, proposal: Proposal | None) -> Outcome | None:
    keeper = None
    try:
        keeper = PullKeeper(job, name)
        return keeper.offer(proposal) if proposal else keeper.withdraw()
    except ApiError as error:
        reason = advice(error, workflows=proposal is not None and proposal.has_workflows)
    except DriftgateError as error:
        reason = str(error)
    return Outcome(name, "failed", keeper.pull["html_url"] if keeper and keeper.pull else "", reason)
