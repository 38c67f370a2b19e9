"""A decoded file, and positions in it. The only place that decodes users' files."""

import codecs
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any

from driftgate.core.errors import REPAIR, RESAVE, Unreadable
from driftgate.core.finding import Edit, Place

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFF_BYTES = 8000  # as git does
_MAX_EDITED_LINE_LENGTH = 10_000  # each edit repeats its line, which would be quadratic on a minified file


def _marked_encoding(data: bytes) -> str | None:
    return next((name for mark, name in _MARKS if data.startswith(mark)), None)


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SNIFF_BYTES] and _marked_encoding(data) not in ("utf-16", "utf-32")


def _not_text(path: str, data: bytes) -> Unreadable:
    """Why binary content cannot be read. In UTF-16, every other byte of English text is zero."""
    even, odd = data[:_SNIFF_BYTES:2], data[1:_SNIFF_BYTES:2]
    if any(b"\0" not in low and high.count(0) * 2 > len(high) for low, high in ((even, odd), (odd, even))):
        return Unreadable(path, "it looks like UTF-16 without a byte order mark", remedy=RESAVE)
    return Unreadable(path, "it is not a text file", remedy=RESAVE)


def _decode(path: str, data: bytes) -> tuple[str, str]:
    if is_binary(data):
        raise _not_text(path, data)
    marked = _marked_encoding(data)
    for encoding in (marked,) if marked else ("utf-8", "cp1252", "latin-1"):
        try:
            return data.decode(encoding), encoding
        except UnicodeDecodeError:
            continue
    raise Unreadable(path, f"it starts with a byte order mark but is not valid {marked}", remedy=RESAVE)


class Document:
    """`text` has LF line ends and no byte order mark, however the file was saved. Offsets index `text`."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.size = len(data)  # in bytes
        self.raw_text, self.encoding = _decode(path, data)
        text = self.raw_text
        if "\r" in text:
            text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
        self.text = text
        self.memo: dict[Any, Any] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines[:-1]], initial=0))

    @property
    def is_lfs_pointer(self) -> bool:
        """Git LFS keeps the real content elsewhere."""
        return self.text.startswith("version https://git-lfs")

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def place(self, start: int, end: int | None = None) -> Place:
        line = self.line_at(start)
        end_line = line if end is None else self.line_at(max(start, end - 1))
        return Place(self.path, line, start - self.line_starts[line - 1] + 1, end_line)

    def whole_lines(self, start: int, end: int) -> tuple[int, int]:
        """The span widened to the lines that it touches, less the last line end."""
        last = self.line_at(end) - 1
        return self.line_starts[self.line_at(start) - 1], self.line_starts[last] + len(self.lines[last])

    def replacing(self, start: int, end: int, new: str, reason: str) -> tuple[Edit, ...]:
        """The edit that puts `new` in place of a span."""
        first, last = self.line_at(start), self.line_at(end)
        begin, finish = self.whole_lines(start, end)
        if (start - begin) + (finish - end) > _MAX_EDITED_LINE_LENGTH:
            return ()
        replacement = self.text[begin:start] + new + self.text[end:finish]
        return (Edit(self.path, "replace", first, last, tuple(replacement.split("\n")), reason),)

    def with_text(self, text: str) -> "Document":
        return Document(self.path, text.encode("utf-8", "replace"))

    def with_spans(self, spans: Iterable[tuple[int, int, str]]) -> "Document":
        """A copy with new text for each of these spans, which are in order."""
        pieces, done = [], 0
        for start, end, text in spans:
            pieces += [self.text[done:start], text]
            done = end
        return self.with_text("".join([*pieces, self.text[done:]])) if pieces else self

    def error(self, cause: str, offset: int | None = None, *, remedy: str = REPAIR) -> Unreadable:
        return Unreadable(self.path, cause, None if offset is None else self.line_at(offset), remedy=remedy)
