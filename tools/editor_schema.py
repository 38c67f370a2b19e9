"""The config's JSON Schema, for editors. `make docs` writes it."""

import json
from typing import Any

from driftgate.core.check import CHECKS, GROUPS, definition_of
from driftgate.formats.schema import Schema
from driftgate.repo.settings import FORMAT_VERSION, SCHEMA
from tools.index import options_of


def schema_text() -> str:
    selector = {
        "description": "A check, or a group of checks.",
        "anyOf": [{"enum": sorted({*CHECKS, *GROUPS})}, {"type": "string", "pattern": r"^hub\."}],
    }
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "driftgate config"}
    options = options_of([definition_of(check_id) for check_id in CHECKS])
    body = _standard({**SCHEMA, "properties": SCHEMA["properties"] | options}, nullable=True)
    body["properties"]["version"] |= {"minimum": 1, "maximum": FORMAT_VERSION}
    return json.dumps({**head, **body, "definitions": {"selector": selector}}, indent=2) + "\n"


def _standard(schema: Schema, *, nullable: bool = False) -> dict[str, Any]:
    """driftgate's own reader refuses unknown keys, skips empty ones, and takes an unquoted number for text."""
    if schema.get("format") == "check-selector":
        return {"$ref": "#/definitions/selector"}
    if "type" not in schema:
        return {}
    if not isinstance(schema["type"], str):
        return {"anyOf": [_standard({**schema, "type": kind}, nullable=nullable) for kind in schema["type"]]}
    kind = schema["type"]
    if kind == "string" and "enum" in schema:
        return {"enum": [*schema["enum"], *[None] * nullable]}
    result: dict[str, Any] = {"type": [kind, *["number"] * (kind == "string"), *["null"] * nullable]}
    if kind == "array":
        result["items"] = _standard(schema.get("items", {}))
    if kind == "object":
        result |= _keys(schema)
    return result


def _keys(schema: Schema) -> dict[str, Any]:
    properties, required = {}, list(schema.get("required", ()))
    for key, inner in schema.get("properties", {}).items():
        properties[key] = {"description": inner["description"], **_standard(inner, nullable=key not in required)}
    others = schema.get("additionalProperties")
    keys = {key: value for key, value in {"properties": properties, "required": required}.items() if value}
    return {**keys, "additionalProperties": others is not None and _standard(others, nullable=True)}


if __name__ == "__main__":
    print(schema_text(), end="")
