"""Files that repeat a version."""

import posixpath

from driftgate.core.check import Files, Names
from driftgate.inputs import Repo
from driftgate.project.reads import SETTINGS
from driftgate.repo.tree import is_within


def configured_path(spot: dict[str, str]) -> str:
    return posixpath.normpath(spot["file"].replace("\\", "/"))


def is_in_a_group(repo: Repo, path: str) -> bool:
    spots = (
        spot for group in repo.config.settings.get("versions", ()) for spot in (group["source"], *group["mirrors"])
    )
    return any(is_within(path, configured_path(spot)) for spot in spots)


# One package more or less can change which module speaks for the project.
VERSION_FILES = SETTINGS + Files(is_in_a_group) + Names("*__init__.py") + Files("*.py", containing="__version__")
