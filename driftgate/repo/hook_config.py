"""Where pre-commit and prek keep their list of hooks, and what that list says."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.core.lazy import regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.repo.tree import Tree

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"  # the only one that pre-commit finds without `--config`
# prek reads the first of these, and failing that the first manifest with one of its tables.
HOOK_CONFIGS = ("prek.toml", PRE_COMMIT_CONFIG, ".pre-commit-config.yml")
_TABLES = {
    "pyproject.toml": (("tool", "prek"),),
    "Cargo.toml": (("package", "metadata", "prek"), ("workspace", "metadata", "prek")),
}
MAY_LIST_HOOKS = (*HOOK_CONFIGS, *_TABLES)
_PREK_KEY = regex(r"""\.[ "']*prek\b|\bprek["' ]*(?:\.|= *\{[^}]*\brepos\b)""")


class HookConfig(NamedTuple):
    document: Document
    table: tuple[str, ...] = ()  # the keys that lead to it in a manifest

    def get(self, *keys: str | int) -> Any:
        return dig(load_data(self.document), *self.table, *keys)

    def hooks(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each entry of `repos` with each of its hooks. Anything of another shape is left out."""
        for entry in _tables_in(self.get("repos")):
            for hook in _tables_in(entry.get("hooks")):
                yield entry, hook


def hook_config(document: Document) -> HookConfig | None:
    """None for a manifest that has no table of prek's. A file of any other name is a config as a whole."""
    tables = _TABLES.get(posixpath.basename(document.path))
    if tables is None:
        return HookConfig(document)
    configs = (HookConfig(document, table) for table in tables if _PREK_KEY.search(document.text))
    return next((config for config in configs if config.get() is not None), None)


def hook_config_paths(tree: Tree) -> list[str]:
    """Those at the root, in prek's order. It parses nothing, so one that is broken is listed too."""
    return [path for path in MAY_LIST_HOOKS if tree.is_file(path) and may_list_hooks(tree, path)]


def hook_configs(tree: Tree) -> Iterator[HookConfig]:
    """Raises `Unreadable` on reaching one that cannot be read."""
    return filter(None, (hook_config(tree.document(path)) for path in hook_config_paths(tree)))


def may_list_hooks(tree: Tree, path: str) -> bool:
    """For a file with one of the names. Few manifests have a table of prek's, and a dependency on it is none."""
    if posixpath.basename(path) not in _TABLES:
        return True
    document = tree.document_or_none(path)
    return document is not None and _PREK_KEY.search(document.text) is not None


def file_pattern(value: Any) -> re.Pattern[str]:
    """A `files` or `exclude`, for `search`: a regex, or prek's `{glob = ...}`, whose `*` also matches a slash."""
    if not isinstance(value, dict):
        return re.compile(value)
    from fnmatch import translate

    from driftgate.formats.globs import expand_braces

    globs = [value["glob"]] if isinstance(value["glob"], str) else value["glob"]
    plain = (one for glob in globs for one in expand_braces(re.sub(r"(?<![^/])\*\*/", "{,*/}", glob)))
    return re.compile("|".join(f"^{translate(glob)}" for glob in plain) or "(?!)")


def _tables_in(members: Any) -> list[dict[str, Any]]:
    return [member for member in members if isinstance(member, dict)] if isinstance(members, list) else []
