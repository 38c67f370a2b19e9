"""Typographic characters that have an ASCII form, and where that form can be written without asking.

Few files have any, so what tells prose from code is imported only for those.
"""

from collections.abc import Iterator

from driftgate.checks.text.characters import INVISIBLE, allowed_characters, beyond_ascii, code_point, describe
from driftgate.core.check import EachFile, check
from driftgate.core.finding import Edit, Finding, found
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.schema import FLAG, TEXTS, described
from driftgate.inputs import Repo

_TYPOGRAPHY = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2022", "-"),
    **dict.fromkeys("\u2018\u2019\u201a\u201b", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
    **dict.fromkeys("\u00a0\u2007\u202f", " "),
    "\u2026": "...",
    "\u2190": "<-",
    "\u2191": "^",
    "\u2192": "->",
    "\u2193": "v",
    "\u2194": "<->",
    "\u21d0": "<=",
    "\u21d2": "=>",
    "\u21d4": "<=>",
    "\u27f5": "<--",
    "\u27f6": "-->",
}
_OPERATORS = {
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
    "\u00b1": "+/-",
    "\u2212": "-",
    "\u00d7": "x",
    "\u00f7": "/",
    "\u00b7": "*",
}
_FORMS = _TYPOGRAPHY | _OPERATORS
# Keyboards and Unicode normalization give the Greek mu and omega for the micro and ohm signs.
_UNITS = "\u00b5\u03bc\u00b0\u2126\u03a9\u03c0\u00b2\u00b3\u00a7"

_WITH_FORM = regex(f"[{''.join(_FORMS)}]")
_ANY = regex(f"[^\\x00-\\x7f{_UNITS}{INVISIBLE}]")  # text.invisible judges those
_BETWEEN_WORDS = regex(r"""(?<=[\w)\]*`"'\u201d\u2019.?!])\u2014(?!(?<=\d.)\d)(?=\w|[(\[*`"'\u201c]+\w)""")
_NUMBER_BEFORE = regex(rf"\d[%{_UNITS}]?\s?\Z")
_NUMBER_AFTER = regex(r"\s?[-+$\u2212]?\.?\d")


def _is_safe(repo: Repo, finding: Finding) -> bool:
    from driftgate.checks.text.safety import CHARACTER_HAZARDS, is_safe

    return is_safe(repo, finding, CHARACTER_HAZARDS)


@check(
    "text.ascii",
    level="drift",
    reads=EachFile("*"),
    options={
        "text.allow": described(
            "Characters to accept: code points such as U+2192, or the characters themselves.", TEXTS
        ),
        "text.ascii-only": described("Also report letters of other scripts, emoji and box drawing.", FLAG),
    },
    house_style=True,
    fix=_is_safe,
    bad={"README.md": "Run it twice \u2014 the cache is cold.\n"},
    good={"README.md": "Run it twice - the cache is cold.\n"},
)
def typography(repo: Repo, document: Document) -> Iterator[Finding]:
    """A typographic character stands where ASCII would do.

    Dashes, curly quotes and no-break spaces arrive by paste. They look like their ASCII forms, but a search misses them
    and a shell rejects them.

    Applies: Every text file, once the config, a hub or the `ascii` hook asks for it.
    """
    others = beyond_ascii(document)
    pattern = _ANY if repo.config.options("text").get("ascii-only") else _WITH_FORM
    if not others or not pattern.search(others):
        return
    allowed = allowed_characters(repo)
    for match in pattern.finditer(document.text):
        character, offset = match[0], match.start()
        if character not in allowed and not (character in _OPERATORS and _beside_number(document, offset)):
            yield _finding(document, offset)


def _beside_number(document: Document, offset: int) -> bool:
    before = document.text[max(0, offset - 3) : offset].rpartition("\n")[2]
    after = document.text[offset + 1 : offset + 5].partition("\n")[0]
    return bool(_NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after))


def _finding(document: Document, offset: int) -> Finding:
    from driftgate.checks.text.prose import is_in_address

    character = document.text[offset]
    form = _FORMS.get(character)
    message = f"{describe(character)} is not ASCII"
    if character in _OPERATORS:
        message += ", and stands beside no number"
    if form is None:
        remedy = f"write it in ASCII or as an escape, or add {code_point(character)} to `text.allow`"
    elif is_in_address(document, offset):
        form, remedy = None, f"if it is part of the address, keep it or percent-encode it; otherwise write `{form}`"
    else:
        remedy = "change it to a plain space" if form == " " else f"change it to `{form}`"
    edits = _edits(document, offset, form) if form else ()
    return found("text.ascii", document.place(offset), character, message, remedy=remedy, edits=edits)


def _edits(document: Document, offset: int, form: str) -> tuple[Edit, ...]:
    text = document.text
    if form in ("'", '"') and not _quote_is_harmless(document, offset, form):
        return ()
    if _BETWEEN_WORDS.match(text, offset):
        form = " - "  # a bare hyphen would join the two words
    return document.replacing(offset, offset + 1, form, f"replace {describe(text[offset])}")


def _quote_is_harmless(document: Document, offset: int, quote: str) -> bool:
    """In code or frontmatter, a straight quote could end the string that holds it."""
    from driftgate.checks.text.kinds import is_document
    from driftgate.checks.text.prose import body_start
    from driftgate.formats.comments import comments, span_at

    if is_document(document):
        return offset >= body_start(document)
    comment = span_at(comments(document), offset)
    return comment is not None and not document.text.startswith(quote, comment.end)
