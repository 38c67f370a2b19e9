"""release-please: its manifest, each package's own file, and `extra-files`."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from driftgate.checks.versions.releases.mirrors import VERSION, Mirror, Release, below, listed
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.packages import own_version
from driftgate.project.versions import Value, matches_in, value_at, values_in

_MANIFESTS = (".release-please-manifest.json", "release-please-manifest.json")
_OWN_FILES = {  # by `release-type`
    "node": ("package.json",),
    "python": ("pyproject.toml", "setup.cfg", "setup.py"),
    "rust": ("Cargo.toml",),
    "simple": ("version.txt",),
    "dart": ("pubspec.yaml",),
    "php": ("composer.json",),
}
_SEMVER = r"\d+\.\d+\.\d+(?:-[\w.]+)?(?:\+[-\w.]+)?"
_MARKER = regex(r"x-release-please-(start-|end)?(\w*)")
_FILTER = regex(r"""\[\?\(@\.([\w-]+)(?:\.value)? *===? *["']([^"']*)["']\)\]""")


def release_please(repo: Repo, config: Document, _folder: str) -> Iterator[Release]:
    """Its paths start at the root, wherever its config is."""
    places = (posixpath.join(folder, name) for folder in (posixpath.dirname(config.path), "") for name in _MANIFESTS)
    manifest = next(filter(repo.tree.is_file, places), None)
    data = load_data(config)
    packages = dig(data, "packages")
    if not isinstance(packages, dict):
        raise Unreadable(config.path, "`packages` should map each folder to its settings")
    for folder in packages if manifest else ():
        settings = data | packages[folder] if isinstance(packages[folder], dict) else data
        own = [below(folder, name) for name in _OWN_FILES.get(str(settings.get("release-type", "node")), ())]
        mirrors = [Mirror(path, read=_own, leads=True, optional=True) for path in own]
        for extra in (_extra_file(folder, entry) for entry in listed(settings.get("extra-files"))):
            needs_no_marker = extra.is_marked and extra.path in own  # its version is updated anyway
            mirrors.append(extra._replace(read=lambda document: _marked(document) or []) if needs_no_marker else extra)
        yield Release("release-please", config, value_at(repo.tree.document(manifest or ""), folder), mirrors)


def _own(document: Document) -> list[Value]:
    """A development version lies between two releases, and the manifest records the earlier one."""
    return [value] if (value := own_version(document)) and "dev" not in value.text else []


def _extra_file(folder: str, entry: Any) -> Mirror:
    settings = entry if isinstance(entry, dict) else {"path": entry}
    written, kind = str(settings.get("path")), settings.get("type")
    path = below("", written[1:]) if written.startswith("/") else below(folder, written)
    mirror = Mirror(path, is_glob=bool(settings.get("glob")))
    if kind in ("json", "yaml", "toml"):
        key = _FILTER.sub(r"[\1=\2]", str(settings.get("jsonpath"))).removeprefix("$").removeprefix(".")
        understood = path.endswith((".json", ".yaml", ".yml", ".toml", ".lock", ".cff")) and not re.search(
            r"^\.|\.\.|\?|\.\*|^\*", key
        )
        return mirror._replace(sought=f"`{settings.get('jsonpath')}`", read=partial(_at, key)) if understood else mirror
    if kind == "xml" and (tag := re.search(r"/(\w+)$", str(settings.get("xpath")))):
        return mirror._replace(sought=f"`{settings['xpath']}`", search=f"<{tag[1]}>{VERSION}<")
    if kind is None and path.endswith((".json", ".yaml", ".yml", ".toml")):
        sought = "a `version` key or an `x-release-please-version` marker"
        return mirror._replace(sought=sought, read=_keyed_or_marked, is_marked=True)
    if kind == "generic" or (kind is None and not path.endswith(".xml")):
        return mirror._replace(sought="an `x-release-please-version` marker", read=_marked, is_marked=True)
    return mirror


def _at(key: str, document: Document) -> list[Value] | None:
    """Only the version in a longer value is replaced, as in an image's name."""
    values = values_in(document, key)
    whole = [value for value in values if re.fullmatch(_SEMVER, value.text)]
    inner = (matches_in(document, _SEMVER, *value.span)[:1] for value in values if value not in whole)
    return sum(inner, whole) if values else None


def _keyed_or_marked(document: Document) -> list[Value] | None:
    marked = _marked(document)
    return _at("version", document) if marked is None else marked


def _marked(document: Document) -> list[Value] | None:
    """The first version on each marked line. Markers for a date or one number count, and are not compared."""
    if "x-release-please-" not in document.text:
        return None
    values, block = [], ""
    for line, start in zip(document.lines, document.line_starts, strict=True):
        edge, scope = marker.groups() if (marker := _MARKER.search(line)) else (None, block)
        if edge:
            block = scope
        elif scope == "version":
            values += matches_in(document, _SEMVER, start, start + len(line))[:1]
    return values
