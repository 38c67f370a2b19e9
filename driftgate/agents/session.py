"""What an agent has in its context when it starts in one folder."""

import posixpath
from collections.abc import Sequence
from typing import Literal, NamedTuple

from driftgate.agents.files import InstructionFile, Kind, Role
from driftgate.agents.loaders import Mount
from driftgate.agents.machine import Machine
from driftgate.agents.walk import folders_down_to
from driftgate.core.errors import Unreadable
from driftgate.repo.tree import Tree

CHARACTERS_PER_TOKEN = 4

When = Literal["always", "on-demand", "never"]
Scope = Literal["managed", "user", "parent", "project", "local", "memory"]


class Setup(NamedTuple):
    tree: Tree  # with a machine, it also answers for absolute paths
    files: Sequence[InstructionFile]
    folder: str = ""  # the working directory
    root: str = ""  # the repository's absolute path, which an audit does not know
    machine: Machine | None = None  # None leaves out user and managed files
    project: bool = True

    @property
    def mount(self) -> Mount | None:
        return Mount(self.root, self.machine.home) if self.machine else None

    @property
    def chain(self) -> list[str]:
        """The project's folders whose files load at launch."""
        return folders_down_to(self.folder) if self.project else []

    def below(self, folder: str) -> bool:
        return self.project and folder != self.folder and self.folder in folders_down_to(folder)

    def roles(self, *kinds: Kind) -> list[Role]:
        """Outer folders first, and within a folder in the order of `kinds`."""
        roles = [role for file in self.files for role in file.roles if role.kind in kinds]
        return sorted(roles, key=lambda r: (r.folder, kinds.index(r.kind), "/.claude/" in "/" + r.name, r.name))

    def when(self, folder: str) -> tuple[When, str]:
        """When an unscoped file that governs this folder loads, and the condition."""
        if folder in self.chain:
            return "always", ""
        return ("on-demand", f"when a file in {folder}/ is read") if self.below(folder) else ("never", "")

    def along_chain(self, name: str) -> list[str]:
        return [posixpath.join(folder, name) for folder in self.chain]

    def listed(self, folder: str, ending: str) -> list[str]:
        return [path for path, _ in self.tree.files_under(folder) if path.endswith(ending)]


class LoadedFile(NamedTuple):
    name: str  # the path that the agent opens
    path: str  # the real file
    when: When
    scope: Scope
    text: str = ""  # what the agent keeps
    note: str = ""  # the condition, or why it does not load
    hops: int = 0
    importer: str | None = None
    line: int | None = None  # of the import
    cut_line: int | None = None  # the first line that is not loaded whole

    @property
    def tokens(self) -> int:
        return tokens_in(self.text)

    @property
    def lines(self) -> int:
        return self.text.rstrip("\n").count("\n") + 1 if self.text else 0


class Session(NamedTuple):
    agent: str
    items: list[LoadedFile]  # in load order
    unreadable: list[Unreadable]
    remarks: tuple[str, ...] = ()

    def loaded(self, when: When) -> list[LoadedFile]:
        return [item for item in self.items if item.when == when]

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.loaded("always"))


def tokens_in(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)
