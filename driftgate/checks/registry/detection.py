"""Looks for a type's `detect` markers: globs, file names, and strings in workflows and project files."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized, regex
from driftgate.formats.globs import compile_glob, expand_braces
from driftgate.hub.manifests import HubError
from driftgate.hub.types import ProjectType
from driftgate.inputs import Repo
from driftgate.project.automation import fold, own_automation
from driftgate.repo.authored import is_test_data

# A command such as `cargo publish` has none of these words.
_PROSE_WORDS = frozenset(["a", "an", "the", "this", "is", "has", "no", "only", "with", "repo", "repository", "project"])
_PROJECT_FILE = regex(r"(?:\.(?:cs|fs|vb)proj|pyproject\.toml|package\.json|Cargo\.toml|go\.mod|pom\.xml)$")


class Sign(NamedTuple):
    marker: str
    place: Place
    telling: bool  # enough to propose the type; any sign is enough to back a declared one


def marker_kind(marker: str) -> Literal["path", "string", "prose"]:
    from identify.identify import tags_from_filename

    words = marker.casefold().split()
    if len(words) != 1:
        return "string" if words and _PROSE_WORDS.isdisjoint(words) else "prose"
    return "path" if re.search(r"[*?{]", marker) or tags_from_filename(marker) else "string"


def signs_of(repo: Repo, kind: ProjectType) -> Iterator[Sign]:
    for marker in filter(str.strip, kind.detect):
        for path in _paths(repo, marker):
            yield Sign(marker, Place(path), repo.owns(path) and not is_test_data(path))
        is_path, wanted = marker_kind(marker) == "path", fold(marker)
        for statement in own_automation(repo).statements:
            if wanted in statement.text:
                yield Sign(marker, statement.place, not is_path or statement.key == "uses")
        for path, text in () if is_path else _project_files(repo).items():
            if marker in text:  # a dependency hints at a type, and does not make one
                yield Sign(marker, Place(path), False)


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
