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
_TASK_RUNNER = r"make|just|task|mise run"
_ELSEWHERE = regex(
    r"""(?:\b(?:cd|pushd)|\s--(?:prefix|dir(?:ectory)?|cwd|project|manifest-path)|\s-[Cef])[ =]["']?([^\s"';&\[]+)"""
)


def in_workflow(document: Document) -> Iterator[Pin]:
    if not _MAY_SET_UP.search(document.text):
        return
    jobs = dig(load_data(document), "jobs")
    for keys in [("jobs", name) for name in jobs] if isinstance(jobs, dict) else [("runs",)]:
        job = _Job(document, keys)
        for pin in side_by_side(job.pins()):
            folders = job.folders_built_with(pin.language)
            yield from (pin._replace(folder=folder) for folder in folders)
            if not folders:
                yield pin._replace(role="spare")


class _Job:
    def __init__(self, document: Document, keys: Keys) -> None:
        self._document, self._keys = document, keys
        self._file = load_data(document)
        self._data = dig(self._file, *keys)
        steps = dig(self._data, "steps")
        self._steps: list[Any] = steps if isinstance(steps, list) else []

    def pins(self) -> Iterator[Pin]:
        for keys in (*self._keys, "container"), (*self._keys, "container", "image"):
            if image := value_at(self._document, *keys):
                yield from in_image(image, f"{self._keys[-1]}")
        for index, step in enumerate(self._steps):
            keys = *self._keys, "steps", index
            inputs, uses = dig(step, "with"), str(dig(step, "uses"))
            is_rust = re.search(r"rust[\w-]*-toolchain@|-rs/toolchain@", uses)
            for name in inputs if isinstance(inputs, dict) else ():
                if language := RUST if is_rust and name == "toolchain" else _INPUTS.get(name):
                    yield from self._resolved(language, (*keys, "with", name), keys)
            if uses.startswith("dtolnay/rust-toolchain@") and not dig(inputs, "toolchain"):
                action = value_at(self._document, *keys, "uses")
                for ref in matches_in(self._document, r"@(\d+\.[\d.]+|[a-z]+)$", *action.span) if action else ():
                    yield Pin(RUST, "pin", ref, f"{self._keys[-1]}")

    def _resolved(self, language: Language, keys: Keys, step: Keys, role: Role = "pin") -> Iterator[Pin]:
        """The versions at a key, which may stand for a variable or a matrix."""
        if (value := value_at(self._document, *keys)) is None:
            return
        if expression := _EXPRESSION.fullmatch(value.text):
            places = self._places_of(expression[1], expression[2], step) if "with" in keys else []
            for place in places:
                yield from self._resolved(language, place, step, "listed" if len(places) > 1 else "pin")
        else:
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

    def folders_built_with(self, language: Language) -> list[str]:
        """None of them where the language only runs a tool, or where the job's code is not this repository's."""
        if any(dig(step, "with", "repository") for step in self._steps if "checkout@" in str(dig(step, "uses"))):
            return []
        defaults = (dig(scope, "defaults", "run", "working-directory") for scope in (self._data, self._file))
        default = next(filter(None, defaults), "")
        building = re.compile(rf"(?m)^[^#\n]*?(?<![\w.-])(?:{language.builds}|{_TASK_RUNNER})(?![\w.-])")
        folders = []
        for step in self._steps:
            script = f"{dig(step, 'run') or dig(step, 'uses')}"
            if (command := building.search(script)) or dig(step, "with", "bundler-cache"):
                line_end = command.end() + len(script[command.end() :].partition("\n")[0]) if command else 0
                moves = _ELSEWHERE.findall(script, 0, line_end)
                home = dig(step, "working-directory") or dig(step, "with", "working-directory") or default
                folders.append(posixpath.normpath(posixpath.join(str(home), *moves[-1:])))
        if not folders and not any(dig(step, "run") for step in self._steps) and self._keys == ("runs",):
            return [""]  # an action that only sets up, for the jobs that call it
        return list(
            dict.fromkeys(
                folder.removeprefix(".") if folder == "." else folder for folder in folders if "$" not in folder
            )
        )


def _lines_of(value: Value) -> list[Value]:
    return matches_in(value.document, r"^[ \t]+(\S+)$", *value.span) if "\n" in value.text else [value]
