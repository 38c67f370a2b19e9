"""The functions of the expression language, other than the status functions."""

import json
from typing import Any

from driftgate.checks.workflows.values import Unknown, as_text, compare, first_unknown, some, truth
from driftgate.core.lazy import regex

MAX_TEXT = 100_000  # nested `format` and `join` calls grow exponentially

_PLACEHOLDER = regex(r"\{\{|\}\}|\{([0-9]{1,3})\}")


def call(name: str, arguments: list[Any]) -> Any:
    if name == "case" and len(arguments) % 2:
        return _case(arguments)
    if unknown := first_unknown(arguments):
        return unknown
    match name, arguments:
        case "contains", [list(members), wanted]:
            return some(compare("==", member, wanted) for member in members)
        case (("contains" | "startswith" | "endswith"), [whole, part]):
            return _search(name, whole, part)
        case "format", [pattern, *values]:
            return _format(as_text(pattern), values)
        case "join", [value]:
            return _join(value, ",")
        case "join", [value, separator]:
            return _join(value, as_text(separator))
        case "fromjson", [text]:
            return _from_json(as_text(text))
        case "tojson", [value] if not isinstance(value, dict | list):
            return _bounded(
                [json.dumps(value, ensure_ascii=False) if isinstance(value, str | None) else as_text(value)]
            )
    return Unknown(f"the result of {name}()")


def _case(arguments: list[Any]) -> Any:
    for condition, value in zip(arguments[:-1:2], arguments[1::2], strict=True):
        if truth(condition) is not False:
            return value if truth(condition) else condition
    return arguments[-1]


def _search(name: str, whole: Any, part: Any) -> bool:
    if isinstance(whole, dict | list) or isinstance(part, dict | list):
        return False
    text, wanted = as_text(whole).upper(), as_text(part).upper()
    return {"contains": wanted in text, "startswith": text.startswith(wanted), "endswith": text.endswith(wanted)}[name]


def _format(pattern: str, values: list[Any]) -> str | Unknown:
    pieces, position = [], 0
    for match in _PLACEHOLDER.finditer(pattern):
        if match[1] and int(match[1]) >= len(values):
            return Unknown(f"a format() that has no value for {match[0]}")
        pieces += [pattern[position : match.start()], as_text(values[int(match[1])]) if match[1] else match[0][0]]
        position = match.end()
    return _bounded([*pieces, pattern[position:]])


def _join(value: Any, separator: str) -> str | Unknown:
    members = value if isinstance(value, list) else [value]
    return first_unknown(members) or _bounded([as_text(member) for member in members], separator)


def _bounded(pieces: list[str], separator: str = "") -> str | Unknown:
    if sum(len(piece) + len(separator) for piece in pieces) > MAX_TEXT:
        return Unknown(f"a text of more than {MAX_TEXT:,} characters")
    return separator.join(pieces)


def _from_json(text: str) -> Any:
    try:
        return json.loads(text, parse_int=float)
    except (ValueError, RecursionError):
        return Unknown("a fromJSON() of text that is not JSON")
