"""GitHub Actions workflows."""

from typing import NamedTuple

from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.yamlfile import parse_yaml


class Workflow(NamedTuple):
    document: Document
    root: Node
    triggers: dict[str, Node]
    jobs: dict[str, Node]

    def place(self, node: Node | None) -> Place:
        if node is None:
            return Place(self.document.path)
        return self.document.place(node.entry_start)


@memoized
def read_workflow(document: Document) -> Workflow:
    root = parse_yaml(document)
    on = root.get("on")
    if on is None:
        triggers = {}
    elif isinstance(on.value, dict):
        triggers = dict(on.items())
    else:
        triggers = {event.text: event for event in on.elements() or [on]}
    return Workflow(document, root, triggers, jobs(document))


def words(node: Node | None) -> list[str]:
    """One word, or a list of them."""
    if node is None or node.value is None:
        return []
    return [element.text for element in node.elements()] if isinstance(node.value, list) else [node.text]


@memoized
def jobs(document: Document) -> dict[str, Node]:
    node = parse_yaml(document).get("jobs")
    return dict(node.items()) if node else {}


def job_span(document: Document, key: str) -> tuple[int, int] | None:
    """A job's whole lines, from its key to its last value."""
    job = jobs(document).get(key)
    if job is None or job.key_start is None:
        return None
    last = job.key_start + len(document.text[job.key_start : job.end].rstrip())
    return document.whole_lines(job.key_start, last)
