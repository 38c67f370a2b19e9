"""An AGENTS.md that an agent never sees, because another file takes its place."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import Role, instruction_files
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.session import Setup
from driftgate.agents.walk import ImportGraph, claude_starts, folders_down_to
from driftgate.checks.context.files import confidence, require_instructions
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, may_instruct

_CHECK = "context.shadowed"

_MIN_COPIED_SHARE = 0.8  # copies differ in their title and the agent's name
_MAX_STUB_LENGTH = 2000  # characters


class _Hidden(NamedTuple):
    by: Role  # the nearest CLAUDE.md
    instead: list[str]  # the files that Claude Code loads in that folder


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
        loaded = []
        for step in self.graph.walk(name for folder in folders for name in self._starts.get(folder, ())):
            if step.outcome == "loaded":
                if step.path == path:
                    return None
                loaded.append(step.path)
        return _Hidden(by, loaded)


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
    by_path = {repo.tree.follow(role.name): role for role in reversed(setup.roles("agents")) if repo.owns(role.name)}
    roles = list(by_path.values())
    if not roles:
        raise NotApplicable("there is no AGENTS.md")
    view = _ClaudeView(setup)
    for role in roles:
        try:
            yield from _by_empty_override(repo, role)
            hidden = view.hidden(role)
            # Only a CLAUDE.md in the same folder can block a commit.
            if hidden and (hidden.by.folder == role.folder or not repo.change.only_new):
                yield from _by_claude(repo, role, hidden)
        except Unreadable as error:
            yield unreadable(_CHECK, error)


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
            confidence=confidence(override),
        )


def _by_claude(repo: Repo, role: Role, hidden: _Hidden) -> Iterator[Finding]:
    document, by = repo.tree.document(role.name), hidden.by
    text = document.text
    instead = "\n".join(repo.tree.document(path).text for path in hidden.instead)
    target = posixpath.relpath("/" + role.name, "/" + posixpath.dirname(repo.tree.real_file(by.name) or by.name))
    beside = by.folder == role.folder
    pointed_to = ("AGENTS.md" if beside else role.name[len(by.folder) :].lstrip("/")) in instead
    points_back = "CLAUDE.md" in text and len(text) < len(instead) and beside
    if pointed_to or points_back or _copied(text, instead):
        return
    # A full CLAUDE.md is often written for that agent on purpose. A stub is not, and neither is a new loss.
    if beside and len(instead) < min(len(text) / 2, _MAX_STUB_LENGTH):
        proof = f"what it loads instead has {len(instead):,} characters, against {len(text):,} here"
    else:
        proof = "it was loaded before this change" if beside and _was_loaded(repo, role) else ""
    sibling = posixpath.join(role.folder, "CLAUDE.md")
    yield found(
        _CHECK,
        Place(document.path),
        "",
        f"Claude Code does not read this file, because {by.name} hides it and does not import it",
        evidence=proof,
        remedy=f"add the line @{target} to {by.name}" if beside else f"add {sibling} with the line @AGENTS.md",
        confidence=confidence(role.name, bool(proof)),
        related=[Related(repo.tree.real_file(by.name) or by.name, None, "loaded instead")],
    )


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
