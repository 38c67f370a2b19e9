"""Compares and shows the JSON values of GitHub's API, and names a part of one as a finding's subject."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from driftgate.repo.live import Unseen


def same(expected: Any, actual: Any) -> bool:
    """Lists are sets, and an empty, false or null value equals an absent one."""
    return _text(_canonical(expected)) == _text(_canonical(actual))


def pair_off(expected: Sequence[Any], actual: Sequence[Any], differences: Callable[[Any, Any], Iterable[Any]]) -> bool:
    """Whether each member of two lists has its equal on the other side."""
    equal = [[not any(differences(wanted, present)) for present in actual] for wanted in expected]
    return all(map(any, equal)) and all(any(row[index] for row in equal) for index in range(len(actual)))


def seen(names: Iterable[str] | Unseen | None) -> frozenset[str]:
    """Those that are known to exist."""
    return frozenset(() if names is None or isinstance(names, Unseen) else names)


def blank(value: Any) -> bool:
    return _canonical(value) is None


def is_left_to_others(value: Any) -> bool:
    """safe-settings has a placeholder for status checks that are set elsewhere."""
    return "{{EXTERNALLY_DEFINED}}" in _text(value)


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, into new ones. Any other value replaces."""
    result = dict(base)
    for key, value in over.items():
        inner = base.get(key)
        result[key] = merged(inner if isinstance(inner, dict) else {}, value) if isinstance(value, dict) else value
    return result


def shown(value: Any) -> str:
    """The same text whatever order GitHub answered in, so that a report changes only when the state does."""
    return _text(_sorted(value))


def subject_of(*parts: str) -> str:
    """From the whole to the part, so that an unverified subject is a prefix of every subject that it hides."""
    return " > ".join(parts)


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(member) for key, member in value.items()}
    if isinstance(value, list):
        return sorted(map(_sorted, value), key=_text)
    return value


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        members = {key: _canonical(member) for key, member in value.items()}
        return {key: member for key, member in members.items() if member is not None} or None
    if isinstance(value, list):
        distinct = {_text(member): member for member in map(_canonical, value)}
        return [distinct[text] for text in sorted(distinct)] or None
    return value or None
