"""Reads a data file against a small subset of JSON Schema, with errors that name the line.

The jsonschema package would cost every hook run more than its whole time budget.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from driftgate.core.errors import did_you_mean
from driftgate.formats.document import Document
from driftgate.formats.node import Node

Schema = Mapping[str, Any]

_WORDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "null": "null",
}
_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str, int, float),  # unquoted `1.10` or `2024` is still text
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "null": (type(None),),
}

TEXT: Schema = {"type": "string"}
TEXTS: Schema = {"type": "array", "items": TEXT}
FLAG: Schema = {"type": "boolean"}
WHOLE_NUMBER: Schema = {"type": "integer"}


def described(description: str, schema: Schema) -> Schema:
    """Editors show the description of a config key."""
    return {"description": description, **schema}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def or_null(schema: Schema) -> Schema:
    """For a key where null says something, and so is kept."""
    return {**schema, "type": [*kinds_of(schema), "null"]}


def kinds_of(schema: Schema) -> list[str]:
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else kinds


def record(required: tuple[str, ...] = (), /, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": required}


def map_of(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def read(document: Document, node: Node, schema: Schema, warn: Callable[[str], None] | None = None) -> Any:
    """Plain values, less the keys that are null. An unknown key is an error or, given `warn`, dropped."""
    return _Reader(document, warn).value(node, schema, "")


def check_format_version(document: Document, version: object, newest: int, offset: int | None = None) -> None:
    """Refuse a stored file that a later release wrote."""
    if type(version) is not int or version < 1:
        raise document.error(f"`version` must be a whole number from 1 to {newest}", offset)
    if version > newest:
        raise document.error(f"its format version is {version}, and this release reads {newest}: upgrade driftgate")


class _Reader:
    def __init__(self, document: Document, warn: Callable[[str], None] | None) -> None:
        self.document = document
        self.warn = warn

    def value(self, node: Node, schema: Schema, where: str) -> Any:
        if "type" not in schema:
            return node.plain()
        kinds = kinds_of(schema)
        kind = next((kind for kind in kinds if type(node.value) in _TYPES[kind]), None)
        name = f"`{where}`" if where else "the file"
        if kind is None:
            hint = "; a no-break space follows a colon here, so write a plain one" if ":\xa0" in node.text else ""
            raise self.document.error(f"{name} must be {' or '.join(_WORDS[kind] for kind in kinds)}{hint}", node.start)
        if kind == "object":
            return self.mapping(node, schema, where)
        if kind == "array":
            return [self.value(member, schema.get("items", {}), where) for member in node.elements()]
        value = node.text if kind == "string" else node.value
        if "enum" in schema and value not in schema["enum"]:
            choices = ", ".join(map(str, schema["enum"]))
            raise self.document.error(f"{name} must be one of {choices}, not {value}", node.start)
        if fault := _format_fault(schema.get("format"), node.text):
            raise self.document.error(f"{name}: {fault}", node.start)
        return value

    def mapping(self, node: Node, schema: Schema, where: str) -> dict[str, Any]:
        properties = schema.get("properties", {})
        entries = {}
        for key, child in node.items():
            inner = properties.get(key, schema.get("additionalProperties"))
            name = f"{where}.{key}" if where else key
            if inner is None:
                self.unknown(key, name, child, properties)
            elif child.value is not None or "null" in kinds_of(inner):
                entries[key] = self.value(child, inner, name)
        for key in schema.get("required", ()):
            if key not in entries:
                raise self.document.error(f"{f'`{where}`' if where else 'the file'} needs `{key}`", node.start)
        return entries

    def unknown(self, key: str, name: str, node: Node, known: Mapping[str, Schema]) -> None:
        hint = did_you_mean(key, known, cutoff=0.85 if self.warn else 0.7)
        error = self.document.error(f"unknown key `{name}`{hint}", node.key_start)
        if not self.warn:
            raise error
        if hint:
            self.warn(str(error))


def regex_fault(pattern: str) -> str | None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"not a valid regular expression: {error}"
    return None


def _format_fault(name: str | None, text: str) -> str | None:
    if name == "check-selector":
        from driftgate.core.check import selector_fault

        return selector_fault(text)
    if name == "regex":
        return regex_fault(text)
    if name == "repo-path" and (text.startswith("/") or {"..", ".git"} & set(text.replace("\\", "/").split("/"))):
        return f"{text} is not a path inside the repository"
    return None
