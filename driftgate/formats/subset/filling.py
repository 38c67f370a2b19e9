"""Closes one gap by the smallest edit, and leaves every other character where it is.

Each syntax offers edits, the best-looking first. The first is taken after which the file reads as it did, with the one
thing more. So an anchor, or a layout that nobody foresaw, costs a refusal and never a damaged file.
"""

import re
from collections.abc import Iterator
from typing import Any

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.subset import writing
from driftgate.formats.subset.gaps import Gap
from driftgate.formats.subset.reading import children, is_collection, is_comment, parse, syntax_of
from driftgate.formats.subset.writing import is_bracketed, is_section, one_line, pair

_Edit = list[tuple[int, int, str]]  # spans, in order, with their new text


def filled(own: Document, source: Document, gap: Gap) -> Document:
    """`source` is the file that asks for it. Raises `Unreadable` where no edit is exact."""
    if gap.way.keys:
        expected = _expected(parse(own), gap)
        for edit in _Filling(own, source, gap).edits():
            result = own.with_spans(edit)
            try:
                if parse(result).plain() == expected:
                    return result
            except Unreadable:
                continue
    raise own.error(f"its layout leaves no exact edit for {gap.way.label or 'this'}, so change it by hand")


def _expected(root: Node, gap: Gap) -> Any:
    value = gap.parent.plain()
    if gap.present is None and isinstance(value, list):
        value.insert(gap.position, gap.wanted.plain())
    else:
        value[gap.way.keys[-1]] = gap.wanted.plain()
    for depth in reversed(range(len(gap.way.keys) - 1)):
        outer = (root.get(*gap.way.keys[:depth]) or root).plain()
        outer[gap.way.keys[depth]], value = value, outer
    return value


def _last_line_end(document: Document, node: Node) -> int:
    """A YAML block of text ends past its line's end."""
    end = node.entry_start + len(document.text[node.entry_start : node.end].rstrip())
    return document.whole_lines(end, end)[1]


def _lead(document: Document, offset: int) -> str:
    """What stands before an offset on its line."""
    return document.text[document.whole_lines(offset, offset)[0] : offset]


def _indent(document: Document, offset: int) -> str:
    lead = _lead(document, offset)
    return lead[: len(lead) - len(lead.lstrip())]


def _own_comments(document: Document, node: Node) -> tuple[int, int]:
    """The slice of the lines that are comments right above a value. Those that open the file belong to none."""
    first = last = document.line_at(node.entry_start) - 1
    while first and is_comment(document, document.lines[first - 1]):
        first -= 1
    return first or last, last


class _Filling:
    def __init__(self, own: Document, source: Document, gap: Gap) -> None:
        self.own, self.source, self.gap = own, source, gap
        self.syntax = syntax_of(own)
        self.siblings = children(gap.parent)
        self.key = str(gap.way.keys[-1]) if isinstance(gap.parent.value, dict) else None

    def edits(self) -> Iterator[_Edit]:
        if self.gap.present is not None:
            return self.replacing(self.gap.present)
        if is_bracketed(self.own, self.gap.parent):
            return (self.within_brackets(text) for text in self.inline_forms())
        if self.syntax == "toml":
            return self.in_toml()
        return self.in_ini_list() if self.syntax == "ini" and self.key is None else self.as_lines()

    def replacing(self, present: Node) -> Iterator[_Edit]:
        own, wanted = self.own, self.gap.wanted
        if self.syntax in ("yaml", "ini") and (is_collection(wanted) or is_collection(present) or not present.text):
            lines = self.copied(" " * len(_lead(own, present.entry_start)), comments=False)
            end = _last_line_end(own, present) if is_collection(present) else present.end
            yield [(present.entry_start, end, "\n".join(lines).lstrip())]
        end = present.start + len(own.text[present.start : present.end].rstrip())
        for in_brackets in False, True:
            yield [(present.start, end, " " * (end == present.start) + self.value(in_brackets=in_brackets))]

    def value(self, *, in_brackets: bool = False) -> str:
        return one_line(self.source, self.gap.wanted, in_brackets=in_brackets)

    def inline_forms(self) -> Iterator[str]:
        wanted, parent = self.gap.wanted, self.gap.parent
        values = [self.source.text[wanted.start : wanted.end], self.value(in_brackets=True)]
        if "\n" in values[0] and self.syntax == "json" and self.siblings:
            inner, outer = (_indent(self.own, node.entry_start) for node in (self.siblings[0], parent))
            if step := inner.removeprefix(outer):
                yield self.keyed(writing.indented_json(self.source, wanted, step).replace("\n", f"\n{inner}"))
        yield from (self.keyed(value) for value in values if value and "\n" not in value)
        yield self.keyed(values[1])

    def keyed(self, value: str) -> str:
        return value if self.key is None else pair(self.source, self.key, value)

    def within_brackets(self, text: str) -> _Edit:
        own, index = self.own, self.gap.position
        if not self.siblings:
            return [(self.gap.parent.start + 1, self.gap.parent.start + 1, text)]
        neighbor = self.siblings[max(index - 1, 0)]
        start, end = neighbor.entry_start, neighbor.end
        lead, line_end = _lead(own, start), own.whole_lines(end, end)[1]
        rest = re.fullmatch(r"[ \t]*(,?)[ \t]*(?:(?:#|//).*)?", own.text[end:line_end])
        if lead.strip() or rest is None:
            return [(end, end, f", {text}")] if index else [(start, start, f"{text}, ")]
        if not index:
            return [(start, start, f"{text},{self.remark()}\n{lead}")]
        return [(end, end, "" if rest[1] else ","), (line_end, line_end, f"\n{lead}{text}{rest[1]}{self.remark()}")]

    def remark(self) -> str:
        """The comment after the value, if they have the line to themselves. Not every JSON file may have one."""
        source, wanted = self.source, self.gap.wanted
        comment = re.fullmatch(r",?([ \t]+#.*)", source.text[wanted.end : _last_line_end(source, wanted)])
        return comment[1] if comment and not _lead(source, wanted.entry_start).strip(" \t-") else ""

    def copied(self, lead: str, *, comments: bool = True) -> list[str]:
        """The source's own lines, the first after `lead` and the rest lined up with it."""
        source, wanted = self.source, self.gap.wanted
        start, indent = wanted.entry_start, re.sub(r"\S", " ", lead)
        width = len(_lead(source, start))
        first, *rest = source.text[start : _last_line_end(source, wanted)].split("\n")
        moved = [indent + line[min(width, len(line) - len(line.lstrip())) :] if line else "" for line in rest]
        margin = lead[: len(lead) - len(lead.lstrip())]
        return [*(margin + line for line in self.comments_above() if comments), lead + first, *moved]

    def comments_above(self) -> list[str]:
        """Not those that are here already."""
        first, last = _own_comments(self.source, self.gap.wanted)
        return [line.strip() for line in self.source.lines[first:last] if line.strip() not in self.own.text]

    def as_lines(self) -> Iterator[_Edit]:
        """Among the children of a YAML block, an INI file or section, or a plain file."""
        own, is_ini_section = self.own, self.syntax == "ini" and isinstance(self.gap.wanted.value, dict)
        lead = ""
        if self.siblings and self.syntax != "lines":
            lead = _lead(own, self.siblings[-1].entry_start)
        if self.syntax == "yaml" and self.key is None:
            dash = _lead(own, self.gap.parent.start) if self.siblings else ""
            lead = lead if lead.strip() == "-" else " " * len(dash) + "- "
        elif self.syntax == "yaml":
            lead = " " * len(lead)
        apart = is_ini_section or (self.syntax == "yaml" and self.is_spaced())
        for index in dict.fromkeys([self.gap.position, len(self.siblings), 0]):
            yield self.between(index, self.copied(lead), apart=apart)
            yield self.between(index, [lead + self.keyed(self.value())], apart=apart)

    def is_spaced(self) -> bool:
        """Whether blank lines part the children."""
        pairs = list(zip(self.siblings, self.siblings[1:], strict=False))
        text = self.own.text
        return bool(pairs) and all("\n\n" in text[_last_line_end(self.own, a) : b.entry_start] for a, b in pairs)

    def between(self, index: int, lines: list[str], *, apart: bool = False) -> _Edit:
        own = self.own
        if index:
            return self.after(_last_line_end(own, self.siblings[index - 1]), [""] * apart + lines)
        if self.siblings:
            start = own.line_starts[_own_comments(own, self.siblings[0])[0]]
            return [(start, start, "".join(f"{text}\n" for text in lines + [""] * apart))]
        is_root = len(self.gap.way.keys) == 1
        return self.at_end(lines) if is_root else self.after(_last_line_end(own, self.gap.parent), lines)

    def after(self, line_end: int, lines: list[str]) -> _Edit:
        return [(line_end, line_end, "".join(f"\n{line}" for line in lines))]

    def at_end(self, lines: list[str]) -> _Edit:
        if not self.own.text:
            return [(0, 0, "\n".join(lines).lstrip("\n") + "\n")]
        return self.after(len(self.own.text.removesuffix("\n")), lines)

    def in_ini_list(self) -> Iterator[_Edit]:
        own, parent, text = self.own, self.gap.parent, self.gap.wanted.text
        written, last = own.text[parent.start : parent.end], self.siblings[-1]
        has_commas = any(own.text.startswith(",", member.end) for member in self.siblings)
        if "\n" in written and self.gap.position:  # a comment after the member before stays with it
            before = self.siblings[self.gap.position - 1]
            end, has_own = _last_line_end(own, before), own.text.startswith(",", before.end)
            line = f"\n{_indent(own, last.start)}{text}{',' * has_own}"
            yield [(before.end, before.end, "," * (has_commas and not has_own)), (end, end, line)]
        if "\n" in written:
            separators = ["," * has_commas + "\n" + _indent(own, last.start)]
        else:
            separators = ["," if has_commas and ", " not in written else ", "]
        if not has_commas and not _lead(self.source, self.gap.wanted.start).strip():  # commas may mean nothing here
            separators = [separator for separator in separators if "\n" in separator]
        for separator in *separators, f"\n{_indent(own, parent.entry_start)}    ":
            if self.gap.position:
                end = self.siblings[self.gap.position - 1].end
                yield [(end, end, separator + text)]
            else:
                yield [(self.siblings[0].start, self.siblings[0].start, text + separator)]

    def in_toml(self) -> Iterator[_Edit]:
        own, source, gap = self.own, self.source, self.gap
        keys = [key for key in gap.way.keys if isinstance(key, str)]
        if self.key is None or is_section(source, gap.wanted):
            whole_lines = source.text[
                source.whole_lines(gap.wanted.entry_start, 0)[0] : _last_line_end(source, gap.wanted)
            ]
            members = gap.wanted.elements() or [gap.wanted]
            in_array = self.key is None or isinstance(gap.wanted.value, list)
            written = [
                line for member in members for line in writing.toml_lines(source, member, keys, in_array=in_array)
            ]
            for lines in ["", *self.comments_above(), *whole_lines.split("\n")], written:
                if self.key is None and not gap.position:
                    yield self.between(0, lines[1:], apart=True)
                elif self.siblings and is_section(own, self.siblings[gap.position - 1]):
                    yield self.between(gap.position, lines)
                yield self.after(_last_line_end(own, gap.parent), lines) if gap.way.keys[1:] else self.at_end(lines)
                yield self.at_end(lines)
        if self.key is not None:
            yield from self.toml_key(keys)

    def toml_key(self, keys: list[str]) -> Iterator[_Edit]:
        own, source, parent = self.own, self.source, self.gap.parent
        values = [node for node in self.siblings if not is_section(own, node)]
        neighbors = [node for node in self.siblings[: self.gap.position] if not is_section(own, node)] or values
        lead = _lead(own, neighbors[-1].entry_start) if neighbors else ""  # with any dotted keys that lead here
        forms = [[lead + self.keyed(self.value())]]
        if not (lead + _lead(source, self.gap.wanted.entry_start)).strip():
            forms.insert(0, self.copied(lead))
        for lines in forms:
            if neighbors:
                yield self.after(_last_line_end(own, neighbors[-1]), lines)
            elif len(keys) == 1:
                yield self.between(0, lines, apart=True)
            else:
                yield self.after(own.whole_lines(parent.start, parent.start)[1], lines)
                header = ".".join(writing.key_text(source, key) for key in keys[:-1])
                yield self.between(0, [f"[{header}]", *lines], apart=True)
