"""Adds to a TOML file, and leaves its comments, indentation, encoding and line ends as they are."""

import copy
import json
import re
from collections.abc import Iterator
from typing import Any

from driftgate.core.errors import Unreadable
from driftgate.fix.splices import Splice, spliced
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.tomlfile import load_toml, parse_toml


def with_table(document: Document, original: bytes, keys: tuple[str, ...], table: dict[str, Any]) -> bytes:
    """Appends to a list of tables, in the way that the list is written. The table that holds the list must exist."""
    members, name = parse_toml(document).get(*keys), ".".join(keys)
    if members and not isinstance(members.value, list):
        raise document.error(f"`{name}` must be a list", members.start)
    if members and document.text.startswith("[", members.start):
        splices = _into_brackets(document, members, _inline(table))
    else:
        splices = [_after_tables(document, members, "\n".join(_sections(name, table)))]
    content, wanted = spliced(document, original, splices), copy.deepcopy(load_toml(document))
    holder = wanted
    for key in keys[:-1]:
        holder = holder[key]
    try:
        if isinstance(holder, dict):
            holder.setdefault(keys[-1], []).append(table)
            if load_toml(Document(document.path, content)) == wanted:
                return content
    except Unreadable:
        pass
    raise document.error(
        f"its layout is one that cannot be added to safely; add `{_inline(table)}` to `{name}` by hand"
    )


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(inner)}" for key, inner in value.items()) + " }"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def _sections(name: str, table: dict[str, Any]) -> Iterator[str]:
    """A list of tables that would make a long line gets headings of its own. It must be the table's last value."""
    yield f"[[{name}]]"
    for key, value in table.items():
        line = f"{key} = {_inline(value)}"
        if len(line) > 80 and isinstance(value, list) and isinstance(value[0], dict):
            yield from (inner for member in value for inner in ("", *_sections(f"{name}.{key}", member)))
        else:
            yield line


def _after_tables(document: Document, members: Node | None, sections: str) -> Splice:
    """Comments straight under the last table stay with it."""
    text = document.text
    start = members.end if members else len(text.rstrip())
    end = start + len(re.findall(r"\A.*(?:\n[ \t]*#.*)*", text[start:])[0])
    return Splice(end, end, 0, "\n\n" * bool(start) + sections + "\n" * (end == len(text)))


def _into_brackets(document: Document, members: Node, member: str) -> list[Splice]:
    text, closing = document.text, members.end - 1
    last = members.elements()[-1] if members.value else None
    end = last.end if last else members.start + 1
    has_comma = "," in re.sub(r"#.*", "", text[end:closing])
    before_bracket = text[end:closing].rpartition("\n")
    if not before_bracket[1] or before_bracket[2].strip():
        return [Splice(end, end, 0, f", {member}" if last else member)]
    indent = re.findall(r"^[ \t]*", document.lines[document.line_at(last.start) - 1])[0] if last else "  "
    line_end = end + len(before_bracket[0])
    return [
        Splice(end, end, 0, "," if last and not has_comma else ""),
        Splice(line_end, line_end, 1, f"\n{indent}{member}{',' if has_comma or not last else ''}"),
    ]
