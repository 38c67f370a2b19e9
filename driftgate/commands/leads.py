"""Works out the links, diffs and commands of the convergence issue, while the audited tree and its hub are open."""

import os
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from driftgate.checks.carried.copies import COPY_CHECKS, unit_of
from driftgate.checks.carried.copying import diff_lines
from driftgate.commands.hub_commits import commits_lacked
from driftgate.commands.init.files import runs_ticks
from driftgate.commands.proposals import Proposal, fix_digest, offered, shown_changes
from driftgate.core.check import group_of
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import THIS_CHANGE, Finding
from driftgate.core.leads import HUB_PLACEHOLDER, Commit, Leads, Offer, SharedFile
from driftgate.core.report import Report
from driftgate.engine.audit import Audit
from driftgate.engine.policy import Options
from driftgate.engine.private import holds_secrets
from driftgate.inputs import Repo
from driftgate.project.hub_page import hub_page
from driftgate.repo.git import decode_path, origin_url
from driftgate.repo.remote import is_url, server_url, web_address
from driftgate.repo.tree import commit_tree

_MAX_COMMITS = 200  # an issue has no room for more
_MAX_SHARED_FILES = 100


def with_leads(report: Report, audit: Audit, options: Options) -> Report:
    """`report` is that of `audit`, which was made with `options`."""
    repo, page = audit.repo, _page(audit, options)
    anywhere = options._replace(hub=_hub_for_others(audit, options))
    leads = Leads(
        audit_command=anywhere.command(),
        fix_command=("driftgate", "fix", "--write", *anywhere._replace(branch=None, live=False).command()[2:]),
        file_urls=dict(_file_urls(audit, report, page)),
        commits=_commits(repo, report, page),
        shared=dict(_shared_files(repo, report)),
        offers=list(_offers(repo, report.only_introduced())),
        has_boxes=runs_ticks(repo.tree),
    )
    return report._replace(leads=leads)


def _page(audit: Audit, options: Options) -> str:
    origin, name = origin_url(audit.subject.location.git), audit.report.stamp.repo
    known = web_address(origin) if _is_remote(origin) and not options.slug else None
    return known or (f"{server_url()}/{name}" if "/" in name else "")


def _is_remote(address: str) -> bool:
    return is_url(address) and not address.lower().startswith("file:")


def _hub_for_others(audit: Audit, options: Options) -> str | None:
    """A folder on this machine is no help to the issue's reader."""
    if not options.hub or _is_remote(options.hub):
        return options.hub
    repo = audit.repo
    if repo.membership.is_hub:
        return "."
    if os.path.isdir(options.hub):
        inside = os.path.relpath(os.path.realpath(options.hub), audit.subject.location.root).replace(os.sep, "/")
        if repo.tree.is_folder(inside):
            return inside
    hub, lock = repo.membership.hub, repo.membership.lock
    if _is_remote(origin := origin_url(hub.history.git if hub and hub.history else None)):
        return origin
    if "hub" in repo.config.own:
        return None
    return lock.hub if lock and _is_remote(lock.hub) else HUB_PLACEHOLDER


def _file_urls(audit: Audit, report: Report, page: str) -> Iterator[tuple[str, str]]:
    """Not for a file that is absent or has uncommitted changes, whose lines the commit would not show."""
    tree, history = audit.subject.tree, audit.subject.history
    if not (page and history):
        return
    committed = tree if audit.subject.is_commit else commit_tree(history.git, history.commit)
    for path in {finding.path for finding in report.findings if finding.path}:
        with suppress(Unreadable):
            if path in committed.entries and (committed is tree or committed.stored(path) == tree.stored_or_none(path)):
                yield path, _file_url(page, history.commit, path)


def _file_url(page: str, commit: str, path: str) -> str:
    return f"{page}/blob/{commit}/{quote(os.fsencode(path))}"


def _commits(repo: Repo, report: Report, page: str) -> dict[str, Commit]:
    named = dict.fromkeys([report.stamp.commit or "", *(finding.broken_by for finding in report.findings)])
    ids = [commit for commit in named if commit not in ("", THIS_CHANGE)][:_MAX_COMMITS]
    if not (ids and repo.known_history):
        return {}
    log = decode_path(repo.known_history.git.run("log", "--no-walk", "--format=%H %s", *ids, "--"))
    rows = (row.partition(" ") for row in log.split("\n") if row)
    return {commit: Commit(commit, subject, page and f"{page}/commit/{commit}") for commit, _, subject in rows}


def _shared_files(repo: Repo, report: Report) -> Iterator[tuple[str, SharedFile]]:
    if repo.membership.hub is None:
        return
    findings = [f for f in report.findings if group_of(f.check) == "carried" and f.level in ("defect", "drift")]
    for finding in findings[:_MAX_SHARED_FILES]:
        with suppress(DriftgateError):  # the finding stands without it
            if shared := _shared_file(repo, finding):
                yield finding.id, shared


def _shared_file(repo: Repo, finding: Finding) -> SharedFile | None:
    hub, path = repo.hub, finding.path or ""
    copy = unit_of(repo, finding) if finding.check in COPY_CHECKS else None
    unit = copy or next((unit for unit in repo.standard.units if unit.path == path), None)
    source = unit.source if unit else next((tree.source for tree in repo.standard.trees if tree.target == path), path)
    if not path or hub.tree.resolve(source) is None:
        return None
    page = hub_page(repo)
    diff = diff_lines(repo, copy, [finding]) if copy and not holds_secrets(repo, path) else ()
    return SharedFile(
        url=_file_url(page, hub.commit, source) if page and hub.commit else "",
        lacks=commits_lacked(repo, unit) if unit and finding.check in ("carried.stale", "carried.trailing") else (),
        diff=[line for line in diff if line.startswith(("+", "-"))],
    )


def _offers(repo: Repo, report: Report) -> Iterator[Offer]:
    for proposal in offered(repo, report):
        with suppress(Unreadable):
            yield _offer(repo, proposal)


def _offer(repo: Repo, proposal: Proposal) -> Offer:
    mends = frozenset(finding.id for finding in proposal.fixed)
    diff = list(shown_changes(repo.tree, proposal))
    return Offer(proposal.name, fix_digest(repo.tree, proposal), proposal.summary, mends, diff, proposal.approved)
