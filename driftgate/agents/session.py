"""What an agent has in its context when it starts, and what decides that: the folder, the machine and its settings."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from driftgate.agents.files import InstructionFile, Kind, Role
from driftgate.agents.loaders import Mount
from driftgate.agents.walk import folders_down_to
from driftgate.core.errors import Unreadable
from driftgate.formats.data import load_data
from driftgate.repo.tree import Tree

When = Literal["always", "on-demand", "never"]
Scope = Literal["managed", "user", "parent", "project", "local", "memory"]

CHARACTERS_PER_TOKEN = 4
_CLAUDE_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "/Program Files/ClaudeCode"}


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


class Machine(NamedTuple):
    """Where agents keep user and managed files on Linux, macOS and Windows, as absolute paths with `/`."""

    home: str
    top: str  # of the file system: "" or a drive, unless DRIFTGATE_SYSTEM_ROOT moves it
    claude: str
    claude_managed: str
    codex: str
    codex_system: str | None
    gemini: str
    copilot: str

    def folders_above(self, root: str) -> list[str]:
        """From the top of the file system down to the root's parent."""
        folders = []
        while root != (parent := posixpath.dirname(root)) and parent and root != self.top:
            folders.append(root := parent)
        return [folder + "/" if folder.endswith(":") else folder for folder in reversed(folders)]


def machine_of(platform: str, environment: Mapping[str, str], default_home: str) -> Machine:
    windows = platform == "win32"

    def folder(variable: str, default: str) -> str:
        path = environment.get(variable) or default
        return (path.replace("\\", "/") if windows else path).rstrip("/")

    home = folder("USERPROFILE" if windows else "HOME", default_home)
    top = folder("DRIFTGATE_SYSTEM_ROOT", "C:" if windows else "")
    return Machine(
        home=home,
        top=top,
        claude=folder("CLAUDE_CONFIG_DIR", f"{home}/.claude"),
        claude_managed=top + _CLAUDE_MANAGED.get(platform, "/etc/claude-code"),
        codex=folder("CODEX_HOME", f"{home}/.codex"),
        codex_system=None if windows else f"{top}/etc/codex",
        gemini=f"{home}/.gemini",
        copilot=folder("COPILOT_HOME", f"{home}/.copilot"),
    )


class Setup(NamedTuple):
    """Where an agent is started."""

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


class Settings:
    """An agent's layered settings files, given weakest first. One that cannot be read is kept in `unreadable`."""

    def __init__(self, tree: Tree, names: Iterable[str]) -> None:
        self.unreadable: list[Unreadable] = []
        self._layers: dict[str, Any] = {}
        for name in names:
            try:
                if tree.is_file(name) and tree.document(name).text.strip():
                    self._layers[name] = load_data(tree.document(name))
            except Unreadable as error:
                self.unreadable.append(error)

    def values(self, *keys: str) -> list[Any]:
        values = list(self._layers.values())
        for key in keys:
            values = [value[key] for value in values if isinstance(value, dict) and key in value]
        return values

    def strongest(self, *keys: str) -> Any:
        return next(reversed(self.values(*keys)), None)

    def count(self, key: str, default: int) -> int:
        for name, layer in reversed(self._layers.items()):
            if isinstance(layer, dict) and key in layer:
                if type(layer[key]) is int and layer[key] >= 0:
                    return int(layer[key])
                self.unreadable.append(Unreadable(name, f"`{key}` must be a whole number, 0 or more"))
        return default


def strings(value: Any) -> list[str]:
    """An option that is one string or a list of them."""
    return [member for member in (value if isinstance(value, list) else [value]) if isinstance(member, str) and member]


def gemini_file_names(settings: Settings) -> list[str]:
    """`context.fileName` adds to the default, and comes before it."""
    names = map(str.strip, strings(settings.strongest("context", "fileName")))
    return list(dict.fromkeys([*filter(None, names), "GEMINI.md"]))
