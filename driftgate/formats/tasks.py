"""What every kind of manifest declares, and the names that its files go by."""

from fnmatch import fnmatchcase
from typing import NamedTuple

# In the order in which each tool looks for them.
FILE_NAMES = {
    "node": ("package.json",),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", "JUSTFILE", ".justfile", ".Justfile"),
    "task": tuple(
        f"{stem}{dist}.{ending}"
        for dist in ("", ".dist")
        for ending in ("yml", "yaml")
        for stem in ("Taskfile", "taskfile")
    ),
    "tox": ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"),
    "nox": ("noxfile.py",),
    "mise": (
        "mise.toml",
        ".mise.toml",
        "mise/config.toml",
        ".mise/config.toml",
        ".config/mise.toml",
        ".config/mise/config.toml",
    ),
    "poe": ("pyproject.toml", "poe_tasks.toml"),
    "group": ("pyproject.toml",),  # of Python dependencies, and extras
}
_ALL_NAMES = frozenset(name.rpartition("/")[2] for names in FILE_NAMES.values() for name in names)


class Include(NamedTuple):
    paths: tuple[str, ...]  # the first that exists is read
    prefixes: tuple[str, ...] = ("",)  # what its names are called by
    optional: bool = False  # if it is missing, it declares nothing


class Tasks(NamedTuple):
    bodies: dict[str, str]  # by name; a body only serves to tell a rename
    patterns: tuple[str, ...] = ()  # names with `*` in them
    includes: tuple[Include, ...] = ()
    open: bool = False  # it may declare names that cannot be read from it
    factors: frozenset[str] = frozenset()  # any of these joined by `-` is a name

    def has(self, name: str) -> bool:
        if name in self.bodies or any(fnmatchcase(name, pattern) for pattern in self.patterns):
            return True
        return self.factors.issuperset(name.split("-"))


def is_manifest(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in _ALL_NAMES or name.startswith(("Makefile.", "Taskfile.")) or name.endswith((".mk", ".just"))
