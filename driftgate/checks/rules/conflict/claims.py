"""Each rule's stances, with where they are in force."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from driftgate.checks.rules.conflict.choices import choices_in
from driftgate.checks.rules.conflict.clauses import clauses, sentences
from driftgate.checks.rules.conflict.limits import limits_in
from driftgate.checks.rules.conflict.polarity import TOPIC, orders_in
from driftgate.checks.rules.conflict.stance import Stance
from driftgate.checks.rules.conflict.vocabulary import (
    CONDITION,
    LANGUAGE_OF,
    NO_RULES,
    PARTS,
    SITUATION,
    languages_in,
    plain,
    tokens,
)
from driftgate.checks.rules.inventory import Rule
from driftgate.core.lazy import regex
from driftgate.formats.globs import expand_braces

_MAX_RULE_LENGTH = 600
_MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", "constitution.md", ".cursorrules")
_BY_LANGUAGE = ("indentation", "indent width", "quote style", "line length", "minimum coverage", TOPIC)
_PROHIBITIONS = regex(r"\b(?:do nots?|don'ts|never|avoid|not to do|must not|forbidden|prohibited)\W*$")
_PROHIBITS = regex(r"^(?:[^:]{1,40}: )?not? |\b(?:never|avoid|(?:do|must|should|is|are) not|forbid|prohib|banned)")
_SEVERAL_VERSIONS = regex(
    r"[\dx](?: lts)?(?:,| or| and|, or|, and| to| through| ?/| ?[-\u2013]) ?v?\d[\d.x]*(?:[,)]|$| (?:or|and|are|lts)\b)"
)
_EVERYWHERE = regex(r"\b(?:repo(?:sitory)?[- ]wide|(?:whole|entire) (?:repo|repository|monorepo))\b")
_BY_EXTENSION = regex(r"(?:\*\*/)?\*\.(\w+)")
_WORTH_SPLITTING = regex(
    r"\d|npm|yarn|bun|uv|pip|poetry|pdm|est\b|mocha|jasmine|ava\b|prettier|dprint|oxfmt|biome|black|yapf|ruff|"
    r"tab|space|quot|commit|gitmoji|squash|rebase|main|master|dev|trunk"
)


class Claim(NamedTuple):
    stance: Stance
    rule: Rule
    folder: str
    globs: tuple[str, ...]  # none where they only name languages
    area: frozenset[str]  # the parts of the project, or the situation, that its headings hold it to


class _Context(NamedTuple):
    languages: frozenset[str]
    area: frozenset[str]
    negated: bool
    about_commits: bool
    label: str  # the nearest heading, for a bare value under it


def claims_of(rules: list[Rule], folder_names: frozenset[str]) -> Iterator[Claim]:
    outermost: dict[str, set[str]] = {}
    for rule in rules:
        outermost.setdefault(rule.path, set()).update(rule.headings[:1])
    for index, rule in enumerate(rules):
        # The title of a main file names the project. That of a topic file, such as "Frontend", names a part.
        titled = len(outermost[rule.path]) == 1 and rule.path.endswith(_MAIN_FILES)
        context = _context(rule.headings, rule.leads, folder_names, titled)
        if context is None or len(rule.text) > _MAX_RULE_LENGTH:
            continue
        text = plain(rule.text)
        stances = list(_stances(_EVERYWHERE.sub("repo", text), context))
        if not stances or _excepted(rule, rules[index + 1 : index + 2]):
            continue
        globs, by_glob = _scope(rule.source.globs)
        folder = "" if _EVERYWHERE.search(text) else rule.source.folder
        for stance in stances:
            if stance.kind == "exact" and _among_versions(rule, rules[max(index - 1, 0) : index + 2]):
                continue
            if stance.topic.startswith(_BY_LANGUAGE):
                stance = stance._replace(languages=stance.languages or context.languages or by_glob)
            yield Claim(stance, rule, folder, globs, context.area)


def _stances(text: str, context: _Context) -> Iterator[Stance]:
    merged: dict[tuple[str, str, frozenset[str]], Stance] = {}
    for sentence in sentences(text):
        known = []
        for clause in clauses(sentence) if _WORTH_SPLITTING.search(sentence) else ():
            if clause.narrowed:
                break
            clause = clause._replace(negated=clause.negated or context.negated, label=clause.label or context.label)
            known += [*choices_in(clause), *limits_in(clause, context.about_commits)]
        for stance in _in_sentence(known, sentence, text, context) if known else orders_in(sentence, context.negated):
            # One rule that names two values allows both.
            key = stance.topic, stance.kind, stance.languages
            first = merged.setdefault(key, stance)
            values = tuple(dict.fromkeys((*first.values, *stance.values)))
            merged[key] = first._replace(values=values, firm=first.firm or stance.firm)
    yield from merged.values()


def _in_sentence(stances: list[Stance], sentence: str, rule: str, context: _Context) -> Iterator[Stance]:
    """The clauses' stances, as the words around them bear them out."""
    picked = {stance.topic for stance in stances if stance.kind != "ban"}
    prohibits = context.negated or _PROHIBITS.search(sentence)
    for stance in stances:
        if stance.kind == "ban" and not prohibits and stance.topic not in picked:
            continue  # "user names are lower case, no spaces" is about something else
        if stance.kind == "exact" and _SEVERAL_VERSIONS.search(sentence):
            continue
        if stance.topic == "merge method" and re.search(r"\b(?:develop|feature|release|hotfix)\b", rule):
            continue  # each kind of branch may have its own
        if stance.topic == "commit style" and "title" in sentence and "message" not in sentence:
            stance = stance._replace(topic="pull request title style")
        yield stance


def _among_versions(rule: Rule, neighbors: list[Rule]) -> bool:
    """Bullets that differ only in their numbers list the versions that work."""
    shape = re.sub(r"\d+", "", rule.text)
    return not rule.directive and any(
        other is not rule and other.path == rule.path and re.sub(r"\d+", "", other.text) == shape for other in neighbors
    )


def _excepted(rule: Rule, following: list[Rule]) -> bool:
    """The next sentence, or an inner bullet, states an exception."""
    return any(
        after.path == rule.path
        and after.headings == rule.headings
        and re.match(r"\W*(?:(?:the )?(?:only |one )?except|unless|otherwise)", after.text, re.I)
        for after in following
    )


@lru_cache(maxsize=256)
def _is_label(lead: str) -> bool:
    """A finished sentence above a list does not say when its rules apply."""
    return len(lead) < 60 and not lead.rstrip("*_ ").endswith(".")


def _context(
    headings: tuple[str, ...], leads: tuple[str, ...], folder_names: frozenset[str], titled: bool
) -> _Context | None:
    """None where what introduces the rule makes it an example, or puts a condition on it."""
    titles = [plain(heading) for heading in headings]
    intros = [plain(lead) for lead in leads if lead.rstrip("*_ ").endswith(":") or _is_label(lead)]
    if any(map(NO_RULES.search, [*(titles[1:] or titles), *intros])) or any(map(CONDITION.search, intros)):
        return None
    languages: frozenset[str] = frozenset()
    area: set[str] = set()
    for depth, title in enumerate([*titles, *intros]):
        languages = languages_in(title) or languages
        if depth == 0 and titles and titled:
            continue
        area.update(word for word in tokens(title) if word in PARTS or word in folder_names or _is_path(word))
        if SITUATION.search(title) or (re.match(r"(?:for|in|on|inside) ", title) and not languages_in(title)):
            area.add(title)
    nearest = [*titles, *intros][-1] if titles or intros else ""
    negated = bool(_PROHIBITIONS.search(nearest)) and not re.search(r"\bdo'?s?\b(?! not).*(?:and|&|/)", nearest)
    about_commits = bool(re.search(r"commit|\bgit\b|\bprs?\b|pull request|changelog", nearest))
    label = re.fullmatch(r"(package manager|test runner|formatter|indentation|line length|default branch):?", nearest)
    return _Context(languages, frozenset(area), negated, about_commits, label[1] if label else "")


def _is_path(word: str) -> bool:
    return "/" in word and word != "ci/cd" and not languages_in(word)


@lru_cache(maxsize=256)
def _scope(globs: tuple[str, ...]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The globs, or else the languages if that is all that they name."""
    try:
        patterns = tuple(pattern for glob in globs for pattern in expand_braces(glob))
    except ValueError:
        return globs, frozenset()
    matches = [_BY_EXTENSION.fullmatch(pattern) for pattern in patterns]
    if all(match and match[1] in LANGUAGE_OF for match in matches):
        return (), frozenset(LANGUAGE_OF[match[1]] for match in matches if match)
    return patterns, frozenset()
