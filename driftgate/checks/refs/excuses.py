"""Words around a reference which say that it need not exist here and now.

They are nearly all English, so finding none proves nothing.
"""

import re
from typing import Literal

from driftgate.checks.refs.sources import Site
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, sentence_end

Excuse = Literal["absent", "record", "past", "made", "example", "elsewhere"]
_Part = Literal["clause", "before", "after", "sentence", "lead", "heading"]

_MAX_CONTEXT = 300  # characters on each side; it keeps one endless line linear
_MAX_BASES = 10
_SENTENCE_END = regex(r"(?<!\bex)" + sentence_end(".!?;", r"(?:\*\*)?\s") + "|\u3002")
_DASH = regex(r"\u2014|\s[\u2013-]-?\s")
_POINTER = regex(
    r"(?:(?:^|[(:,]|- )\W*(?:(?:\w+ly|always|first)\** )?(?:read|follow|consult)|\bsee(?: also)?|\brefer to"
    r"|\breference\W{0,2}:|\b(?:configured|defined|shown|documented|described|lives?|located) in)(?: the)?[\s*:]*$",
    re.IGNORECASE,
)
_CITES = regex(r"\b(?:per|from|according to)(?: the)?[\s*]*$", re.IGNORECASE)
_USED = regex(r"\b(?:runs?|execute[sd]?|invoke[sd]?|copy)[\s*:]*$", re.IGNORECASE)
_NEVER_CALL = regex(r"(?:\bnever|\bnot|n't|\bavoid)\W{1,4}(?:run|call)(?:n?ing)?\b[^;,]*$", re.IGNORECASE)
_BANNED = regex(
    r"\b(?:banned|forbidden|deprecated|prohibited)\b|(?:\bnever|\bnot|n't) (?:use|call)\W*:\W*$", re.IGNORECASE
)
_TOLD_AS_GONE = regex(r"\b(?:removed|deleted|renamed|formerly|no longer|used to)\b", re.IGNORECASE)
# "Was removed", "no longer" and "do not use", in German, Spanish, Portuguese, French, Russian and East Asian languages.
_GONE_ABROAD = regex(
    r"(?i)\b(?:entfernt|nicht mehr|(?:fue|foi) (?:elimin|remov)\w+|ya no|nunca|no uses|supprim\u00e9\w*"
    r"|\u0443\u0434\u0430\u043b[\u0435\u0451]\u043d\w*)\b"
    r"|\u5df2(?:\u5220\u9664|\u79fb\u9664|\u5e9f\u5f03)|\u4e0d\u518d|\u4e0d\u8981|\u7981\u6b62|\u524a\u9664\u6e08|\u5ec3\u6b62"
    r"|(?:\uc81c\uac70|\uc0ad\uc81c)[\ub428\ub418]|\uae08\uc9c0"
)
_STATED_BASE = regex(r"\brelative\s++to\s++(?:the\s++)?`([\w.@/-]++)`", re.IGNORECASE)
_OTHER_BRANCH = regex(
    r"\b(?:check ?out|switch to) (?:the )?`?(?!(?:main|master|develop|dev|a|new|your)[` ])[\w./-]++`? branch\W*+\Z",
    re.IGNORECASE,
)
_LANGUAGE_OF = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "node"), "javascript"),
    **dict.fromkeys(("pytest", "python", "pip"), "python"),
    **dict.fromkeys(("mvn", "gradle"), "java"),
    "cargo": "rust",
    "go": "go",
    "dotnet": "c#",
    "bundle": "ruby",
}
_TOOL = regex(rf"`({'|'.join(_LANGUAGE_OF)})[ `]")
_PATHLIKE = regex(r"(?<!\S)\S*?(?:\w/|\w\w\.\w\w)\S*")

# After "do not", these verbs still take it that the thing is there.
_HANDLES = (
    r"(?:\w+ly )?(?:hand-)?(?:edit|modif|chang|touch|delet|remov|forget|skip|bypass|break|renam|mov|read|run|call)"
)
_NEGATION = rf"(?:no|not|never|neither|nor|don'?t|doesn'?t|avoid|without|instead of|rather than)\b(?! {_HANDLES})"
_REMOVED = (
    r"removed|deleted|renamed|moved|replace[ds]|former(?:ly)?|previous(?:ly)?|old|legacy|used to|no longer"
    r"|retired|dropped|gone|supersede[ds]|migrated|ported|obsolete|originally|archived|historical|dead|stale|was|were"
)
_FLEETING = r"optional(?:ly)?|temporary|transient|ephemeral|throwaway|scratch"
_MAKES = (
    r"creat(?:e[ds]?|ing)|generat(?:e[ds]?|ing)|writ(?:es?|ten|ing)|outputs?|produce[ds]?|emit(?:s|ted)?|save[ds]?"
    r"|scaffold\w*|install(?:s|ed)?|download(?:s|ed)?|clone[ds]?|cop(?:y|ie[ds])|compile[ds]|built|builds"
    r"|persist\w*|dump\w*|cached?|artifacts?|results?|reports?|logs?|temp(?:orary)?|scratch|symlink\w*|will|would"
)
_PLANNED = (
    r"planned|proposed|future|upcoming|to ?do|tbd|roadmap|backlog|next steps?"
    r"|to be (?:added|created|implemented|built|written)"
)
_EXAMPLES = (
    r"e\.?g\b\.?|ex[.:]|examples?|such as|for instance|sample|hypothetical|naming|named|z\. ?b\.|ejemplo|exempl[eo]"
)
_OTHER_PLACE = (
    r"users?'s|users'|your (?:own )?(?:project|app|repo)\w*|downstream|upstream|submodules?|branch(?:es)?|bucket"
    r"|(?:user|target|host|client|generated|new|consumer|consuming|sibling|external|separate|other|another|that|source)"
    r" (?:project|app|repo|checkout)\w*|(?:in|inside) (?:the|a) (?:\w+ )?(?:container|image)"
    r"|(?:in|from) an? \w+ checkout"
    r"|(?:in|from|of|to) (?:the )?(?!th(?:e|is) |our |a )(?:\S++ | ++)repo(?:s|sitory|sitories)?(?![ -]root)"
)
# How a remark on the path itself starts. Later words describe what the file does: "`a.py` - drops deleted rows".
_SAID_OF_IT = r"(?:^\W*+(?:\w++ ++)?|\(|\b(?:is|are|was|were|been|be|now|gets?|got) +(?:\w+ +)?)"
# "For example" and "example", in Chinese, Japanese and Korean.
_EAST_ASIAN = "\u4f8b\u5982|\u6bd4\u5982|\u793a\u4f8b|[(\uff08]\u5982|\u4f8b[\u3048:\uff1a]|\uc608(?:\ub97c|\uc2dc|:)"

_EXCUSES: tuple[tuple[Excuse, _Part, str], ...] = (
    ("absent", "clause", rf"\b{_NEGATION}(?:[^\w,:(]+\w+){{0,4}}(?:[^\w:(]|\bor\b)*$"),
    ("absent", "clause", r"(?:\bnot|n't|\bnever|\bavoid) (?:re-?)?(?:creat|add|introduc|put|plac|commit)\w*\b[^,:(]*$"),
    ("absent", "before", r"\b(?:if|when|unless|whether)(?: (?:there is|there's|an?|no))?[\s*]*$"),
    (
        "absent",
        "sentence",
        r"\b(?:if|when|where|unless|whether)\b[^,]{0,60}\b(?:exists?(?! in\b)|present|missing|absent|any)\b",
    ),
    ("absent", "sentence", r"(?:\bnot|n't|\bnever|\bno longer) (?:\w+ )?(?:exist|commit|track|check(?:ed)?.in|yet\b)"),
    ("absent", "sentence", r"\b(?:git.?ignored?|untracked|uncommitted|local.only|not in (?:git|the repo))"),
    ("absent", "before", rf"\b(?:{_FLEETING})\b"),
    ("absent", "after", rf"{_SAID_OF_IT}(?:{_FLEETING})\b"),
    ("absent", "lead", r"(?:^|\|)\W*(?:don'?ts?|do not|never|avoid)\W*$"),
    ("absent", "sentence", r"\bif (?:needed|available|applicable|necessary|configured|defined)\b|[\u274c\U0001f6ab]"),
    ("absent", "after", r"^.{0,30}\b(?:currently |is |are )empty\b"),
    ("record", "heading", r"\bchange ?log\b|(?<!\d)20\d\d-\d\d-\d\d"),
    ("past", "before", rf"\b(?:{_REMOVED})\b"),
    ("past", "after", rf"{_SAID_OF_IT}(?:{_REMOVED})\b|\b(?:no longer|any ?more)\b"),
    ("past", "after", r"^[\s*]*(?:->|\u2192)"),
    ("past", "lead", r"\b(?:removed|deleted|renamed|former|previous|old|retired|superseded|obsolete)\b|\bbefore\W*$"),
    ("past", "heading", r"\b(?:removed|deleted|histor(?:y|ical)|recent|session|completed|20\d\d-\d\d)"),
    ("made", "before", rf"\b(?:{_MAKES}|{_PLANNED})\b(?!.*\b(?:by|from|in the|based on)[\s*]*$)"),
    (
        "made",
        "before",
        r"\b(?:add|adds|new)(?: (?:an?|the|new))*(?: (?:\w+ )?(?:file|folder|directory|module)s?\b.*)?\W*$",
    ),
    (
        "made",
        "after",
        rf"{_SAID_OF_IT}(?:(?:auto.?)?generated|created|written|produced|built|installed|runtime|{_PLANNED})\b",
    ),
    ("made", "lead", rf"\b(?:creat(?:e[ds]?|ing)|generate[ds]|outputs?|artifacts?|produce[ds]|{_PLANNED})\b"),
    ("made", "heading", rf"\b(?:generated|outputs?|artifacts?|recommended|suggested|target|{_PLANNED})\b"),
    ("example", "before", rf"\b(?:{_EXAMPLES}|like|say|single|specific|individual|particular|one (?:test|file))(?!\w)"),
    ("example", "sentence", _EAST_ASIAN),
    ("example", "lead", _EAST_ASIAN),
    ("example", "after", r"^[^\n]{0,60}#.*\b(?:single|specific|individual|one|example)\b"),
    ("example", "lead", rf"\b(?:{_EXAMPLES}|single|specific|good|bad|wrong|incorrect)(?!\w)"),
    ("example", "heading", r"\b(?:examples?|file naming|templates?|anti.?patterns?|avoid|don'?ts|forbidden)\b"),
    ("elsewhere", "sentence", rf"\b(?:{_OTHER_PLACE})\b"),
    ("elsewhere", "lead", rf"\b(?:{_OTHER_PLACE})\b(?! (?:structure|layout|map|overview))"),
    ("elsewhere", "lead", r"\b(?:urls?|routes?|endpoints?|import(?: paths?)?)\W*(?:$|\|)"),
    ("elsewhere", "heading", r"\b(?:branch\w*|upstream|downstream|external|(?:related|other|sibling) (?:repo|proj))"),
)
_EXCUSE_PATTERNS = [(excuse, part, regex(pattern, re.IGNORECASE)) for excuse, part, pattern in _EXCUSES]


def excuses_at(site: Site) -> frozenset[Excuse]:
    """A heading passes its sense down to all below it, and so does a folder in a diagram."""
    before, after = _around(site)
    document, passage = site.source.document, site.passage
    remarks = [after, *map(_own_words, site.remarks_above.splitlines())]
    parts = {
        "clause": [_DASH.split(before)[-1]],
        "before": [before],
        "after": remarks,
        "sentence": [f"{before}   {after}", *remarks[1:]],
        "lead": [" | ".join(_last_sentence(lead, document) for lead in passage.leads)],
        # A document's title speaks of the project, not of one reference.
        "heading": [_opening(heading, document) for heading in passage.headings[1:] or passage.headings],
    }
    excuses = {excuse for excuse, part, pattern in _EXCUSE_PATTERNS if any(map(pattern.search, parts[part]))}
    if passage.item and document.text.startswith(("[x]", "[X]"), passage.start):
        excuses.add("record")
    if _OTHER_BRANCH.search(document.text, max(0, passage.start - 100), passage.start):
        excuses.add("absent")  # the step before this one leaves the tree that is being judged
    nearby = _TOOL.findall(document.text, max(0, site.start - _MAX_CONTEXT), site.end + _MAX_CONTEXT)
    if len({_LANGUAGE_OF[tool] for tool in nearby}) >= 3:
        excuses.add("example")  # one command for each of several languages
    if passage.kind == "code" and not passage.language and _quotes_a_page(document, passage):
        excuses.add("example")
    return frozenset(excuses)


@memoized
def _quotes_a_page(document: Document, code: Passage) -> bool:
    """Shell comments have one `#`, and a page's sections have two."""
    return re.search(r"(?m)^## \w", code.source(document)) is not None


def is_said_to_exist(site: Site) -> bool:
    """Words such as "see" and "configured in" say that it is there."""
    before = _around(site)[0]
    return bool(_POINTER.search(before) or (site.written.endswith(".md") and _CITES.search(before)))


def is_forbidden(site: Site) -> bool:
    """A ban on calling something loses nothing when the thing goes."""
    document, passage = site.source.document, site.passage
    before, after = _around(site)
    above = [_last_sentence(lead, document) for lead in passage.leads]
    above += [_opening(heading, document) for heading in passage.headings[1:] or passage.headings]
    return bool(_NEVER_CALL.search(before) or any(map(_BANNED.search, [before, after, *above])))


def is_told_as_gone(site: Site) -> bool:
    """Unlike "old" and "was", these words leave no doubt."""
    sentence = " ".join(_around(site))
    return bool(_GONE_ABROAD.search(sentence) or (_TOLD_AS_GONE.search(sentence) and "past" in excuses_at(site)))


def is_in_a_foreign_sentence(site: Site) -> bool:
    """It may hold an excuse for which we have no word."""
    words = "" if site.passage.kind == "code" else "".join(_around(site))
    return any(letter.isalpha() and not letter.isascii() for letter in words)


def is_run_or_copied(site: Site) -> bool:
    """What is run or copied must be there already, whatever else its sentence makes."""
    return _USED.search(_around(site)[0]) is not None


@memoized
def stated_bases(document: Document) -> list[str]:
    """The folders that the text says its paths are relative to."""
    return list(dict.fromkeys(_STATED_BASE.findall(document.text)))[:_MAX_BASES]


def surrounding_text(site: Site) -> str:
    """All the text that could name the folder or package that a reference starts from."""
    document, passage = site.source.document, site.passage
    own = document.text[max(passage.start, site.start - 3 * _MAX_CONTEXT) : min(passage.end, site.end + _MAX_CONTEXT)]
    outer = [outer.ending(document, 3 * _MAX_CONTEXT) for outer in (*passage.headings, *passage.leads)]
    return "\n".join([*outer, own])


def _around(site: Site) -> tuple[str, str]:
    """The sentence before the reference and after it. In code, the line and the comment above it."""
    passage, document = site.passage, site.source.document
    start, end = max(passage.start, site.start - _MAX_CONTEXT), min(passage.end, site.end + _MAX_CONTEXT)
    before, after = passage.words(document, start, site.start), passage.words(document, site.end, end)
    if passage.kind == "code":
        *above, line = before.split("\n")
        comment = next((text for text in reversed(above) if text.lstrip().startswith("#") or not text.strip()), "")
        return _own_words(f"{comment} {line.partition('#')[2]}"), _own_words(after.partition("\n")[0])
    sentences = _SENTENCE_END.split(after, maxsplit=2)
    # "`x.py`. Optional." goes on about the same thing.
    goes_on = len(sentences) > 1 and not re.search(r"\w", sentences[0]) and len(sentences[1].split()) <= 3
    return _own_words(_SENTENCE_END.split(before)[-1]), _own_words(" ".join(sentences[: 1 + goes_on]))


def _opening(passage: Passage, document: Document) -> str:
    return _own_words(passage.words(document, end=passage.start + _MAX_CONTEXT))


def _last_sentence(passage: Passage, document: Document) -> str:
    return _own_words(_SENTENCE_END.split(passage.words(document, passage.end - _MAX_CONTEXT).rstrip())[-1])


def _own_words(text: str) -> str:
    """A word inside another path is no excuse."""
    return _PATHLIKE.sub("  ", text.replace("\u2019", "'").replace("\n", " "))
