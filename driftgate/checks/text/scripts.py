"""The invisible characters that emoji and the world's scripts need."""

import re

from driftgate.checks.text.characters import BIDI_CONTROLS, DIRECTION_MARKS
from driftgate.checks.text.spots import Spot
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document

_BIDI_CONTROL = regex(f"[{BIDI_CONTROLS}]")
_RIGHT_TO_LEFT = regex(
    "[\u05d0-\u05f2\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_FLAG_TAGS = regex("[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f")
_BLACK_FLAG = "\U0001f3f4"

# Arabic, Hebrew, the scripts of South and Southeast Asia, Mongolian, Tifinagh and their kin.
_JOINING = "\u0590-\u109f\u1700-\u1cff\u2d30-\u2d7f\ua800-\uabff\ufb1d-\ufdff\ufe70-\ufefc\U00010a00-\U00011fff"
_JOINING += "\U0001e900-\U0001e95f"
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u1950-\u1aaf\u1b00-\u1b7f\ua980-\uaadf"  # no spaces between words
_EMOJI = "\u2190-\u21ff\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff"
_JAMO = "\u1100-\u115e\u1161-\u11ff"
_NEEDED_BESIDE = {
    "\u200b": _UNSPACED,
    "\u200c": _JOINING,
    "\u200d": _JOINING + _EMOJI,
    "\u2060": _UNSPACED,
    "\u180e": "\u1820-\u18af",
    "\u115f": _JAMO,
    "\u1160": _JAMO,
    **dict.fromkeys("\u2061\u2062\u2063\u2064", "<>"),  # MathML's operators
}
_REVERSED_LATIN = regex("\u202e[^\u202c\u202eA-Za-z]*+[A-Za-z]")
_PLACEHOLDER = regex("\u2068[^\u2068\u2069\n]*+\u2069")
_WORD = regex(r"[A-Za-z0-9]")


def is_flag(spot: Spot) -> bool:
    return spot.before.endswith(_BLACK_FLAG) and bool(_FLAG_TAGS.fullmatch(spot.run[0]))


def selects_a_form(spot: Spot) -> bool:
    """An emoji's selector is often left behind by its emoji, and does harm only as part of a name."""
    if not spot.run["selectors"] or spot.is_message:
        return False
    in_a_name = bool(_WORD.match(spot.before[-1:])) and _amid_ascii_code(spot)
    return not spot.before[-1:].isascii() or (max(spot.run[0]) <= "\ufe0f" and not in_a_name)


def joins_a_script(spot: Spot) -> bool:
    needs = _NEEDED_BESIDE.get(spot.character)
    return (
        bool(needs and re.search(f"[{needs}]", spot.neighbors)) and not spot.is_message and not _amid_ascii_code(spot)
    )


def marks_direction(spot: Spot) -> bool:
    return spot.character in DIRECTION_MARKS and _has_right_to_left(spot.document) and not _amid_ascii_code(spot)


def orders_a_translation(spot: Spot) -> bool:
    """A control that serves right-to-left text, and whose reach covers no code."""
    document = spot.document
    if not spot.is_control or not _has_right_to_left(document) or reverses_latin(spot):
        return False
    start, end = document.whole_lines(*spot.run.span())
    if not spot.in_source:
        return _is_contained(document, start, end, end)
    enclosure = spot.enclosure
    if enclosure is None:
        return spot.where != "code" and _is_contained(document, start, end, end)
    return _is_contained(document, max(start, enclosure.start), min(end, enclosure.end), end)


def isolates_a_placeholder(spot: Spot) -> bool:
    """Message formatters wrap each value in a first-strong isolate, which reorders nothing in English."""
    if spot.character not in "\u2068\u2069" or spot.where != "literal" or not spot.enclosure:
        return False
    return _has_only_placeholders(spot.document, *spot.enclosure)


def reverses_latin(spot: Spot) -> bool:
    return spot.is_control and _line_reverses_latin(spot.document, spot.line)


def _amid_ascii_code(spot: Spot) -> bool:
    return spot.neighbors.isascii() and spot.where == "code"


@memoized
def _has_right_to_left(document: Document) -> bool:
    return bool(_RIGHT_TO_LEFT.search(document.text))


@memoized
def _line_reverses_latin(document: Document, line: int) -> bool:
    return bool(_REVERSED_LATIN.search(document.lines[line - 1]))


@memoized
def _has_only_placeholders(document: Document, start: int, end: int) -> bool:
    return not _BIDI_CONTROL.search(_PLACEHOLDER.sub("", document.text[start:end]))


@memoized
def _is_contained(document: Document, start: int, end: int, line_end: int) -> bool:
    """A control that is left open reaches to the end of its line."""
    text = document.text
    if _all_closed(_BIDI_CONTROL.findall(text, start, end)):
        return True
    return bool(_RIGHT_TO_LEFT.search(text, start, end)) and not _WORD.search(text, end, line_end)


def _all_closed(controls: list[str]) -> bool:
    awaited = []
    for control in controls:
        if control not in "\u202c\u2069":
            awaited.append("\u202c" if control <= "\u202e" else "\u2069")
        elif awaited and awaited[-1] == control:
            awaited.pop()
    return not awaited
