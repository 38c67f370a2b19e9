"""Reads each release tool's config. A new tool is a function, a row of `_TOOLS` and one of `RELEASE_CONFIGS`."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from driftgate.checks.versions import release_configs_in
from driftgate.checks.versions.releases.mirrors import (
    ANY_VERSION,
    VERSION,
    Mirror,
    Release,
    at_key,
    below,
    listed,
    searching,
    tables,
)
from driftgate.checks.versions.releases.please import release_please
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.formats.globs import expand_braces, matches
from driftgate.inputs import Repo
from driftgate.project.packages import in_scope, is_in_use, own_version
from driftgate.project.versions import Value, value_at, values_in

_PROVIDERS = {"npm": "package.json", "cargo": "Cargo.toml", "composer": "composer.json"}
_PROVIDERS |= dict.fromkeys(("pep621", "poetry", "uv"), "pyproject.toml")
_SEMVER = rf"(?=\d+\.\d+\.\d){ANY_VERSION}"
_OWN_FORM = ("serialize", "include_bumps", "exclude_bumps", "version_template")  # such a mirror may rightly differ


def _bumpversion_toml(repo: Repo, config: Document, folder: str) -> Iterator[Release]:
    for settings in tables(dig(load_data(config), "tool", "bumpversion")):
        record = value_at(config, "tool", "bumpversion", "current_version") or _version_in(
            repo, folder, "pyproject.toml"
        )
        mirrors = [_bumped(folder, entry, settings) for entry in tables(settings.get("files"))]
        yield Release("bump-my-version", config, record, mirrors)


def _bumpversion_ini(_repo: Repo, config: Document, folder: str) -> Iterator[Release]:
    sections = _sections(config)
    if "bumpversion" in sections:
        names = (re.fullmatch(r"bumpversion:(file|glob)(?: ?\([^):]*\))?:(.+)", name) for name in sections)
        entries = ({"glob" if m[1] == "glob" else "filename": m[2].strip(), **sections[m[0]]} for m in names if m)
        record = values_in(
            config, pattern=r"""^\[bumpversion\].*\n(?:(?!\[).*\n)*?current_version[ \t]*[=:][ \t]*["']?([^\s"']+)"""
        )
        mirrors = [_bumped(folder, entry, sections["bumpversion"]) for entry in entries]
        yield Release("bumpversion", config, next(iter(record), None), mirrors)


def _bumped(folder: str, entry: Mapping[str, Any], defaults: Mapping[str, Any]) -> Mirror:
    settings = {**defaults, **entry}

    def is_on(key: str) -> bool:
        return str(settings.get(key)).lower() == "true"

    mirror = Mirror(
        below(folder, entry.get("glob") or entry.get("filename") or entry.get("src")),
        optional=is_on("ignore_missing_file") or is_on("ignore_missing_files"),
        is_glob="filename" not in entry,
        excluded=tuple(below(folder, pattern) for pattern in listed(entry.get("glob_exclude"))),
    )
    if is_on("ignore_missing_version") or any(key in entry for key in _OWN_FORM):
        return mirror
    search = str(settings.get("search", "{current_version}"))
    return mirror._replace(sought=f"`{search}`", search=searching(search, is_regex=is_on("regex")))


def _tbump(_repo: Repo, config: Document, folder: str) -> Iterator[Release]:
    keys = ("tool", "tbump") if config.path.endswith("pyproject.toml") else ()
    if record := value_at(config, *keys, "version", "current"):
        entries = tables(dig(load_data(config), *keys, "file"))
        yield Release("tbump", config, record, [_bumped(folder, entry, {}) for entry in entries])


def _commitizen(repo: Repo, config: Document, folder: str) -> Iterator[Release]:
    keys = ("tool", "commitizen") if config.path.endswith(".toml") else ("commitizen",)
    for settings in tables(dig(load_data(config), *keys)):
        provider = str(settings.get("version_provider", "commitizen"))
        record = _version_in(repo, folder, _PROVIDERS[provider]) if provider in _PROVIDERS else None
        mirrors = []
        for path, _, lines in (str(entry).partition(":") for entry in listed(settings.get("version_files"))):
            search = f"^(?=.*?(?:{lines})).*?{VERSION}" if lines else VERSION
            sought = f"a line with `{lines}` and the version" if lines else "the version"
            mirrors.append(Mirror(below(folder, path), sought, search=search, is_glob=True))
        yield Release(
            "commitizen", config, value_at(config, *keys, "version") if provider == "commitizen" else record, mirrors
        )


def _semantic_release(_repo: Repo, config: Document, folder: str) -> Iterator[Release]:
    """Its record is a git tag. Before version 8 a setting could be one string, and `version_variable` had no `s`."""
    is_ini = config.path.endswith(".cfg")
    settings = (
        _sections(config).get("semantic_release") if is_ini else dig(load_data(config), "tool", "semantic_release")
    )
    mirrors = []
    for setting in "version_toml", "version_variables", "version_variable":
        for entry in re.findall(r"[^,\s]+", ",".join(map(str, listed(dig(settings, setting))))):
            path, name, form = [*entry.split(":"), "", ""][:3]
            if name in ("", "*") or form == "tf":
                mirrors.append(Mirror(below(folder, path)))
            elif setting == "version_toml":
                mirrors.append(at_key(below(folder, path), name, leads=True))
            else:
                mirrors.append(
                    Mirror(below(folder, path), f"`{name}` with a version", partial(_assigned, name), leads=True)
                )
    if mirrors:
        yield Release("python-semantic-release", config, None, mirrors)


def _assigned(name: str, document: Document) -> list[Value] | None:
    pattern = rf"""(?<![\w.-]){re.escape(name)}["']?(?:: *\w+ *(?==))?[ \t]*(?::=|==|[:=@ ])\s*["']?v?({_SEMVER})"""
    return values_in(document, pattern=pattern)[:1] or None


def _changesets(repo: Repo, config: Document, folder: str) -> Iterator[Release]:
    settings = load_data(config)
    skips_private = False in (dig(settings, "privatePackages"), dig(settings, "privatePackages", "version"))
    for names in filter(None, map(listed, listed(dig(settings, "fixed")))):
        mirrors = []
        for path in (path for path, _ in repo.tree.files_under(folder) if path.endswith("/package.json")):
            package = load_data(repo.tree.document(path)) if in_scope(repo, path) else None
            is_skipped = (skips_private and dig(package, "private")) or _among(package, listed(dig(settings, "ignore")))
            if _among(package, names) and not is_skipped and dig(package, "version"):
                mirrors.append(at_key(path, "version", leads=True))
        yield Release("changesets", config, None, mirrors)


def _among(package: Any, patterns: list[Any]) -> bool:
    """The last pattern that matches decides, and one that starts with `!` takes a name out."""
    name = dig(package, "name")
    fitting = [p for p in map(str, patterns) if any(matches(one, str(name)) for one in expand_braces(p.lstrip("!")))]
    return bool(name and fitting) and not fitting[-1].startswith("!")


def _version_in(repo: Repo, folder: str, name: str) -> Value | None:
    path = below(folder, name)
    return own_version(repo.tree.document(path)) if repo.tree.is_file(path) else None


def _sections(document: Document) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(document.text)
    except configparser.Error as error:
        line = getattr(error, "lineno", None) or getattr(error, "errors", [(None,)])[0][0]
        raise Unreadable(document.path, "not valid INI: expected a `[section]` or `key = value`", line) from None
    return {name: dict(parser[name]) for name in parser.sections()}


_TOOLS: tuple[tuple[str, Callable[[Repo, Document, str], Iterator[Release]]], ...] = (
    (r"release-please-config\.json", release_please),
    (r"\.bumpversion\.cfg|setup\.cfg", _bumpversion_ini),
    (r"\.bumpversion\.toml|pyproject\.toml", _bumpversion_toml),
    (r"cz\.\w+|pyproject\.toml", _commitizen),
    (r"tbump\.toml|pyproject\.toml", _tbump),
    (r"setup\.cfg|pyproject\.toml", _semantic_release),
    (r"\.changeset/config\.json", _changesets),
)


@memoized
def releases_in(repo: Repo, folder: str) -> list[Release | Unreadable]:
    releases: list[Release | Unreadable] = []
    for name in (name for name in release_configs_in(repo, folder) if is_in_use(repo, below(folder, name))):
        try:
            config = repo.tree.document(below(folder, name))
            for read in (read for files, read in _TOOLS if re.search(f"(?:{files})$", name)):
                releases += read(repo, config, folder)
        except Unreadable as error:
            releases.append(error)
    return releases
