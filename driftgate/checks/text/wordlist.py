"""The words that text.spelling and text.narration look for, and one fast search for all of them."""

import os
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown

# A word that one of these lists is a package's name.
MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "Cargo.toml", "Gemfile"),
    *("pubspec.yaml", "*requirements*.txt", "*requirements*.in", "*packages*.txt"),
)

# Each phrase of text.narration holds one of these.
_NARRATION_HINTS = (
    *(b"previously", b"formerly", b"originally", b"refactored", b"rewritten", b"renamed", b"moved"),
    *(b"used to", b"changed to", b"updated to", b"switched to", b"now"),
    *(b"this fix", b"this refactor", b"this pr", b"this pull", b"the old", b"the previous", b"the earlier"),
)
_HINT_WORDS = {hint: frozenset(hint.split()) for hint in _NARRATION_HINTS}
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789"


class _Words(NamedTuple):
    folded: bytes  # a space, one byte for each character of the text, and a space
    present: frozenset[bytes]


@cache
def respellings(locale: str) -> dict[bytes, bytes]:
    """The right spelling, by the wrong one."""
    # importlib.resources takes longer to import than this whole check takes to run.
    with open(os.path.join(os.path.dirname(__file__), f"{locale}.txt"), "rb") as file:
        _notice, _, pairs = file.read().partition(b"---")
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def find_words(document: Document, locale: str) -> dict[int, str]:
    """Each word that the locale spells otherwise, in lower case, by its offset, wherever in the text it stands."""
    folded, present = _words(document)
    wrong = (word for word in present if word in respellings(locale))
    return {offset: word.decode() for word in wrong for offset in _offsets(folded, word)}


def narration_hints(document: Document) -> Iterator[int]:
    """The offsets near which a comment might tell the code's history."""
    folded, present = _words(document)
    for hint, words in _HINT_WORDS.items():
        if words <= present:
            yield from _offsets(folded, hint)


@memoized
def _words(document: Document) -> _Words:
    # An underscore is emphasis in Markdown, and part of a name anywhere else.
    table = _folding(_WORD_BYTES if is_markdown(document.path) else _WORD_BYTES + b"_")
    folded = b" %b " % document.text.encode("ascii", "replace").translate(table)
    return _Words(folded, _sought().intersection(folded.split()))


@cache
def _folding(word_bytes: bytes) -> bytes:
    """Lowers the case, and turns whatever parts two words into a space."""
    return bytes(byte if byte in word_bytes else 32 for byte in bytes(range(256)).lower())


@cache
def _sought() -> frozenset[bytes]:
    return frozenset[bytes]().union(respellings("en-US"), respellings("en-GB"), *_HINT_WORDS.values())


def _offsets(folded: bytes, phrase: bytes) -> Iterator[int]:
    """A search is much slower for a needle that ends in a common byte, so the last space is tested apart."""
    offset, needle = -1, b" " + phrase
    while (offset := folded.find(needle, offset + 1)) >= 0:
        if folded.startswith(b" ", offset + len(needle)):
            yield offset
