"""Decides which invisible characters deceive, which are slips, and which are no concern of ours."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from driftgate.checks.text import scripts
from driftgate.checks.text.characters import allowed_characters, code_point, describe
from driftgate.checks.text.kinds import feeds_a_test, kind_of
from driftgate.checks.text.prose import prose_at
from driftgate.checks.text.spots import Spot, spots
from driftgate.core.finding import Edit, Finding, found
from driftgate.core.lazy import memoized, regex
from driftgate.core.rules import Rule, rulings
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


_DECEITS: tuple[Rule[Spot], ...] = (
    Rule(
        "control-in-source", "block", lambda s: s.is_control and s.in_source, "it is a bidirectional control in source"
    ),
    Rule(
        "message-in-comment",
        "block",
        lambda s: s.is_message and s.in_source and s.where == "comment",
        "it is part of a hidden message in a comment of source code",
    ),
    Rule("in-code", "block", lambda s: s.where == "code", "it stands in code, outside comments and literals"),
    Rule("in-instructions", "block", lambda s: s.in_instructions, "it stands in an agent's instructions"),
)


def _is_a_sample_of_deceit(spot: Spot) -> bool:
    return is_test_data(spot.document.path) and any(rulings(_DECEITS, spot))


def _is_in_a_test(spot: Spot) -> bool:
    return feeds_a_test(spot.document) or (spot.where == "literal" and is_test(spot.document.path))


RULES: tuple[Rule[Spot], ...] = (
    Rule("flag", "pass", scripts.is_flag, "it is part of a region's flag"),
    Rule("selector", "pass", scripts.selects_a_form, "it selects a form of the emoji or the letter before it"),
    Rule("joiner", "pass", scripts.joins_a_script, "it joins emoji, or serves a script that needs it"),
    Rule("direction-mark", "pass", scripts.marks_direction, "it is a direction mark beside right-to-left text"),
    Rule("translation", "pass", scripts.orders_a_translation, "it orders right-to-left text, and reaches no code"),
    Rule("placeholder", "pass", scripts.isolates_a_placeholder, "it is a first-strong isolate, closed in its literal"),
    Rule("defused-markup", "pass", _defuses_markup, "it keeps a mention, a comment's end, a fence or a link inert"),
    Rule("minified", "pass", lambda s: _is_minified(s.document), "it stands in minified JavaScript or CSS"),
    Rule("sample-of-deceit", "advise", _is_a_sample_of_deceit, "it would block, but lies in a folder of test data"),
    *_DECEITS,
    Rule("in-a-test", "pass", _is_in_a_test, "it stands in test data, or in a test's literal"),
    Rule("message", "advise", lambda s: s.is_message, "it is part of a hidden message"),
    Rule("spoken-of", "pass", _is_spoken_of, "the line or the one before names it, or holds escapes or an assertion"),
    Rule("reversed-text", "advise", scripts.reverses_latin, "it reverses Latin text"),
    Rule("in-data", "pass", lambda s: kind_of(s.document) == "data", "it stands in data, such as subtitles or a log"),
    Rule("slip", "advise", _is_copied_or_matched, "it splits a word, or touches a command, an address or a value"),
    Rule("harmless", "pass", lambda _: True, "it changes nothing for a reader, as at the end of a word in a sentence"),
)
_REORDERS = "can show text in another order than it is read"
# By rule. Each ends a sentence that starts with the character's name.
_HARMS = {
    "sample-of-deceit": "is invisible",
    "control-in-source": _REORDERS,
    "message-in-comment": "hides text",
    "in-code": "is invisible, and is read as part of the code",
    "in-instructions": "is invisible, and an agent reads it",
    "message": "hides text",
    "reversed-text": _REORDERS,
    "slip": "is invisible, and spoils a search or a copy of the text beside it",
}


def hidden_characters(repo: Repo, document: Document) -> Iterator[Finding]:
    """Advice is given once for a file. What blocks is told for each line, so that a hook sees a new one."""
    allowed = allowed_characters(repo)
    causes: dict[tuple[Rule[Spot], int], list[Spot]] = {}
    for spot in spots(repo, document):
        if allowed.issuperset(spot.run[0]):
            continue
        rule, _ = next(rulings(RULES, spot))
        if rule.verdict != "pass":
            causes.setdefault((rule, spot.line if rule.verdict == "block" else 0), []).append(spot)
    for (rule, _), alike in causes.items():
        yield _finding(rule, alike)


def _finding(rule: Rule[Spot], alike: list[Spot]) -> Finding:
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
        f"{name} {_HARMS[rule.name]}",
        evidence="; ".join(evidence),
        remedy=f"delete it; if it is meant, {escape}add {code_point(first.character)} to `text.allow`",
        level="defect" if first.is_control or first.is_message else "drift",
        confidence="high" if rule.verdict == "block" else "medium",
        rule=rule.name,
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
