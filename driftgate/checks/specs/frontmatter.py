"""Frontmatter, read by line. Real specs are not all valid YAML, and an annotated path would load as a mapping."""

from typing import NamedTuple

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end

_KEY = regex(r"""["']?([A-Za-z_][\w-]*)["']? ?:(?:\s|$)""")
_QUOTED = regex(r"""(["'])(.*?)\1(?:\s+#.*)?$""")
_FLOW_ITEM = regex(r"""\s*("[^"]*"|'[^']*'|(?:\([^()]*\)|[^,])+)""")
_BLOCK_MARK = regex(r"[|>][-+]?")


class Value(NamedTuple):
    text: str
    line: int


class Field(NamedTuple):
    line: int
    end_line: int
    values: tuple[Value, ...]  # a list's items, or the one scalar; none for `[]` or an empty value
    block: tuple[Value, ...]  # the lines below the key, as written

    @property
    def text(self) -> str:
        return " ".join(value.text for value in self.values)


@memoized
def fields(document: Document) -> dict[str, Field]:
    """The top-level keys. Empty for a file without frontmatter."""
    lines = document.text[: frontmatter_end(document.text)].rstrip("\n").split("\n")[1:-1]
    groups: dict[str, list[Value]] = {}
    current: list[Value] = []
    for number, line in enumerate(lines, 2):
        if key := _KEY.match(line):
            current = groups[key[1]] = [Value(line[key.end() :], number)]
        elif line.strip() and not line.lstrip().startswith("#"):
            current.append(Value(line, number))
    return {
        name: Field(group[0].line, group[-1].line, _values(group[0], group[1:]), tuple(group[1:]))
        for name, group in groups.items()
    }


def records(field: Field) -> list[dict[str, Value]]:
    """A list of mappings, such as a registry's `entries`. What is nested deeper is left out."""
    result: list[dict[str, Value]] = []
    depth = -1
    for line in field.block:
        content = line.text.lstrip(" \t-")
        indent = len(line.text) - len(content)
        if line.text.lstrip().startswith("-") and (not result or indent <= depth):
            result.append({})
            depth = indent
            if content.startswith("{"):
                pairs = (pair.partition(":") for pair in _FLOW_ITEM.findall(content.strip("{} ")))
                result[-1] = {name.strip(): Value(scalar(text), line.line) for name, _, text in pairs}
                continue
        if result and indent == depth and (key := _KEY.match(content)):
            result[-1][key[1]] = Value(scalar(content[key.end() :]), line.line)
        elif result and result[-1] and indent > depth:
            name, earlier = result[-1].popitem()
            start = "" if _BLOCK_MARK.fullmatch(earlier.text) else earlier.text
            result[-1][name] = earlier._replace(text=f"{start[:500]} {content}".strip())
    return result


def scalar(text: str) -> str:
    """Without its quotes or its comment."""
    text = text.strip()
    quoted = _QUOTED.match(text)
    return quoted[2] if quoted else f" {text}".partition(" #")[0].strip()


def _values(first: Value, rest: list[Value]) -> tuple[Value, ...]:
    head = scalar(first.text)
    if not head and rest and rest[0].text.lstrip().startswith("-"):
        items = [line for line in rest if line.text.lstrip().startswith("-")]
        return tuple(Value(scalar(item.text.lstrip()[1:]), item.line) for item in items)
    parts = [Value(scalar(line.text), line.line) for line in (first, *rest)]
    whole = " ".join(part.text for part in parts[bool(_BLOCK_MARK.fullmatch(head)) :]).strip()
    if whole.startswith("[") and whole.endswith("]"):
        return tuple(
            Value(scalar(item), part.line) for part in parts for item in _FLOW_ITEM.findall(part.text.strip("[] "))
        )
    return (Value(whole, first.line),) if whole not in ("", "~", "null") else ()
