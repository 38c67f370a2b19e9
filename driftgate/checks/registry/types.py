"""The entry's types against the tree. Detection only proposes: the registry decides which checks run.

A type's `detect` markers are globs, file names, and strings in workflows and project files.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.checks.registry.entry import example_entry, in_entry, registered
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Decision, Finding, Place, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.formats.globs import compile_glob, expand_braces, matches
from driftgate.hub.manifests import HubError
from driftgate.hub.registry import REGISTRY
from driftgate.hub.standard import applicable_entries
from driftgate.hub.types import ProjectType, project_types
from driftgate.inputs import Repo
from driftgate.project.automation import fold, own_automation
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.authored import is_test_data
from driftgate.repo.tree import SUBMODULE

# A command such as `cargo publish` has none of these words.
_PROSE_WORDS = frozenset(["a", "an", "the", "this", "is", "has", "no", "only", "with", "repo", "repository", "project"])
_PROJECT_FILE = regex(r"(?:\.(?:cs|fs|vb)proj|pyproject\.toml|package\.json|Cargo\.toml|go\.mod|pom\.xml)$")

_PYTHON_PROJECT = {
    "hub:spec/project-types.yml": "types:\n  python: {detect: [pyproject.toml]}\n  docker: {detect: [Dockerfile]}\n",
    "pyproject.toml": "[project]\n",
}


class _MarkerMatch(NamedTuple):
    marker: str
    place: Place
    proposes: bool  # enough to propose the type; any match is enough to back a declared one


@check(
    "registry.type",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    bad={**example_entry("types: [python, docker]"), **_PYTHON_PROJECT},
    good=example_entry("types: [python]"),
)
def declared(repo: Repo) -> Iterator[Finding | Decision]:
    """A declared type is not in the tree.

    A type brings checks, shared files and secrets with it, so a wrong type makes the hub ask for things that the
    repository does not need.

    Applies: The entry has types that the hub gives `detect` markers for.
    """
    kinds = [kind for kind in _declared_types(repo) if kind.detect]
    if not kinds:
        raise NotApplicable("none of this repository's types has `detect` markers")
    unbacked = [kind for kind in kinds if not any(_matches_of(repo, kind))]
    in_prose = [kind.name for kind in unbacked if "prose" in map(_marker_kind, kind.detect)]
    if in_prose:
        yield Decision(f"The repository is {listing(in_prose)}, which the hub describes only in words", manual=True)
    unbacked = [kind for kind in unbacked if kind.name not in in_prose]
    if unbacked and (broken := own_automation(repo).broken):
        yield from (unreadable("registry.type", error) for error in broken)
        return
    for kind in unbacked:
        update = _types([name for name in repo.member.types if name != kind.name])
        profile = (
            f", and drop {kind.name} from `profiles`" if kind.name in repo.member.entry.get("profiles", {}) else ""
        )
        # A string can sit in a script or a called workflow, and a file in a submodule.
        only_paths = all(_marker_kind(marker) == "path" for marker in kind.detect)
        whole = all(entry.mode != SUBMODULE for entry in repo.tree.entries.values())
        yield found(
            "registry.type",
            Place(),
            kind.name,
            f"the registry declares the type {kind.name}, and nothing in the tree shows it",
            evidence=f"looked for {listing(kind.detect, 10)}",
            remedy=f"{in_entry(repo)}, set {update}{profile}",
            confidence="high" if only_paths and whole else "medium",
        )


@check(
    "registry.undeclared-type",
    level="note",
    reads=Files("*"),
    needs=("hub",),
    bad={**example_entry("types: [python]"), **_PYTHON_PROJECT, "Dockerfile": "FROM python:3.13\n"},
    good=example_entry("types: [python, docker]"),
)
def undeclared(repo: Repo) -> Iterator[Finding]:
    """The tree shows a type that the entry lacks.

    The type's checks do not run until it is declared. If you leave the type out on purpose, add a drift note that names
    it.

    Applies: The repository is classified, and the hub has project types.
    """
    member = registered(repo)
    if member.unclassified:
        raise NotApplicable("the repository awaits classification")
    if repo.membership.is_hub:
        raise NotApplicable("a hub holds files and workflows for its members' types")
    noted = set(re.findall(r"[\w+#-]+", " ".join(member.entry.get("driftNotes", ())).casefold()))
    for name, match in _detected(repo).items():
        if name not in member.types and name.casefold() not in noted:
            yield found(
                "registry.undeclared-type",
                Place(),
                name,
                f"the tree shows the type {name}, which the registry does not declare, so its checks did not run",
                evidence=_cited(match),
                remedy=f"{in_entry(repo)}, set {_types([*member.types, name])}, or add a drift note that names {name}",
                confidence="medium",
            )
    yield from (unreadable("registry.undeclared-type", error) for error in own_automation(repo).broken)


@check(
    "registry.classification",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    bad={**example_entry("status: backlog"), **_PYTHON_PROJECT},
    good=example_entry("status: cataloged", "types: [python]"),
)
def classification(repo: Repo) -> Iterator[Finding]:
    """The repository awaits classification.

    The finding proposes the types that the repository's files suggest. It never fails a run, and the types take effect
    only when you add them to the registry.

    Applies: The repository is unlisted, `backlog` or `classificationPending`.
    """
    member = registered(repo)
    if not member.unclassified:
        raise NotApplicable("the repository is classified")
    detected = _detected(repo)
    names = list(dict.fromkeys([*member.types, *detected]))
    if member.listed:
        pending = ", and remove `classificationPending`" if "classificationPending" in member.entry else ""
        remedy = f'{in_entry(repo)}, set `"status": "cataloged"` and {_types(names)}{pending}'
    else:
        entry = json.dumps({"name": member.name, "status": "cataloged", "types": names}, ensure_ascii=False)
        remedy = f"add `{entry}` to `repos` in the hub's {repo.hub.manifest_path(REGISTRY)}"
    evidence = [f"{name}: {_cited(match)}" for name, match in detected.items()]
    kinds = [kind for kind in project_types(repo.hub).values() if kind.name not in names]
    if in_prose := [kind.name for kind in kinds if "prose" in map(_marker_kind, kind.detect)]:
        evidence.append(f"to judge by hand: {listing(in_prose)}")
    yield found(
        "registry.classification",
        Place(),
        member.name,
        f"{member.name} is not classified, and its tree shows {listing(list(detected), 20) or 'none of the types'}",
        evidence="; ".join(evidence),
        remedy=remedy,
        confidence="medium",
    )
    yield from (unreadable("registry.classification", error) for error in own_automation(repo).broken)


@check(
    "registry.required-file",
    level="defect",
    reads=Files("*"),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={
        **example_entry("types: [python]"),
        "hub:spec/project-types.yml": "types:\n  python: {requiredFiles: [uv.lock]}\n",
        "uv.lock": None,
    },
    good={"uv.lock": "version = 1\n"},
)
def required_files(repo: Repo) -> Iterator[Finding]:
    """A file that a declared type requires is absent.

    Every repository of the type needs the file. One that `spec/files.json` lists too is left to `carried.missing`.

    Applies: One of the repository's types has `requiredFiles`.
    """
    required = {posixpath.normpath(path): kind.name for kind in _declared_types(repo) for path in kind.required_files}
    for entry in applicable_entries(repo.hub, repo.member):
        required.pop(entry["path"], None)
    if not required:
        raise NotApplicable("no type of this repository requires a file beyond the baseline")
    for path, name in required.items():
        if repo.tree.resolve(path) is not None or any(matches(path, file) for file in repo.tree.files):
            continue
        if repo.tree.opaque(path):
            message = f"{path}, which the type {name} requires, leads out of the repository or into a submodule"
            yield found("registry.required-file", Place(path), "", message, remedy="confirm it", level="unverified")
        else:
            message = f"{path} is absent, and the type {name} requires it"
            remedy = f"add the file or, {in_entry(repo)}, drop {name} from `types`"
            yield found("registry.required-file", Place(path), "", message, remedy=remedy)


def _declared_types(repo: Repo) -> list[ProjectType]:
    """A type that the hub lacks is the hub's fault, which `registry.manifests` reports."""
    return [kind for name, kind in project_types(repo.hub).items() if name in registered(repo).types]


def _detected(repo: Repo) -> dict[str, _MarkerMatch]:
    kinds = [kind for kind in project_types(repo.hub).values() if kind.detect]
    if not kinds:
        raise NotApplicable("the hub has no types with `detect` markers")
    first = {kind.name: next((match for match in _matches_of(repo, kind) if match.proposes), None) for kind in kinds}
    return {name: match for name, match in first.items() if match}


def _cited(match: _MarkerMatch) -> str:
    path, line, *_ = match.place
    return f"`{match.marker}` at {path}:{line}" if line else str(path)


def _types(names: list[str]) -> str:
    return f'`"types": {json.dumps(names, ensure_ascii=False)}`'


def _marker_kind(marker: str) -> Literal["path", "string", "prose"]:
    from identify.identify import tags_from_filename

    words = marker.casefold().split()
    if len(words) != 1:
        return "string" if words and _PROSE_WORDS.isdisjoint(words) else "prose"
    return "path" if re.search(r"[*?{]", marker) or tags_from_filename(marker) else "string"


def _matches_of(repo: Repo, kind: ProjectType) -> Iterator[_MarkerMatch]:
    for marker in filter(str.strip, kind.detect):
        for path in _paths(repo, marker):
            yield _MarkerMatch(marker, Place(path), repo.owns(path) and not is_test_data(path))
        is_path, wanted = _marker_kind(marker) == "path", fold(marker)
        for statement in own_automation(repo).statements:
            if wanted in statement.text:
                yield _MarkerMatch(marker, statement.place, not is_path or statement.key == "uses")
        for path, text in () if is_path else _project_files(repo).items():
            if marker in text:  # a dependency hints at a type, and does not make one
                yield _MarkerMatch(marker, Place(path), False)


def _paths(repo: Repo, marker: str) -> Iterator[str]:
    """A marker with no slash is a name, at any depth."""
    try:
        globs = expand_braces(marker.strip("/"))
    except ValueError as error:
        raise HubError(f"the hub's `detect` marker {marker}: {error}") from None
    for glob in globs:
        pattern = compile_glob(glob if "/" in glob else f"**/{glob}")
        yield from filter(pattern.fullmatch, _files_and_folders(repo))


@memoized
def _files_and_folders(repo: Repo) -> list[str]:
    """Shallowest first, because that makes the best evidence."""
    return sorted({*repo.tree.entries, *repo.tree.folders} - {""}, key=lambda path: (path.count("/"), path))


@memoized
def _project_files(repo: Repo) -> dict[str, str]:
    texts = {}
    for path in filter(repo.owns, filter(_PROJECT_FILE.search, repo.tree.files)):
        try:
            texts[path] = repo.tree.document(path).text
        except Unreadable:  # the absence of a string is never taken as proof
            continue
    return texts
