"""American or British spelling, in prose and comments."""

import re
from collections.abc import Iterator

from driftgate.checks.text import keeps_meaning
from driftgate.checks.text.wordlist import find_words, respellings
from driftgate.core.check import EachFile, Files, check
from driftgate.core.finding import Finding, found
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.schema import TEXT, TEXTS, described
from driftgate.inputs import Repo
from driftgate.repo.cspell import CSPELL_NAMES, CSpell, inline_words

_LEGAL_TEXT = regex(
    r"(?:^|/)licen[cs]es/"
    r"|(?:^|/)(?:[\w.-]{1,30}[-_.])?(?-i:LICEN[CS]ES?|COPYING|NOTICES?)(?:[-_.][^/]*)?$"
    r"|(?:^|/)(?:(?:un)?licen[cs]e|copying|copyright|notice|third[-_]?party[\w-]{0,20})(?:\.(?:md|txt|rst))?$",
    re.IGNORECASE,
)
_JOINED_BEFORE = regex(r"[a-z0-9)][_.]")
_JOINED_AFTER = regex(r"[_.][a-z]|\([^s]| ?=")


@check(
    "text.spelling",
    level="drift",
    reads=EachFile("*") + Files(*CSPELL_NAMES),
    options={
        "text.locale": described("The spelling to hold to.", {**TEXT, "enum": ["en-US", "en-GB"]}),
        "text.words": described("Words to accept, in any letter case.", TEXTS),
    },
    house_style=True,
    fix=keeps_meaning,
    bad={"TODO": "# Normalise the colour."},
    good={"TODO": "# Normalize the color."},
)
def spelling(repo: Repo, document: Document) -> Iterator[Finding]:
    """A word is spelled for the other side of the Atlantic.

    With two spellings in one project, a search finds half of the places.

    Applies: Prose, comments and docstrings, once the config, a hub or the `spelling` hook asks for it.
    """
    locale = repo.config.options("text").get("locale", "en-US")
    listed = find_words(document, locale)
    words = {start: word for start, word in listed.items() if not _plainly_code(document.text, start, len(word))}
    if not words or _LEGAL_TEXT.search(document.path):
        return
    # Few files get this far, and only they pay for these imports and a parse.
    from driftgate.checks.text.usage import confidence_as_word, is_mentioned
    from driftgate.formats.prose import prose_at

    cspell = _cspell(repo)
    if cspell.ignores(document.path):
        return
    accepted = [_own_words(repo), inline_words(document), *cspell.words(document.path)]
    offsets = [offset for offset in sorted(words) if not any(words[offset] in known for known in accepted)]
    for start, prose in prose_at(document, offsets):
        end = start + len(words[start])
        written = document.text[start:end]
        right = _in_case_of(written, respellings(locale)[words[start].encode()].decode())
        confidence = confidence_as_word(document, prose, start, end)
        if confidence and not is_mentioned(document, prose, start, end, right):
            yield found(
                "text.spelling",
                document.place(start),
                written,
                f"{written} is not the {locale} spelling",
                remedy=f"write {right}, or add the word to `text.words` if it is a name",
                confidence=confidence,
                edits=document.replacing(start, end, right, f"{locale} spelling") if confidence == "high" else (),
            )


def _plainly_code(text: str, start: int, length: int) -> bool:
    """The commonest cases, which need no parse: an attribute, an argument, a quoted value, part of a longer name."""
    before, after = text[max(0, start - 2) : start], text[start + length : start + length + 2]
    return bool(_JOINED_BEFORE.fullmatch(before) or _JOINED_AFTER.match(after)) or before[-1:] + after[:1] == '""'


@memoized
def _cspell(repo: Repo) -> CSpell:
    return CSpell(repo.tree)


@memoized
def _own_words(repo: Repo) -> frozenset[str]:
    return frozenset(word.lower() for word in repo.config.options("text").get("words", ()))


def _in_case_of(written: str, word: str) -> str:
    return word.upper() if written.isupper() else word.capitalize() if written[0].isupper() else word
