"""Which files in the format of the Settings app and safe-settings speak for this repository."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.errors import Unavailable, Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.globs import matches
from driftgate.formats.node import Node
from driftgate.formats.workflow import words
from driftgate.formats.yamlfile import parse_yaml
from driftgate.hub.manifests import Hub
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

PATH = ".github/settings.yml"
OVERLAYS = ("/.github/suborgs/", "/.github/repos/")
_SELECTORS = ("suborgrepos", "suborgteams", "suborgproperties")
# Other programs use this file name too.
_TYPICAL = {"_extends", "repository", "labels", "branches", "environments", "rulesets", "teams", "collaborators"}
_TYPICAL |= {"milestones", "variables", "custom_properties", "actions"}


class SettingsFile(NamedTuple):
    document: Document
    sections: dict[str, Node]
    in_hub: bool


class SettingsFiles(NamedTuple):
    files: list[SettingsFile]  # each overrides those before it
    unread: list[str]  # what else they stand on, which this run cannot see


@memoized
def settings_files(repo: Repo) -> SettingsFiles:
    """They count only under `--live`, so that having one does not make every other audit incomplete."""
    result = SettingsFiles([], [])
    if repo.known_live is None:
        return result
    name, hub = repo.live.slug.partition("/")[2], repo.membership.hub
    own = None if _is_admin(repo.tree, name) else _read(repo.tree, PATH, in_hub=False)
    if own and not _TYPICAL.isdisjoint(own.sections):
        if base := own.sections.pop("_extends", None):
            _add_base(result, hub, base.text)
        result.files.append(own)
    if hub and not repo.membership.is_hub and _is_admin(hub.tree, _name_of(hub)):
        _add_overlays(result, hub, name)
    return result


def _is_admin(tree: Tree, name: str) -> bool:
    """The files of safe-settings' own repository are about the others."""
    return name.lower() == "admin" or any(tree.is_folder(folder.strip("/")) for folder in OVERLAYS)


def _name_of(hub: Hub) -> str:
    return re.split(r"[/\\:]", hub.source.rstrip("/\\"))[-1].removesuffix(".git")


def _read(tree: Tree, path: str, *, in_hub: bool) -> SettingsFile | None:
    if not tree.is_file(path):
        return None
    try:
        document = tree.document(path)
        sections = {key: node for key, node in parse_yaml(document).items() if node.value is not None}
    except Unreadable as error:
        raise hub_fault(error) if in_hub else error from None
    return SettingsFile(document, sections, in_hub)


def hub_fault(error: Unreadable) -> Unavailable:
    return Unavailable(f"the hub's {error}", "repair that file in the hub")


def _add_base(result: SettingsFiles, hub: Hub | None, extends: str) -> None:
    """`_extends` is `[OWNER/]NAME[:PATH]`, and can be followed where that repository is the hub."""
    slug, _, path = extends.partition(":")
    is_hub = hub is not None and _name_of(hub).lower() == posixpath.basename(slug).lower()
    base = _read(hub.tree, path or PATH, in_hub=True) if hub and is_hub else None
    if base:
        result.files.append(base)
    if further := base.sections.pop("_extends", None) if base else None:
        result.unread.append(f"what it inherits from {further.text}")
    elif not base:
        result.unread.append(f"what it inherits from {extends}")


def _add_overlays(result: SettingsFiles, hub: Hub, name: str) -> None:
    """The organization's file, then those of the groups that the repository is in, then its own."""
    if whole := _read(hub.tree, PATH, in_hub=True):
        if whole.sections.pop("rulesets", None):
            result.unread.append("the organization's rulesets")
        result.files.append(whole)
    for _, group in _files_in(hub, OVERLAYS[0]):
        patterns, *others = (group.sections.pop(key, None) for key in _SELECTORS)
        if any(matches(pattern, name) for pattern in words(patterns)):
            result.files.append(group)
        elif any(others):
            result.unread.append(f"whether the hub's {group.document.path} selects this repository")
    result.files.extend(file for stem, file in _files_in(hub, OVERLAYS[1]) if stem.lower() == name.lower())


def _files_in(hub: Hub, folder: str) -> Iterator[tuple[str, SettingsFile]]:
    for path, name in sorted(hub.tree.files_under(folder.strip("/"))):
        stem, suffix = posixpath.splitext(name)
        if suffix in (".yml", ".yaml") and (file := _read(hub.tree, path, in_hub=True)):
            yield stem, file
