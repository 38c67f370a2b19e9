"""Holds a reply against the shape that its reader needs, written with the words of `driftgate.formats.schema`.

Unlike a user's file, a reply may have keys that its shape does not name, and its values are never converted.
A key that is not required may be absent or null.
"""

import re
from collections.abc import Iterator
from typing import Any

from driftgate.formats.schema import FLAG, TEXT, WHOLE_NUMBER, Schema, kinds_of, record

ANYTHING: Schema = {}
# These two go into requests' paths and git's arguments.
SLUG: Schema = {"type": "string", "pattern": r"(?!\.+/)[\w.-]+/(?!\.\.?$)[\w.-]+"}
OBJECT_ID: Schema = {"type": "string", "pattern": r"[0-9a-f]{40}|[0-9a-f]{64}"}

ACCOUNT = record(("login",), login=TEXT, type=TEXT)
REPOSITORY = record(
    ("id", "full_name", "default_branch"),
    id=WHOLE_NUMBER,
    full_name=SLUG,
    default_branch=TEXT,
    archived=FLAG,
    has_issues=FLAG,
)

_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "object": ("an object", (dict,)),
    "array": ("a list", (list,)),
    "string": ("text", (str,)),
    "boolean": ("true or false", (bool,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
}


def shape_fault(value: Any, shape: Schema) -> str | None:
    """The first way in which a reply departs from its shape. It quotes no value, since one may be a secret."""
    return next(_faults(value, shape, ""), None)


def _faults(value: Any, shape: Schema, where: str) -> Iterator[str]:
    if "type" not in shape:
        return
    name = f"`{where.removeprefix('.')}` in the answer" if where else "the answer"
    kinds = [_KINDS[kind] for kind in kinds_of(shape)]
    if not any(type(value) in types for _, types in kinds):
        yield f"{name} is not {' or '.join(words for words, _ in kinds)}"
    elif isinstance(value, dict):
        yield from (f"{name} lacks `{key}`" for key in shape.get("required", ()) if value.get(key) is None)
        properties, others = shape.get("properties", {}), shape.get("additionalProperties", ANYTHING)
        for key, member in value.items():
            if member is not None:
                yield from _faults(member, properties.get(key, others), f"{where}.{key}")
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _faults(member, shape.get("items", ANYTHING), f"{where}[{index}]")
    elif "pattern" in shape and not re.fullmatch(shape["pattern"], str(value), re.ASCII):
        yield f"{name} is not well formed"
