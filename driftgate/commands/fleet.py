"""One sweep over every repository that a hub catalogs, or the join of its shards.

Members are audited in parallel. Each worker opens the hub once, and keeps what it learns of it.
"""

import glob
import json
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cache
from typing import Any, NamedTuple

from driftgate import __version__
from driftgate.commands.fleet_member import FleetMember, SweepPlan, entry_for, failed_entry
from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.engine.hubs import HubAddress, address_of, open_hub, reopen_hub
from driftgate.github.hosts import is_served, mismatch, server_mismatch
from driftgate.hub.defaults import hub_defaults
from driftgate.hub.files import read_files
from driftgate.hub.manifests import Hub, HubError
from driftgate.hub.registry import REGISTRY, find_member, read_registry
from driftgate.repo.clock import stamp_time
from driftgate.repo.clones import refuse_committed_cache
from driftgate.repo.git import origin_url, slug_of
from driftgate.repo.remote import is_url, server_url, token_in, web_address, without_credentials
from driftgate.reports.escape import markdown, markdown_code
from driftgate.reports.fleet import SCHEMA_VERSION, Data, Sweep, member_verdict
from driftgate.reports.output import refuse_detour, replace_file

Progress = Callable[[int, int], None]  # done, of how many

_NAME = regex(r"(?:[\w-]+/)?(?!\.\.?$|\.git$)[\w.-]+", re.ASCII)
_NOT_ASKED = {"status": "off", "reason": "comparing the registry with GitHub needs `--live`", "problems": []}
_hub_of_worker = cache(reopen_hub)


class Shard(NamedTuple):
    number: int = 1  # from 1
    total: int = 1

    def share_of(self, members: list[FleetMember]) -> list[FleetMember]:
        return members[self.number - 1 :: self.total]


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise DriftgateError(f"`--shard` takes I/N with I from 1 to N, such as 2/4, not {text}")
    return Shard(int(match[1]), int(match[2]))


def run_sweep(
    plan: SweepPlan, shard: Shard | None, jobs: int, folder: str, progress: Progress, hub_store: str | None = None
) -> Sweep:
    """`folder` is scratch space that must outlive the result. `hub_store` is a fuller clone to read the hub from."""
    _require_inputs(plan)
    with ExitStack() as stack:
        hub = open_hub(hub_store or plan.options.hub or ".", os.getcwd(), plan.options.hub_ref, stack)
        if hub_store:
            hub.source = plan.options.hub or "."
        read_files(hub)  # a broken hub is one error, not one for each member
        hub_defaults(hub)
        listed = _read_members(hub)
        members = (shard or Shard()).share_of([member for member in listed if member.status == "cataloged"])
        plan = plan._replace(options=plan.options._replace(hub=_known_as(hub)))
        if plan.rollout:
            plan = plan._replace(rollout=plan.rollout._replace(hub=_address_for_members(hub, plan)))
        sweep = Sweep(folder, _stamp(hub, plan), shard._asdict() if shard else None)
        if shard is None or shard.number == 1:
            owner = (read_registry(hub) or {}).get("owner")
            here = [member for member in listed if not _on_another_host(member, hub, plan)]
            sweep.registry = _compare_with_github(owner, here) if plan.options.live else _NOT_ASKED
            sweep.skipped = [{"name": m.name, "status": m.status} for m in listed if m.status != "cataloged"]
        progress(0, len(members))
        for done, entry in enumerate(_audit_all(members, address_of(hub), plan, jobs), 1):
            sweep.add(entry)
            progress(done, len(members))
    return sweep


def write_reports(sweep: Sweep, folder: str) -> None:
    """A repository that could not be audited gets a report that says so, in place of an older one."""
    for entry in sweep.entries():
        refuse_detour(folder, entry["name"])
        failure = f"**{member_verdict(entry)}**: {markdown(entry.get('error', ''))}"
        title, stamp = f"# driftgate audit of {markdown(entry['name'])}", markdown_code(sweep.stamp["time"])
        text = entry.get("markdown") or f"{title}\n\n{failure}\n\n{stamp}\n"
        replace_file(os.path.join(folder, entry["name"]), "audit.md", text)
    sweep.reports = folder


def _require_inputs(plan: SweepPlan) -> None:
    if plan.checkouts and not os.path.isdir(plan.checkouts):
        raise DriftgateError(f"{plan.checkouts}: no such folder")
    if not plan.checkouts:
        refuse_committed_cache(plan.cache)
    token = token_in("GITHUB_TOKEN")
    if not token and plan.rollout and not plan.rollout.dry_run:
        raise DriftgateError("`--converge` needs a token in GITHUB_TOKEN, or `--dry-run`")
    if not token and (plan.issues or (plan.options.live and not token_in("DRIFTGATE_ADMIN_TOKEN"))):
        raise DriftgateError(f"`{'--issues' if plan.issues else '--live'}` needs a token in GITHUB_TOKEN")


def _known_as(hub: Hub) -> str:
    """A member's issue tells its reader how to audit again, and a path on this machine would be no help."""
    origin = without_credentials(origin_url(hub.history.git)) if hub.history else ""
    return origin if is_url(origin) and not is_url(hub.source) else hub.source


def _address_for_members(hub: Hub, plan: SweepPlan) -> str:
    """Their locks will name it and its commit, and their checks must be able to fetch both."""
    address = web_address(plan.options.hub or "")
    if address is None or hub.history is None:
        raise DriftgateError("`--converge` needs a hub that members can reach: push it, or pass its URL as `--hub`")
    if plan.rollout and not plan.rollout.dry_run and not is_url(hub.source):
        git = hub.history.git
        default = "refs/remotes/origin/HEAD"
        branches = default if git.commit_of(default) and not plan.options.hub_ref else "refs/remotes/origin"
        if not git.ask("for-each-ref", "--count=1", f"--contains={hub.commit}", branches):
            raise DriftgateError(f"the hub's commit {hub.history.commit[:7]} is not on its `origin` yet: push it first")
    return address


def _stamp(hub: Hub, plan: SweepPlan) -> dict[str, object]:
    return {
        "time": stamp_time(),
        "version": __version__,
        "hub": plan.options.hub,
        "hub_commit": hub.commit,
        "options": list(plan.options._replace(hub=None, hub_ref=None).command()[2:]),
    }


def _read_members(hub: Hub) -> list[FleetMember]:
    """Every entry of the registry, once, by name."""
    registry = read_registry(hub)
    if registry is None:
        raise HubError(
            f"{hub.source} has no {REGISTRY}.yml or .json that lists members; run this in a hub, or pass --hub"
        )
    names = {entry["name"].casefold(): entry["name"] for entry in reversed(registry.get("repos", ()))}
    return [_fleet_member(hub, names[key], registry.get("owner")) for key in sorted(names)]


def _is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def _fleet_member(hub: Hub, name: str, owner: str | None) -> FleetMember:
    if not _is_name(name):
        raise HubError(f"the hub's {hub.manifest_path(REGISTRY)} lists {name}, which cannot be a repository's name")
    entry = find_member(hub, name).entry
    slug = slug_of(entry.get("url", "")) or (name if "/" in name else f"{owner}/{name}" if owner else None)
    url = entry.get("url") or (f"{server_url()}/{slug}" if slug else None)
    return FleetMember(name, entry.get("status", "cataloged"), slug, url, entry["groundTruthBranch"])


def _audit_all(members: list[FleetMember], hub: HubAddress, plan: SweepPlan, jobs: int) -> Iterator[Data]:
    """In the order in which they finish."""
    waiting = deque(members)
    while waiting:
        suspects: list[FleetMember] = []
        yield from _until_a_worker_dies(waiting, suspects, hub, plan, jobs)
        # A killed worker takes the whole pool with it, so each audit that was under way is tried again alone.
        for member in suspects:
            died: list[FleetMember] = []
            yield from _until_a_worker_dies(deque([member]), died, hub, plan, 1)
            yield from (failed_entry(member, "its audit was killed, perhaps for lack of memory") for member in died)


def _until_a_worker_dies(
    waiting: deque[FleetMember], lost: list[FleetMember], hub: HubAddress, plan: SweepPlan, jobs: int
) -> Iterator[Data]:
    running: dict[Future[Data], FleetMember] = {}
    with ProcessPoolExecutor(min(jobs, len(waiting))) as pool:
        try:
            while waiting or running:
                # Few are handed out at a time, so that results never pile up in memory.
                while waiting and len(running) <= jobs:
                    future = pool.submit(_audit_in_worker, waiting[0], hub, plan)
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    entry = future.result()
                    del running[future]
                    yield entry
        except BrokenProcessPool:
            lost += running.values()


def _audit_in_worker(member: FleetMember, address: HubAddress, plan: SweepPlan) -> Data:
    hub = _hub_of_worker(address)
    if reason := _on_another_host(member, hub, plan):
        return failed_entry(member, reason)
    return entry_for(member, hub, plan)


def _on_another_host(member: FleetMember, hub: Hub, plan: SweepPlan) -> str | None:
    """Why this sweep must not ask the API about the member, which would reach a namesake."""
    if not (plan.options.live or plan.issues or plan.rollout):
        return None
    if url := find_member(hub, member.name).entry.get("url"):
        if slug_of(url) and not is_served(url):
            cure = (
                "set GITHUB_API_URL to the right API. If the two are one host, as with an SSH alias, use its real name"
            )
            return f"{mismatch('its `url` is on', url)}: {cure}"
    elif not plan.checkouts:
        return server_mismatch()
    return None


def _compare_with_github(owner: str | None, listed: list[FleetMember]) -> Data:
    """The registry against the repositories that its owner really has."""
    from driftgate.github.live import repositories_of

    if not owner:
        return {"status": "n/a", "reason": "the registry names no `owner`", "problems": []}
    try:
        repositories, blind_spot = repositories_of(owner)
    except DriftgateError as error:
        return {"status": "unverified", "reason": str(error), "problems": []}
    problems = sorted(_registry_problems(repositories, listed), key=lambda problem: problem["name"].casefold())
    status = "fail" if problems else "unverified" if blind_spot else "pass"
    return {"status": status, "reason": blind_spot, "problems": problems}


def _registry_problems(repositories: list[Data], listed: list[FleetMember]) -> Iterator[dict[str, str]]:
    statuses = {(member.slug or "").casefold(): member.status for member in listed}
    for repository in repositories:
        status, archived = statuses.get(repository["full_name"].casefold()), repository.get("archived")
        about = {"name": repository["name"], "slug": repository["full_name"]}
        if status is None and not repository.get("fork"):
            remedy = f"add it with the status {'archived' if archived else 'backlog, or excluded with a reason'}"
            yield {**about, "message": "the registry lacks this repository", "remedy": remedy}
        elif status == "archived" and not archived:
            message = "the registry says archived, and on GitHub it is not"
            yield {**about, "message": message, "remedy": "archive it, or correct its status"}
        elif status not in (None, "archived", "excluded") and archived:
            message = f"it is archived on GitHub, and the registry says {status}"
            yield {**about, "message": message, "remedy": "set its status to archived"}


def merged(patterns: Sequence[str], folder: str) -> Sweep:
    """Refuses anything but each shard of one sweep, once: a missing one would read as a clean part of the fleet."""
    paths = [path for pattern in patterns for path in _expanded(pattern)]
    sweep = Sweep(folder, {})
    numbers: list[int] = []
    total = 0
    for path in paths:
        try:
            data = _shard_in(path)
            total, stamp = total or data["shard"]["total"], data["stamp"]
            if numbers and (total != data["shard"]["total"] or _what_was_run(stamp) != _what_was_run(sweep.stamp)):
                raise DriftgateError(f"{path}: it is of another sweep than {paths[0]}: the hub or the options differ")
            if data["shard"]["number"] in numbers:
                raise DriftgateError(f"{path}: shard {data['shard']['number']} is given twice")
            if not 1 <= data["shard"]["number"] <= total:
                raise ValueError(data["shard"])
            numbers.append(data["shard"]["number"])
            _add_shard(sweep, data)
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
            raise DriftgateError(f"{path}: it is not the JSON of `driftgate fleet --shard`") from None
    if len(numbers) < total:
        missing = next(number for number in range(1, total + 1) if number not in numbers)
        raise DriftgateError(f"shard {missing} of {total} is missing")
    return sweep


def _expanded(pattern: str) -> list[str]:
    """Neither the Action's `args` nor a Windows shell expands a pattern."""
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]


def _shard_in(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            data = json.load(file)
    except OSError as error:
        raise DriftgateError(f"{path}: {error.strerror}") from None
    if data["schema_version"] > SCHEMA_VERSION:
        raise DriftgateError(f"{path}: a later release wrote it: upgrade driftgate")
    return data


def _what_was_run(stamp: Any) -> Any:
    return {**stamp, "time": None}


def _add_shard(sweep: Sweep, data: Any) -> None:
    sweep.stamp = min(sweep.stamp or data["stamp"], data["stamp"], key=lambda stamp: stamp["time"])
    if data["shard"]["number"] == 1:
        sweep.registry, sweep.skipped = data["registry"], data["skipped"]
    for entry in data["repositories"]:
        if not _is_name(entry["name"]):
            raise ValueError(entry["name"])
        sweep.add(entry)
