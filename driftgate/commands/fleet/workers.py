"""Audits members in parallel. Each worker opens the hub once, and keeps what it learns of it."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache

from driftgate.commands.fleet.member import Entry, Plan, entry_for, failed
from driftgate.commands.fleet.roster import Listed
from driftgate.engine.hubs import HubAddress, reopen_hub
from driftgate.hub.manifests import Hub


def entries(members: list[Listed], hub: HubAddress, plan: Plan, jobs: int) -> Iterator[Entry]:
    """In the order in which they finish."""
    waiting = deque(members)
    while waiting:
        suspects: list[Listed] = []
        yield from _until_a_worker_dies(waiting, suspects, hub, plan, jobs)
        # A killed worker takes the whole pool with it, so each audit that was under way is tried again alone.
        for member in suspects:
            died: list[Listed] = []
            yield from _until_a_worker_dies(deque([member]), died, hub, plan, 1)
            yield from (failed(member, "its audit was killed, perhaps for lack of memory") for member in died)


def _until_a_worker_dies(
    waiting: deque[Listed], lost: list[Listed], hub: HubAddress, plan: Plan, jobs: int
) -> Iterator[Entry]:
    running: dict[Future[Entry], Listed] = {}
    with ProcessPoolExecutor(min(jobs, len(waiting))) as pool:
        try:
            while waiting or running:
                # Few are handed out at a time, so that results never pile up in memory.
                while waiting and len(running) <= jobs:
                    future = pool.submit(_work, waiting[0], hub, plan)
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    entry = future.result()
                    del running[future]
                    yield entry
        except BrokenProcessPool:
            lost += running.values()


def _work(member: Listed, hub: HubAddress, plan: Plan) -> Entry:
    return entry_for(member, _own_hub(hub), plan)


@cache
def _own_hub(address: HubAddress) -> Hub:
    return reopen_hub(address)
