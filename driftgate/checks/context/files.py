"""The instruction files of a repository, and those whose name, place or form keeps them from working."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import Kind, instruction_files, role_of
from driftgate.agents.loaders import MAX_TARGET_LENGTH
from driftgate.agents.loading import BY_HAND, field_words, mode_of
from driftgate.agents.scopes import SCOPE_KEYS, frontmatter_field
from driftgate.agents.session import Setup
from driftgate.checks.context.causes import as_one
from driftgate.checks.context.skills import dropped, is_rewired, skills_and_subagents
from driftgate.core.check import Files, Names, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.markdown import frontmatter_end
from driftgate.inputs import Repo
from driftgate.project.in_force import in_force
from driftgate.project.reads import may_instruct

_EDITOR_SETTINGS = ".vscode/settings.json"
_LINKED_FOLDERS = (".claude/rules", ".claude/skills", ".cursor/rules", ".github/instructions")
_HINTS = (".claude/rule", ".claude/CLAUDE.local", ".cursor", ".github/", "copilot")  # every wrong name has one
_NOT_RULES = ("readme", "license", "changelog", "index", "rule")  # some Cursor releases read NAME/RULE.md
_RULE_KEYS = ("paths", "globs", "applyTo", "alwaysApply")
_AGENTS: dict[Kind, str] = {"cursor-rule": "Cursor", "copilot-scoped": "Copilot"}


class _WrongName(NamedTuple):
    """A way to misname or misplace a rule file."""

    agent: str
    pattern: str  # of a whole path from the governed folder; the group is the rule's name
    right: str
    certain: bool = False  # the name alone shows that it is meant to load


_TEXT = r"\.(?i:mdc?|mdx|markdown|txt)"
_WRONG_NAMES = (
    _WrongName(
        "Copilot",
        r"\.github/(?:instructions/)?(?i:copilot[-_.]instructions?\.md)()",
        ".github/copilot-instructions.md",
        True,
    ),
    _WrongName("Copilot", r"copilot[-_]instructions\.md()", ".github/copilot-instructions.md"),
    _WrongName(
        "Copilot", r"\.github/(?:instruction/)?([^/]+)\.instructions\.md", ".github/instructions/{}.instructions.md"
    ),
    _WrongName(
        "Copilot",
        rf"\.github/instructions/(.+?)(?:[-_.]instructions?)?{_TEXT}",
        ".github/instructions/{}.instructions.md",
    ),
    _WrongName("Cursor", rf"\.cursor/rules/(.+){_TEXT}", ".cursor/rules/{}.mdc"),
    _WrongName("Cursor", r"\.cursor(?:/|/rule/|rules/|-rules/)([^/]+)\.mdc", ".cursor/rules/{}.mdc", True),
    _WrongName("Claude Code", rf"\.claude/rules?/(.+){_TEXT}", ".claude/rules/{}.md"),
    _WrongName("Claude Code", r"\.claude/CLAUDE\.local\.md()", "CLAUDE.local.md", True),
)


@memoized
def root_setup(repo: Repo) -> Setup:
    return Setup(repo.tree, instruction_files(repo.tree))


def require_instructions(repo: Repo) -> Setup:
    setup = root_setup(repo)
    if not setup.files:
        raise NotApplicable("there is no agent instruction file")
    return setup


@check(
    "context.local",
    level="drift",
    reads=Names(may_instruct),
    bad={"CLAUDE.local.md": "My test server is on port 8081.\n"},
    good={"CLAUDE.local.md": None, ".gitignore": "CLAUDE.local.md\n"},
)
def committed_local(repo: Repo) -> Iterator[Finding]:
    """A CLAUDE.local.md is committed.

    It holds one person's instructions. Committed, it loads for everyone, and nobody can keep their own.

    Applies: The repository has an agent instruction file.
    """
    require_instructions(repo)
    for path in repo.tree.named("CLAUDE.local.md"):
        if repo.tree.entries[path].object_id and in_force(repo, path):
            yield found(
                "context.local",
                Place(path),
                "",
                "this file is for one person's instructions, and git tracks it",
                remedy="untrack it with `git rm --cached` and list it in .gitignore; move shared rules to CLAUDE.md",
            )


@check(
    "context.symlink",
    level="defect",
    reads=Files(may_instruct, *_LINKED_FOLDERS),
    bad={"AGENTS.md": "Indent with tabs.\n", "CLAUDE.md": "AGENTS.md\n"},
    good={"CLAUDE.md": "@AGENTS.md\n"},
)
def flattened_links(repo: Repo) -> Iterator[Finding]:
    """A symlink became a one-line file.

    A copy made without symlink support turns a link into a file that holds its target. The agent then loads that path
    as its whole instructions.

    Applies: The repository has an agent instruction file.
    """
    folders = [path for path in _LINKED_FOLDERS if repo.tree.is_file(path)]
    files = (root_setup(repo) if folders else require_instructions(repo)).files
    for path in [file.path for file in files] + folders:
        if in_force(repo, path) and not repo.change.spares(path):
            try:
                yield from _flattened(repo, path)
            except Unreadable as error:
                yield unreadable("context.symlink", error)


def _flattened(repo: Repo, path: str) -> Iterator[Finding]:
    document = repo.tree.document(path)
    target = document.text.strip()
    if not target or "\n" in target or len(target) > MAX_TARGET_LENGTH:
        return
    name = posixpath.join(posixpath.dirname(path), target.replace("\\", "/"))
    real = repo.tree.resolve(name) if path in _LINKED_FOLDERS else repo.tree.real_file(name)
    if real in (None, path):
        return
    role = role_of(path)
    expands_imports = role is not None and role.kind in ("claude", "gemini")
    can_import = expands_imports and target.endswith(".md") and " " not in target
    line = "@" + target.replace("\\", "/")
    start = document.text.index(target)
    yield found(
        "context.symlink",
        document.place(start),
        target,
        f"this file holds only the path {target}, so agents load that text and not {real}",
        evidence="a symlink looks like this after a copy without symlink support",
        remedy=f"change it to {line}, or restore the symlink" if can_import else "restore the symlink",
        edits=document.replacing(start, start + len(target), line, "Import the file.") if can_import else (),
    )


@check(
    "context.unloadable",
    level="drift",
    reads=Files(may_instruct, ".claude/", ".cursor*/", f"/{_EDITOR_SETTINGS}", "/.github/", "!/.github/workflows/")
    + Files(".agents/skills/", ".codex/", ".gemini/"),
    fix="safe",
    bad={".agents/skills/ship/SKILL.md": "---\nname: ship\ndescription: Two steps: tag and build.\n---\n"},
    good={".agents/skills/ship/SKILL.md": "---\nname: ship\ndescription: 'Two steps: tag and build.'\n---\n"},
)
def unloadable(repo: Repo) -> Iterator[Finding]:
    """A rule, skill or subagent can never load.

    Agents pass over a rule with the wrong name, folder or scope, and a skill or subagent whose frontmatter they cannot
    use. Most say nothing.

    Applies: The repository has rule files for Claude Code, Cursor or Copilot, or skills or subagents.
    """
    files = root_setup(repo).files
    rules = {file.path: role.kind for file in files for role in file.roles if role.kind in SCOPE_KEYS}
    loaded = {file.path for file in files}
    others = (path for path in repo.tree.files if path not in loaded and not repo.change.spares(path))
    strays = {path: wrong for path in others if (wrong := _wrong_name(path))}
    # A skill or a subagent is offered from an agent's own folder, whose name starts with a dot.
    is_far = repo.change.only_new and not (repo.change.sweeping or any("/." in f"/{n}" for n in repo.change.names))
    skills = {} if is_far else skills_and_subagents(repo)
    if not (rules or strays or skills):
        raise NotApplicable("there is no rule file, skill or subagent")
    guesses: dict[tuple[str, str], list[Finding]] = {}
    # These read nothing until the loop asks them.
    judged = [(path, _unscoped(repo, path, kind)) for path, kind in rules.items() if in_force(repo, path)]
    judged += [(path, _misplaced(repo, path, *wrong)) for path, wrong in strays.items() if in_force(repo, path)]
    judged += [(path, dropped(repo, path, loaders)) for path, loaders in skills.items()]
    rewired = skills if is_rewired(repo) else ()
    for path, faults in judged:
        if repo.change.spares(path) and path not in rewired:
            continue
        try:
            for finding in faults:
                if finding.blocking:  # each answers for itself, so that a commit that adds one more is stopped
                    yield finding
                else:
                    folder = posixpath.dirname(path.removesuffix("/SKILL.md"))
                    guesses.setdefault((folder, finding.message), []).append(finding)
        except Unreadable as error:
            yield unreadable("context.unloadable", error)
    yield from map(as_one, guesses.values())


def _wrong_name(path: str) -> tuple[_WrongName, str] | None:
    """The mistake that this path looks like, and the path that would load."""
    if not any(map(path.__contains__, _HINTS)):
        return None
    for wrong in _WRONG_NAMES:
        match = re.search(rf"(?:^|(?<=/)){wrong.pattern}\Z", path)
        # Copilot has its folder at the root only.
        if match and not (match.start() and wrong.agent == "Copilot"):
            is_rule = posixpath.basename(match[1]).lower() not in _NOT_RULES
            return (wrong, path[: match.start()] + wrong.right.format(match[1])) if is_rule else None
    return None


def _misplaced(repo: Repo, path: str, wrong: _WrongName, right: str) -> Iterator[Finding]:
    if repo.tree.is_file(right) or posixpath.basename(path) in _instruction_text(repo):
        return  # the source of a rule, or a document that a rule points to
    document = repo.tree.document(path)
    if not document.text.strip() or (wrong.agent == "Copilot" and _is_set_up_in_editor(repo, path)):
        return
    key = next((key for key in _RULE_KEYS if frontmatter_field(document, key)), None)
    yield found(
        "context.unloadable",
        Place(path),
        "",
        f"{wrong.agent} does not load a file with this name and folder",
        evidence=(f"its frontmatter has `{key}`, and " if key else "") + "no instruction file names it",
        remedy=f"rename it to {right}",
        confidence="high" if wrong.certain or key else "medium",
    )


def _is_set_up_in_editor(repo: Repo, path: str) -> bool:
    """VS Code's settings can give Copilot more folders, or single files."""
    settings = repo.tree.document(_EDITOR_SETTINGS).text if repo.tree.is_file(_EDITOR_SETTINGS) else ""
    folder = re.escape(posixpath.dirname(path) or ".")
    added = re.search(rf'instructionsFilesLocations"[^}}]*"(?:\./)?{folder}/?"\s*:\s*true', settings)
    return path in settings or (added is not None and path.endswith(".instructions.md"))


@memoized
def _instruction_text(repo: Repo) -> str:
    texts = []
    for file in root_setup(repo).files:
        try:
            texts.append(repo.tree.document(file.path).text)
        except Unreadable:
            continue  # `context.symlink` reports it
    return "\n".join(texts)


def _unscoped(repo: Repo, path: str, kind: Kind) -> Iterator[Finding]:
    document = repo.tree.document(path)
    key = SCOPE_KEYS[kind]
    is_always_applied = kind == "cursor-rule" and mode_of(document, kind).when == "always"
    for word in field_words(document, key):
        pattern = re.sub(r"\\.", "", word.text)
        if pattern.rfind("[") > pattern.rfind("]") and not is_always_applied:
            yield found(
                "context.unloadable",
                document.place(word.start),
                word.text,
                f"{word.text} has a [ that is never closed, so it matches no file",
                remedy="close the bracket, or put a backslash before it",
                confidence="high" if kind == "claude-rule" else "medium",  # the only one that documents it
            )
    if kind == "claude-rule" or mode_of(document, kind).note != BY_HAND:
        return
    foreign = next((other for other in SCOPE_KEYS.values() if field_words(document, other)), None)
    if not foreign and posixpath.basename(path) in _instruction_text(repo).replace(document.text, ""):
        return  # another file sends the agent here
    if foreign or kind == "copilot-scoped" or not frontmatter_end(document.text):  # Cursor has a manual mode
        yield found(
            "context.unloadable",
            Place(document.path),
            key,
            f"{_AGENTS[kind]} never applies this rule by itself, because it has no `{key}` and no description",
            evidence=f"`{foreign}` is another agent's key" if foreign else "",
            remedy=f"rename `{foreign}` to `{key}`" if foreign else f"add frontmatter with `{key}` or `description`",
            confidence="high" if foreign else "medium",
        )
