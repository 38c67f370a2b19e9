"""How code defines a name, in any common language: by the words before and after it on its line."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.checks.refs.code import in_code
from driftgate.core.lazy import regex
from driftgate.formats.document import Document

Form = Literal["declaration", "variable", "option", "key", "text"]

_MAX_CONTEXT = 200  # characters on each side
_MAX_PLACES = 200  # at which one file has the word
_RENAME_LINES, _MIN_RENAME_LENGTH = 3, 12  # what must stay the same around a new name

_KEYWORD = (
    r"class|interface|enum|struct|union|trait|protocol|record|object|actor|module|namespace|mod|model|message|mixin"
    r"|def|defp|defmodule|defmacro|defn|defun|function\*?|func|fn|fun|sub|macro_rules!|typealias|define|case"
    r"|const|let|var|val|static|mut|readonly|(?i:table|view|function|exists)"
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
    _shape("declaration", rf"(?<![\w.])(?:{_KEYWORD}) ++(?:\([^()]*+\) *+|<[^<>]*+> *+|[\w.]+\.)?", r"(?![.,]|:\s*$)|:(?<!^case)"),
    _shape("declaration", r"(?<![\w.])type ++", r"\s*+[=<\[]| \w"),
    _shape("declaration", _TYPES + r"++(?:\w+::)?", r"(?:<[^<>]*+>)?\s*+(?:\(|\{ get|=)"),  # C, C#, Java, Dart
    _shape("declaration", r"^\s*+(?:async ++)?", r"(?:<[^<>]*+>)?\([^()]*+\)\s*+(?::[^=;]*)?\{\s*+$"),  # a method
    _shape("declaration", r"^(?:export )?|^\s*+(?:self\.|this\.|exports\.|module\.exports\.|@)", r"(?:: [^=]++| ++):?=(?!=)"),
    _shape("declaration", r"^\s++", r"(?<=[A-Z\d])(?:: [^=]++| ++)=(?!=)"),
    _shape("variable", rf"(?i:env\w*+)(?:\.|::)?(?:get\w*+|var\w*+|fetch)?[(\[]?\s*+{_QUOTE}|(?i:env)\.|\$\{{(?=\w*$)", r"(?<=[A-Z\d])"),
    _shape("option", r"""(?i:argument|option|opt|flag|parameter)\w*+\(\s*+(?:[^()]*[ "'])?--|^\s*+(?:-\w["']?[|,] ?)?["']?--""", r"""["')|=]| [<\[]"""),
    _shape("key", rf"^\s*+(?:- |pub |readonly |export )?{_QUOTE}?", rf"{_QUOTE}?[?!]?\s*+(?::(?!:)|=(?!=))|,?\s*+$|\s++[\w\[*]"),
    _shape("key", r"<", r">"),
    _shape("text", _QUOTE, _QUOTE),
)
# It brings in, or fills in, what a library declares.
_BORROWED = regex(r"^\s*+(?:import|from|use|using)\b|\brequire\(|\bimport\(|\boverride\b|\bdeclare\b|\bextern\b|@Override")


class Definition(NamedTuple):
    form: Form
    start: int


def definition_in(document: Document, name: str) -> Definition | None:
    """The strongest one."""
    ranked = [(rank, start) for start, before, after in _places(document, name) for rank in _ranks(name, before, after)]
    return Definition(_SHAPES[min(ranked)[0]].form, min(ranked)[1]) if ranked else None


def is_imported_in(document: Document, name: str) -> bool:
    """From anywhere but a relative path."""
    statement = rf"""\bimport\s++(?:type\s++)?(?:\w++,\s*+)?\{{[^{{}}]*?\b{name}\b[^{{}}]*+\}}\s*+from\s*+["'](?![.~#]|@/)"""
    return re.search(statement, document.text) is not None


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


def renamed(name: str, old: Document, new: Document) -> str | None:
    """The one new name that stands where the definition did, with the lines that start there otherwise unchanged."""
    definition = definition_in(old, name)
    if definition is None:
        return None
    first = old.line_at(definition.start) - 1
    lines = "\n".join(line.strip() for line in old.lines[first : first + _RENAME_LINES]).strip()
    head, *rest = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", lines)
    if len(head) + sum(map(len, rest)) < _MIN_RENAME_LENGTH:
        return None
    pattern = "^" + re.escape(head) + r"(\w[\w-]*+)" + r"\1".join(map(re.escape, rest)) + "$"
    names = set(re.findall(pattern, "\n".join(line.strip() for line in new.lines), re.MULTILINE))
    heirs = [heir for heir in names if next(in_code(old, heir), None) is None]
    return heirs[0] if len(heirs) == 1 else None
