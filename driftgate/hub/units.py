"""The things that a member carries, a workflow's `contract` among them, and the hash by which copies are compared."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import short_digest
from driftgate.core.lazy import regex
from driftgate.formats.document import Document, is_binary
from driftgate.formats.markdown import find_heading, opens_section, section_end
from driftgate.formats.schema import TEXT, TEXTS, map_of, record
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
PIN = regex(
    r"""(\buses:[ \t]*["']?[^\s@"']++@)[0-9a-fA-F]{40}\b(["']?)(?:[ \t]+#[ \t]*v?[0-9][^\s]*(?=[ \t]*$))?""",
    re.MULTILINE,
)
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
    fidelity: str  # presence, intent, verbatim or interface
    source: str  # the canonical's path in the hub
    digest: str | None = None  # the canonical's; None unless the unit is verbatim and the hub has it

    @property
    def label(self) -> str:
        return f"{self.path} > {self.name}" if self.name else self.path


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
    return _digest_part(unit, Document(unit.source, data))


def stored_digest(unit: Unit, object_id: str) -> str | None:
    """The hash, where git's id for the content already is it."""
    return object_id[:_DIGEST_LENGTH] if unit.kind == "tree-file" and len(object_id) == _SHA1_LENGTH else None


def past_digest(unit: Unit, revision: Document) -> str | None:
    """An old revision that no longer parses holds no section or job that anyone could have copied."""
    try:
        return _digest_part(unit, revision)
    except Unreadable:
        return None


def normalize(text: str) -> str:
    """Masks what each repository owns: its action pins, and each job's `needs`."""
    text = text.replace("\r", "\n")
    if "uses:" in text:
        text = PIN.sub(r"\1<pin>\2", text)
    return NEEDS.sub(r"\1needs: <needs>", text) if "needs:" in text else text


def _digest_part(unit: Unit, document: Document) -> str | None:
    text = _text_of(unit, document)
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
