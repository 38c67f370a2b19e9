"""Reads choices of which a project can make only one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.rules.conflict.clauses import Clause, is_narrowed, unknown_words
from driftgate.checks.rules.conflict.stance import Stance
from driftgate.checks.rules.conflict.vocabulary import words
from driftgate.core.lazy import regex


class Choice(NamedTuple):
    topic: str
    options: dict[str, str]  # each value, with the pattern that names it
    known: frozenset[str]  # words that go with the topic
    cue: str = ""  # makes a mention into a choice, where the sentence gives no order
    needs: str = ""  # without this, the word means something else
    by_language: bool = False


def _named(names: str) -> dict[str, str]:
    return {name: rf"{name}(?:@?[ v]?\d[\d.x+]*)?" for name in names.split()}


_PACKAGES = words("""
    package packages manager managers management manage managed managing dependency dependencies deps install installs
    installing installation add adding run running commands command operations scripts ci sync environment
    environments virtual i choice up setup
""")
_PACKAGE_CUE = r"package manage|dependenc|\bdeps\b|\binstall|\bonly\b|^this is an? "
_TESTS = words("test tests testing runner framework run running suite unit")
_FORMAT = words("lint linting linter run auto autoformat before committing commit")
INDENT_WORDS = words("indent indents indented indenting indentation level levels width size wide hard soft characters")
_COMMITS = words("commit commits message messages subject subjects git specification spec prefix prefixes start begin")
_MERGES = words("merge merges merged merging pr prs pull request requests strategy method commit commits into main git")
_BRANCH = r"(?:main|master|develop|development|dev|trunk)"

CHOICES = (
    Choice("JavaScript package manager", _named("npm pnpm yarn bun"), _PACKAGES, _PACKAGE_CUE),
    Choice("Python package manager", _named("uv pip poetry pdm pipenv"), _PACKAGES, _PACKAGE_CUE),
    Choice("JavaScript test runner", _named("jest vitest mocha jasmine ava"), _TESTS, r"\btest"),
    Choice("Python test runner", _named("pytest unittest nose2"), _TESTS, r"\btest"),
    Choice("JavaScript formatter", _named("prettier dprint oxfmt"), _FORMAT, "format"),
    Choice("JavaScript formatter", _named("biome"), _FORMAT, "format", needs="format"),
    Choice("Python formatter", _named("black yapf autopep8"), _FORMAT, "format"),
    Choice("Python formatter", _named("ruff"), _FORMAT, "format", needs="format"),
    Choice(
        "indentation",
        {"tabs": "tabs?", "spaces": r"(?:(?:\d|two|four|eight)[- ]spaces?|spaces)"},
        INDENT_WORDS,
        r"indent|\d[- ]space",
        by_language=True,
    ),
    Choice(
        "quote style",
        {"single": r"single(?=[- ]quot| or double|$)", "double": r"double(?=[- ]quot| or single|$)"},
        words("quote quotes quoted quotation marks string strings literals"),
        "quot",
        needs="quot",
        by_language=True,
    ),
    Choice(
        "commit style",
        {
            "Conventional Commits": r"(?:conventional|semantic)[- ]commits?|type prefix(?:es)?|conventional$",
            "gitmoji": "gitmojis?",
            "plain sentences": r"(?:plain|free[- ]form)(?: english| imperative)?(?: sentences?| text| prose)?",
        },
        _COMMITS | words("pr titles like feat fix 1.0.0"),
        "commit",
        needs="commit|gitmoji",
    ),
    Choice(
        "commit style",
        {"a ticket id first": r"(?:jira |ticket |issue ){1,2}(?:id|number|key)s?"},
        _COMMITS | words("prefixed starts"),
        "commit",
        needs=r"^(?=.*commit).*\b(?:start|begin|prefix)",
    ),
    Choice(
        "merge method",
        {"squash": r"squash(?:ed|ing)?", "merge commit": r"merge[- ]commits?"},
        _MERGES,
        r"merg|squash",
    ),
    Choice(
        "merge method",
        {"rebase": "rebase"},
        _MERGES - {"main"},
        "merg",
        needs=r"rebase(?:[- ]and)?[- ]merg|merge (?:method|strategy)|merge (?:prs|pull requests) (?:with|by|using|via)",
    ),
    Choice(
        "default branch",
        {name: rf"{name}(?! branch(?: is|:))" for name in ("main", "master", "develop", "dev", "trunk")},
        words("branch primary main git name named called"),
        "branch",
        needs=r"(?:default|primary) branch|main branch(?: is|:)",
    ),
    Choice(
        "base branch of pull requests",
        {name: name for name in ("main", "master", "develop", "dev", "trunk")},
        words("branch base target targets open opened create submit against pr prs pull request requests"),
        r"\bprs?\b|pull request",
        needs=r"^(?=.*(?:\bprs?\b|pull request)).*\b(?:target|against|base)",
    ),
)
_MAX_UNKNOWN = 2
_SUBCOMMAND = regex(r"\b(?:npm|pnpm|yarn|bun|uv|pip|poetry|pdm|pipenv) (?:install|i|add|run|ci|sync|test)\b")
# The name is part of another tool's command, or of another term.
_NO_CHOICE = regex(r"\buv pip\b|\bnpm (?:packages?|scripts?|registry)|\btab (?:width|size)")
_MENTION = regex(
    r"npm|yarn|bun|uv|pip|poetry|pdm|jest|test|mocha|jasmine|ava\b|nose2|prettier|dprint|oxfmt|biome|black|yapf|"
    rf"autopep8|ruff|tab|space|quot|commit|gitmoji|squash|rebase|\b{_BRANCH}\b"
)


def choices_in(clause: Clause) -> Iterator[Stance]:
    if not _MENTION.search(f"{clause.label} {clause.text}") or re.search(r" -g\b|global", clause.text):
        return
    text = _NO_CHOICE.sub("other", clause.text)
    whole = f"{clause.label}: {text}" if clause.label else text
    for choice in CHOICES:
        if choice.needs and not re.search(choice.needs, whole):
            continue
        rest, values = text, []
        for value, pattern in choice.options.items():
            rest, count = re.subn(rf"(?<![\w.@-])(?:{pattern})(?![\w@]|\.\w|-(?!merg|and|quot|indent))", " ", rest)
            values += [value] * bool(count)
        if not values:
            continue
        if not (clause.ordered or clause.negated or re.search(choice.cue, whole)):
            continue
        unknown = unknown_words(clause, rest.replace(" / ", " "), choice.known)
        command = bool(_SUBCOMMAND.search(text))
        if len(unknown) > _MAX_UNKNOWN or (unknown and is_narrowed(rest, clause)):
            continue
        firm = not unknown and not (command and (clause.negated or "pip" in values))
        if firm or not clause.negated:  # a ban on one use of a tool is no ban on the tool
            languages = clause.languages if choice.by_language else frozenset()
            yield Stance(choice.topic, "ban" if clause.negated else "pick", tuple(values), firm, languages)
