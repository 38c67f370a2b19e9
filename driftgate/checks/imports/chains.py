"""Chains of imports that are too long, or that come back to where they began."""

from collections import deque
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from driftgate.agents.files import role_of
from driftgate.agents.loaders import Import
from driftgate.agents.walk import ImportGraph
from driftgate.checks.imports.sessions import SessionImports, is_prose, session_imports
from driftgate.core.check import check
from driftgate.core.errors import Unavailable
from driftgate.core.finding import Finding, Place, Related, found
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTING

_MAX_IMPORTS_IN_CYCLES = 500

_Edges = dict[str, dict[str, Import]]  # the first import of each file, by importer


@check(
    "imports.depth",
    level="defect",
    reads=IMPORTING,
    subject="path",
    bad={
        "CLAUDE.md": "@a.md\n",
        "a.md": "@b.md\n",
        "b.md": "@c.md\n",
        "c.md": "@d.md\n",
        "d.md": "@e.md\n",
        "e.md": "Indent with tabs.\n",
    },
    good={"CLAUDE.md": "@e.md\n@a.md\n"},
)
def depth(repo: Repo) -> Iterator[Finding]:
    """An @ import lies past the loader's hop limit.

    Claude Code follows 4 hops and Gemini CLI 5. A file that lies deeper is dropped.

    Applies: The repository has a file whose `@` imports Claude Code, Gemini CLI or Copilot CLI expands.
    """
    sessions = session_imports(repo)
    yield from sessions.unreadable_files("imports.depth")
    reported = set()
    for loader, step in sessions.too_deep:
        link = step.via
        if link is None or link.mention.incidental or (link.importer, step.path) in reported:
            continue
        reported.add((link.importer, step.path))
        yield found(
            "imports.depth",
            _place(repo, link),
            _written(repo, link),
            f"{step.path} is not loaded: it is {step.hops} hops deep, and {loader.name} stops at {loader.max_hops}",
            evidence=" -> ".join(step.chain),
            remedy=f"import it from {step.chain[0]}, or shorten the chain",
        )


@check(
    "imports.cycle",
    level="drift",
    reads=IMPORTING,
    subject="arbitrary",
    bad={"CLAUDE.md": "@docs/style.md\n", "docs/style.md": "These rules add to @../CLAUDE.md in all code.\n"},
    good={"docs/style.md": "These rules add to `CLAUDE.md` in all code.\n"},
)
def cycle(repo: Repo) -> Iterator[Finding]:
    """Files import each other in a cycle.

    Loaders stop at the repeat, so no text is lost. But each file of the cycle pulls in all the others, and their order
    and depth depend on which is opened first.

    Applies: The repository has a file whose `@` imports Claude Code, Gemini CLI or Copilot CLI expands.
    """
    sessions = session_imports(repo)
    yield from sessions.unreadable_files("imports.cycle")
    reported = set()
    for graph in sessions.graphs:
        edges = _within_cycles(_edges(repo, sessions, graph))
        for ring in _shortest_cycles(edges):
            if ring not in reported:
                reported.add(ring)
                yield _cycle_finding(repo, edges, ring)


def _cycle_finding(repo: Repo, edges: _Edges, ring: tuple[str, ...]) -> Finding:
    chain = (*ring, ring[0])
    *leading, closing = (edges[importer][imported] for importer, imported in pairwise(chain))
    return found(
        "imports.cycle",
        _place(repo, closing),
        _written(repo, closing),
        f"import cycle: {' -> '.join(chain)}",
        evidence="the loader skips the import that closes the cycle",
        remedy="remove one of these imports, or put it in backticks if it only points to the file",
        related=[Related(link.importer, _place(repo, link).line, f"imports {link.target.path}") for link in leading],
    )


def _edges(repo: Repo, sessions: SessionImports, graph: ImportGraph) -> _Edges:
    """Past the hop limit too: a long cycle is still one."""
    edges: _Edges = {}
    pending = [(importer.path, importer.imports) for importer in sessions.files if importer.loader is graph.loader]
    known = {path for path, _ in pending}
    while pending:
        path, imports = pending.pop()
        edges[path] = {}
        for link in imports:
            target = link.target
            if target.status == "file" and not link.mention.incidental and is_prose(target.path):
                edges[path].setdefault(target.path, link)
                if target.path not in known and repo.owns(target.path):
                    known.add(target.path)
                    pending.append((target.path, graph.imports(target.name)))
    return edges


def _within_cycles(edges: _Edges) -> _Edges:
    """What is left without the files that lead to no cycle, and those that no cycle leads to."""
    importers: dict[str, list[str]] = {}
    for importer, targets in edges.items():
        for target in targets:
            importers.setdefault(target, []).append(importer)
    kept = _blocked({path: list(targets) for path, targets in edges.items()}) & _blocked(importers)
    tangle = {path: {target: link for target, link in edges[path].items() if target in kept} for path in sorted(kept)}
    if sum(map(len, tangle.values())) > _MAX_IMPORTS_IN_CYCLES:
        raise Unavailable(
            f"more than {_MAX_IMPORTS_IN_CYCLES:,} imports form cycles, which is too many to list",
            "put the mentions that only point to a file in backticks",
        )
    return tangle


def _blocked(graph: Mapping[str, list[str]]) -> set[str]:
    """The nodes that a topological sort never reaches."""
    sorter = TopologicalSorter(graph)
    try:
        sorter.prepare()
    except CycleError:
        blocked = set(graph)
        while ready := sorter.get_ready():
            blocked.difference_update(ready)
            sorter.done(*ready)
        return blocked
    return set()


def _shortest_cycles(edges: _Edges) -> Iterator[tuple[str, ...]]:
    """The shortest cycle through each import. Listing every cycle would take exponential time."""
    for first in edges:
        came_from = {first: first}
        queue = deque([first])
        while queue:
            path = queue.popleft()
            if first in edges[path]:
                ring = [path]
                while ring[-1] != first:
                    ring.append(came_from[ring[-1]])
                yield _from_its_head(ring[::-1])
            for target in sorted(edges[path].keys() - came_from.keys()):
                came_from[target] = path
                queue.append(target)


def _from_its_head(ring: list[str]) -> tuple[str, ...]:
    """The names alone choose the head, so the finding is the same wherever the cycle is entered."""

    def rank(path: str) -> tuple[bool, bool, int, str]:
        role = role_of(path)
        return role is None, role is not None and role.kind != "claude", path.count("/"), path

    head = ring.index(min(ring, key=rank))
    return (*ring[head:], *ring[:head])


def _place(repo: Repo, link: Import) -> Place:
    return repo.tree.document(link.importer).place(link.mention.start - 1)


def _written(repo: Repo, link: Import) -> str:
    return repo.tree.document(link.importer).text[link.mention.start : link.mention.end]
