"""`spec/files.json`, worked out for one member: what it must carry, and the hashes that each part has had before."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from driftgate.core.config import BASELINE_PATH, CONFIG_PATHS, LOCK_PATH
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document, is_binary
from driftgate.formats.globs import expand_braces, matches
from driftgate.formats.markdown import is_markdown
from driftgate.hub.divergences import Ruling, read_gaps, rulings_for
from driftgate.hub.files import FIDELITIES, FILES, read_files
from driftgate.hub.manifests import Hub, HubError
from driftgate.hub.registry import Member
from driftgate.hub.repo_config import unclaimed_type_mechanisms
from driftgate.hub.revisions import revisions_of
from driftgate.hub.templates import rendered, require_known
from driftgate.hub.units import Clause, Unit, clauses_of, digest_in, digest_of, marks_of


class OwnedTree(NamedTuple):
    target: str
    source: str
    include: list[str]
    prune: bool

    def includes(self, relative: str) -> bool:
        return any(matches(glob, relative) for pattern in self.include for glob in expand_braces(pattern))


class Standard(NamedTuple):
    """The hub and the lock both give one of these, so hooks and audits cannot disagree."""

    units: list[Unit]
    trees: list[OwnedTree]
    rulings: list[Ruling]
    clauses: list[Clause]
    outlines: dict[str, list[str]]  # every section that the manifest names in a file, for any member
    retired: list[Ruling]  # the hub's own files, of which members must hold no copy
    past: Callable[[Unit], Iterable[str]]  # the hashes that a unit, or its values and pins, have had
    has_history: Callable[[], bool]
    earlier: Callable[[Unit], Iterable[Document]] = lambda unit: ()  # newest first; a lock holds none


def standard_for(hub: Hub, member: Member, *, is_hub: bool) -> Standard:
    manifest = read_files(hub)
    trees = [] if is_hub else [_owned_tree(tree) for tree in manifest.get("trees", ()) if member.governed_by(tree)]
    entries = applicable_entries(hub, member)
    declared = [unit for entry in entries for unit in _units_of(entry, member)]
    declared += [unit for tree in trees for unit in _units_in(hub, tree)]
    units = [_with_content(hub, member, unit) for unit in _strictest(declared, is_hub)]
    _require_agreement([unit for unit in units if unit.fidelity == "subset" and unit.text is not None])
    revisions = revisions_of(hub)
    revisions.expect(units)

    def earlier(unit: Unit) -> Iterator[Document]:
        for content in revisions.contents(unit.source):
            if not is_binary(content):
                yield Document(unit.path, _filled_in(unit, member, content))

    @cache
    def marks(unit: Unit) -> set[str]:
        return {mark for revision in earlier(unit) for mark in marks_of(unit, revision)}

    return Standard(
        units=units,
        trees=sorted(trees),
        rulings=rulings_for(hub, member),
        clauses=sorted({clause for e in entries for clause in clauses_of(e["path"], e.get("contract", {}))}),
        outlines={} if is_hub else _outlines(hub, {unit.path for unit in units if unit.kind == "section"}),
        retired=[] if is_hub else _retired(hub),
        past=lambda unit: marks(unit) if unit.may_differ else revisions.digests(unit),
        has_history=revisions.complete,
        earlier=earlier,
    )


def _strictest(declared: list[Unit], is_hub: bool) -> list[Unit]:
    """One unit for each thing, though a file may have to hold several subsets."""
    following = {unit.path for unit in declared if unit.follows_pins}
    strictest: dict[tuple[str, str, str, str], Unit] = {}
    for unit in sorted(declared, key=lambda unit: (FIDELITIES.index(unit.fidelity), unit.may_differ)):
        if is_hub and unit.template and unit.path == unit.source:  # the template itself
            unit = unit._replace(fidelity="presence", template=False, follows_pins=False)
        elif unit.path in following and unit.is_copy:
            unit = unit._replace(follows_pins=True)
        subset = unit.source if unit.fidelity == "subset" else ""
        strictest[unit.path, unit.kind if unit.name else "", unit.name.casefold(), subset] = unit
    return [strictest[key] for key in sorted(strictest)]


def _require_agreement(subsets: list[Unit]) -> None:
    for one, other in (pair for pair in combinations(subsets, 2) if pair[0].path == pair[1].path):
        from driftgate.formats.subset.gaps import gaps

        if clash := next(
            (g for g in gaps(one.canonical, other.canonical, any_pin=one.follows_pins) if not g.is_absent), None
        ):
            raise HubError(
                f"the hub's {one.source} and {other.source} disagree about `{clash.way.label}` in {one.path}"
            )


def hub_copy(hub: Hub, member: Member, unit: Unit) -> bytes:
    """The hub's file for a unit, with the member's variables in it."""
    return _filled_in(unit, member, hub.tree.read(unit.source))


def _filled_in(unit: Unit, member: Member, content: bytes) -> bytes:
    return rendered(Document(unit.source, content).raw_text, member.variables).encode() if unit.template else content


@memoized
def undeclared_paths(hub: Hub) -> frozenset[str]:
    """What the hub tracks and the manifest gives to no member. Each repository has driftgate's files of its own."""
    manifest = read_files(hub)
    declared = {posixpath.normpath(entry["path"]) for entry in manifest.get("baseline", ())}
    declared |= {*CONFIG_PATHS, LOCK_PATH, BASELINE_PATH}
    for tree in map(_owned_tree, manifest.get("trees", ())):
        target = hub.tree.resolve(tree.target)
        if target is not None:
            declared.update(path for path, relative in hub.tree.files_under(target) if tree.includes(relative))
    return frozenset(hub.tree.entries.keys() - declared)


def _retired(hub: Hub) -> list[Ruling]:
    gaps = read_gaps(hub)
    retired = sorted(path for path, gap in gaps.items() if gap.disposition == "retire")
    return [gaps[path]._replace(unit=path) for path in retired if path in undeclared_paths(hub)]


def _outlines(hub: Hub, paths: set[str]) -> dict[str, list[str]]:
    names: dict[str, set[str]] = {path: set() for path in sorted(paths)}
    for entry in read_files(hub).get("baseline", ()):
        if (path := posixpath.normpath(entry["path"])) in names:
            names[path].update(section["name"].strip() for section in _sections(entry))
    return {path: sorted(names[path]) for path in names}


def _sections(entry: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [{"name": written} if isinstance(written, str) else written for written in entry.get("sections", ())]


def applicable_entries(hub: Hub, member: Member) -> list[Mapping[str, Any]]:
    unclaimed = unclaimed_type_mechanisms(hub, member)
    return [
        {**entry, "path": posixpath.normpath(entry["path"])}
        for entry in read_files(hub).get("baseline", ())
        if member.governed_by(entry) and posixpath.basename(entry["path"]).lstrip(".").split(".")[0] not in unclaimed
    ]


def _units_of(entry: Mapping[str, Any], member: Member) -> Iterator[Unit]:
    path, source = entry["path"], entry.get("reference", entry["path"])
    file = Unit(path, "file", "", entry.get("fidelity", "presence"), source)
    file = file._replace(template=entry.get("template", False), follows_pins=entry.get("pins") == "follow")
    yield file
    for section in _sections(entry) if is_markdown(path) else ():
        if member.governed_by(section):
            yield file._replace(
                kind="section", name=section["name"].strip(), fidelity=section.get("fidelity", "presence")
            )
    for job in entry.get("contract", {}).get("verbatimJobs", ()):
        yield file._replace(kind="job", name=job, fidelity="verbatim")


def _owned_tree(declared: Mapping[str, Any]) -> OwnedTree:
    source, target = (
        posixpath.normpath(path) for path in (declared["source"], declared.get("target", declared["source"]))
    )
    return OwnedTree(target, source, declared.get("include", ["**"]), declared.get("prune", False))


def _units_in(hub: Hub, tree: OwnedTree) -> Iterator[Unit]:
    source = hub.tree.resolve(tree.source)
    if source is None:
        raise HubError(f"the hub's {hub.manifest_path(FILES)} declares the tree {tree.source}, which the hub lacks")
    for path, relative in hub.tree.files_under(source):
        if tree.includes(relative):
            yield Unit(posixpath.normpath(f"{tree.target}/{relative}"), "tree-file", "", "verbatim", path)


def _with_content(hub: Hub, member: Member, unit: Unit) -> Unit:
    unit = unit._replace(source=hub.tree.real_file(unit.source) or unit.source)
    try:
        if unit.may_differ and hub.tree.is_file(unit.source):
            return _with_text(hub, member, unit)
        return unit._replace(digest=digest_in(unit, hub.tree, unit.source)) if unit.fidelity == "verbatim" else unit
    except Unreadable as error:
        raise HubError(f"the hub's {Unreadable(unit.source, error.cause, error.line)}") from None


def _with_text(hub: Hub, member: Member, unit: Unit) -> Unit:
    template = hub.tree.document(unit.source)
    if unit.template:
        require_known(template, member.variables, member.name)
    text = rendered(template.raw_text, member.variables) if unit.template else template.raw_text
    if unit.fidelity == "verbatim":
        unit = unit._replace(digest=digest_of(unit, text.encode()))
    if unit.kind != "file" or not (unit.follows_pins or unit.is_copy):
        return unit
    unit = unit._replace(text=text)
    unit.require_readable()
    return unit
