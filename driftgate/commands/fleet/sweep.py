"""Runs a sweep, and writes its members' reports."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from driftgate import __version__
from driftgate.commands.fleet.member import Plan
from driftgate.commands.fleet.owner import NOT_ASKED, compare_with_github
from driftgate.commands.fleet.roster import Shard, roster
from driftgate.commands.fleet.workers import entries
from driftgate.core.errors import DriftgateError
from driftgate.engine.hubs import address_of, open_hub
from driftgate.hub.defaults import hub_defaults
from driftgate.hub.manifests import Hub
from driftgate.hub.registry import read_registry
from driftgate.hub.standard import read_files
from driftgate.repo.clock import stamp_time
from driftgate.repo.git import origin_url
from driftgate.repo.remote import is_url, token_in, without_credentials
from driftgate.reports.escape import markdown, markdown_code
from driftgate.reports.fleet import lines
from driftgate.reports.fleet.sweep import Sweep
from driftgate.reports.output import refuse_detour, replace_file

Progress = Callable[[int, int], None]  # done, of how many


def run_sweep(
    plan: Plan, shard: Shard | None, jobs: int, folder: str, progress: Progress, hub_store: str | None = None
) -> Sweep:
    """`folder` is scratch space that must outlive the result. `hub_store` is a fuller clone to read the hub from."""
    _require_inputs(plan)
    with ExitStack() as stack:
        hub = open_hub(hub_store or plan.options.hub or ".", os.getcwd(), plan.options.hub_ref, stack)
        if hub_store:
            hub.source = plan.options.hub or "."
        read_files(hub)  # a broken hub is one error, not one for each member
        hub_defaults(hub)
        listed = roster(hub)
        members = (shard or Shard()).share_of([member for member in listed if member.status == "cataloged"])
        plan = plan._replace(options=plan.options._replace(hub=_known_as(hub)))
        sweep = Sweep(folder, _stamp(hub, plan), shard._asdict() if shard else None)
        if shard is None or shard.number == 1:
            owner = (read_registry(hub) or {}).get("owner")
            sweep.registry = compare_with_github(owner, listed) if plan.options.live else NOT_ASKED
            sweep.skipped = [{"name": m.name, "status": m.status} for m in listed if m.status != "cataloged"]
        progress(0, len(members))
        for done, entry in enumerate(entries(members, address_of(hub), plan, jobs), 1):
            sweep.add(entry)
            progress(done, len(members))
    return sweep


def write_reports(sweep: Sweep, folder: str) -> None:
    """A repository that could not be audited gets a report that says so, in place of an older one."""
    for entry in sweep.entries():
        refuse_detour(folder, entry["name"])
        failure = f"**{lines.member_verdict(entry)}**: {markdown(entry.get('error', ''))}"
        title, stamp = f"# driftgate audit of {markdown(entry['name'])}", markdown_code(sweep.stamp["time"])
        text = entry.get("markdown") or f"{title}\n\n{failure}\n\n{stamp}\n"
        replace_file(os.path.join(folder, entry["name"]), "audit.md", text)


def _require_inputs(plan: Plan) -> None:
    if plan.checkouts and not os.path.isdir(plan.checkouts):
        raise DriftgateError(f"{plan.checkouts}: no such folder")
    token = token_in("GITHUB_TOKEN")
    if not token and (plan.issues or (plan.options.live and not token_in("DRIFTGATE_ADMIN_TOKEN"))):
        raise DriftgateError(f"`{'--issues' if plan.issues else '--live'}` needs a token in GITHUB_TOKEN")


def _known_as(hub: Hub) -> str:
    """A member's issue tells its reader how to audit again, and a path on this machine would be no help."""
    origin = without_credentials(origin_url(hub.history.git)) if hub.history else ""
    return origin if is_url(origin) and not is_url(hub.source) else hub.source


def _stamp(hub: Hub, plan: Plan) -> dict[str, object]:
    return {
        "time": stamp_time(),
        "version": __version__,
        "hub": plan.options.hub,
        "hub_commit": hub.commit,
        "options": list(plan.options._replace(hub=None, hub_ref=None).command()[2:]),
    }
