"""Facts that a memory file and CLAUDE.md both give, with different values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import is_private
from driftgate.agents.loaders import CLAUDE
from driftgate.agents.walk import ImportGraph
from driftgate.checks.memory.claims import VERSION, claims_in
from driftgate.checks.memory.files import memory_files, read_named
from driftgate.checks.memory.model import Claim, Result
from driftgate.checks.memory.statements import statements
from driftgate.checks.memory.version import check_version, same_version
from driftgate.core.finding import Related
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo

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


@memoized
def authorities(repo: Repo) -> list[Document]:
    """CLAUDE.md, with what it imports."""
    names = "CLAUDE.md", ".claude/CLAUDE.md"
    documents = {document.path: document for name in names if (document := read_named(repo, name))}
    tracked = [path for path in documents if repo.tree.is_file(path)]
    for step in ImportGraph(repo.tree, CLAUDE).walk(tracked):
        if step.path.endswith(".md") and not is_private(step.path):
            documents[step.path] = repo.tree.document(step.path)
    return list(documents.values())


def contradictions(repo: Repo) -> Iterator[Result]:
    theirs = _by_label(authorities(repo))
    for document in memory_files(repo).documents:
        for label, facts in _by_label([document]).items():
            # A label that either side uses twice names no one thing.
            others = theirs.get(label, [])
            if len(facts) == len(others) == 1 and not _agree(facts[0].claim, others[0].claim):
                yield _contradiction(repo, facts[0], others[0])


def _contradiction(repo: Repo, ours: _Fact, theirs: _Fact) -> Result:
    claim, other = ours.claim, theirs.claim
    path = other.place.path or ""
    remedy = f"write {other.value}: {path} is authoritative"
    if claim.kind == "version" and check_version(repo, claim).status == "fresh":
        remedy = f"correct {path}: the project's version is {claim.value}"
    vague = claim.about in _GENERIC and ours.heading != theirs.heading
    proven = not (vague or ours.remarked or theirs.remarked or "," in claim.value)
    source = Related(path, other.place.line, other.value)
    return Result(claim, "contradiction", other.value, remedy, "high" if proven else "medium", source)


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
