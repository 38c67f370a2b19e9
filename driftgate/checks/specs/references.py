"""`specs.reference`: relations that lead nowhere, or in a circle."""

import posixpath
from collections.abc import Iterator

from driftgate.checks.specs import ANY_NAME, SPECS
from driftgate.checks.specs.project import UPWARD, Project, Relation, Spec, candidates, project_of, resolve
from driftgate.core.check import check
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.wording import listing
from driftgate.formats.globs import compile_glob
from driftgate.inputs import Repo

_CHECK = "specs.reference"
CYCLE = "is part of a cycle"
_INSTALLED = ".livespec/"  # the framework's own files, which a project need not commit
_MAX_STEPS_SHOWN = 6
_EXAMPLE = "---\ncriticality: CRITICAL\nsatisfies: {}\n---\n"


@check(
    "specs.reference",
    level="drift",
    reads=SPECS + ANY_NAME,
    bad={
        "specs/features/billing.spec.md": _EXAMPLE.format("specs/requirements/outcomes.spec.md"),
        "specs/foundation/outcomes.spec.md": "# Outcomes\n",
    },
    good={"specs/features/billing.spec.md": _EXAMPLE.format("specs/foundation/outcomes.spec.md")},
)
def references(repo: Repo) -> Iterator[Finding]:
    """A spec's relation leads nowhere, or in a circle.

    Relations are how a reader gets from a behavior to the reason for it.

    Applies: A LiveSpec project: one whose `specs/**/*.spec.md` have `criticality` or `failure_mode`.
    """
    project = project_of(repo)
    yield from (unreadable(_CHECK, error) for error in project.unreadable)
    for spec in project.specs.values():
        for relation in spec.relations:
            if not _exists(repo, spec, relation.target):
                yield _broken(repo, spec, relation)
    yield from _cycles(repo, project)


def _exists(repo: Repo, spec: Spec, target: str) -> bool:
    # Words may follow a path without parentheses around them.
    if any(resolve(repo.tree, spec, written) is not None for written in (target, target.split()[0].rstrip(",;:"))):
        return True
    patterns = [compile_glob(posixpath.normpath(path)) for path in candidates(spec, target) if "*" in path]
    return any(pattern.fullmatch(path) for pattern in patterns for path in (*repo.tree.entries, *repo.tree.folders))


def _broken(repo: Repo, spec: Spec, relation: Relation) -> Finding:
    key, target, line = relation
    place = Place(spec.path, line)
    from_root, from_spec, _ = candidates(spec, target)
    written = from_spec if target.startswith("../") else from_root
    real = repo.tree.follow(written) or ""
    if repo.tree.opaque(written) or (real.startswith(_INSTALLED) and not repo.tree.is_folder(_INSTALLED)):
        message = f"`{key}` names {target}, which lies outside this repository's own files"
        return found(_CHECK, place, target, message, remedy="check it where that file is installed", level="unverified")
    message = f"`{key}` names {target}, which does not exist"
    remedy = "correct the path, or remove the relation"
    namesakes = repo.tree.named(posixpath.basename(target))
    others = [path for path in namesakes[:3] if path != spec.path]
    if repo.gitignore.ignores(real):
        message = f"`{key}` names {target}, which git ignores, so no clone has it"
        remedy = "commit the file, or remove the relation"
    elif len(others) == 1:
        remedy = f"change it to {others[0]} if that is the file, or remove the relation"
    return found(_CHECK, place, target, message, remedy=remedy, confidence="medium" if " " in target else "high")


def _cycles(repo: Repo, project: Project) -> Iterator[Finding]:
    """Upward keys only, since `supports` points back down. The walk is iterative, so a long chain is no trouble."""

    def parents(path: str) -> Iterator[tuple[str, Relation]]:
        spec = project.specs[path]
        for relation in spec.relations:
            parent = resolve(repo.tree, spec, relation.target) if relation.key in UPWARD else None
            # A constitution may govern itself along with the rest.
            if parent is not None and parent in project.specs and (parent, relation.key) != (path, "governed-by"):
                yield parent, relation

    seen: set[str] = set()
    for start in (path for path in project.specs if path not in seen):
        seen.add(start)
        trail, depths, pending = [start], {start: 0}, [parents(start)]
        while pending:
            step = next(pending[-1], None)
            if step is None:
                pending.pop()
                del depths[trail.pop()]
            elif step[0] in depths:
                first = depths[step[0]]
                yield _cycle(trail[-1], step[1], trail[first : first + _MAX_STEPS_SHOWN], len(trail) - first)
            elif step[0] not in seen:
                seen.add(step[0])
                depths[step[0]] = len(trail)
                trail.append(step[0])
                pending.append(parents(step[0]))


def _cycle(path: str, relation: Relation, steps: list[str], length: int) -> Finding:
    message = f"`{relation.key}` {CYCLE} of {length}: {listing(steps, _MAX_STEPS_SHOWN)}"
    remedy = "remove one of the upward relations, or write it as `supports`"
    return found(_CHECK, Place(path, relation.line), relation.target, message, remedy=remedy)
