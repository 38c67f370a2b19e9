"""A plugin and its marketplace entry."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from driftgate.checks.versions.pairs import Pair, each
from driftgate.core.errors import Unreadable
from driftgate.formats.data import dig, load_data
from driftgate.inputs import Repo
from driftgate.project.packages import PLUGIN_FOLDERS, in_scope
from driftgate.project.versions import value_at


def marketplace_pairs(repo: Repo) -> Iterator[Pair | Unreadable]:
    paths = [path for path in repo.tree.named("marketplace.json") if _folder_name(path) in PLUGIN_FOLDERS]
    return each(_marketplace, repo, [path for path in paths if in_scope(repo, path)])


def _folder_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))


def _marketplace(repo: Repo, path: str) -> Iterator[Pair]:
    marketplace = repo.tree.document(path)
    entries = dig(load_data(marketplace), "plugins")
    if not isinstance(entries, list):
        return
    plugin_root = dig(load_data(marketplace), "metadata", "pluginRoot")
    manifests = [_manifest(repo, path, dig(entry, "source"), plugin_root) for entry in entries]
    uses = Counter(manifests)
    for index, manifest in enumerate(manifests):
        listed = value_at(marketplace, "plugins", index, "version")
        if manifest is None or listed is None:
            continue
        plugin = repo.tree.document(manifest)
        # Several entries can be cut from one folder, and its manifest describes at most one of them.
        described = uses[manifest] == 1 or dig(load_data(plugin), "name") == dig(entries[index], "name")
        if described and (source := value_at(plugin, "version")):
            yield Pair(source, listed, "a marketplace entry repeats the version of its plugin")


def _manifest(repo: Repo, marketplace: str, source: object, plugin_root: object) -> str | None:
    """None for a plugin that is kept in another repository."""
    if not isinstance(source, str):
        return None
    home = posixpath.dirname(posixpath.dirname(marketplace))
    for base in (plugin_root, "") if isinstance(plugin_root, str) else ("",):
        path = repo.tree.real_file(posixpath.join(home, base, source, _folder_name(marketplace), "plugin.json"))
        if path and in_scope(repo, path):
            return path
    return None
