"""The entries of Dependabot's config, what each ecosystem reads, and the check that an entry points at something."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.check import Files, Removals, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import memoized
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.globs import expand_braces, matches
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

CONFIG_PATHS = (".github/dependabot.yml", ".github/dependabot.yaml")


class Ecosystem(NamedTuple):
    """`accepts` and `implied_by` are patterns for a whole path, from the entry's directory."""

    accepts: str  # generous, because a miss here says that an entry is dead
    implied_by: str = ""  # strict, because a hit here asks for an entry
    evidence: str = ""  # what such a file holds once it has something to update
    served_by: tuple[str, ...] = ()  # other ecosystems that update the same files
    nests: bool = False  # a manifest can bring in those of folders below it


_YAML = r"[^/]+\.ya?ml"
_PYTHON = r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|uv\.lock|(?:[^/]+/)?[^/]+\.(?:txt|in)"
_DEVCONTAINER = r"\.devcontainer\.json|\.devcontainer/(?:[^/]+/)?devcontainer\.json"
_PACKAGES = r'"(?:d|devD|optionalD)ependencies"\s*+:\s*+\{\s*+"'
_PYTHON_PACKAGES = r"^(?:dependencies *+= *+\[\s*+[^\]]|\[dependency-groups|\[[\w.-]*dependencies\])"
_REQUIREMENT = r"^[A-Za-z][\w.,\[\]-]*+ *+[=~<>]="

ECOSYSTEMS = {
    "github-actions": Ecosystem(rf"(?:\.github/workflows/)?{_YAML}", rf"\.github/workflows/{_YAML}"),
    "devcontainers": Ecosystem(_DEVCONTAINER, _DEVCONTAINER),
    "docker": Ecosystem(
        rf"(?i:[^/]*(?:docker|container)file[^/]*)|{_YAML}|[^/]*\.env(?:\.[^/]+)?",
        r"(?:[\w-]+\.)?(?:Docker|Container)file(?:\.(?!md$|j2$|in$|template$|dockerignore$)[\w-]+)?",
        r"^(?i:FROM) ++(?:--\S++ ++)?[^\s:@$]++(?::[^\s\d$@]*+[\d@]|@)",  # a tag such as `latest` has no next version
    ),
    "docker-compose": Ecosystem(_YAML),
    "nuget": Ecosystem(
        r"(?i:[^/]+\.(?:slnx?|slnf|\w*proj|props)|packages\.config|global\.json|(?:\.config/)?dotnet-tools\.json)",
        r"[^/]+\.(?:cs|fs|vb)proj",
        "<PackageReference",
        nests=True,
    ),
    "dotnet-sdk": Ecosystem(r"global\.json"),
    "uv": Ecosystem(_PYTHON, r"uv\.lock", nests=True),
    "pip": Ecosystem(
        _PYTHON,
        r"pyproject\.toml|Pipfile|requirements[\w-]*\.txt",
        rf"{_PYTHON_PACKAGES}|^\[packages\]|{_REQUIREMENT}",
        ("uv",),
        nests=True,
    ),
    "npm": Ecosystem(r"package\.json", r"package\.json", _PACKAGES, ("bun",), nests=True),
    "bun": Ecosystem(r"package\.json"),
    "cargo": Ecosystem(r"Cargo\.toml", r"Cargo\.toml", r"^\[[^\]\n]*dependencies", nests=True),
    "gomod": Ecosystem(r"go\.(?:mod|work)", r"go\.mod", r"^require\b", nests=True),
    "bundler": Ecosystem(r"Gemfile|gems\.rb|[^/]+\.gemspec", "Gemfile", nests=True),
    "composer": Ecosystem(r"composer\.json", r"composer\.json", '"require'),
    "maven": Ecosystem(r"pom\.xml|\.mvn/.+", r"pom\.xml", "<dependency>", nests=True),
    "gradle": Ecosystem(r"[^/]+\.gradle(?:\.kts)?|gradle/.+", r"build\.gradle(?:\.kts)?", "dependencies", nests=True),
    "mix": Ecosystem(r"mix\.exs", r"mix\.exs", nests=True),
    "pub": Ecosystem(r"pubspec\.yaml", r"pubspec\.yaml", nests=True),
    "swift": Ecosystem(r"Package\.swift|.+/Package\.resolved", r"Package\.swift", r"\.package\("),
    "terraform": Ecosystem(r"[^/]+\.(?:tf|hcl)"),
    "gitsubmodule": Ecosystem(r"\.gitmodules"),
    "pre-commit": Ecosystem(r"\.pre-commit[^/]*\.ya?ml"),
}


class Update(NamedTuple):
    """One directory of one entry."""

    ecosystem: str
    written: str  # the directory or glob
    globs: tuple[str, ...]  # empty for a plain directory
    branch: str | None  # None is the default branch
    security_only: bool
    place: Place

    @property
    def folder(self) -> str:
        return _from_root(self.written)

    def folders(self, tree: Tree) -> list[str]:
        """The real folders that it names."""
        if not self.globs:
            real = tree.follow(self.folder)
            return [real] if real in tree.folders else []
        return [folder for folder in tree.folders if any(_glob_names(glob, folder) for glob in self.globs)]


def example_config(*entries: str) -> dict[str, str]:
    """For the manual. Each entry starts with the name of its ecosystem."""
    return {CONFIG_PATHS[0]: "version: 2\nupdates:\n" + "".join(f"  - {{package-ecosystem: {e}}}\n" for e in entries)}


@check(
    "dependabot.directory",
    level="drift",
    reads=Files(*CONFIG_PATHS) + Removals("*"),
    bad={**example_config("docker, directory: /"), "deploy/Dockerfile": "FROM python:3.13\n"},
    good=example_config("docker, directory: /deploy"),
)
def directory(repo: Repo) -> Iterator[Finding]:
    """A Dependabot entry names a folder with no manifest.

    Dependabot does not search below the folder. Its run fails in a log that few people read, and the dependencies get
    no updates.

    Applies: Repositories with a .github/dependabot.yml.
    """
    seen = set()
    for update in sorted(read_updates(repo), key=lambda update: update.branch is not None):
        key = update.ecosystem, update.folder
        if key not in seen and (fault := _fault(repo.tree, update)):
            # A glob may wait for future folders, and another branch may have other files.
            proven = not update.globs and update.branch is None and not update.security_only
            yield found(
                "dependabot.directory",
                update.place,
                f"{update.ecosystem} {update.written}",
                f"the {update.ecosystem} entry for {update.written} updates nothing: {fault}",
                evidence=f"the entry targets {update.branch}, whose files may differ" if update.branch else "",
                remedy="name the folder that holds the manifest, or remove the entry",
                confidence="high" if proven else "medium",
            )
        seen.add(key)


def _fault(tree: Tree, update: Update) -> str | None:
    folders = update.folders(tree)
    if not folders:
        if tree.opaque(update.folder + "/*"):
            return None
        if not update.globs and "*" in update.written:
            return "`directory` takes no glob, though `directories` does"
        return "no folder matches" if update.globs else "there is no such folder"
    ecosystem = ECOSYSTEMS.get(update.ecosystem)
    paths = (path for folder in folders for path in _paths_from(tree, folder))
    if ecosystem is None or any(map(re.compile(ecosystem.accepts).fullmatch, paths)):
        return None
    return f"{'no matching folder holds a' if update.globs else 'the folder holds no'} manifest of that kind"


def _paths_from(tree: Tree, folder: str) -> Iterator[str]:
    """Symlinks too, since one may stand for a manifest."""
    yield from (relative for _, relative in tree.files_under(folder))
    prefix = folder + "/" if folder else ""
    links = (path for path, entry in tree.entries.items() if not entry.regular)
    yield from (path.removeprefix(prefix) for path in links if path.startswith(prefix))


def config_path(tree: Tree) -> str | None:
    return next(filter(tree.is_file, CONFIG_PATHS), None)


@memoized
def read_updates(repo: Repo) -> list[Update]:
    path = config_path(repo.tree)
    if path is None or repo.excluded(path):
        raise NotApplicable("there is no Dependabot config")
    document = repo.tree.document(path)
    root = parse_data(document)
    if root.value is None:
        return []
    entries = root.get("updates")
    if entries is None or not isinstance(entries.value, list | None):
        raise document.error("`updates` must be a list", entries.start if entries else None)
    return [update for entry in entries.elements() for update in _updates_of(document, entry)]


def _updates_of(document: Document, entry: Node) -> list[Update]:
    ecosystem, several, single = entry.get("package-ecosystem"), entry.get("directories"), entry.get("directory")
    directories = several.elements() if several else [single] if single else []
    if ecosystem is None or not directories or any(node.value is None for node in directories):
        raise document.error("an entry needs `package-ecosystem`, and `directory` or a list `directories`", entry.start)
    branch, limit = entry.get("target-branch"), entry.get("open-pull-requests-limit")
    return [
        Update(
            ecosystem.text,
            node.text,
            _globs(document, node) if several else (),
            branch.text if branch and branch.value else None,
            limit is not None and limit.text == "0",
            document.place(node.start),
        )
        for node in directories
    ]


def _globs(document: Document, node: Node) -> tuple[str, ...]:
    if set(node.text).isdisjoint("*?[{"):
        return ()
    try:
        return tuple(expand_braces(_from_root(node.text)))
    except ValueError as error:
        raise document.error(f"a directory cannot be matched: {error}", node.start) from None


def _from_root(written: str) -> str:
    return posixpath.normpath("/" + written.strip().lstrip("/")).lstrip("/")


def _glob_names(glob: str, folder: str) -> bool:
    """A closing `**` or `**/*` takes in the folder that it starts from."""
    start = glob.removesuffix("/*") if glob.endswith("**/*") else glob
    if start.endswith("**") and matches(start[:-2].rstrip("/"), folder):
        return True
    return matches(glob, folder)
