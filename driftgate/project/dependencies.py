"""The libraries, tools and runtimes that manifests and lock files name, with their versions."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node

Reader = Callable[[Document], Iterator[tuple[str, str]]]  # each package, and its version or range as written

GRADLE_COMMENT = r"(?<!\S)/\*(?s:.*?)(?:\*/|\Z)|(?<!\S)//.*"  # after other text, it is in a glob or an address
_TABLE = regex(
    r"(?i).*dependenc.*|requires?(?:-dev)?|(?:dev-)?packages|engines|volta|catalogs?|environment|versions|tools"
)
_SINGLE_KEYS = {"requires-python": "python", "rust-version": "rust", "sdk": "dotnet"}
_REQUIREMENT = (
    r"(?P<name>[A-Za-z@][\w./@-]*?)(?:\[[^\]\n]*\])?(?:@|[ \t]*+(?=[<>=~!(;#]|$))"
    r"(?P<version>(?:(?! --)[^;#\\\n])*)"  # pip's `--hash` may follow, on this line or after a backslash
)
_MAIN_PARTS = ("core", "framework", "framework-bundle", "client", "kit", "test", "cli")  # `@angular/core` is Angular
_OTHER_NAMES = {
    "golang": "go",
    "net": "dotnet",
    "orgspringframeworkboot": "springboot",
    "springbootstarterparent": "springboot",
}


def _in_tables(document: Document) -> Iterator[tuple[str, str]]:
    return _walk(load_data(document), "", inside=False)


def _walk(value: Any, key: str, *, inside: bool) -> Iterator[tuple[str, str]]:
    version = value.get("version") if isinstance(value, dict) else value
    if isinstance(value, list):
        lines = (re.match(_REQUIREMENT, line) for line in value if inside and isinstance(line, str))
        yield from ((line["name"], line["version"]) for line in lines if line)
    elif key == "packageManager" and isinstance(value, str):
        yield value.partition("@")[::2]
    elif key == "catalogs" and isinstance(value, dict):
        yield from (entry for catalog in value.values() for entry in _walk(catalog, "catalog", inside=True))
        return
    elif key in _SINGLE_KEYS and not inside:
        yield _SINGLE_KEYS[key], str(version)
    elif inside and not _TABLE.fullmatch(key):
        yield key, str(version or "")
    if isinstance(value, dict) and (not inside or _TABLE.fullmatch(key)):
        for name, child in value.items():
            yield from _walk(child, name, inside=inside or bool(_TABLE.fullmatch(name)))


def _in_gradle_catalog(document: Document) -> Iterator[tuple[str, str]]:
    """A version's alias is often the only place that has the product's name."""
    data = load_data(document)

    def written(version: Any) -> str:
        if isinstance(version, dict):
            version = version.get("prefer") or version.get("require") or version.get("strictly")
        return str(version or "")

    for table in "versions", "libraries", "plugins":
        entries = dig(data, table)
        for alias, entry in entries.items() if isinstance(entries, dict) else ():
            if table == "versions":
                yield alias, written(entry)
            elif isinstance(entry, dict):
                name = str(entry.get("module") or entry.get("name") or entry.get("id") or alias)
                shared = dig(data, "versions", str(dig(entry, "version", "ref")))
                yield name.rpartition(":")[2], written(shared or entry.get("version"))
            else:  # `group:name:version`, or a plugin's `id:version`
                yield str(entry).split(":", table == "libraries")[-1].partition(":")[::2]


def _by_pattern(*patterns: str, name: str = "", comment: str = "") -> Reader:
    """Each pattern has the groups `name` and `version`. One without the first is about `name`."""

    def read(document: Document) -> Iterator[tuple[str, str]]:
        text = re.sub(comment, "", document.text) if comment else document.text
        for match in (match for pattern in patterns for match in re.finditer(pattern, text, re.MULTILINE)):
            yield match.groupdict().get("name", name), match["version"] or ""

    return read


def _elements(document: Document) -> Iterator[tuple[str, Node]]:
    """Each one at any depth, with its tag."""
    from driftgate.formats.xmlfile import parse_xml

    for parent in parse_xml(document).walk():
        yield from ((tag, element) for tag, listed in parent.items() for element in listed.elements())


def _field(element: Node, name: str) -> str:
    """An attribute, or the text of a child."""
    node = element.get(f"@{name}") or element.get(name, 0)
    return node.text if node else ""


def _in_pom(document: Document) -> Iterator[tuple[str, str]]:
    for tag, element in _elements(document):
        if name := _field(element, "artifactId"):
            yield name, _field(element, "version")
        elif tag.endswith(".version") and element.text:
            yield tag.removesuffix(".version"), element.text


def _in_msbuild(document: Document) -> Iterator[tuple[str, str]]:
    for tag, element in _elements(document):
        name = _field(element, "Include") or _field(element, "Update")
        if tag in ("PackageReference", "PackageVersion") and name:
            yield name, _field(element, "Version")
        elif tag in ("TargetFramework", "TargetFrameworks"):
            yield from (("dotnet", version) for version in re.findall(r"\bnet(\d+\.\d+)", element.text))


_ONLY_A_VERSION = r"\A\D{0,10}(?P<version>\d\S*)"
_MANIFESTS: dict[str, Reader] = {
    r"(?:package|composer|global)\.json|(?:pyproject|Cargo|\.?mise)\.toml|Pipfile"
    r"|(?:pubspec|pnpm-workspace)\.yaml": _in_tables,
    r"libs\.versions\.toml": _in_gradle_catalog,
    r"[\w-]*requirements[\w.-]*\.(?:txt|in)": _by_pattern(r"^[ \t]*+" + _REQUIREMENT),
    r"go\.mod": _by_pattern(
        r"^[ \t]*+(?:require[ \t]++)?(?P<name>go|[\w.-]++/\S++)[ \t]++(?P<version>v?\d[^\s/]*+)"
        r"[ \t]*+(?:$|//(?![ \t]*+indirect\b))"
    ),
    r"Gemfile|[^/]+\.gemspec|Podfile": _by_pattern(
        r"""^[ \t]*+(?:gem|pod|\w+\.add_\w+)[ \t(]++(?:["']|%q<)(?P<name>[^"'>\n]+)["'>](?:\.freeze)?"""
        r"""(?:[ \t]*+,[\s\[]*+["'](?P<version>[^"']+))?"""
    ),
    r"mix\.exs": _by_pattern(r'\{\s*+:(?P<name>\w+),\s*+(?:"(?P<version>[^"]+)|\w+:)', comment=r"(?<!\S)#.*"),
    r"build\.gradle(?:\.kts)?": _by_pattern(
        r"""["'][\w.-]+:(?P<name>[\w.-]+)(?::(?P<version>[^"':]+)(?::[\w@-]+)?)?["']""",
        r"""\bgroup *+[:=] *+["'][\w.-]+["'],\s*+name *+[:=] *+["'](?P<name>[\w.-]+)["']"""
        r"""(?:,\s*+version *+[:=] *+["'](?P<version>[^"']+))?""",
        r"""\bid[ \t(]++["'](?P<name>[\w.-]+)["'][ \t).]++version[ \t(]++["'](?P<version>[^"']+)""",
        r"""(?:JavaLanguageVersion\.of|jvmToolchain)\([ "']*+(?P<version>\d+)""",
        name="java",
        comment=GRADLE_COMMENT,
    ),
    r"pom\.xml": _in_pom,
    r"[^/]+\.[cf]sproj|Directory\.\w+\.props": _in_msbuild,
    r"\.tool-versions": _by_pattern(r"^(?P<name>[\w-]+)[ \t]++(?P<version>\S+)"),
    r"\.nvmrc|\.node-version": _by_pattern(_ONLY_A_VERSION, name="node"),
    r"\.python-version": _by_pattern(_ONLY_A_VERSION, name="python"),
    r"\.ruby-version": _by_pattern(_ONLY_A_VERSION, name="ruby"),
}
_LOCKS: dict[str, Reader] = {
    r"package-lock\.json": _by_pattern(
        r'"node_modules/(?P<name>(?:@[^/"]+/)?[^/"]+)": \{\s*+"version": "(?P<version>[^"]+)'
    ),
    r"pnpm-lock\.yaml": _by_pattern(r"^  '?/?(?P<name>@?[^@\s]+)@(?P<version>\d[\w.-]*)"),
    r"bun\.lock": _by_pattern(r'\["(?P<name>@?[^@"]+)@(?P<version>\d[^"]*)'),
    r"yarn\.lock": _by_pattern(r'^"?(?P<name>@?[^@\s]+)@.*\n  version:? "?(?P<version>[^"\n]+)'),
    r"(?:uv|poetry|pdm|Cargo)\.lock": _by_pattern(r'^name = "(?P<name>[^"]+)"\nversion = "(?P<version>[^"]+)'),
    r"Gemfile\.lock": _by_pattern(r"^    (?P<name>[\w.-]+) \((?P<version>\d[^)]*)"),
    r"composer\.lock": _by_pattern(r'"name": "(?P<name>[^"]+)",\s*+"version": "(?P<version>[^"]+)'),
}
_READERS = (*_MANIFESTS.values(), *_LOCKS.values())
_ANY_FILE = regex("|".join(f"({name})" for name in (*_MANIFESTS, *_LOCKS)))


def _kind(path: str) -> int | None:
    match = _ANY_FILE.fullmatch(posixpath.basename(path))
    return match.lastindex - 1 if match and match.lastindex else None


def lists_dependencies(path: str) -> bool:
    return _kind(path) is not None


def is_lock(path: str) -> bool:
    return (_kind(path) or 0) >= len(_MANIFESTS)


@memoized
def dependencies(document: Document) -> dict[str, list[str]]:
    """The versions and ranges of each, by every `key_of` that it goes by. Raises `Unreadable`."""
    kind = _kind(document.path)
    versions = defaultdict(list)
    for package, version in () if kind is None else _READERS[kind](document):
        for key in keys_of(package):
            versions[key].append(version.strip())
    return dict(versions)


@lru_cache(maxsize=10_000)
def key_of(name: str) -> str:
    """What stays the same between `next` and "Next.js", or `tailwindcss` and "Tailwind CSS"."""
    key = re.sub(r"(?<=\w\w)[ .-]?(?:js|css)$|/v\d+$|[^a-z\d]", "", name.lower())
    return _OTHER_NAMES.get(key, key)


@lru_cache(maxsize=10_000)
def keys_of(package: str) -> frozenset[str]:
    """Of the names that people give a package."""
    owner, _, own = re.sub(r"/v\d+$", "", package).rpartition("/")
    names = [package, package.removesuffix("-dom")]
    if own in _MAIN_PARTS:
        names.append(owner)
    elif owner.startswith("@"):
        names.append(owner + re.sub(r"^(?:react|vue)-", "", own))
    elif owner:
        names += own, f"{owner.rpartition('/')[2]}/{own}"
    return frozenset(map(key_of, names)) - {""}
