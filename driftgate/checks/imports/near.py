"""Finds the existing file that a failed import was meant to load."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.loaders import MAX_TARGET_LENGTH, Target, extension, resolve
from driftgate.agents.walk import folders_down_to
from driftgate.checks.imports.survey import DOCUMENT_TYPES
from driftgate.checks.imports.words import Word, as_path
from driftgate.core.lazy import memoized, regex
from driftgate.inputs import Repo
from driftgate.repo.tree import differ_in_accents, folded

_WITH_SPACES = regex(r"[\w./-]+(?: [\w/-]+){1,5}\.\w+")


class NearMiss(NamedTuple):
    file: Target
    length: int  # of the text that names it
    causes: tuple[str, ...]  # none where the path itself is right
    guessed: bool = False  # the path as written names no file
    plain_word: bool = False  # it could as well be a person's name or a tag


def near_miss(repo: Repo, word: Word) -> NearMiss | None:
    if word.tried and word.tried.status == "refused-type":
        return NearMiss(word.tried, len(word.stem), ())
    misses = (miss for miss in _candidates(repo, word) if miss.file.status in ("file", "refused-type"))
    return next((miss for miss in misses if miss.file.path != word.document.path), None)


def _candidates(repo: Repo, word: Word) -> Iterator[NearMiss]:
    tree, meant, length = repo.tree, word.meant, len(word.stem)
    causes = ("a backslash is not a path separator",) if "\\" in word.stem.replace("\\ ", "") else ()
    plain = "/" not in meant and "." not in meant and not meant.isupper()
    exact = word.resolve(tree, meant)
    yield NearMiss(exact, length, causes, plain_word=plain)
    if spaced := _WITH_SPACES.match(word.document.text, word.start, word.start + MAX_TARGET_LENGTH):
        yield NearMiss(word.resolve(tree, as_path(spaced[0])), len(spaced[0]), ("the path ends at the first space",))
    if exact.status != "missing" or (plain and not word.alone()):
        return
    if other_case := _by_folded_name(repo).get(folded(exact.path)):
        what = "the encoding of an accent" if differ_in_accents(other_case, exact.path) else "the letter case"
        cause = f"{what} differs, which fails on Linux"
        yield NearMiss(resolve(tree, word.reading.loader, "", "./" + other_case), length, (*causes, cause), True, plain)
    if not extension(meant):
        for suffix in DOCUMENT_TYPES:
            cause = "no extension is added to a target"
            yield NearMiss(word.resolve(tree, meant + suffix), length, (*causes, cause), True)
    for folder in reversed(folders_down_to(word.base)[:-1]):
        cause = f"paths start from {word.base}/, the folder of this file"
        yield NearMiss(resolve(tree, word.reading.loader, folder, meant), length, (*causes, cause), True, plain)


@memoized
def _by_folded_name(repo: Repo) -> dict[str, str]:
    return {folded(path): path for path in sorted(repo.tree.entries)}
