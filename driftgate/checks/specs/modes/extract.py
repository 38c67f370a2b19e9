"""`driftgate specs extract`."""

import argparse
import os
import posixpath
import re
from collections import Counter
from typing import NamedTuple

from driftgate.checks.specs.coverage import coverage
from driftgate.checks.specs.drafts import draft_text
from driftgate.checks.specs.model import BEHAVIOR_FOLDERS, SUFFIX
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.promotion import promote
from driftgate.checks.specs.report import Item, Result, Section
from driftgate.checks.specs.surface.javascript import javascript_surface
from driftgate.checks.specs.surface.model import Surface
from driftgate.checks.specs.surface.python import python_surface
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.fix.writer import write_changes
from driftgate.repo.authored import marked_generated
from driftgate.repo.tree import File

_READERS = {
    ".py": python_surface,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"), javascript_surface),
}


class _Draft(NamedTuple):
    source: str
    path: str
    surface: Surface


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="write a draft spec for each unspecified file")
    parser.add_argument("--promote", metavar="FILE", help="remove a reviewed draft's markers, if it validates")


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    if arguments.write and arguments.promote is not None:
        raise DriftgateError("give --write or --promote, not both: a draft is reviewed between the two")
    if (arguments.write or arguments.promote is not None) and not opened.on_disk:
        raise DriftgateError("--write and --promote need a working tree; run them in a checkout, without --branch")
    if arguments.promote is not None:
        return promote(opened, arguments.promote)
    folder = next((name for name in BEHAVIOR_FOLDERS if opened.repo.tree.is_folder(f"specs/{name}")), "features")
    drafts, left = _plan(opened, folder)
    if arguments.write:
        files = {draft.path: _file(draft, folder, opened.now.date().isoformat()) for draft in drafts}
        write_changes(opened.root, opened.repo.tree, files)
    return _result(opened, drafts, left, arguments.write)


def _plan(opened: Opened, folder: str) -> tuple[list[_Draft], list[Item]]:
    repo = opened.repo
    covered = coverage(repo)
    namesakes = Counter(_slug(posixpath.basename(path)) for path in covered.specs_of)
    home = repo.tree.follow(f"specs/{folder}") or f"specs/{folder}"
    drafts: dict[str, _Draft] = {}
    left = []
    for source in covered.unspecified:
        name = _slug(posixpath.basename(source))
        if namesakes[name] > 1 or name in ("", "index", "main"):
            name = _slug(source)
        path = f"{home}/{name}{SUFFIX}"
        surface = _surface(opened, source)
        if isinstance(surface, Item):
            left.append(surface)
        elif path in drafts or path in repo.tree.entries or _on_disk(opened, path):
            left.append(Item(f"{path} is taken; list the file under `specifies:` in a spec", "WARN", source))
        else:
            drafts[path] = _Draft(source, path, surface)
    return list(drafts.values()), left


def _on_disk(opened: Opened, path: str) -> bool:
    """The tree does not list a file that git ignores."""
    return opened.on_disk and os.path.lexists(os.path.join(opened.root, path))


def _slug(path: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", posixpath.splitext(path)[0])
    return "-".join(re.findall(r"[^\W_]+", spaced.lower()))


def _surface(opened: Opened, source: str) -> Surface | Item:
    """Or why there is none."""
    reader = _READERS.get(posixpath.splitext(source)[1])
    if reader is None:
        return Item("only Python, JavaScript and TypeScript are read; write its spec by hand", "WARN", source)
    try:
        document = opened.repo.tree.document(source)
        if marked_generated(document, opened.repo.attributes):
            return Item("it is generated", "N/A", source)
        surface = reader(document)
    except Unreadable as error:
        return Item(error.cause, "UNVERIFIED", source, error.line)
    return surface if surface.names else Item("it defines no public name", "N/A", source)


def _file(draft: _Draft, folder: str, date: str) -> File:
    title = posixpath.basename(draft.path).removesuffix(SUFFIX).replace("-", " ").capitalize()
    return File(draft_text(draft.source, draft.surface, title, folder, date).encode(errors="backslashreplace"))


def _result(opened: Opened, drafts: list[_Draft], left: list[Item], written: bool) -> Result:
    covered = coverage(opened.repo)
    rows = [(draft.source, draft.path, str(len(draft.surface.names))) for draft in drafts]
    sections = [
        Section("Drafts written" if written else "Can be drafted", columns=("Code", "Spec", "Requirements"), rows=rows),
        Section("Not drafted", items=left),
    ]
    step = "review each draft, write its `failure_mode`, then run `driftgate specs extract --promote FILE`"
    verdict = f"{len(covered.unspecified)}/{len(covered.specs_of)} code files unspecified"
    if written:
        verdict = f"{len(drafts)} drafted, {len(left)} not drafted"
    return Result(
        "Spec Extraction",
        verdict if covered.specs_of else "no code files",
        facts=[("Next", step if written else "pass `--write` to draft the specs")] if drafts else [],
        sections=[section for section in sections if section.rows or section.items],
        data={
            "unspecified": covered.unspecified,
            "drafts": {draft.source: draft.path for draft in drafts},
            "written": [draft.path for draft in drafts if written],
        },
    )
