"""The files that name a language's version, and how each is read."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from driftgate.checks.versions.toolchain.images import in_dockerfile, in_image, in_services
from driftgate.checks.versions.toolchain.jobs import in_workflow
from driftgate.checks.versions.toolchain.languages import (
    DOTNET,
    GO,
    JAVA,
    LANGUAGES,
    NODE,
    PYTHON,
    RUBY,
    RUST,
    Language,
)
from driftgate.checks.versions.toolchain.pins import Pin, Role, side_by_side
from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.project.dependencies import GRADLE_COMMENT
from driftgate.project.versions import Value, matches_in, value_at, values_in

Reader = Callable[[Document], Iterable[Pin]]


def _at(language: Language, role: Role, *keys: str, command: str = "") -> Reader:
    """The values at these keys of a data file."""
    return lambda document: side_by_side(
        Pin(language, role, value, key, command=command) for key in keys for value in values_in(document, key)
    )


def _matching(language: Language, role: Role, pattern: str, command: str = "") -> Reader:
    """Each word of what the pattern's group matches, or for a range all of it."""

    def words(value: Value) -> list[Value]:
        return matches_in(value.document, r"\S+", *value.span) if role == "pin" else [value]

    return lambda document: side_by_side(
        Pin(language, role, word, pattern, command=command)
        for value in values_in(document, pattern=pattern)
        for word in words(value)
    )


def _in_xml(language: Language, parent: str, tags: str, pattern: str) -> Reader:
    """The highest version in these children of a root's child. A Maven profile lies deeper, and is not always on."""

    def read(document: Document) -> list[Pin]:
        from driftgate.formats.xmlfile import parse_xml

        roots = [root for _, listed in parse_xml(document).items() for root in listed.elements()]
        groups = [group for root in roots if (listed := root.get(parent)) for group in listed.elements()]
        elements = [e for group in groups for tag, own in group.items() if tag in tags.split() for e in own.elements()]
        values = [value for e in elements for value in matches_in(document, pattern, e.start, e.end)]
        return sorted((Pin(language, "floor", value, tags) for value in values), key=lambda pin: pin.numbers)[-1:]

    return read


def _own_image(document: Document) -> Iterable[Pin]:
    return in_image(image, "image") if (image := value_at(document, "image")) else ()


def _features(document: Document) -> Iterator[Pin]:
    features = dig(load_data(document), "features")
    for name in features if isinstance(features, dict) else ():
        tool = re.sub(r"^ghcr\.io/devcontainers/features/|[:@].*", "", name)
        for language in (language for language in LANGUAGES if tool in language.tools):
            if value := value_at(document, "features", name, "version") or value_at(document, "features", name):
                yield Pin(language, "pin", value, tool)


def _global_json(document: Document) -> Iterable[Pin]:
    takes_any_newer = str(dig(load_data(document), "sdk", "rollForward")).lower() in ("major", "latestmajor")
    return _at(DOTNET, "spare" if takes_any_newer else "pin", "sdk.version")(document)


def _pipfile(document: Document) -> Iterable[Pin]:
    key = "python_version" if value_at(document, "requires", "python_version") else "python_full_version"
    return (pin._replace(slot="requires") for pin in _at(PYTHON, "pin", f"requires.{key}")(document))


def _in_gradle(role: Role, pattern: str) -> Reader:
    """A comment matches without a group, and so gives nothing."""
    return _matching(JAVA, role, rf"{GRADLE_COMMENT}|^[^/\n]*?{pattern}")


_EACH_LINE = r"^[ \t]*([^#\s][^#\n]*)"
_QUOTED = r"""["']([^"'\n]+)["']"""
_GRADLE = r"build\.gradle(?:\.kts)?"
_MISE_KEYS = ("tools.{}", "tools.{}.version", "tools.{}[*]")
_CLASSIFIER = _matching(PYTHON, "listed", r"^[^#\n]*?Programming Language :: Python :: (\d+\.\d+)")
_MYPY_INI = _matching(PYTHON, "target", r"^\[mypy\].*\n(?:(?!\[).*\n)*?[ \t]*python_version[ \t]*[=:][ \t]*(\S+)")

# By a pattern for the end of the path. A file may have several rows.
_FILES: tuple[tuple[str, Reader], ...] = (
    (r"\.python-version", _matching(PYTHON, "pin", _EACH_LINE)),
    (r"\.nvmrc|\.node-version", _matching(NODE, "pin", _EACH_LINE)),
    (r"\.go-version", _matching(GO, "pin", _EACH_LINE)),
    (r"\.ruby-version", _matching(RUBY, "pin", _EACH_LINE)),
    (r"\.java-version", _matching(JAVA, "pin", _EACH_LINE)),
    (r"\.sdkmanrc", _matching(JAVA, "pin", r"^[ \t]*java[ \t]*=[ \t]*(\d\S*?-(?!gr|nik)\w+)[ \t]*(?:#|$)")),
    (r"rust-toolchain", _matching(RUST, "pin", rf"\A([\w.-]+)\s*\Z|^[ \t]*channel[ \t]*=[ \t]*{_QUOTED}")),
    (r"rust-toolchain\.toml", _at(RUST, "pin", "toolchain.channel")),
    (r"global\.json", _global_json),
    *(
        row
        for language in LANGUAGES
        for row in (
            (r"\.tool-versions", _matching(language, "pin", rf"^(?:{'|'.join(language.tools)})[ \t]+([^#\n]+)")),
            (
                r"\.?mise\.toml|\.?mise/config\.toml",
                _at(language, "pin", *(key.format(tool) for tool in language.tools for key in _MISE_KEYS)),
            ),
        )
    ),
    (r"pyproject\.toml", _at(PYTHON, "range", "project.requires-python", "tool.poetry.dependencies.python")),
    (r"setup\.py", _matching(PYTHON, "range", rf"^[^#\n]*\bpython_requires *= *{_QUOTED} *(?:[,)#]|$)")),
    (r"setup\.cfg", _matching(PYTHON, "range", r"^python_requires[ \t]*[=:](?:[ \t]*\n[ \t])?([^#\n]+)")),
    (r"pyproject\.toml|setup\.py|setup\.cfg", _CLASSIFIER),
    (r"pyproject\.toml", _at(PYTHON, "target", "tool.ruff.target-version")),
    (r"pyproject\.toml", _at(PYTHON, "target", "tool.mypy.python_version")),
    (r"pyproject\.toml", _at(PYTHON, "target", "tool.pyright.pythonVersion", "tool.basedpyright.pythonVersion")),
    (r"\.?ruff\.toml", _at(PYTHON, "target", "target-version")),
    (r"\.?mypy\.ini|setup\.cfg", _MYPY_INI),
    (r"pyrightconfig\.json", _at(PYTHON, "target", "pythonVersion")),
    (r"uv\.lock", _matching(PYTHON, "target", rf"\A(?:.*\n){{0,9}}?requires-python = {_QUOTED}", "uv lock")),
    (
        r"poetry\.lock",
        _matching(PYTHON, "target", rf"\n\[metadata\]\n(?:.+\n)*?python-versions = {_QUOTED}", "poetry lock"),
    ),
    (r"Pipfile", _pipfile),
    (r"\.readthedocs\.ya?ml", _at(PYTHON, "loose", "build.tools.python")),
    (r"package\.json", _at(NODE, "range", "engines.node", "devEngines.runtime[name=node].version")),
    (r"package\.json", _at(NODE, "pin", "volta.node")),
    (r"go\.mod|go\.work", _matching(GO, "floor", r"^go[ \t]+(\S+)")),
    (r"go\.mod|go\.work", _matching(GO, "pin", r"^toolchain[ \t]+(\S+)")),
    (r"Cargo\.toml", _at(RUST, "floor", "package.rust-version", "workspace.package.rust-version")),
    (r"Gemfile", _matching(RUBY, "range", rf"^ruby[ \t(]+{_QUOTED}")),
    (r"[^/]+\.gemspec", _matching(RUBY, "range", rf"^[^#\n]*\.required_ruby_version[ \t]*=\s*+[^\"'\n]*{_QUOTED}")),
    (
        r"pom\.xml",
        _in_xml(JAVA, "properties", "java.version maven.compiler.release maven.compiler.target", r">\s*([\d.]+)\s*$"),
    ),
    (_GRADLE, _in_gradle("floor", r"sourceCompatibility[ \t=]*(?:[\w.]+N_|(?:[\w.]+\.toVersion\()?\W?)(\d[\d._]*)")),
    # Gradle finds or downloads its toolchain, whichever Java starts it.
    (_GRADLE, _in_gradle("pin", r"""(?:JavaLanguageVersion\.of|jvmToolchain)\([ "']*(\d+)""")),
    (
        r"[^/]+\.[cf]sproj|Directory\.Build\.props",
        _in_xml(DOTNET, "PropertyGroup", "TargetFramework TargetFrameworks", r"\bnet(\d+\.\d+)"),
    ),
    (r"(?:[^/]+\.)?(?:[dD]ocker|Container)file(?:[._-](?!md$|[^/]*ignore$)[^/]+)?", in_dockerfile),
    (r"\.?devcontainer\.json", _own_image),
    (r"\.?devcontainer\.json", _features),
    (r"(?:docker-)?compose[\w.-]*\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml", in_services),
    (r"\A\.github/(?:workflows/[^/]+|actions/.+/action)\.ya?ml", in_workflow),
)
_ANY_FILE = regex(f"(?:^|/)(?:{'|'.join(dict.fromkeys(name for name, _ in _FILES))})$")


def names_a_toolchain(path: str) -> bool:
    return _ANY_FILE.search(path) is not None


@lru_cache(maxsize=1000)
def _readers(path: str) -> list[Reader]:
    return [read for name, read in _FILES if re.search(f"(?:^|/)(?:{name})$", path)]


@memoized
def pins_in(document: Document, path: str) -> list[Pin]:
    """`path` is the name that tools know the file by, which may be a symlink's. Raises `Unreadable`."""
    return [pin._replace(read=read) for read in _readers(path) for pin in read(document)]
