"""The four measures of how compressed a project's agent context is."""

import posixpath
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, is_markdown
from driftgate.formats.passages import Passage, passages
from driftgate.repo.tree import Tree

LEVELS = LIGHT, MODERATE, AGGRESSIVE = "light", "moderate", "aggressive"

# Agent context, as against the specs and manuals that it cites.
_CONTEXT = regex(r"^ctxt/|(?:^|/)templates/")
_WORD = regex(r"[\w./-]++")
_EXAMPLE = regex(r"\W*+(?:examples?|good|bad|wrong|correct)\W{0,3}:|\W*+examples?\b", re.IGNORECASE)
_MIN_REPEAT_LENGTH = 40  # characters; shorter items, such as "Run the tests", repeat by chance


class Metric(NamedTuple):
    name: str
    value: float | None  # None where there is nothing to measure
    low: float  # the moderate range, both ends included
    high: float
    rises_with_compression: bool
    unit: str
    basis: str

    @property
    def level(self) -> str | None:
        if self.value is None:
            return None
        if self.low <= self.value <= self.high:
            return MODERATE
        return AGGRESSIVE if (self.value > self.high) == self.rises_with_compression else LIGHT


class Measurement(NamedTuple):
    metrics: list[Metric]
    hops: dict[str, int]  # each context file, and how many references lie between the entry file and it
    unreadable: list[Unreadable]

    @property
    def level(self) -> str:
        """The mean of the metrics' levels. Halfway between two is moderate."""
        ranks = [LEVELS.index(metric.level) - 1 for metric in self.metrics if metric.level]
        mean = sum(ranks) / len(ranks) if ranks else 0
        return AGGRESSIVE if mean > 0.5 else LIGHT if mean < -0.5 else MODERATE


def measure(tree: Tree, entry: str) -> Measurement:
    hops, unreadable = _reach(tree, entry)
    documents = [tree.document(path) for path in hops]
    sizes = {document.path: len(document.text.split()) for document in documents}
    words = sum(sizes.values())
    extracted = sum(size for path, size in sizes.items() if hops[path])
    depth = round(sum(size * hops[path] for path, size in sizes.items()) / words, 2) if words else None
    shown, concepts = _examples(documents[0])
    repeated, blocks = _repeats(documents)
    redundancy = _percent(repeated, blocks) if len(documents) > 1 else None
    outside = f"{extracted} of {words} words are outside {documents[0].path}"
    farthest = f"the farthest file is at hop {max(hops.values())}"
    with_example = f"{shown} of {concepts} sections have an example"
    shared = f"{repeated} of {blocks} list items and code blocks are in several files"
    metrics = [
        Metric("Extraction ratio", _percent(extracted, words), 30, 60, True, "%", outside),
        Metric("Reference depth", depth, 0.5, 1.0, True, "", farthest),
        Metric("Example coverage", _percent(shown, concepts), 40, 70, False, "%", with_example),
        Metric("Redundancy", redundancy, 5, 15, False, "%", shared),
    ]
    return Measurement(metrics, hops, unreadable)


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole) if whole else None


def _reach(tree: Tree, entry: str) -> tuple[dict[str, int], list[Unreadable]]:
    start = tree.document(entry)
    hops, pending = {start.path: 0}, deque([start])
    unreadable: dict[str, Unreadable] = {}
    while pending:
        document = pending.popleft()
        for path in _references(tree, document):
            if path in hops or path in unreadable:
                continue
            try:
                pending.append(tree.document(path))
                hops[path] = hops[document.path] + 1
            except Unreadable as error:
                unreadable[path] = error
    return hops, list(unreadable.values())


def _references(tree: Tree, document: Document) -> Iterator[str]:
    from driftgate.agents.loaders import claude_mentions

    imported = {mention.target for mention in claude_mentions(document)}
    linked = {unquote(link.target.partition("#")[0]) for part in passages(document) for link in part.links}
    named = {word.rstrip(".") for word in _WORD.findall(document.text)}
    for written in sorted(filter(is_markdown, imported | linked | named)):
        real = tree.real_file(posixpath.join(posixpath.dirname(document.path), written)) or tree.real_file(written)
        if real and (written in imported or _CONTEXT.search(real)):
            yield real


def _examples(document: Document) -> tuple[int, int]:
    """A concept is a level-2 section, with its subsections."""
    concepts = {heading.start for heading in headings(document) if heading.level == 2 and not heading.nested}
    shown: set[int] = set()
    for passage in passages(document):
        if passage.kind == "code" or _EXAMPLE.match(passage.source(document)):
            shown |= concepts & {heading.start for heading in (*passage.headings, passage)}
    return len(shown), len(concepts)


def _repeats(documents: list[Document]) -> tuple[int, int]:
    files_by_text: Counter[str] = Counter()
    for document in documents:
        texts = {_plain(part, document) for part in passages(document) if part.item or part.kind == "code"}
        files_by_text.update(text for text in texts if len(text) >= _MIN_REPEAT_LENGTH)
    return sum(count for count in files_by_text.values() if count > 1), files_by_text.total()


def _plain(passage: Passage, document: Document) -> str:
    text = passage.words(document) if passage.kind == "code" else passage.source(document)
    return " ".join(text.casefold().split())
