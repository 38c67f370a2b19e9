"""Characters that a reviewer cannot see, and the helpers that text.ascii shares.

Every commit imports this module, so it stays light.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from driftgate.core.check import EachFile, check
from driftgate.core.finding import Finding, found
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data

_Verdict = Literal["fine", "doubtful", "fault"]

# Ranges for a regex character class.
_BIDI_CONTROLS = "\u202a-\u202e\u2066-\u2069"
_DIRECTION_MARKS = "\u061c\u200e\u200f"
_ZERO_WIDTH = "\u115f\u1160\u180e\u200b-\u200d\u2060-\u2064\u206a-\u206f\u3164\ufeff\uffa0"
_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
INVISIBLE = _BIDI_CONTROLS + _DIRECTION_MARKS + _ZERO_WIDTH + _TAGS + _SELECTORS

_ASCII = bytes(range(128))
_ANY = regex(f"[{INVISIBLE}]")
_RUN = regex(f"(?P<tags>[{_TAGS}]+)|(?P<selectors>[{_SELECTORS}]+)|(?P<one>.)(?P=one)*+")
_BIDI_CONTROL = regex(f"[{_BIDI_CONTROLS}]")
_RIGHT_TO_LEFT = regex(
    "[\u05d0-\u05f2\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_FLAG_TAGS = regex("[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f")
_BLACK_FLAG = "\U0001f3f4"
_MAX_SELECTORS = 2  # a doubled or orphaned emoji selector is common, and too short to carry a message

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


@check(
    "text.invisible",
    level="defect",
    reads=EachFile("*"),
    bad={"README.md": "Sign in as admin\u200b, then open the settings.\n"},
    good={"README.md": "Sign in as admin, then open the settings.\n"},
)
def invisible(repo: Repo, document: Document) -> Iterator[Finding]:
    """A file holds an invisible or bidirectional control character.

    A reviewer cannot see these characters, but a compiler or an agent reads them. They can reorder code on screen, hide
    an instruction, or make two equal-looking names differ.

    Applies: Every text file. Emoji sequences, and scripts that need joiners or direction marks, are fine.
    """
    others = beyond_ascii(document)
    if not others or not _ANY.search(others):
        return
    allowed = allowed_characters(repo)
    for run in _runs(document.text):
        if not allowed.issuperset(run[0]) and (verdict := _verdict(document, run)) != "fine":
            recorded = run["one"] and is_test_data(document.path)
            yield _finding(document, run, "doubtful" if recorded else verdict)


def _runs(text: str) -> Iterator[re.Match[str]]:
    """A hidden message is one run, and so is a repeated character."""
    offset = 0
    while (first := _ANY.search(text, offset)) and (run := _RUN.match(text, first.start())):
        yield run
        offset = run.end()


def _verdict(document: Document, run: re.Match[str]) -> _Verdict:
    text, character = document.text, run[0][0]
    before, after = text[max(0, run.start() - 1) : run.start()], text[run.end() : run.end() + 1]
    if _BIDI_CONTROL.match(character):
        return _bidi_verdicts(document)[document.line_at(run.start())]
    if run["tags"]:
        fine = before == _BLACK_FLAG and bool(_FLAG_TAGS.fullmatch(run[0]))
    elif run["selectors"]:
        fine = len(run[0]) <= _MAX_SELECTORS and (max(run[0]) <= "\ufe0f" or not before.isascii())
    elif character in _DIRECTION_MARKS:
        fine = _has_right_to_left(document)
    elif character in _NEEDED_BESIDE and re.search(f"[{_NEEDED_BESIDE[character]}]", before + after):
        fine = True
    else:
        return "doubtful" if len(run[0]) == 1 and _defuses_markup(before, after) else "fault"
    return "fine" if fine else "fault"


def _defuses_markup(before: str, after: str) -> bool:
    """People put a zero-width character into a mention, a comment's end or a nested fence on purpose."""
    return before == "@" or before + after in ("*/", "/*", "{{", "``") or (after == "`" and before.isspace())


@memoized
def _has_right_to_left(document: Document) -> bool:
    return bool(_RIGHT_TO_LEFT.search(document.text))


@memoized
def _bidi_verdicts(document: Document) -> dict[int, _Verdict]:
    """A control's reach ends with its line, so each line is judged whole."""
    verdicts: dict[int, _Verdict] = {}
    for number, line in enumerate(document.lines, 1):
        if controls := _BIDI_CONTROL.findall(line):
            reverses_latin = re.search("\u202e[^\u202c\u202eA-Za-z]*+[A-Za-z]", line)
            if reverses_latin or not _has_right_to_left(document):
                verdicts[number] = "fault"
            elif _RIGHT_TO_LEFT.search(line):
                verdicts[number] = "fine" if _all_closed(controls) else "doubtful"
            else:  # a translation may wrap a bare placeholder
                verdicts[number] = "doubtful" if _all_closed(controls) else "fault"
    return verdicts


def _all_closed(controls: list[str]) -> bool:
    awaited = []
    for control in controls:
        if control not in "\u202c\u2069":
            awaited.append("\u202c" if control <= "\u202e" else "\u2069")
        elif awaited and awaited[-1] == control:
            awaited.pop()
    return not awaited


def _finding(document: Document, run: re.Match[str], verdict: _Verdict) -> Finding:
    from driftgate.checks.text.prose import is_prose_file

    character = run[0][0]
    reorders = bool(_BIDI_CONTROL.match(character))
    name = describe(character) + (f" (first of {len(run[0])} in a row)" if len(run[0]) > 1 else "")
    hidden = "".join(chr(ord(tag) & 0x7F) for tag in (run["tags"] or "")[:200])
    # In code, the character may be a string's meaning.
    certain = verdict == "fault" and is_prose_file(document.path)
    return found(
        "text.invisible",
        document.place(run.start()),
        character,
        f"{name} can show text in another order than it is read" if reorders else f"{name} is invisible",
        evidence=f"the tags spell {hidden!r}" if hidden else "",
        remedy=f"delete it; if it is meant, write it as an escape or add {code_point(character)} to `text.allow`",
        level="drift" if run["one"] and not reorders else "defect",
        confidence="high" if verdict == "fault" else "medium",
        edits=document.replacing(run.start(), run.end(), "", f"delete {name}") if certain else (),
    )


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
