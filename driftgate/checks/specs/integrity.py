"""`specs.registry`."""

import re
from collections.abc import Iterator
from datetime import date

from driftgate.checks.specs import has_specs
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.registries import FOLDER, PREFIXES, REQUIRED, Registry, read_registries
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import regex
from driftgate.inputs import Repo
from driftgate.repo.clock import stamp_time

CHECK = "specs.registry"
REVIEW_DAYS = 90
_GOVERNING_SPEC = "specs/features/registry-specs.spec.md"
_KEYS = ("store", "type", "schema_version", "last_reviewed", "entries")
_WORK_ITEM = regex(
    r"(?:implement|fix|add|refactor|resolve|try|migrate|patch|create|build|update|remove)(?:\s|$)", re.IGNORECASE
)


@check(
    "specs.registry",
    level="drift",
    reads=Files("*", given=has_specs),
    bad={"TODO": "entries: []\n---\n## DEBT-004: Exports are built in memory"},
    good={"TODO": "entries:\n  - id: DEBT-004\n---\n## DEBT-004: Exports are built in memory"},
)
def registry(repo: Repo) -> Iterator[Finding]:
    """A registry is missing, or its index and body disagree.

    Agents read the index alone, so an entry that it lacks is lost to them.

    Applies: A LiveSpec project that keeps `registries/`. An overdue review is a note.
    """
    project = project_of(repo)
    registries, errors = read_registries(repo)
    if not (registries.keys() & PREFIXES.keys() or errors or _GOVERNING_SPEC in project.specs):
        raise NotApplicable("the project keeps no registries")
    yield from (unreadable(CHECK, error) for error in errors)
    for name in REQUIRED:
        if not repo.tree.is_file(path := f"{FOLDER}/{name}.md"):
            remedy = "create it; `entries: []` is enough for its index"
            yield found(CHECK, Place(path), "", f"the required {name} registry is missing", remedy=remedy)
    for one in registries.values():
        if one.type in PREFIXES:
            yield from _header(one)
            yield from _review(one)
            yield from _entries(one)
        else:
            remedy = f"name it after one of {', '.join(PREFIXES)}, or move it"
            yield found(CHECK, Place(one.path), "", f"{one.type} is no type of registry", remedy=remedy, level="note")


def _header(one: Registry) -> Iterator[Finding]:
    for key in _KEYS:
        if key not in one.fields:
            yield found(CHECK, Place(one.path), key, f"the frontmatter has no `{key}`", remedy=f"add `{key}:`")
    if (kind := one.fields.get("type")) and kind.text != one.type:
        message = f"`type` is {kind.text or 'empty'}, unlike the file's name"
        yield found(CHECK, Place(one.path, kind.line), kind.text, message, remedy=f"write `type: {one.type}`")


def _review(one: Registry) -> Iterator[Finding]:
    if (field := one.fields.get("last_reviewed")) is None:
        return
    place, reviewed = Place(one.path, field.line), _date(field.text)
    if reviewed is None:
        message = f"`last_reviewed` is {field.text or 'empty'}, which is not a date"
        yield found(CHECK, place, field.text, message, remedy="write it as YYYY-MM-DD")
    elif (date.fromisoformat(stamp_time()[:10]) - reviewed).days > REVIEW_DAYS:
        message = f"it was last reviewed on {reviewed}, over {REVIEW_DAYS} days ago"
        remedy = "review the entries, then update `last_reviewed`"
        yield found(CHECK, place, "last_reviewed", message, remedy=remedy, level="note")


def _date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def _entries(one: Registry) -> Iterator[Finding]:
    prefix = PREFIXES[one.type]
    indexed = set()
    for entry in one.entries:
        place = Place(one.path, entry.line)
        if not entry.id.startswith(f"{prefix}-"):
            yield found(CHECK, place, entry.id, f"{entry.id} has the wrong prefix", remedy=f"start it with {prefix}-")
        elif entry.id in indexed:
            yield found(CHECK, place, entry.id, f"{entry.id} is in the index twice", remedy="give one a new id")
        elif entry.id not in one.sections:
            remedy = f"add a `## {entry.id}: ...` section, or remove the entry"
            yield found(CHECK, place, entry.id, f"{entry.id} is in the index, but has no section", remedy=remedy)
        indexed.add(entry.id)
        if _WORK_ITEM.match(entry.value("summary")):
            message = f"the summary of {entry.id} reads like a work item"
            remedy = "say what is so, not what to do"
            yield found(CHECK, place, f"{entry.id} summary", message, remedy=remedy, level="note")
    for name, line in one.sections.items():
        # A heading such as "UTF-8 names" is no entry.
        if name not in indexed and name.partition("-")[0] in PREFIXES.values():
            message = f"{name} has a section, but is not in the index"
            yield found(CHECK, Place(one.path, line), name, message, remedy="list it under `entries`, or remove it")
