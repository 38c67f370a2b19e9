"""GitHub Actions workflows."""

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.yamlfile import parse_yaml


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
