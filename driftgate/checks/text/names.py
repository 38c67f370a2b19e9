"""Tells an English word from the name of a package, a folder or an option that is spelled like one."""

import re

from driftgate.checks.text.prose import prose_at
from driftgate.checks.text.wordlist import MANIFESTS
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.ignore import matcher

_REACH = 200  # on each side, so that one long line stays linear
_JOINED_BEFORE, _JOINED_AFTER = regex(r"(?:[A-Za-z]++[/-])*+\Z"), regex(r"(?:[/-][A-Za-z]++)*+")

_ARGUMENT_OF = regex(
    r"\b(?:pip[3x]?|uv|poetry|conda|mamba|npm|pnpm|yarn|bun|cargo|gem|bundle|composer|brew|apt(?:-get)?|apk|dnf|yum|go"
    r"|docker|helm|git|choco|winget|dotnet) (?:-\S++ )*+(?:(?:un)?install|i|add|remove|get|require|run|pull|checkout)"
    r"(?: \S++(?<![.,;:])(?<! and)(?<! to)(?<! for)(?<! the)(?<! with))*+ \Z"
)
_USUAL_FOLDER = regex(
    r"(?:src|lib|bin|docs?|tests?|apps?|pkg|cmd|internal|packages|crates|scripts|utils?|components|assets|config|api"
    r"|feat|feature|fix|bugfix|chore|origin|refs|usr|etc|var|tmp)/"
)
_ENGLISH_COMPOUND = regex(
    r"(?i)(?:re|un|non|de|pre|post|mis|multi|self|well|auto|over|under|semi|half|fully|newly|cross|per|dead|off"
    r"|light|dark|mid|same|single|two|full|low|high|\w+ly)-\w+"
    r"|\w+-(?:\w+(?:ed|ing|able)|driven|aware|specific|blind|only|free|safe|neutral|friendly|wise|like|out|level|time)"
    r"|\w+ed-\w+|\w+-\w+ed"
)
_KIND_OF_NAME = regex(
    r"""[*_"']{0,2} (?:package|library|crate|gem|module|plugin|command|subcommand|script|target|branch"""
    r"|repo(?:sitory)?|folder|directory|option|flag|argument|param(?:eter)?|field|key|column|prop(?:erty)?|attribute"
    r"|variable|function|method|class|event|status|state|label|tag)\b"
)
_NAMED = regex(r"(?i)\b(?:called|named|install|import|requires?|depends on) \Z")
_LEADS_TO_A_PLACE = regex(r"(?i)\b(?:see|under|inside|cd|clone|edit|open|folder|directory|path|branch|repo):? \Z")
_DETERMINER = regex(r"(?i)\b(?:an?|the|its|their|this|that|each|any|no|same|of|is|are|was|be|been) \Z")
_DEPENDENCY = regex(r"""(?m)(?:^[ \t-]*+|["'])([A-Za-z][\w-]*+)(?=["'\[;@]| *+(?:[=<>~!#:]|$))""")


def is_a_name(repo: Repo, document: Document, start: int, end: int) -> bool:
    """What a package manager is asked for, a dependency of several words, or a path."""
    before, name, _ = _around(document, start, end)
    if _ARGUMENT_OF.search(before):
        return True
    if "/" in name:
        return (
            bool(_USUAL_FOLDER.match(name)) or name.partition("/")[0] in _folder_names(repo) or _in_code(document, name)
        )
    return "-" in name and (name.lower() in _dependencies(repo) or _in_code(document, name))


def is_doubtful_compound(document: Document, start: int, end: int) -> bool:
    """Joined words that could as well be a package, or a path that this repository does not have."""
    before, name, after = _around(document, start, end)
    if "/" in name:
        return bool(_LEADS_TO_A_PLACE.search(before) or _KIND_OF_NAME.match(after))
    return "-" in name and not _ENGLISH_COMPOUND.fullmatch(name)


def may_be_a_name(repo: Repo, document: Document, start: int, word: str) -> bool:
    before, name, after = _around(document, start, start + len(word))
    if _KIND_OF_NAME.match(after) or _NAMED.search(before):
        return True
    return not _DETERMINER.search(before) and (name.lower() in _dependencies(repo) or _in_code(document, name))


def _around(document: Document, start: int, end: int) -> tuple[str, str, str]:
    """The word with those that are joined to it, between what its line has before and after them."""
    before = document.text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = document.text[end : end + _REACH].partition("\n")[0]
    head, tail = _JOINED_BEFORE.search(before), _JOINED_AFTER.match(after)
    assert head and tail  # each can match nothing
    return before[: head.start()], head[0] + document.text[start:end] + tail[0], after[tail.end() :]


@memoized
def _in_code(document: Document, name: str) -> bool:
    """Whether the file also has this very name outside its prose."""
    offsets = [match.start() for match in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", document.text)]
    return len(list(prose_at(document, offsets))) < len(offsets)


@memoized
def _folder_names(repo: Repo) -> set[str]:
    return {folder.rpartition("/")[2] for folder in repo.tree.folders}


@memoized
def _dependencies(repo: Repo) -> set[str]:
    """With every other key of the manifests, since one name too many only makes a fix wait."""
    names: set[str] = set()
    for path in filter(matcher(MANIFESTS), repo.tree.files):
        try:
            names.update(name.lower() for name in _DEPENDENCY.findall(repo.tree.document(path).text))
        except Unreadable:
            continue
    return names
