"""The repositories that a hub is started from: where each lives, and the ways in which it spells its own name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.formats.data import dig, load_data
from driftgate.hub.templates import placeholder
from driftgate.repo.git import Git, Location, locate, origin_url, repository_name, slug_of
from driftgate.repo.remote import for_runners, is_url, server_url, web_address, without_credentials
from driftgate.repo.tree import Tree, commit_tree

# Where a package's manifest names it.
MANIFESTS = {
    "pyproject.toml": ("project", "name"),
    "package.json": ("name",),
    "Cargo.toml": ("package", "name"),
    "composer.json": ("name",),
}


class Clone(NamedTuple):
    name: str
    root: str
    origin: str
    branch: str
    tree: Tree

    @property
    def owner(self) -> str:
        return (slug_of(self.origin) or "").rpartition("/")[0]


def clone_at(location: Location, tree: Tree, name: str | None = None) -> Clone:
    name = name or repository_name(location).rpartition("/")[2]
    return Clone(name, location.root, without_credentials(origin_url(location.git)), _main_branch(location.git), tree)


def open_family(paths: Sequence[str], stack: ExitStack) -> list[Clone]:
    """Each is read at its main branch, as a sweep will read it."""
    clones: dict[str, Clone] = {}
    for path in paths:
        location = locate(path)
        if location.git is None:
            raise DriftgateError(f"`--from`: {path} is not a git repository")
        git = stack.enter_context(location.git)
        clone = clone_at(location, commit_tree(git, git.require_commit(_main_branch(git), path)))
        if other := clones.get(clone.name.casefold()):
            raise DriftgateError(f"`--from`: {other.root} and {clone.root} are both named {clone.name}")
        clones[clone.name.casefold()] = clone
    if len(clones) < 2:
        raise DriftgateError("`--from` takes two or more repositories; without it, the hub is made from this one")
    return [clones[name] for name in sorted(clones)]


def _main_branch(git: Git | None) -> str:
    if git is None:
        return "main"
    if remote := git.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    usual = next((name for name in ("main", "master") if git.commit_of(f"refs/heads/{name}")), None)
    return usual or git.ask("symbolic-ref", "--quiet", "--short", "HEAD") or "main"


def common_owner(clones: Sequence[Clone]) -> str:
    owners = Counter(clone.owner for clone in clones if clone.owner)
    return owners.most_common(1)[0][0] if owners else ""


def url_of(clone: Clone, owner: str) -> str | None:
    """None where the registry's `owner` and the name say it."""
    if web_address(clone.origin) == f"{server_url()}/{owner}/{clone.name}":
        return None
    return for_runners(clone.origin) if is_url(clone.origin) else clone.root


def names_of(clone: Clone, shared: Iterable[str]) -> dict[str, str]:
    """For a repository `my-shop`, perhaps the title `My Shop`, the package `acme-shop` and the module `acme_shop`."""
    any_spelling = "[-_ ]?".join(map(re.escape, re.split(r"[-_]", clone.name)))
    documents = filter(None, map(clone.tree.document_or_none, shared))
    words = (word for one in documents for word in re.findall(rf"(?i)(?<![\w-]){any_spelling}(?![\w-])", one.text))
    titles = Counter(word for word in words if word != clone.name and not word.islower())
    package = _package_name(clone.tree) or clone.name
    return {
        "name": clone.name,
        "title": titles.most_common(1)[0][0] if titles else clone.name,
        "package": package,
        "module": re.sub(r"[-.]", "_", package.rpartition("/")[2]).lower(),
    }


def _package_name(tree: Tree) -> str | None:
    for path, keys in MANIFESTS.items():
        try:
            if isinstance(name := dig(load_data(tree.document(path)), *keys), str):
                return name
        except Unreadable:
            continue
    return None


def as_template(text: str, variables: Mapping[str, str]) -> str:
    """Of two variables with one value, the first is used."""
    by_value = {value: name for name, value in reversed(list(variables.items())) if value}
    values = "|".join(map(re.escape, sorted(by_value, key=len, reverse=True)))
    return re.sub(rf"(?<![A-Za-z0-9${{])(?:{values})(?![A-Za-z0-9])", lambda word: placeholder(by_value[word[0]]), text)
