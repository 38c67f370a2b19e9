"""`specs.context` and `specs.generated`: generated context against its sources, by git's history.

The project's Generated File Map says which files each source feeds, and so how much a change leaves stale.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from driftgate.checks.specs import SPECS, has_specs
from driftgate.checks.specs.project import SHORTEST_SPEC, SUFFIX, project_of, require_proof
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.formats.globs import matches
from driftgate.inputs import Repo
from driftgate.repo.history import FileChange
from driftgate.repo.tree import Tree, blob_id, commit_tree

_AGENTS = "AGENTS.md"
_STAMPED = ".livespec-version"  # the footer repeats it
_WATCHED = (_AGENTS, "ctxt", "PURPOSE.md", "specs/workspace", _STAMPED)
_MARK = regex(r"\*\*Generated file\*\*|DO NOT EDIT|^(?:generated|generator|generated_from):", re.MULTILINE)
_MAX_MARK_LINE = 15
_READS = SPECS + Files(*(f"/{path}" for path in _WATCHED), given=has_specs)

ARCHITECTURE = "specs/workspace/context-architecture.spec.md"
_CAPTION = "generated file map"
_SOURCE = regex(r"(?<![\w./-])[\w./-]+\.md")
_TARGET = regex(r"\b(?:AGENTS\.md|ctxt/[\w*./-]{0,200}\.md)")
_MAX_TARGETS = 4  # more than this is no longer a narrow patch


class Scope(NamedTuple):
    kind: Literal["MINOR", "FULL"]
    reason: str
    targets: tuple[str, ...] = ()


class ContextState(NamedTuple):
    generation: FileChange | None  # the last commit of AGENTS.md; None where the change in hand rewrites it
    changed: dict[str, str]  # each source since then: "added", "removed" or "changed"
    scope: Scope

    @property
    def stale(self) -> bool:
        return self.scope.kind == "FULL" or bool(self.scope.targets)


class _MapRow(NamedTuple):
    targets: str
    structural: str


@check(
    "specs.context",
    level="drift",
    reads=_READS,
    needs=("history",),
    bad={
        "earlier:specs/workspace/patterns.spec.md": SHORTEST_SPEC,
        "specs/workspace/patterns.spec.md": SHORTEST_SPEC + "- [!] Money is in cents\n",
        "AGENTS.md": "**Generated file**\n",
    },
    good={"earlier:AGENTS.md": "**Generated file**\n", "AGENTS.md": "**Generated file**\n\n- Money is in cents\n"},
)
def stale_context(repo: Repo) -> Iterator[Finding]:
    """Generated context is older than its sources.

    Agents read the generated AGENTS.md, so a change to a spec does not reach them until that file is regenerated.

    Applies: A LiveSpec project whose AGENTS.md is marked as generated. It never blocks.
    """
    agents = _generated_files(repo)[0]
    if repo.change.only_new:
        raise NotApplicable("regenerating needs an agent, so it never holds up a commit")
    state = context_state(repo)
    if state.stale and state.generation:
        message = f"{listing(list(state.changed))} changed after it was generated in {state.generation.commit[:7]}"
        remedy = "have an agent regenerate it; `driftgate specs context` prints the scope"
        evidence = f"{state.scope.kind}: {state.scope.reason}"
        yield found("specs.context", Place(agents), "", message, remedy=remedy, evidence=evidence, confidence="medium")


@check(
    "specs.generated",
    level="drift",
    reads=_READS,
    needs=("history",),
    bad={
        "earlier:AGENTS.md": "**Generated file**\n",
        "AGENTS.md": "**Generated file**\n\n- Money is in cents\n",
        "specs/workspace/patterns.spec.md": SHORTEST_SPEC,
    },
    good={
        "earlier:specs/workspace/patterns.spec.md": SHORTEST_SPEC,
        "specs/workspace/patterns.spec.md": SHORTEST_SPEC + "- [!] Money is in cents\n",
    },
)
def edited_alone(repo: Repo) -> Iterator[Finding]:
    """A generated file changed without its sources.

    The next regeneration erases a hand edit.

    Applies: A LiveSpec project whose AGENTS.md is marked as generated. It never blocks.
    """
    files = _generated_files(repo)
    if repo.change.only_new:
        raise NotApplicable("a hand edit cannot be proven, so it never holds up a commit")
    commits: dict[str, set[str]] = {"": set(_uncommitted(repo))}  # newest first
    for change in _log(repo):
        commits.setdefault(change.commit, set()).add(change.path)
    # A generated file holds no hash, so this is a guess: no source changed between the file's last two changes.
    unexplained: dict[str, str] = {}
    pending = set(files)
    for commit, paths in commits.items():
        for path in sorted(paths & unexplained.keys()):
            who = f"commit {later[:7]}" if (later := unexplained.pop(path)) else "uncommitted work"
            message = f"{who} changed this generated file, though no source had changed since {commit[:7]}"
            remedy = "if it was edited by hand, put the change in specs/workspace/ and regenerate"
            yield found("specs.generated", Place(path), "", message, remedy=remedy, confidence="medium")
        unexplained.update(dict.fromkeys(paths & pending, commit))
        pending -= paths
        if _STAMPED in paths or any(map(_is_source, paths)):
            unexplained.clear()


@memoized
def context_state(repo: Repo) -> ContextState:
    agents = _generated_files(repo)[0]
    if agents in _uncommitted(repo):
        return ContextState(None, {}, _scope_of_changes(repo.tree, {}))
    generation = next((change for change in _log(repo) if change.path == agents), None)
    if generation is None:
        raise Unavailable(f"no ordinary commit wrote {agents}", "regenerate it and commit the result")
    differences = _differences(commit_tree(repo.history.git, generation.commit), repo.tree, agents)
    changed = {path: how for path, how in differences.items() if _is_source(path)}
    return ContextState(generation, changed, _scope_of_changes(repo.tree, changed))


def _generated_files(repo: Repo) -> list[str]:
    """Real paths: AGENTS.md first, which may be a link."""
    project_of(repo)
    agents = repo.tree.real_file(_AGENTS)
    if agents is None:
        raise NotApplicable("there is no AGENTS.md")
    if not _MARK.search("\n".join(repo.tree.document(agents).lines[:_MAX_MARK_LINE])):
        raise NotApplicable("AGENTS.md is not marked as generated")
    require_proof(repo)
    return [agents, *(path for path, _ in repo.tree.files_under("ctxt") if path.endswith(".md"))]


def _is_source(path: str) -> bool:
    in_workspace = path.startswith("specs/workspace/") and path.endswith(SUFFIX) and "sync-conflict" not in path
    return in_workspace or path == "PURPOSE.md"


@memoized
def _log(repo: Repo) -> list[FileChange]:
    return repo.history.changes((*_WATCHED, _generated_files(repo)[0]), "--topo-order")


@memoized
def _uncommitted(repo: Repo) -> dict[str, str]:
    history = repo.history
    if repo.tree.commit == history.commit:
        return {}
    return _differences(commit_tree(history.git, history.commit), repo.tree, _generated_files(repo)[0])


def _differences(old: Tree, new: Tree, agents: str) -> dict[str, str]:
    def watched(tree: Tree) -> set[str]:
        inside = (path for name in _WATCHED for path, _ in tree.files_under(name))
        return {*inside, *(path for path in (*_WATCHED, agents) if tree.real_file(path) == path)}

    before, after = watched(old), watched(new)
    result = dict.fromkeys(after - before, "added") | dict.fromkeys(before - after, "removed")
    for path in before & after:
        was = old.entries[path].object_id
        if was != (new.entries[path].object_id if new.commit else blob_id(new.read(path), was)):
            result[path] = "changed"
    return dict(sorted(result.items()))


def _scope_of_changes(tree: Tree, changed: Mapping[str, str]) -> Scope:
    """`changed` says of each source whether it was "added", "removed" or "changed"."""
    rows = _source_map(tree.document(ARCHITECTURE)) if tree.is_file(ARCHITECTURE) else {}
    scopes = [_scope_of_change(tree, path, how, rows) for path, how in changed.items()]
    if full := next((scope for scope in scopes if scope.kind == "FULL"), None):
        return full
    targets = tuple(sorted({target for scope in scopes for target in scope.targets}))
    if len(targets) > _MAX_TARGETS:
        return Scope("FULL", f"the changes reach {len(targets)} generated files")
    reason = "the map marks no changed source as structural" if targets else "no changed source has a generated target"
    return Scope("MINOR", reason, targets)


def _scope_of_change(tree: Tree, path: str, how: str, rows: dict[str, _MapRow]) -> Scope:
    row = rows.get(posixpath.basename(path))
    if how != "changed":
        return Scope("FULL", f"{path} was {how}")
    if row is None:
        return Scope("FULL", f"{path} changed, and {'the map does not list it' if rows else 'there is no map'}")
    if row.structural.startswith("N/A"):
        return Scope("MINOR", "")
    if row.structural.startswith(("Yes", "Always")):
        return Scope("FULL", f"{path} changed, and the map marks it structural")
    if row.structural != "No":
        return Scope("FULL", f"{path} changed, and the map's condition cannot be decided: {row.structural}")
    targets = []
    for target in _TARGET.findall(row.targets):
        targets += (
            [file for file, _ in tree.files_under("ctxt") if matches(target, file)] if "*" in target else [target]
        )
    if not targets:
        return Scope("FULL", f"{path} changed, and the map names no file for it")
    return Scope("MINOR", "", tuple(targets))


@memoized
def _source_map(document: Document) -> dict[str, _MapRow]:
    """By the source's base name. Read by line, since the table may be indented too far to be one in Markdown."""
    rows: dict[str, _MapRow] = {}
    captioned = False
    for line in map(str.strip, document.lines):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:]] if line.startswith("|") else []
        if not cells and rows:
            break
        if not cells and line:
            captioned = _CAPTION in line.lower() or (captioned and not line.startswith("#"))
        elif captioned and len(cells) >= 3:
            for source in _SOURCE.findall(cells[0].partition(" (")[0]):
                rows[posixpath.basename(source)] = _MapRow(cells[1], cells[2].strip("*_` "))
    return rows
