"""One member's entry in a sweep: its clone, its audit, and the diff that would mend each finding."""

import os
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.checks.carried.copies import COPY_CHECKS, unit_of
from driftgate.checks.carried.copying import diff_lines
from driftgate.commands.fleet_tables import pinned_versions, shared_files
from driftgate.commands.leads import with_leads
from driftgate.commands.rollout import Rollout, open_rollout, roll_out
from driftgate.core.config import Config
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import Finding, short_digest
from driftgate.core.report import Report, Suppressed
from driftgate.engine.audit import opened_audit
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.hub.manifests import Hub
from driftgate.inputs import Repo
from driftgate.repo.clones import cached_clone
from driftgate.repo.git import Git, GitError
from driftgate.repo.remote import token_in, web_address, without_credentials
from driftgate.reports import markdown
from driftgate.reports.dimensions import dimensions
from driftgate.reports.fleet import Data
from driftgate.reports.json import as_data
from driftgate.reports.output import make_repository_folder

_MAX_DIFF_LINES = 200
_MAX_LINE_LENGTH = 500


class FleetMember(NamedTuple):
    name: str  # the registry's; safe as a folder's name
    status: str
    slug: str | None  # `owner/name` on GitHub
    url: str | None
    branch: str

    @property
    def identity(self) -> dict[str, object]:
        """The keys that every entry has."""
        return {"name": self.name, "slug": self.slug, "url": web_address(self.url or "")}


class SweepPlan(NamedTuple):
    """What every member of one sweep is put through."""

    options: Options
    checkouts: str | None
    cache: str
    issues: bool
    diffs: bool
    rollout: Rollout | None = None


def entry_for(member: FleetMember, hub: Hub, plan: SweepPlan) -> Data:
    """Never raises: what goes wrong with one repository is that repository's result."""
    try:
        with ExitStack() as stack:
            return _audited(member, hub, plan, stack)
    except DriftgateError as error:
        return failed_entry(member, str(error))
    except Exception as error:
        return failed_entry(member, f"a bug in driftgate ({error!r}); `driftgate audit` on it shows where")


def failed_entry(member: FleetMember, error: str) -> Data:
    return {**member.identity, "status": "failed", "error": error}


def _audited(member: FleetMember, hub: Hub, plan: SweepPlan, stack: ExitStack) -> Data:
    if member.slug is None and (plan.options.live or plan.issues or plan.rollout):
        raise DriftgateError("the registry does not say where on GitHub it is: give it a `url`, or set `owner`")
    folder = _checkout_of(member, plan.checkouts) if plan.checkouts else _fresh_clone(member, plan.cache, stack)
    options = plan.options._replace(
        path=folder, repo=member.name, slug=member.slug, branch=plan.options.branch or member.branch
    )
    try:
        with opened_audit(options, hub) as audit:
            repo, report = audit.repo, with_leads(audit.report, audit, options) if plan.issues else audit.report
            switched_off = _switched_off(repo, report, options)
            evidence = report._replace(suppressed=[*report.suppressed, *_findings_of(repo, switched_off)])
            data = as_data(evidence)
            for finding, row in zip(report.findings if plan.diffs else (), data["findings"], strict=False):
                row["diff"] = _diff_of(repo, finding)
            tables = (
                {"shared_files": shared_files(repo, evidence), "versions": pinned_versions(repo)} if plan.diffs else {}
            )
    except DriftgateError:
        if Git(folder).ask("for-each-ref", "--count=1") == "":
            raise DriftgateError("the repository is empty") from None
        raise
    for finding, row in zip(report.findings, data["findings"], strict=True):
        row["broken_by"] = finding.broken_by
    excluded = list(repo.config.own.get("exclude", ()))
    entry: dict[str, object] = {
        **member.identity,
        "status": "audited",
        "dimensions": [row._asdict() for row in dimensions(report)],
        "switched_off": switched_off,
        "excluded": excluded,
        **tables,
        "report": data,
        "markdown": markdown.render(report) + markdown.silenced(evidence.suppressed, switched_off, excluded),
    }
    if plan.issues and member.slug and not plan.rollout and any(finding.blocking for finding in report.findings):
        entry["open_rollout"] = open_rollout(member.slug)
    if plan.rollout:
        base = options._replace(branch=plan.options.branch, live=False)
        entry["pull_request"] = roll_out(base, hub, plan.rollout, member.branch)
    return entry | {"issue": _kept_issue(report, member.slug)} if plan.issues and member.slug else entry


def _switched_off(repo: Repo, report: Report, options: Options) -> list[str]:
    """The checks that the hub's defaults would have run, and the member's own config does not."""
    off = [check.id for check in report.checks if check.status == "off"]
    return Config({}, repo.config.hub_defaults).enabled(options.selection, among=off)


def _findings_of(repo: Repo, check_ids: list[str]) -> list[Suppressed]:
    findings = judge(repo, check_ids).findings if check_ids else []
    return [Suppressed(finding, "ignore") for finding in findings if finding.level != "unverified"]


def _kept_issue(report: Report, slug: str) -> dict[str, str]:
    from driftgate.commands.issue import sync_issue

    try:
        action, url, _ = sync_issue(report, slug)
    except DriftgateError as error:
        return {"action": "failed", "error": str(error)}
    return {"action": action, "url": url}


def _checkout_of(member: FleetMember, checkouts: str) -> str:
    for name in member.name, member.name + ".git":
        folder = os.path.join(checkouts, name)
        # Without this test, git would answer for a repository that the folder happens to lie in.
        if any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", "objects/info", "packed-refs", "refs")):
            return folder
    raise DriftgateError(f"the checkouts folder has no clone named {member.name}")


def _fresh_clone(member: FleetMember, cache: str, stack: ExitStack) -> str:
    """A fetch that fails is an error, so a copy from an earlier sweep is never audited in its place."""
    if member.url is None:
        raise DriftgateError("the registry gives it no `url`, and has no `owner`")
    shown = without_credentials(member.url)
    folder = os.path.join(cache, f"{member.name.rpartition('/')[2]}-{short_digest(shown, 8)}.git")
    make_repository_folder(folder)
    try:
        return cached_clone(member.url, folder, token_in("GITHUB_TOKEN"), stack).folder
    except GitError as error:
        cause = "it may be gone, or private to this token"
        raise DriftgateError(f"{shown} cannot be fetched ({cause}): {error}") from None


def _diff_of(repo: Repo, finding: Finding) -> str:
    """The change that would mend it, as a unified diff. Empty where there is nothing to show."""
    try:
        lines = _diff_against_hub(repo, finding) if finding.check in COPY_CHECKS else _diff_of_edits(repo, finding)
    except Unreadable:
        return ""
    shown = [line[:_MAX_LINE_LENGTH] for line in lines[:_MAX_DIFF_LINES]]
    return "\n".join(shown + [f"... {len(lines) - _MAX_DIFF_LINES} more lines"] * (len(lines) > _MAX_DIFF_LINES))


def _diff_of_edits(repo: Repo, finding: Finding) -> list[str]:
    lines = []
    for edit in finding.edits:
        old = repo.tree.document(edit.path).lines[edit.start_line - 1 : edit.end_line]
        lines.append(f"@@ -{edit.start_line},{len(old)} +{edit.start_line},{len(edit.replacement)} @@")
        lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in edit.replacement)]
    return lines


def _diff_against_hub(repo: Repo, finding: Finding) -> list[str]:
    unit = unit_of(repo, finding)
    return diff_lines(repo, unit, [finding]) if unit else []
