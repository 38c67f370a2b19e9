"""The files whose references are checked, a place in one of them, and what that file held earlier."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

from driftgate.agents.files import Role, instruction_files, rule_folder_pages
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.walk import ImportGraph, folders_down_to
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.formats.passages import Passage
from driftgate.inputs import Repo
from driftgate.repo.authored import ARCHIVES, SCAFFOLDS, TEST_DATA, has_placeholder, in_folder
from driftgate.repo.ignore import matcher

T = TypeVar("T")

_MAX_REFERENCES = 10_000  # of one kind, in one file
_MAX_NEARBY = 2000  # characters

_IMPORTING = ("claude", "claude-local", "claude-rule", "agents", "gemini", "copilot")
_USUAL_NAMES = ("CLAUDE.md", "AGENTS.md")  # one is often renamed to the other


class SourceDocument(NamedTuple):
    """A file whose references are checked."""

    document: Document
    roles: tuple[Role, ...]  # none for an imported file, or one that the config adds
    folders: tuple[str, ...]  # where a reader would start a relative path, nearest first
    for_any_project: bool  # a skill or a template: it may speak of whichever project it is used in

    @property
    def path(self) -> str:
        return self.document.path


class Site(NamedTuple):
    """Where a reference is written."""

    source: SourceDocument
    passage: Passage
    start: int
    end: int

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


class Scan:
    """One check's pass over the sources. Raises `NotApplicable` if there are none."""

    def __init__(self, repo: Repo, check: str) -> None:
        self.repo = repo
        self.sources, self._errors = _sources(repo)
        self._check = check
        self._over_limit: set[str] = set()
        if not (self.sources or self._errors):
            raise NotApplicable("there is no instruction file")

    def within_limit(self, source: SourceDocument, references: Iterable[T]) -> list[T]:
        """The references, or none if there are too many, which `report` then says."""
        listed = list(islice(references, _MAX_REFERENCES + 1))
        if len(listed) <= _MAX_REFERENCES:
            return listed
        self._over_limit.add(source.path)
        return []

    def report(self, findings: list[Finding], *, needs_history: bool = False) -> Iterator[Finding]:
        """The findings, and what kept the check from seeing or proving more.

        `needs_history` is for a check that reads history by other means than `repo.removal_history`.
        """
        repo, check = self.repo, self._check
        yield from _unless_copied(repo, findings) if repo.membership.name else findings
        for path in sorted(self._over_limit):
            message = f"it has more than {_MAX_REFERENCES:,} references, so they were not checked"
            remedy = "split the file, or list it under `exclude` in .driftgate.yml"
            yield found(check, Place(path), "", message, remedy=remedy, level="unverified")
        yield from (unreadable(check, error) for error in self._errors)
        if (needs_history or repo.removal_history.was_read) and repo.removal_history.partial:
            message = "history was not available in this shallow or partial clone, so a dead reference may go unproven"
            remedy = "run `git fetch --unshallow`, or audit a full clone"
            yield found(check, Place(), "", message, remedy=remedy, level="unverified")


def _unless_copied(repo: Repo, findings: list[Finding]) -> Iterator[Finding]:
    """Text that the hub wrote may speak of the hub, and a member cannot correct it without modifying its copy."""
    from driftgate.project.copied_text import copied_lines

    paths = {finding.path for finding in findings if finding.path and finding.blocking}
    copied = {path: copied_lines(repo, repo.tree.document(path)) for path in paths if path in repo.tree.entries}
    for finding in findings:
        if finding.line in copied.get(finding.path or "", ()):
            yield finding._replace(confidence="medium", remedy="this text is the hub's: correct it there", edits=())
        else:
            yield finding


@memoized
def _sources(repo: Repo) -> tuple[list[SourceDocument], list[Unreadable]]:
    roles = {file.path: file.roles for file in instruction_files(repo.tree) if _is_read(repo, file.path)}
    importing = [path for path in roles if any(role.kind in _IMPORTING for role in roles[path])]
    imported = {step.path: step.chain[0] for step in ImportGraph(repo.tree, CLAUDE).walk(importing) if step.hops}
    at_root = (page.name for page in rule_folder_pages(repo.tree) if not page.folder)
    misnamed = [path for path in at_root if repo.tree.entries[path].regular]
    include = tuple(repo.config.options("refs").get("include", ()))
    others = {*imported, *misnamed, *(filter(matcher(include), repo.tree.files) if include else ())}
    sources, errors = [], []
    for path in sorted({*roles, *(path for path in others if is_markdown(path) and _is_read(repo, path))}):
        try:
            document = repo.tree.document(path)
        except Unreadable as error:
            errors.append(error)
            continue
        own = roles.get(path, ())
        names = [path, *(role.name for role in own), imported.get(path, path)]
        # Copilot reads .github at the root alone, so one further down came with another project.
        is_foreign = bool(own) and all(role.kind.startswith("copilot") and role.folder for role in own)
        is_template = in_folder(path, SCAFFOLDS) or has_placeholder(path)
        for_any_project = is_foreign or is_template or any(role.kind == "skill" for role in own)
        sources.append(SourceDocument(document, own, _folders(names, own), for_any_project))
    return sources, errors


def _is_read(repo: Repo, path: str) -> bool:
    return repo.owns(path) and not in_folder(path, TEST_DATA, ARCHIVES)


def _folders(names: list[str], roles: tuple[Role, ...]) -> tuple[str, ...]:
    above = [folder for name in names for folder in reversed(folders_down_to(posixpath.dirname(name)))]
    return tuple(dict.fromkeys([*(role.folder for role in roles[:1]), *above]))


def held_before(repo: Repo, site: Site, commit: str | None) -> Literal["line", "reference", "neither"]:
    """What the file held just before a commit: this very line, the reference on another line, or neither."""
    source = site.source
    names = [source.path, *(role.name for role in source.roles)]
    names += [posixpath.join(source.folders[0], name) for name in _USUAL_NAMES]
    earlier = [
        document for name in dict.fromkeys(names) if (document := repo.removal_history.document_before(commit, name))
    ]
    if any(_has_line(document, site.line) for document in earlier):
        return "line"
    # With the literal first, the search can skip ahead to it.
    written = re.escape(site.written)
    whole = re.compile(rf"{written}(?<![\w/.-]{written})(?![\w-])")
    return "reference" if any(whole.search(document.text) for document in earlier) else "neither"


@memoized
def _has_line(document: Document, line: str) -> bool:
    return line in line_set(document) or line in document.text


@memoized
def line_set(document: Document) -> set[str]:
    return set(_stripped_lines(document))


@memoized
def _stripped_lines(document: Document) -> list[str]:
    return [line.strip() for line in document.lines]
