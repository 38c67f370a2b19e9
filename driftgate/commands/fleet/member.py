"""One member's audit, as its entry in the sweep."""

from typing import Any, NamedTuple

from driftgate.commands.fleet.clones import checkout_of, fresh_clone
from driftgate.commands.fleet.diffs import diff_of
from driftgate.commands.fleet.roster import Listed
from driftgate.core.config import Config
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Report, Suppressed
from driftgate.engine.audit import opened_audit
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.hub.manifests import Hub
from driftgate.inputs import Repo
from driftgate.repo.git import Git
from driftgate.reports import markdown
from driftgate.reports.dimensions import dimensions
from driftgate.reports.json import as_data

Entry = dict[str, Any]


class Plan(NamedTuple):
    """What every member of one sweep is put through."""

    options: Options
    checkouts: str | None
    cache: str
    issues: bool
    diffs: bool


def entry_for(member: Listed, hub: Hub, plan: Plan) -> Entry:
    """Never raises: what goes wrong with one repository is that repository's result."""
    try:
        return _audited(member, hub, plan)
    except DriftgateError as error:
        return failed(member, str(error))
    except Exception as error:
        return failed(member, f"a bug in driftgate ({error!r}); `driftgate audit` on it shows where")


def failed(member: Listed, error: str) -> Entry:
    return {"name": member.name, "slug": member.slug, "status": "failed", "error": error}


def _audited(member: Listed, hub: Hub, plan: Plan) -> Entry:
    if member.slug is None and (plan.options.live or plan.issues):
        raise DriftgateError("the registry does not say where on GitHub it is: give it a `url`, or set `owner`")
    folder = checkout_of(member, plan.checkouts) if plan.checkouts else fresh_clone(member, plan.cache)
    options = plan.options._replace(
        path=folder, repo=member.name, slug=member.slug, branch=plan.options.branch or member.branch
    )
    try:
        with opened_audit(options, hub) as (_, repo, report):
            switched_off = _switched_off(repo, report, options)
            evidence = report._replace(suppressed=[*report.suppressed, *_findings_of(repo, switched_off)])
            data = as_data(evidence)
            for finding, row in zip(report.findings if plan.diffs else (), data["findings"], strict=False):
                row["diff"] = diff_of(repo, finding)
    except DriftgateError:
        if Git(folder).ask("for-each-ref", "--count=1") == "":
            raise DriftgateError("the repository is empty") from None
        raise
    excluded = list(repo.config.own.get("exclude", ()))
    entry = {
        "name": member.name,
        "slug": member.slug,
        "status": "audited",
        "dimensions": [row._asdict() for row in dimensions(report)],
        "switched_off": switched_off,
        "excluded": excluded,
        "report": data,
        "markdown": markdown.render(report) + markdown.silenced(evidence.suppressed, switched_off, excluded),
    }
    return entry | {"issue": _kept_issue(report, member.slug)} if plan.issues and member.slug else entry


def _switched_off(repo: Repo, report: Report, options: Options) -> list[str]:
    """The checks that the hub's defaults would have run, and the member's own config does not."""
    off = [check.id for check in report.checks if check.status == "off"]
    return Config({}, repo.config.hub_defaults).enabled(options.selection, among=off)


def _findings_of(repo: Repo, check_ids: list[str]) -> list[Suppressed]:
    findings = judge(repo, check_ids).findings if check_ids else []
    return [Suppressed(finding, "ignore") for finding in findings if finding.level != "unverified"]


def _kept_issue(report: Report, slug: str) -> dict[str, str]:
    from driftgate.commands.issue.sync import sync_issue

    try:
        action, url, _ = sync_issue(report, slug)
    except DriftgateError as error:
        return {"action": "failed", "error": str(error)}
    return {"action": action, "url": url}
