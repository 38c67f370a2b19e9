"""Workflow files, as the simulator reads them."""

import posixpath
from typing import NamedTuple

from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.workflow import jobs
from driftgate.formats.yamlfile import parse_yaml
from driftgate.repo.tree import Tree

MAX_CALL_DEPTH = 10  # GitHub's own limit


class Workflow(NamedTuple):
    document: Document
    root: Node
    triggers: dict[str, Node]
    jobs: dict[str, Node]

    def place(self, node: Node | None) -> Place:
        if node is None:
            return Place(self.document.path)
        return self.document.place(node.start if node.key_start is None else node.key_start)


def read_workflow(tree: Tree, path: str) -> Workflow:
    return _parse(tree.document(path))


def local_callee(tree: Tree, job: Node) -> str | None:
    """The file that a job calls, if this tree has it."""
    uses = job.get("uses")
    if uses is None or not uses.text.startswith("./"):
        return None
    return tree.real_file(posixpath.normpath(uses.text))


def words(node: Node | None) -> list[str]:
    """One word, or a list of them."""
    if node is None or node.value is None:
        return []
    return [element.text for element in node.elements()] if isinstance(node.value, list) else [node.text]


@memoized
def _parse(document: Document) -> Workflow:
    root = parse_yaml(document)
    on = root.get("on")
    if on is None:
        triggers = {}
    elif isinstance(on.value, dict):
        triggers = dict(on.items())
    else:
        triggers = {event.text: event for event in on.elements() or [on]}
    return Workflow(document, root, triggers, jobs(document))
