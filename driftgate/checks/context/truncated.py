"""Text that an agent drops without a word."""

import posixpath
import re
from collections.abc import Iterator

from driftgate.agents import claude, codex
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.session import Settings, Setup, strings
from driftgate.agents.walk import ImportGraph, claude_starts
from driftgate.checks.context.causes import as_one
from driftgate.checks.context.files import require_instructions, root_setup
from driftgate.core.check import Files, check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.inputs import Repo
from driftgate.project.in_force import in_force
from driftgate.project.reads import IMPORTS, may_instruct
from driftgate.repo.tree import Tree

_CHECK = "context.truncated"

# A cut's size goes by words, so that correcting a path makes it no worse. Only its rise or fall has a meaning.
_WORD_BYTES, _ROOMY = 8, 1 << 32

_NAME = regex(r"Codex(?<![\w-]Codex)\b")  # not a model's name, such as GPT-5-Codex
_PACKAGE = regex(r"\bopenai/codex")


@check(
    "context.truncated",
    level="drift",
    reads=Files(may_instruct, ".codex", "/.github/workflows/") + IMPORTS,  # a workflow may run Codex
    bad={
        ".codex/config.toml": "project_doc_max_bytes = 32\n",
        "AGENTS.md": "Indent with tabs.\nNever log a card number.\n",
    },
    good={".codex/config.toml": "project_doc_max_bytes = 64\n"},
)
def truncated(repo: Repo) -> Iterator[Finding]:
    """An agent silently drops part of its instructions.

    Codex reads 32 KiB in all, from the root down to its working directory, and cuts the rest mid-text. Claude Code
    skips a file over 4 MiB.

    Applies: The repository has an agent instruction file.
    """
    setup = root_setup(repo) if repo.tree.is_file(codex.CONFIG) else require_instructions(repo)
    yield from _cut_by_codex(repo, setup)
    yield from _skipped_by_claude(repo, setup)


def _cut_by_codex(repo: Repo, setup: Setup) -> Iterator[Finding]:
    """The first cut of each chain. Below the root, a cut needs someone to start Codex in that very folder."""
    reported, possible = set(), []
    # A hook shows only what blocks, and that takes a folder in which Codex is known to start.
    for folder in (f for f in _working_folders(repo) if not repo.change.only_new or _is_a_start(repo, f)):
        chain = codex.chain_of(setup._replace(folder=folder))
        yield from (unreadable(_CHECK, error) for error in chain.unreadable)
        cut = next((file for file in chain.files if file.cut_line), None)
        # A limit of 0 switches the files off on purpose.
        if not (cut and chain.limit and in_force(repo, cut.name)) or cut.path in reported:
            continue
        reported.add(cut.path)
        chain = chain._replace(files=chain.files[: chain.files.index(cut) + 1])
        if _is_a_start(repo, folder):
            yield _cut(repo.tree, chain, _sign_of_codex(repo), starts_there=True)
        elif sign := _sign_of_codex(repo):
            possible.append(_cut(repo.tree, chain, sign, starts_there=False))
    if possible:
        yield as_one(possible)


def _is_a_start(repo: Repo, folder: str) -> bool:
    return not folder or repo.tree.is_file(posixpath.join(folder, codex.CONFIG))


def _working_folders(repo: Repo) -> list[str]:
    configs = [path for path in repo.tree.named("config.toml") if ("/" + path).endswith("/" + codex.CONFIG)]
    fallbacks = Settings(repo.tree, configs).values("project_doc_fallback_filenames")
    file_names = [*codex.FILE_NAMES, *(name for value in fallbacks for name in strings(value))]
    return sorted({posixpath.dirname(name) for file_name in file_names for name in repo.tree.named(file_name)})


def _cut(tree: Tree, chain: codex.Chain, sign: str, starts_there: bool) -> Finding:
    last = chain.files[-1]
    sizes = " + ".join(f"{member.name} {member.size:,}" for member in chain.files)
    folder = posixpath.dirname(last.name)
    lost = f"stops reading at this line, and loses the last {last.size - last.room:,} bytes"
    return found(
        _CHECK,
        Place(last.path, last.cut_line),
        "",
        f"Codex{f', started in {folder}/,' if folder else ''} {lost if last.room else 'reads none of this file'}",
        evidence=f"it reads {chain.limit:,} bytes in all, of {sizes}; {sign or 'no sign that Codex is used here'}",
        remedy=f"move text to files that are read on demand, or raise `project_doc_max_bytes` in {codex.CONFIG}",
        confidence="high" if sign and starts_there and not chain.unreadable else "medium",
        size=_WORD_BYTES * sum(len(tree.read(file.path).split()) for file in chain.files) + _ROOMY - chain.limit,
    )


@memoized
def _sign_of_codex(repo: Repo) -> str:
    """AGENTS.md alone is none, since many agents read it."""
    tree = repo.tree
    for path in ".codex", *tree.named("AGENTS.override.md"):
        if tree.resolve(path):
            return f"{path} shows that Codex is used here"
    workflows = [path for path, _ in tree.files_under(".github/workflows")]
    if _holds(tree, "AGENTS.md", _NAME):
        return "AGENTS.md names Codex"
    return next((f"{path} runs Codex" for path in workflows if _holds(tree, path, _PACKAGE)), "")


def _holds(tree: Tree, path: str, sign: re.Pattern[str]) -> bool:
    try:
        return sign.search(tree.document(path).text) is not None
    except Unreadable:
        return False


def _skipped_by_claude(repo: Repo, setup: Setup) -> Iterator[Finding]:
    graph = ImportGraph(repo.tree, CLAUDE)
    starts = [name for names in claude_starts(setup.files).values() for name in names if in_force(repo, name)]
    skipped = _Oversized(repo.tree)
    for path in dict.fromkeys(step.path for step in graph.walk(starts, skipped) if step.outcome == "repeat"):
        if path in skipped:
            message = "Claude Code skips this file whole, because it is over 4 MiB"
            yield found(
                _CHECK, Place(path), "4 MiB", message, remedy="shorten it", size=len(repo.tree.read(path).split())
            )
    yield from (unreadable(_CHECK, error) for error in graph.unreadable.values())


class _Oversized:
    """Stops a walk at such a file, before it is parsed."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __contains__(self, path: object) -> bool:
        return claude.too_large(self._tree, str(path))
