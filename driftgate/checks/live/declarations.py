"""What is declared of one kind of live state, merged from every file that declares it, and where it is written."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from driftgate.checks.live import OWN_HUB
from driftgate.checks.live.settingsfile import OVERLAYS, PATH, hub_fault, settings_files
from driftgate.checks.live.values import merged
from driftgate.core.check import Files
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Place
from driftgate.formats import schema
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.globs import matches
from driftgate.formats.node import Node
from driftgate.formats.workflow import words
from driftgate.hub.manifests import manifest_file
from driftgate.hub.registry import REGISTRY
from driftgate.hub.repo_config import FOLDER
from driftgate.inputs import Repo
from driftgate.repo.live import Fields
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import Tree

DECLARING_FILES = OWN_HUB + Files(f"/{PATH}", *OVERLAYS)
REPOSITORY_FILTERS = ("include", "exclude")


class Origin(NamedTuple):
    evidence: str
    place: Place = Place()  # in this repository, so none for the hub's files


class Written(NamedTuple):
    """A section of a file, or one member of it."""

    document: Document
    node: Node
    in_hub: bool
    replaces: bool = False

    def origin(self, node: Node) -> Origin:
        if self.in_hub:
            return Origin(f"declared in the hub's {self.document.path}")
        return Origin("", self.document.place(node.entry_start))

    def read(self, section: str, shape: schema.Schema) -> Any:
        try:
            named = self.node._replace(value={section: self.node})  # so that an error names the section
            return schema.read(self.document, named, schema.map_of(shape), lambda _: None).get(section, {})
        except Unreadable as error:
            raise hub_fault(error) if self.in_hub else error from None


class Entry(NamedTuple):
    """One label, environment or the like."""

    fields: Fields
    written: tuple[Written, ...]  # each overrides those before it

    def origin(self, *keys: str | int) -> Origin:
        """Of the value at these keys, or of the nearest one above it that is written."""
        for depth in range(len(keys), 0, -1):
            for written in reversed(self.written):
                if node := written.node.get(*keys[:depth]):
                    return written.origin(node)
        return self.written[-1].origin(self.written[-1].node)


class Declared(NamedTuple):
    entries: dict[str, Entry]  # by name; a section that is no list has one, named ""
    whole_list: Origin | None  # where the list means to name every one that may exist


def open_record(required: tuple[str, ...] = (), /, **properties: schema.Schema) -> schema.Schema:
    """Other programs read these files too, so a key that is not ours is no error."""
    return {**schema.record(required, **properties), "additionalProperties": {}}


def is_lone_hub(tree: Tree) -> bool:
    """Its `repo-config/` is about itself alone."""
    return read_settings(tree).get("hub") in (".", "./") and not manifest_file(tree, REGISTRY)


def in_settings_files(repo: Repo, section: str) -> list[Written]:
    files = settings_files(repo).files
    return [Written(file.document, file.sections[section], file.in_hub) for file in files if section in file.sections]


def in_repo_config(repo: Repo, section: str) -> list[Written]:
    """A file in the folder of the member's workflow model replaces its namesake above."""
    try:
        hub = repo.hub
    except NotApplicable:
        return []
    folders = f"{FOLDER}/{repo.member.entry['workflowModel']}", FOLDER
    path = next(filter(None, (manifest_file(hub.tree, f"{folder}/{section}") for folder in folders)), None)
    if path is None:
        return []
    try:
        document = hub.tree.document(path)
        root = parse_data(document)
    except Unreadable as error:
        raise hub_fault(error) from None
    if root.value is None or root.get("rules"):  # a ruleset may have any file name
        return []
    return [Written(document, root, not (repo.membership.is_hub and is_lone_hub(repo.tree)), replaces=True)]


def _members(repo: Repo, section: Written) -> Iterator[Written]:
    """safe-settings may wrap a list as `include`, beside an `exclude` of those that it leaves alone."""
    listed = section.node.get("include") or section.node
    if not isinstance(listed.value, list) and [key for key, _ in listed.items()] != ["exclude"]:
        error = section.document.error("this must be a list", listed.start)
        raise hub_fault(error) if section.in_hub else error
    return (section._replace(node=node) for node in listed.elements() if node.value is not None and _is_for(repo, node))


def _is_for(repo: Repo, member: Node) -> bool:
    """On a member, the same two words name repositories."""
    name = repo.live.slug.partition("/")[2]
    included, excluded = (any(matches(each, name) for each in words(member.get(key))) for key in REPOSITORY_FILTERS)
    return not excluded and (included or not member.get("include"))


def declared(
    repo: Repo, sections: list[Written], name: str, shape: schema.Schema, key_of: Callable[[Fields], str] | None
) -> Declared:
    """`key_of` tells which members of a list are one thing, and is None for a section that is no list.

    Settings files merge, and a member in `repo-config/` replaces. A hub's list is the least that a repository has,
    and its own is all of it.
    """
    entries: dict[str, Entry] = {}
    for section in sections:
        for written in _members(repo, section) if key_of else [section]:
            fields = written.read(name, shape)
            key = key_of(fields) if key_of else ""
            earlier = entries[key] if key in entries and not section.replaces else Entry({}, ())
            entries[key] = Entry(merged(earlier.fields, fields), (*earlier.written, written))
    own = [section for section in sections if not section.in_hub]
    is_whole = own and not settings_files(repo).unread and not any(each.node.get("exclude") for each in sections)
    return Declared(entries, own[-1].origin(own[-1].node) if is_whole else None)


def nothing_declared(repo: Repo, what: str) -> NotApplicable:
    if repo.known_live is None and repo.tree.is_file(PATH):
        return NotApplicable(f"{PATH} is compared with GitHub only under `--live`")
    return NotApplicable(f"neither a hub nor a {PATH} that is about this repository declares {what}")
