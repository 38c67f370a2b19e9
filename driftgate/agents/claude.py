"""What Claude Code loads."""

import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from driftgate.agents.files import Kind
from driftgate.agents.loaders import CLAUDE, Mount
from driftgate.agents.loading import SessionBuilder, without_comments
from driftgate.agents.session import LoadedFile, Machine, Scope, Session, Settings, Setup, When, strings
from driftgate.agents.walk import folders_down_to
from driftgate.core.errors import Unreadable
from driftgate.formats.globs import expand_braces, matches
from driftgate.repo.tree import Tree

_MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_MEMORY_LINES, _MAX_MEMORY_CHARACTERS = 200, 25_000

_DEFAULT_MODE = "claude-md-or-agents-md"
_MAX_PROJECT_NAME_LENGTH = 200


class _StartFile(NamedTuple):
    """A file that Claude Code opens by itself, not through an import."""

    name: str
    kind: Kind
    scope: Scope
    folder: str | None = None  # None for a file outside the project


def session(setup: Setup) -> Session:
    machine = setup.machine
    user = [f"{machine.claude}/settings.json"] if machine else []
    managed = [f"{machine.claude_managed}/managed-settings.json"] if machine else []
    project = setup.along_chain(".claude/settings.json") + setup.along_chain(".claude/settings.local.json")
    settings = Settings(setup.tree, user + project + managed)
    personal = Settings(setup.tree, user + managed)
    excludes = _excludes(settings)

    def refusal(path: str, scope: Scope) -> str:
        absolute = Mount(setup.root, "").absolute(path).lstrip("/")
        if scope != "managed" and any(matches(pattern, absolute) for pattern in excludes):
            return "excluded by claudeMdExcludes"
        return "over 4 MiB, so skipped whole" if too_large(setup.tree, path) else ""

    builder = SessionBuilder(setup, CLAUDE, without_comments, refusal)
    for text in strings(Settings(setup.tree, managed).strongest("claudeMd")):
        builder.items.append(LoadedFile(managed[0], managed[0], "always", "managed", text, "its `claudeMd` text"))
    mode = _mode(personal)
    _load(builder, setup, mode)
    if machine and settings.strongest("autoMemoryEnabled") is not False:
        _load_memory(builder, _memory_folder(setup, machine, personal))
    remarks = () if mode == _DEFAULT_MODE else (f"instructionFiles is {mode}.",)
    return Session(CLAUDE.name, builder.items, settings.unreadable + builder.unreadable, remarks)


def too_large(tree: Tree, path: str) -> bool:
    try:
        return tree.document(path).size > _MAX_FILE_BYTES
    except Unreadable:
        return False


def _load(builder: SessionBuilder, setup: Setup, mode: str) -> None:
    starts = _starts(setup)
    hiding = {
        s.folder: s.name for s in starts if s.kind in ("claude", "claude-local") and s.scope not in ("managed", "user")
    }
    scoped: list[tuple[_StartFile, str]] = []
    later: list[tuple[_StartFile, When, str]] = []
    for start in starts:
        when, note = ("always", "") if start.folder is None else setup.when(start.folder)
        rule = builder.mode(start.name, start.kind) if start.kind == "claude-rule" else None
        if reason := _left_out(start, mode, hiding):
            later.append((start, "never", reason))
        elif when != "always":
            later.append((start, "on-demand", rule.note if rule and rule.when != "always" else note))
        elif rule and rule.when != "always":
            scoped.append((start, rule.note))
        else:
            builder.expand(start.name, start.scope, note=rule.note if rule else "")
    # These come last because a file that is also imported at launch costs its tokens then.
    for start, note in scoped:
        builder.expand(start.name, start.scope, "on-demand", note, imported="always")
    for start, timing, note in sorted(later, key=lambda entry: entry[1] == "never"):
        (builder.add if timing == "never" else builder.expand)(start.name, start.scope, timing, note)


def _left_out(start: _StartFile, mode: str, hiding: dict[str | None, str]) -> str:
    if (mode == "managed-only" and start.scope != "managed") or (mode == "claude-md" and start.kind == "agents"):
        return f"instructionFiles is {mode}"
    if start.kind != "agents" or mode != _DEFAULT_MODE:
        return ""
    above = [None, *folders_down_to(start.folder)] if start.folder is not None else [None, ""]
    return next((f"hidden by {hiding[folder]}" for folder in reversed(above) if folder in hiding), "")


def _starts(setup: Setup) -> list[_StartFile]:
    starts = _outer_starts(setup, setup.machine) if setup.machine else []
    inner = [
        _StartFile(role.name, role.kind, "local" if role.kind == "claude-local" else "project", role.folder)
        for role in setup.roles("claude", "agents", "claude-rule", "claude-local")
        if setup.when(role.folder)[0] != "never"
    ]
    if setup.machine:  # git ignores these, so the project's own listing lacks them
        for folder in setup.chain:
            local = _StartFile(posixpath.join(folder, "CLAUDE.local.md"), "claude-local", "local", folder)
            if local not in inner and setup.tree.is_file(local.name):
                inner.append(local)
    return starts + sorted(inner, key=lambda start: start.folder or "")


def _outer_starts(setup: Setup, machine: Machine) -> list[_StartFile]:
    def rules(folder: str, scope: Scope) -> list[_StartFile]:
        return [_StartFile(name, "claude-rule", scope) for name in setup.listed(posixpath.join(folder, "rules"), ".md")]

    starts = [_StartFile(f"{machine.claude_managed}/CLAUDE.md", "claude", "managed")]
    starts += rules(f"{machine.claude_managed}/.claude", "managed")
    starts += [_StartFile(f"{machine.claude}/CLAUDE.md", "claude", "user"), *rules(machine.claude, "user")]
    for folder in machine.folders_above(setup.root) if setup.project else ():
        names: dict[str, Kind] = {"CLAUDE.md": "claude", ".claude/CLAUDE.md": "claude"}
        names |= {"AGENTS.md": "agents", ".claude/AGENTS.md": "agents"}
        starts += [_StartFile(posixpath.join(folder, name), kind, "parent") for name, kind in names.items()]
        starts += rules(posixpath.join(folder, ".claude"), "parent")
        starts.append(_StartFile(posixpath.join(folder, "CLAUDE.local.md"), "claude-local", "parent"))
    first = {start.name: start for start in reversed(starts)}  # the home folder is often a parent too
    return [start for start in starts if first[start.name] is start and setup.tree.is_file(start.name)]


def _excludes(settings: Settings) -> list[str]:
    patterns = []
    for pattern in (pattern for value in settings.values("claudeMdExcludes") for pattern in strings(value)):
        with suppress(ValueError):
            patterns += expand_braces(pattern.replace("\\", "/"))
    # They are matched against absolute paths, which a relative pattern never fits.
    return [pattern.lstrip("/") for pattern in patterns if pattern.startswith(("/", "**")) or pattern[1:3] == ":/"]


def _mode(settings: Settings) -> str:
    plugins = "agents-md@builtin", "cc-plugin-agents-md@builtin"
    modes = (settings.strongest("pluginConfigs", plugin, "options", "instructionFiles") for plugin in plugins)
    return next((mode for mode in modes if isinstance(mode, str)), _DEFAULT_MODE)


def _memory_folder(setup: Setup, machine: Machine, settings: Settings) -> str:
    if chosen := strings(settings.strongest("autoMemoryDirectory")):
        folder = chosen[0]
        return (machine.home + folder[1:] if folder.startswith("~/") else folder).replace("\\", "/").rstrip("/")
    name = re.sub(r"[^A-Za-z0-9]", "-", setup.root)
    projects = f"{machine.claude}/projects"
    if len(name) > _MAX_PROJECT_NAME_LENGTH:  # cut, with a hash added
        for index in setup.listed(projects, "/memory/MEMORY.md"):
            if index.startswith(f"{projects}/{name[:_MAX_PROJECT_NAME_LENGTH]}"):
                return posixpath.dirname(index)
    return f"{projects}/{name}/memory"


def _load_memory(builder: SessionBuilder, folder: str) -> None:
    count = len(builder.items)
    builder.add(f"{folder}/MEMORY.md", "memory")
    if len(builder.items) == count:
        return
    item = builder.items[-1]
    text = "\n".join(item.text.split("\n")[:_MAX_MEMORY_LINES])
    if len(text) > _MAX_MEMORY_CHARACTERS:
        text = text[: _MAX_MEMORY_CHARACTERS + 1].rpartition("\n")[0] or text[:_MAX_MEMORY_CHARACTERS]
    if item.text[len(text) :].strip():
        line = text.count("\n") + 2
        note = f"cut at line {line}: only {_MAX_MEMORY_LINES} lines or {_MAX_MEMORY_CHARACTERS:,} characters load"
        builder.items[-1] = item._replace(text=text, note=note, cut_line=line)
