"""Evaluates expressions, with GitHub's loose conversions and one more value: not known.

A status function is looked up in the contexts, under a key such as `success()`.
"""

import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from driftgate.core.lazy import regex
from driftgate.formats.expressions.syntax import Expression, ExpressionError, calls, parse_template
from driftgate.formats.node import Node

ANY_TEXT = "\0"  # stands for a piece of text that is not known; YAML cannot hold it unescaped
MAX_TEXT = 100_000  # nested `format` and `join` calls grow exponentially

_NUMBER = regex(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_HEXADECIMAL = regex(r"0x[0-9a-fA-F]{1,16}")
_STATUS_FUNCTIONS = frozenset(("always", "cancelled", "failure", "success"))
_PLACEHOLDER = regex(r"\{\{|\}\}|\{([0-9]{1,3})\}")


class Unknown(NamedTuple):
    cause: str  # what it depends on
    truth: bool | None = None  # `unknown || true` has no known value, yet is true


class PartlyKnown(dict[str, Any]):
    """An object of which only some keys are known. The keys are in lower case."""

    def __init__(self, name: str, known: dict[str, Any] | None = None) -> None:
        super().__init__({key.lower(): value for key, value in (known or {}).items()})
        self.name = name


def holds(condition: Node | None, contexts: PartlyKnown) -> bool | Unknown:
    """A job's `if`. Without a status function, it also asks for `success()`."""
    text = condition.text if condition else ""
    if not text.strip():
        return every([contexts["success()"]])
    embedded = "${{" in text
    try:
        pieces = parse_template(text.strip() if embedded else "${{" + text + "}}")
    except ExpressionError as error:
        return _unparsed(error)
    value = _template_value(pieces, contexts)
    if condition and isinstance(condition.value, bool):
        value = condition.value
    if embedded and text != text.strip() and truth(value) is False:
        # Text beside `${{ }}` makes the whole a string, which is true.
        value = Unknown("whether GitHub trims the white space around `${{ }}`")
    if any(isinstance(piece, Expression) and calls(piece) & _STATUS_FUNCTIONS for piece in pieces):
        return every([value])
    return every([value, contexts["success()"]])


def value_of(node: Node, contexts: PartlyKnown) -> Any:
    """A YAML value with its expressions worked out."""
    if isinstance(node.value, dict):
        return {key: value_of(child, contexts) for key, child in node.items()}
    if isinstance(node.value, list):
        return [value_of(child, contexts) for child in node.value]
    if not isinstance(node.value, str):
        return node.value
    try:
        return _template_value(parse_template(node.value), contexts)
    except ExpressionError as error:
        return _unparsed(error)


def render(text: str, contexts: PartlyKnown) -> str:
    """With ANY_TEXT for each piece that is not known."""
    try:
        values = _values(parse_template(text), contexts)
    except ExpressionError:
        return ANY_TEXT
    return "".join(ANY_TEXT if isinstance(value, Unknown) else as_text(value) for value in values)


def evaluate(expression: Expression, contexts: PartlyKnown) -> Any:
    kind, value, parts = expression
    if kind == "literal":
        return value
    if kind == "context":
        return member(contexts, value)
    if kind == "not":
        return _negation(evaluate(parts[0], contexts))
    if kind == "path":
        return _path(parts, contexts)
    if value in _STATUS_FUNCTIONS:
        return member(contexts, f"{value}()")
    operands = [evaluate(part, contexts) for part in parts]
    if not isinstance(value, tuple):
        return _call(str(value), operands)
    result = operands[0]
    for operator, right in zip(value, operands[1:], strict=True):
        result = (
            _either(operator == "||", result, right) if operator in ("&&", "||") else compare(operator, result, right)
        )
    return result


def _unparsed(error: ExpressionError) -> Unknown:
    return Unknown(f"an expression that could not be read ({error})")


def _values(pieces: list[str | Expression], contexts: PartlyKnown) -> list[Any]:
    return [piece if isinstance(piece, str) else evaluate(piece, contexts) for piece in pieces]


def _template_value(pieces: list[str | Expression], contexts: PartlyKnown) -> Any:
    values = _values(pieces, contexts)
    if len(values) == 1:
        return values[0]
    joined = _call("join", [values, ""])
    if isinstance(joined, Unknown) and any(isinstance(piece, str) for piece in pieces):
        return joined._replace(truth=True)
    return joined


def _either(stop_at: bool, left: Any, right: Any) -> Any:
    """`||` gives the first true operand and `&&` the first false one; failing that, the last."""
    known = truth(left)
    if known is None:
        return Unknown(left.cause, stop_at if truth(right) is stop_at else None)
    return left if known is stop_at else right


def _path(parts: tuple[Expression, ...], contexts: PartlyKnown) -> Any:
    values, filtered = [evaluate(parts[0], contexts)], False
    for part in parts[1:]:
        if part.kind != "star":
            key = evaluate(part, contexts)
            values = [_step(value, key) for value in values]
            values = [value for value in values if value is not None or not filtered]
            continue
        members: list[Any] = []
        for value in values:
            if isinstance(value, Unknown | PartlyKnown):
                return Unknown(value.cause if isinstance(value, Unknown) else value.name)
            if isinstance(value, dict | list):
                members += value.values() if isinstance(value, dict) else value
        values, filtered = members, True
    return values if filtered else values[0]


def _step(value: Any, key: Any) -> Any:
    """Names the whole path of what is not known, so that a scenario can give it."""
    if isinstance(value, Unknown) and isinstance(key, str) and " " not in value.cause:
        return Unknown(f"{value.cause}.{key}")
    return member(value, key)


def first_unknown(values: Iterable[Any]) -> Unknown | None:
    return next((Unknown(value.cause) for value in values if isinstance(value, Unknown)), None)


def truth(value: Any) -> bool | None:
    if isinstance(value, Unknown):
        return value.truth
    if isinstance(value, float) and math.isnan(value):
        return False
    return isinstance(value, dict | list) or bool(value)


def every(values: Iterable[Any]) -> bool | Unknown:
    """`and` over three values."""
    listed = list(values)
    if any(truth(value) is False for value in listed):
        return False
    return first_unknown(value for value in listed if truth(value) is None) or True


def some(values: Iterable[Any]) -> bool | Unknown:
    return _negation(every(map(_negation, values)))


def _negation(value: Any) -> bool | Unknown:
    known = truth(value)
    return Unknown(value.cause) if known is None else not known


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, dict | list):
        return "Object" if isinstance(value, dict) else "Array"
    return str(value)


def as_number(value: Any) -> float:
    if isinstance(value, dict | list):
        return math.nan
    if not isinstance(value, str):
        return float(value or 0)
    text = value.strip() or "0"
    if _HEXADECIMAL.fullmatch(text):
        return float.fromhex(text)
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def compare(operator: str, left: Any, right: Any) -> bool | Unknown:
    """Text compares without case. Values of different types compare as numbers."""
    if unknown := first_unknown((left, right)):
        return unknown
    if isinstance(left, str) and isinstance(right, str):
        left, right = left.upper(), right.upper()
    elif isinstance(left, dict | list) and left is right:
        return operator in ("==", "<=", ">=")
    else:
        left, right = as_number(left), as_number(right)
    equal, less, more = bool(left == right), bool(left < right), bool(left > right)
    return {"==": equal, "!=": not equal, "<": less, "<=": less or equal, ">": more, ">=": more or equal}[operator]


def member(value: Any, key: Any) -> Any:
    if unknown := first_unknown((value, key)):
        return unknown
    if isinstance(value, list):
        index = as_number(key)
        return value[int(index)] if 0 <= index < len(value) else None
    if not isinstance(value, dict):
        return None
    name = as_text(key).lower()
    if isinstance(value, PartlyKnown):
        return value.get(name, Unknown(f"{value.name}.{as_text(key)}".lstrip(".")))
    return value[name] if name in value else next((inner for own, inner in value.items() if own.lower() == name), None)


def _call(name: str, arguments: list[Any]) -> Any:
    """Any function but the status functions."""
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
