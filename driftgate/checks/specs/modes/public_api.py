"""What a Python, JavaScript or TypeScript file offers to its callers, read without running it."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from driftgate.core.lazy import regex
from driftgate.formats.comments import comments
from driftgate.formats.document import Document
from driftgate.formats.pyfile import parse_python

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_NAME = r"(?:[^\W\d]|\$)[\w$]*+"
_EXPORT = regex(
    rf"""(?<![\w$.])(?:
        export\s++(?:(?:default|declare|abstract|async)\s++){{0,3}}
            (?:function\s*+\*\s*+|(?:function|class|const\s++enum|const|let|var|enum|interface|type|namespace)\s++)
            (?!extends\b)(?P<declared>{_NAME})
      | (?:export\s++(?:const|let|var)\s*+|export\s*+(?:type\s*+)?|module\.exports\s*+=\s*+)(?P<list>\{{)
      | (?:module\.)?exports\.(?P<assigned>{_NAME})\s*+=(?!=)
      | (?:export\s++default\b|module\.exports\s*+=(?!=))\s*+(?:(?P<default>{_NAME})[ \t]*+(?:;|$))?
    )""",
    re.VERBOSE | re.MULTILINE,
)
_MEMBER = regex(rf"\s*+(?:(?:type|async|get|set)\s++(?!as\b))?({_NAME})(?:(?:\s++as\s|\s*+:)\s*+({_NAME}))?")
_STRING = r"""["](?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?"""
_REGEX = r"(?<=[=(,:&|!?]) ?/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_LITERAL = regex(f"{_STRING}|{_REGEX}", re.DOTALL)
_FROM = regex(r"\s*+from\b")
_PUNCTUATION = regex(r"[][(){},]")
_GAP_AFTER_COMMENT = regex(r"\*/\s*+")


class PublicName(NamedTuple):
    name: str  # a method is `Class.method`
    summary: str = ""
    errors: tuple[str, ...] = ()


class PublicApi(NamedTuple):
    summary: str
    names: list[PublicName]


def python_api(document: Document) -> PublicApi:
    module = parse_python(document)
    exported = _listed_in_all(module)
    names: dict[str, PublicName] = {}
    for node in _in_scope(module):
        if not isinstance(node, _Definition):
            continue
        is_public = not node.name.startswith("_") if exported is None else node.name in exported
        for name in _names(node) if is_public else ():
            # Overloads, and a property's setter, are one name.
            known = names.get(name.name, name)
            errors = tuple(dict.fromkeys(known.errors + name.errors))
            names[name.name] = PublicName(name.name, known.summary or name.summary, errors)
    return PublicApi(_docstring_summary(module), list(names.values()))


def _listed_in_all(module: ast.Module) -> set[str] | None:
    """The names in `__all__`. None where it is absent, or is worked out at run time."""
    names: set[str] | None = None
    for node in _in_scope(module):
        if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            continue
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if any(getattr(target, "id", "") == "__all__" for target in targets):
            if not isinstance(node.value, ast.List | ast.Tuple):
                return None
            names = (names or set()) | {str(item.value) for item in node.value.elts if isinstance(item, ast.Constant)}
    return names


def _in_scope(owner: ast.AST) -> Iterator[ast.AST]:
    """What a module, class or function holds, in order, without entering the definitions in it."""
    pending = list(ast.iter_child_nodes(owner))[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _Definition | ast.expr):
            pending += list(ast.iter_child_nodes(node))[::-1]


def _names(node: _Definition) -> Iterator[PublicName]:
    if not isinstance(node, ast.ClassDef):
        yield PublicName(node.name, _docstring_summary(node), _errors(node))
        return
    methods = [part for part in _in_scope(node) if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef)]
    constructors = [method for method in methods if method.name in ("__init__", "__new__", "__post_init__")]
    yield PublicName(
        node.name, _docstring_summary(node), tuple(error for method in constructors for error in _errors(method))
    )
    for method in methods:
        if not method.name.startswith("_"):
            yield PublicName(f"{node.name}.{method.name}", _docstring_summary(method), _errors(method))


def _docstring_summary(node: ast.Module | _Definition) -> str:
    return _first_paragraph(ast.get_docstring(node) or "")


def _errors(function: ast.AST) -> tuple[str, ...]:
    """`raise error` and `raise make_error()` name no class, so only capitalized names count."""
    raised = [node.exc for node in _in_scope(function) if isinstance(node, ast.Raise)]
    classes = [value.func if isinstance(value, ast.Call) else value for value in raised]
    names = [getattr(value, "attr", getattr(value, "id", "")) for value in classes]
    return tuple(dict.fromkeys(name for name in names if name[:1].isupper()))


def javascript_api(document: Document) -> PublicApi:
    """Names that are only passed on from another module are left to that module."""
    code, summaries = _code_only(document), _jsdoc_summaries(document)
    names: dict[str, PublicName] = {}
    offset = 0
    while match := _EXPORT.search(code, offset):
        offset = match.end()
        if match["list"]:
            starts, offset = _member_starts(code, offset)
            found = [] if _FROM.match(code, offset) else list(_members(code, starts, match[0].startswith("module")))
        else:
            found = [match["declared"] or match["assigned"] or match["default"] or "default"]
        for name in found:
            if not name.startswith("_"):
                names.setdefault(name, PublicName(name, "" if match["list"] else summaries.get(match.start(), "")))
    return PublicApi("", list(names.values()))


def _code_only(document: Document) -> str:
    """The text with its comments, strings and regexes blanked, so that offsets still hold."""
    text, pieces, offset = document.text, [], 0
    for start, end in comments(document):
        opener = 3 if text.endswith(("///", "//!"), offset, start) else 2
        closer = 2 if text.startswith("*/", end) else 0
        pieces += [text[offset : start - opener], " " * (opener + end - start + closer)]
        offset = end + closer
    return _LITERAL.sub(lambda literal: " " * len(literal[0]), "".join([*pieces, text[offset:]]))


def _member_starts(code: str, offset: int) -> tuple[list[int], int]:
    """Where each member of the braces that open before `offset` starts, and where the braces end."""
    starts, depth = [offset], 1
    for mark in _PUNCTUATION.finditer(code, offset):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0:
            return starts, mark.end()
        if depth == 1 and mark[0] == ",":
            starts.append(mark.end())
    return starts, len(code)


def _members(code: str, starts: list[int], is_object: bool) -> Iterator[str]:
    """`a: b` exports `a` from an object, and `b` from a destructuring."""
    for start in starts:
        if member := _MEMBER.match(code, start):
            yield member[1] if is_object or member[2] in (None, "default") else member[2]


def _jsdoc_summaries(document: Document) -> dict[int, str]:
    """Each JSDoc comment's summary, by the offset of the code after it."""
    summaries = {}
    for start, end in comments(document):
        if document.text.startswith("/**", start - 2) and (gap := _GAP_AFTER_COMMENT.match(document.text, end)):
            lines = (line.strip().removeprefix("*") for line in document.text[start:end].split("\n"))
            summaries[gap.end()] = _first_paragraph("\n".join(lines))
    return summaries


def _first_paragraph(documentation: str) -> str:
    """The first paragraph, on one line, up to any `@param` or `:param`."""
    lines = (line.strip() for line in documentation.strip().split("\n"))
    opening = takewhile(lambda line: line and not re.match(r"[@:]\w|(?:Args|Returns|Raises):", line), lines)
    return " ".join(" ".join(opening).split())


READERS = {
    ".py": python_api,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"), javascript_api),
}
