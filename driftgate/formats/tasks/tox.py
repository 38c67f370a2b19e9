"""The environments of a tox configuration."""

import re
from collections.abc import Iterator
from typing import Any

from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import load_data
from driftgate.formats.document import Document
from driftgate.formats.globs import expand_braces
from driftgate.formats.tasks.model import Tasks

_CONDITION = regex(r"^[ \t]*+(?:\w++[ \t]*+=[ \t]*+)?([\w{}!,. -]++):\s", re.MULTILINE)
_NAME = regex(r"(?:\{[^{}]*+\}|[^\s,{}])++")
_RANGE = regex(r"(?<=[{,])(\d{1,3})-(\d{1,3})(?=[,}])")
_ADDS_ENVIRONMENTS = regex(r"tox[-_]ansible|\{\d+-\}|\{-\d+\}")


@memoized
def environments(document: Document) -> Tasks | None:
    """None for a file that holds only other tools' settings."""
    if not document.path.endswith(".toml"):
        return _from_ini(document, document.text) if re.search(r"^\[(?:tox|testenv)", document.text, re.M) else None
    shared = document.path.endswith("pyproject.toml")
    if shared and "tool.tox" not in document.text:
        return None
    data = load_data(document)
    table = _table(_table(data, "tool"), "tox") if shared else data
    if isinstance(legacy := table.get("legacy_tox_ini"), str):
        return _from_ini(document, legacy)
    listed = table.get("env_list", table.get("envlist", []))
    bodies = dict.fromkeys(_strings(listed), "") | {name: str(env) for name, env in _table(table, "env").items()}
    generated = "env_base" in table or not isinstance(listed, list) or not all(isinstance(e, str) for e in listed)
    return Tasks(bodies, open=generated, factors=_factors(list(bodies)))


def _from_ini(document: Document, text: str) -> Tasks:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise document.error(f"it is not valid INI: {error.message.splitlines()[0]}") from None
    listed = " ".join(
        parser.get(section, key, fallback="") for section in ("tox", "tox:tox") for key in ("envlist", "env_list")
    )
    bodies = dict.fromkeys(_names(listed), "")
    for section in parser.sections():
        if section.startswith("testenv:"):
            bodies.update(dict.fromkeys(_names(section.partition(":")[2]), str(parser.items(section))))
    conditions = [name for condition in _CONDITION.findall(text) for name in _names(condition.replace("!", ""))]
    is_open = bool(re.search(r"\{\[|\{env:", listed) or _ADDS_ENVIRONMENTS.search(text))
    return Tasks(bodies, open=is_open, factors=_factors([*bodies, *conditions, *re.split(r"[\s,{}]+", listed)]))


def _names(text: str) -> Iterator[str]:
    for written in _NAME.findall(text):
        try:
            yield from expand_braces(_RANGE.sub(_numbers, re.sub(r"\s", "", written)))
        except ValueError:  # too many to list, but its factors still count
            yield from re.split(r"[\s,{}]+", written)


def _numbers(span: re.Match[str]) -> str:
    first, last = sorted(map(int, span.groups()))
    return ",".join(map(str, range(first, last + 1)))


def _factors(names: list[str]) -> frozenset[str]:
    return frozenset(re.sub(r"[{}]", "", factor) for name in names for factor in name.split("-"))


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
