"""An AGENTS.md that an agent never sees, because another file takes its place."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import Role, as_instructions, instruction_files
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.session import Setup
from driftgate.agents.walk import ImportGraph, claude_starts, folders_down_to
from driftgate.checks.context.causes import as_one
from driftgate.checks.context.files import require_instructions
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Confidence, Finding, Place, Related, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.formats.passages import passages
from driftgate.inputs import Repo
from driftgate.project.in_force import in_force
from driftgate.project.reads import IMPORTS, may_instruct
from driftgate.repo.authored import in_folder

_CHECK = "context.shadowed"

_MIN_COPIED_SHARE = 0.8  # copies differ in their title and the agent's name
_MAX_STUB_LENGTH, _OPENING_LENGTH = 300, 500  # characters
_NEXT_BLOCK = regex(r"\n(?:\n|[ \t]*[-*+|] )")
_OTHER_AGENT = regex(r"codex|copilot|cursor|gemini|opencode|jules", re.IGNORECASE)
_EVERY_FOLDER = regex(
    r"[*>]/agents\.md|\b(?:nested|nearest|closest|sub-?(?:director|folder)|per-(?:dir|folder|package))"
)


class _Hidden(NamedTuple):
    by: Role  # the nearest CLAUDE.md
    instead: list[str]  # the files that Claude Code loads in that folder
    own: list[str]  # those of them that do not come from a folder above


class _Loss(NamedTuple):
    evidence: str
    confidence: Confidence


class _ClaudeView:
    """Claude Code's view of one tree."""

    def __init__(self, setup: Setup) -> None:
        self.graph = ImportGraph(setup.tree, CLAUDE)
        self._starts = claude_starts(setup.files)
        self._hiding = {role.folder: role for role in reversed(setup.roles("claude", "claude-local"))}

    def hidden(self, role: Role) -> _Hidden | None:
        folders = folders_down_to(role.folder)
        by = next((self._hiding[folder] for folder in reversed(folders) if folder in self._hiding), None)
        if by is None:
            return None
        path = self.graph.tree.real_file(role.name)
        own_starts = {self.graph.tree.real_file(name) for name in self._starts.get(role.folder, ())}
        loaded, own = [], []
        for step in self.graph.walk(name for folder in folders for name in self._starts.get(folder, ())):
            if step.outcome == "loaded":
                if step.path == path:
                    return None
                loaded.append(step.path)
                own += [step.path] if step.chain[0] in own_starts else []
        return _Hidden(by, loaded, own)


@check(
    "context.shadowed",
    level="drift",
    reads=Files(may_instruct) + IMPORTS,
    bad={"AGENTS.md": "Indent with tabs.\nRun the tests before each commit.\n", "CLAUDE.md": "Be brief.\n"},
    good={"CLAUDE.md": "@AGENTS.md\n\nBe brief.\n"},
)
def shadowed(repo: Repo) -> Iterator[Finding]:
    """An AGENTS.md is hidden by another file.

    By default Claude Code reads AGENTS.md only where no CLAUDE.md is in or above its folder. For Codex, even an empty
    AGENTS.override.md takes its place.

    Applies: The repository has an AGENTS.md.
    """
    setup = require_instructions(repo)
    # A file with several names is judged under the outermost.
    by_path = {repo.tree.follow(role.name): role for role in reversed(setup.roles("agents"))}
    roles = sorted((role for role in by_path.values() if in_force(repo, role.name)), key=lambda role: role.folder)
    if not roles:
        raise NotApplicable("there is no AGENTS.md")
    view = _ClaudeView(setup)
    by_cause: dict[Role, list[Finding]] = {}
    for role in roles:
        try:
            yield from _by_empty_override(repo, role)
            hidden = view.hidden(role)
            # Only a CLAUDE.md in the same folder can block a commit.
            if hidden and (hidden.by.folder == role.folder or not repo.change.only_new):
                for finding in _by_claude(repo, role, hidden):
                    by_cause.setdefault(hidden.by, []).append(finding)
        except Unreadable as error:
            yield unreadable(_CHECK, error)
    yield from map(as_one, by_cause.values())


def _by_empty_override(repo: Repo, role: Role) -> Iterator[Finding]:
    tree = repo.tree
    override = posixpath.join(posixpath.dirname(role.name), "AGENTS.override.md")
    if tree.is_file(override) and not tree.document(override).text.strip() and tree.document(role.name).text.strip():
        yield found(
            _CHECK,
            Place(tree.real_file(role.name)),
            "AGENTS.override.md",
            f"Codex does not read this file, because the empty {override} takes its place",
            remedy=f"delete {override}",
        )


def _by_claude(repo: Repo, role: Role, hidden: _Hidden) -> Iterator[Finding]:
    document, by = repo.tree.document(role.name), hidden.by
    instead = _joined(repo, hidden.instead)
    beside = by.folder == role.folder
    if _points_to(instead, role.folder[len(by.folder) :].strip("/")):
        return
    loss = _loss_beside(repo, role, hidden, instead) if beside else _loss_below(repo, role, hidden, instead)
    if loss is None:
        return
    hider = repo.tree.real_file(by.name) or by.name
    target = posixpath.relpath("/" + role.name, "/" + posixpath.dirname(hider))
    sibling = posixpath.join(role.folder, "CLAUDE.md")
    yield found(
        _CHECK,
        Place(document.path),
        "",
        f"Claude Code does not read this file, because {by.name} hides it and does not import it",
        evidence=loss.evidence,
        remedy=f"add the line @{target} to {by.name}" if beside else f"add {sibling} with the line @AGENTS.md",
        confidence=loss.confidence,
        related=[Related(hider, None, "loaded instead")],
    )


def _loss_beside(repo: Repo, role: Role, hidden: _Hidden, instead: str) -> _Loss | None:
    """Two full files are most often kept for two agents on purpose, so it takes a sign that Claude Code misses out."""
    document = as_instructions(repo.tree.document(role.name))
    text, size = document.text, len(_joined(repo, hidden.own))
    if _copied(text, instead):
        lacking = _sections_lacking(document, instead)
        return _Loss(f"its copy of this file lacks {listing(lacking)}", "medium") if lacking else None
    if "CLAUDE.md" in text and len(text) < size:
        return None  # it only sends other agents there
    sizes = f"what it loads instead has {size:,} characters, against {len(text):,} here"
    if size < min(len(text) / 2, _MAX_STUB_LENGTH):
        return _Loss(sizes, "high")
    if _was_loaded(repo, role):
        return _Loss("it was loaded before this change", "high")
    if "Claude Code" in text[:_OPENING_LENGTH] and "CLAUDE.md" not in text[:_OPENING_LENGTH]:
        return _Loss("this file opens by addressing Claude Code", "medium")
    return _Loss(sizes, "medium") if size < len(text) / 2 else None


def _loss_below(repo: Repo, role: Role, hidden: _Hidden, instead: str) -> _Loss | None:
    """In a dot folder it is another tool's own file, and among the docs it is often a page about agents."""
    foreign = in_folder(role.name[len(hidden.by.folder) :], r"\.[^/]+", "docs?")
    if foreign or _copied(repo.tree.document(role.name).text, instead):
        return None
    return _Loss("", "medium")


def _joined(repo: Repo, paths: list[str]) -> str:
    return "\n".join(repo.tree.document(path).text for path in paths)


def _points_to(text: str, folder: str) -> bool:
    """Whether a paragraph sends the agent to the AGENTS.md of this folder, or to that of every folder."""
    naming = [paragraph for paragraph in _NEXT_BLOCK.split(text.lower()) if "agents.md" in paragraph]
    if not folder:
        return bool(naming)
    named = re.compile(rf"(?<![\w-]){re.escape(folder.lower())}/(?:agents\.md|(?![\w.]))")
    return any(named.search(paragraph) or _EVERY_FOLDER.search(paragraph) for paragraph in naming)


def _sections_lacking(document: Document, copy: str) -> list[str]:
    """The headings of the sections that a copy has nothing of, unless they are for another agent."""
    sections: dict[str, list[str]] = {}
    for passage in passages(document):
        if passage.kind != "heading" and len(passage.headings) > 1:
            sections.setdefault(passage.headings[-1].source(document), []).append(passage.source(document))
    words = " ".join(copy.split())
    return [
        f'"{heading.strip("# ")}"'
        for heading, texts in sections.items()
        if not any(" ".join(text.split()) in words or _OTHER_AGENT.search(text) for text in (heading, *texts))
    ]


def _copied(text: str, instead: str) -> bool:
    others = {line.strip() for line in instead.split("\n")}
    lines = [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("# ")]
    return sum(len(line) for line in lines if line in others) >= _MIN_COPIED_SHARE * sum(map(len, lines))


def _was_loaded(repo: Repo, role: Role) -> bool:
    return repo.change.base is not None and repo.change.base.is_file(role.name) and not _before(repo).hidden(role)


@memoized
def _before(repo: Repo) -> _ClaudeView:
    assert repo.change.base
    return _ClaudeView(Setup(repo.change.base, instruction_files(repo.change.base)))
