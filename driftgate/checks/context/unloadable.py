"""Rule files that no agent will pick up: by their name, their folder or their frontmatter."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import Kind
from driftgate.agents.loading import BY_HAND, field_words, mode_of
from driftgate.agents.scopes import SCOPE_KEYS, frontmatter_field
from driftgate.checks.context.survey import confidence, root_setup, untouched
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, INSTRUCTIONS

CHECK = "context.unloadable"


class Slip(NamedTuple):
    agent: str
    pattern: str  # of a whole path from the governed folder; the group is the rule's name
    right: str
    certain: bool = False  # the name alone shows that it is meant to load


_TEXT = r"\.(?i:mdc?|mdx|markdown|txt)"
_SLIPS = (
    Slip(
        "Copilot",
        r"\.github/(?:instructions/)?(?i:copilot[-_.]instructions?\.md)()",
        ".github/copilot-instructions.md",
        True,
    ),
    Slip("Copilot", r"copilot[-_]instructions\.md()", ".github/copilot-instructions.md"),
    Slip("Copilot", r"\.github/(?:instruction/)?([^/]+)\.instructions\.md", ".github/instructions/{}.instructions.md"),
    Slip(
        "Copilot",
        rf"\.github/instructions/(.+?)(?:[-_.]instructions?)?{_TEXT}",
        ".github/instructions/{}.instructions.md",
    ),
    Slip("Cursor", rf"\.cursor/rules/(.+){_TEXT}", ".cursor/rules/{}.mdc"),
    Slip("Cursor", r"\.cursor(?:/|/rule/|rules/|-rules/)([^/]+)\.mdc", ".cursor/rules/{}.mdc", True),
    Slip("Claude Code", rf"\.claude/rules?/(.+){_TEXT}", ".claude/rules/{}.md"),
    Slip("Claude Code", r"\.claude/CLAUDE\.local\.md()", "CLAUDE.local.md", True),
)
_HINTS = (".claude/rule", ".claude/CLAUDE.local", ".cursor", ".github/", "copilot")
_NOT_RULES = ("readme", "license", "changelog", "index", "rule")  # some Cursor releases read NAME/RULE.md
_RULE_KEYS = ("paths", "globs", "applyTo", "alwaysApply")
_AGENTS: dict[Kind, str] = {"cursor-rule": "Cursor", "copilot-scoped": "Copilot"}


@check(
    "context.unloadable",
    level="drift",
    reads=INSTRUCTIONS + IMPORTS,
    bad={"TODO": ".github/instructions/python.md"},
    good={"TODO": ".github/instructions/python.instructions.md"},
)
def unloadable(repo: Repo) -> Iterator[Finding]:
    """A rule file can never load.

    Agents pass over a rule with the wrong name, folder or scope, and say nothing.

    Applies: The repository has rule files for Claude Code, Cursor or Copilot.
    """
    files = root_setup(repo).files
    rules = {file.path: role.kind for file in files for role in file.roles if role.kind in SCOPE_KEYS}
    loaded = {file.path for file in files}
    strays = {path: slip for path in repo.tree.files if path not in loaded and (slip := _slip(path))}
    if not (rules or strays):
        raise NotApplicable("there is no rule file")
    for path in [*rules, *strays]:
        if not repo.owns(path) or untouched(repo, path):
            continue
        try:
            if path in strays:
                yield from _misplaced(repo, path, *strays[path])
            else:
                yield from _unscoped(repo.tree.document(path), rules[path])
        except Unreadable as error:
            yield unreadable(CHECK, error)


def _slip(path: str) -> tuple[Slip, str] | None:
    """The mistake that this path looks like, and the path that would load."""
    if not any(map(path.__contains__, _HINTS)):
        return None
    for slip in _SLIPS:
        match = re.search(rf"(?:^|(?<=/)){slip.pattern}\Z", path)
        # Copilot has its folder at the root only.
        if match and not (match.start() and slip.agent == "Copilot"):
            is_rule = posixpath.basename(match[1]).lower() not in _NOT_RULES
            return (slip, path[: match.start()] + slip.right.format(match[1])) if is_rule else None
    return None


def _misplaced(repo: Repo, path: str, slip: Slip, right: str) -> Iterator[Finding]:
    if repo.tree.is_file(right) or posixpath.basename(path) in _instruction_text(repo):
        return  # the source of a rule, or a document that a rule points to
    document = repo.tree.document(path)
    key = next((key for key in _RULE_KEYS if frontmatter_field(document, key)), None)
    yield found(
        CHECK,
        Place(path),
        "",
        f"{slip.agent} does not load a file with this name and folder",
        evidence=(f"its frontmatter has `{key}`, and " if key else "") + "no instruction file names it",
        remedy=f"rename it to {right}",
        confidence=confidence(path, slip.certain or key is not None),
    )


@memoized
def _instruction_text(repo: Repo) -> str:
    texts = []
    for file in root_setup(repo).files:
        try:
            texts.append(repo.tree.document(file.path).text)
        except Unreadable:
            continue  # `context.symlink` reports it
    return "\n".join(texts)


def _unscoped(document: Document, kind: Kind) -> Iterator[Finding]:
    key = SCOPE_KEYS[kind]
    for word in field_words(document, key):
        pattern = re.sub(r"\\.", "", word.text)
        if pattern.rfind("[") > pattern.rfind("]") and not (kind == "cursor-rule" and _always(document)):
            yield found(
                CHECK,
                document.place(word.start),
                word.text,
                f"{word.text} has a [ that is never closed, so it matches no file",
                remedy="close the bracket, or put a backslash before it",
                confidence=confidence(document.path, kind == "claude-rule"),  # the only one that documents it
            )
    if kind == "claude-rule" or mode_of(document, kind).note != BY_HAND:
        return
    foreign = next((other for other in SCOPE_KEYS.values() if field_words(document, other)), None)
    if foreign or kind == "copilot-scoped" or not frontmatter_end(document.text):  # Cursor has a manual mode
        yield found(
            CHECK,
            Place(document.path),
            key,
            f"{_AGENTS[kind]} never applies this rule by itself, because it has no `{key}` and no description",
            evidence=f"`{foreign}` is another agent's key" if foreign else "",
            remedy=f"rename `{foreign}` to `{key}`" if foreign else f"add frontmatter with `{key}` or `description`",
            confidence=confidence(document.path, foreign is not None),
        )


def _always(document: Document) -> bool:
    return mode_of(document, "cursor-rule").when == "always"
