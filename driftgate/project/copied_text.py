"""Text that a project's people did not write: verbatim copies from the hub, and the blocks that spec-kit inserts."""

from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.data import load_data
from driftgate.formats.document import Document
from driftgate.hub.units import Unit, digest_in, span_of
from driftgate.inputs import Repo


def copied_lines(repo: Repo, document: Document) -> set[int]:
    """The lines of each verbatim unit that equals the canonical, or a past revision of it."""
    lines: set[int] = set()
    for unit in _verbatim_units(repo).get(document.path, ()):
        try:
            digest = digest_in(unit, repo.tree, document.path)
            span = span_of(unit, document) if unit.name else (0, len(document.text))
        except Unreadable:
            continue
        if digest and span and (digest == unit.digest or digest in repo.standard.past(unit)):
            first, last = (document.place(offset).line or 1 for offset in (span[0], span[1] - 1))
            lines.update(range(first, last + 1))
    return lines


@memoized
def _verbatim_units(repo: Repo) -> dict[str | None, list[Unit]]:
    by_path: dict[str | None, list[Unit]] = {}
    for unit in repo.known_units:
        if unit.fidelity == "verbatim":
            by_path.setdefault(repo.tree.real_file(unit.path), []).append(unit)
    return by_path


SPEC_KIT_CONFIG = ".specify/extensions/agent-context/agent-context-config.yml"
_SPEC_KIT_MARKERS = ("<!-- SPECKIT START -->", "<!-- SPECKIT END -->")


class Markers(NamedTuple):
    pair: tuple[str, str] = _SPEC_KIT_MARKERS
    files: frozenset[str | None] = frozenset()  # where the pair holds; everywhere if there are none
    error: Unreadable | None = None


class Block(NamedTuple):
    start: int
    end: int
    missing: str = ""  # the end marker, if the block is never closed


@memoized
def markers_of(repo: Repo) -> Markers:
    try:
        data = load_data(repo.tree.document(SPEC_KIT_CONFIG)) if repo.tree.is_file(SPEC_KIT_CONFIG) else None
    except Unreadable as error:
        return Markers(error=error)
    if not isinstance(data, dict):
        return Markers()
    own = data.get("context_markers")
    start, end = (own.get("start"), own.get("end")) if isinstance(own, dict) else _SPEC_KIT_MARKERS
    named = data.get("context_files") or data.get("context_file")
    names = [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str) and name]
    return Markers(
        (_text(start) or _SPEC_KIT_MARKERS[0], _text(end) or _SPEC_KIT_MARKERS[1]),
        frozenset(map(repo.tree.follow, names)),
    )


def machine_blocks(repo: Repo, document: Document) -> list[Block]:
    """A marker opens a block only on a line of its own: one inside a sentence is being talked about."""
    markers = markers_of(repo)
    closers = dict(
        [_SPEC_KIT_MARKERS, markers.pair]
        if not markers.files or document.path in markers.files
        else [_SPEC_KIT_MARKERS]
    )
    if not any(opener in document.text for opener in closers):
        return []
    blocks, start, awaited = [], 0, ""
    for line, offset in zip(document.lines, document.line_starts, strict=True):
        if not awaited and line.strip() in closers:
            start, awaited = offset, closers[line.strip()]
        elif awaited and awaited in line:
            blocks.append(Block(start, offset + len(line)))
            awaited = ""
    return [*blocks, Block(start, len(document.text), awaited)] if awaited else blocks


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
