"""`.driftgate.lock`: what the hub asks of this repository, so that hooks need neither the hub nor the network."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from driftgate.core.config import LOCK_PATH, Settings
from driftgate.core.errors import Unreadable
from driftgate.formats import schema
from driftgate.formats.document import Document
from driftgate.formats.jsonfile import dump_by_line, parse_json
from driftgate.formats.node import Node
from driftgate.formats.schema import FLAG, TEXT, TEXTS, list_of, record
from driftgate.hub.divergences import Ruling
from driftgate.hub.files import FIDELITIES
from driftgate.hub.manifests import PATH
from driftgate.hub.standard import OwnedTree, Standard
from driftgate.hub.units import RULES, Clause, Unit, marks_of
from driftgate.repo import settings
from driftgate.repo.tree import Tree

FORMAT_VERSION = 2  # written only where a unit may differ, so that earlier releases go on reading every other lock

_UNIT = record(
    ("path", "kind", "fidelity"),
    path=PATH,
    kind={"type": "string", "enum": ("file", "section", "job", "tree-file")},
    name=TEXT,
    fidelity={"type": "string", "enum": FIDELITIES},
    source=PATH,
    hash=TEXT,
    past=TEXT,
    template=FLAG,
    pins=TEXT,
    text=TEXT,
    base=TEXT,
)
_RULINGS = list_of(record(Ruling._fields, unit=TEXT, disposition=TEXT, reason=TEXT))
_SCHEMA = record(
    ("version", "units"),
    version={"type": "integer"},
    hub=TEXT,
    commit=TEXT,
    repo=TEXT,
    history=FLAG,
    defaults=settings.SCHEMA,
    trees=list_of(record(OwnedTree._fields, target=PATH, source=PATH, include=TEXTS, prune=FLAG)),
    rulings=_RULINGS,
    retired=_RULINGS,
    contracts=list_of(record(Clause._fields, path=PATH, rule={"type": "string", "enum": RULES}, job=TEXT, text=TEXT)),
    outlines=list_of(record(("path", "sections"), path=PATH, sections=TEXTS)),
    units=list_of(_UNIT),
)


class Lock(NamedTuple):
    hub: str
    commit: str | None
    repo: str | None  # the registry's name for this repository
    defaults: Settings
    standard: Standard
    bases: Mapping[str, str]  # by path, the hub's text that each `merge` file has taken


def read_lock(tree: Tree) -> Lock | None:
    if LOCK_PATH not in tree.entries:
        return None
    document = tree.document(LOCK_PATH)
    try:
        data = _checked(document, _unplaced(json.loads(document.text)))
    except (ValueError, RecursionError, Unreadable):  # the slower parser allows comments, and knows each fault's line
        data = _checked(document, parse_json(document))
    past = {_unit(row): set(row.get("past", "").split()) for row in data["units"]}
    standard = Standard(
        units=list(past),
        trees=[OwnedTree(**row) for row in data.get("trees", ())],
        rulings=[Ruling(**row) for row in data.get("rulings", ())],
        clauses=[Clause(**row) for row in data.get("contracts", ())],
        outlines={row["path"]: row["sections"] for row in data.get("outlines", ())},
        retired=[Ruling(**row) for row in data.get("retired", ())],
        past=past.__getitem__,
        has_history=lambda: data.get("history", False),
    )
    merging = (row for row in data["units"] if row["fidelity"] == "merge" and "text" in row)
    bases = {row["path"]: row.get("base", row["text"]) for row in merging}
    return Lock(data.get("hub", ""), data.get("commit"), data.get("repo"), data.get("defaults", {}), standard, bases)


def _checked(document: Document, root: Node) -> Any:
    if version := root.get("version"):
        schema.check_format_version(document, version.value, FORMAT_VERSION, version.start)
    return schema.read(document, root, _SCHEMA)


def _unplaced(value: Any) -> Node:
    """A node without positions."""
    if isinstance(value, dict):
        return Node({key: _unplaced(member) for key, member in value.items()}, "", 0, 0)
    if isinstance(value, list):
        return Node([_unplaced(member) for member in value], "", 0, 0)
    if isinstance(value, float):
        raise ValueError("only the slower parser keeps a decimal as it is written")
    return Node(value, str(value), 0, 0)


def dump_lock(lock: Lock) -> str:
    standard = lock.standard
    units = [_row(unit, lock) for unit in standard.units]
    return dump_by_line(
        {
            "version": FORMAT_VERSION if any(unit.may_differ for unit in standard.units) else 1,
            "hub": lock.hub,
            "commit": lock.commit,
            "repo": lock.repo,
            "history": standard.has_history(),
            "defaults": lock.defaults,
            "trees": [tree._asdict() for tree in standard.trees],
            "rulings": [ruling._asdict() for ruling in standard.rulings],
            "retired": [ruling._asdict() for ruling in standard.retired],
            "contracts": [clause._asdict() for clause in standard.clauses],
            "outlines": [{"path": path, "sections": names} for path, names in standard.outlines.items()],
            "units": units,
        }
    )


def differences(old: Standard, new: Standard) -> list[str]:
    """The labels of the units, trees, contracts and rulings on which two standards disagree."""
    labels = {unit.label for unit in set(old.units) ^ set(new.units)}
    labels |= {tree.target for tree in (*old.trees, *new.trees) if (tree in old.trees) != (tree in new.trees)}
    labels |= {ruling.unit for ruling in set(old.rulings) ^ set(new.rulings)}
    labels |= {ruling.unit for ruling in set(old.retired) ^ set(new.retired)}
    labels |= {clause.path for clause in set(old.clauses) ^ set(new.clauses)}
    for path in old.outlines.keys() & new.outlines.keys():
        labels |= {f"{path} > {name}" for name in set(old.outlines[path]) ^ set(new.outlines[path])}
    return sorted(labels)


def _unit(row: Mapping[str, Any]) -> Unit:
    return Unit(
        path=row["path"],
        kind=row["kind"],
        name=row.get("name", ""),
        fidelity=row["fidelity"],
        source=row.get("source", row["path"]),
        digest=row.get("hash"),
        template=row.get("template", False),
        follows_pins=row.get("pins") == "follow",
        text=row.get("text"),
    )


def _row(unit: Unit, lock: Lock) -> dict[str, object]:
    present = {unit.digest} if unit.text is None else marks_of(unit, unit.canonical)
    row = {
        "path": unit.path,
        "kind": unit.kind,
        "name": unit.name,
        "fidelity": unit.fidelity,
        "source": unit.source if unit.source != unit.path else "",
        "template": unit.template,
        "pins": "follow" * unit.follows_pins,
        "hash": unit.digest,
        "past": " ".join(sorted(set(lock.standard.past(unit)) - present)) if unit.has_content else "",
    }
    base = lock.bases.get(unit.path, unit.text) if unit.fidelity == "merge" else unit.text
    texts = {"text": unit.text, "base": None if base == unit.text else base}
    return {key: value for key, value in row.items() if value} | {k: v for k, v in texts.items() if v is not None}
