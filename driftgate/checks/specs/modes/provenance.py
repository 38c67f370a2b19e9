"""The block that lets a later reader tell whether a report is still fresh."""

from collections.abc import Iterable

from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.report import Facts
from driftgate.core.errors import Unreadable
from driftgate.formats.data import dig, load_data
from driftgate.project.versions import Spot, read_spot
from driftgate.repo.tree import Tree

_PLUGIN = Spot(".claude-plugin/plugin.json", "version")


def provenance(opened: Opened, checks: Iterable[str]) -> Facts:
    return [
        ("LiveSpec version", livespec_version(opened.repo.tree) or "unknown"),
        ("Report generated", f"{opened.now:%Y-%m-%d %H:%M} UTC"),
        ("Checks performed", ", ".join(checks)),
        ("Project path", opened.root),
        ("Git HEAD", opened.commit[:7] if opened.commit else "not a git repo"),
    ]


def livespec_version(tree: Tree) -> str | None:
    """Another plugin's manifest versions that plugin, so its name is checked."""
    for spot in Spot(".livespec-version"), _PLUGIN, Spot("project.yaml", "livespec.version"):
        try:
            if spot == _PLUGIN and dig(load_data(tree.document(spot.file)), "name") != "livespec":
                continue
            if values := read_spot(tree, spot):
                return values[0].text.partition("\n")[0]
        except Unreadable:
            continue
    return None
