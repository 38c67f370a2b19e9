"""Walks every session that an agent could start, once for all four checks, and finds the imports that fail."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Container, Iterator
from typing import NamedTuple

from driftgate.agents import walk
from driftgate.agents.files import instruction_files
from driftgate.agents.loaders import (
    CLAUDE,
    COPILOT,
    GEMINI,
    MAX_MENTIONS,
    MAX_TARGET_LENGTH,
    Import,
    Loader,
    Target,
    extension,
    html_spans,
    prose_spans,
    resolve,
)
from driftgate.agents.session import Settings, gemini_file_names
from driftgate.agents.walk import ImportGraph, Step
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Finding, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import SUFFIXES
from driftgate.inputs import Repo
from driftgate.repo.authored import EXAMPLES, TEST_DATA, in_folder
from driftgate.repo.tree import Tree

_MAX_STEPS = 500_000
DOCUMENT_TYPES = (*SUFFIXES, ".txt", ".rst")

_PATH = regex(r"(?:\\ |[\w./\\@+~-])*")
_LINE_OPENING = regex(r"[\s>#*_+\[\d.)-]*")
_LINE_CLOSING = regex(r"[\s*_.,;:]*(?:#\S*\s*)?")
_UNREAD_IN_PROSE = regex(r"""(?<!\w)(?:(?<=[("'\[\u201c\uff08])@(?=[\w.])|@(?=[^\x00-\x7f]))""")
_UNREAD_IN_HTML = regex(r"(?<![^\s>])@(?=[\w.])")
_TEMPLATE_FOLDER = rf"(?:[^/]*[_.-])?(?:{EXAMPLES}|(?:assets|scaffolds?|skeleton|backups?)_*)"
_MAX_OPENING_LENGTH = 40


class ExpandedFile(NamedTuple):
    """A file of prose that a loader expands."""

    loader: Loader
    path: str
    imports: list[Import]
    session: Container[str]  # the files that load along with it


class SessionImports(NamedTuple):
    graphs: list[ImportGraph]
    files: list[ExpandedFile]
    too_deep: list[tuple[Loader, Step]]  # imports past the hop limit, of files that load in no other way
    errors: dict[str, Unreadable]

    def unreadable_files(self, check: str) -> Iterator[Finding]:
        return (unreadable(check, error) for error in self.errors.values())


class FailedImport(NamedTuple):
    """An `@` word that loads nothing, and what its author seems to have meant."""

    importer: ExpandedFile
    document: Document
    base: str
    start: int  # just after the `@`
    end: int
    tried: Target | None  # None where the loader does not see an import at all
    in_html: bool = False

    @property
    def written(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def stem(self) -> str:
        """The part that reads as a path: no fragment, and no punctuation after it."""
        return _path_at(self.document.text, self.start)

    @property
    def meant(self) -> str:
        return as_path(self.stem)

    @property
    def in_template(self) -> bool:
        """The imports of a template, a fixture or a backup are meant for another place."""
        return in_folder(self.document.path, TEST_DATA, _TEMPLATE_FOLDER)

    def alone(self, length: int | None = None) -> bool:
        """Whether it has a line or a list item to itself, as an import does and a passing mention does not."""
        text = self.document.text
        line_start, line_end = self.document.whole_lines(self.start, self.start)
        if self.start - line_start > _MAX_OPENING_LENGTH or line_end - self.start > MAX_TARGET_LENGTH:
            return False
        end = self.start + (length or len(self.stem))
        opening = _LINE_OPENING.fullmatch(text, line_start, self.start - 1)
        return bool(opening and _LINE_CLOSING.fullmatch(text, end, line_end))

    def resolve(self, tree: Tree, target: str) -> Target:
        return resolve(tree, self.importer.loader, self.base, target)

    def spelling(self, path: str) -> str | None:
        """How to import a file from here. None where the loader's syntax cannot name it."""
        relative = posixpath.relpath("/" + path, "/" + self.base)
        if re.search(r"[#\\*`]|\b_.*_\b", relative) or (" " in relative and self.importer.loader is not CLAUDE):
            return None
        plain = re.match(r"[A-Za-z.]", relative) and not self.meant.startswith("./")
        prefix = "" if plain or relative.startswith("../") else "./"
        return prefix + relative.replace(" ", "\\ ")


def session_imports(repo: Repo) -> SessionImports:
    sessions = _walk_all(repo)
    if not (sessions.files or sessions.errors):
        raise NotApplicable("there is no instruction file whose imports an agent expands")
    return sessions


def is_prose(path: str) -> bool:
    """Loaders search imported source code too, but an `@` there is not meant for them."""
    return extension(path) in ("", *DOCUMENT_TYPES)


@memoized
def _walk_all(repo: Repo) -> SessionImports:
    sessions = SessionImports([], [], [], {})
    files = instruction_files(repo.tree)
    settings = Settings(repo.tree, [walk.GEMINI_SETTINGS])
    sessions.errors.update((error.path, error) for error in settings.unreadable)
    gemini_starts = walk.gemini_starts(repo.tree, gemini_file_names(settings))
    _walk_sessions(repo, CLAUDE, walk.claude_starts(files), sessions)
    _walk_sessions(repo, GEMINI, gemini_starts, sessions)
    _walk_sessions(repo, COPILOT, walk.copilot_starts(files), sessions)
    return sessions


def _walk_sessions(repo: Repo, loader: Loader, by_folder: walk.Starts, sessions: SessionImports) -> None:
    """A session in a folder loads the files of the folders above it first."""
    graph = ImportGraph(repo.tree, loader)
    sessions.graphs.append(graph)
    # An assumed token rule has nothing to add about a file that a known one has read.
    read = set() if loader.rule_known else {importer.path for importer in sessions.files}
    loaded_in: dict[str, dict[str, Step]] = {}
    step_count = 0
    for folder in sorted(by_folder):
        session = ChainMap({}, *(loaded_in[above] for above in walk.folders_down_to(folder) if above in loaded_in))
        steps = list(graph.walk(filter(repo.owns, by_folder[folder]), session))
        if (step_count := step_count + len(steps)) > _MAX_STEPS:
            remedy = "list the folders that hold no real instructions under `exclude` in .driftgate.yml"
            raise Unavailable(f"the instruction files lead to more than {_MAX_STEPS:,} imports", remedy)
        loaded = loaded_in[folder] = {step.path: step for step in steps if step.outcome == "loaded"}
        session.update(loaded)
        too_deep = (step for step in steps if step.outcome == "too-deep" and step.path not in session)
        sessions.too_deep.extend((loader, step) for step in too_deep)
        for path, step in loaded.items():
            if path in read or not (is_prose(path) and repo.owns(path)):
                continue
            read.add(path)
            imports = graph.imports(step.name)
            if path in graph.unreadable:
                sessions.errors[path] = graph.unreadable[path]
            else:
                sessions.files.append(ExpandedFile(loader, path, imports, session))


def _path_at(text: str, start: int) -> str:
    match = _PATH.match(text, start, start + MAX_TARGET_LENGTH)
    return match[0].rstrip("._-\\") if match else ""


def as_path(written: str) -> str:
    return written.replace("\\ ", " ").replace("\\", "/")


def failed_imports(importer: ExpandedFile, document: Document) -> Iterator[FailedImport]:
    words = _failed_imports(importer, document)
    return (word for word in words if not document.text.endswith(("<code>@", "<kbd>@"), 0, word.start))


def _failed_imports(importer: ExpandedFile, document: Document) -> Iterator[FailedImport]:
    settled = {link.mention.start for link in importer.imports if link.target.status in ("file", "outside")}
    for link in importer.imports:
        mention = link.mention
        if mention.start not in settled and not mention.incidental:
            yield FailedImport(importer, document, link.base, mention.start, mention.end, link.target)
    if importer.loader is CLAUDE and 0 < document.text.count("@") <= MAX_MENTIONS:
        seen = {link.mention.start for link in importer.imports}
        yield from (word for word in _unread_words(importer, document) if word.start not in seen)


def _unread_words(importer: ExpandedFile, document: Document) -> Iterator[FailedImport]:
    base = posixpath.dirname(document.path)
    for spans, pattern in (prose_spans(document), _UNREAD_IN_PROSE), (html_spans(document), _UNREAD_IN_HTML):
        for start, end in spans:
            for at in pattern.finditer(document.text, start, end):
                word_end = at.end() + len(_path_at(document.text, at.end()))
                yield FailedImport(importer, document, base, at.end(), word_end, None, pattern is _UNREAD_IN_HTML)
