"""Reads a data file in the format that its name implies, and finds values in it by key."""

from collections.abc import Iterator
from typing import Any, Literal

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.node import Node

_TOML_NAMES = ("cargo.lock", "uv.lock", "poetry.lock", "pdm.lock", "pipfile")

Keys = tuple[str | int, ...]
_QUOTED = regex(r"""\[?(?:"([^"]*)"|'([^']*)')\]?""")
_MEMBERS = regex(r"\[([^\]]*)\]|([0-9]+|\*)(?![^.\[])")


def data_format(path: str) -> Literal["json", "yaml", "toml"]:
    """JSON, unless the name says otherwise."""
    name = path.rpartition("/")[2].lower()
    if name.endswith((".yml", ".yaml", ".cff")):
        return "yaml"
    return "toml" if name.endswith(".toml") or name in _TOML_NAMES else "json"


def parse_data(document: Document) -> Node:
    """JSON, YAML or TOML, with positions."""
    kind = data_format(document.path)
    if kind == "yaml":
        from driftgate.formats.yamlfile import parse_yaml

        return parse_yaml(document)
    if kind == "toml":
        from driftgate.formats.tomlfile import parse_toml

        return parse_toml(document)
    from driftgate.formats.jsonfile import parse_json

    return parse_json(document)


def load_data(document: Document) -> Any:
    """Plain values, which cost much less than positions. Callers share them, so none may change them."""
    kind = data_format(document.path)
    if kind == "toml":
        from driftgate.formats.tomlfile import load_toml

        return load_toml(document)
    from driftgate.formats.jsonfile import load_json

    return load_json(document) if kind == "json" else _load_yaml(document)


def dig(data: Any, *keys: str | int) -> Any:
    """None where the path leads nowhere, whatever shape the file has."""
    for key in keys:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return None
    return data


@memoized
def _load_yaml(document: Document) -> Any:
    return parse_data(document).plain()


def find(data: Any, key: str, found: Keys = ()) -> Iterator[Keys]:
    """Every place that a key path names: `project.version`, `plugins[0].version`, `packages."".version`."""
    if not key:
        yield found
        return
    for step, length in _steps(data, key):
        yield from find(data[step], key[length:].removeprefix("."), (*found, step))


def _steps(data: Any, key: str) -> Iterator[tuple[str | int, int]]:
    """Each child that the start of the path names, and how many characters name it."""
    if isinstance(data, list) and (members := _MEMBERS.match(key)):
        selector = members[1] or members[2] or "*"
        yield from ((index, members.end()) for index, member in enumerate(data) if _selects(selector, index, member))
    elif isinstance(data, dict) and (quoted := _QUOTED.match(key)):
        if (name := quoted[1] or quoted[2] or "") in data:
            yield name, quoted.end()
    elif isinstance(data, dict):
        # Trying the file's own keys lets one that holds dots go unquoted.
        for name in data:
            if key.startswith(name) and key[len(name) : len(name) + 1] in ("", ".", "["):
                yield name, len(name)


def _selects(selector: str, index: int, member: Any) -> bool:
    field, equals, wanted = selector.partition("=")
    if equals:
        return bool(dig(member, field.strip()) == wanted.strip(" \"'"))
    return selector in ("*", str(index))
