"""The English that `rules.conflict` knows, and how it cuts a rule into short clauses that each say one thing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.rules.shape import LANGUAGE_OF
from driftgate.core.lazy import regex
from driftgate.formats.passages import sentence_end


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that add nothing to a choice or a limit. Any other word may narrow it.
FILLER = words("""
    a an the this that our your we you it its all any every everything everywhere anything is are be been s to of in
    on at as by for with via per and or always only exclusively strictly consistently please must should shall will
    use uses used using follow follows following stick keep prefer preferred required require requires mandatory
    enforce enforces enforced configured set standard standardize default important critical note rule rules ever
    code codebase source file files project projects repo repository monorepo workspace workspaces here across
    throughout style styles format formats formatting formatted formatter convention conventions write written make
    sure ensure do does not no never avoid instead forbidden prohibited banned allowed permitted disallowed under
    circumstances language stack tech new tool tooling directly need needs has have
""")
NEGATION = regex(
    r"\b(?:not|no(?! (?:more|longer|less|lower) than)|never|avoid|nor|forbidden|prohibited|banned|disallowed)\b"
)
# The rule holds only sometimes, or is no rule at all.
CONDITION = regex(
    r"\b(?:if|unless|except|excepting|exceptions?|when|whenever|where|while|until|otherwise|but|however|outside|"
    r"e\.g|examples?|such as|may|might|could|can(?! not)|optional(?:ly)?|alternative(?:ly|s)?|either|also|fallback|"
    r"previously|formerly|legacy|was|were|used to|migrat\w+|deprecated|depending|upstream|overrides?|acceptable|"
    r"not (?:required|needed|necessary|enforced)|no need|not (?:need|have) to|hard cap|soft limit|ideally)\b|\?"
)
PARTS = words("""
    frontend backend client server web website mobile desktop ios android api ui cli sdk docs documentation
    infra dashboard extension plugin plugins docker windows macos linux production staging release releases hotfix
    e2e integration unit generated scripts
""")

_WORD = regex(r"[a-z0-9_@][\w+#@]*(?:[./][\w+#@]+)*/?|[^\x00-\x7f\W]+")
_LINK = regex(r"\[([^\[\]]*)\]\([^()]*\)")
_REWRITES = (
    (regex(r"\bcan(?:'t|not)\b"), "can not"),
    (regex(r"n't\b|(?<=\bdo)nt\b"), " not"),
    (regex(r"^\s*[\u274c\U0001f6ab\u26d4](?![\ufe0f\s]*+(?:never|do not|no|avoid)\b)"), "never "),
    (regex(r"\b(front|back)[- ]end\b"), r"\1end"),
    (regex(r"\block[- ]file"), "lockfile"),
    (regex(r"\b(?:end|terminate) (?:all |every )?(?:statements?|lines?) with\b"), "use"),
    (regex(r"\bspaces \((\d)\)"), r"\1 spaces"),
    (regex(r"(?<=\d) ?\u2013 ?(?=\d)"), "-"),  # a range, which is no break between clauses
    (regex(r"\s+"), " "),
)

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


def plain(text: str) -> str:
    """Lower case on one line, without Markdown's marks or contractions."""
    text = _LINK.sub(r"\1", text).lower().replace("\u2019", "'").replace("\u2265", ">=").replace("\u2264", "<=")
    text = re.sub(r"[*`]|__", "", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def tokens(text: str) -> list[str]:
    return _WORD.findall(text)


def languages_in(text: str) -> frozenset[str]:
    return frozenset(LANGUAGE_OF[word] for word in tokens(text.replace("/", " ")) if word in LANGUAGE_OF)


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
