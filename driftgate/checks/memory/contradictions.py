"""Facts that a memory file and CLAUDE.md both give, with different values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import MEMORY_FILES, as_instructions, is_private
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.walk import ImportGraph
from driftgate.checks.memory import may_have_memory_file
from driftgate.checks.memory.claims import VERSION, claims_in
from driftgate.checks.memory.code import check_version, same_version
from driftgate.checks.memory.model import Claim, Verdict, as_finding, memory_files, read_named, unreadable_files
from driftgate.checks.memory.statements import statements
from driftgate.core.check import Evidence, Files, Names, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Related
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.reads import may_be_imported, may_instruct

# Only values of these forms are compared, so that free text, and any secret in it, is never repeated.
_FORMS = (
    (r"(?:.* )?(?:path|dir|directory|folder|root|location|file|entry point|config)", r"[\w.~-]*/[\w./-]+(?<!\.)"),
    (r"(?:.* )?port", r"\d{2,5}\b"),
    (r".+ version|python|node|node js|ruby|go|java|php", VERSION),
    (r"package manager", r"(?i:npm|pnpm|yarn|bun|pip|uv|poetry)\b"),
    (r"database|db", r"(?i:postgres|mysql|mariadb|sqlite|mongo|dynamo)\w*"),
    (r"test (?:runner|framework)", r"(?i:jest|vitest|mocha|pytest|unittest|bats|rspec|minitest)\b"),
    (r"framework", r"(?i:django|flask|fastapi|express|fastify|rails|laravel)\b"),
    (r"architecture", r"(?i:monolith|microservice)\w*"),
    (r"(?:.* )?(?:functions|variables)", r"\w+(?:\(\))?(?: *, *\w+(?:\(\))?)+ *$"),
)
_SECRET = regex(r"secret|token|passw|credential|\bkey\b|webhook")
_GENERIC = ("path", "dir", "directory", "folder", "root", "location", "file", "config", "port", "framework")


class _Fact(NamedTuple):
    claim: Claim
    heading: str
    remarked: bool  # more follows the value, which may qualify it


@check(
    "memory.contradiction",
    level="drift",
    reads=Files(may_instruct, *MEMORY_FILES, given=may_have_memory_file)
    + Names(may_be_imported, given=may_have_memory_file)
    + Evidence("*"),  # the project's version tells which side to correct
    bad={"CLAUDE.md": "- Install path: /usr/local/shop\n", "MEMORY.md": "- Install path: /opt/shop\n"},
    good={"MEMORY.md": "- Install path: /usr/local/shop\n"},
)
def contradiction(repo: Repo) -> Iterator[Finding]:
    """A memory file and CLAUDE.md give two values for one fact.

    An agent that reads both may follow either.

    Applies: A project with a memory file and a CLAUDE.md, which is authoritative.
    """
    errors = unreadable_files(repo, "memory.contradiction")
    if not _claude_md(repo):
        raise NotApplicable("there is no CLAUDE.md")
    yield from errors
    yield from map(as_finding, contradictions(repo))


@memoized
def _claude_md(repo: Repo) -> list[Document]:
    """CLAUDE.md, with what it imports."""
    names = "CLAUDE.md", ".claude/CLAUDE.md"
    documents = {document.path: document for name in names if (document := read_named(repo, name))}
    tracked = [path for path in documents if repo.tree.is_file(path)]
    for step in ImportGraph(repo.tree, CLAUDE).walk(tracked):
        if step.path.endswith(".md") and not is_private(step.path):
            documents[step.path] = as_instructions(repo.tree.document(step.path))
    return list(documents.values())


def contradictions(repo: Repo) -> Iterator[Verdict]:
    theirs = _by_label(_claude_md(repo))
    for document in memory_files(repo).documents:
        for label, facts in _by_label([document]).items():
            # A label that either side uses twice names no one thing.
            others = theirs.get(label, [])
            if len(facts) == len(others) == 1 and not _agree(facts[0].claim, others[0].claim):
                yield _verdict(repo, facts[0], others[0])


def _verdict(repo: Repo, ours: _Fact, theirs: _Fact) -> Verdict:
    claim, other = ours.claim, theirs.claim
    path = other.place.path or ""
    remedy = f"change it to {other.value}: {path} is authoritative"
    if claim.kind == "version" and check_version(repo, claim).status == "fresh":
        remedy = f"correct {path}: the project's version is {claim.value}"
    vague = claim.about in _GENERIC and ours.heading != theirs.heading
    proven = not (vague or ours.remarked or theirs.remarked or "," in claim.value)
    source = Related(path, other.place.line, other.value)
    return Verdict(claim, "contradiction", other.value, remedy, "high" if proven else "medium", source)


def _by_label(documents: list[Document]) -> dict[str, list[_Fact]]:
    facts: dict[str, dict[str, _Fact]] = {}
    for document in documents:
        for fact in _facts(document):
            facts.setdefault(fact.claim.about, {}).setdefault(fact.claim.value, fact)
    return {label: list(by_value.values()) for label, by_value in facts.items()}


def _facts(document: Document) -> Iterator[_Fact]:
    versions = [claim for claim in claims_in(document) if claim.kind == "version"]
    yield from (_Fact(claim, "", False) for claim in versions if claim.sure)
    taken = {claim.place for claim in versions}
    for statement in statements(document):
        heading = statement.headings[-1].lower() if len(statement.headings) > 1 else ""
        for key, start, value in () if statement.historic else statement.labels:
            form = next((form for keys, form in _FORMS if re.fullmatch(keys, key)), None)
            if form and not _SECRET.search(key) and (match := re.match(form, value)):
                claim = statement.claim("fact", start, re.sub(" *, *", ", ", match[0].strip()), key)
                if claim.place not in taken:
                    yield _Fact(claim, heading, bool(value[match.end() :].strip(" .")))


def _agree(ours: Claim, theirs: Claim) -> bool:
    one, other = (claim.value.lower().replace("()", "").removeprefix("./").strip("/") for claim in (ours, theirs))
    if "," in one:
        return set(one.split(", ")) == set(other.split(", "))
    if re.fullmatch(VERSION, one):
        return same_version(one, other)
    short, long = sorted((one, other), key=len)
    return long == short or long.endswith("/" + short) or (short.isalpha() and long.startswith(short))
