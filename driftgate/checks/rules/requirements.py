"""What a rule or a setting requires on one topic, and the choices and limits that a clause is read for."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.checks.rules.clauses import FILLER, PARTS, Clause, tokens, words
from driftgate.checks.rules.shape import LANGUAGE_OF
from driftgate.core.lazy import regex
from driftgate.formats.version import compare_versions

Kind = Literal["pick", "ban", "minimum", "exact"]


class Requirement(NamedTuple):
    topic: str
    kind: Kind
    values: tuple[str, ...]  # alternatives: any one of them satisfies a pick
    firm: bool = True  # every word around it was understood
    languages: frozenset[str] = frozenset()  # empty where none is named

    @property
    def wording(self) -> str:
        lead = {"ban": "not ", "minimum": "at least "}.get(self.kind, "")
        return lead + " or ".join(self.values)


class _Choice(NamedTuple):
    topic: str
    options: dict[str, str]  # each value, with the pattern that names it
    known: frozenset[str]  # words that go with the topic
    cue: str = ""  # makes a mention into a choice, where the sentence gives no order
    needs: str = ""  # without this, the word means something else
    by_language: bool = False


def _named(names: str) -> dict[str, str]:
    return {name: rf"{name}(?:@?[ v]?\d[\d.x+]*)?" for name in names.split()}


_MAX_UNKNOWN = 2

# Choices, of which a project can make only one
_PACKAGES = words("""
    package packages manager managers management manage managed managing dependency dependencies deps install installs
    installing installation add adding run running commands command operations scripts ci sync environment
    environments virtual i choice up setup
""")
_PACKAGE_CUE = r"package manage|dependenc|\bdeps\b|\binstall|\bonly\b|^this is an? "
_TESTS = words("test tests testing runner framework run running suite unit")
_FORMAT = words("lint linting linter run auto autoformat before committing commit")
_INDENT_WORDS = words("indent indents indented indenting indentation level levels width size wide hard soft characters")
_COMMITS = words("commit commits message messages subject subjects git specification spec prefix prefixes start begin")
_MERGES = words("merge merges merged merging pr prs pull request requests strategy method commit commits into main git")
_BRANCH = r"(?:main|master|develop|development|dev|trunk)"

_CHOICES = (
    _Choice("JavaScript package manager", _named("npm pnpm yarn bun"), _PACKAGES, _PACKAGE_CUE),
    _Choice("Python package manager", _named("uv pip poetry pdm pipenv"), _PACKAGES, _PACKAGE_CUE),
    _Choice("JavaScript test runner", _named("jest vitest mocha jasmine ava"), _TESTS, r"\btest"),
    _Choice("Python test runner", _named("pytest unittest nose2"), _TESTS, r"\btest"),
    _Choice("JavaScript formatter", _named("prettier dprint oxfmt"), _FORMAT, "format"),
    _Choice("JavaScript formatter", _named("biome"), _FORMAT, "format", needs="format"),
    _Choice("Python formatter", _named("black yapf autopep8"), _FORMAT, "format"),
    _Choice("Python formatter", _named("ruff"), _FORMAT, "format", needs="format"),
    _Choice(
        "indentation",
        {"tabs": "tabs?", "spaces": r"(?:(?:\d|two|four|eight)[- ]spaces?|spaces)"},
        _INDENT_WORDS,
        r"indent|\d[- ]space",
        by_language=True,
    ),
    _Choice(
        "quote style",
        {"single": r"single(?=[- ]quot| or double|$)", "double": r"double(?=[- ]quot| or single|$)"},
        words("quote quotes quoted quotation marks string strings literals"),
        "quot",
        needs="quot",
        by_language=True,
    ),
    _Choice(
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
    _Choice(
        "commit style",
        {"a ticket id first": r"(?:jira |ticket |issue ){1,2}(?:id|number|key)s?"},
        _COMMITS | words("prefixed starts"),
        "commit",
        needs=r"^(?=.*commit).*\b(?:start|begin|prefix)",
    ),
    _Choice(
        "merge method",
        {"squash": r"squash(?:ed|ing)?", "merge commit": r"merge[- ]commits?"},
        _MERGES,
        r"merg|squash",
    ),
    _Choice(
        "merge method",
        {"rebase": "rebase"},
        _MERGES - {"main"},
        "merg",
        needs=r"rebase(?:[- ]and)?[- ]merg|merge (?:method|strategy)|merge (?:prs|pull requests) (?:with|by|using|via)",
    ),
    _Choice(
        "default branch",
        {name: rf"{name}(?! branch(?: is|:))" for name in ("main", "master", "develop", "dev", "trunk")},
        words("branch primary main git name named called"),
        "branch",
        needs=r"(?:default|primary) branch|main branch(?: is|:)",
    ),
    _Choice(
        "base branch of pull requests",
        {name: name for name in ("main", "master", "develop", "dev", "trunk")},
        words("branch base target targets open opened create submit against pr prs pull request requests"),
        r"\bprs?\b|pull request",
        needs=r"^(?=.*(?:\bprs?\b|pull request)).*\b(?:target|against|base)",
    ),
)
_SUBCOMMAND = regex(r"\b(?:npm|pnpm|yarn|bun|uv|pip|poetry|pdm|pipenv) (?:install|i|add|run|ci|sync|test)\b")
# The name is part of another tool's command, or of another term.
_NO_CHOICE = regex(r"\buv pip\b|\bnpm (?:packages?|scripts?|registry)|\btab (?:width|size)")
_MENTION = regex(
    r"npm|yarn|bun|uv|pip|poetry|pdm|jest|test|mocha|jasmine|ava\b|nose2|prettier|dprint|oxfmt|biome|black|yapf|"
    rf"autopep8|ruff|tab|space|quot|commit|gitmoji|squash|rebase|\b{_BRANCH}\b"
)

# Limits: line length, indent width, coverage and runtime versions
_BOUND = "max maximum limit limited under below within up most more than longer exceed exceeds exceeding less fewer"
_LINES = words(f"{_BOUND} line lines length width wrap wrapped print char chars character characters column columns")
_LINES |= words("col cols long wide hard stay fit printwidth or")
_SUBJECTS = _LINES | words("commit commits message messages subject subjects summary first title git")
_COVERAGE = words("""
    coverage test tests minimum min least maintain above over threshold more higher than below drop fall
    overall total stay remain achieve greater requirement
""")
_VERSIONS = words("""
    version versions runtime minimum min least later newer higher above up target targets targeting support supports
    supported lts run runs built develop pinned installed compatible prerequisites requirements
""")
_LENGTH = regex(r"(?<![\w.~-])(\d{2,3})(?![\d%]|\.\d|-\d| lines)(?=\b|ch|col)")
_ABOUT_LINES = regex(r"line[- ](?:length|width)|print ?width|\bcolumn|\bcols?\b|\bwrap|^(?=.*\blines?\b).*char")
_INDENT = regex(
    r"(?<![\w.-])(\d|two|four|eight)[- ]spaces?\b|\bindent(?:ation)?[ _](?:size|width)(?: is| of|:)? (\d)\b"
)
_PERCENT = regex(r"(?<![\w.-])(\d{2,3}) ?(?:%|percent)\+?")
# A bare figure is as often what was last measured. A goal, or a figure for changed lines, may differ from the floor.
_FLOOR = regex(r"\bmin|least|threshold|must|requir|maintain|above|>")
_NOT_BELOW = regex("below|under|less")
_NO_FLOOR = regex(r"\b(?:aim|target|goal|new|incremental|changed|diff|patch)")
_RUNTIME = regex(
    r"\b(python|node(?:\.?js)?|go|ruby)(?: versions?)?(?: is| must be|:)? ?(>= ?|at least )?v?"
    r"(\d{1,2}(?:\.\d{1,3}){0,2})(?:\.x)?(\+| (?:or|and) (?:later|newer|higher|above|up))?(?![\w-]|\.\d)"
)
_NUMBER_WORDS = {"two": "2", "four": "4", "eight": "8"}
_RUNTIME_NAMES = {"pyth": "Python", "node": "Node.js", "go": "Go", "ruby": "Ruby"}


def excludes(one: Requirement, other: Requirement) -> bool:
    """For two requirements on one topic."""
    one, other = sorted((one, other), key=lambda requirement: requirement.kind)
    match one.kind, other.kind:
        case "pick", "pick":
            return set(one.values).isdisjoint(other.values)
        case "ban", "pick":
            return set(other.values) <= set(one.values)
        case "exact", "minimum":
            return all(compare_versions(version, other.values[0]) < 0 for version in one.values)
        case ("exact", "exact") | ("minimum", "minimum"):
            return all(compare_versions(left, right) for left in one.values for right in other.values)
    return False


def choices_in(clause: Clause) -> Iterator[Requirement]:
    if not _MENTION.search(f"{clause.label} {clause.text}") or re.search(r" -g\b|global", clause.text):
        return
    text = _NO_CHOICE.sub("other", clause.text)
    whole = f"{clause.label}: {text}" if clause.label else text
    for choice in _CHOICES:
        if choice.needs and not re.search(choice.needs, whole):
            continue
        rest, values = text, []
        for value, pattern in choice.options.items():
            rest, count = re.subn(rf"(?<![\w.@-])(?:{pattern})(?![\w@]|\.\w|-(?!merg|and|quot|indent))", " ", rest)
            values += [value] * bool(count)
        if not values or not (clause.ordered or clause.negated or re.search(choice.cue, whole)):
            continue
        unknown = _unknown_words(clause, rest.replace(" / ", " "), choice.known)
        command = bool(_SUBCOMMAND.search(text))
        if len(unknown) > _MAX_UNKNOWN or (unknown and _is_narrowed(rest, clause)):
            continue
        firm = not unknown and not (command and (clause.negated or "pip" in values))
        if firm or not clause.negated:  # a ban on one use of a tool is no ban on the tool
            languages = clause.languages if choice.by_language else frozenset()
            yield Requirement(choice.topic, "ban" if clause.negated else "pick", tuple(values), firm, languages)


def limits_in(clause: Clause, about_commits: bool) -> Iterator[Requirement]:
    whole = f"{clause.label}: {clause.text}" if clause.label else clause.text
    if not re.search(r"\d|space", clause.text):
        return
    if length := _LENGTH.search(clause.text):
        rest = _LENGTH.sub(" ", clause.text, count=1)
        if re.search(r"\b(?:subjects?|summary|first line)\b", whole):
            if "char" in whole and (about_commits or "commit" in whole):
                yield from _if_understood(
                    Requirement("commit subject length", "pick", (length[1],)), clause, rest, _SUBJECTS
                )
        elif _ABOUT_LINES.search(whole) and not about_commits and not re.search("commit|body|docstring|comment", whole):
            requirement = Requirement("line length", "pick", (length[1],), languages=clause.languages)
            yield from _if_understood(requirement, clause, rest, _LINES)
    if (indent := _INDENT.search(whole)) and not clause.negated:
        width = indent[1] or indent[2]
        requirement = Requirement(
            "indent width", "pick", (_NUMBER_WORDS.get(width, width),), languages=clause.languages
        )
        yield from _if_understood(requirement, clause, _INDENT.sub(" ", clause.text, count=1), _INDENT_WORDS | {width})
    is_floor = (_NOT_BELOW if clause.negated else _FLOOR).search(whole) and not _NO_FLOOR.search(whole)
    if "coverage" in whole and is_floor and (percent := _PERCENT.search(clause.text)):
        requirement = Requirement("minimum coverage", "pick", (percent[1],), languages=clause.languages)
        yield from _if_understood(requirement, clause, _PERCENT.sub(" ", clause.text, count=1), _COVERAGE)
    if not clause.negated and (runtime := _RUNTIME.search(whole)):
        yield from _runtime(clause, whole, runtime)


def _runtime(clause: Clause, whole: str, match: re.Match[str]) -> Iterator[Requirement]:
    name, version = _RUNTIME_NAMES[match[1][:4]], match[3]
    if name != "Node.js" and "." not in version:
        return
    is_floor = match[2] or match[4] or re.search(r"\bmin(?:imum)?\b|at least", whole)
    if not is_floor and re.search(r"support|compatible", whole):
        return  # one of several
    requirement = Requirement(f"{name} version", "minimum" if is_floor else "exact", (version,))
    yield from _if_understood(requirement, clause._replace(label=""), _RUNTIME.sub(" ", whole, count=1), _VERSIONS)


def _if_understood(requirement: Requirement, clause: Clause, rest: str, known: frozenset[str]) -> Iterator[Requirement]:
    unknown = _unknown_words(clause, rest, known)
    if unknown and requirement.topic.endswith(" version"):
        return  # most often the version that some feature needs
    if not unknown:
        yield requirement
    elif (
        len(unknown) <= _MAX_UNKNOWN
        and not _is_narrowed(rest, clause)
        and not any(word[0].isdigit() for word in unknown)
    ):
        yield requirement._replace(firm=False)


def _unknown_words(clause: Clause, rest: str, known: frozenset[str]) -> list[str]:
    """What is left of a clause and its label once the requirement and the words that go with it are taken out."""
    left = tokens(f"{clause.label} {rest}".replace("typescript/", "").replace("javascript/", "").replace("js/ts", "js"))
    return [word for word in left if word not in FILLER and word not in known and word not in LANGUAGE_OF]


def _is_narrowed(rest: str, clause: Clause) -> bool:
    scope = r"\b(?:for|in|inside|within|on|to|under|before|after|from|into|feature|develop|branch(?:es)?)\b|\w/"
    return bool(clause.label or re.search(scope, rest)) or not PARTS.isdisjoint(tokens(rest))
