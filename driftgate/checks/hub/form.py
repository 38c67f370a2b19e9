"""The form of a declared check, and what can be wrong with one."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from driftgate.core.check import selector_fault
from driftgate.core.errors import did_you_mean
from driftgate.core.lazy import regex
from driftgate.formats.globs import expand_braces
from driftgate.formats.schema import regex_fault
from driftgate.hub.types import DECIDING

Definition = Mapping[str, Any]
Keys = tuple[str | int, ...]

PARTS = ("workflow", "job", "step")
_TEXTS = ("id", "title", "remedy", "dimension", "verdict", "assert", "intentRef", "workflowRef", "minProfile")
_OPERATORS = ("not", "some", "every", "all")
_ID = regex(r"\w[\w.-]*")

# Each kind of condition, and the keys that may stand beside it.
_KINDS: dict[str, tuple[str, ...]] = {
    "file": ("has", "every", "contains"),
    **dict.fromkeys(PARTS, ("every", "follow")),
    **dict.fromkeys(("all", "any", "not", "type", "profile"), ()),
}


class Mistake(Exception):
    def __init__(self, keys: Keys, cause: str) -> None:
        self.keys = keys  # the way from the definition to the value at fault
        self.cause = cause


def kind_of(condition: Mapping[str, Any]) -> str:
    return next(key for key in condition if key in _KINDS)


def is_nested_match(key: str, value: object) -> bool:
    """Such as `job: {...}` inside a step's match."""
    return key in PARTS and is_match(value)


def is_match(value: object) -> bool:
    """A mapping of keys to tests, unlike a test such as `{not: x}`."""
    return isinstance(value, dict) and not (len(value) == 1 and next(iter(value)) in _OPERATORS)


def regex_in(test: object) -> str | None:
    """What stands between the slashes of `/pattern/`."""
    return test[1:-1] if isinstance(test, str) and len(test) > 2 and test[0] == test[-1] == "/" else None


def validate(definition: Any) -> None:
    _mapping(definition, (), "a check", (*_TEXTS, *DECIDING, "when", "partial"))
    for key, value in definition.items():
        if key in _TEXTS:
            _text(value, (key,))
        elif key == "partial":
            _flag(value, (key,))
        elif key == "covered-by":
            _each(value, (key,), _selector)
        else:
            _condition(value, (key,))
    if not _ID.fullmatch(definition.get("id", "")) or definition["id"] == "declared":
        raise Mistake(("id",), "a check needs an `id` of letters, digits, dots and dashes, other than `declared`")
    if "covered-by" in definition and ("letter" in definition or "intent" in definition):
        raise Mistake(("covered-by",), "`covered-by` cannot stand beside `letter` or `intent`")


def _condition(value: Any, keys: Keys) -> None:
    _mapping(value, keys, "a condition", (*_KINDS, "has", "every", "contains", "follow", "else"))
    kinds = [key for key in value if key in _KINDS]
    if len(kinds) != 1:
        raise Mistake(keys, f"a condition needs exactly one of {', '.join(_KINDS)}")
    readers: dict[str, Callable[[Any, Keys], None]] = {
        **dict.fromkeys(("all", "any"), lambda value, keys: _each(value, keys, _condition)),
        **dict.fromkeys((*PARTS, "has", "every"), partial(_match, nests=kinds[0] in PARTS)),
        **dict.fromkeys(("type", "profile", "else"), _text),
        "not": _condition,
        "file": _glob,
        "contains": _regex,
        "follow": _flag,
    }
    for key, inner in value.items():
        if key not in (kinds[0], "else", *_KINDS[kinds[0]]):
            raise Mistake((*keys, key), f"`{key}` cannot stand beside `{kinds[0]}`")
        readers[key](inner, (*keys, key))


def _match(value: Any, keys: Keys, *, nests: bool) -> None:
    if not isinstance(value, dict):
        raise Mistake(keys, f"`{_name(keys)}` must map keys to the values that they should have")
    for key, inner in value.items():
        if key == "any":
            _each(inner, (*keys, key), partial(_match, nests=nests))
        elif nests and is_nested_match(key, inner):
            _match(inner, (*keys, key), nests=True)
        else:
            _test(inner, (*keys, key))


def _test(value: Any, keys: Keys) -> None:
    if isinstance(value, list):
        _each(value, keys, _test)
    elif isinstance(value, dict):
        _operator(value, keys)
    elif value is None:
        raise Mistake(keys, f'`{_name(keys)}` needs a value; "*" stands for any')
    elif isinstance(value, float):
        raise Mistake(keys, f"quote the value of `{_name(keys)}`, or 3.10 would be read as 3.1")
    elif pattern := regex_in(value):
        _regex(pattern, keys)


def _operator(value: dict[str, Any], keys: Keys) -> None:
    if is_match(value):
        takes = "a value, a list, `not`, `some`, `every` or `all`"
        raise Mistake(keys, f"`{_name(keys)}` takes {takes}; write a nested key as `a.b`")
    [(operator, inner)] = value.items()
    if operator == "all":
        _each(inner, (*keys, operator), _test)
    elif operator != "not" and is_match(inner):
        _match(inner, (*keys, operator), nests=False)
    else:
        _test(inner, (*keys, operator))


def _mapping(value: Any, keys: Keys, what: str, known: Collection[str]) -> None:
    if not isinstance(value, dict):
        raise Mistake(keys, f"{what} must be a mapping")
    for key in value:
        if key not in known:
            raise Mistake((*keys, key), f"unknown key `{key}` in {what}{did_you_mean(key, known)}")


def _each(value: Any, keys: Keys, read: Callable[[Any, Keys], None]) -> None:
    if not isinstance(value, list) or not value:
        raise Mistake(keys, f"`{_name(keys)}` must be a list that is not empty")
    for index, member in enumerate(value):
        read(member, (*keys, index))


def _text(value: Any, keys: Keys) -> None:
    if not isinstance(value, str):
        raise Mistake(keys, f"`{_name(keys)}` must be text")


def _flag(value: Any, keys: Keys) -> None:
    if not isinstance(value, bool):
        raise Mistake(keys, f"`{_name(keys)}` must be true or false")


def _selector(value: Any, keys: Keys) -> None:
    _text(value, keys)
    if fault := "`covered-by` takes only built-in checks" if value.split(".")[0] == "hub" else selector_fault(value):
        raise Mistake(keys, fault)


def _glob(value: Any, keys: Keys) -> None:
    _text(value, keys)
    if value.startswith("/") or ".." in value.split("/"):
        raise Mistake(keys, f"{value} is not a path from the repository's root")
    try:
        expand_braces(value)
    except ValueError as error:
        raise Mistake(keys, f"`file`: {error}") from None


def _regex(value: Any, keys: Keys) -> None:
    _text(value, keys)
    if fault := regex_fault(value):
        raise Mistake(keys, f"`{_name(keys)}` is {fault}")


def _name(keys: Keys) -> str:
    return next(key for key in reversed(keys) if isinstance(key, str))
