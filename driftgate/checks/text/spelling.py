"""American or British spelling, in prose and comments.

A listed word is reported only where it is used as an English word, and not as an identifier, a path, a quoted value or
a name. Few files hold one, and only those pay for importing `prose` and for a parse.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from driftgate.checks.text.wordlist import MANIFESTS, find_words, respellings
from driftgate.core.check import EachFile, Evidence, Files, check
from driftgate.core.finding import Confidence, Finding, found
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.schema import TEXT, TEXTS, described
from driftgate.inputs import Repo
from driftgate.repo.cspell import CSPELL_NAMES, CSpell, inline_words

if TYPE_CHECKING:
    from driftgate.formats.comments import Span

_JOINED_BEFORE = regex(r"[a-z0-9)][_.]")
_JOINED_AFTER = regex(r"[_.][a-z]|\([^s]| ?=")

_MAX_CONTEXT = 200  # on each side, so that one long line stays linear

# What may touch a word: sentence punctuation, and other words joined by slashes or one hyphen. Anything else is code.
_OPENING = regex(r"""[("'*\u2018\u201c]*(?:[^\W\d_]+-|(?:[A-Za-z]{2,}/){1,3})?""")
_CLOSING = regex(r"""(?:-[^\W\d_]+|(?:/[A-Za-z]{2,}){1,3})?(?:['\u2019]s|\(s\))?[)"'*.,;:!?\u2019\u201d\u2026]*""")
_SEPARATOR = regex(r"[\s\u2013\u2014]|(?<=\w)--(?=\w)")
_QUOTES = tuple("\"'\u2018\u2019\u201c\u201d")

_NAMING_TAG = regex(
    r"(?:[@\\](?:param|arg|argument|prop|property|throws|see|link|typedef|name|member|var|[pac])(?:\[\w+\])?"
    r"(?: \{[^{}]*\})?|:(?:param|type|ivar|var|raises)(?: \S+)?|\.PARAMETER) +\Z"
)
_PARAMETER = regex(r"(?: \([^()]*\))? ?:")
_ASSIGNED = regex(r" *(?:[:+]?=|\{$)")
_STATEMENT = regex(
    r"(?:import|export)\b.*[{'\"]|from \S+ import |(?:import|return) [\w.]+;?\Z"
    r"|(?:(?:const|let|var|val) )?[\w.]+ [:+]?= |(?:def|fn|func|function|class) \w+[(:<]"
    r"|[\w.]+\(.*\);?\Z|.*(?:\);|\{)\Z"
)
_LEADER = regex(r"[\s#/*!;%>|+=-]*(?:\d+[.)] )?")
_GO_DECLARATION = regex(r"^(?:func (?:\([^()\n]*\) )?|type |var |const |\t)(\w+)", re.MULTILINE)
# Any word may have a capital after the end of a sentence, a colon, a dash or the edge of a table cell.
_CAPITAL_MAY_FOLLOW = regex(r"""(?:[.!?:|]|\s-|\u2014)[)"'*_\u201d]*\s[\s("'*_\[\u201c]*\Z""")
_UNFINISHED = regex(r"\b(?:the|of|a|an|in|at|by|and|to)\Z")
_WORD = regex(r"[A-Za-z]+")

_REJECTED = regex(r"\((?:not|never) [*_]{0,2}\Z", re.IGNORECASE)
_STATUS = r"`?(?:success|failure|skipped)`?"  # GitHub's other results of a job
_JOINER = r"(?:,? (?:or|and) |, | / )"
_STATUS_BEFORE = regex(rf"\b{_STATUS}{_JOINER}\Z")
_STATUS_AFTER = regex(rf"{_JOINER}{_STATUS}(?!\w)")

# In a title every word has a capital, so it proves nothing. These are the words that names are made of.
_IN_NAMES = regex(
    r"(?:labou?r|cent(?:re|er)|harbou?r|gr[ae]y|theat(?:re|er)|defen[cs]e|organi[sz]ation|programme|honou?r|licence"
    r"|armou?r|sab(?:re|er)|endeavou?r|fib(?:re|er)|savio?u?r)s?",
    re.IGNORECASE,
)


def _is_safe(repo: Repo, finding: Finding) -> bool:
    from driftgate.checks.text.safety import WORD_HAZARDS, is_safe

    return is_safe(repo, finding, WORD_HAZARDS)


def _is_imported_by_cspell(repo: Repo, path: str) -> bool:
    """A settings file or dictionary that a config brings in. It can excuse a word, and starts no run."""
    configs = (config for name in CSPELL_NAMES for config in repo.tree.named(name))
    return any(path in _cspell(repo).sources(config) for config in configs)


@check(
    "text.spelling",
    level="drift",
    reads=EachFile("*") + Files(*CSPELL_NAMES) + Evidence(*MANIFESTS, _is_imported_by_cspell),
    options={
        "text.locale": described("The spelling to hold to.", {**TEXT, "enum": ["en-US", "en-GB"]}),
        "text.words": described("Words to accept, in any letter case.", TEXTS),
    },
    house_style=True,
    fix=_is_safe,
    bad={"paint.py": "# Normalise the colour.\n"},
    good={"paint.py": "# Normalize the color.\n"},
)
def spelling(repo: Repo, document: Document) -> Iterator[Finding]:
    """A word is spelled for the other side of the Atlantic.

    With two spellings in one project, a search finds half of the places.

    Applies: Prose, comments and docstrings, once the config, a hub or the `spelling` hook asks for it.
    """
    locale = repo.config.options("text").get("locale", "en-US")
    listed = find_words(document, locale)
    words = {start: word for start, word in listed.items() if not _plainly_code(document.text, start, len(word))}
    if not words:
        return
    from driftgate.checks.text.kinds import feeds_a_test, is_document, is_legal_text
    from driftgate.checks.text.language import is_in_another_language
    from driftgate.checks.text.names import is_a_name, is_doubtful_compound
    from driftgate.checks.text.prose import prose_at

    if is_legal_text(document.path) or feeds_a_test(document):
        return
    accepted = [_own_words(repo)]
    if not repo.strict:
        if _cspell(repo).ignores(document.path):
            return
        accepted += [inline_words(document), *_cspell(repo).words(document.path)]
    offsets = [offset for offset in sorted(words) if not any(words[offset] in known for known in accepted)]
    in_code_file = not is_document(document)
    for start, prose in prose_at(document, offsets):
        end = start + len(words[start])
        written = document.text[start:end]
        right = _in_case_of(written, respellings(locale)[words[start].encode()].decode())
        confidence = _confidence_as_word(document, in_code_file, prose, start, end)
        if not confidence or is_a_name(repo, document, start, end) or is_in_another_language(document.text, start):
            continue
        if is_doubtful_compound(document, start, end):
            confidence = "medium"
        if not _is_mentioned(document, prose if in_code_file else None, start, end, right):
            yield found(
                "text.spelling",
                document.place(start),
                written,
                f"{written} is not the {locale} spelling",
                remedy=f"change it to {right}, or add the word to `text.words` if it is a name",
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


def _confidence_as_word(
    document: Document, in_code_file: bool, prose: "Span", start: int, end: int
) -> Confidence | None:
    """How sure it is that this is an ordinary word. None where it is something else."""
    text, word = document.text, document.text[start:end]
    touching_before = _SEPARATOR.split(text[max(prose.start, start - _MAX_CONTEXT) : start + 1])[-1][:-1]
    touching_after = _SEPARATOR.split(text[end - 1 : min(prose.end, end + _MAX_CONTEXT)])[0][1:]
    if not (_OPENING.fullmatch(touching_before) and _CLOSING.fullmatch(touching_after)):
        return None
    if touching_before.endswith(_QUOTES) and touching_after.lstrip(".,").startswith(_QUOTES):
        return None
    before = text[max(0, start - _MAX_CONTEXT) : start].rpartition("\n")[2]
    after = text[end : end + _MAX_CONTEXT].partition("\n")[0]
    lead = _LEADER.sub("", before, count=1)
    if _ASSIGNED.match(after) or _STATEMENT.match(text[max(prose.start, start - len(lead)) : end] + after):
        return None
    if in_code_file and _is_documented_name(document, word, lead, after):
        return None
    if word.islower():
        return "high"
    if word.isupper():
        shouted = all(other.isupper() for other in _WORD.findall(lead)[-1:] + _WORD.findall(after)[:1])
        if shouted and not _IN_NAMES.fullmatch(word):
            return "high"
        return None if in_code_file else "medium"  # it may be a constant
    opens_comment = in_code_file and start - prose.start <= 1
    return "high" if word.istitle() and not _is_proper_name(text, start, opens_comment, word, lead, after) else None


def _is_mentioned(document: Document, comment: "Span | None", start: int, end: int, other_spelling: str) -> bool:
    """Whether the text speaks of the word itself, or of the job status that GitHub spells this way."""
    text = document.text
    first, last = comment or (0, len(text))
    before = text[max(first, start - _MAX_CONTEXT) : start].rpartition("\n")[2]
    after = text[end : min(last, end + _MAX_CONTEXT)].partition("\n")[0]
    if text[start:end] == "cancelled":
        in_workflow = document.path.startswith(".github/workflows/")
        if in_workflow or _STATUS_BEFORE.search(before) or _STATUS_AFTER.match(after):
            return True
    if _REJECTED.search(before) and after.lstrip("*_").startswith(")"):
        return True
    return other_spelling.lower() in _WORD.findall(f"{before} {after}".lower())


def _is_documented_name(document: Document, word: str, lead: str, after: str) -> bool:
    """Documentation names parameters, and in Go the thing that it describes, without any markup."""
    if lead:
        return bool(_NAMING_TAG.search(lead))
    if word.islower() and _PARAMETER.match(after):
        return True
    return document.path.endswith(".go") and word in _go_names(document)


@memoized
def _go_names(document: Document) -> set[str]:
    return set(_GO_DECLARATION.findall(document.text))


def _is_proper_name(text: str, start: int, opens_comment: bool, word: str, lead: str, after: str) -> bool:
    """Whether a capital is there for a reason other than a title or the start of a sentence."""
    earlier, later = _WORD.findall(lead), _WORD.findall(after)
    if _IN_NAMES.fullmatch(word) and re.match(r" [A-Z][a-z]", after):
        return True
    if opens_comment or not earlier:
        previous_line = text[max(0, start - _MAX_CONTEXT) : start].split("\n")[-2:][0]
        return bool(_UNFINISHED.search(previous_line))
    if _CAPITAL_MAY_FOLLOW.search(lead):
        return False
    in_title = all(other[0].isupper() for other in earlier + later if len(other) > 3) and not after.endswith(".")
    return not in_title or bool(_IN_NAMES.fullmatch(word))
