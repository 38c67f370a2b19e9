"""Which declared checks a run has, and where each one's definition comes from."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from driftgate.checks.hub.form import Definition, Mistake, validate
from driftgate.core.check import Declarations, Files, check
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import DriftgateError, NotApplicable, did_you_mean
from driftgate.core.finding import Decision, Finding
from driftgate.core.lazy import memoized
from driftgate.formats.data import load_data, parse_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.schema import described, list_of
from driftgate.hub.types import DECIDING, listings
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.settings import config_path

if TYPE_CHECKING:
    from driftgate.hub.manifests import Hub


class _DeclaredCheck(NamedTuple):
    definition: Definition
    dimension: str
    inapplicable: str = ""  # why the hub does not ask it of this repository


def _ids(repo: Repo) -> list[str]:
    return list(_declared_checks(repo))


def _run(repo: Repo, check_id: str) -> Iterator[Finding | Decision]:
    from driftgate.checks.hub.conditions import decide

    declared = _declared_checks(repo).get(check_id)
    if declared is None:  # an earlier tree of a repository that is its own hub
        raise NotApplicable("nothing declares it")
    yield from decide(repo, check_id, *declared)


@check(
    "hub.declared",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    options={"checks": described("Checks of your own, as data.", list_of({}))},
    unless=NOT_SET_UP,
    declares=Declarations("checks", _ids, _run),
    bad={
        ".driftgate.yml": """\
            checks:
              - id: docker.nonroot
                title: The image must not run as root
                letter: {file: Dockerfile, contains: 'USER app'}
            """,
        "Dockerfile": "FROM python:3.13\n",
    },
    good={"Dockerfile": "FROM python:3.13\nUSER app\n"},
)
def readable(repo: Repo) -> Iterator[Finding]:
    """A check that the hub or the config declares is not met.

    If the check's `letter` is false, the finding is drift. If its `intent` is false too, it is a defect. A check that
    only a person can decide ends as `manual`.

    Applies: The hub lists checks for the repository's types, or the config has `checks`. Each one is reported under its
    own id, such as `hub.docker.cache.registry`; the result of `hub.declared` itself says only whether the hub could be
    read.
    """
    repo.hub  # noqa: B018 - makes this `n/a` or `unverified` where there is no hub to read
    yield from ()


@cache
def built_in() -> dict[str, Definition]:
    from driftgate.hub.defaults import covered_checks

    files = sorted(Path(__file__).with_name("builtin").glob("*.yml"))
    entries = [entry for file in files for entry in load_data(Document(file.name, file.read_bytes()))]
    return covered_checks() | {entry["id"]: entry for entry in entries}


@memoized
def _declared_checks(repo: Repo) -> dict[str, _DeclaredCheck]:
    """By id. The config's definition wins, then the hub's default config's, its project types', and the built-in."""
    hub = repo.membership.hub
    checks = _listed(repo, hub) if hub else {}
    for layer in repo.config.hub_defaults, repo.config.own:
        seen = set()
        for definition in layer.get("checks", ()):
            _require_valid(repo, definition)
            name = definition["id"]
            if name in seen:
                raise _located(repo, definition, Mistake(("id",), f"two checks have the id {name}"))
            seen.add(name)
            if name in checks:
                title = {"title": checks[name].definition.get("title", "")}
                checks[name] = checks[name]._replace(definition={**title, **definition})
            else:
                checks[name] = _DeclaredCheck(definition, definition.get("dimension", name.partition(".")[0]))
    return {f"hub.{name}": check for name, check in checks.items()}


def _listed(repo: Repo, hub: "Hub") -> dict[str, _DeclaredCheck]:
    checks: dict[str, _DeclaredCheck] = {}
    for listed, kind, reason in listings(hub, repo.member):
        definition = built_in().get(listed.id, {})
        if _defines(listed.written):
            _require_valid(repo, listed.written)
            replaces = any(key in listed.written for key in DECIDING)
            definition = listed.written if replaces else {**definition, **listed.written}
        if listed.id not in checks or checks[listed.id].inapplicable:
            checks[listed.id] = _DeclaredCheck({"title": listed.asserts, **definition}, kind, reason)
    return checks


def _defines(entry: Definition) -> bool:
    """Whether a listed entry means to define its check. A misspelled `letter` must not leave it manual."""
    words = (*DECIDING, "when")
    return any(key in words or (isinstance(value, dict) and did_you_mean(key, words)) for key, value in entry.items())


def _require_valid(repo: Repo, definition: Any) -> None:
    try:
        validate(definition)
    except Mistake as mistake:
        raise _located(repo, definition, mistake) from None


def _located(repo: Repo, definition: Any, mistake: Mistake) -> DriftgateError:
    """Positions are looked up only for a mistake, so a sound config costs a hook nothing more."""
    for owner, document in _documents(repo):
        if nodes := [node for node in _entries(parse_data(document)) if node.plain() == definition]:
            node = nodes[-1]
            for key in mistake.keys:
                node = node.get(key) or node
            return DriftgateError(f"{owner}{document.error(mistake.cause, node.key_start or node.start)}")
    return DriftgateError(f"a declared check: {mistake.cause}")


def _documents(repo: Repo) -> Iterator[tuple[str, Document]]:
    if path := config_path(repo.tree):
        yield "", repo.tree.document(path)
    if hub := repo.membership.hub:
        for path in filter(None, map(hub.manifest_path, ("spec/driftgate", "spec/project-types"))):
            yield "the hub's ", hub.tree.document(path)
    elif repo.tree.is_file(LOCK_PATH):
        yield "", repo.tree.document(LOCK_PATH)


def _entries(node: Node) -> Iterator[Node]:
    for key, child in node.items():
        yield from child.elements() if key == "checks" else _entries(child)
