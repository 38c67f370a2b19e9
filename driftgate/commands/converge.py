"""One run of `converge`: audits the base branch as GitHub has it, and keeps a pull request for each class of drift.

Branches are read in a scratch copy of the repository, and written through the API.
"""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from driftgate.commands.proposals import Proposals, propose
from driftgate.commands.pull_branches import classes_with_branches
from driftgate.commands.pull_keeper import Job, PullOutcome, keep
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Report
from driftgate.engine.audit import opened_audit, repository_slug
from driftgate.engine.policy import Options
from driftgate.fix.summary import patch_lines
from driftgate.github.client import ApiError, Client, require_slug
from driftgate.github.hosts import server_mismatch
from driftgate.github.pulls import Pulls, advice
from driftgate.hub.manifests import Hub
from driftgate.repo.clones import BRANCHES, scratch_clone
from driftgate.repo.git import Git, GitError, decode_path, locate, origin_url, slug_of
from driftgate.repo.remote import token_in


class Converged(NamedTuple):
    report: Report  # of the base branch
    proposals: Proposals
    outcomes: list[PullOutcome]
    patches: dict[str, list[str]]  # by class, in a dry run


def converge(options: Options, approvals: Collection[str], *, dry_run: bool) -> Converged:
    """`options.branch` is the base. The checkout at `options.path` only says which repository is meant."""
    with opened_base(options, _slug(options), dry_run=dry_run) as job:
        proposals = propose(job.repo, job.report, approvals)
        job = job._replace(waiting=proposals.waiting)
        ready = {proposal.name: proposal for proposal in proposals.ready}
        names = sorted({*ready, *classes_with_branches(job.tips, job.base)})
        outcomes = [keep(job, name, ready.get(name)) for name in names]
        patches = {name: list(patch_lines(job.repo.tree, ready[name].changes)) for name in ready if dry_run}
    return Converged(job.report, proposals, [outcome for outcome in outcomes if outcome], patches)


@contextmanager
def opened_base(
    options: Options, slug: str, *, dry_run: bool, hub: Hub | None = None, default_branch: str = ""
) -> Iterator[Job]:
    """The base branch as GitHub has it, audited."""
    token = token_in("GITHUB_TOKEN")
    if not (token or dry_run):
        raise DriftgateError(
            "set GITHUB_TOKEN to a token that may write contents and pull requests, or pass `--dry-run`"
        )
    if reason := server_mismatch():
        raise DriftgateError(reason)
    pulls = _connect(slug, token, dry_run)
    with ExitStack() as stack:
        git = _fetched_copy(pulls.slug, token, stack)
        tips = _branch_tips(git)
        usual = "develop" if "develop" in tips else default_branch or pulls.repository["default_branch"]
        base = options.branch or usual
        if base not in tips:
            raise DriftgateError(f"{pulls.slug} has no branch {base} on GitHub")
        aimed = options._replace(branch=BRANCHES + base, store=git.folder, slug=pulls.slug)
        _, repo, report = stack.enter_context(opened_audit(aimed, hub))
        command = options._replace(branch=base).command()
        report = report._replace(stamp=report.stamp._replace(ref=base), command=command)
        yield Job(pulls, git, tips, base, repo, report, dry_run)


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


def _fetched_copy(slug: str, token: str, stack: ExitStack) -> Git:
    try:
        git = scratch_clone(slug, token, stack, content=True)
    except GitError as error:
        cure = "check the connection, and that the token can read the contents"
        raise DriftgateError(f"{slug} cannot be fetched: {error} ({cure})") from None
    return git


def _branch_tips(git: Git) -> dict[str, str]:
    listing = decode_path(git.run("for-each-ref", "--format=%(objectname) %(refname)", BRANCHES))
    rows = (line.partition(" ") for line in listing.split("\n") if line)
    return {ref.removeprefix(BRANCHES): commit for commit, _, ref in rows}
