"""What a plan does and leaves, for a terminal."""

import base64
import difflib
import re
import string
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from driftgate.core.finding import Finding, Related
from driftgate.fix.plan import Plan
from driftgate.repo.tree import Changes, File, Tree, blob_id, mode_of
from driftgate.reports.escape import terminal
from driftgate.reports.lines import location, plural

_BYTES_PER_LINE = 52
_LENGTH_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def summary(plan: Plan, *, written: bool) -> str:
    return "".join(terminal(line) + "\n" for line in _lines(plan, written))


def _lines(plan: Plan, written: bool) -> Iterator[str]:
    if plan.changes:
        files = plural(len(plan.changes), "file")
        yield f"Changed {files}:" if written else f"`--write` would change {files}:"
        counts = Counter((finding.path or "", finding.check) for finding in plan.fixed)
        yield from (f"    {path}: {check}{f' ({n})' * (n > 1)}" for (path, check), n in sorted(counts.items()))
        yield from ["Nothing is staged, so `git add` what you want to commit."] * written
    else:
        yield "There is nothing safe to fix." if plan.waiting or plan.refused else "There is nothing to fix."
    yield from left_to_do(plan.waiting, plan.refused, still_named(plan.fixed, plan.changes))


def left_to_do(
    waiting: Sequence[Finding], refused: Iterable[tuple[Finding, str]], mentions: Iterable[Related] = ()
) -> Iterator[str]:
    if waiting:
        yield "These wait for `--approve ID`:"
        yield from (f"    {finding.id}  {_named(finding)}" for finding in waiting)
    for_a_person = [f"    {_named(finding)} ({reason})" for finding, reason in refused]
    for_a_person += [f"    {place.path}:{place.line}: {place.message}" for place in mentions]
    if for_a_person:
        yield "These need a person:"
        yield from for_a_person


def _named(finding: Finding) -> str:
    return f"{location(finding)}: {finding.check} {finding.message}"


def still_named(fixed: Iterable[Finding], changes: Changes) -> Iterator[Related]:
    """Mentions of deleted files, in files that stay."""
    for finding in fixed:
        if any(edit.action == "remove" for edit in finding.edits):
            yield from (place for place in finding.related if changes.get(place.path, True))


def patch_lines(tree: Tree, changes: Changes) -> Iterator[str]:
    """Bytes that are not UTF-8 come as surrogates."""
    for path, file in changes.items():
        yield from _file_patch(tree, path, file)


def _file_patch(tree: Tree, path: str, file: File | None) -> Iterator[str]:
    entry = tree.entries.get(path)
    old, new = tree.stored(path) if entry else b"", file.content if file else b""
    names = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {names[0]} {names[1]}\n"
    if file and not entry:
        yield f"new file mode {mode_of(tree, path, file)}\n"
    elif entry and not file:
        yield f"deleted file mode {entry.mode}\n"
    before, after = names[0] if entry else "/dev/null", names[1] if file else "/dev/null"
    if b"\0" in old or b"\0" in new:
        like = next((known.object_id for known in tree.entries.values() if known.object_id), "")
        old_id, new_id = blob_id(old, like), blob_id(new, like)
        yield f"index {old_id if entry else '0' * len(old_id)}..{new_id if file else '0' * len(new_id)}\n"
        yield from _binary_hunk(new)
        return
    for line in difflib.unified_diff(_patch_lines(old), _patch_lines(new), before, after):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _binary_hunk(content: bytes) -> Iterator[str]:
    """As `git diff --binary` writes it. UTF-16 text is binary to git."""
    yield from ("GIT binary patch\n", f"literal {len(content)}\n")
    packed = zlib.compress(content)
    for start in range(0, len(packed), _BYTES_PER_LINE):
        chunk = packed[start : start + _BYTES_PER_LINE]
        yield f"{_LENGTH_LETTERS[len(chunk) - 1]}{base64.b85encode(chunk, pad=True).decode()}\n"
    yield "\n"


def _patch_lines(data: bytes) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode("utf-8", "surrogateescape"))


def _quoted(name: str) -> str:
    if re.fullmatch(r"[!#-\[\]-~]+", name):
        return name
    raw = name.encode("utf-8", "surrogateescape")
    return (
        '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in raw) + '"'
    )
