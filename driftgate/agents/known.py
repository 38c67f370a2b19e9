"""The agents that are known, the signs that a repository is worked on with one, and what the simpler ones load."""

import posixpath
from collections.abc import Callable

from driftgate.agents import claude, codex
from driftgate.agents.loaders import COPILOT, GEMINI
from driftgate.agents.loading import SessionBuilder, without_frontmatter
from driftgate.agents.session import Session, Settings, Setup, gemini_file_names
from driftgate.agents.walk import GEMINI_SETTINGS, gemini_starts
from driftgate.repo.tree import Tree

_OWN_PATHS = {
    "claude": ("CLAUDE.md", ".claude"),
    "codex": ("AGENTS.md", "AGENTS.override.md", ".codex"),
    "gemini": ("GEMINI.md", ".gemini"),
    "cursor": (".cursor", ".cursorrules"),
    "copilot": (".github/copilot-instructions.md", ".github/instructions"),
}


def _gemini_session(setup: Setup) -> Session:
    user = [setup.machine.gemini] if setup.machine else []
    settings = Settings(setup.tree, [f"{folder}/settings.json" for folder in user] + setup.along_chain(GEMINI_SETTINGS))
    file_names = gemini_file_names(settings)
    builder = SessionBuilder(setup, GEMINI)
    for name in (f"{folder}/{file_name}" for folder in user for file_name in file_names):
        builder.expand(name, "user")
    for folder, names in sorted(gemini_starts(setup.tree, file_names).items()):
        when, note = setup.when(folder)
        for name in names if when != "never" else ():
            builder.expand(name, "project", when, note)
    for name in setup.along_chain("AGENTS.md"):
        builder.add(name, "project", "never", "not listed in context.fileName")
    return Session(GEMINI.name, builder.items, settings.unreadable + builder.unreadable)


def _cursor_session(setup: Setup) -> Session:
    builder = SessionBuilder(setup)
    for role in setup.roles("cursor-rule", "cursorrules", "agents", "claude"):
        when, note = setup.when(role.folder)
        if when == "never":
            continue
        if role.kind == "cursor-rule":
            builder.add_rule(role, when, note)
        elif role.name == ".cursorrules":
            builder.add(role.name, "project", when, "legacy")
        elif role.kind != "cursorrules" and posixpath.dirname(role.name) == role.folder:  # not those in .claude/
            builder.add(role.name, "project", when, note)
    remarks = ("User and team rules are kept in Cursor's settings, not in files, and are not counted.",)
    return Session("Cursor", builder.items, builder.unreadable, remarks if setup.machine else ())


def _copilot_session(setup: Setup) -> Session:
    """Copilot CLI defines no order, so this one runs from general to specific."""
    builder = SessionBuilder(setup, COPILOT)
    if setup.machine:
        builder.expand(f"{setup.machine.copilot}/copilot-instructions.md", "user")
        for name in setup.listed(f"{setup.machine.copilot}/instructions", ".instructions.md"):
            builder.add(name, "user", *builder.mode(name, "copilot-scoped"), without_frontmatter)
    for role in setup.roles("copilot", "agents", "claude", "gemini", "copilot-scoped"):
        when, note = setup.when(role.folder)
        if when == "never" or role.name.endswith(".claude/AGENTS.md"):
            continue
        if role.kind == "copilot-scoped":
            builder.add_rule(role, when, note)
        elif original := builder.identical_to(role.name):
            builder.add(role.name, "project", "never", f"identical to {original}, so dropped")
        else:
            (builder.add if role.kind == "gemini" else builder.expand)(role.name, "project", when, note)
    return Session(COPILOT.name, builder.items, builder.unreadable)


SESSIONS: dict[str, Callable[[Setup], Session]] = {
    "claude": claude.session,
    "codex": codex.session,
    "gemini": _gemini_session,
    "cursor": _cursor_session,
    "copilot": _copilot_session,
}


def agents_in(tree: Tree) -> list[str]:
    """Those that have a file or folder of their own at the root."""
    agents = [agent for agent, paths in _OWN_PATHS.items() if any(tree.resolve(path) for path in paths)]
    # Codex stops at 32 KiB, so a lone AGENTS.md is weighed by an agent that reads all of it.
    return ["claude", *agents] if agents == ["codex"] else agents
