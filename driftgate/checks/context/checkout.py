"""Instruction files that went into git in the wrong form."""

import posixpath
from collections.abc import Iterator

from driftgate.agents.files import role_of
from driftgate.checks.context.survey import confidence, root_setup, setup_of, untouched
from driftgate.core.check import check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, INSTRUCTIONS

_LINKED_FOLDERS = (".claude/rules", ".claude/skills", ".cursor/rules", ".github/instructions")
_MAX_TARGET_LENGTH = 1024


@check(
    "context.local",
    level="drift",
    reads=INSTRUCTIONS + IMPORTS,
    bad={"TODO": "git tracks CLAUDE.local.md"},
    good={"TODO": ".gitignore lists CLAUDE.local.md"},
)
def committed_local(repo: Repo) -> Iterator[Finding]:
    """A CLAUDE.local.md is committed.

    It holds one person's instructions. Committed, it loads for everyone, and nobody can keep their own.

    Applies: The repository has an agent instruction file.
    """
    setup_of(repo)
    for path in repo.tree.named("CLAUDE.local.md"):
        if repo.tree.entries[path].object_id and repo.owns(path):
            yield found(
                "context.local",
                Place(path),
                "",
                "this file is for one person's instructions, and git tracks it",
                remedy="untrack it with `git rm --cached` and list it in .gitignore; move shared rules to CLAUDE.md",
                confidence=confidence(path),
            )


@check(
    "context.symlink",
    level="defect",
    reads=INSTRUCTIONS + IMPORTS,
    bad={"TODO": "CLAUDE.md holds only: AGENTS.md"},
    good={"TODO": "CLAUDE.md holds: @AGENTS.md"},
)
def flattened_links(repo: Repo) -> Iterator[Finding]:
    """A symlink became a one-line file.

    A copy made without symlink support turns a link into a file that holds its target. The agent then loads that path
    as its whole instructions.

    Applies: The repository has an agent instruction file.
    """
    folders = [path for path in _LINKED_FOLDERS if repo.tree.is_file(path)]
    files = (root_setup(repo) if folders else setup_of(repo)).files
    for path in [file.path for file in files] + folders:
        if repo.owns(path) and not untouched(repo, path):
            try:
                yield from _flattened(repo, path)
            except Unreadable as error:
                yield unreadable("context.symlink", error)


def _flattened(repo: Repo, path: str) -> Iterator[Finding]:
    document = repo.tree.document(path)
    target = document.text.strip()
    if not target or "\n" in target or len(target) > _MAX_TARGET_LENGTH:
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
        remedy=f"write {line}, or restore the symlink" if can_import else "restore the symlink",
        confidence=confidence(path),
        edits=document.replacing(start, start + len(target), line, "Import the file.") if can_import else (),
    )
