"""The config that a hub gives its members."""

from functools import cache
from pathlib import Path
from typing import Any

from driftgate.core.check import CHECKS, any_covers
from driftgate.core.config import Settings
from driftgate.formats.data import load_data
from driftgate.formats.document import Document
from driftgate.hub.manifests import Hub
from driftgate.hub.registry import Member
from driftgate.hub.types import cross_cutting, listed_ids, listings


@cache
def covered_checks() -> dict[str, dict[str, Any]]:
    """By id, the definitions whose `covered-by` names the built-in checks that decide them."""
    file = Path(__file__).with_name("covered.yml")
    return {entry["id"]: entry for entry in load_data(Document(file.name, file.read_bytes()))}


def hub_defaults(hub: Hub) -> Settings:
    """What the hub states, with the house style that its cross-cutting checks imply.

    The hub's own `select` and `ignore` have the last word. Defaults go to all, so only `appliesTo: "*"` counts.
    """
    stated = hub.config()
    listed = [check.id for kind in cross_cutting(hub).values() if "*" in kind.applies_to for check in kind.checks]
    if not listed or "select" in stated:
        return stated
    selectors = [selector for name in listed for selector in covered_checks().get(name, {}).get("covered-by", ())]
    asked = [check.id for check in CHECKS.values() if check.house_style and any_covers(selectors, check.id)]
    kept = sorted(check_id for check_id in asked if not any_covers(stated.get("ignore", ()), check_id))
    if not kept:
        return stated
    return {**stated, "extend-select": list(dict.fromkeys([*stated.get("extend-select", ()), *kept]))}


def defaults_for(hub: Hub, member: Member) -> Settings:
    """The hub's defaults without the checks that are for other members, since a lock records no types."""
    defaults = hub_defaults(hub)
    if "checks" not in defaults:
        return defaults
    applicable = {listing.check.id for listing in listings(hub, member) if not listing.inapplicable}
    others = sorted(listed_ids(hub) - applicable)
    kept = [entry for entry in defaults["checks"] if not (isinstance(entry, dict) and entry.get("id") in others)]
    return {**defaults, "checks": kept}
