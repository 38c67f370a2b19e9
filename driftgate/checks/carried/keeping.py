"""What stays a repository's own when the hub's text replaces its copy: action pins, and each job's `needs`."""

import re
from collections.abc import Iterator

from driftgate.core.lazy import regex
from driftgate.hub.units import NEEDS, PIN

_KEY = regex(r"^( *)[\"']?([\w-]+)[\"']?:", re.MULTILINE)


def with_own_wiring(canonical: str, own_part: str, own_file: str) -> str:
    in_part, in_file = _pins(own_part), _pins(own_file)

    def pinned(match: re.Match[str]) -> str:
        """An action may be pinned to several commits: they are taken in turn, and the last serves for the rest."""
        pins = in_part.get(_action(match)) or in_file.get(_action(match), [])[:1]
        if not pins:
            return match[0]
        own = pins.pop(0) if len(pins) > 1 else pins[0]
        return match[1] + own.string[own.end(1) : own.start(2)] + match[2] + own.string[own.end(2) : own.end()]

    text = PIN.sub(pinned, canonical)
    own_needs = dict(_needs_by_job(own_part))
    for job, needs in reversed(list(_needs_by_job(text))):
        own = own_needs.get(job)
        if own and own[1] == needs[1] and not _names_a_dropped_job(own[0], own_part, text):
            text = text[: needs.start()] + own[0] + text[needs.end() :]
    return text


def _pins(text: str) -> dict[str, list[re.Match[str]]]:
    by_action: dict[str, list[re.Match[str]]] = {}
    for pin in PIN.finditer(text):
        by_action.setdefault(_action(pin), []).append(pin)
    return by_action


def _action(pin: re.Match[str]) -> str:
    return re.sub(r"""uses:[ \t]*["']?""", "", pin[1]).casefold()


def _needs_by_job(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for needs in NEEDS.finditer(text):
        outer = [key[2] for key in _KEY.finditer(text, 0, needs.start()) if len(key[1]) < len(needs[1])]
        yield outer[-1] if outer else "", needs


def _names_a_dropped_job(needs: str, old: str, new: str) -> bool:
    dropped = {key[2] for key in _KEY.finditer(old)} - {key[2] for key in _KEY.finditer(new)}
    return not dropped.isdisjoint(re.findall(r"[\w-]+", needs.partition(":")[2]))
