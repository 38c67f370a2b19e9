"""What text.invisible and text.ascii both know about characters.

Every commit imports this module, so it stays light.
"""

import re
import unicodedata

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo

# Ranges for a regex character class.
BIDI_CONTROLS = "\u202a-\u202e\u2066-\u2069"
DIRECTION_MARKS = "\u061c\u200e\u200f"
ZERO_WIDTH = "\u115f\u1160\u180e\u200b-\u200d\u2060-\u2064\u206a-\u206f\u3164\ufeff\uffa0"
TAGS = "\U000e0000-\U000e007f"
SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
INVISIBLE = BIDI_CONTROLS + DIRECTION_MARKS + ZERO_WIDTH + TAGS + SELECTORS

_ASCII = bytes(range(128))


@memoized
def beyond_ascii(document: Document) -> str:
    """The text's other characters, which are far quicker to search than all of it."""
    return "" if document.text.isascii() else document.text.encode().translate(None, _ASCII).decode()


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def describe(character: str) -> str:
    return f"{code_point(character)} {unicodedata.name(character, '')}".rstrip()


@memoized
def allowed_characters(repo: Repo) -> frozenset[str]:
    """An entry of `text.allow` is a code point, as in `U+2014`, or the characters themselves."""
    allowed: set[str] = set()
    for entry in repo.config.options("text").get("allow", ()):
        numbered = re.fullmatch(r"U\+((?:10|[0-9A-F])?[0-9A-F]{4})", entry, re.IGNORECASE)
        allowed.update(chr(int(numbered[1], 16)) if numbered else entry)
    return frozenset(allowed)
