"""Gathers a repository's pins, and gives each to the project that it builds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from driftgate.checks.versions.toolchain.files import names_a_toolchain, pins_in
from driftgate.checks.versions.toolchain.languages import Language
from driftgate.checks.versions.toolchain.pins import Pin, home_of
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.ranges import Numbers
from driftgate.inputs import Repo
from driftgate.project.packages import in_scope, is_in_use
from driftgate.repo.authored import marked_generated
from driftgate.repo.tree import is_within


class Toolchain(NamedTuple):
    """One language in one project."""

    language: Language
    folder: str
    pins: list[Pin]
    # The ranges of each project that the pins may build. A folder that is no project itself has those below it.
    projects: list[list[Pin]]
    all_folders: Collection[str]  # of the language's projects, in the whole repository

    @property
    def has_members(self) -> bool:
        return any(is_within(other, self.folder) for other in self.all_folders if other != self.folder)

    def refusing(self, version: Numbers) -> Pin | None:
        """The lowest range that a version is outside of, if no project allows it."""
        refusals = [[b for b in own if b.allowed and not b.allowed.allows(version)] for own in self.projects]
        return min((own[0] for own in refusals), key=lambda b: b.numbers, default=None) if all(refusals) else None


@memoized
def toolchains(repo: Repo) -> tuple[list[Toolchain], list[Unreadable]]:
    by_language: dict[Language, list[tuple[str, Pin]]] = defaultdict(list)
    broken = []
    for path in sorted(filter(names_a_toolchain, repo.tree.entries)):
        # A lock counts as generated, so its folder says whether it is the project's own.
        if not (_is_own_lock(repo, path) if path.endswith(".lock") else is_in_use(repo, path)):
            continue
        try:
            document = repo.tree.document(path)
            is_generated = not path.endswith(".lock") and marked_generated(document, repo.attributes)
            for pin in () if is_generated else pins_in(document, path):
                by_language[pin.language].append((home_of(path) if pin.folder is None else pin.folder, pin))
        except Unreadable as error:
            broken.append(error)
    return [chain for language, pins in by_language.items() for chain in _by_project(repo, language, pins)], broken


def _is_own_lock(repo: Repo, path: str) -> bool:
    return is_in_use(repo, posixpath.join(posixpath.dirname(path), "pyproject.toml")) and not repo.excluded(path)


def _by_project(repo: Repo, language: Language, pins: list[tuple[str, Pin]]) -> Iterator[Toolchain]:
    is_manifest = re.compile(f"(?:^|/)(?:{language.manifests})$").search
    ranges: dict[str, list[Pin]] = {
        posixpath.dirname(path): [] for path in repo.tree.files if is_manifest(path) and in_scope(repo, path)
    }
    for folder, pin in pins:
        if pin.allowed:
            ranges.setdefault(folder, []).append(pin)
    members: dict[str, dict[tuple[str, object], Pin]] = defaultdict(dict)
    for folder, pin in pins:
        value = pin.value
        own = members[_project_of(folder, ranges)]
        if (place := (value.path, value.keys or value.span)) not in own or own[place].role == "spare":
            own[place] = pin
    for folder, own in sorted(members.items()):
        below = [ranges[folder]] if folder in ranges else [ranges[f] for f in ranges if is_within(f, folder)]
        yield Toolchain(language, folder, list(own.values()), below, ranges.keys())


def _project_of(folder: str, projects: dict[str, list[Pin]]) -> str:
    """The nearest one above, or else the only one below."""
    above = folder
    while above not in projects and above.strip("/"):
        above = posixpath.dirname(above)
    if above in projects:
        return above
    below = [project for project in projects if is_within(project, folder)]
    return below[0] if len(below) == 1 else folder
