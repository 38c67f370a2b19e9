"""The entries of Dependabot's config, one for each directory that they name."""

import posixpath
from typing import NamedTuple

from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.globs import expand_braces, matches
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

CONFIG_PATHS = (".github/dependabot.yml", ".github/dependabot.yaml")


class Update(NamedTuple):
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
