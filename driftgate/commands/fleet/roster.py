"""Who is swept, and by which shard."""

import re
from typing import NamedTuple

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.hub.manifests import Hub, HubError
from driftgate.hub.registry import REGISTRY, find_member, read_registry
from driftgate.repo.git import slug_of
from driftgate.repo.remote import server_url

_NAME = regex(r"(?:[\w-]+/)?(?!\.\.?$|\.git$)[\w.-]+", re.ASCII)


class Listed(NamedTuple):
    name: str  # the registry's; safe as a folder's name
    status: str
    slug: str | None  # `owner/name` on GitHub
    url: str | None
    branch: str


class Shard(NamedTuple):
    number: int = 1  # from 1
    total: int = 1

    def share_of(self, members: list[Listed]) -> list[Listed]:
        return members[self.number - 1 :: self.total]


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise DriftgateError(f"`--shard` takes I/N with I from 1 to N, such as 2/4, not {text}")
    return Shard(int(match[1]), int(match[2]))


def roster(hub: Hub) -> list[Listed]:
    """Every entry of the registry, once, by name."""
    registry = read_registry(hub)
    if registry is None:
        raise HubError(f"the hub {hub.source} has no {REGISTRY}.json, so it has no fleet")
    names = {entry["name"].casefold(): entry["name"] for entry in reversed(registry.get("repos", ()))}
    return [_listed(hub, names[key], registry.get("owner")) for key in sorted(names)]


def _listed(hub: Hub, name: str, owner: str | None) -> Listed:
    if not is_name(name):
        raise HubError(f"the hub's {hub.manifest_path(REGISTRY)} lists {name}, which cannot be a repository's name")
    entry = find_member(hub, name).entry
    slug = slug_of(entry.get("url", "")) or (name if "/" in name else f"{owner}/{name}" if owner else None)
    url = entry.get("url") or (f"{server_url()}/{slug}" if slug else None)
    return Listed(name, entry.get("status", "cataloged"), slug, url, entry["groundTruthBranch"])
