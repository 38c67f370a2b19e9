"""What a rule is about, judged by its words and its heading. This is always a guess."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from driftgate.core.lazy import regex

# A report adds `obsolete` and `conflict`, which only findings can tell.
Category = Literal["infrastructure", "architecture", "workflow", "domain", "tooling", "personal_preference"]

_WORDS: dict[Category, str] = {
    "workflow": "git commit branch pr pull-request review reviewer merge rebase squash push ticket changelog approval "
    "contributing contribution workflow",
    "infrastructure": "ci cd build test testing release deploy deployment publish packaging pipeline docker coverage "
    "artifact github-action npm pnpm yarn pytest cargo gradle maven infrastructure",
    "architecture": "architecture architectural design pattern layer layered module boundary mvc rest restful api "
    "composition inheritance interface coupling dependency-injection state-management abstraction controller "
    "microservice monolith redux zustand immutable encapsulate jsdoc doc-comment component service",
    "domain": "domain business customer product hook extension contract invoice tenant billing payment speckit",
    "tooling": "tool tooling cli editor ide runtime linter lint formatter eslint prettier ruff mypy uv pip node "
    "vscode toolchain",
    "personal_preference": "style prefer preference indent indentation quote tab whitespace semicolon emoji tone "
    "concise camelcase snake_case formatting",
}
_CATEGORY_OF = {word: category for category, words in _WORDS.items() for word in words.split()}
_WORD = regex(r"[a-z_]+")
_HEADING_WEIGHT = 1.5  # more than one word of the rule, less than two


class Guess(NamedTuple):
    category: Category
    cues: tuple[str, ...]  # the rule's own words that point to it
    heading: str  # the heading that points to it, if one does


def classify(text: str, headings: Sequence[str]) -> Guess:
    cues = _cues(text)
    scores: dict[Category, float] = dict(Counter(_CATEGORY_OF[cue] for cue in cues))
    heading = next((heading for heading in reversed(headings) if _heading_categories(heading)), "")
    named = _heading_categories(heading)
    for category in named:
        scores[category] = scores.get(category, 0) + _HEADING_WEIGHT / len(named)
    best = max(_WORDS, key=lambda category: scores.get(category, 0)) if scores else "domain"
    return Guess(best, tuple(cue for cue in cues if _CATEGORY_OF[cue] == best), heading if named == {best} else "")


@lru_cache(maxsize=256)
def _heading_categories(heading: str) -> frozenset[Category]:
    return frozenset(_CATEGORY_OF[cue] for cue in _cues(heading))


def _cues(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    terms = [*words, *map("-".join, pairwise(words))]
    forms = (form for term in terms for form in (term, term.removesuffix("s"), term.removesuffix("es")))
    return list(dict.fromkeys(form for form in forms if form in _CATEGORY_OF))
