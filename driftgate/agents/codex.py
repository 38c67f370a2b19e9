"""What Codex loads: one file for each folder down to the working directory, under one byte budget."""

import posixpath
from typing import NamedTuple

from driftgate.agents.loading import SessionBuilder
from driftgate.agents.session import LoadedFile, Session, Settings, Setup, strings
from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document

CONFIG = ".codex/config.toml"
_DEFAULT_MAX_BYTES = 32 * 1024
FILE_NAMES = ("AGENTS.override.md", "AGENTS.md")


class ChainFile(NamedTuple):
    name: str
    path: str
    size: int
    room: int  # the bytes that are left when its turn comes
    cut_line: int | None
    hides: list[str]


class Chain(NamedTuple):
    """The files that Codex takes, from the project's root down."""

    files: list[ChainFile]
    limit: int
    unreadable: list[Unreadable]


def chain_of(setup: Setup) -> Chain:
    machine, tree = setup.machine, setup.tree
    outer = [f"{folder}/config.toml" for folder in (machine.codex_system, machine.codex) if folder] if machine else []
    settings = Settings(tree, outer + setup.along_chain(CONFIG))
    chain = Chain([], settings.count("project_doc_max_bytes", _DEFAULT_MAX_BYTES), settings.unreadable)
    file_names = dict.fromkeys([*FILE_NAMES, *strings(settings.strongest("project_doc_fallback_filenames"))])
    room = chain.limit
    for folder in _from_project_root(setup, Settings(tree, outer).strongest("project_root_markers")):
        try:
            names = [name for file_name in file_names if tree.is_file(name := posixpath.join(folder, file_name))]
            data = tree.read(names[0]) if names else b""
        except Unreadable as error:
            chain.unreadable.append(error)
            continue
        if names:
            cut_line = _cut_line(data, room)
            chain.files.append(
                ChainFile(names[0], tree.real_file(names[0]) or "", len(data), room, cut_line, names[1:])
            )
            room = max(0, room - len(data)) if data.strip() else room
    return chain


def session(setup: Setup) -> Session:
    builder = SessionBuilder(setup)
    if setup.machine:
        for file_name in FILE_NAMES:  # the first that has text
            if not any(item.when == "always" for item in builder.items):
                builder.add(f"{setup.machine.codex}/{file_name}", "user")
    chain = chain_of(setup)
    for file in chain.files:
        try:
            builder.items.append(_loaded(file, setup.tree.document(file.name), chain.limit))
        except Unreadable as error:
            chain.unreadable.append(error)
        for name in file.hides:
            builder.add(name, "project", "never", f"hidden by {file.name}")
    for role in setup.roles("agents-override", "agents"):
        if setup.below(role.folder) and posixpath.dirname(role.name) == role.folder:
            builder.add(role.name, "project", "never", "below the working directory")
    used = sum(file.size for file in chain.files)
    remarks = (f"The project's files have {used:,} bytes, of the {chain.limit:,} that Codex reads.",) if used else ()
    return Session("Codex", builder.items, chain.unreadable + builder.unreadable, remarks)


def _cut_line(data: bytes, room: int) -> int | None:
    """The line of the first text that is lost."""
    lost = data[room:].lstrip()
    return data.count(b"\n", 0, len(data) - len(lost)) + 1 if lost else None


def _from_project_root(setup: Setup, markers: object) -> list[str]:
    if markers is None:
        return setup.chain
    for index, folder in reversed(list(enumerate(setup.chain))):
        for marker in strings(markers):
            if (marker, folder) == (".git", "") or setup.tree.resolve(posixpath.join(folder, marker)) is not None:
                return setup.chain[index:]
    return setup.chain[-1:]


def _loaded(file: ChainFile, document: Document, limit: int) -> LoadedFile:
    item = LoadedFile(file.name, file.path, "always", "project", document.text)
    if not document.text.strip():
        return item._replace(when="never", text="", note="empty")
    if file.cut_line is None:
        return item
    if not file.room:
        return item._replace(when="never", text="", note=f"the {limit:,} bytes are already spent", cut_line=1)
    text = document.raw_text.encode()[: file.room].decode(errors="ignore").replace("\r\n", "\n")
    note = f"cut at line {file.cut_line}: the last {file.size - file.room:,} bytes are lost"
    return item._replace(text=text, note=note, cut_line=file.cut_line)
