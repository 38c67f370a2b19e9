"""Judges claims about the code: its version, its number of tests, its files and its functions. Nothing is run."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from driftgate.checks.memory.claims import is_path, recorded_claims
from driftgate.checks.memory.model import Claim, Verdict, fresh, named_file, stale, unseen, unverifiable
from driftgate.core.finding import Related
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document, is_binary
from driftgate.formats.version import numbers_of
from driftgate.inputs import Repo
from driftgate.project.packages import SCAFFOLD_DEFAULTS, members
from driftgate.project.versions import Spot, Value, agree, bare, read_spot

_ASSIGNMENT = r"""^(?:readonly +|export +)?(?:VERSION|VER|V|\w+_version)=["']?(\d+\.[\w.-]+)"""
_SCAFFOLDED = ("0.0.0", *SCAFFOLD_DEFAULTS)  # what a new manifest starts with, and many keep for good

_MAX_MISCOUNT = 2  # tests
# For each runner: its files, and what opens one test.
_RUNNERS = {
    "bats": (r"\.bats$", r"^[ \t]*@test\b"),
    "python": (r"(?:^|/)test[^/]*\.py$|_test\.py$", r"^[ \t]*(?:async )?def test"),
    "javascript": (r"(?:\.(?:test|spec)|(?:^|/)(?:__tests__|test)/[^/]+)\.[cm]?[jt]sx?$", r"^[ \t]*(?:it|test)\("),
    "go": (r"_test\.go$", r"^func Test(?!Main\b)"),
    "rust": (r"\.rs$", r"^[ \t]*#\[(?:\w+::)?test\b"),
    "ruby": (r"_(?:spec|test)\.rb$", r"^[ \t]*(?:(?:it|test) ['\"{]|def test_)"),
    "annotated": (r"Tests?\.(?:java|kt|cs|swift)$", r"^[ \t]*(?:@Test\b|\[(?:Fact|Test|TestMethod)\b|func test)"),
}
_GENERATES = regex(r"parametri[sz]e|parameterized|params=|generate_tests|^class \w+\((?!\S*TestCase\))", re.M)

_SOURCE = regex(
    r"(?:^|/)[^./]+$|\.(?:py|[cm]?[jt]sx?|vue|svelte|astro|html|go|rs|rb|php|java|kts?|scala|swift|dart|cs|fs|[chm]|cc"
    r"|[ch]pp|sh|bash|zsh|bats|ps1|psm1|pl|pm|lua|exs?|sql|sol|zig|gd|[rR]|jl|hs|clj|el|vim|ipynb)$"
)
_DEFINITION = regex(r"^(?:(?:export|default|async|pub) )*(?:def|function|func|fn|class) +(\w+)|^(\w+) *\(\) *\{", re.M)
_SYMBOL_KINDS = ("function", "removed-function", "renamed")


class _TestCount(NamedTuple):
    by_runner: Counter[str]
    generated: bool  # a run may report more tests than are written out


class _Symbols(NamedTuple):
    used: set[str]
    defined: dict[str, Related]  # at the top level of a file


@memoized
def project_versions(repo: Repo) -> list[Value]:
    """The likeliest source first."""
    tree = repo.tree
    found, broken = members(repo, tree, "")
    if found:
        return [member.value for member in found]
    if broken:
        raise broken[0]
    for path, inner in tree.files_under("files"):  # where a shell project keeps its scripts
        is_script = "/" not in inner and tree.read(path).startswith(b"#!")
        if is_script and (values := read_spot(tree, Spot(path, pattern=_ASSIGNMENT))):
            return values[:1]
    return []


def same_version(one: str, other: str) -> bool:
    """1.4 stands for any 1.4.x."""
    short, long = sorted((bare(one), bare(other)), key=len)
    return long == short or (short.count(".") == 1 and long.startswith(short + "."))


def check_version(repo: Repo, claim: Claim) -> Verdict:
    values = project_versions(repo)
    if not values:
        return unverifiable(claim, "no manifest at the root gives a version")
    if any(same_version(claim.value, value.text) or agree(value, value._replace(text=claim.value)) for value in values):
        return fresh(claim)
    if not (claim.sure or _names_project(repo, claim.about)):
        return unverifiable(claim, "it may be the version of something else")
    if broken := members(repo, repo.tree, "")[1]:
        raise broken[0]  # it may hold the recorded version
    source = values[0]
    unkept = source.text in _SCAFFOLDED and numbers_of(claim.value) > numbers_of(source.text)
    same_scheme = len(numbers_of(claim.value)) == len(numbers_of(source.text))
    related = Related(source.path, source.line, source.text)
    return stale(claim, source.text, proven=same_scheme and not unkept, source=related)


def _names_project(repo: Repo, title: str) -> bool:
    name = re.sub(r"[\W_]", "", title.lower())
    return bool(name) and any(member.name == name for member in members(repo, repo.tree, "")[0])


def check_tests(repo: Repo, claim: Claim) -> Verdict:
    by_runner, generated = _count_tests(repo)
    total, recorded = by_runner.total(), int(claim.about)
    if not total:
        return unverifiable(claim, "no tests were found that can be counted")
    if any(abs(count - recorded) <= _MAX_MISCOUNT for count in (total, *by_runner.values())):
        return fresh(claim)
    if not claim.sure:
        return unverifiable(claim, f"it may count only a part of the {total} tests")
    if generated or len(by_runner) > 1:
        return unverifiable(claim, f"{total} are written out, and only a run gives the exact number")
    return stale(claim, str(total), proven="bats" in by_runner)


@memoized
def _count_tests(repo: Repo) -> _TestCount:
    by_runner: Counter[str] = Counter()
    generated = False
    for runner, (files, test) in _RUNNERS.items():
        for path in filter(re.compile(files).search, repo.tree.files):
            text = repo.tree.document(path).text if repo.owns(path) else ""
            if count := len(re.findall(test, text, re.M)):
                by_runner[runner] += count
                generated |= bool(_GENERATES.search(text)) if runner == "python" else runner != "bats"
    return _TestCount(by_runner, generated)


def check_function(repo: Repo, claim: Claim) -> Verdict:
    if claim.value in _symbols(repo).used:
        return fresh(claim)
    if not any(map(_SOURCE.search, repo.tree.files)):
        return unverifiable(claim, "there are no source files")
    return stale(claim, "in no source file")


def check_removed_function(repo: Repo, claim: Claim) -> Verdict:
    definition = _symbols(repo).defined.get(claim.value)
    if definition is None:
        return fresh(claim)
    # A one-word name may well be another function's.
    return stale(claim, "still defined", proven=bool(re.search("_|[a-z][A-Z]", claim.value)), source=definition)


def check_deleted(repo: Repo, claim: Claim) -> Verdict:
    if repo.tree.resolve(claim.value):
        return stale(claim, "still there")
    if repo.tree.opaque(claim.value):
        return unverifiable(claim, "it is outside this repository")
    if _exists(repo, claim.value):
        return unverifiable(claim, "a file in another folder has that name")
    return fresh(claim)


def check_renamed(repo: Repo, claim: Claim) -> Verdict:
    old, new = claim.about, claim.value
    if not (is_path(old) and is_path(new)):
        symbols = _symbols(repo)
        if new.rpartition(".")[2] in symbols.used:  # the old name may stay as an alias
            return fresh(claim)
        if definition := symbols.defined.get(old):
            return stale(claim, f"still named {old}", source=definition)
        return unverifiable(claim, "no source file has that name, which may not be a symbol's")
    if _exists(repo, new):
        return stale(claim, f"{old} is there too", proven=False) if repo.tree.is_file(old) else fresh(claim)
    if repo.tree.resolve(old) and not repo.gitignore.ignores(new):
        return stale(claim, f"still named {old}")
    return absent_path(repo, claim, new)


def check_link(repo: Repo, claim: Claim) -> Verdict:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(claim.place.path or ""), claim.value))
    if repo.tree.resolve(target) or repo.tree.resolve(claim.value) or named_file(repo, target):
        return fresh(claim)
    if repo.tree.opaque(target) or (claim.place.path in repo.tree.entries and repo.gitignore.ignores(target)):
        return unverifiable(claim, "git does not track that place")
    return stale(claim, "no such file")


def absent_path(repo: Repo, claim: Claim, path: str) -> Verdict:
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


@memoized
def _symbols(repo: Repo) -> _Symbols:
    """One pass over the source for all the names."""
    claims = [claim for claim in recorded_claims(repo) if claim.kind in _SYMBOL_KINDS]
    wanted = {name.rpartition(".")[2] for claim in claims for name in (claim.value, claim.about)}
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
