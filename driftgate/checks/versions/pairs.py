"""Versions that always have to agree: a manifest's and its lock file's, and a plugin's and its marketplace entry's.

Lock files run to megabytes, so none is parsed with positions.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Confidence
from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.formats.globs import matches
from driftgate.inputs import Repo
from driftgate.project.packages import PLUGIN_FOLDERS, in_scope
from driftgate.project.versions import Value, value_at

_LOCK_REASON = "a lock file records the version of its own package"
_JSON_VERSION = regex(r'"version"\s*:\s*"([^"\n]*)"')
_PACKAGE = regex(r"\[\[package\]\].*+((?:\n(?![ \t]*\[).*+)*+)")
_FIELD = regex(r"\n[ \t]*(name|version|source)[ \t]*=[ \t]*[\"']?(\{.*|[^\"'\n]*)")
_FETCHED = regex(r'\nsource = (?:"|\{ registry)')
_LOCAL_SOURCE = regex(r"""\{\s*(?:editable|virtual)\s*=\s*["']([^"']*)""")
_WORKSPACES = {  # by manifest: its lock, and the keys of its workspace
    "Cargo.toml": ("Cargo.lock", ("workspace",)),
    "pyproject.toml": ("uv.lock", ("tool", "uv", "workspace")),
}


class VersionPair(NamedTuple):
    """Two values that must agree."""

    source: Value
    mirror: Value
    reason: str
    command: str = ""  # what writes the mirror, if a tool does
    editable: bool = True
    confidence: Confidence = "high"
    parted_in: str = ""


class _LockedPackage(NamedTuple):
    version: Value
    source: str


def known_pairs(repo: Repo) -> list[VersionPair | Unreadable]:
    pairs: list[VersionPair | Unreadable] = []
    for name in "package-lock.json", "npm-shrinkwrap.json":
        pairs += _read_each(_npm_lock, repo, _locks(repo, name, "package.json"))
    pairs += _read_each(_uv_lock, repo, _locks(repo, "uv.lock", "pyproject.toml"))
    # Cargo's lock gives no paths, so the search starts from each crate.
    if locks := set(_locks(repo, "Cargo.lock", "Cargo.toml")):
        crates = [path for path in repo.tree.named("Cargo.toml") if in_scope(repo, path)]
        pairs += _read_each(partial(_crate, locks), repo, crates)
    marketplaces = [path for path in repo.tree.named("marketplace.json") if _folder_name(path) in PLUGIN_FOLDERS]
    pairs += _read_each(_marketplace, repo, [path for path in marketplaces if in_scope(repo, path)])
    return pairs


def _read_each(
    read: Callable[[Repo, str], Iterable[VersionPair | Unreadable]], repo: Repo, paths: Iterable[str]
) -> Iterator[VersionPair | Unreadable]:
    """Goes on past a broken file."""
    for path in paths:
        try:
            yield from read(repo, path)
        except Unreadable as error:
            yield error


def _locks(repo: Repo, name: str, manifest: str) -> list[str]:
    """A lock counts as generated, so its manifest says whether it is the project's own."""
    return [
        path for path in repo.tree.named(name) if in_scope(repo, _beside(path, manifest)) and not repo.excluded(path)
    ]


def _beside(path: str, *parts: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), *parts))


def _npm_lock(repo: Repo, path: str) -> Iterator[VersionPair | Unreadable]:
    manifest = repo.tree.document(_beside(path, "package.json"))
    has_workspaces = bool(dig(load_data(manifest), "workspaces"))
    if not has_workspaces and not value_at(manifest, "version"):
        return
    lock = repo.tree.document(path)
    packages = dig(load_data(lock), "packages")
    entries: list[tuple[str, tuple[str, ...]]] = [("", ("version",))]
    for folder in packages if isinstance(packages, dict) else ():
        if not folder or (has_workspaces and "node_modules/" not in folder and not folder.startswith("..")):
            entries.append((folder, ("packages", folder, "version")))
    for folder, keys in entries:
        if locked := value_at(lock, *keys):
            yield from _read_each(partial(_npm_member, locked), repo, [_beside(path, folder, "package.json")])


def _npm_member(locked: Value, repo: Repo, manifest: str) -> Iterator[VersionPair]:
    if in_scope(repo, manifest) and (source := value_at(repo.tree.document(manifest), "version")):
        mirror = locked if locked.text == source.text else _located(locked)
        yield VersionPair(source, mirror, _LOCK_REASON, "npm install --package-lock-only")


def _located(value: Value) -> Value:
    """A shortcut through the layout that npm writes. Any other layout is left to the parser."""
    text, offset = value.document.text, 0
    for key in value.keys[:-1]:
        offset = text.find(f'"{key}": {{', offset)
        if offset < 0:
            return value
    match = _JSON_VERSION.search(text, offset)
    if match and match[1] == value.text and text.count("{", offset, match.start()) == 1:
        return value._replace(known_span=match.span(1))
    return value


def _uv_lock(repo: Repo, path: str) -> Iterator[VersionPair | Unreadable]:
    if _workspace_root(repo, manifest := _beside(path, "pyproject.toml")) != manifest:
        return  # uv neither reads nor writes a member's own lock
    for entries in _local_packages(repo.tree.document(path)).values():
        for entry in entries:
            local = _LOCAL_SOURCE.match(entry.source)
            if local and not local[1].startswith(".."):
                yield from _read_each(
                    partial(_uv_member, entry.version), repo, [_beside(path, local[1], "pyproject.toml")]
                )


def _uv_member(locked: Value, repo: Repo, manifest: str) -> Iterator[VersionPair]:
    if in_scope(repo, manifest) and (source := value_at(repo.tree.document(manifest), "project", "version")):
        yield VersionPair(source, locked, _LOCK_REASON, "uv lock")


def _crate(locks: set[str], repo: Repo, path: str) -> Iterator[VersionPair]:
    crate = repo.tree.document(path)
    name = dig(load_data(crate), "package", "name")
    if not isinstance(name, str):
        return
    root = _workspace_root(repo, path)
    if (lock_path := _beside(root, "Cargo.lock")) not in locks:
        return
    source = value_at(crate, "package", "version")
    if dig(load_data(crate), "package", "version", "workspace") is True:
        source = value_at(repo.tree.document(root), "workspace", "package", "version")
    lock = repo.tree.document(lock_path)
    entries = _local_packages(lock).get(name, [])
    if source and len(entries) == 1 and not entries[0].source:
        locked = entries[0].version
        # Other entries spell out the version where the lock holds a second crate of this name.
        editable = locked.text != source.text and f'"{name} {locked.text}"' not in lock.text
        yield VersionPair(source, locked, _LOCK_REASON, "cargo update --workspace", editable)


def _workspace_root(repo: Repo, path: str) -> str:
    """The manifest of the workspace that a package belongs to, or its own."""
    folder = home = posixpath.dirname(path)
    lock, keys = _WORKSPACES[name := posixpath.basename(path)]
    while True:
        root = posixpath.join(folder, name)
        workspace = dig(load_data(repo.tree.document(root)), *keys) if repo.tree.is_file(root) else None
        if isinstance(workspace, dict):
            inner = home.removeprefix(folder).lstrip("/")
            listed = any(matches(pattern, inner) for pattern in _paths(workspace.get("members")))
            excluded = any(
                f"{inner}/".startswith(f"{p}/") or matches(p, inner) for p in _paths(workspace.get("exclude"))
            )
            if not inner or (listed and not excluded) or inner in _paths(workspace.get("members")):
                return root
            # A path dependency is a member without being listed, and then has no lock of its own.
            if not excluded and not repo.tree.is_file(_beside(path, lock)):
                return root
        if not folder:
            return path
        folder = posixpath.dirname(folder)


def _paths(listed: object) -> list[str]:
    return [posixpath.normpath(path) for path in listed if isinstance(path, str)] if isinstance(listed, list) else []


@memoized
def _local_packages(lock: Document) -> dict[str, list[_LockedPackage]]:
    """The `[[package]]` tables that come from no registry, by name. A dynamic version is not recorded."""
    if (conflict := lock.text.find("\n<<<<<<< ")) >= 0:
        raise lock.error("it holds a merge conflict", conflict + 1, remedy="resolve the conflict")
    if "[[package]]" not in lock.text:
        load_data(lock)  # tells an empty lock from a broken one
    entries: dict[str, list[_LockedPackage]] = {}
    for table in _PACKAGE.finditer(lock.text):
        if _FETCHED.search(table[1]):
            continue
        fields = {field[1]: field for field in _FIELD.finditer(lock.text, *table.span(1))}
        if "name" in fields and (version := fields.get("version")):
            value = Value(lock, version[2], known_span=version.span(2))
            source = fields["source"][2] if "source" in fields else ""
            entries.setdefault(fields["name"][2], []).append(_LockedPackage(value, source))
    return entries


def _marketplace(repo: Repo, path: str) -> Iterator[VersionPair]:
    marketplace = repo.tree.document(path)
    entries = dig(load_data(marketplace), "plugins")
    if not isinstance(entries, list):
        return
    plugin_root = dig(load_data(marketplace), "metadata", "pluginRoot")
    manifests = [_plugin_manifest(repo, path, dig(entry, "source"), plugin_root) for entry in entries]
    uses = Counter(manifests)
    for index, manifest in enumerate(manifests):
        listed = value_at(marketplace, "plugins", index, "version")
        if manifest is None or listed is None:
            continue
        plugin = repo.tree.document(manifest)
        # Several entries can be cut from one folder, and its manifest describes at most one of them.
        described = uses[manifest] == 1 or dig(load_data(plugin), "name") == dig(entries[index], "name")
        if described and (source := value_at(plugin, "version")):
            yield VersionPair(source, listed, "a marketplace entry repeats the version of its plugin")


def _plugin_manifest(repo: Repo, marketplace: str, source: object, plugin_root: object) -> str | None:
    """None for a plugin that is kept in another repository."""
    if not isinstance(source, str):
        return None
    home = posixpath.dirname(posixpath.dirname(marketplace))
    for base in (plugin_root, "") if isinstance(plugin_root, str) else ("",):
        path = repo.tree.real_file(posixpath.join(home, base, source, _folder_name(marketplace), "plugin.json"))
        if path and in_scope(repo, path):
            return path
    return None


def _folder_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))
