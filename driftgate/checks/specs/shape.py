"""`specs.format` and `specs.layout`: what a spec must hold, and where it belongs."""

import re
from collections.abc import Iterator

from driftgate.checks.specs import SPECS, has_specs
from driftgate.checks.specs.project import MISSPELLED, SHORTEST_SPEC, SUFFIX, Spec, fields, project_of
from driftgate.core.check import Files, check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.inputs import Repo

_FORMAT, _LAYOUT = "specs.format", "specs.layout"
TAXONOMY = "specs/workspace/taxonomy.spec.md"
# Each folder, with the keys that the full field set asks of its specs.
_FOLDERS = {
    "workspace": ("applies_to",),
    "foundation": ("derives-from", "supports"),
    "strategy": ("derives-from",),
    "features": ("satisfies", "guided-by"),
    "interfaces": ("supports",),
    "artifacts": ("specifies",),
}
_OLD_FOLDERS = ("1-requirements", "2-strategy", "3-behaviors", "3-contracts", "3-artifacts")
_REQUIRED = {"criticality": "CRITICAL or IMPORTANT", "failure_mode": "what breaks without it"}
_FULL_SET = ("type", "category", "fidelity", "governed-by")
_CHOICES = {
    "criticality": ("CRITICAL", "IMPORTANT"),
    "fidelity": ("full-detail", "behavioral", "decisions-only", "process"),
}
_UNVALIDATED_SPEC = """\
---
criticality: CRITICAL
failure_mode: Invoices go out twice
---
## Requirements
- [!] Each invoice is sent once
"""


@check(
    "specs.format",
    level="drift",
    reads=SPECS,
    bad={"specs/features/billing.spec.md": _UNVALIDATED_SPEC},
    good={"specs/features/billing.spec.md": _UNVALIDATED_SPEC + "\n## Validation\n- A retry sends nothing\n"},
)
def spec_format(repo: Repo) -> Iterator[Finding]:
    """A spec lacks a required field or section.

    Without its failure mode and its validation, nobody can tell whether a spec matters or is met.

    Applies: A LiveSpec project: one whose `specs/**/*.spec.md` have `criticality` or `failure_mode`.
    """
    project = project_of(repo)
    yield from (unreadable(_FORMAT, error) for error in project.unreadable)
    uses_full_set = 2 * sum("fidelity" in spec.fields for spec in project.specs.values()) > len(project.specs)
    for spec in project.specs.values():
        yield from _format_faults(spec)
        wanted = (*_FULL_SET, *_FOLDERS.get(spec.folder, ())) if uses_full_set else ()
        if missing := ", ".join(f"`{key}`" for key in wanted if key not in spec.fields):
            message = f"the frontmatter lacks {missing}, though most specs here use the full field set"
            yield found(_FORMAT, Place(spec.path), "full field set", message, remedy=f"add {missing}", level="note")


def _format_faults(spec: Spec) -> Iterator[Finding]:
    place = Place(spec.path)
    for key, meaning in _REQUIRED.items():
        if not spec.value(key):
            yield found(_FORMAT, place, key, f"the frontmatter has no `{key}`", remedy=f"add `{key}:` with {meaning}")
    for name in "Requirements", "Validation":
        if spec.section(name) is None:
            remedy = f"add a `## {name}` section, outside any code block"
            yield found(_FORMAT, place, f"## {name}", f"there is no `## {name}` section", remedy=remedy)
    if spec.section("Requirements") and "[!]" not in spec.document.text:
        remedy = "start each critical requirement with `- [!]`"
        yield found(_FORMAT, place, "[!]", "no requirement is marked `[!]`", remedy=remedy, level="note")
    for key, field in spec.fields.items():
        place = Place(spec.path, field.line)
        if key in _CHOICES and field.text and field.text not in _CHOICES[key]:
            remedy = f"change it to one of {', '.join(_CHOICES[key])}"
            yield found(_FORMAT, place, field.text, f"`{key}` is {field.text}", remedy=remedy, level="note")
        elif key in MISSPELLED:
            remedy = f"change it to `{MISSPELLED[key]}`"
            yield found(_FORMAT, place, key, f"`{key}` is spelled with an underscore", remedy=remedy, level="note")


@check(
    "specs.layout",
    level="drift",
    reads=SPECS + Files("/specs/**/*.md", given=has_specs),
    bad={"specs/misc/billing.spec.md": SHORTEST_SPEC, "specs/features/export.spec.md": SHORTEST_SPEC},
    good={"specs/misc/billing.spec.md": None, "specs/features/billing.spec.md": SHORTEST_SPEC},
)
def layout(repo: Repo) -> Iterator[Finding]:
    """A spec is outside the folders of the taxonomy.

    The folder says what kind of spec it is, and where an agent will look for it.

    Applies: A LiveSpec project: one whose `specs/**/*.spec.md` have `criticality` or `failure_mode`.
    """
    project = project_of(repo)
    yield from (unreadable(_LAYOUT, error) for error in project.unreadable)
    taxonomy = project.specs[TAXONOMY].document.text if TAXONOMY in project.specs else ""
    known = {*_FOLDERS, *_OLD_FOLDERS, *re.findall(r"(?<![\w-])([\w-]+)/", taxonomy)}
    # Earlier versions of LiveSpec named their folders in several ways.
    current = any(spec.folder in ("foundation", "features") for spec in project.specs.values())
    for spec in project.specs.values():
        category = spec.value("category")
        if spec.folder not in known:
            where = f"specs/{spec.folder}/ is not a folder" if spec.folder else "it is in no folder"
            remedy = f"move it under one of {', '.join(_FOLDERS)}, or name its folder in {TAXONOMY}"
            message = f"{where} of the taxonomy"
            yield found(_LAYOUT, Place(spec.path), "", message, remedy=remedy, level="drift" if current else "note")
        elif category in _FOLDERS and spec.folder in _FOLDERS and category != spec.folder:
            message = f"`category` is {category}, but the spec is in specs/{spec.folder}/"
            remedy = f"change it to `category: {spec.folder}`, or move the spec"
            yield found(_LAYOUT, Place(spec.path, spec.fields["category"].line), category, message, remedy=remedy)
    yield from _misnamed(repo)


def _misnamed(repo: Repo) -> Iterator[Finding]:
    for path, _ in repo.tree.files_under("specs"):
        if path.endswith(".md") and not path.endswith((SUFFIX, ".metaspec.md")) and "sync-conflict" not in path:
            try:
                keys = fields(repo.tree.document(path))
            except Unreadable as error:
                yield unreadable(_LAYOUT, error)
                continue
            if keys.keys() >= _REQUIRED.keys():
                message = f"it has a spec's frontmatter, but is not checked, as its name does not end in {SUFFIX}"
                yield found(_LAYOUT, Place(path), "", message, remedy="rename it if it is a spec", level="note")
