"""A Taskfile's tasks."""

import posixpath

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.tasks.model import FILE_NAMES, Include, Tasks


@memoized
def tasks(document: Document) -> Tasks:
    from driftgate.formats.yamlfile import parse_yaml

    root = parse_yaml(document)
    bodies = {}
    for name, task in _entries(root, "tasks"):
        bodies.update(dict.fromkeys(_aliases(task), ""))
        bodies[name] = str((task.get("cmds") or task).plain() or "")
    includes = tuple(_include(name, entry) for name, entry in _entries(root, "includes"))
    # A namespace alone runs its default task.
    bodies.update({prefix[:-1]: "" for include in includes for prefix in include.prefixes if prefix})
    return Tasks(bodies, tuple(name for name in bodies if "*" in name), includes)


def _entries(root: Node, key: str) -> list[tuple[str, Node]]:
    section = root.get(key)
    return list(section.items()) if section else []


def _aliases(node: Node) -> list[str]:
    aliases = node.get("aliases")
    return [alias.text for alias in aliases.elements()] if aliases else []


def _include(name: str, entry: Node) -> Include:
    path = (entry.get("taskfile") or entry).text
    flatten = entry.get("flatten")
    prefixes = ("",) if flatten and flatten.value else tuple(f"{prefix}:" for prefix in (name, *_aliases(entry)))
    return Include((path, *(posixpath.join(path, file) for file in FILE_NAMES["task"])), prefixes)
