"""Finds the files that agents take instructions from."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.core.errors import REDUCE, Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.repo.tree import SYMLINK, Tree

Kind = Literal[
    "claude",
    "claude-local",
    "claude-rule",
    "agents",
    "agents-override",
    "gemini",
    "cursor-rule",
    "cursorrules",
    "copilot",
    "copilot-scoped",
    "skill",
    "constitution",
    "memory",
]

# Real instruction files stay under 100 KB, and the guides that they name under 400 KB.
MAX_INSTRUCTION_BYTES = 512 * 1024

USUAL_NAMES = ("CLAUDE.md", "AGENTS.md")  # one is often renamed to the other
CONSTITUTION = ".specify/memory/constitution.md"
_RULE_FOLDERS: dict[str, Kind] = {"/.cursor/rules/": "cursor-rule", "/.github/instructions/": "copilot-scoped"}

# What follows the governed folder in a path. Where two patterns match, the one that starts sooner wins.
_PATTERNS: dict[Kind, str] = {
    "claude": r"(?:\.claude/)?CLAUDE\.md",
    "claude-local": r"CLAUDE\.local\.md",
    "claude-rule": r"\.claude/rules/.*\.md",
    "agents": r"(?:\.claude/)?AGENTS\.md",
    "agents-override": r"AGENTS\.override\.md",
    "gemini": r"GEMINI\.md",
    "cursor-rule": r"\.cursor/rules/.*\.mdc",
    "cursorrules": r"\.cursorrules",
    "copilot": r"\.github/copilot-instructions\.md",
    "copilot-scoped": r"\.github/instructions/.*\.instructions\.md",
    "skill": r"SKILL\.md",
    "constitution": r"\.specify/memory/constitution\.md",
    "memory": r"MEMORY\.md",
}
_KINDS = tuple(_PATTERNS)
_ANY_KIND = regex("(?:^|/)(?:" + "|".join(f"({pattern})" for pattern in _PATTERNS.values()) + r")\Z", re.DOTALL)
_ENDINGS = (".md", ".mdc", ".cursorrules")
_AGENT_FOLDER = regex(r"(?:^|/)\.(?:claude|cursor|github|specify)(?:/|\Z)")


class Role(NamedTuple):
    """One name under which agents find a file."""

    kind: Kind
    folder: str  # the folder that it governs, "" for the root; a skill's or a MEMORY.md's is its own
    name: str  # the path that the agent opens, which may be or pass through a symlink


class InstructionFile(NamedTuple):
    path: str  # the real file
    roles: tuple[Role, ...]  # its own name first. An AGENTS.md that CLAUDE.md links to has two

    @property
    def kind(self) -> Kind:
        return self.roles[0].kind

    @property
    def folder(self) -> str:
        return self.roles[0].folder


@memoized
def instruction_files(tree: Tree) -> list[InstructionFile]:
    """Each real file once, at any depth, sorted by path. Nothing is read but symlinks."""
    roles: dict[str, list[Role]] = {}
    for name in _names(tree):
        if (role := role_of(name)) and (real := _real_file(tree, name)):
            roles.setdefault(real, []).append(role)
    return [
        InstructionFile(path, tuple(sorted(roles[path], key=lambda role: (role.name != path, role.name))))
        for path in sorted(roles)
    ]


def as_instructions(document: Document) -> Document:
    """Text that agents read passes here before it is parsed, which takes seconds for each megabyte."""
    if document.size > MAX_INSTRUCTION_BYTES:
        limit = f"{MAX_INSTRUCTION_BYTES:,} ({MAX_INSTRUCTION_BYTES >> 10} KiB)"
        raise document.error(
            f"it has {document.size:,} bytes, over the limit of {limit} for instructions", remedy=REDUCE
        )
    return document


def rule_folder_pages(tree: Tree) -> Iterator[Role]:
    """Every file in a folder of rules. One with the wrong ending is never loaded, and is still written for an agent."""
    for folder, kind in _RULE_FOLDERS.items():
        for path in (path for path in tree.entries if folder[1:] in path):
            if (start := f"/{path}".find(folder)) >= 0:
                yield Role(kind, path[: max(start - 1, 0)], path)


def role_of(name: str) -> Role | None:
    """What a file at this path would be to an agent."""
    match = _ANY_KIND.search(name)
    return Role(_KINDS[match.lastindex - 1], name[: match.start()], name) if match and match.lastindex else None


def _names(tree: Tree) -> Iterator[str]:
    for path, entry in tree.entries.items():
        if path.endswith(_ENDINGS):
            yield path
        elif entry.mode == SYMLINK and _AGENT_FOLDER.search(path):
            yield from _names_through(tree, path)


def _names_through(tree: Tree, link: str) -> list[str]:
    """Shared rules are often a linked folder."""
    try:
        folder = tree.follow(link)
    except Unreadable:
        return []
    below = tree.files_under(folder) if folder else ()
    return [posixpath.join(link, relative) for _, relative in below if relative.endswith(_ENDINGS)]


def _real_file(tree: Tree, name: str) -> str | None:
    try:
        return tree.real_file(name)
    except Unreadable:
        return name  # whoever reads it meets the same error, and reports it


# Where a project keeps the notes whose claims are checked.
MEMORY_FILES = (
    "MEMORY.md",
    ".claude/MEMORY.md",
    ".claude/memory/MEMORY.md",
    ".rdf/memory/MEMORY.md",
    "docs/MEMORY.md",
    "memory/MEMORY.md",
    "memory-bank/activeContext.md",
    "memory-bank/progress.md",
)
_MEMORY_FOLDERS = ("/.claude/memory/", "/.claude/agent-memory/", "/.rdf/memory/", "/memory-bank/")


def is_private(path: str) -> bool:
    """Whether this is a memory file. Those hold secrets, so the audit withholds their lines from every finding."""
    rooted = f"/{path}"
    return rooted.endswith("/MEMORY.md") or any(folder in rooted for folder in _MEMORY_FOLDERS)
