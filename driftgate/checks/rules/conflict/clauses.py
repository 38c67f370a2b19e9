"""Cuts a rule into the short clauses that each say one thing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.rules.conflict.vocabulary import (
    CONDITION,
    FILLER,
    LANGUAGE_OF,
    NEGATION,
    PARTS,
    languages_in,
    tokens,
)
from driftgate.core.lazy import regex
from driftgate.formats.passages import sentence_end

_SENTENCE_END = regex(sentence_end(".!", "(?: |$)"))
_LABEL = regex(r"([^:,;]{1,40}): ")
_REASON = regex(r" (?:because|since|so that|to (?:avoid|prevent|ensure|keep)|for (?:consistency|readability))\b")
_HARMLESS_CONDITION = regex(r"\bwhen (?:committing(?: changes)?|merging|installing|writing code|formatting)\b")
_EXAMPLE = regex(r" ?\((?:e\.g|for example|such as|like)\b[^()]*\)|,? (?:e\.g|for example|such as|like)\b.*")
_BREAK = regex(
    r"([,;()|\u2013\u2014]|: | --? | and (?!merge|above|up|later|newer|format|lint|run|dependenc|script)| (?=not\b))"
)
_PLAIN_BAN = regex(r"\b(?:not|never|no|avoid|nor) (?:(?:use|using|run) .*|\S+(?: or \S+)?)$")
_CONTRAST = regex(r"\b(?:instead of|rather than|(?<!go )over(?= [a-z]))")
_KEPT_NOT = regex(r"\b(do|does|must|should|shall|can|is|are|will) not\b")
_TOOLS = regex(r"\b(?:p?npm|yarn|bun|uv|pip|poetry|tabs|spaces)\b")
_VERB = regex(r"\b(?:use|uses|always|prefer|only|must|should|run|follow|keep|is|are)\b")
_ORDER = regex(r"\b(?:use|uses|using|always|prefer|stick|must|follow|standardize)\b")


class Clause(NamedTuple):
    text: str
    label: str  # "package manager" in "Package manager: yarn"
    negated: bool
    ordered: bool  # its sentence tells the reader what to use
    languages: frozenset[str]
    narrowed: bool  # another clause says where it holds


def sentences(text: str) -> list[str]:
    """Those that hold without a condition. An exception anywhere in a rule may be to any part of it."""
    if re.search(r"\b(?:except|exceptions?|unless|otherwise)\b", text):
        return []
    parts = (_HARMLESS_CONDITION.sub("", _EXAMPLE.sub(_unless_negating, part)) for part in _SENTENCE_END.split(text))
    claims = (_REASON.split(part, maxsplit=1)[0].strip() for part in parts)
    return [claim for claim in claims if claim and not CONDITION.search(claim)]


def _unless_negating(example: re.Match[str]) -> str:
    """In "prefixes such as `feat:` are not required", the example runs on into the rule."""
    return example[0] if NEGATION.search(example[0]) else ""


def split_label(sentence: str) -> tuple[str, str]:
    label = _LABEL.match(sentence)
    return (label[1], sentence[label.end() :]) if label else ("", sentence)


def clauses(sentence: str) -> Iterator[Clause]:
    label, body = split_label(sentence)
    if _ORDER.search(label) or "conventional" in label:
        label, body = "", sentence  # "Follow Conventional Commits: ..." is a rule, not a label
    body = _CONTRAST.sub(", not ", _KEPT_NOT.sub(r"\1 never", body))
    parts = ["", *_BREAK.split(body)]
    pieces = [(mark.strip(), piece.strip()) for mark, piece in zip(parts[::2], parts[1::2], strict=True)]
    narrowed = any(_narrows(piece, mark) for mark, piece in pieces)
    shared = languages_in(label) or languages_in(body)
    # "Never npm, yarn or bun" goes on; "no semicolons, single quotes" does not.
    listing = not re.search(r"\bno\b", body)
    negated, plain_ban, ordered = bool(NEGATION.search(label)), True, False
    for mark, piece in pieces:
        continues = mark in ("", ",", "and") and not _VERB.search(piece)
        if NEGATION.search(piece):
            negated, plain_ban = True, bool(_PLAIN_BAN.search(piece))
        elif not (negated and continues and (listing or _is_list_member(piece, mark))):
            negated = False
        elif not plain_ban:
            continue  # "do not mix npm and yarn" bans neither
        ordered = bool(_ORDER.search(piece)) or (ordered and continues)
        if piece:
            yield Clause(piece, label, negated, ordered, languages_in(piece) or shared, narrowed)
        ordered = ordered and len(piece.split()) <= 3


def _is_list_member(piece: str, mark: str) -> bool:
    return not mark or piece.startswith("or ") or " or " in piece or len(piece.split()) == 1


def _narrows(piece: str, mark: str) -> bool:
    if mark == "(" and len(piece.split()) <= 3 and not PARTS.isdisjoint(tokens(piece)):
        return True
    if not re.match(r"(?:only )?(?:in|inside|within|for|on|under)\b", piece) and not piece.endswith(" only"):
        return "/" in piece and " " not in piece and not piece.startswith("http") and not languages_in(piece)
    return any(word not in FILLER and word not in LANGUAGE_OF for word in tokens(_TOOLS.sub("", piece)))


def unknown_words(clause: Clause, rest: str, known: frozenset[str]) -> list[str]:
    """What is left of a clause and its label once the stance and the words that go with it are taken out."""
    left = tokens(f"{clause.label} {rest}".replace("typescript/", "").replace("javascript/", "").replace("js/ts", "js"))
    return [word for word in left if word not in FILLER and word not in known and word not in LANGUAGE_OF]


def is_narrowed(rest: str, clause: Clause) -> bool:
    scope = r"\b(?:for|in|inside|within|on|to|under|before|after|from|into|feature|develop|branch(?:es)?)\b|\w/"
    return bool(clause.label or re.search(scope, rest)) or not PARTS.isdisjoint(tokens(rest))
