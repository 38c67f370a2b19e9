"""The versions that the jobs of a workflow, or the steps of an action, set up."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from driftgate.checks.versions.toolchain.images import in_image
from driftgate.checks.versions.toolchain.languages import LANGUAGES, RUST, Language
from driftgate.checks.versions.toolchain.pins import Pin, Role, side_by_side
from driftgate.core.lazy import regex
from driftgate.formats.data import Keys, dig, load_data
from driftgate.formats.document import Document
from driftgate.project.versions import Value, matches_in, value_at

_INPUTS = {f"{language.tools[0]}-version": language for language in LANGUAGES}
_MAY_SET_UP = regex(r"-version\b|toolchain|container")
_EXPRESSION = regex(r"\$\{\{\s*(env|matrix|inputs)\.([\w.-]+)\s*\}\}")
_SETS_UP = regex(r"setup|toolchain|cache|checkout")
_CD = regex(r"""\b(?:cd|pushd) ["']?([^\s"';&]+)""")
_FOLDER_OPTION = regex(
    r"""\s(?:--(?:prefix|dir(?:ectory)?|cwd|project|manifest-path)|-[Cefr])[ =]["']?([^\s"';&\[]+)"""
)


def in_workflow(document: Document) -> Iterator[Pin]:
    if not _MAY_SET_UP.search(document.text):
        return
    jobs = dig(load_data(document), "jobs")
    for keys in [("jobs", name) for name in jobs] if isinstance(jobs, dict) else [("runs",)]:
        yield from side_by_side(_Job(document, keys).pins())


class _Job:
    def __init__(self, document: Document, keys: Keys) -> None:
        self._document, self._keys = document, keys
        self._file = load_data(document)
        self._data = dig(self._file, *keys)
        steps = dig(self._data, "steps")
        self._steps: list[Any] = steps if isinstance(steps, list) else []

    def pins(self) -> Iterator[Pin]:
        """One for each folder that it builds, and a spare one if there is none."""
        images = (value_at(self._document, *self._keys, "container", *inner) for inner in ((), ("image",)))
        pins = [(0, pin) for image in images if image for pin in in_image(image, f"{self._keys[-1]}")]
        pins += ((index, pin) for index in range(len(self._steps)) for pin in self._set_up_at(index))
        for index, pin in pins:
            folders = self._folders_built(pin.language, self._steps[index:])
            named = pin._replace(name=f"{self._keys[-1]} {dig(self._data, 'name') or ''}")
            yield from [named._replace(folder=folder) for folder in folders] or [named._replace(role="spare")]

    def _set_up_at(self, index: int) -> Iterator[Pin]:
        step = *self._keys, "steps", index
        inputs, uses = dig(self._steps, index, "with"), value_at(self._document, *step, "uses")
        is_rust = uses and re.search(r"rust[\w-]*-toolchain@|-rs/toolchain@", uses.text)
        for name in inputs if isinstance(inputs, dict) else ():
            if language := RUST if is_rust and name == "toolchain" else _INPUTS.get(name):
                yield from self._resolved(language, (*step, "with", name), step)
        if uses and uses.text.startswith("dtolnay/rust-toolchain@") and not dig(inputs, "toolchain"):
            refs = matches_in(self._document, r"@(\d+\.[\d.]+|[a-z]+)$", *uses.span)
            yield from (Pin(RUST, "pin", ref, f"{self._keys[-1]}") for ref in refs)

    def _resolved(self, language: Language, keys: Keys, step: Keys, role: Role = "pin") -> Iterator[Pin]:
        """The versions at a key, which may stand for a variable or a matrix."""
        if (value := value_at(self._document, *keys)) is None:
            return
        if expression := _EXPRESSION.fullmatch(value.text):
            places = self._places_of(expression[1], expression[2], step) if "with" in keys else []
            for place in places:
                yield from self._resolved(language, place, step, "listed" if len(places) > 1 else "pin")
        elif "${{" not in value.text:
            slot = f"{keys[1]}" if keys[0] in ("jobs", "env") else ""
            yield from (Pin(language, role, line, slot) for line in _lines_of(value))

    def _places_of(self, context: str, name: str, step: Keys) -> list[Keys]:
        if context == "env":
            return [keys for scope in (step, self._keys, ()) if dig(self._file, *(keys := (*scope, "env", name)))][:1]
        if context == "inputs":  # a workflow's callers and its manual runs choose their own
            return [("inputs", name, "default")]
        matrix, (axis, *inner) = (*self._keys, "strategy", "matrix"), name.split(".")
        places = [(*member, *inner) for member in self._members((*matrix, axis))]
        places += [(*member, axis, *inner) for member in self._members((*matrix, "include"))]
        return [keys for keys in places if dig(self._file, *keys) is not None]

    def _members(self, keys: Keys) -> list[Keys]:
        members = dig(self._file, *keys)
        return [(*keys, index) for index in range(len(members))] if isinstance(members, list) else []

    def _folders_built(self, language: Language, steps: list[Any]) -> list[str]:
        """None of them where the language only runs a tool, or where the job's code is not this repository's."""
        if any(dig(step, "with", "repository") for step in self._steps if "checkout@" in str(dig(step, "uses"))):
            return []
        defaults = (dig(scope, "defaults", "run", "working-directory") for scope in (self._data, self._file))
        default = next(filter(None, defaults), "")
        folders = []
        for step in steps:
            script = f"{dig(step, 'run') or dig(step, 'uses')}"
            if (command := language.is_built_by(script)) or dig(step, "with", "bundler-cache"):
                before, line = (script[: command.end()], script[command.start() :]) if command else ("", "")
                moves = *_CD.findall(before)[-1:], *_FOLDER_OPTION.findall(line.partition("\n")[0])[:1]
                home = dig(step, "working-directory") or dig(step, "with", "working-directory") or default
                folders.append(posixpath.normpath(posixpath.join(str(home), *moves)))
        # Where nothing else happens, the setup is for whatever comes after: an action's caller, above all.
        if not folders and not any(dig(s, "run") or not _SETS_UP.search(str(dig(s, "uses"))) for s in steps):
            folders.append(posixpath.normpath(str(default)))
        return ["" if folder == "." else folder for folder in dict.fromkeys(folders) if "$" not in folder]


def _lines_of(value: Value) -> list[Value]:
    return matches_in(value.document, r"^[ \t]+(\S+)[ \t\r]*$", *value.span) if "\n" in value.text else [value]
