"""Tells an English word in prose from an identifier, a path, a quoted value or a name."""

import re

from driftgate.core.finding import Confidence
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import Span
from driftgate.formats.document import Document
from driftgate.formats.prose import is_prose_file

_REACH = 200  # of context on each side, so that one long line stays linear

# What may touch a word: sentence punctuation, and one more word after a hyphen. Any other neighbor makes it code.
_OPENING = regex(r"""[("'*\u2018\u201c]*(?:[^\W\d_]+-)?""")
_CLOSING = regex(r"""(?:-[^\W\d_]+)?(?:['\u2019]s|\(s\))?[)"'*.,;:!?\u2019\u201d\u2026]*""")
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
_SENTENCE_END = regex(r"""(?:[.!?:|]|\s-|\u2014)[)"'*_\u201d]*\s[\s("'*_\[\u201c]*\Z""")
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


def confidence_as_word(document: Document, prose: Span, start: int, end: int) -> Confidence | None:
    """How sure it is that this is an ordinary word. None where it is something else."""
    text, word = document.text, document.text[start:end]
    touching_before = _SEPARATOR.split(text[max(prose.start, start - _REACH) : start + 1])[-1][:-1]
    touching_after = _SEPARATOR.split(text[end - 1 : min(prose.end, end + _REACH)])[0][1:]
    if not (_OPENING.fullmatch(touching_before) and _CLOSING.fullmatch(touching_after)):
        return None
    if touching_before.endswith(_QUOTES) and touching_after.lstrip(".,").startswith(_QUOTES):
        return None
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : end + _REACH].partition("\n")[0]
    lead = before[_leader_length(before) :]
    in_code_file = not is_prose_file(document.path)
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
    return "high" if word.istitle() and not _is_proper_name(document, prose, start, word, lead, after) else None


def is_mentioned(document: Document, prose: Span, start: int, end: int, other_spelling: str) -> bool:
    """Whether the text speaks of the word itself, or of the job status that GitHub spells this way."""
    text = document.text
    first, last = (0, len(text)) if is_prose_file(document.path) else (prose.start, prose.end)
    before = text[max(first, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : min(last, end + _REACH)].partition("\n")[0]
    if text[start:end] == "cancelled":
        in_workflow = document.path.startswith(".github/workflows/")
        if in_workflow or _STATUS_BEFORE.search(before) or _STATUS_AFTER.match(after):
            return True
    if _REJECTED.search(before) and after.lstrip("*_").startswith(")"):
        return True
    return other_spelling.lower() in _WORD.findall(f"{before} {after}".lower())


def _leader_length(line: str) -> int:
    match = _LEADER.match(line)
    return match.end() if match else 0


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


def _is_proper_name(document: Document, prose: Span, start: int, word: str, lead: str, after: str) -> bool:
    """Whether a capital is there for a reason other than a title or the start of a sentence."""
    earlier, later = _WORD.findall(lead), _WORD.findall(after)
    opens_line = not earlier or (start - prose.start <= 1 and not is_prose_file(document.path))
    if _IN_NAMES.fullmatch(word) and re.match(r" [A-Z][a-z]", after):
        return True
    if opens_line:
        previous_line = document.text[max(0, start - _REACH) : start].split("\n")[-2:][0]
        return bool(_UNFINISHED.search(previous_line))
    if _SENTENCE_END.search(lead):
        return False
    in_title = all(other[0].isupper() for other in earlier + later if len(other) > 3) and not after.endswith(".")
    return not in_title or bool(_IN_NAMES.fullmatch(word))
