"""The files that hold rules. Files that are one file are one source."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.agents.files import InstructionFile, Kind, instruction_files
from driftgate.agents.loaders import CLAUDE, COPILOT, GEMINI
from driftgate.agents.scopes import scope_globs
from driftgate.agents.walk import ImportGraph, claude_starts
from driftgate.checks.rules.mirrors import originals
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.inputs import Repo
from driftgate.repo.authored import (
    ARCHIVES,
    SCAFFOLDS,
    TEST_DATA,
    binary_path,
    has_placeholder,
    in_folder,
    is_test_data,
)

Family = Literal[
    "agents",
    "claude",
    "constitution",
    "cursor",
    "copilot",
    "gemini",
    "import",
    "readme",
    "workflow",
    "test",
    "manifest",
]

EVERY_AGENT = frozenset({"claude", "codex", "copilot", "cursor", "gemini"})
_READERS: dict[Kind, tuple[Family, frozenset[str]]] = {
    "agents": ("agents", frozenset({"codex", "copilot", "cursor"})),  # and Claude Code, unless a CLAUDE.md hides it
    "agents-override": ("agents", frozenset({"codex"})),
    "claude": ("claude", frozenset({"claude"})),
    "claude-local": ("claude", frozenset({"claude"})),
    "claude-rule": ("claude", frozenset({"claude"})),
    "constitution": ("constitution", EVERY_AGENT),
    "copilot": ("copilot", frozenset({"copilot"})),
    "copilot-scoped": ("copilot", frozenset({"copilot"})),
    "cursor-rule": ("cursor", frozenset({"cursor"})),
    "cursorrules": ("cursor", frozenset({"cursor"})),
    "gemini": ("gemini", frozenset({"gemini"})),
}
_LOADERS = {"claude": CLAUDE, "gemini": GEMINI, "copilot": COPILOT}
_EVERY_FILE = {"**", "**/*", "*"}
_PLAIN_CURSOR_RULE = regex(r"(?:^|/)\.cursor/rules/.*\.md\Z")
_EVIDENCE: dict[Family, re.Pattern[str]] = {
    "readme": regex(r"(?:^|/)README\.md\Z"),
    "workflow": regex(r"(?:^|/)\.github/workflows/[^/]+\.ya?ml\Z"),
    "manifest": regex(r"(?:^|/)extension\.yml\Z"),
    "test": regex(r"(?:^|/)tests/[^/]+\Z"),
}


class Source(NamedTuple):
    document: Document
    family: Family
    folder: str  # the folder that it governs, "" for the root
    globs: tuple[str, ...] = ()  # if any, it is in force only for these files
    agents: frozenset[str] = frozenset()  # those that load it, under any name
    aliases: tuple[str, ...] = ()  # its symlinks and mirrors

    @property
    def path(self) -> str:
        return self.document.path


class Sources(NamedTuple):
    read: list[Source]  # by path
    unreadable: list[Unreadable]


def instruction_sources(repo: Repo) -> Sources:
    """The files that steer agents, and what they import."""
    return _instruction_sources(repo)


def evidence_sources(repo: Repo) -> Sources:
    """READMEs, workflows, test scripts and extension manifests. No check reads these, so no hook pays for them."""
    steering = {source.path for source in instruction_sources(repo).read}
    sources = Sources([], [])
    for path in repo.tree.files:
        family = next((family for family, pattern in _EVIDENCE.items() if pattern.search(path)), None)
        if family is None or path in steering or not repo.owns(path) or is_test_data(path):
            continue
        try:
            if not binary_path(path, repo.attributes):
                sources.read.append(Source(repo.tree.document(path), family, posixpath.dirname(path)))
        except Unreadable as error:
            if family != "test":  # test folders hold data of every kind
                sources.unreadable.append(error)
    return sources


@memoized
def _instruction_sources(repo: Repo) -> Sources:
    files = [file for file in instruction_files(repo.tree) if _in_force(repo, file.path)]
    for_claude = {name for names in claude_starts(files).values() for name in names}
    sources: dict[str, Source] = {}
    errors: dict[str, Unreadable] = {}
    for file in files:
        try:
            if source := _source(repo, file, for_claude):
                sources[file.path] = source
        except Unreadable as error:
            errors[error.path] = error
    for path in repo.tree.files:
        if ".cursor/" in path and (match := _PLAIN_CURSOR_RULE.search(path)) and _in_force(repo, path):
            try:
                source = Source(repo.tree.document(path), "cursor", path[: match.start()], (), frozenset({"cursor"}))
                sources.setdefault(path, source)
            except Unreadable as error:
                errors[path] = error
    for path, agent, importer in list(_imports(repo, sources)):
        try:
            imported = Source(repo.tree.document(path), "import", importer.folder, importer.globs)
        except Unreadable as error:
            errors[path] = error
            continue
        known = sources.setdefault(path, imported)
        sources[path] = known._replace(agents=known.agents | {agent})
    for copy, path in originals(repo, {path: source.document for path, source in sources.items()}).items():
        mirror, original = sources.pop(copy), sources[path]
        aliases = (*original.aliases, copy, *mirror.aliases)
        sources[path] = original._replace(agents=original.agents | mirror.agents, aliases=aliases)
    return Sources([sources[path] for path in sorted(sources)], list(errors.values()))


def _in_force(repo: Repo, path: str) -> bool:
    return repo.owns(path) and not in_folder(path, TEST_DATA, SCAFFOLDS, ARCHIVES) and not has_placeholder(path)


def _source(repo: Repo, file: InstructionFile, for_claude: set[str]) -> Source | None:
    roles = [role for role in file.roles if role.kind in _READERS]
    if not roles:
        return None
    document = repo.tree.document(file.path)
    agents = {agent for role in roles for agent in _READERS[role.kind][1]}
    if any(role.name in for_claude for role in roles):
        agents.add("claude")
    main = min(roles, key=lambda role: (role.folder.count("/"), bool(role.folder), role.kind != "agents"))
    globs = tuple(glob.text for glob in scope_globs(document, main.kind))
    scope = globs if _EVERY_FILE.isdisjoint(globs) else ()
    aliases = tuple(role.name for role in roles if role.name != file.path)
    return Source(document, _READERS[main.kind][0], main.folder, scope, frozenset(agents), aliases)


def _imports(repo: Repo, sources: dict[str, Source]) -> Iterator[tuple[str, str, Source]]:
    """Each imported file, with the agent that expands it and the outermost file that it comes in through."""
    importers = [
        source for source in sources.values() if source.family != "constitution" and "@" in source.document.text
    ]
    importers.sort(key=lambda source: (len(source.folder), bool(source.globs)))
    for agent, loader in _LOADERS.items():
        starts = [source.path for source in importers if agent in source.agents]
        for step in ImportGraph(repo.tree, loader).walk(starts):
            loaded = step.hops and step.outcome != "too-deep" and is_markdown(step.path)
            if loaded and _in_force(repo, step.path) and (importer := sources.get(step.chain[0])):
                yield step.path, agent, importer
