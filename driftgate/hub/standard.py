"""`spec/files.json`, worked out for one member: what it must carry, and the hashes that each part has had before."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from driftgate.core.config import BASELINE_PATH, CONFIG_PATHS, LOCK_PATH
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document, is_binary
from driftgate.formats.globs import expand_braces, matches
from driftgate.formats.markdown import is_markdown
from driftgate.formats.schema import FLAG, TEXT, TEXTS, list_of, record
from driftgate.hub.divergences import Ruling, read_gaps, rulings_for
from driftgate.hub.manifests import PATH, WORDS, Hub, HubError
from driftgate.hub.registry import Member
from driftgate.hub.repo_config import unclaimed_type_mechanisms
from driftgate.hub.units import CONTRACT, Clause, Unit, clauses_of, digest_in, digest_of, past_digest, stored_digest
from driftgate.repo.git import BlobError
from driftgate.repo.history import History

_MAX_RENAMES = 5  # each one followed costs two git commands

FILES = "spec/files"
FIDELITIES = ("presence", "intent", "interface", "verbatim")  # loosest first
_FIDELITY = {"type": "string", "enum": FIDELITIES}
_SECTION = {**record(("name",), name=TEXT, fidelity=_FIDELITY, appliesTo=WORDS), "type": ["string", "object"]}
_ENTRY = record(
    ("path",),
    path=PATH,
    fidelity=_FIDELITY,
    appliesTo=WORDS,
    reference=PATH,
    sections=list_of(_SECTION),
    contract=CONTRACT,
)
_TREE = record(("source",), source=PATH, target=PATH, include=TEXTS, prune=FLAG, appliesTo=WORDS)
_SCHEMA = record(baseline=list_of(_ENTRY), trees=list_of(_TREE))


class Revisions:
    """One for each hub, shared by its members. Nothing is read until a copy differs."""

    def __init__(self, hub: Hub) -> None:
        self._history = hub.history
        self._wanted: dict[str, dict[tuple[str, str], Unit]] = {}  # by source, then by kind and name
        self._blobs: dict[str, list[str]] = {}
        self._digests: dict[tuple[str, str, str], str | None] = {}  # by blob, kind and name
        self._lacks_content = False

    def expect(self, units: Iterable[Unit]) -> None:
        """Units that may be asked for, so that one log serves them all and a revision is parsed once."""
        for unit in units:
            if unit.digest:
                self._wanted.setdefault(unit.source, {})[unit.kind, unit.name] = unit

    def digests(self, unit: Unit) -> Iterator[str]:
        """Newest first, and read on demand: a search for a recent copy stops early."""
        if self._history is None or not unit.digest:
            return
        if unit.source not in self._blobs:
            self._blobs |= _blobs_by_path(self._history, self._wanted.keys() - self._blobs.keys())
        for object_id in self._blobs[unit.source]:
            key = object_id, unit.kind, unit.name
            if key not in self._digests:
                self._digests[key] = stored_digest(unit, object_id)
                if self._digests[key] is None:
                    self._read(self._history, object_id, unit.source)
            if digest := self._digests[key]:
                yield digest

    def complete(self) -> bool:
        return self._history is not None and self._history.complete and not self._lacks_content

    def _read(self, history: History, object_id: str, source: str) -> None:
        units = self._wanted[source].values()
        try:
            data = history.git.blob(object_id)
            document = Document(source, data) if any(unit.name for unit in units) and not is_binary(data) else None
            for unit in units:
                key = object_id, unit.kind, unit.name
                if not unit.name:
                    self._digests[key] = digest_of(unit, data)
                elif document:
                    self._digests[key] = past_digest(unit, document)
        except BlobError:
            self._lacks_content = True
        except Unreadable:
            return


def _blobs_by_path(history: History, paths: set[str], renames_left: int = _MAX_RENAMES) -> dict[str, list[str]]:
    """Every content that each path has had, under its earlier names too."""
    blobs: dict[str, list[str]] = {path: [] for path in paths}
    adding_commits = set()
    for change in history.changes(paths, "--full-history", "-m"):
        if change.path in blobs and change.status != "D":
            blobs[change.path].append(change.object_id)
            if change.status == "A":
                adding_commits.add(change.commit)
    moves = [move for move in history.renames_in(adding_commits) if move.path in paths] if renames_left else []
    if moves:
        earlier = _blobs_by_path(history, {move.old_path for move in moves}, renames_left - 1)
        for move in moves:
            blobs[move.path] += earlier[move.old_path]
    return {path: list(dict.fromkeys(ids)) for path, ids in blobs.items()}


@memoized
def revisions_of(hub: Hub) -> Revisions:
    return Revisions(hub)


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
    past: Callable[[Unit], Iterable[str]]
    has_history: Callable[[], bool]


@memoized
def read_files(hub: Hub) -> Mapping[str, Any]:
    return hub.manifest(FILES, _SCHEMA) or {}


def standard_for(hub: Hub, member: Member, *, is_hub: bool) -> Standard:
    manifest = read_files(hub)
    trees = [] if is_hub else [_owned_tree(tree) for tree in manifest.get("trees", ()) if member.governed_by(tree)]
    entries = applicable_entries(hub, member)
    declared = [unit for entry in entries for unit in _units_of(entry, member)]
    declared += [unit for tree in trees for unit in _units_in(hub, tree)]
    strictest: dict[tuple[str, str, str], Unit] = {}
    for unit in sorted(declared, key=lambda unit: FIDELITIES.index(unit.fidelity)):
        strictest[unit.path, unit.kind if unit.name else "", unit.name.casefold()] = unit
    units = [_with_digest(hub, strictest[key]) for key in sorted(strictest)]
    revisions = revisions_of(hub)
    revisions.expect(units)
    return Standard(
        units=units,
        trees=sorted(trees),
        rulings=rulings_for(hub, member),
        clauses=sorted({clause for e in entries for clause in clauses_of(e["path"], e.get("contract", {}))}),
        outlines={} if is_hub else _outlines(hub, {unit.path for unit in units if unit.kind == "section"}),
        retired=[] if is_hub else _retired(hub),
        past=revisions.digests,
        has_history=revisions.complete,
    )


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
    yield Unit(path, "file", "", entry.get("fidelity", "presence"), source)
    for section in _sections(entry) if is_markdown(path) else ():
        if member.governed_by(section):
            yield Unit(path, "section", section["name"].strip(), section.get("fidelity", "presence"), source)
    for job in entry.get("contract", {}).get("verbatimJobs", ()):
        yield Unit(path, "job", job, "verbatim", source)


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


def _with_digest(hub: Hub, unit: Unit) -> Unit:
    unit = unit._replace(source=hub.tree.real_file(unit.source) or unit.source)
    try:
        return unit._replace(digest=digest_in(unit, hub.tree, unit.source)) if unit.fidelity == "verbatim" else unit
    except Unreadable as error:
        raise HubError(f"the hub's {error}") from None
