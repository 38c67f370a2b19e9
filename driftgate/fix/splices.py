"""Turns the edits of many findings into new file contents, and leaves every other byte as it is."""

import codecs
import difflib
import posixpath
import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Edit, Finding
from driftgate.core.wording import shared_length
from driftgate.formats.document import Document
from driftgate.repo.tree import File, Tree
from driftgate.reports.escape import shell

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Splice(NamedTuple):
    """New text for a span of a document. It is no wider than the change, so edits of one line can combine."""

    start: int
    end: int
    order: int
    text: str
    cuts_last_line: bool = False  # and that line has no end, so the new last line loses its own


def splice_of(document: Document, edit: Edit) -> Splice:
    """Raises `Unreadable` if the lines are not in the file."""
    text, starts = document.text, document.line_starts
    count = len(starts) - (text.endswith("\n") or not text)
    if not (1 <= edit.start_line <= edit.end_line + 1 <= len(starts) + 1 and edit.start_line <= count + 1):
        raise document.error(f"an edit names lines {edit.start_line} to {edit.end_line}, and it has {count}")
    start, end = (starts[line] if line < len(starts) else len(text) for line in (edit.start_line - 1, edit.end_line))
    new = "".join(line + "\n" for line in edit.replacement)
    if end == len(text) and text and not text.endswith("\n"):  # the file goes on lacking a last line end
        if start == end:
            new = ("\n" + new).removesuffix("\n")
        elif new:
            new = new.removesuffix("\n")
        else:
            return Splice(start, end, edit.order, "", cuts_last_line=True)
    elif edit.end_line > count and end == len(text):  # the empty "line" after the last line end
        new = new.removesuffix("\n")
    return narrowed(document, start, end, new)._replace(order=edit.order)


def narrowed(document: Document, start: int, end: int, new: str) -> Splice:
    old = document.text[start:end]
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    return Splice(start + head, end - tail, 0, new[head : len(new) - tail])


def collide(first: Splice, second: Splice) -> bool:
    """Two insertions at one place collide unless they say which goes first."""
    if first.start == first.end == second.start == second.end:
        return first.order == second.order
    return first.start < second.end and second.start < first.end


def spliced(document: Document, original: bytes, splices: Iterable[Splice]) -> bytes:
    """New lines end as the line that they start in does. Raises `Unreadable` if the encoding cannot hold them."""
    ends = line_ends(document)
    ordered = sorted(splices)
    if len(set(ends)) > 1:
        ordered = [part for splice in ordered for part in _by_line(document, splice)]
    pieces, offset = [], 0
    for splice in ordered:
        pieces.append(_with_own_ends(document, ends, offset, splice.start))
        end = ends[min(document.line_at(splice.start), len(ends)) - 1] if ends else "\n"
        pieces.append(splice.text.replace("\n", end))
        offset = splice.end
    text = "".join(pieces) + _with_own_ends(document, ends, offset, len(document.text))
    if ordered and ordered[-1].cuts_last_line:
        text = text.removesuffix("\n").removesuffix("\r")
    mark = next((mark for mark in _MARKS if original.startswith(mark)), b"")
    try:
        return mark + text.encode(_MARKS.get(mark, document.encoding))
    except UnicodeEncodeError:
        raise document.error(f"it is saved as {document.encoding}, which cannot hold the new text") from None


def _by_line(document: Document, splice: Splice) -> Iterator[Splice]:
    """Leaves out the lines that do not change, so that each keeps its own end."""
    old, new = (re.findall(r".*\n|.+", text) for text in (document.text[splice.start : splice.end], splice.text))
    if len(old) < 2 or not new:
        yield splice
        return
    starts = list(accumulate(map(len, old), initial=splice.start))
    for action, first, last, new_first, new_last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if action != "equal":
            yield Splice(starts[first], starts[last], splice.order, "".join(new[new_first:new_last]))


def line_ends(document: Document) -> list[str]:
    """How each line that has an end really ends."""
    return re.findall(r"\r?\n" if "\n" in document.raw_text else "\r", document.raw_text)


def _with_own_ends(document: Document, ends: list[str], start: int, end: int) -> str:
    *lines, rest = document.text[start:end].split("\n")
    first = document.line_at(start) - 1
    return "".join(line + ends[first + index] for index, line in enumerate(lines)) + rest


class Combined(NamedTuple):
    changes: dict[str, File | None]
    applied: list[Finding]
    deferred: list[Finding]  # each would change what an earlier one changes
    refused: list[tuple[Finding, str]]


def combine(tree: Tree, findings: Iterable[Finding]) -> Combined:
    """A finding's edits are taken together or not at all. Earlier findings win."""
    result = Combined({}, [], [], [])
    splices: dict[str, list[Splice]] = {}
    for finding in findings:
        if reason := why_off_disk(tree, (edit.path for edit in finding.edits)):
            result.refused.append((finding, reason))
            continue
        try:
            own = [(edit.path, _checked(tree, edit)) for edit in _line_edits(tree, finding)]
        except Unreadable as error:
            result.refused.append((finding, str(error)))
            continue
        whole = {edit.path: _file_of(edit) for edit in finding.edits if edit.whole_file}
        if _stands_in_the_way(result.changes, splices, whole, own):
            result.deferred.append(finding)
            continue
        result.changes.update(whole)
        for path, splice in own:
            if not _holds(splices.setdefault(path, []), splice):
                insort(splices[path], splice)
        result.applied.append(finding)
    for path in splices.keys() - result.changes.keys():  # a file that is removed needs no edits
        result.changes[path] = File(spliced(tree.document(path), tree.read(path), splices[path]))
    return result


def why_off_disk(tree: Tree, paths: Iterable[str]) -> str:
    """Why one of these files is not there to be changed, with the cure. Empty if all are."""
    for path in filter(tree.outside_checkout, paths):
        cure = shell(["git", "sparse-checkout", "add", posixpath.dirname(path) or f"/{path}"])
        return f"{path} is outside the sparse checkout; run `{cure}` at the root, and try again"
    return ""


def _line_edits(tree: Tree, finding: Finding) -> Iterator[Edit]:
    """A deletion goes line by line, so that two findings can delete the same line."""
    for edit in finding.edits:
        if edit.whole_file:
            continue
        if edit.replacement or not edit.start_line < edit.end_line <= len(tree.document(edit.path).lines):
            yield edit
        else:
            lines = range(edit.start_line, edit.end_line + 1)
            yield from (edit._replace(start_line=line, end_line=line) for line in lines)


def _checked(tree: Tree, edit: Edit) -> Splice:
    document = tree.document(edit.path)
    splice = splice_of(document, edit)
    if not splice.text.isascii():
        spliced(document, tree.read(edit.path), [splice])
    return splice


def _file_of(edit: Edit) -> File | None:
    return File(edit.content, edit.executable) if edit.action == "write" else None


def _stands_in_the_way(
    files: dict[str, File | None],
    splices: dict[str, list[Splice]],
    whole: dict[str, File | None],
    own: list[tuple[str, Splice]],
) -> bool:
    if any(files.get(path, file) != file or (file and path in splices) for path, file in whole.items()):
        return True
    for (path, splice), (next_path, following) in pairwise(sorted(set(own))):
        if path == next_path and collide(splice, following):
            return True
    for path, splice in own:
        taken = splices.get(path, [])
        index = bisect_left(taken, splice)
        near = taken[max(0, index - 1) : index + 1]
        if files.get(path) or any(other != splice and collide(other, splice) for other in near):
            return True
    return False


def _holds(splices: list[Splice], splice: Splice) -> bool:
    """Two findings may ask for the same change."""
    index = bisect_left(splices, splice)
    return splices[index : index + 1] == [splice]
