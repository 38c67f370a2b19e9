"""The hub's own manifests. No member can repair them, so only the hub's audit reports them."""

from collections.abc import Iterator

from driftgate.core.check import Files, Level, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, found, unreadable
from driftgate.inputs import Repo

_CHECK = "registry.manifests"


@check(
    "registry.manifests",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    bad={"TODO": '"appliesTo": ["pyhton"]'},
    good={"TODO": '"appliesTo": ["python"]'},
)
def consistent(repo: Repo) -> Iterator[Finding]:
    """The hub's manifests disagree with each other.

    A name that resolves to nothing silently switches a rule off for the whole fleet. No member can repair it.

    Applies: The repository is the hub.
    """
    if not repo.membership.is_hub:
        raise NotApplicable("this repository is not the hub")
    from driftgate.hub.consistency import faults, has_manifests

    if not has_manifests(repo.tree):
        raise NotApplicable("the hub has no manifests")
    for fault in faults(repo.tree):
        if isinstance(fault, Unreadable):
            yield unreadable(_CHECK, fault)
        else:
            level: Level | None = "note" if fault.harmless else None
            yield found(_CHECK, fault.place, fault.subject, fault.message, remedy=fault.remedy, level=level)
