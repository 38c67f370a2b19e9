"""Works out the links, diffs and commands of the convergence issue, while the audited tree and its hub are open."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from driftgate.checks.carried.copies import COPY_CHECKS, unit_of
from driftgate.checks.carried.copying import diff_lines
from driftgate.commands.hub_commits import commits_lacked, last_change, logged
from driftgate.commands.own_workflows import ticks_inputs
from driftgate.commands.proposals import Proposals, fix_digest, offered, propose, shown_changes
from driftgate.core.check import group_of
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import THIS_CHANGE, Finding
from driftgate.core.leads import HUB_PLACEHOLDER, Commit, Leads, Offer, SharedFile
from driftgate.core.report import Report
from driftgate.engine.audit import Audit, given_slug
from driftgate.engine.policy import Options
from driftgate.engine.private import holds_secrets
from driftgate.inputs import Repo
from driftgate.project.hub_page import hub_page
from driftgate.repo.git import origin_url
from driftgate.repo.history import History
from driftgate.repo.remote import is_url, server_url, web_address
from driftgate.repo.tree import Tree, commit_tree

_MAX_COMMITS = 200  # an issue has no room for more
_MAX_SHARED_FILES = 100


def with_leads(report: Report, audit: Audit, options: Options) -> Report:
    """`report` is that of `audit`, which was made with `options`."""
    repo, page = audit.repo, _page(audit, options)
    anywhere = _for_any_clone(audit, options)
    inputs = ticks_inputs(_default_tree(audit))
    lacking = _options_lacking(inputs, repo, options) if inputs else []
    inputs = None if lacking else inputs
    proposals = propose(repo, report.only_introduced(), ())
    leads = Leads(
        audit_command=anywhere.command(),
        fix_command=("driftgate", "fix", "--write", *anywhere._replace(branch=None, live=False).command()[2:]),
        file_urls=dict(_file_urls(audit, report, page)),
        commits=_commits(repo, report, page),
        shared=dict(_shared_files(repo, report)),
        offers=list(_offers(repo, proposals, inputs)),
        waiting=frozenset(finding.id for finding in proposals.waiting),
        has_boxes=inputs is not None,
        ticks_lack=lacking,
    )
    return report._replace(leads=leads)


def _default_tree(audit: Audit) -> Tree:
    """GitHub runs the workflows of an issue's events from the default branch, whichever one was audited."""
    history = audit.subject.history
    head = history.git.head() if history and audit.subject.is_commit else None
    return commit_tree(history.git, head) if history and head and head != history.commit else audit.subject.tree


def _options_lacking(inputs: Mapping[str, Any], repo: Repo, options: Options) -> list[str]:
    """Those that chose what this run found, and which the run for a tick would not have."""
    words = str(inputs.get("args", ""))
    has_hub = inputs.get("hub") or "hub" in repo.config.own
    needed = {"--hub": options.hub and not has_hub, "--extend-select": options.selection.extend}
    return [flag for flag, is_needed in needed.items() if is_needed and not re.search(rf"{flag}\b(?!-)", words)]


def _page(audit: Audit, options: Options) -> str:
    """A name that was given outranks `origin`, whose host may be an alias."""
    if slug := given_slug(options):
        return f"{server_url()}/{slug}"
    origin = origin_url(audit.subject.location.git)
    return (_is_remote(origin) and web_address(origin)) or ""


def _for_any_clone(audit: Audit, options: Options) -> Options:
    named, hub = _hub_for_others(audit, options), audit.repo.membership.hub
    if named == options.hub or (named and not _is_remote(named)):
        return options._replace(hub=named)
    # A clone of the hub starts on its default branch, which the folder may not have been on.
    history = hub.history if hub else None
    default = history and history.git.commit_of("refs/remotes/origin/HEAD")
    is_elsewhere = history and default and not History(history.git, default).descends_from(history.commit)
    ref = options.hub_ref or (history.commit if history and is_elsewhere else None)
    return options._replace(hub=named, hub_ref=ref, offline=False)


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
    return {commit.id: commit for commit in logged(repo.known_history.git, page, "--no-walk", *ids, "--")}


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
    is_behind = finding.check in ("carried.stale", "carried.trailing")
    lacks = commits_lacked(repo, copy) if copy and copy.digest and is_behind else ()
    return SharedFile(
        url=_file_url(page, hub.commit, source) if page and hub.commit else "",
        lacks=lacks,
        last_change=last_change(repo, unit) if unit and is_behind and not lacks else None,
        diff=[line for line in diff if line.startswith(("+", "-"))],
    )


def _offers(repo: Repo, proposals: Proposals, inputs: Mapping[str, Any] | None) -> Iterator[Offer]:
    for proposal in offered(repo, proposals):
        with suppress(Unreadable):
            yield Offer(
                name=proposal.name,
                digest=fix_digest(repo.tree, proposal),
                title=proposal.summary,
                mends=frozenset(finding.id for finding in proposal.fixed),
                diff=list(shown_changes(repo.tree, proposal)),
                needs_approval=proposal.approved,
                # A workflow's own token may not write workflows.
                has_box=inputs is not None and ("token" in inputs or not proposal.has_workflows),
            )
