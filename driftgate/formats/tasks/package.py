"""package.json."""

import re
from typing import Any

from driftgate.core.lazy import memoized
from driftgate.formats.data import load_data
from driftgate.formats.document import Document
from driftgate.formats.tasks.model import Tasks

_PROGRAM_FIELDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "bin")


@memoized
def scripts(document: Document) -> Tasks:
    return Tasks({name: str(body) for name, body in _mapping(document, "scripts").items()})


@memoized
def package_name(document: Document) -> str:
    return str(_fields(document).get("name") or "")


@memoized
def programs(document: Document) -> set[str]:
    """Names that are likely those of installed binaries."""
    names = {part for field in _PROGRAM_FIELDS for name in _mapping(document, field) for part in name.split("/")}
    for body in scripts(document).bodies.values():
        names.update(re.findall(r"(?:^|[&|;]) ?([\w-]+)", body))
    return {name.lstrip("@").removesuffix("-cli") for name in names} | names


def _fields(document: Document) -> dict[str, Any]:
    data = load_data(document)
    if not isinstance(data, dict):
        raise document.error("it is not a JSON object")
    return data


def _mapping(document: Document, key: str) -> dict[str, Any]:
    value = _fields(document).get(key)
    return value if isinstance(value, dict) else {}
