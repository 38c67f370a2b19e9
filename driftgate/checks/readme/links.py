"""The names of reference definitions."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from driftgate.checks.readme.groups import grouping
from driftgate.checks.readme.kinds import Canonical, Reference, canonical_names, references, suffixes
from driftgate.checks.readme.page import folded, model_source, readme_of
from driftgate.checks.readme.references import Definition, definitions, uses_by_label
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Edit, Finding, found
from driftgate.formats.document import Document
from driftgate.hub.readme import Declaration, read_model
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

CHECK = "readme.links"

_WIDEST_EDIT = 10_000  # every rename would otherwise copy the whole of one huge line
_KINDS = {
    "anchor": "an anchor in this page",
    "shield": "an image",
    "distribution": "a page of this project",
    "local": "a path in this repository",
    "external": "an outside address",
}


@check(
    "readme.links",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={"TODO": "[bugs]: https://github.com/acme/shop/issues"},
    good={"TODO": "[issues-link]: https://github.com/acme/shop/issues"},
)
def links(repo: Repo) -> Iterator[Finding]:
    """A reference definition has the wrong name or group.

    Text can move between repositories when one destination has one name in all of them.

    Applies: The hub's `spec/readme-sections.json` has `linkGroups`, `linkNaming` or `canonicalLinks`.
    """
    model = read_model(repo.hub)
    if not any(model.get(key) for key in ("linkGroups", "linkNaming", "canonicalLinks")):
        raise NotApplicable("the hub declares nothing about links")
    document = readme_of(repo)
    everything = references(repo)
    if not everything:
        raise NotApplicable("the README has no reference definitions")
    yield from _naming(document, model, everything, model_source(repo))
    yield from grouping(document, model, everything, model_source(repo))
    if any(reference.kind is None for reference in everything):
        remedy = "pass `--repo OWNER/NAME`, or give the hub's registry an `owner`"
        raise Unavailable("the repository's owner is unknown, so its own links cannot be told from others", remedy)


def _naming(document: Document, model: Declaration, everything: list[Reference], source: str) -> Iterator[Finding]:
    canonical = dict(canonical_names(model, everything))
    endings = suffixes(model)
    wanted = {each: _wanted_name(each, canonical.get(each), endings) for each in everything if each.kind}
    claims = Counter(folded(name) for name in wanted.values())
    for reference, name in wanted.items():
        definition = reference.definition
        if folded(name) == folded(definition.name):
            continue
        fixed = canonical.get(reference)
        if fixed:
            message = f"[{definition.name}] points at {definition.url}, which the hub names [{name}]"
        else:
            message = f"[{definition.name}] is {_KINDS[reference.kind or '']}, so its name should be [{name}]"
        free = claims[folded(name)] == 1 and folded(name) not in definitions(document)
        yield found(
            CHECK,
            document.place(definition.start),
            definition.name,
            message,
            evidence=source,
            remedy="rename it, here and where it is used"
            if free
            else f"keep one [{name}], and merge or rename the rest",
            edits=_renaming(document, definition, name) if free and not (fixed and fixed.qualified) else (),
        )


def _wanted_name(reference: Reference, canonical: Canonical | None, endings: dict[str, str]) -> str:
    name = reference.definition.name
    if canonical and not canonical.qualified:
        return canonical.name
    if canonical:
        ending = f"-{canonical.name}"
        return name if name.casefold().endswith(ending.casefold()) else reference.home.rpartition("/")[2] + ending
    suffix = endings.get(reference.kind or "")
    if suffix is None or (suffix and name.casefold().endswith(suffix)):
        return name
    worn = next((ending for ending in endings.values() if ending and name.casefold().endswith(ending)), "")
    return (name[: len(name) - len(worn)] or name) + suffix


def _renaming(document: Document, definition: Definition, name: str) -> list[Edit]:
    """One edit for each line. There are none where a use is `[name]` or `[name][]`, whose name is its text."""
    starts = [definition.start]
    written = f"][{definition.name}]"
    for use in uses_by_label(document).get(folded(definition.name), ()):
        if not document.text.endswith(written, use.start, use.end):
            return []
        starts.append(use.end - len(definition.name) - 1)
    by_line: dict[int, list[int]] = {}
    for start in sorted(starts):
        by_line.setdefault(document.line_at(start), []).append(start)
    edits: list[Edit] = []
    size = len(definition.name)
    for on_line in by_line.values():
        if on_line[-1] - on_line[0] > _WIDEST_EDIT:
            return []
        between = [document.text[left + size : right] for left, right in pairwise(on_line)]
        edit = document.replacing(on_line[0], on_line[-1] + size, name.join(["", *between, ""]), f"rename to [{name}]")
        if not edit:
            return []
        edits += edit
    return edits
