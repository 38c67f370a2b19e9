"""Finds claims about files and functions."""

import re
from collections.abc import Iterator

from driftgate.checks.memory.model import Claim
from driftgate.checks.memory.statements import Statement
from driftgate.core.lazy import regex

_NAME = r"(?<![\w./-])([\w.][\w./-]{0,199}(?<!\.))(?![\w/*{-]|\.[\w*])(?:\(\))?"
_ARROW = r"(?:\u2192|->|=>|to)"
_OPENING = r"^\W*(?:x\] +)?"
_RENAMED = regex(rf"\brenamed:? +(?:(?:from|file|function|class|the) +)?{_NAME} +{_ARROW} +{_NAME}", re.I)
_RENAMED_FROM = regex(rf"{_NAME} +\(renamed +from +{_NAME} *\)", re.I)
_WHOLE = r" *+(?:(?:file|module|folder|directory|script|package) *+)?(?:$|[(,;\u2013\u2014]|\.(?: |$)|- )"
_DELETED = regex(
    rf"{_OPENING}(?:(?:file )?deleted|removed)(?: +(?:the|file|unused|old|legacy))*[ :]+{_NAME}{_WHOLE}", re.I
)
_WAS_DELETED = regex(rf"^[ *]*{_NAME} +(?:was|has been|is) (?:deleted|removed){_WHOLE}", re.I)
_ABSENT = regex(rf"{_OPENING}no +{_NAME} +(?:file|module|folder|directory)\b{_WHOLE}", re.I)
_FUNCTION = r"([A-Za-z_]\w{0,99})\(\)"
_NEW_FUNCTIONS = regex(rf"{_OPENING}(?:new|added) +(?:functions?|helpers?)[ :]+((?:{_FUNCTION}[ ,]*)+)", re.I)
_ADDED = regex(rf"{_OPENING}added +{_FUNCTION} +(?:function|helper)\b", re.I)
_REMOVED = regex(rf"{_OPENING}(?:removed|deleted) +(?:the +|function +)?{_FUNCTION} *+(?:function)?{_WHOLE}", re.I)
_UNDONE = regex(r"\b(?:will|should|must|would|not|never|if|when|to be|revert\w*|restored|back|then|later)\b", re.I)
_FILE_ENDING = regex(
    r"\.(?:md|mdc|txt|rst|json|ya?ml|toml|ini|cfg|conf|xml|html|s?css|sql|csv|lock|py|[cm]?[jt]sx?|vue|svelte|go|rs|rb"
    r"|php|java|kt|swift|dart|cs|[ch]|[ch]pp|sh|bash|bats|ps1|lua|exs?)$"
)


def is_path(name: str) -> bool:
    return "/" in name or _FILE_ENDING.search(name) is not None


def code_claims(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    if _UNDONE.search(text):
        return
    for pattern, old, new in (_RENAMED, 1, 2), (_RENAMED_FROM, 2, 1):
        for match in pattern.finditer(text):
            if _is_code(statement, match, old) and _is_code(statement, match, new):
                yield statement.claim("renamed", match.start(new), match[new], match[old])
    gone = _DELETED.match(text) or _WAS_DELETED.match(text) or _ABSENT.match(text)
    if gone and is_path(gone[1]) and _is_code(statement, gone, 1):
        yield statement.claim("deleted", gone.start(1), gone[1])
    if statement.passage.kind == "cell" and re.fullmatch(r"\W*(?:deleted|removed)\W*", text, re.I):
        paths = [lead for lead in statement.leads if re.fullmatch(_NAME, lead) and is_path(lead)]
        yield from (statement.claim("deleted", 0, path) for path in paths[:1])
    yield from _functions(statement)
    yield from () if gone else _references(statement)


def _functions(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    if listed := _NEW_FUNCTIONS.match(text):
        for match in re.finditer(_FUNCTION, listed[1]):
            yield statement.claim("function", listed.start(1) + match.start(), match[1])
    if added := _ADDED.match(text):
        yield statement.claim("function", added.start(1), added[1])
    if removed := _REMOVED.match(text):
        yield statement.claim("removed-function", removed.start(1), removed[1])


def _references(statement: Statement) -> Iterator[Claim]:
    for span in statement.passage.spans[:50]:
        offset = span.start - statement.start
        if 0 <= offset < len(statement.text) and "/" in span.text and re.fullmatch(_NAME, span.text):
            yield statement.claim("reference", offset, span.text)


def _is_code(statement: Statement, match: re.Match[str], group: int) -> bool:
    """Whether it is written as a name, and not as a word."""
    name = match[group]
    in_backticks = statement.raw[: match.start(group)].endswith("`")
    return in_backticks or bool(_FILE_ENDING.search(name) or re.search(r"_|[a-z][A-Z]|/$", name))
