"""Reads `spec/files.json`, and refuses a key that would ask for nothing where it stands."""

from collections.abc import Iterator, Mapping
from typing import Any

from driftgate.core.lazy import memoized
from driftgate.formats.data import data_format, parse_data
from driftgate.formats.markdown import is_markdown
from driftgate.formats.node import Node
from driftgate.formats.schema import FLAG, TEXT, TEXTS, list_of, record
from driftgate.hub.manifests import PATH, WORDS, Hub, HubError
from driftgate.hub.pins import can_hold_pins
from driftgate.hub.units import CONTRACT

FILES = "spec/files"
FIDELITIES = ("presence", "intent", "interface", "subset", "merge", "verbatim")  # loosest first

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
    template=FLAG,
    pins={"type": "string", "enum": ("follow",)},
)
_TREE = record(("source",), source=PATH, target=PATH, include=TEXTS, prune=FLAG, appliesTo=WORDS)
_SCHEMA = record(baseline=list_of(_ENTRY), trees=list_of(_TREE))
_OF_A_FILE = ("template", "pins", "contract", "sections")

_Misfit = tuple[Node, str]


@memoized
def read_files(hub: Hub) -> Mapping[str, Any]:
    manifest: Mapping[str, Any] = hub.manifest(FILES, _SCHEMA) or {}
    if manifest:
        document = hub.tree.document(hub.manifest_path(FILES) or "")
        root = parse_data(document)
        for node, cause in _misfits(root):
            raise HubError(f"the hub's {document.error(cause, node.key_start or node.start)}")
        # Hubs list such names for people to read, and those hubs must go on working.
        for entry in _at(root, "baseline"):
            if (names := _at(entry, "sections")) and not is_markdown(path := _word(entry, "path")):
                cause = f"the `sections` of {path} are not checked, since it is not Markdown"
                hub.warn(f"the hub's {document.error(cause, names[0].start)}")
    return manifest


def _at(node: Node, key: str) -> list[Node]:
    return child.elements() if (child := node.get(key)) else []


def _word(node: Node, key: str) -> str:
    return child.text if (child := node.get(key)) else ""


def _misfits(root: Node) -> Iterator[_Misfit]:
    for entry in _at(root, "baseline"):
        path = _word(entry, "path")
        yield from _misplaced(entry, ("include", "prune"), "a tree")
        if not can_hold_pins(path):
            yield from _misplaced(entry, ("pins",), f"a workflow, an action or a list of hooks, which {path} is not")
        if data_format(path) != "yaml":
            yield from _misplaced(entry, ("contract",), f"a workflow, which {path} is not")
        for section in _at(entry, "sections"):
            yield from _misplaced(section, _OF_A_FILE, "a whole file")
            fidelity = _word(section, "fidelity")
            if fidelity in ("merge", "subset"):
                yield section, f"`fidelity: {fidelity}` applies only to a whole file"
            if fidelity == "verbatim" and not is_markdown(path):
                yield (
                    section,
                    f"{path} is not Markdown, so it has no sections; `fidelity: subset` holds some of its keys",
                )
    for tree in _at(root, "trees"):
        yield from _misplaced(tree, _OF_A_FILE, "an entry of `baseline`")
        if (fidelity := _word(tree, "fidelity")) in ("merge", "subset"):
            yield tree, f"`fidelity: {fidelity}` applies only to an entry of `baseline`"


def _misplaced(node: Node, keys: tuple[str, ...], home: str) -> Iterator[_Misfit]:
    return ((child, f"`{key}` applies only to {home}") for key, child in node.items() if key in keys and child.value)
