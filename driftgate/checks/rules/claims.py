"""Reads each rule as claims: what it requires, and where that is in force.

A sentence that names no known choice or limit is read as an order or a prohibition, so that the two can be matched.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from driftgate.checks.rules.clauses import (
    CONDITION,
    NEGATION,
    PARTS,
    clauses,
    languages_in,
    plain,
    sentences,
    split_label,
    tokens,
    words,
)
from driftgate.checks.rules.inventory import Rule
from driftgate.checks.rules.requirements import Requirement, choices_in, limits_in
from driftgate.checks.rules.shape import LANGUAGE_OF
from driftgate.core.lazy import regex
from driftgate.formats.globs import expand_braces

ACTION = "action: "  # starts the topic of an order or a prohibition

_MAX_RULE_LENGTH = 600
_MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", "constitution.md", ".cursorrules")
_BY_LANGUAGE = ("indentation", "indent width", "quote style", "line length", "minimum coverage", ACTION)
_PROHIBITIONS = regex(
    r"\b(?:do nots?|don'ts|never|avoid|not to|(?:must|should|shall) not|forbidden|prohibited|banned|not allowed)"
    r"(?: (?:do|use|have))?(?: (?:this|these|the following))?\W*$"
)
# An introduction that may turn its list around, in words that are not understood well enough to say how.
_MAY_NEGATE = regex(r"\b(?:pitfalls?|red flags?|smells?|out of scope|non.goals?)\b|[\u2717\u2718\u274c\U0001f6ab]")
_BOTH_KINDS = regex(r"\bdo'?s?\b(?! not).*(?:and|&|/)")  # "Do's and don'ts"
_PROHIBITS = regex(r"^(?:[^:]{1,40}: )?not? |\b(?:never|avoid|(?:do|must|should|is|are) not|forbid|prohib|banned)")
_SEVERAL_VERSIONS = regex(
    r"[\dx](?: lts)?(?:,| or| and|, or|, and| to| through| ?/| ?[-\u2013]) ?v?\d[\d.x]*(?:[,)]|$| (?:or|and|are|lts)\b)"
)
EVERYWHERE = regex(r"\b(?:repo(?:sitory)?[- ]wide|(?:whole|entire) (?:repo|repository|monorepo))\b")
_FOREIGN = regex(r"[^\W\d\x00-\x7f]{2}|[a-z][\u00e0-\u00f6\u00f8-\u024f]")  # letters that English does not have
_BY_EXTENSION = regex(r"(?:\*\*/)?\*\.(\w+)")
_WORTH_SPLITTING = regex(
    r"\d|npm|yarn|bun|uv|pip|poetry|pdm|est\b|mocha|jasmine|ava\b|prettier|dprint|oxfmt|biome|black|yapf|ruff|"
    r"tab|space|quot|commit|gitmoji|squash|rebase|main|master|dev|trunk"
)
# A heading under which nothing is a rule of this project.
_NO_RULES = regex(
    r"\b(?:examples?|samples?|templates?|bad|wrong|incorrect|anti.?patterns?|mistakes|legacy|migrat\w+|history|"
    r"changelog|deprecated|exceptions?|alternatives?|options?|troubleshooting|roadmap|before and after)\b"
)
# A heading that holds its rules to a situation.
_SITUATION = regex(r"\b(?:when|if|while|during|unless|mode|phase|step|stage|role|agent:|only)\b")

# Orders and prohibitions
_OPENING = regex(
    r"\W*(?:please |you |we |agents? |claude )*"
    r"(?:(?P<no>(?:(?:must|should|shall|do|can) )?(?:not|never)(?: ever)?|avoid|no|refrain from) "
    r"|(?P<yes>(?:must |should )?always|must|should|make sure to|be sure to|remember to|do) )?"
)
_PASSIVE = regex(
    r"(.{3,60}?) (?:is |are )?(?:strictly |always )?(?:(required|mandatory)|forbidden|prohibited|banned|not allowed)"
)
_CONTRAST = regex(r"(?:always )?(?:use|prefer) (.{2,60}?)(?:, not|, never| instead of| rather than| over) (.+)")
_OWNED = regex(r"(?:all|every|each) (.{3,40}?) (?:must|should) (?:have|include) (.+)")
_MODAL = regex(r"(.{3,60}?) (?:must|should|shall) (?:always )?(not |never )?(.+)")
_VERBS = words("""
    use write add include run commit push edit modify update create mock throw raise log rebase amend sign pin delete
    remove ask export import merge catch return put keep force skip document bump check call
""")
_SAME_VERB = {
    **dict.fromkeys(("write", "writing", "add", "adding", "include", "including", "using"), "use"),
    **dict.fromkeys(("modify", "modifying", "editing", "change"), "edit"),
    "running": "run",
    "committing": "commit",
    "pushing": "push",
    "creating": "create",
    "mocking": "mock",
}
_EMPTY = words("a an the any all your our every each ever always directly please be code this project repo")
_NOISE_LABEL = words("important critical note rule warning remember required mandatory style")
_QUALIFIER = words("for in on to when before after with")
_LIGHT_VERBS = words("use do have")  # they say nothing without an object
_POINTERS = words("it them that these those so following below above here")  # the object is in another sentence
_MAX_ACTION_WORDS = 12


class Claim(NamedTuple):
    requirement: Requirement
    rule: Rule
    folder: str
    globs: tuple[str, ...]  # none where they only name languages
    area: frozenset[str]  # the parts of the project, or the situation, that its headings hold it to
    unread: tuple[str, ...]  # its headings and lead-ins in another language, which may hold it to anything
    introduces: bool  # a list or a code block may hold the rest of its sentence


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
        requirements = list(_requirements(EVERYWHERE.sub("repo", text), context))
        if not requirements or _excepted(rule, rules[index + 1 : index + 2]):
            continue
        globs, by_glob = _scope(rule.file.globs)
        folder = "" if EVERYWHERE.search(text) else rule.file.folder
        unread = tuple(filter(_FOREIGN.search, (*rule.headings[titled:], *rule.leads)))
        introduces = _introduces(rule, rules[index + 1 : index + 2])
        for requirement in requirements:
            if unread or _FOREIGN.search(rule.text):
                requirement = requirement._replace(firm=False)
            if requirement.kind == "exact" and _among_versions(rule, rules[max(index - 1, 0) : index + 2]):
                continue
            if requirement.topic.startswith(_BY_LANGUAGE):
                requirement = requirement._replace(languages=requirement.languages or context.languages or by_glob)
            yield Claim(requirement, rule, folder, globs, context.area, unread, introduces)


def _context(
    headings: tuple[str, ...], leads: tuple[str, ...], folder_names: frozenset[str], titled: bool
) -> _Context | None:
    """None where what introduces the rule makes it an example, or puts a condition on it."""
    titles = [plain(heading) for heading in headings]
    intros = [plain(lead) for lead in leads if lead.rstrip("*_ ").endswith(":") or _is_label(lead)]
    if any(map(_NO_RULES.search, [*(titles[1:] or titles), *intros])) or any(map(CONDITION.search, intros)):
        return None
    languages: frozenset[str] = frozenset()
    area: set[str] = set()
    for depth, title in enumerate([*titles, *intros]):
        languages = languages_in(title) or languages
        if depth == 0 and titles and titled:
            continue
        area.update(word for word in tokens(title) if word in PARTS or word in folder_names or _is_path(word))
        if _SITUATION.search(title) or (re.match(r"(?:for|in|on|inside) ", title) and not languages_in(title)):
            area.add(title)
    nearest = [*titles, *intros][-1] if titles or intros else ""
    negated = _negates([*(titles[1:] or titles), *intros])
    if negated is None:
        return None
    about_commits = bool(re.search(r"commit|\bgit\b|\bprs?\b|pull request|changelog", nearest))
    label = re.fullmatch(r"(package manager|test runner|formatter|indentation|line length|default branch):?", nearest)
    return _Context(languages, frozenset(area), negated, about_commits, label[1] if label else "")


def _negates(introductions: list[str]) -> bool | None:
    """Whether the items under these headings and labels are things not to do. None where that cannot be told."""
    for index, text in enumerate(reversed(introductions)):
        if _BOTH_KINDS.search(text):
            return False
        if _PROHIBITIONS.search(text):
            return None if index else True  # a label in between may say "Instead:"
        if NEGATION.search(text) or _MAY_NEGATE.search(text):
            return None
    return False


def _is_label(lead: str) -> bool:
    """A finished sentence above a list does not say when its rules apply."""
    return len(lead) < 60 and not lead.rstrip("*_ ").endswith(".")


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


def _excepted(rule: Rule, following: list[Rule]) -> bool:
    """The next sentence, or an inner bullet, states an exception."""
    return any(
        after.path == rule.path
        and after.headings == rule.headings
        and re.match(r"\W*(?:(?:the )?(?:only |one )?except|unless|otherwise)", after.text, re.I)
        for after in following
    )


def _introduces(rule: Rule, following: list[Rule]) -> bool:
    text = rule.text.rstrip("*_ ")
    if text.endswith((":", "\uff1a", "...", "\u2026")):
        return True
    leads_list = any(after.passage and rule.passage in after.passage.leads for after in following)
    return not text.endswith(".") and (leads_list or not rule.bullet)


def _among_versions(rule: Rule, neighbors: list[Rule]) -> bool:
    """Bullets that differ only in their numbers list the versions that work."""
    shape = re.sub(r"\d+", "", rule.text)
    return not rule.directive and any(
        other is not rule and other.path == rule.path and re.sub(r"\d+", "", other.text) == shape for other in neighbors
    )


def _requirements(text: str, context: _Context) -> Iterator[Requirement]:
    merged: dict[tuple[str, str, frozenset[str]], Requirement] = {}
    for sentence in sentences(text):
        known = []
        for clause in clauses(sentence) if _WORTH_SPLITTING.search(sentence) else ():
            if clause.narrowed:
                break
            clause = clause._replace(negated=clause.negated or context.negated, label=clause.label or context.label)
            known += [*choices_in(clause), *limits_in(clause, context.about_commits)]
        for requirement in (
            _in_sentence(known, sentence, text, context) if known else _orders_in(sentence, context.negated)
        ):
            # One rule that names two values allows both.
            key = requirement.topic, requirement.kind, requirement.languages
            first = merged.setdefault(key, requirement)
            values = tuple(dict.fromkeys((*first.values, *requirement.values)))
            merged[key] = first._replace(values=values, firm=first.firm or requirement.firm)
    yield from merged.values()


def _in_sentence(requirements: list[Requirement], sentence: str, rule: str, context: _Context) -> Iterator[Requirement]:
    """The clauses' requirements, as the words around them bear them out."""
    picked = {requirement.topic for requirement in requirements if requirement.kind != "ban"}
    prohibits = context.negated or _PROHIBITS.search(sentence)
    for requirement in requirements:
        if requirement.kind == "ban" and not prohibits and requirement.topic not in picked:
            continue  # "user names are lower case, no spaces" is about something else
        if requirement.kind == "exact" and _SEVERAL_VERSIONS.search(sentence):
            continue
        if requirement.topic == "merge method" and re.search(r"\b(?:develop|feature|release|hotfix)\b", rule):
            continue  # each kind of branch may have its own
        if requirement.topic == "commit style" and "title" in sentence and "message" not in sentence:
            requirement = requirement._replace(topic="pull request title style")
        yield requirement


def _orders_in(sentence: str, negated_list: bool) -> Iterator[Requirement]:
    """`negated_list` is for an item under a heading such as "Don't"."""
    label, body = split_label(sentence)
    if label in ("do not", "never", "avoid", "always", "do"):
        body = f"{label} {body}"
    elif label and not _NOISE_LABEL.issuperset(tokens(label)):
        return
    part = re.split(r"; | --? | ?\u2014 ?", body)[0]  # what follows is a reason or an alternative
    if (contrast := _CONTRAST.fullmatch(part)) and not negated_list:
        yield from _action_requirements(["use", *tokens(contrast[1])], forbidden=False, stressed=False)
        if _QUALIFIER.isdisjoint(tokens(part)):
            yield from _action_requirements(["use", *tokens(contrast[2])], forbidden=True, stressed=False)
    elif reading := _order(part, negated_list):
        yield from _action_requirements(*reading)


def _order(text: str, negated_list: bool) -> tuple[list[str], bool, bool] | None:
    """The action's words, whether it is forbidden, and whether the writer stressed it."""
    opening = _OPENING.match(text)
    assert opening
    action = tokens(text[opening.end() :])
    if not action:
        return None
    if opening["no"] or opening["yes"] or action[0] in _VERBS:
        if opening["no"] in ("no", "avoid") and _SAME_VERB.get(action[0], action[0]) not in _VERBS:
            action.insert(0, "use")
        return action, bool(opening["no"]) or (negated_list and not opening["yes"]), bool(opening["yes"])
    if passive := _PASSIVE.fullmatch(text):
        return ["use", *tokens(passive[1])], not passive[2], True
    if owned := _OWNED.fullmatch(text):
        return ["use", *tokens(owned[2]), "for", *tokens(owned[1])], False, True
    if modal := _MODAL.fullmatch(text):
        return tokens(f"{modal[1]} {modal[3]}"), bool(modal[2]), True
    return None


def _action_requirements(action: list[str], forbidden: bool, stressed: bool) -> Iterator[Requirement]:
    if not action or len(action) > _MAX_ACTION_WORDS or NEGATION.search(" ".join(action)):
        return
    kept = [_SAME_VERB.get(word, word) for word in action if word not in _EMPTY]
    # Here "any" is the type of that name, and no empty word.
    if action[-1] == "any":
        kept.append("any")
    elif action[-2:] in (["any", "type"], ["any", "types"]):
        kept[-1] = "any"
    if kept and kept[-1] in _QUALIFIER:
        kept.pop()  # what is left of "to the code"
    if _LIGHT_VERBS.issuperset(kept) or not _POINTERS.isdisjoint(kept):
        return
    stems = [word.removesuffix("s") for word in kept]
    yield Requirement(ACTION + " ".join(stems), "ban" if forbidden else "pick", ("do",))
    # "Always write docstrings for classes" may be an exception to "never write docstrings", or may not.
    cut = next((index for index, word in enumerate(kept) if word in _QUALIFIER), 0)
    if stressed and not forbidden and cut >= 2:
        yield Requirement(ACTION + " ".join(stems[:cut]), "pick", ("do",), firm=False)


def marks_of(topic: str) -> list[str]:
    """Text that every rule on this topic has, in lower case. Only an action has any, since a choice has many names."""
    action = topic.removeprefix(ACTION).split() if topic.startswith(ACTION) else []
    # Verbs stand for each other, and a word may have been written in two parts, as in "lock file".
    return [word[:4] for word in action if word not in (*_SAME_VERB.values(), "for") and word.isascii()]
