"""Claims about files and functions, against the tree."""

import posixpath
import re
from typing import NamedTuple

from driftgate.checks.memory.checkout import recorded_claims
from driftgate.checks.memory.code_claims import is_path
from driftgate.checks.memory.files import read_named
from driftgate.checks.memory.model import Claim, Result, fresh, stale, unseen, unverifiable
from driftgate.core.finding import Related
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document, is_binary
from driftgate.inputs import Repo

_SOURCE = regex(
    r"(?:^|/)[^./]+$|\.(?:py|[cm]?[jt]sx?|vue|svelte|astro|html|go|rs|rb|php|java|kts?|scala|swift|dart|cs|fs|[chm]|cc"
    r"|[ch]pp|sh|bash|zsh|bats|ps1|psm1|pl|pm|lua|exs?|sql|sol|zig|gd|[rR]|jl|hs|clj|el|vim|ipynb)$"
)
_DEFINITION = regex(r"^(?:(?:export|default|async|pub) )*(?:def|function|func|fn|class) +(\w+)|^(\w+) *\(\) *\{", re.M)
_SYMBOL_KINDS = ("function", "removed-function", "renamed")


class _Symbols(NamedTuple):
    used: set[str]
    defined: dict[str, Related]  # at the top level of a file


def check_function(repo: Repo, claim: Claim) -> Result:
    if claim.value in _symbols(repo).used:
        return fresh(claim)
    if not any(map(_SOURCE.search, repo.tree.files)):
        return unverifiable(claim, "there are no source files")
    return stale(claim, "in no source file")


def check_removed_function(repo: Repo, claim: Claim) -> Result:
    definition = _symbols(repo).defined.get(claim.value)
    if definition is None:
        return fresh(claim)
    # A one-word name may well be another function's.
    return stale(claim, "still defined", proven=bool(re.search("_|[a-z][A-Z]", claim.value)), source=definition)


def check_deleted(repo: Repo, claim: Claim) -> Result:
    if repo.tree.resolve(claim.value):
        return stale(claim, "still there")
    if repo.tree.opaque(claim.value):
        return unverifiable(claim, "it is outside this repository")
    if _exists(repo, claim.value):
        return unverifiable(claim, "a file in another folder has that name")
    return fresh(claim)


def check_renamed(repo: Repo, claim: Claim) -> Result:
    old, new = claim.about, claim.value
    if not (is_path(old) and is_path(new)):
        symbols = _symbols(repo)
        if _last_word(new) in symbols.used:  # the old name may stay as an alias
            return fresh(claim)
        if definition := symbols.defined.get(old):
            return stale(claim, f"still named {old}", source=definition)
        return unverifiable(claim, "no source file has that name, which may not be a symbol's")
    if _exists(repo, new):
        return stale(claim, f"{old} is there too", proven=False) if repo.tree.is_file(old) else fresh(claim)
    if repo.tree.resolve(old) and not repo.gitignore.ignores(new):
        return stale(claim, f"still named {old}")
    return missing(repo, claim, new)


def check_link(repo: Repo, claim: Claim) -> Result:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(claim.place.path or ""), claim.value))
    if repo.tree.resolve(target) or repo.tree.resolve(claim.value) or read_named(repo, target):
        return fresh(claim)
    if repo.tree.opaque(target) or (claim.place.path in repo.tree.entries and repo.gitignore.ignores(target)):
        return unverifiable(claim, "git does not track that place")
    return stale(claim, "no such file")


def missing(repo: Repo, claim: Claim, path: str) -> Result:
    """An absent path is stale only where history shows that it went."""
    if not repo.gitignore.ignores(path) and (
        removed := repo.removal_history.removed_paths([path.rstrip("/")]).get(path.rstrip("/"))
    ):
        return stale(claim, f"gone: {removed.evidence}")
    if repo.removal_history.partial:
        return unseen(claim, "it is absent, and this clone lacks the history", "run `git fetch --unshallow`")
    return unverifiable(claim, "git has never tracked that path")


def _exists(repo: Repo, path: str) -> bool:
    """From the root, or from any folder."""
    ending = "/" + path.rstrip("/")
    candidates = (*repo.tree.named(posixpath.basename(ending)), *repo.tree.folders)
    return bool(repo.tree.resolve(path)) or any(candidate.endswith(ending) for candidate in candidates)


def _last_word(name: str) -> str:
    return name.rpartition(".")[2]


@memoized
def _symbols(repo: Repo) -> _Symbols:
    """One pass over the source for all the names."""
    claims = [claim for claim in recorded_claims(repo) if claim.kind in _SYMBOL_KINDS]
    wanted = {_last_word(name) for claim in claims for name in (claim.value, claim.about)}
    symbols = _Symbols(set(), {})
    for path in filter(_SOURCE.search, repo.tree.files):
        if not repo.owns(path) or is_binary(data := repo.tree.read(path)):
            continue
        document = Document(path, data)
        if used := wanted.intersection(re.findall(r"\w+", document.text)):
            symbols.used.update(used)
            for match in _DEFINITION.finditer(document.text):
                if (name := match[1] or match[2]) in used:
                    symbols.defined.setdefault(name, Related(path, document.line_at(match.start()), f"defines {name}"))
    return symbols
