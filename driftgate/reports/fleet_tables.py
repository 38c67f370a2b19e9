"""The fleet page's tables of shared files and of versions, each with a column for every repository."""

from collections.abc import Iterable
from typing import NamedTuple

from driftgate.formats.version import compare_versions, numbers_of
from driftgate.reports.fleet import FILE_STATES, Data

_KINDS = ("toolchain", "action", "hook")


class Cell(NamedTuple):
    text: str
    style: str = ""  # a class in page.css


class Row(NamedTuple):
    name: str
    kind: str
    cells: dict[str, Cell]  # by repository; one to which the row does not apply has none


class Tables(NamedTuple):
    files: list[Row]
    versions: list[Row]


def tables_of(entries: Iterable[Data]) -> Tables:
    files: dict[str, dict[str, Cell]] = {}
    versions: dict[tuple[str, str], dict[str, list[str]]] = {}
    for entry in entries:
        for path, state in entry.get("shared_files", {}).items():
            files.setdefault(path, {})[entry["name"]] = Cell(state, FILE_STATES.get(state, "unverified"))
        for kind in _KINDS:
            for name, pinned in entry.get("versions", {}).get(kind, {}).items():
                versions.setdefault((kind, name), {})[entry["name"]] = pinned
    shared = sorted((key for key in versions if len(versions[key]) > 1), key=lambda key: (_KINDS.index(key[0]), key))
    return Tables(
        [Row(path, "", files[path]) for path in sorted(files)],
        [Row(name, kind, _version_cells(versions[kind, name])) for kind, name in shared],
    )


def _version_cells(by_repository: dict[str, list[str]]) -> dict[str, Cell]:
    newest = max((text for pinned in by_repository.values() for text in pinned), key=numbers_of)
    return {
        name: Cell(", ".join(pinned), "older" if any(compare_versions(text, newest) < 0 for text in pinned) else "")
        for name, pinned in by_repository.items()
    }
