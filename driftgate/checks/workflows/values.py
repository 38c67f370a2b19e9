"""The values of expressions, with GitHub's loose conversions, and one more value: not known."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from driftgate.core.lazy import regex

_NUMBER = regex(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_HEXADECIMAL = regex(r"0x[0-9a-fA-F]{1,16}")


class Unknown(NamedTuple):
    cause: str  # what it depends on
    truth: bool | None = None  # `unknown || true` has no known value, yet is true


class Partial(dict[str, Any]):
    """An object of which only some keys are known. The keys are in lower case."""

    def __init__(self, name: str, known: dict[str, Any] | None = None) -> None:
        super().__init__({key.lower(): value for key, value in (known or {}).items()})
        self.name = name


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
    return negation(every(map(negation, values)))


def negation(value: Any) -> bool | Unknown:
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
    if isinstance(value, Partial):
        return value.get(name, Unknown(f"{value.name}.{as_text(key)}".lstrip(".")))
    return value[name] if name in value else next((inner for own, inner in value.items() if own.lower() == name), None)
