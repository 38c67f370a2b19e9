"""Finds the well-known files in which one package keeps its version."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.versions import Spot, Value, VersionGroup, agree, bare, read_spot, values_in
from driftgate.repo.authored import ARCHIVES, EXAMPLES, SCAFFOLDS, TEST_DATA, TESTS, has_placeholder, in_folder
from driftgate.repo.tree import Tree

PLUGIN_FOLDERS = (".claude-plugin", ".cursor-plugin", ".codex-plugin")
PLACEHOLDER = "0.0.0"  # stands in for a version that a build or a first release sets
SCAFFOLD_DEFAULTS = ("0.0.1", "0.1.0", "1.0.0")  # what `npm init`, `uv init` and their like write
_DUNDER = r"""^__version__(?:: *\w+)? *= *(?:\w+ *= *)?["']([^"'\n]+)["'] *(?:#.*)?$"""
_SETUP_CFG = r"^\[metadata\].*\n(?:(?!\[).*\n)*?version *[=:] *(\S+)"
_SETUP_PY = r"""^[ \t]*#.*|(?:^[ \t]*|\bsetup\(|, *)version *= *["']([^"'\n]+)["'] *(?=[,)#\n])"""

# The likeliest source of truth comes first. A file gives one version: the first of its spots that holds one.
_MANIFESTS = (
    Spot("VERSION"),
    Spot("VERSION.txt"),
    Spot("version.txt"),
    Spot("pyproject.toml", "project.version"),
    Spot("pyproject.toml", "tool.poetry.version"),
    Spot("setup.cfg", pattern=_SETUP_CFG),
    Spot("setup.py", pattern=_SETUP_PY),
    Spot("Cargo.toml", "package.version"),
    Spot("Cargo.toml", "workspace.package.version"),
    *(Spot(name, "version") for name in ("package.json", "deno.json", "jsr.json", "composer.json", "pubspec.yaml")),
    *(Spot(f"{folder}/plugin.json", "version") for folder in PLUGIN_FOLDERS),
    *(Spot(name, "version") for name in ("plugin.json", "gemini-extension.json", "server.json", "manifest.json")),
    Spot("src-tauri/tauri.conf.json", "version"),
    Spot("CITATION.cff", "version"),
)
_NAME_KEYS = ("project.name", "tool.poetry.name", "package.name", "name")
_MODULES = ("__init__.py", "_version.py", "version.py", "__version__.py", "__about__.py")
_VERSION = regex(r"[vV]?[0-9]+[.!][0-9][0-9A-Za-z.+!_-]*")

_PLUGIN = ".claude-plugin/plugin.json"
_LIVESPEC = VersionGroup(
    Spot(".livespec-version"),
    (
        Spot(_PLUGIN, "version"),
        Spot(".claude-plugin/marketplace.json", "plugins[name=livespec].version"),
        Spot("project.yaml", "livespec.version"),
    ),
    "LiveSpec takes its version from .livespec-version",
)


class VersionFile(NamedTuple):
    spot: Spot
    value: Value
    name: str  # of the package, where the file gives one

    def agrees_with(self, other: Self) -> bool:
        return agree(self.value, other.value)

    def again_in(self, document: Document) -> Self | None:
        values = values_in(document, self.spot.key, self.spot.pattern)
        return self._replace(value=values[0]) if len(values) == 1 else None

    def word_for(self, other: Self) -> str:
        return re.split(r"[^0-9.]", bare(other.value.text))[0].rstrip(".")


def may_hold_version(path: str) -> bool:
    return path.endswith((".py", "Chart.yaml", *(spot.file for spot in _MANIFESTS)))


def own_version(document: Document) -> Value | None:
    """The version that a well-known file gives its package."""
    spots = [spot for spot in _MANIFESTS if f"/{document.path}".endswith(f"/{spot.file}")]
    for spot in spots or [Spot("", pattern=_DUNDER)] * document.path.endswith(".py"):
        values = values_in(document, spot.key, spot.pattern)
        if len(values) == 1 and _VERSION.fullmatch(values[0].text):
            return values[0]
    return None


def is_private(manifest: Document) -> bool:
    """Whether it is a `package.json` that npm will not publish."""
    return manifest.path.endswith("package.json") and dig(load_data(manifest), "private") is True


def package_folders(repo: Repo) -> list[str]:
    """Each folder that holds a manifest is a package of its own."""
    folders = set()
    for spot in _MANIFESTS:
        for path in repo.tree.named(posixpath.basename(spot.file)):
            if f"/{path}".endswith(f"/{spot.file}") and in_scope(repo, path):
                folders.add(path.removesuffix(spot.file).rstrip("/"))
    return sorted(folders)


def members(repo: Repo, tree: Tree, folder: str) -> tuple[list[VersionFile], list[Unreadable]]:
    """A package's version files in one tree, and those that could not be read."""
    found: dict[str, VersionFile] = {}
    broken: dict[str, Unreadable] = {}

    def add(spot: Spot, names: set[str] | None = None) -> None:
        path = tree.real_file(spot.file)
        if path is None or path in found or path in broken or not repo.owns(path):
            return
        try:
            values = read_spot(tree, spot)
            if len(values) == 1 and _VERSION.fullmatch(values[0].text):
                name = _name(tree, spot)
                if names is None or name in names:
                    found[path] = VersionFile(spot, values[0], name)
        except Unreadable as error:
            broken[path] = error

    for spot in _MANIFESTS:
        add(spot._replace(file=posixpath.join(folder, spot.file)))
    names = {member.name for member in found.values() if member.name}
    for path in _modules(tree, folder, names):
        add(Spot(path, pattern=_DUNDER))
    for path, inner in tree.files_under(folder):
        if path.endswith("/Chart.yaml") or inner == "Chart.yaml":
            # A chart's own `version` moves with its templates, so `appVersion` comes first.
            for key in "appVersion", "version":
                add(Spot(path, key), names if "/" in inner else None)
    return list(found.values()), list(broken.values())


def _name(tree: Tree, spot: Spot) -> str:
    for key in _NAME_KEYS if spot.key else ():
        for value in read_spot(tree, Spot(spot.file, key)):
            return _plain_name(value.text)
    return ""


def _plain_name(name: str) -> str:
    """Without a scope, case or punctuation, which each ecosystem writes in its own way."""
    return re.sub(r"[-_. ]", "", name.rpartition("/")[2].lower())


def _modules(tree: Tree, folder: str, names: set[str]) -> Iterator[str]:
    """Where `__version__` may be: in the import package that has the project's name, or else in the only one."""
    imports = []
    for path, inner in tree.files_under(folder):
        if not inner.endswith(".py"):
            continue
        parts = inner.removeprefix("src/").removeprefix("python/").split("/")
        if len(parts) == 1 and _plain_name(parts[0].removesuffix(".py")) in names:
            yield path
        elif parts[1:] == ["__init__.py"] and parts[0] not in ("test", "tests", "docs", "examples", "scripts"):
            imports.append(posixpath.dirname(path))
    named = [path for path in imports if _plain_name(path) in names]
    for path in named or (imports if len(imports) == 1 else ()):
        if not any(tree.is_file(f"{path}/{manifest}") for manifest in ("pyproject.toml", "setup.py")):
            yield from (f"{path}/{module}" for module in _MODULES)


def in_scope(repo: Repo, path: str) -> bool:
    """A manifest that is test input or a template is often stale or malformed on purpose."""
    is_sample = in_folder(path, TESTS, TEST_DATA, ARCHIVES) or has_placeholder(path)
    return repo.tree.is_file(path) and not is_sample and repo.owns(path)


def is_in_use(repo: Repo, path: str) -> bool:
    """Whether a file sets up this repository, and is no example or template for another."""
    return in_scope(repo, path) and not in_folder(path, EXAMPLES, SCAFFOLDS)


def livespec_groups(repo: Repo) -> list[VersionGroup]:
    """A project that only uses LiveSpec has a plugin.json, if any, that versions the project."""
    if not (in_scope(repo, _LIVESPEC.source.file) and in_scope(repo, _PLUGIN)):
        return []
    if dig(load_data(repo.tree.document(_PLUGIN)), "name") != "livespec":
        return []
    return [_LIVESPEC._replace(mirrors=tuple(spot for spot in _LIVESPEC.mirrors if in_scope(repo, spot.file)))]
