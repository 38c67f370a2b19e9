"""The table that says which generated files each workspace spec feeds, and what it implies for a change."""

import posixpath
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.globs import matches
from driftgate.repo.tree import Tree

ARCHITECTURE = "specs/workspace/context-architecture.spec.md"
_CAPTION = "generated file map"
_SOURCE = regex(r"(?<![\w./-])[\w./-]+\.md")
_TARGET = regex(r"\b(?:AGENTS\.md|ctxt/[\w*./-]{0,200}\.md)")
_MAX_TARGETS = 4  # more than this is no longer a narrow patch


class Row(NamedTuple):
    targets: str
    structural: str


class Scope(NamedTuple):
    kind: Literal["MINOR", "FULL"]
    reason: str
    targets: tuple[str, ...] = ()


@memoized
def source_map(document: Document) -> dict[str, Row]:
    """By the source's base name. Read by line, since the table may be indented too far to be one in Markdown."""
    rows: dict[str, Row] = {}
    captioned = False
    for line in map(str.strip, document.lines):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:]] if line.startswith("|") else []
        if not cells and rows:
            break
        if not cells and line:
            captioned = _CAPTION in line.lower() or (captioned and not line.startswith("#"))
        elif captioned and len(cells) >= 3:
            for source in _SOURCE.findall(cells[0].partition(" (")[0]):
                rows[posixpath.basename(source)] = Row(cells[1], cells[2].strip("*_` "))
    return rows


def classify(tree: Tree, changed: Mapping[str, str]) -> Scope:
    """`changed` says of each source whether it was "added", "removed" or "changed"."""
    rows = source_map(tree.document(ARCHITECTURE)) if tree.is_file(ARCHITECTURE) else {}
    scopes = [_scope(tree, path, how, rows) for path, how in changed.items()]
    if full := next((scope for scope in scopes if scope.kind == "FULL"), None):
        return full
    targets = tuple(sorted({target for scope in scopes for target in scope.targets}))
    if len(targets) > _MAX_TARGETS:
        return Scope("FULL", f"the changes reach {len(targets)} generated files")
    reason = "the map marks no changed source as structural" if targets else "no changed source has a generated target"
    return Scope("MINOR", reason, targets)


def _scope(tree: Tree, path: str, how: str, rows: dict[str, Row]) -> Scope:
    row = rows.get(posixpath.basename(path))
    if how != "changed":
        return Scope("FULL", f"{path} was {how}")
    if row is None:
        return Scope("FULL", f"{path} changed, and {'the map does not list it' if rows else 'there is no map'}")
    if row.structural.startswith("N/A"):
        return Scope("MINOR", "")
    if row.structural.startswith(("Yes", "Always")):
        return Scope("FULL", f"{path} changed, and the map marks it structural")
    if row.structural != "No":
        return Scope("FULL", f"{path} changed, and the map's condition cannot be decided: {row.structural}")
    targets = []
    for target in _TARGET.findall(row.targets):
        targets += (
            [file for file, _ in tree.files_under("ctxt") if matches(target, file)] if "*" in target else [target]
        )
    if not targets:
        return Scope("FULL", f"{path} changed, and the map names no file for it")
    return Scope("MINOR", "", tuple(targets))
