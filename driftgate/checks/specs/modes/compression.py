"""`compression`: four measures of how compressed the agent context is, against the level that the project declares."""

import argparse
import posixpath
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from driftgate.checks.specs.modes import ModeReport, OpenProject, Remark, Section, unread_remarks
from driftgate.checks.specs.project import fields, project_of
from driftgate.core.errors import NotApplicable, Unreadable, did_you_mean
from driftgate.core.lazy import regex
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, is_markdown
from driftgate.formats.passages import Passage, passages
from driftgate.repo.tree import Tree

_LEVELS = _LIGHT, _MODERATE, _AGGRESSIVE = "light", "moderate", "aggressive"

# Agent context, as against the specs and manuals that it cites.
_CONTEXT = regex(r"^ctxt/|(?:^|/)templates/")
_WORD = regex(r"[\w./-]++")
_EXAMPLE = regex(r"\W*+(?:examples?|good|bad|wrong|correct)\W{0,3}:|\W*+examples?\b", re.IGNORECASE)
_MIN_REPEAT_LENGTH = 40  # characters; shorter items, such as "Run the tests", repeat by chance
_CONSTITUTION, _PROJECT, _KEY = "specs/workspace/constitution.spec.md", "project.yaml", "context_compression"
_COLUMNS = ("Metric", "Value", "Expected", "Assessment", "Basis")
_ALIGNMENTS = ("aligned", "mismatch", "significant mismatch")


class _Metric(NamedTuple):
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
            return _MODERATE
        return _AGGRESSIVE if (self.value > self.high) == self.rises_with_compression else _LIGHT


class _Measurement(NamedTuple):
    metrics: list[_Metric]
    hops: dict[str, int]  # each context file, and how many references lie between the entry file and it
    unreadable: list[Unreadable]

    @property
    def level(self) -> str:
        """The mean of the metrics' levels. Halfway between two is moderate."""
        ranks = [_LEVELS.index(metric.level) - 1 for metric in self.metrics if metric.level]
        mean = sum(ranks) / len(ranks) if ranks else 0
        return _AGGRESSIVE if mean > 0.5 else _LIGHT if mean < -0.5 else _MODERATE


def compression_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    project_of(opened.repo)
    tree = opened.repo.tree
    entry = next((name for name in ("AGENTS.md", "CLAUDE.md") if tree.is_file(name)), None)
    if entry is None or not tree.document(entry).text.strip():
        raise NotApplicable("there is no AGENTS.md or CLAUDE.md with text to measure")
    declarations = _declarations(tree)
    source, declared = next(iter(declarations.items()), (None, _MODERATE))
    measured = _measure(tree, entry)
    alignment = _ALIGNMENTS[abs(_LEVELS.index(declared) - _LEVELS.index(measured.level))]
    notes = unread_remarks(measured.unreadable)
    notes += (
        Remark(f"declares {level} instead", "WARN", path) for path, level in declarations.items() if level != declared
    )
    rows = [_row(metric, declared) for metric in measured.metrics]
    sections = [Section("Metrics", summary="heuristics", columns=_COLUMNS, rows=rows, items=notes)]
    if measured.level != declared:
        sections.append(Section("Migration plan", items=_plan(entry, declared, measured.level, list(declarations))))
    return ModeReport(
        "Context Compression Audit",
        alignment,
        fails=measured.level != declared and source is not None,
        facts=[
            ("Declared level", f"{declared}, in {source}" if source else "none, so moderate is assumed"),
            ("Measured level", measured.level),
            ("Files measured", str(len(measured.hops))),
        ],
        sections=sections,
        data={
            "declared": declared if source else None,
            "measured": measured.level,
            "metrics": {metric.name.lower().replace(" ", "_"): metric.value for metric in measured.metrics},
            "hops": measured.hops,
        },
    )


def _declarations(tree: Tree) -> dict[str, str]:
    """By file. The first one counts."""
    levels = {}
    if tree.is_file(_CONSTITUTION) and (field := fields(tree.document(_CONSTITUTION)).get(_KEY)):
        levels[_CONSTITUTION] = field.text.lower()
    if tree.is_file(_PROJECT) and (node := parse_data(tree.document(_PROJECT)).get("livespec", "methodology", _KEY)):
        levels[_PROJECT] = node.text.lower()
    for path, level in levels.items():
        if level not in _LEVELS:
            cause = f"{_KEY} must be light, moderate or aggressive, not `{level}`"
            raise Unreadable(path, cause + did_you_mean(level, _LEVELS))
    return levels


def _row(metric: _Metric, declared: str) -> tuple[str, ...]:
    low, high = f"{metric.low:g}", f"{metric.high:g}{metric.unit}"
    if declared == _MODERATE:
        expected = f"{low} to {high}"
    else:
        expected = (
            f"under {low}{metric.unit}" if (declared == _LIGHT) == metric.rises_with_compression else f"over {high}"
        )
    if metric.value is None or metric.level is None:
        return metric.name, "-", expected, "not measured", metric.basis
    more_compressed = _LEVELS.index(metric.level) > _LEVELS.index(declared)
    side = "above range" if more_compressed == metric.rises_with_compression else "below range"
    assessment = "in range" if metric.level == declared else side
    return metric.name, f"{metric.value:g}{metric.unit}", expected, assessment, metric.basis


def _plan(entry: str, declared: str, measured: str, sources: list[str]) -> list[Remark]:
    if _LEVELS.index(declared) > _LEVELS.index(measured):
        work = f"move examples and checklists from {entry} to ctxt/ or templates/, refer to them, and keep one copy"
    else:
        work = f"bring the most used templates and examples into {entry}, and cut chains of references"
    steps = (
        f"Either keep the content, and set `{_KEY}: {measured}` in {' and '.join(sources) or _CONSTITUTION}",
        f"Or reach {declared}: {work}",
        "Have an agent regenerate the context; `driftgate specs context --full` prints the scope",
        "Run `driftgate specs compression` again",
    )
    return [Remark(step) for step in steps]


def _measure(tree: Tree, entry: str) -> _Measurement:
    hops, unreadable = _context_files(tree, entry)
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
        _Metric("Extraction ratio", _percent(extracted, words), 30, 60, True, "%", outside),
        _Metric("Reference depth", depth, 0.5, 1.0, True, "", farthest),
        _Metric("Example coverage", _percent(shown, concepts), 40, 70, False, "%", with_example),
        _Metric("Redundancy", redundancy, 5, 15, False, "%", shared),
    ]
    return _Measurement(metrics, hops, unreadable)


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole) if whole else None


def _context_files(tree: Tree, entry: str) -> tuple[dict[str, int], list[Unreadable]]:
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
