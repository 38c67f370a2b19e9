"""The files that a release tool is told to keep at one version."""

import posixpath
from collections.abc import Iterator

from driftgate.core.errors import Unreadable
from driftgate.inputs import Repo

# Each file that may configure a tool, and the words of which it then has one. A hook asks this on every commit.
CONFIGS = {
    "pyproject.toml": ("bumpversion", "commitizen", "tbump", "semantic_release"),
    "setup.cfg": ("[bumpversion", "[semantic_release"),
    **dict.fromkeys((".bumpversion.cfg", ".bumpversion.toml"), ("bumpversion",)),
    **{f"{dot}cz.{ending}": ("commitizen",) for dot in (".", "") for ending in ("toml", "json", "yaml")},
    "tbump.toml": ("",),
    ".changeset/config.json": ("fixed",),
    **{f"{place}release-please-config.json": ("",) for place in ("", ".", ".github/", ".github/.")},
}


def configs_in(repo: Repo, folder: str) -> Iterator[str]:
    """The names, among `CONFIGS`, of this folder's files that may configure a tool. One that is not text may."""
    for name, words in CONFIGS.items():
        if (path := posixpath.join(folder, name)) in repo.tree.entries:
            try:
                if any(word in repo.tree.document(path).text for word in words):
                    yield name
            except Unreadable:
                yield name
