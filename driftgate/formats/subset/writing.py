"""Writes values anew, for where their own lines cannot be copied. Each plain value stays as its file spells it."""

import json
import re
from collections.abc import Iterator, Sequence

from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset.reading import children, is_collection, syntax_of


def key_text(source: Document, key: str) -> str:
    syntax = syntax_of(source)
    bare = {"toml": r"[A-Za-z0-9_-]+", "yaml": r"[\w./$][\w./-]*", "ini": ".*"}.get(syntax)
    return key if bare and re.fullmatch(bare, key) else _quoted(key)


def pair(source: Document, key: str, value: str) -> str:
    return f"{key_text(source, key)}{' =' if syntax_of(source) in ('toml', 'ini') else ':'} {value}".rstrip()


def one_line(source: Document, node: Node, *, in_brackets: bool = False) -> str:
    if isinstance(node.value, list):
        return f"[{', '.join(one_line(source, member, in_brackets=True) for member in node.value)}]"
    if isinstance(node.value, dict):
        return f"{{{', '.join(pair(source, k, one_line(source, v, in_brackets=True)) for k, v in node.items())}}}"
    written = source.text[node.start : node.end]
    unfit = r"\n|^[&*|>]" + (r"""|^(?!["']).*[\[\]{},]|^$""" if in_brackets else "")
    if syntax_of(source) == "yaml" and re.search(unfit, written):
        return _quoted(node.value)
    return written


def indented_json(source: Document, node: Node, step: str) -> str:
    if not children(node):
        return one_line(source, node)
    if isinstance(node.value, dict):
        opener, closer, rows = "{", "}", [pair(source, k, indented_json(source, v, step)) for k, v in node.items()]
    else:
        opener, closer, rows = "[", "]", [indented_json(source, member, step) for member in node.elements()]
    body = ",\n".join(rows).replace("\n", f"\n{step}")
    return f"{opener}\n{step}{body}\n{closer}"


def whole_file(source: Document, root: Node) -> str:
    """A file that holds `root`, which is the source's with some values left out."""
    syntax = syntax_of(source)
    if syntax == "json":
        lines = [indented_json(source, root, "  ")]
    elif syntax == "lines":
        lines = [line.text for line in root.elements()]
    elif syntax == "toml":
        lines = list(toml_lines(source, root))
    else:
        lines = list((_yaml_lines if syntax == "yaml" else _ini_lines)(source, root))
    return "\n".join(lines).strip("\n") + "\n"


def toml_lines(source: Document, table: Node, keys: Sequence[str] = (), *, in_array: bool = False) -> Iterator[str]:
    sections = {key: node for key, node in table.items() if is_section(source, node)}
    values = [pair(source, key, _toml_value(source, node)) for key, node in table.items() if key not in sections]
    if keys and (values or in_array or not sections):
        name = ".".join(key_text(source, key) for key in keys)
        yield from ("", f"[[{name}]]" if in_array else f"[{name}]")
    yield from values
    for key, node in sections.items():
        for member in node.elements() or [node]:
            yield from toml_lines(source, member, (*keys, key), in_array=member is not node)


def is_section(source: Document, node: Node) -> bool:
    """Whether a TOML table, or a list of them, is written under headers."""
    under_header = source.lines[source.line_at(node.start) - 1].lstrip().startswith("[")
    return under_header and is_collection(node) and not is_bracketed(source, node)


def is_bracketed(document: Document, node: Node) -> bool:
    """Whether a collection is written as `[...]` or `{...}`."""
    opener = "{" if isinstance(node.value, dict) else "["
    can_be = syntax_of(document) in ("json", "yaml", "toml") and is_collection(node)
    return can_be and document.text.startswith(opener, node.start)


def _toml_value(source: Document, node: Node) -> str:
    if "\n" in source.text[node.start : node.end] and len(node.elements()) > 1:
        return "".join(["[\n", *(f"    {one_line(source, member)},\n" for member in node.elements()), "]"])
    return one_line(source, node)


def _yaml_lines(source: Document, node: Node) -> Iterator[str]:
    def is_block(value: Node) -> bool:
        return bool(children(value)) and not is_bracketed(source, value)

    for key, value in node.items():
        yield pair(source, key, "" if is_block(value) else one_line(source, value))
        yield from (f"  {line}" for line in (_yaml_lines(source, value) if is_block(value) else ()))
    for member in node.elements():
        first, *rest = _yaml_lines(source, member) if is_block(member) else [one_line(source, member)]
        yield from (f"- {first}", *(f"  {line}" for line in rest))


def _ini_lines(source: Document, node: Node) -> Iterator[str]:
    for key, value in node.items():
        if isinstance(value.value, dict):
            yield from ("", f"[{key}]", *_ini_lines(source, value))
        elif "\n" in source.text[value.start : value.end]:
            yield from (pair(source, key, ""), *(f"    {member.text}" for member in value.elements()))
        else:
            yield pair(source, key, ", ".join(member.text for member in value.elements() or [value]))


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
