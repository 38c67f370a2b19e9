"""One audit: opens the tree that a command is pointed at, judges it, and makes the report."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from driftgate import __version__
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding, worst_first
from driftgate.core.report import Report, Stamp, settle
from driftgate.engine.compare import Before, introduced
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options, Policy, open_policy
from driftgate.engine.selection import enabled_checks
from driftgate.inputs import Change, Repo
from driftgate.repo.branches import merge_heads
from driftgate.repo.clock import stamp_time
from driftgate.repo.disk import FolderTree, WorkingTree
from driftgate.repo.git import Git, Location, locate, repository_name
from driftgate.repo.history import History, moved_files
from driftgate.repo.tree import Tree, commit_tree

if TYPE_CHECKING:
    from driftgate.hub.manifests import Hub
    from driftgate.repo.live import LiveState, Lookups


class Subject(NamedTuple):
    """A tree, and where it came from."""

    location: Location
    tree: Tree
    history: History | None
    is_commit: bool


def open_subject(options: Options, stack: ExitStack) -> Subject:
    location = locate(options.path)
    git = Git(options.store, supply=options.supply) if options.store else location.git
    if git is None:
        if ref := options.branch or options.since:
            raise DriftgateError(f"{options.path} is not a git repository, so it has no ref {ref}")
        return Subject(location, FolderTree(location.root), None, False)
    stack.enter_context(git)
    commit = git.require_commit(options.branch) if options.branch else git.head()
    if commit is None and location.bare and git.ask("for-each-ref", "--count=1"):
        raise DriftgateError(f"{options.path}: HEAD names a branch that does not exist, so choose one with `--branch`")
    is_commit = bool(options.branch) or location.bare
    tree = commit_tree(git, commit) if is_commit else WorkingTree(git)
    return Subject(location, tree, History(git, commit) if commit else None, is_commit)


def open_repo(subject: Subject, options: Options, stack: ExitStack, lookups: "Lookups | None" = None) -> Repo:
    """The tree under its policy, with no base and no live state."""
    policy = open_policy(subject.location, subject.tree, subject.history, options, stack)
    return Repo(subject.tree, policy.config, policy.membership, history=subject.history, lookups=lookups)


def lookups_for(slug: Callable[[], str]) -> "Lookups":
    from driftgate.github.dockerhub import read_descriptions
    from driftgate.github.live import read_conclusions
    from driftgate.repo.live import Lookups

    return Lookups(lambda commit: read_conclusions(slug(), commit), read_descriptions)


def repository_slug(location: Location, options: Options) -> str:
    """`owner/name` on GitHub: from `--repo owner/name`, the runner's variable, or `origin`."""
    from driftgate.github.hosts import origin_slug

    if slug := given_slug(options) or origin_slug(location.git):
        return slug
    raise DriftgateError(
        "cannot tell which GitHub repository this is: set GITHUB_REPOSITORY, or pass `--repo OWNER/NAME`"
    )


def given_slug(options: Options) -> str | None:
    names = options.slug, options.repo, os.environ.get("GITHUB_REPOSITORY")
    return next((name for name in names if name and "/" in name), None)


class Audit(NamedTuple):
    subject: Subject
    repo: Repo
    report: Report


def run_audit(options: Options) -> Report:
    """With `since`, the report is still whole, and `introduced` lists what is new."""
    with opened_audit(options) as audit:
        return audit.report


@contextmanager
def opened_audit(options: Options, hub: "Hub | None" = None) -> Iterator[Audit]:
    """For callers that go on to read the tree or the hub. A `hub` that is already open outranks every other."""
    with ExitStack() as stack:
        subject = open_subject(options, stack)
        base = _base(subject, options.since) if options.since else None
        base_tree = commit_tree(base.git, base.commit) if base else None
        policy = open_policy(subject.location, subject.tree, subject.history, options, stack, base=base_tree, hub=hub)
        live = _read_live(subject.location, options) if options.live else None
        repo = Repo(
            subject.tree,
            policy.config,
            policy.membership,
            history=subject.history,
            live=live,
            lookups=lookups_for(lambda: live.slug) if live else None,
            change=Change(base_tree),
            verbose=options.verbose,
        )
        judgment = judge(repo, enabled_checks(repo, options.selection))
        checks, findings, suppressed, let_pass, *_ = judgment
        stamp = _stamp(subject, policy, options)
        report = Report(stamp, checks, findings, suppressed, options.command(), options.narrowed, let_pass=let_pass)
        if base and base_tree is not None:
            new = introduced(
                judgment,
                lambda: Before(
                    policy.earlier(base_tree, base, live=live), moved_files(base.git, base_tree, subject.tree)
                ),
            )
            report = _with_introduced(report, new)
        yield Audit(subject, repo, report)


def _with_introduced(report: Report, new: list[Finding]) -> Report:
    """The baseline does not accept what a change has made worse, or what only looks like text that has moved."""
    ids = {finding.id for finding in new}
    findings = worst_first({finding.id: finding for finding in (*report.findings, *new)}.values())
    suppressed = [entry for entry in report.suppressed if entry.finding.id not in ids]
    checks = settle(report.checks, findings)
    return report._replace(checks=checks, findings=findings, suppressed=suppressed, introduced=new)


def _base(subject: Subject, since: str) -> History:
    """Where the audited commit parted from `since`, so that later commits there are not held against it."""
    if subject.history is None:
        raise DriftgateError(f"the ref {since} does not resolve to a commit in this repository")
    git = subject.history.git
    commit = git.require_commit(since)
    merging = [] if subject.is_commit else merge_heads(git)
    return History(git, git.ask("merge-base", commit, subject.history.commit, *merging) or commit)


def _read_live(location: Location, options: Options) -> "LiveState":
    if options.offline:
        raise DriftgateError("`--live` needs the network, so it cannot be used with `--offline`")
    from driftgate.github.live import read_live

    return read_live(repository_slug(location, options))


def _stamp(subject: Subject, policy: Policy, options: Options) -> Stamp:
    git = subject.location.git
    ref = options.branch or (git.ask("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD" if git else None)
    hub, lock = policy.membership.hub, policy.membership.lock
    name = repository_name(subject.location)
    return Stamp(
        time=stamp_time(),
        version=__version__,
        repo=options.slug or (name if "/" in name else options.repo or os.environ.get("GITHUB_REPOSITORY") or name),
        ref=ref,
        commit=subject.history.commit if subject.history else None,
        hub_commit=hub.commit if hub else lock.commit if lock else None,
    )
