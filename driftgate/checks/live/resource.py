"""One description of a kind of live state, from which reading, comparing, `export` and the remedies all follow.

GitHub's answer is turned into the form in which people declare it. Only what is declared is read and compared.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import (
    Declared,
    Entry,
    Origin,
    declared,
    in_repo_config,
    in_settings_files,
    nothing_declared,
)
from driftgate.checks.live.values import pair_off, same, seen, shown, subject_of
from driftgate.core.errors import did_you_mean
from driftgate.core.finding import Finding, found
from driftgate.core.wording import listing
from driftgate.formats.schema import Schema
from driftgate.inputs import Repo
from driftgate.repo.live import Fields, LiveState, Unseen, not_seen

_NEAR = 0.85


class Part(NamedTuple):
    """The keys that one endpoint shows."""

    keys: tuple[str, ...]
    read: Callable[[LiveState, str], Fields | Unseen | None]  # by name; None where there is no such thing
    # The commands that make it as declared, given what GitHub has, if anything.
    repair: Callable[[LiveState, str, Fields, Fields | None], list[str]]


class Resource(NamedTuple):
    check: str
    noun: str
    section: str  # its key in `.github/settings.yml`, and its file's name in `repo-config/`
    shape: Schema  # of one declaration
    parts: tuple[Part, ...]  # the first one says whether the thing exists
    names: Callable[[LiveState], Collection[str] | Unseen] | None  # on GitHub; None where a repository has just one
    normal: Callable[[LiveState, Fields], Fields] = lambda live, fields: fields  # one spelling of a declaration
    remove: Callable[[LiveState, str], str] | None = None  # where one that a whole list leaves out is a fault
    former_name: Callable[[Fields], str | None] = lambda fields: None  # where a declaration renames one
    ignores_case: bool = True
    built_in: tuple[str, ...] = ()  # GitHub makes these itself
    of_one_repository: bool = False  # a hub would hardly ask it of every member

    def title(self, name: str) -> str:
        return f"the {self.noun} {name}".rstrip()

    def key(self, name: str) -> str:
        return name.casefold() if self.ignores_case else name

    def key_of(self, live: LiveState, fields: Fields) -> str:
        return self.key(self.normal(live, fields)["name"])


class Difference(NamedTuple):
    keys: tuple[str, ...]
    expected: Any
    actual: Any  # `Unseen` for a key that GitHub's answer lacks


def audit(repo: Repo, resource: Resource) -> Iterator[Finding]:
    sections = [*in_settings_files(repo, resource.section), *in_repo_config(repo, resource.section)]
    if not sections:
        raise nothing_declared(repo, f"`{resource.section}`")
    live = repo.live
    key_of = partial(resource.key_of, live) if resource.names else None
    wanted = declared(repo, sections, resource.section, resource.shape, key_of)
    names = resource.names(live) if resource.names else ()
    if isinstance(names, Unseen):
        yield not_seen(resource.check, "", f"the {resource.section.replace('_', ' ')}", names)
        return
    spelling = {resource.key(name): name for name in sorted(names)}
    accounted_for = set(wanted.entries)
    for key, entry in wanted.entries.items():
        fields = resource.normal(live, entry.fields)
        written: str = fields.get("name", "")
        yield from _compare(live, resource, spelling.get(key, written), entry, fields)
        if former := resource.former_name(fields):
            accounted_for.add(resource.key(former))
    others = [name for key, name in spelling.items() if key not in accounted_for]
    # One that is nearly the name of a missing one is the other half of a typo, and must not be deleted.
    missing = wanted.entries.keys() - spelling.keys()
    strays = [name for name in others if not (name in resource.built_in or did_you_mean(name, missing, _NEAR))]
    yield from _strays(live, resource, wanted, strays)


def _compare(live: LiveState, resource: Resource, name: str, entry: Entry, fields: Fields) -> Iterator[Finding]:
    title = resource.title(name)
    parts = [part for part in resource.parts if not fields.keys().isdisjoint(part.keys)]
    if resource.names and resource.parts[0] not in parts:
        parts.insert(0, resource.parts[0])
    hidden: dict[Unseen, list[str]] = {}
    for part in parts:
        actual = part.read(live, name)
        expected = {key: fields[key] for key in part.keys if key in fields}
        if actual is None:
            if not expected or any(value is not None for value in expected.values()):  # what is absent is off
                commands = [command for each in parts for command in each.repair(live, name, fields, None)]
                hint = did_you_mean(name, seen(resource.names(live)) if resource.names else (), _NEAR)
                yield _fault(resource, entry.origin(), name, f"{title} does not exist{hint}", commands)
            return
        if isinstance(actual, Unseen):
            hidden.setdefault(actual, []).extend(expected)
            continue
        for keys, wanted, present in differences(expected, actual):
            subject, what = _subject(name, *keys), f"{title}: {'.'.join(keys)}"
            if isinstance(present, Unseen):
                yield not_seen(resource.check, subject, what, present)
            else:
                message = f"{what} is {_state(present, wanted)}, expected {_state(wanted, present)}"
                yield _fault(resource, entry.origin(*keys), subject, message, part.repair(live, name, fields, actual))
    for unseen, unread in hidden.items():
        what = f"{listing(unread)} of {title}" if unread else title
        yield not_seen(resource.check, _subject(name, *unread if len(unread) == 1 else ()), what, unseen)


def _subject(name: str, *keys: str) -> str:
    return subject_of(*filter(None, [name, *keys]))


def _fault(resource: Resource, origin: Origin, subject: str, message: str, commands: list[str]) -> Finding:
    remedy = gh.remedy(commands, own_file=bool(origin.place.path))
    return found(resource.check, origin.place, subject, message, evidence=origin.evidence, remedy=remedy)


def _strays(live: LiveState, resource: Resource, wanted: Declared, names: list[str]) -> Iterator[Finding]:
    if wanted.whole_list is None or resource.remove is None:
        return
    place = wanted.whole_list.place
    for name in names:
        message = f"{resource.title(name)} is on GitHub, and not in this list"
        remedy = f"add it to the list; or, if nothing uses it or what it holds, run `{resource.remove(live, name)}`"
        yield found(resource.check, place, name, message, remedy=remedy, level="drift")


def exported(live: LiveState, resource: Resource) -> tuple[dict[str, Fields], list[tuple[str, Unseen]]]:
    """A declaration of each one that GitHub has, by name, and what could not be read."""
    names = resource.names(live) if resource.names else [""]
    if isinstance(names, Unseen):
        return {}, [(resource.section, names)]
    members: dict[str, Fields] = {}
    hidden: dict[Unseen, list[str]] = {}
    for name in sorted(set(names).difference(resource.built_in)):
        fields: dict[str, Any] = {}
        for part in resource.parts:
            actual = part.read(live, name)
            if isinstance(actual, Unseen):
                hidden.setdefault(actual, []).extend(part.keys)
            else:
                fields |= actual or {}
        members[name] = resource.normal(live, {"name": name, **fields} if name else fields)
    return members, [(f"{listing([*dict.fromkeys(keys)])} of {resource.section}", why) for why, keys in hidden.items()]


def differences(expected: Fields, actual: Fields, above: tuple[str, ...] = ()) -> Iterator[Difference]:
    """A mapping is a feature that is on, whose declared keys count, and null is one that is off."""
    for key, wanted in expected.items():
        keys = *above, key
        if key not in actual:
            reason = f"GitHub has no such setting{did_you_mean(key, actual, 0.85)}"
            yield Difference(keys, wanted, Unseen(reason, "", "correct its name, or remove it"))
        elif isinstance(wanted, dict) and isinstance(actual[key], dict):
            yield from differences(wanted, actual[key], keys)
        elif isinstance(wanted, dict) or isinstance(actual[key], dict) or not _agree(wanted, actual[key]):
            yield Difference(keys, wanted, actual[key])


def _agree(wanted: Any, present: Any) -> bool:
    """Of the mappings in a list, too, only the declared keys count."""
    are_lists = isinstance(wanted, list) and isinstance(present, list)
    if are_lists and all(isinstance(member, dict) for member in wanted + present):
        return pair_off(wanted, present, differences)
    return same(wanted, present)


def _state(value: Any, other: Any) -> str:
    if isinstance(value, dict) or isinstance(other, dict):
        return "on" if isinstance(value, dict) else "off"
    return shown(value)
