"""Reads `.driftgate.yml`."""

from driftgate.core.config import CONFIG_PATHS, Settings
from driftgate.core.index import OPTIONS
from driftgate.formats import schema
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.flat_yaml import parse_flat
from driftgate.formats.schema import described
from driftgate.repo.tree import Tree

FORMAT_VERSION = 1
_SELECTORS = schema.list_of({"type": "string", "format": "check-selector"})
_KEYS = {
    "version": described("The format of this file.", schema.WHOLE_NUMBER),
    "hub": described("The standards repository: a URL, a path from the root, or `.`.", schema.TEXT),
    "hub-ref": described("The hub's branch, tag or commit. Default: its tip.", schema.TEXT),
    "repo": described(
        "This repository's name in the hub's registry. Default: from `origin`, else the folder's name.", schema.TEXT
    ),
    "select": described("Run exactly these checks or groups.", _SELECTORS),
    "extend-select": described("Run these checks or groups as well.", _SELECTORS),
    "ignore": described("Leave out these checks or groups.", _SELECTORS),
    "exclude": described("Paths that no check reports on, in gitignore syntax.", schema.TEXTS),
    "per-file-ignores": described("Checks to silence, by gitignore pattern.", schema.map_of(_SELECTORS)),
    "converge": described(
        "Options of the pull requests that `driftgate converge` opens.",
        schema.record(
            reviewers=described("Logins to ask for a review.", schema.TEXTS),
            teams=described("Slugs of teams to ask for a review.", schema.TEXTS),
        ),
    ),
}
SCHEMA = schema.record(**_KEYS, **OPTIONS)


def config_path(tree: Tree) -> str | None:
    """A folder in its place counts, so that reading it fails and the defaults do not stand in."""
    return next((path for path in CONFIG_PATHS if path in tree.entries or tree.files_under(path)), None)


def read_settings(tree: Tree) -> Settings:
    path = config_path(tree)
    return parse_settings(tree.document(path)) if path else {}


def parse_settings(document: Document) -> Settings:
    root = parse_flat(document.text) or parse_data(document)
    if root.value is None:
        return {}
    if version := root.get("version"):
        schema.check_format_version(document, version.value, FORMAT_VERSION, version.start)
    settings: Settings = schema.read(document, root, SCHEMA)
    return settings
