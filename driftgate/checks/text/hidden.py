"""Decides which invisible characters deceive, which are slips, and which are no concern of ours."""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from driftgate.checks.text import scripts
from driftgate.checks.text.characters import allowed_characters, code_point, describe
from driftgate.checks.text.kinds import feeds_a_test, kind_of
from driftgate.checks.text.prose import prose_at
from driftgate.checks.text.spots import Spot, spots
from driftgate.core.finding import Confidence, Edit, Finding, found
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test, is_test_data

_NAMES_THE_CHARACTER = regex(
    r"(?i)zero.?width|invisible|whitespace|\bzw(?:sp|n?j|nbsp)\b|\bbom\b|(?:\bU\+|\\u)[0-9A-F]{4}|\\x[0-9A-F]{2}|assert"
)
_ALPHANUMERIC = regex(r"[A-Za-z0-9]")
_MAX_SPELLED = 200
_BUNDLED = (".js", ".mjs", ".cjs", ".css")
_MINIFIED_LINE_LENGTH = 500  # on average


class Rule(NamedTuple):
    name: str
    applies: Callable[[Spot], bool]
    confidence: Confidence | None = None  # None is no finding
    harm: str = ""  # ends a sentence that starts with the character's name


def _defuses_markup(spot: Spot) -> bool:
    """People put one into a mention, a comment's end or a nested fence on purpose, and sites into an empty link."""
    if len(spot.run[0]) > 1 or spot.is_control or spot.is_message or spot.where == "code":
        return False
    before, after = spot.before, spot.after
    in_fence = (after.startswith("``") and not before[-1:].isalnum()) or before.endswith("``")
    return before.endswith("@") or in_fence or spot.neighbors in ("*/", "/*", "{{", "}}", "``", "[]")


@memoized
def _is_minified(document: Document) -> bool:
    """Only visible text counts, since a hidden payload makes a long line too."""
    visible = len(document.text.encode("ascii", "ignore"))
    return document.path.endswith(_BUNDLED) and visible > _MINIFIED_LINE_LENGTH * len(document.lines)


def _is_spoken_of(spot: Spot) -> bool:
    lines = [*spot.before.split("\n")[-2:], spot.after.partition("\n")[0]]
    return any(map(_NAMES_THE_CHARACTER.search, lines))


def _is_copied_or_matched(spot: Spot) -> bool:
    """In a sentence it does no harm, unless it splits a word. A command, an address or a value must be exact."""
    touching = len(_ALPHANUMERIC.findall(spot.neighbors)) if spot.neighbors.isascii() else 0
    return touching == 2 or (touching == 1 and not any(prose_at(spot.document, [spot.run.start()])))


_REORDERS = "can show text in another order than it is read"
_DECEITS = (
    Rule("control in source", lambda s: s.is_control and s.in_source, "high", _REORDERS),
    Rule("message in a comment", lambda s: s.is_message and s.in_source and s.where == "comment", "high", "hides text"),
    Rule("in code", lambda s: s.where == "code", "high", "is invisible, and is read as part of the code"),
    Rule("in instructions", lambda s: s.in_instructions, "high", "is invisible, and an agent reads it"),
)


def _is_a_sample_of_deceit(spot: Spot) -> bool:
    return is_test_data(spot.document.path) and any(rule.applies(spot) for rule in _DECEITS)


# The first rule that applies decides. Where none does, there is no finding.
RULES = (
    Rule("flag", scripts.is_flag),
    Rule("selector", scripts.selects_a_form),
    Rule("joiner", scripts.joins_a_script),
    Rule("direction mark", scripts.marks_direction),
    Rule("translation", scripts.orders_a_translation),
    Rule("placeholder", scripts.isolates_a_placeholder),
    Rule("defused markup", _defuses_markup),
    Rule("minified", lambda s: _is_minified(s.document)),
    Rule("sample of deceit", _is_a_sample_of_deceit, "medium", "is invisible"),
    *_DECEITS,
    Rule("in a test", lambda s: feeds_a_test(s.document) or (s.where == "literal" and is_test(s.document.path))),
    Rule("message", lambda s: s.is_message, "medium", "hides text"),
    Rule("spoken of", _is_spoken_of),
    Rule("reversed text", scripts.reverses_latin, "medium", _REORDERS),
    Rule("in data", lambda s: kind_of(s.document) == "data"),
    Rule("slip", _is_copied_or_matched, "medium", "is invisible, and spoils a search or a copy of the text beside it"),
)


def hidden_characters(repo: Repo, document: Document) -> Iterator[Finding]:
    """Advice is given once for a file. What blocks is told for each line, so that a hook sees a new one."""
    allowed = allowed_characters(repo)
    causes: dict[tuple[Rule, int], list[Spot]] = {}
    for spot in spots(repo, document):
        rule = None if allowed.issuperset(spot.run[0]) else next((rule for rule in RULES if rule.applies(spot)), None)
        if rule and rule.confidence:
            causes.setdefault((rule, spot.line if rule.confidence == "high" else 0), []).append(spot)
    for (rule, _), alike in causes.items():
        yield _finding(rule, alike)


def _finding(rule: Rule, alike: list[Spot]) -> Finding:
    first = next((spot for spot in alike if spot.is_message), alike[0])
    count = sum(len(spot.run[0]) for spot in alike)
    name = describe(first.character) + (f" (one of {count})" if count > 1 else "")
    spelled = "".join(chr(ord(tag) & 0x7F) for spot in alike for tag in spot.run["tags"] or "")[:_MAX_SPELLED]
    other_lines = [str(line) for line in sorted({spot.line for spot in alike} - {first.line})]
    evidence = [f"the tags spell {spelled!r}"] if spelled else []
    evidence += [f"also on line{'s' * (len(other_lines) > 1)} {listing(other_lines)}"] if other_lines else []
    escape = "write it as an escape or " if first.where == "literal" else ""
    return found(
        "text.invisible",
        first.document.place(first.run.start()),
        first.character,
        f"{name} {rule.harm}",
        evidence="; ".join(evidence),
        remedy=f"delete it; if it is meant, {escape}add {code_point(first.character)} to `text.allow`",
        level="defect" if first.is_control or first.is_message else "drift",
        confidence=rule.confidence or "low",
        edits=_deletions(alike, f"delete {name}") if all(map(_is_no_value, alike)) else (),
    )


def _is_no_value(spot: Spot) -> bool:
    """In a literal or in data, only the author knows whether to delete the character or to escape it."""
    is_text = spot.where in ("code", "comment") or kind_of(spot.document) == "document" or spot.in_instructions
    return is_text and not feeds_a_test(spot.document)


def _deletions(alike: list[Spot], reason: str) -> Iterator[Edit]:
    document = alike[0].document
    for _, on_line in groupby(alike, key=lambda spot: spot.line):
        runs = [spot.run for spot in on_line]
        kept = "".join(document.text[run.end() : following.start()] for run, following in pairwise(runs))
        yield from document.replacing(runs[0].start(), runs[-1].end(), kept, reason)
