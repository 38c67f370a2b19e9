"""The instruction files that hold rules. A file counts once, with its symlinks and declared copies as its aliases."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from driftgate.agents.files import InstructionFile, Kind, as_instructions, instruction_files, rule_folder_pages
from driftgate.agents.loaders import CLAUDE, COPILOT, GEMINI
from driftgate.agents.loading import mode_of
from driftgate.agents.scopes import scope_globs
from driftgate.agents.walk import ImportGraph, claude_starts
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end, is_markdown
from driftgate.inputs import Repo
from driftgate.project.in_force import in_force

Family = Literal["agents", "claude", "constitution", "cursor", "copilot", "gemini", "import"]
OtherFamily = Literal["readme", "workflow", "test", "manifest"]  # no agent loads these

_EVERY_AGENT = frozenset({"claude", "codex", "copilot", "cursor", "gemini"})
# The agents that each kind is kept for. Cursor and Copilot also open a CLAUDE.md, but nobody counts on that.
_READERS: dict[Kind, tuple[Family, frozenset[str]]] = {
    "agents": ("agents", frozenset({"codex", "copilot", "cursor"})),  # and Claude Code, unless a CLAUDE.md hides it
    "agents-override": ("agents", frozenset({"codex"})),
    "claude": ("claude", frozenset({"claude"})),
    "claude-local": ("claude", frozenset({"claude"})),
    "claude-rule": ("claude", frozenset({"claude"})),
    "constitution": ("constitution", _EVERY_AGENT),
    "copilot": ("copilot", frozenset({"copilot"})),
    "copilot-scoped": ("copilot", frozenset({"copilot"})),
    "cursor-rule": ("cursor", frozenset({"cursor"})),
    "cursorrules": ("cursor", frozenset({"cursor"})),
    "gemini": ("gemini", frozenset({"gemini"})),
}
_LOADERS = {"claude": CLAUDE, "gemini": GEMINI, "copilot": COPILOT}
_EVERY_FILE = {"**", "**/*", "*"}
_MAX_HEAD_LENGTH = 600
_COPIED_FROM = regex(
    r"(?:(?:generated|synced|synchroni[sz]ed|copied|mirrored)\b[^\n]{0,80}?\bfrom|(?:mirror|copy) of|\bmirrors"
    r"|generated\b[^\n]{0,120}?\s{0,3}\bsource:)[ \t:`*\[\"'@]{1,6}"
    r"(?:the [`\[]{0,2})?(?:root [`\[]{0,2})?([\w./-]{1,200}\.mdc?)\b",
    re.IGNORECASE,
)


class RuleFile(NamedTuple):
    document: Document
    family: Family | OtherFamily
    folder: str  # the folder that it governs, "" for the root
    globs: tuple[str, ...] = ()  # if any, it is in force only for these files
    agents: frozenset[str] = frozenset()  # those that it is kept for, under any name
    aliases: tuple[str, ...] = ()  # its symlinks and mirrors
    optional: bool = False  # it waits to be picked or named

    @property
    def path(self) -> str:
        return self.document.path


class RuleFiles(NamedTuple):
    read: list[RuleFile]  # by path
    unreadable: list[Unreadable]


def wants_one_home(repo: Repo) -> bool:
    """Whether the project asks, as MemoryLint does, that each rule lie only in the file that owns its kind."""
    return repo.config.selects_by_id("rules.boundary")


@memoized
def rule_files(repo: Repo) -> RuleFiles:
    """The files that steer agents, and what they import."""
    loaded = [file for file in instruction_files(repo.tree) if in_force(repo, file.path)]
    for_claude = {name for names in claude_starts(loaded).values() for name in names}
    files: dict[str, RuleFile] = {}
    errors: dict[str, Unreadable] = {}
    for file in loaded:
        try:
            if rule_file := _rule_file(repo, file, for_claude):
                files[file.path] = rule_file
        except Unreadable as error:
            errors[error.path] = error
    for kind, folder, path in sorted(rule_folder_pages(repo.tree)):
        if kind == "cursor-rule" and path.endswith(".md") and repo.tree.entries[path].regular and in_force(repo, path):
            try:
                plain = RuleFile(
                    as_instructions(repo.tree.document(path)),
                    "cursor",
                    folder,
                    (),
                    frozenset({"cursor"}),
                    optional=True,
                )
                files.setdefault(path, plain)
            except Unreadable as error:
                errors[path] = error
    for path, agent, importer in list(_imports(repo, files)):
        try:
            imported = RuleFile(as_instructions(repo.tree.document(path)), "import", importer.folder, importer.globs)
        except Unreadable as error:
            errors[path] = error
            continue
        known = files.setdefault(path, imported)
        files[path] = known._replace(agents=known.agents | {agent})
    for copy, path in _originals(repo, {path: file.document for path, file in files.items()}).items():
        mirror, original = files.pop(copy), files[path]
        aliases = (*original.aliases, copy, *mirror.aliases)
        files[path] = original._replace(agents=original.agents | mirror.agents, aliases=aliases)
    return RuleFiles([files[path] for path in sorted(files)], list(errors.values()))


def _rule_file(repo: Repo, file: InstructionFile, for_claude: set[str]) -> RuleFile | None:
    roles = [role for role in file.roles if role.kind in _READERS]
    if not roles:
        return None
    document = as_instructions(repo.tree.document(file.path))
    agents = {agent for role in roles for agent in _READERS[role.kind][1]}
    if any(role.name in for_claude for role in roles):
        agents.add("claude")
    main = min(roles, key=lambda role: (role.folder.count("/"), bool(role.folder), role.kind != "agents"))
    globs = tuple(glob.text for glob in scope_globs(document, main.kind))
    scope = globs if _EVERY_FILE.isdisjoint(globs) else ()
    aliases = tuple(role.name for role in roles if role.name != file.path)
    optional = (
        main.kind in ("cursor-rule", "copilot-scoped") and not globs and mode_of(document, main.kind).when != "always"
    )
    return RuleFile(document, _READERS[main.kind][0], main.folder, scope, frozenset(agents), aliases, optional)


def _imports(repo: Repo, files: dict[str, RuleFile]) -> Iterator[tuple[str, str, RuleFile]]:
    """Each imported file, with the agent that expands it and the outermost file that it comes in through."""
    importers = [file for file in files.values() if file.family != "constitution" and "@" in file.document.text]
    importers.sort(key=lambda file: (len(file.folder), bool(file.globs)))
    for agent, loader in _LOADERS.items():
        starts = [file.path for file in importers if agent in file.agents]
        for step in ImportGraph(repo.tree, loader).walk(starts):
            loaded = step.hops and step.outcome != "too-deep" and is_markdown(step.path)
            if loaded and in_force(repo, step.path) and (importer := files.get(step.chain[0])):
                yield step.path, agent, importer


def _originals(repo: Repo, documents: Mapping[str, Document]) -> dict[str, str]:
    """The original of each file that is declared to be a copy. No original is itself a copy."""
    claims = _copies_from_the_hub(repo, documents)
    for path, document in documents.items():
        if original := _named_original(repo, document, documents):
            claims[path] = original
    copies: dict[str, str] = {}
    for copy in sorted(claims, reverse=True):
        original = claims[copy]
        while original in copies:
            original = copies[original]
        if original != copy:
            copies[copy] = original
    for copy in copies:
        while copies[copy] in copies:
            copies[copy] = copies[copies[copy]]
    return copies


def originals_named_in(document: Document) -> list[str]:
    start = frontmatter_end(document.text)
    head = document.text[start : start + _MAX_HEAD_LENGTH]
    return _COPIED_FROM.findall(head) if ".md" in head.lower() else []


def _named_original(repo: Repo, document: Document, documents: Mapping[str, Document]) -> str | None:
    for written in originals_named_in(document):
        for name in posixpath.join(posixpath.dirname(document.path), written), written:
            real = repo.tree.real_file(name)
            if real in documents and real != document.path:
                return real
    return None


def _copies_from_the_hub(repo: Repo, documents: Mapping[str, Document]) -> dict[str, str]:
    """Whole files that the hub wants verbatim, from one canonical text."""
    first: dict[str, str] = {}
    copies = {}
    for unit in sorted(repo.known_units, key=lambda unit: (unit.path != "AGENTS.md", unit.path)):
        if unit.fidelity == "verbatim" and not unit.name and unit.digest and unit.path in documents:
            copies[unit.path] = first.setdefault(unit.digest, unit.path)
    return copies
