"""Files that repeat a version, and have to agree.

This module says which of them a commit must touch for each check to run.
"""

import posixpath
from collections.abc import Iterator

from driftgate.core.check import Files, Names
from driftgate.core.errors import Unreadable
from driftgate.inputs import Repo
from driftgate.project.reads import SETTINGS, may_be_settings
from driftgate.repo.hook_config import MAY_LIST_HOOKS
from driftgate.repo.tree import is_within

# Each file that may configure a release tool, and the words of which it then has one. A hook asks this on every commit.
RELEASE_CONFIGS = {
    "pyproject.toml": ("bumpversion", "commitizen", "tbump", "semantic_release"),
    "setup.cfg": ("[bumpversion", "[semantic_release"),
    **dict.fromkeys((".bumpversion.cfg", ".bumpversion.toml"), ("bumpversion",)),
    **{f"{dot}cz.{ending}": ("commitizen",) for dot in (".", "") for ending in ("toml", "json", "yaml")},
    "tbump.toml": ("",),
    ".changeset/config.json": ("fixed",),
    **{f"{place}release-please-config.json": ("",) for place in ("", ".", ".github/", ".github/.")},
}


def configured_path(spot: dict[str, str]) -> str:
    return posixpath.normpath(spot["file"].replace("\\", "/"))


def is_in_a_group(repo: Repo, path: str) -> bool:
    spots = (
        spot for group in repo.config.settings.get("versions", ()) for spot in (group["source"], *group["mirrors"])
    )
    return any(is_within(path, configured_path(spot)) for spot in spots)


def release_configs_in(repo: Repo, folder: str) -> Iterator[str]:
    """The names of this folder's files that may configure a release tool. One that is not text may."""
    for name, words in RELEASE_CONFIGS.items():
        if (path := posixpath.join(folder, name)) in repo.tree.entries:
            try:
                if any(word in repo.tree.document(path).text for word in words):
                    yield name
            except Unreadable:
                yield name


def is_released_together(repo: Repo, path: str) -> bool:
    """Whether a release tool in a folder above lists the file."""
    folder = path
    while folder:
        if any(release_configs_in(repo, folder := posixpath.dirname(folder))):
            from driftgate.checks.versions.releases.tools import releases_in

            releases = releases_in(repo, folder)
            if any(isinstance(one, Unreadable) or any(m.names(path) for m in one.mirrors) for one in releases):
                return True
    return False


def may_name_a_toolchain(repo: Repo, path: str) -> bool:
    if not may_be_settings(repo, path):
        return False
    from driftgate.checks.versions.toolchain.files import names_a_toolchain

    return names_a_toolchain(path)


def may_version_a_hook(repo: Repo, path: str) -> bool:
    if path.endswith(MAY_LIST_HOOKS) or not may_be_settings(repo, path):
        return path.endswith(MAY_LIST_HOOKS)
    from driftgate.project.dependencies import lists_dependencies

    return lists_dependencies(path)


# One package more or less can change which module speaks for the project.
VERSION_FILES = (
    SETTINGS
    + Files(is_in_a_group, is_released_together)
    + Names("*__init__.py")
    + Files("*.py", containing="__version__")
)
