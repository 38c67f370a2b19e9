"""The things that a member carries, a workflow's `contract` among them, and the hash by which copies are compared."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import short_digest
from driftgate.core.lazy import regex
from driftgate.formats.document import Document, is_binary
from driftgate.formats.markdown import find_heading, opens_section, section_end
from driftgate.formats.schema import TEXT, TEXTS, map_of, record
from driftgate.hub.pins import COMMIT_PIN, Pin, pins_in, without_pins
from driftgate.repo.tree import Tree, blob_id

CONTRACT = record(
    requiredJobKeys=TEXTS,
    requiredCheckName=TEXT,
    artifactNameToken=TEXT,
    requireTokensInJob=map_of(TEXTS),
    forbidTokensInJob=map_of(TEXTS),
    verbatimJobs=TEXTS,
)
RULES = ("requiredJobKeys", "requiredCheckName", "artifactNameToken", "requireTokensInJob", "forbidTokensInJob")

Kind = Literal["file", "section", "job", "tree-file"]
_DIGEST_LENGTH = 12
_SHA1_LENGTH = 40
NEEDS = regex(r"^( +)needs:(?:\s*\[[^\[\]]*\].*|.*(?:\n(?:\1 *- .*|\1 +#.*))*)", re.MULTILINE)


class Clause(NamedTuple):
    path: str
    rule: str  # one of RULES
    job: str  # empty where the rule is about the whole workflow
    text: str  # the name or token


def clauses_of(path: str, contract: Mapping[str, Any]) -> Iterator[Clause]:
    """`verbatimJobs` are units, not clauses."""
    for job in contract.get("requiredJobKeys", ()):
        yield Clause(path, "requiredJobKeys", job, "")
    for rule in "requiredCheckName", "artifactNameToken":
        if contract.get(rule):
            yield Clause(path, rule, "", contract[rule])
    for rule in "requireTokensInJob", "forbidTokensInJob":
        for job, tokens in contract.get(rule, {}).items():
            yield from (Clause(path, rule, job, token) for token in tokens if token)


class Unit(NamedTuple):
    path: str
    kind: Kind
    name: str  # of the section or job
    fidelity: str  # one of FIDELITIES
    source: str  # the canonical's path in the hub
    digest: str | None = None  # the canonical's; None unless the unit is verbatim and the hub has it
    template: bool = False
    follows_pins: bool = False
    text: str | None = None  # the canonical of a file that may differ, with the member's variables in it

    @property
    def is_copy(self) -> bool:
        """Whether the hub's file can stand in for an absent one."""
        return self.fidelity in ("subset", "merge", "verbatim")

    @property
    def has_content(self) -> bool:
        """Whether there is a hash or a text of the hub's to compare the copy with."""
        return self.digest is not None or self.text is not None

    @property
    def may_differ(self) -> bool:
        """Whether a hash of the hub's file is too little to judge the copy by."""
        return self.template or self.follows_pins or self.fidelity in ("merge", "subset")

    @property
    def canonical(self) -> Document:
        """`text`, under the copy's name, which tells its format."""
        return _document(self.path, self.text or "")

    def require_readable(self) -> None:
        if self.follows_pins:
            pins_in(self.canonical, True)
        if self.fidelity == "subset":
            from driftgate.formats.subset.reading import parse

            parse(self.canonical)

    @property
    def label(self) -> str:
        return label_of(self.path, self.name)


def label_of(path: str | None, part: str) -> str:
    """How the hub's ledger names a file, or a section, job, key, line or pin of it."""
    return " > ".join(filter(None, [path, part]))


@lru_cache(maxsize=128)
def _document(path: str, text: str) -> Document:
    """A document keeps what has been parsed of it, and a unit has nowhere to keep one."""
    return Document(path, text.encode(errors="replace"))


def span_of(unit: Unit, document: Document) -> tuple[int, int] | None:
    """Where a section or job lies in a file. None if it is absent."""
    if unit.kind == "job":
        from driftgate.formats.workflow import job_span

        return job_span(document, unit.name)
    heading = find_heading(document, unit.name)
    return (heading.start, section_end(document, heading)) if heading else None


def digest_in(unit: Unit, tree: Tree, path: str) -> str | None:
    """The hash of the unit as the file at `path` holds it. None if it is absent."""
    if not tree.is_file(path):
        return None
    return _digest_part(unit, tree.document(path)) if unit.name else digest_of(unit, tree.read(path))


def digest_of(unit: Unit, data: bytes) -> str | None:
    if unit.kind == "tree-file" or (unit.kind == "file" and is_binary(data)):
        return blob_id(data)[:_DIGEST_LENGTH]
    return _digest_part(unit, Document(unit.path if unit.may_differ else unit.source, data))


def stored_digest(unit: Unit, object_id: str) -> str | None:
    """The hash, where git's id for the content already is it."""
    return object_id[:_DIGEST_LENGTH] if unit.kind == "tree-file" and len(object_id) == _SHA1_LENGTH else None


def past_digest(unit: Unit, revision: Document) -> str | None:
    """An old revision that no longer parses holds no section or job that anyone could have copied."""
    try:
        return _digest_part(unit, revision)
    except Unreadable:
        return None


def marks_of(unit: Unit, revision: Document) -> set[str]:
    """The hashes by which a copy, one of its values or one of its pins is known to come from this revision."""
    marks = [past_digest(unit, revision)] if unit.fidelity == "verbatim" else []
    try:
        if unit.follows_pins and not unit.name:
            marks += map(pin_mark, pins_in(revision, True))
        if unit.fidelity == "subset":
            from driftgate.formats.subset.labels import earlier_values

            for label, node in earlier_values(revision, unit.canonical):
                marks += value_mark(label, node.plain()), value_mark(label)
    except Unreadable:
        pass
    return set(filter(None, marks))


def pin_mark(pin: Pin) -> str:
    return value_mark(pin.name, pin.ref)


def value_mark(label: str, *value: object) -> str:
    """Without a value, it marks that the place has had another."""
    return short_digest(f"{label}\0{value!r}", _DIGEST_LENGTH)


def normalize(text: str) -> str:
    """Masks what each repository owns: its action pins, and each job's `needs`."""
    text = text.replace("\r", "\n")
    if "uses:" in text:
        text = COMMIT_PIN.sub(r"\1<pin>\2", text)
    return NEEDS.sub(r"\1needs: <needs>", text) if "needs:" in text else text


def compared_lines(unit: Unit, document: Document) -> list[tuple[int, str]]:
    """The unit's lines as they are hashed, each with its number in the file. A NUL holds a dropped line's place."""
    document = without_pins(document) if unit.follows_pins else document
    start, end = (span_of(unit, document) if unit.name else None) or (0, len(document.text))
    first, heading = document.line_at(start), find_heading(document, unit.name) if unit.kind == "section" else None
    text = document.text[start:end]
    if heading and opens_section(heading):
        text = f"## {heading.text}" + "\n\0" * document.text.count("\n", start, heading.end - 1) + "\n"
        text += document.text[heading.end : end]
    kept = NEEDS.sub(lambda needs: f"{needs[1]}needs:" + "\n\0" * needs[0].count("\n"), text)
    lines = enumerate(COMMIT_PIN.sub(r"\1\2", kept).removesuffix("\n").split("\n"), first)
    return [(number, line) for number, line in lines if line != "\0"]


def _digest_part(unit: Unit, document: Document) -> str | None:
    text = _text_of(unit, without_pins(document) if unit.follows_pins else document)
    return None if text is None else short_digest(normalize(text), _DIGEST_LENGTH)


def _text_of(unit: Unit, document: Document) -> str | None:
    if not unit.name:
        return document.text
    span = span_of(unit, document)
    if span is None:
        return None
    heading = find_heading(document, unit.name) if unit.kind == "section" else None
    if heading and opens_section(heading):  # an underlined heading is the same heading
        return f"## {heading.text}\n" + document.text[heading.end : span[1]]
    return document.text[span[0] : span[1]]
