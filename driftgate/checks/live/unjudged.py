"""What `.github/settings.yml` declares that no check compares."""

from collections.abc import Iterator

from driftgate.checks.live.catalog import RESOURCES
from driftgate.checks.live.declarations import REPOSITORY_FILTERS
from driftgate.checks.live.settingsfile import settings_files
from driftgate.formats.node import Node
from driftgate.inputs import Repo

_BY_SECTION = {resource.section: resource for resource in RESOURCES}


def unjudged(repo: Repo) -> list[str]:
    """Sections such as `teams`, and keys such as `variables.value`. The keys of `repository` are not among them."""
    files, unread = settings_files(repo)
    names = (name for file in files for key, node in file.sections.items() for name in _in_section(key, node))
    return [*dict.fromkeys(names), *unread]


def _in_section(section: str, node: Node) -> Iterator[str]:
    if resource := _BY_SECTION.get(section):
        known = *resource.shape["properties"], *REPOSITORY_FILTERS
        for member in (node.get("include") or node).elements() if resource.names else [node]:
            yield from (f"{section}.{key}" for key, _ in member.items() if key not in known)
    elif section not in ("repository", "rulesets"):
        yield section
