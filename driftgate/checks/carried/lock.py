"""The lock against the hub."""

from collections.abc import Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.core.check import check
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing
from driftgate.hub.defaults import defaults_for
from driftgate.hub.lock import differences
from driftgate.inputs import Repo


def _new_lock(repo: Repo, findings: list[Finding]) -> list[Finding]:
    from driftgate.checks.carried.vendor import lock_edit, with_edits

    return [with_edits(finding, lambda: [lock_edit(repo)]) for finding in findings]


@check(
    "carried.lock-behind",
    level="drift",
    reads=SHARED_FILES,
    needs=("hub",),
    fix="safe",
    repair=_new_lock,
    bad={"TODO": "The hub changed a canonical after the lock was written."},
    good={"TODO": "`driftgate lock` is run, and the lock committed."},
)
def behind(repo: Repo) -> Iterator[Finding]:
    """The lock no longer says what the hub asks for.

    Hooks and pull requests judge against the lock, so they accept outdated copies until it is refreshed.

    Applies: The repository has a `.driftgate.lock`. Hub commits that change nothing in it do not count.
    """
    lock = repo.membership.lock
    if lock is None:
        raise NotApplicable("there is no lock")
    hub = repo.hub
    changed = differences(lock.standard, repo.standard)
    if lock.defaults != defaults_for(hub, repo.member):
        changed.append("the hub's default config")
    if changed:
        message = (
            "the lock is behind the hub" if lock.commit != hub.commit else "the lock does not match the hub's commit"
        )
        evidence = f"they differ on {listing(changed)}"
        yield found(
            "carried.lock-behind", Place(LOCK_PATH), "", message, evidence=evidence, remedy="run `driftgate lock`"
        )
