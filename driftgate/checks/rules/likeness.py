"""Whether two rules say the same thing."""

import unicodedata
from typing import NamedTuple

from driftgate.core.lazy import regex

_TOKEN = regex(r"`[^`]+`|\w[\w'+#/-]*(?:\.\w[\w/-]*)*|[,;:.]")
_FILLER_WORDS = (
    "a an the all any every each always must shall should please be is are been to of in on for with by at as it its "
    "that this these you your we our use using used follow follows ensure make sure do does and have has"
)
_REJECTING_WORDS = "not never no don't avoid without instead rather over cannot can't mustn't shouldn't"
_FILLER, _REJECTING = frozenset(_FILLER_WORDS.split()), frozenset(_REJECTING_WORDS.split())
_SYNONYMS = {"execute": "run", "prior": "before", "convention": "pattern", "form": "pattern", "pr": "pull"}
_ENDING = regex(r"(?<=\w{3})(?:ing|ed|es|s|e)\Z")
_DOUBLED = regex(r"(\w)\1\Z")
_EMPHASIS = regex(r"(`[^`]*`)|\*+")
_ALIKE, _ALIKE_WITH_PATTERN = 0.65, 0.4


class Gist(NamedTuple):
    words: frozenset[str]  # stems, and code spans as written
    rejected: frozenset[str]  # those that follow a "not" or an "instead of"
    literals: frozenset[str]  # code spans, paths and numbers, which no rewording changes
    order: tuple[str, ...]


def wording(text: str) -> str:
    """Equal for rules that differ only in emphasis, the case of prose or a final stop."""
    parts = _EMPHASIS.sub(r"\1", unicodedata.normalize("NFC", text)).rstrip(".;! ").split("`")
    return "`".join(part if index % 2 else part.casefold() for index, part in enumerate(parts))


def gist_of(text: str) -> Gist:
    words, rejected, literals = [], set(), set()
    rejecting = False
    for token in _TOKEN.findall(wording(text).replace("\u2019", "'")):
        if token in _REJECTING or token in ",;:.":
            rejecting = token in _REJECTING
        elif token not in _FILLER:
            is_literal = not token.replace("-", "").replace("'", "").isalpha()
            word = token if is_literal else _DOUBLED.sub(r"\1", _ENDING.sub("", _SYNONYMS.get(token, token)))
            words.append(word)
            if is_literal:
                literals.add(word)
            if rejecting:
                rejected.add(word)
    return Gist(frozenset(words), frozenset(rejected), frozenset(literals), tuple(words))


def reworded(one: Gist, other: Gist) -> bool:
    shared = one.words & other.words
    if len(shared) < 3 or one.literals != other.literals or one.rejected & shared != other.rejected & shared:
        return False
    if one.words == other.words and _swapped(one.order, other.order):
        return False
    overlap = len(shared) / len(one.words | other.words)
    if any("<" in literal or "{" in literal for literal in one.literals):  # both spell out one naming pattern
        return overlap >= _ALIKE_WITH_PATTERN
    # Where each has a word of its own, such as "tabs" and "spaces", that word may be the whole point.
    return overlap >= _ALIKE and shared in (one.words, other.words)


def _swapped(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Two words that trade places across others, as in "from A to B", turn a rule around."""
    moved = [index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]]
    return len(one) == len(other) and len(moved) == 2 and moved[1] - moved[0] > 1
