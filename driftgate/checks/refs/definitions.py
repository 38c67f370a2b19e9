"""How code defines a name, in any common language: by the words before and after it on its line."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.core.lazy import regex
from driftgate.formats.comments import in_code
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.claims import Ending

# variable: the code reads it from the environment or its config. setting: a key in a data file of the project's own.
# inherited: a method that a base class may have named.
# mention: it is a local name, a key or a text, so it may as well be a library's.
Form = Literal["declaration", "variable", "setting", "inherited", "mention"]

_MAX_CONTEXT = 200  # characters on each side
_MAX_PLACES = 200  # at which one file has the word
_RENAME_LINES, _MIN_RENAME_LENGTH = 3, 12  # what must stay the same around a new name

_KEYWORD = (
    r"class|interface|enum|struct|union|trait|protocol|record|object|actor|module|namespace|mod|model|message|mixin"
    r"|def|defp|defmodule|defmacro|defn|defun|function\*?|func|fn|fun|sub|macro_rules!|typealias|define|signal"
    r"|TABLE|VIEW|FUNCTION|EXISTS"
)
_MODIFIER = r"export|pub(?:\(\w+\))?|public|private|protected|internal|static|const|readonly|final"
_FIELD_TYPE = (
    r"(?:str(?:ing)?|number|bool(?:ean)?|int|float|list|dict|[uif](?:8|16|32|64|size)|[A-Z][a-z]\w*+)\b(?![.(])"
)
_NOT_A_TYPE = r"(?!(?:return|new|await|throw|else|yield|import|from|use|using|if|assert|raise|echo|not|in|and|or|go)\b)"
_TYPES = rf"^\s*+(?:{_NOT_A_TYPE}[A-Za-z_\[][\w:<>,.?*&\[\]]*+ ++[*&]*+)"
_QUOTE = r"""["'`]"""


class _Shape(NamedTuple):
    form: Form
    before: re.Pattern[str]
    after: re.Pattern[str]


def _shape(form: Form, before: str, after: str = "") -> _Shape:
    return _Shape(form, regex(rf"(?:{before})\Z"), regex(after))


# The strongest comes first.
_SHAPES = (
    _shape(
        "declaration",
        rf"^[\w\s#@()]*?(?<![\w.])(?:{_KEYWORD}) ++(?:\([^()]*+\) *+|<[^<>]*+> *+|[\w.]+\.)?",
        r"(?![.,])",
    ),
    _shape("declaration", r"(?<![\w.])type ++", r"\s*+[=<\[]| \w"),
    _shape("declaration", rf"(?:^|\b(?:{_MODIFIER}) )(?:const|let|var|val|static|mut|readonly) ++"),
    _shape("declaration", _TYPES + r"++(?:\w+::)?", r"(?:<[^<>]*+>)?(?:\(|\s*+\{ get)"),  # C, C#, Java, Dart
    _shape("declaration", rf"^\s*+(?:{_MODIFIER}) (?:[\w<>,.?\[\]]++ )++\$?", r"\s*+[=;]"),
    _shape("declaration", r"^\s*+(?:async ++)?", r"(?:<[^<>]*+>)?\([^()]*+\)\s*+(?::[^=;]*)?\{\s*+$"),  # a method
    _shape("declaration", r"^\*?", r"\((?:void|\w+ [*\w])[^;]*$"),  # C, with the type on the line above
    _shape("declaration", r"\benum [^{}]*+\{(?:[^{}]*,)? *+"),
    _shape("declaration", r"^|^\s*+(?:self\.|this\.|(?:module\.)?exports\.)", r"(?:: [^=]++| ++)=(?!=)"),
    _shape("declaration", r"^\s++(?:const )?", r"(?<=[A-Z\d]{2})(?:: [^=]++| ++)=(?!=)"),  # a constant
    _shape("declaration", r"^\s++(?:pub |readonly )?", rf"\??: {_FIELD_TYPE}[^,]*+$|\??: {_FIELD_TYPE}(?<![A-Z][a-z])"),
    _shape("variable", rf"(?i:env|conf|setting)\w*+(?:\.|::)?(?:[gG]et\w*+|var\w*+|fetch)?[(\[]\s*+{_QUOTE}", _QUOTE),
    _shape("variable", r"(?i:\benv)\??\.", r"(?<=[A-Z\d])"),
    _shape("variable", r"\$\{", r":[-?=]"),
    _shape("mention", r"\b(?:const|let|var|val|case) ++"),
    _shape("mention", rf"^\s*+(?:- |export )?{_QUOTE}?", rf"{_QUOTE}?[?!]?\s*+(?::(?!:)|=(?!=))"),
    _shape("mention", r"^\s*+<", r">"),
    _shape("mention", _QUOTE, _QUOTE),
)
_DATA_FILE = regex(r"\.(?:ya?ml|json[c5]?|toml|ini|cfg|conf|properties|xml|props)\Z|(?:^|/)\.env[\w.]*\Z")
# Their keys are laid down by some tool.
_TOOLS_FILE = regex(
    r"(?:^|/)(?:\.(?!env)|(?:[tj]sconfig|package|composer|pyproject|Cargo|pubspec|(?:docker-)?compose|biome|turbo|vercel"
    r"|wrangler|netlify|mkdocs|setup|tox|pom|renovate|action)\b[^/]*\Z|(?:app|manifest)\.json\Z)"
)
_BEFORE_AN_OPTION = regex(
    r"""(?:(?i:argument|opt|flag|param)\w*+\((?:[^()]*[ "'])?--|^\s*+(?:["']?-\w["']?[|,] ?)?["']?--"""
    r"""|(?:==|\bin|includes\() ?["']--"""
    r"""|(?:\.option|[fF]lags?(?:\(\))?\.\w+|\blong ?=?) ?\(?(?:&[\w.]+, )?["'])\Z"""
)
# It brings in, or fills in, what a library declares.
_BORROWED = regex(r"^\s*+(?:import|from|use|using)\b|\brequire\(|\bimport\(|\boverride\b|\bdeclare\b|\bextern\b")
_PASSES_ON = regex(
    r"""export \* from ["'][^."']+|from [^.\s]\S* import \*|pub use \w+::\*|@(?:Getter|Setter|Data)\b|def __getattr__"""
    r"""|exec .*"\$@"|parse_known_args"""
)
_SENTENCE = regex(r"""["']\w+ \w+ \w""")
_HOLDS_MEMBERS = regex(r"\benum\b|\(\w*Enum\)|\bstruct \{|^(?:const|var) \(")
_CLASS = regex(r"(?m)^[ \t]*+(?:(?:export|default|public|abstract|final) )*+(?:class|impl)\b(.*)")
_BASE = regex(r"\((?!object\)|ABC\)|Protocol\b)\w| extends | implements | for | < ")


class Definition(NamedTuple):
    form: Form
    start: int


def definition_in(document: Document, name: str) -> Definition | None:
    """The strongest one."""
    places = list(_places(document, name))
    if member := next((start for start, before, _ in places if _is_a_member(document, start, before)), None):
        return Definition("declaration", member)
    ranked = [(rank, start) for start, before, after in places for rank in _ranks(name, before, after)]
    if not ranked:
        return None
    rank, start = min(ranked)
    form, before = _SHAPES[rank].form, document.text[document.whole_lines(start, start)[0] : start]
    if _DATA_FILE.search(document.path) and form != "variable":
        is_key = not before.strip(" \t\"'<") and _SHAPES[rank] is not _SHAPES[-1]
        return None if _TOOLS_FILE.search(document.path) else Definition("setting" if is_key else "mention", start)
    is_method = before[:1].isspace() and document.text.startswith("(", start + len(name)) and name[0] != "_"
    classes = _CLASS.findall(document.text, 0, start) if is_method and form == "declaration" else None
    return Definition("inherited" if classes and _BASE.search(classes[-1]) else form, start)


def _is_a_member(document: Document, start: int, before: str) -> bool:
    """Of an enum, or of a Go struct or block of constants, where the name opens its line."""
    indent = len(before) - len(before.lstrip())
    if not indent or before.strip() not in ("", "case") or _DATA_FILE.search(document.path):
        return False
    number = document.line_at(start) - 1
    above = reversed(document.lines[max(0, number - _MAX_PLACES) : number])
    opening = next((line for line in above if line[:indent].strip(" \t{")), "")
    return _HOLDS_MEMBERS.search(opening) is not None


def declares_option(document: Document, name: str) -> Definition | None:
    """`name` is without its dashes."""
    for start, before, after in _places(document, name):
        if _BEFORE_AN_OPTION.search(before) and re.match(r"""["')|=/]| [<\[]""", after):
            return Definition("declaration", start)
    return None


def now_passes_on(repo: Repo, ending: Ending) -> bool:
    """Whether the file that lost a name has since begun to take names, or arguments, without spelling them out."""
    before, now = (
        repo.removal_history.document_before(ending.commit, ending.path),
        repo.tree.document_or_none(ending.path),
    )
    return bool(before and now and set(_PASSES_ON.findall(now.text)).difference(_PASSES_ON.findall(before.text)))


def _places(document: Document, name: str) -> Iterator[tuple[int, str, str]]:
    text = document.text
    for start, _ in zip(in_code(document, name), range(_MAX_PLACES), strict=False):
        line_start, line_end = document.whole_lines(start, start)
        if start - line_start <= _MAX_CONTEXT:
            yield start, text[line_start:start], text[start + len(name) : min(line_end, start + _MAX_CONTEXT)]


def _ranks(name: str, before: str, after: str) -> Iterator[int]:
    for rank, shape in enumerate(() if _BORROWED.search(before + name + after) else _SHAPES):
        if shape.after.match(name + after, len(name)) and shape.before.search(before):
            yield rank


def renamed(name: str, definition: Definition | None, old: Document, new: Document) -> str | None:
    """The one new name that stands where the definition did, with the lines that start there otherwise unchanged."""
    if definition is None:
        return None
    first = old.line_at(definition.start) - 1
    lines = "\n".join(line.strip() for line in old.lines[first : first + _RENAME_LINES]).strip()
    head, *rest = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", lines)
    if len(head) + sum(map(len, rest)) < _MIN_RENAME_LENGTH:
        return None
    pattern = "^" + re.escape(head) + r"(\w[\w-]*+)" + r"\1".join(map(re.escape, rest)) + "$"
    before, after = ({*re.findall(pattern, "\n".join(map(str.strip, file.lines)), re.MULTILINE)} for file in (old, new))
    is_one_for_one = len(before) == len(after) == 1 and next(in_code(old, min(after)), None) is None
    return min(after) if is_one_for_one and (_is_distinct(old, first) or _parts(name) & _parts(min(after))) else None


def _is_distinct(document: Document, first: int) -> bool:
    """Without a body or a sentence of help, a definition may as well have been replaced by something else."""
    line, *following = document.lines[first : first + _RENAME_LINES]
    indent = len(line) - len(line.lstrip())
    body = "".join(inner.strip() for inner in following if not inner[: indent + 1].strip())
    return len(body) >= _MIN_RENAME_LENGTH or _SENTENCE.search(line) is not None


def _parts(name: str) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}", name)}
