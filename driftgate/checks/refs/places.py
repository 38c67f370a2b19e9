"""Looks a path up as a reader would."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache

from driftgate.checks.refs import shapes
from driftgate.core.lazy import memoized, regex
from driftgate.formats.globs import compile_glob, expand_braces
from driftgate.inputs import Repo
from driftgate.repo.tree import SYMLINK, Tree, folded

_COMPILED_FROM = {"js": ("ts", "tsx", "jsx"), "mjs": ("mts",), "cjs": ("cts",), "css": ("scss", "less")}
_MADE_FROM_A_MODEL = regex(r"[._-](?:example|sample|template|tmpl|tpl|dist|default|in|j2|jinja2?)(?=\.|$)")


class Index:
    """Files and folders, by their last part."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths: set[str] = set()
        self._by_name: dict[str, list[str]] = {}
        self._grouped: dict[tuple[str, Callable[[str], str]], dict[str, list[str]]] = {}
        for path in paths:
            while path and path not in self.paths:
                self.paths.add(path)
                folder, _, name = path.rpartition("/")
                self._by_name.setdefault(folded(name), []).append(path)
                path = folder

    def named(self, name: str) -> list[str]:
        """In any letter case."""
        return self._by_name.get(folded(name), [])

    def ending_in(self, path: str) -> list[str]:
        return [found for found in self.named(path.rpartition("/")[2]) if f"/{found}".endswith(f"/{path}")]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            folder, _, name = path.rpartition("/")
            children.setdefault(folder, []).append(name)
        return children

    def children_like(self, folder: str, form: Callable[[str], str], wanted: str) -> list[str]:
        """The names in a folder whose `form` is the wanted one."""
        if (folder, form) not in self._grouped:
            groups = self._grouped[folder, form] = {}
            for name in self.children.get(folder, ()):
                groups.setdefault(form(name), []).append(name)
        return self._grouped[folder, form].get(wanted, [])


class Places:
    def __init__(self, repo: Repo) -> None:
        self.tree = repo.tree
        self._gitignore = repo.gitignore

    @cached_property
    def index(self) -> Index:
        return Index(self.tree.entries)

    @cached_property
    def bracketed_names(self) -> set[str]:
        return {name for path in self.tree.entries if "[" in path for name in re.findall(r"\[[^/]*\]", path)}

    @cached_property
    def subfolders(self) -> dict[str, list[str]]:
        """For each folder, the names in it that a path can go on from: folders, links and submodules."""
        plain = {path for path, entry in self.tree.entries.items() if entry.regular}
        return {
            folder: [name for name in names if posixpath.join(folder, name) not in plain]
            for folder, names in self.index.children.items()
        }

    def has(self, path: str) -> bool:
        """It exists, or lies where this tree cannot see."""
        return path in self.tree.entries or self.tree.resolve(path) is not None or self.tree.opaque(path)

    def stands_for_a_file(self, path: str) -> bool:
        """A module named without its extension, a compiled file, or a local copy of a committed model."""
        folder, name = posixpath.split(self.tree.follow(path) or "")
        stem, _, extension = name.rpartition(".")
        sources = (name, *(f"{stem}.{source}" for source in _COMPILED_FROM.get(extension, ())))
        if any(posixpath.join(folder, source) in self.index.paths for source in sources):
            return True
        siblings = self.index.children_like(folder, _copy_name, name)
        if _module_name(name) and not shapes.has_file_name(name):
            siblings = siblings + self.index.children_like(folder, _module_name, _module_name(name))
        return any(sibling[:2] == name[:2] for sibling in siblings)

    def ignored(self, path: str) -> bool:
        """Git ignores it, or all that a folder there would hold."""
        real = self.tree.follow(path) or path
        return self._gitignore.ignores(real) or self._gitignore.ignores(f"{real}/any")

    def in_other_case(self, path: str) -> str | None:
        wanted = folded(self.tree.follow(path) or path)
        return next((found for found in self.index.named(posixpath.basename(wanted)) if folded(found) == wanted), None)

    def deepest_folder(self, path: str) -> str:
        """The longest start of a path that exists."""
        while path and not self.tree.is_folder(path):
            path = posixpath.dirname(path)
        return path

    def through_links(self, path: str) -> bool:
        """Whether the path's first part is a linked folder, anywhere in the tree, that leads on to the rest."""
        first, _, rest = path.partition("/")
        links = (link for link in self.tree.named(first) if self.tree.entries[link].mode == SYMLINK)
        return any(self.has(f"{link}/{rest}") for link in links)


def _copy_name(model: str) -> str:
    return _MADE_FROM_A_MODEL.sub("", model)


def _module_name(name: str) -> str:
    return name.partition(".")[0]


@memoized
def places_of(repo: Repo) -> Places:
    return Places(repo)


@lru_cache(maxsize=4096)
def joined(folder: str, path: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
    return "" if path == "." else path


def tail_of(path: str) -> str:
    """Less the `./` and `../` that it starts with, so that it can be looked for under any folder."""
    return re.sub(r"^(?:\.\./)+", "", joined("", path))


def matching(glob: str, paths: Collection[str], tree: Tree | None = None) -> list[str]:
    """The paths that a glob matches from any folder. Raises ValueError if its braces expand too far."""
    patterns = expand_braces(re.sub(r"^(?:\.{0,2}/)+", "", glob).rstrip("/"))
    if tree and (real := tree.resolve(start := shapes.before_wildcard(glob))):
        patterns += expand_braces(f"{real}/{glob.removeprefix(start)}".rstrip("/"))
    found = []
    for pattern in patterns:
        literal = max(re.split(r"\*+/?|\?|\[[^/]*\]", pattern), key=len)
        # Brackets may be a class, or part of a folder's name, as in routers.
        regexes = [compile_glob("**/" + text) for text in {pattern, pattern.replace("[", "\\[")}]
        found += [path for path in paths if literal in path and any(regex.fullmatch(path) for regex in regexes)]
    return sorted(found)
