"""Reads numbers: line length, indent width, coverage and runtime versions."""

import re
from collections.abc import Iterator

from driftgate.checks.rules.conflict.choices import INDENT_WORDS
from driftgate.checks.rules.conflict.clauses import Clause, is_narrowed, unknown_words
from driftgate.checks.rules.conflict.stance import Stance
from driftgate.checks.rules.conflict.vocabulary import words
from driftgate.core.lazy import regex

_BOUND = "max maximum limit limited under below within up most more than longer exceed exceeds exceeding less fewer"
_LINES = words(f"{_BOUND} line lines length width wrap wrapped print char chars character characters column columns")
_LINES |= words("col cols long wide hard stay fit printwidth or")
_SUBJECTS = _LINES | words("commit commits message messages subject subjects summary first title git")
_COVERAGE = words("""
    coverage test tests minimum min least maintain above over threshold target aim more higher than below drop fall
    overall total stay remain achieve greater requirement
""")
_VERSIONS = words("""
    version versions runtime minimum min least later newer higher above up target targets targeting support supports
    supported lts run runs built develop pinned installed compatible prerequisites requirements
""")
_LENGTH = regex(r"(?<![\w.-])(\d{2,3})(?![\d%]|\.\d|-\d| lines)(?=\b|ch|col)")
_ABOUT_LINES = regex(r"line[- ](?:length|width)|print ?width|\bcolumn|\bcols?\b|\bwrap|^(?=.*\blines?\b).*char")
_INDENT = regex(
    r"(?<![\w.-])(\d|two|four|eight)[- ]spaces?\b|\bindent(?:ation)?[ _](?:size|width)(?: is| of|:)? (\d)\b"
)
_PERCENT = regex(r"(?<![\w.-])(\d{2,3}) ?(?:%|percent)\+?")
_RUNTIME = regex(
    r"\b(python|node(?:\.?js)?|go|ruby)(?: versions?)?(?: is| must be|:)? ?(>= ?|at least )?v?"
    r"(\d{1,2}(?:\.\d{1,3}){0,2})(?:\.x)?(\+| (?:or|and) (?:later|newer|higher|above|up))?(?![\w-]|\.\d)"
)
_NUMBER_WORDS = {"two": "2", "four": "4", "eight": "8"}
_RUNTIME_NAMES = {"pyth": "Python", "node": "Node.js", "go": "Go", "ruby": "Ruby"}


def limits_in(clause: Clause, about_commits: bool) -> Iterator[Stance]:
    whole = f"{clause.label}: {clause.text}" if clause.label else clause.text
    if not re.search(r"\d|space", clause.text):
        return
    if length := _LENGTH.search(clause.text):
        rest = _LENGTH.sub(" ", clause.text, count=1)
        if re.search(r"\b(?:subjects?|summary|first line)\b", whole):
            if "char" in whole and (about_commits or "commit" in whole):
                yield from _read(Stance("commit subject length", "pick", (length[1],)), clause, rest, _SUBJECTS)
        elif _ABOUT_LINES.search(whole) and not about_commits and not re.search("commit|body|docstring|comment", whole):
            stance = Stance("line length", "pick", (length[1],), languages=clause.languages)
            yield from _read(stance, clause, rest, _LINES)
    if (indent := _INDENT.search(whole)) and not clause.negated:
        width = indent[1] or indent[2]
        stance = Stance("indent width", "pick", (_NUMBER_WORDS.get(width, width),), languages=clause.languages)
        yield from _read(stance, clause, _INDENT.sub(" ", clause.text, count=1), INDENT_WORDS | {width})
    is_floor = not clause.negated or re.search("below|under|less", whole)
    if "coverage" in whole and is_floor and "new" not in whole and (percent := _PERCENT.search(clause.text)):
        stance = Stance("minimum coverage", "pick", (percent[1],), languages=clause.languages)
        yield from _read(stance, clause, _PERCENT.sub(" ", clause.text, count=1), _COVERAGE)
    if not clause.negated and (runtime := _RUNTIME.search(whole)):
        yield from _runtime(clause, whole, runtime)


def _runtime(clause: Clause, whole: str, match: re.Match[str]) -> Iterator[Stance]:
    name, version = _RUNTIME_NAMES[match[1][:4]], match[3]
    if name != "Node.js" and "." not in version:
        return
    is_floor = match[2] or match[4] or re.search(r"\bmin(?:imum)?\b|at least", whole)
    if not is_floor and re.search(r"support|compatible", whole):
        return  # one of several
    stance = Stance(f"{name} version", "minimum" if is_floor else "exact", (version,))
    yield from _read(stance, clause._replace(label=""), _RUNTIME.sub(" ", whole, count=1), _VERSIONS)


def _read(stance: Stance, clause: Clause, rest: str, known: frozenset[str]) -> Iterator[Stance]:
    unknown = unknown_words(clause, rest, known)
    if unknown and stance.topic.endswith(" version"):
        return  # most often the version that some feature needs
    if not unknown:
        yield stance
    elif len(unknown) <= 2 and not is_narrowed(rest, clause) and not any(word[0].isdigit() for word in unknown):
        yield stance._replace(firm=False)
