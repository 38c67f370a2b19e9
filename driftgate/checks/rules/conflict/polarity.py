"""Reads an order or a prohibition as an action and its object, so that the two can be matched."""

import re
from collections.abc import Iterator

from driftgate.checks.rules.conflict.clauses import split_label
from driftgate.checks.rules.conflict.stance import Stance
from driftgate.checks.rules.conflict.vocabulary import NEGATION, tokens, words
from driftgate.core.lazy import regex

TOPIC = "action: "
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
_SAME = {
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
_MAX_WORDS = 12


def orders_in(sentence: str, negated_list: bool) -> Iterator[Stance]:
    """`negated_list` is for an item under a heading such as "Don't"."""
    label, body = split_label(sentence)
    if label in ("do not", "never", "avoid", "always", "do"):
        body = f"{label} {body}"
    elif label and not _NOISE_LABEL.issuperset(tokens(label)):
        return
    part = re.split(r"; | --? | ?\u2014 ?", body)[0]  # what follows is a reason or an alternative
    if (contrast := _CONTRAST.fullmatch(part)) and not negated_list:
        yield from _stances(["use", *tokens(contrast[1])], forbidden=False, stressed=False)
        if _QUALIFIER.isdisjoint(tokens(part)):
            yield from _stances(["use", *tokens(contrast[2])], forbidden=True, stressed=False)
    elif reading := _order(part, negated_list):
        yield from _stances(*reading)


def _order(text: str, negated_list: bool) -> tuple[list[str], bool, bool] | None:
    """The action's words, whether it is forbidden, and whether the writer stressed it."""
    opening = _OPENING.match(text)
    assert opening
    action = tokens(text[opening.end() :])
    if not action:
        return None
    if opening["no"] or opening["yes"] or action[0] in _VERBS:
        if opening["no"] in ("no", "avoid") and _SAME.get(action[0], action[0]) not in _VERBS:
            action.insert(0, "use")
        return action, bool(opening["no"]) or (negated_list and not opening["yes"]), bool(opening["yes"])
    if passive := _PASSIVE.fullmatch(text):
        return ["use", *tokens(passive[1])], not passive[2], True
    if owned := _OWNED.fullmatch(text):
        return ["use", *tokens(owned[2]), "for", *tokens(owned[1])], False, True
    if modal := _MODAL.fullmatch(text):
        return tokens(f"{modal[1]} {modal[3]}"), bool(modal[2]), True
    return None


def _stances(action: list[str], forbidden: bool, stressed: bool) -> Iterator[Stance]:
    if not action or len(action) > _MAX_WORDS or NEGATION.search(" ".join(action)):
        return
    kept = [_SAME.get(word, word) for word in action if word not in _EMPTY]
    # Here "any" is the type of that name, and no empty word.
    if action[-1] == "any":
        kept.append("any")
    elif action[-2:] in (["any", "type"], ["any", "types"]):
        kept[-1] = "any"
    if kept and kept[-1] in _QUALIFIER:
        kept.pop()  # what is left of "to the code"
    if not kept or kept == ["use"] or {"it", "them", "that", "these", "those", "so"} & set(kept):
        return
    stems = [word.removesuffix("s") for word in kept]
    yield Stance(TOPIC + " ".join(stems), "ban" if forbidden else "pick", ("do",))
    # "Always write docstrings for classes" may be an exception to "never write docstrings", or may not.
    cut = next((index for index, word in enumerate(kept) if word in _QUALIFIER), 0)
    if stressed and not forbidden and cut >= 2:
        yield Stance(TOPIC + " ".join(stems[:cut]), "pick", ("do",), firm=False)
