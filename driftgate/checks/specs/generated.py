"""`specs.context` and `specs.generated`: generated context against its sources, by git's history."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.specs import has_specs
from driftgate.checks.specs.model import SUFFIX, project_of
from driftgate.checks.specs.source_map import Scope, classify
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.repo.history import FileChange
from driftgate.repo.tree import Tree, blob_id, commit_tree

AGENTS = "AGENTS.md"
_STAMPED = ".livespec-version"  # the footer repeats it
_WATCHED = (AGENTS, "ctxt", "PURPOSE.md", "specs/workspace", _STAMPED)
_MARK = regex(r"\*\*Generated file\*\*|DO NOT EDIT|^(?:generated|generator|generated_from):", re.MULTILINE)
_MARK_LINES = 15


class Freshness(NamedTuple):
    generation: FileChange | None  # the last commit of AGENTS.md; None where the change in hand rewrites it
    changed: dict[str, str]  # each source since then: "added", "removed" or "changed"
    scope: Scope

    @property
    def stale(self) -> bool:
        return self.scope.kind == "FULL" or bool(self.scope.targets)


def is_source(path: str) -> bool:
    in_workspace = path.startswith("specs/workspace/") and path.endswith(SUFFIX) and "sync-conflict" not in path
    return in_workspace or path == "PURPOSE.md"


def generated_files(repo: Repo) -> list[str]:
    """Real paths: AGENTS.md first, which may be a link."""
    project_of(repo)
    agents = repo.tree.real_file(AGENTS)
    if agents is None:
        raise NotApplicable("there is no AGENTS.md")
    if not _MARK.search("\n".join(repo.tree.document(agents).lines[:_MARK_LINES])):
        raise NotApplicable("AGENTS.md is not marked as generated")
    return [agents, *(path for path, _ in repo.tree.files_under("ctxt") if path.endswith(".md"))]


@memoized
def freshness(repo: Repo) -> Freshness:
    agents = generated_files(repo)[0]
    if agents in _uncommitted(repo):
        return Freshness(None, {}, classify(repo.tree, {}))
    generation = next((change for change in _log(repo) if change.path == agents), None)
    if generation is None:
        raise Unavailable(f"no ordinary commit wrote {agents}", "regenerate it and commit the result")
    differences = _differences(commit_tree(repo.history.git, generation.commit), repo.tree, agents)
    changed = {path: how for path, how in differences.items() if is_source(path)}
    return Freshness(generation, changed, classify(repo.tree, changed))


@check(
    "specs.context",
    level="drift",
    reads=Files("*", given=has_specs),
    needs=("history",),
    bad={"TODO": "A commit changes specs/workspace/patterns.spec.md."},
    good={"TODO": "That commit, or a later one, regenerates AGENTS.md."},
)
def stale_context(repo: Repo) -> Iterator[Finding]:
    """Generated context is older than its sources.

    Agents follow AGENTS.md, not the workspace specs that it was made from.

    Applies: A LiveSpec project whose AGENTS.md is marked as generated. It never blocks.
    """
    agents = generated_files(repo)[0]
    if repo.change.only_new:
        raise NotApplicable("regenerating needs an agent, so it never holds up a commit")
    state = freshness(repo)
    if state.stale and state.generation:
        message = f"{listing(list(state.changed))} changed after it was generated in {state.generation.commit[:7]}"
        remedy = "have an agent regenerate it; `driftgate specs context` prints the scope"
        evidence = f"{state.scope.kind}: {state.scope.reason}"
        yield found("specs.context", Place(agents), "", message, remedy=remedy, evidence=evidence, confidence="medium")


@check(
    "specs.generated",
    level="drift",
    reads=Files("*", given=has_specs),
    needs=("history",),
    bad={"TODO": "A commit adds a rule to AGENTS.md alone."},
    good={"TODO": "A commit adds the rule to specs/workspace/patterns.spec.md, and regenerates AGENTS.md."},
)
def edited_alone(repo: Repo) -> Iterator[Finding]:
    """A generated file changed without its sources.

    The next regeneration erases a hand edit.

    Applies: A LiveSpec project whose AGENTS.md is marked as generated. It never blocks.
    """
    # Files whose last change had no change of a source to follow. The marker holds no hash, so this is a guess.
    files = generated_files(repo)
    if repo.change.only_new:
        raise NotApplicable("a hand edit cannot be proven, so it never holds up a commit")
    commits: dict[str, set[str]] = {"": set(_uncommitted(repo))}  # newest first
    for change in _log(repo):
        commits.setdefault(change.commit, set()).add(change.path)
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
        if _STAMPED in paths or any(map(is_source, paths)):
            unexplained.clear()


@memoized
def _log(repo: Repo) -> list[FileChange]:
    return repo.history.changes((*_WATCHED, generated_files(repo)[0]), "--topo-order")


@memoized
def _uncommitted(repo: Repo) -> dict[str, str]:
    history = repo.history
    if repo.tree.commit == history.commit:
        return {}
    return _differences(commit_tree(history.git, history.commit), repo.tree, generated_files(repo)[0])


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
