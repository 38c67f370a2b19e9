"""The files whose references are checked, and a place in one of them."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from driftgate.agents.files import USUAL_NAMES, Role, as_instructions, instruction_files, rule_folder_pages
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.walk import ImportGraph, folders_down_to
from driftgate.checks.refs.wiring import wires, wiring_of
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.formats.passages import Passage, passages
from driftgate.inputs import Repo
from driftgate.project.guides import PROMPT, describes_another_time, guides_named_in, prompt_files
from driftgate.repo.authored import ARCHIVES, SCAFFOLDS, TEST_DATA, TESTS, has_placeholder, in_folder
from driftgate.repo.ignore import matcher
from driftgate.repo.tree import is_within

_MAX_NEARBY = 2000  # characters

_IMPORTING = ("claude", "claude-local", "claude-rule", "agents", "gemini", "copilot")


class SourceDocument(NamedTuple):
    """A file whose references are checked."""

    document: Document
    roles: tuple[Role, ...]  # none for an imported file, or one that the config adds
    folders: tuple[str, ...]  # where a reader would start a relative path, nearest first
    for_any_project: bool  # a skill or a template: it may speak of whichever project it is used in
    kind: Literal["instructions", "guide", "wiring"] = "instructions"
    focus: tuple[Passage, ...] | None = None  # the only passages to read, for a first look at an edit

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def passages(self) -> Sequence[Passage]:
        return passages(self.document) if self.focus is None else self.focus

    @property
    def other_names(self) -> list[str]:
        """Paths at which the same text may once have been."""
        usual = (posixpath.join(self.folders[0], name) for name in USUAL_NAMES if self.kind == "instructions")
        return [*(role.name for role in self.roles), *usual]

    @property
    def is_skill(self) -> bool:
        return any(role.kind == "skill" for role in self.roles)


class Site(NamedTuple):
    """Where a reference is written."""

    source: SourceDocument
    passage: Passage
    start: int
    end: int
    remarks_above: str = ""  # in a diagram, what is said of the folders that hold it

    @property
    def written(self) -> str:
        return self.source.document.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.source.document.place(self.start, self.end)

    @property
    def line(self) -> str:
        document = self.source.document
        return _stripped_lines(document)[document.line_at(self.start) - 1]

    @property
    def nearby(self) -> str:
        """Its line, or the part of an endless one that lies around it."""
        if len(self.line) <= 2 * _MAX_NEARBY:
            return self.line
        document = self.source.document
        number = document.line_at(self.start) - 1
        column = self.start - document.line_starts[number]
        return document.lines[number][max(0, column - _MAX_NEARBY) : column + _MAX_NEARBY].strip()


class Sources(NamedTuple):
    read: list[SourceDocument]
    errors: list[Unreadable]


@memoized
def instructions_of(repo: Repo) -> Sources:
    roles = {file.path: file.roles for file in instruction_files(repo.tree) if _is_read(repo, file.path)}
    importing = [path for path in roles if any(role.kind in _IMPORTING for role in roles[path])]
    imported = {step.path: step.chain[0] for step in ImportGraph(repo.tree, CLAUDE).walk(importing) if step.hops}
    at_root = (page.name for page in rule_folder_pages(repo.tree) if not page.folder)
    misnamed = [path for path in at_root if repo.tree.entries[path].regular]
    include = tuple(repo.config.options("refs").get("include", ()))
    others = {*imported, *misnamed, *(filter(matcher(include), repo.tree.files) if include else ())}
    sources, errors = Sources([], [])
    for document in _documents(repo, {*roles, *filter(is_markdown, others)}, errors):
        path = document.path
        own = roles.get(path, ())
        names = [path, *(role.name for role in own), imported.get(path, path)]
        # Copilot reads .github at the root alone, so one further down came with another project.
        is_foreign = bool(own) and all(role.kind.startswith("copilot") and role.folder for role in own)
        is_template = in_folder(path, SCAFFOLDS) or has_placeholder(path)
        for_any_project = is_foreign or is_template or any(role.kind == "skill" for role in own)
        sources.append(SourceDocument(document, own, _folders(names, own), for_any_project))
    return Sources(sources, errors)


@memoized
def guides_of(repo: Repo) -> Sources:
    """What the instructions send the agent to, one hop away, and the prompts of subagents and slash commands."""
    senders = {source.path: source for source in instructions_of(repo).read}
    guides = guides_named_in(repo.tree, (source.document for source in senders.values()))
    sources, errors = Sources([], [])
    for document in _documents(repo, {*guides, *prompt_files(repo.tree)} - senders.keys(), errors):
        path, sender = document.path, senders.get(guides.get(document.path, ""))
        is_skills_own = sender is not None and sender.for_any_project and is_within(path, sender.folders[0])
        is_a_record = not PROMPT.search(path) and describes_another_time(document)
        if not (is_skills_own or is_a_record or in_folder(path, SCAFFOLDS) or has_placeholder(path)):
            sources.append(SourceDocument(document, (), _folders([path, guides.get(path, path)], ()), False, "guide"))
    return Sources(sources, errors)


@memoized
def wiring_files_of(repo: Repo) -> Sources:
    folders = {path: known[1] for path in repo.tree.files if (known := wiring_of(path))}
    own = (
        path
        for path in folders
        if ".claude/" in path or not (in_folder(path, SCAFFOLDS, TESTS) or has_placeholder(path))
    )
    sources, errors = Sources([], [])
    for document in _documents(repo, own, errors, is_prose=False):
        try:
            if wires(document):
                sources.append(SourceDocument(document, (), folders[document.path], False, "wiring"))
        except Unreadable as error:
            errors.append(error)
    return Sources(sources, errors)


def _documents(
    repo: Repo, paths: Iterable[str], errors: list[Unreadable], *, is_prose: bool = True
) -> Iterator[Document]:
    for path in sorted(path for path in paths if _is_read(repo, path)):
        try:
            document = repo.tree.document(path)
            yield as_instructions(document) if is_prose else document
        except Unreadable as error:
            errors.append(error)


def _is_read(repo: Repo, path: str) -> bool:
    return repo.owns(path) and not in_folder(path, TEST_DATA, ARCHIVES)


def _folders(names: list[str], roles: tuple[Role, ...]) -> tuple[str, ...]:
    above = [folder for name in names for folder in reversed(folders_down_to(posixpath.dirname(name)))]
    return tuple(dict.fromkeys([*(role.folder for role in roles[:1]), *above]))


@memoized
def _stripped_lines(document: Document) -> list[str]:
    return [line.strip() for line in document.lines]
