"""What the convergence issue says beyond the findings: where to read on, and which fixes driftgate can make."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

HUB_PLACEHOLDER = "HUB"  # in a command, for a hub that has no address


class Commit(NamedTuple):
    id: str
    subject: str
    url: str


class SharedFile(NamedTuple):
    url: str  # of the hub's copy
    lacks: Sequence[Commit]  # of the hub, newest first; there may be earlier ones
    last_change: Commit | None  # of the hub's copy, where it is not known what this one lacks
    diff: Sequence[str]


class Offer(NamedTuple):
    """A pull request that driftgate can open."""

    name: str  # its class of fixes
    digest: str  # of what it changes
    title: str
    mends: frozenset[str]  # the ids of findings
    diff: Sequence[str]
    needs_approval: bool
    has_box: bool  # a tick would open it


class Leads(NamedTuple):
    audit_command: Sequence[str] = ()  # for any clone of the repository
    fix_command: Sequence[str] = ()
    file_urls: Mapping[str, str] = {}  # by path, at the audited commit
    commits: Mapping[str, Commit] = {}  # by id
    shared: Mapping[str, SharedFile] = {}  # by the finding's id
    offers: Sequence[Offer] = ()
    waiting: frozenset[str] = frozenset()  # the ids of all findings whose fix needs approval, with an offer or not
    has_boxes: bool = False  # a workflow answers a tick
    ticks_lack: Sequence[str] = ()  # the options without which that workflow would not see these findings
