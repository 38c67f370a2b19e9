"""`specs.registry`: a project's registries of decisions, debt and the like, each with an index and a body."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from driftgate.checks.specs import SPECS, has_specs
from driftgate.checks.specs.project import SHORTEST_SPEC, Field, Value, fields, project_of, records, require_proof
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, opens_section
from driftgate.inputs import Repo
from driftgate.repo.clock import stamp_time

_CHECK = "specs.registry"
_FOLDER = "registries"
_REQUIRED = ("decisions", "debt", "security")
_PREFIXES = {
    "decisions": "DEC",
    "debt": "DEBT",
    "security": "SEC",
    "conflicts": "CON",
    "gaps": "GAP",
    "dependencies": "DEP",
    "issues": "ISSUE",
}
_ID = regex(r"[A-Z]+-\d+\b")
_MAX_REVIEW_DAYS = 90
_GOVERNING_SPEC = "specs/features/registry-specs.spec.md"
_KEYS = ("store", "type", "schema_version", "last_reviewed", "entries")
_WORK_ITEM = regex(
    r"(?:implement|fix|add|refactor|resolve|try|migrate|patch|create|build|update|remove)(?:\s|$)", re.IGNORECASE
)
_EXAMPLE = "---\nstore: registry\ntype: {}\nschema_version: 2\nlast_reviewed: 2026-03-01\nentries:{}\n---\n"


class RegistryEntry(NamedTuple):
    id: str
    line: int
    fields: dict[str, Value]

    def value(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""


class Registry(NamedTuple):
    path: str
    type: str  # from the file's name
    fields: dict[str, Field]
    entries: list[RegistryEntry]  # the index in the frontmatter
    sections: dict[str, int]  # the line of each id's heading


class Registries(NamedTuple):
    by_type: dict[str, Registry]
    unreadable: list[Unreadable]


@memoized
def read_registries(repo: Repo) -> Registries:
    result = Registries({}, [])
    for path, name in repo.tree.files_under(repo.tree.follow(_FOLDER) or _FOLDER):
        skipped = "/" in name or name.lower() == "readme.md" or "sync-conflict" in name or repo.excluded(path)
        if name.endswith(".md") and not skipped:
            try:
                registry = _parsed(repo.tree.document(path), name.removesuffix(".md"))
                result.by_type[registry.type] = registry
            except Unreadable as error:
                result.unreadable.append(error)
    return result


def _parsed(document: Document, name: str) -> Registry:
    keys = fields(document)
    listed = records(keys["entries"]) if "entries" in keys else []
    entries = [RegistryEntry(record["id"].text, record["id"].line, record) for record in listed if "id" in record]
    sections = {
        match[0]: document.line_at(heading.start)
        for heading in headings(document)
        if opens_section(heading) and (match := _ID.match(heading.plain))
    }
    return Registry(document.path, name, keys, entries, sections)


@check(
    "specs.registry",
    level="drift",
    reads=SPECS + Files("/registries/*.md", given=has_specs),
    bad={
        "specs/features/billing.spec.md": SHORTEST_SPEC,
        "registries/debt.md": _EXAMPLE.format("debt", " []") + "## DEBT-004: Exports are built in memory\n",
        "registries/decisions.md": _EXAMPLE.format("decisions", " []"),
        "registries/security.md": _EXAMPLE.format("security", " []"),
    },
    good={
        "registries/debt.md": _EXAMPLE.format("debt", "\n  - id: DEBT-004")
        + "## DEBT-004: Exports are built in memory\n"
    },
)
def registry_integrity(repo: Repo) -> Iterator[Finding]:
    """A registry is missing, or its index and body disagree.

    Agents read only the index, so they miss an entry that is not listed there.

    Applies: A LiveSpec project that keeps `registries/`. An overdue review is a note.
    """
    project = project_of(repo)
    registries, errors = read_registries(repo)
    is_governed = _GOVERNING_SPEC in (*project.specs, *(error.path for error in project.unreadable))
    if not (registries.keys() & _PREFIXES.keys() or errors or is_governed):
        raise NotApplicable("the project keeps no registries")
    require_proof(repo)
    yield from (unreadable(_CHECK, error) for error in errors)
    for name in _REQUIRED:
        if not repo.tree.is_file(path := f"{_FOLDER}/{name}.md"):
            remedy = "create it; `entries: []` is enough for its index"
            yield found(_CHECK, Place(path), "", f"the required {name} registry is missing", remedy=remedy)
    for registry in registries.values():
        if registry.type in _PREFIXES:
            yield from _header_faults(registry)
            yield from _review_faults(registry)
            yield from _entry_faults(registry)
        else:
            remedy = f"name it after one of {', '.join(_PREFIXES)}, or move it"
            yield found(
                _CHECK, Place(registry.path), "", f"{registry.type} is no type of registry", remedy=remedy, level="note"
            )


def _header_faults(registry: Registry) -> Iterator[Finding]:
    for key in _KEYS:
        if key not in registry.fields:
            yield found(_CHECK, Place(registry.path), key, f"the frontmatter has no `{key}`", remedy=f"add `{key}:`")
    if (kind := registry.fields.get("type")) and kind.text != registry.type:
        message = f"`type` is {kind.text or 'empty'}, unlike the file's name"
        yield found(
            _CHECK, Place(registry.path, kind.line), kind.text, message, remedy=f"change it to `type: {registry.type}`"
        )


def _review_faults(registry: Registry) -> Iterator[Finding]:
    if (field := registry.fields.get("last_reviewed")) is None:
        return
    place, reviewed = Place(registry.path, field.line), _date(field.text)
    if reviewed is None:
        message = f"`last_reviewed` is {field.text or 'empty'}, which is not a date"
        yield found(_CHECK, place, field.text, message, remedy="write it as YYYY-MM-DD")
    elif (date.fromisoformat(stamp_time()[:10]) - reviewed).days > _MAX_REVIEW_DAYS:
        message = f"it was last reviewed on {reviewed}, over {_MAX_REVIEW_DAYS} days ago"
        remedy = "review the entries, then update `last_reviewed`"
        yield found(_CHECK, place, "last_reviewed", message, remedy=remedy, level="note")


def _date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def _entry_faults(registry: Registry) -> Iterator[Finding]:
    prefix = _PREFIXES[registry.type]
    indexed = set()
    for entry in registry.entries:
        place = Place(registry.path, entry.line)
        if not entry.id.startswith(f"{prefix}-"):
            yield found(_CHECK, place, entry.id, f"{entry.id} has the wrong prefix", remedy=f"start it with {prefix}-")
        elif entry.id in indexed:
            yield found(_CHECK, place, entry.id, f"{entry.id} is in the index twice", remedy="give one a new id")
        elif entry.id not in registry.sections:
            remedy = f"add a `## {entry.id}: ...` section, or remove the entry"
            yield found(_CHECK, place, entry.id, f"{entry.id} is in the index, but has no section", remedy=remedy)
        indexed.add(entry.id)
        if _WORK_ITEM.match(entry.value("summary")):
            message = f"the summary of {entry.id} reads like a work item"
            remedy = "say what is so, not what to do"
            yield found(_CHECK, place, f"{entry.id} summary", message, remedy=remedy, level="note")
    for name, line in registry.sections.items():
        # A heading such as "UTF-8 names" is no entry.
        if name not in indexed and name.partition("-")[0] in _PREFIXES.values():
            message = f"{name} has a section, but is not in the index"
            yield found(
                _CHECK, Place(registry.path, line), name, message, remedy="list it under `entries`, or remove it"
            )
