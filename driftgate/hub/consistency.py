"""A hub's manifests checked against each other, with the position of each fault."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from driftgate.core.errors import Unreadable, did_you_mean
from driftgate.core.finding import Place
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.markdown import find_heading, is_markdown
from driftgate.formats.node import Node
from driftgate.formats.workflow import jobs
from driftgate.hub.divergences import LEDGER
from driftgate.hub.files import FILES
from driftgate.hub.host_tools import HOST_TOOLS
from driftgate.hub.manifests import manifest_file
from driftgate.hub.readme import README_MODEL
from driftgate.hub.registry import DEFAULTS, MODELS, REGISTRY
from driftgate.hub.repo_config import SECRETS
from driftgate.hub.types import TYPES
from driftgate.repo.tree import Tree

_STATUSES = ("cataloged", "backlog", "archived", "excluded")
_COMPARED = ("intent", "subset", "merge", "verbatim")


class Value(NamedTuple):
    document: Document
    node: Node
    key: str = ""

    @property
    def text(self) -> str:
        return self.node.text

    def at(self, route: str) -> list["Value"]:
        """The values at a dotted route that are not null. `*` is any key, and a list stands for its members."""
        values = [self]
        for step in route.split("."):
            values = [
                Value(self.document, member, key)
                for value in values
                for key, child in value.node.items()
                if step in ("*", key) and child.value is not None
                for member in (child.value if isinstance(child.value, list) else [child])
            ]
        return values

    def word(self, key: str) -> str:
        return next((value.text for value in self.at(key)), "")


class Fault(NamedTuple):
    value: Value
    subject: str
    message: str
    remedy: str
    harmless: bool = False

    @property
    def place(self) -> Place:
        return self.value.document.place(self.value.node.key_start or self.value.node.start)


class Manifests:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def path(self, stem: str) -> str | None:
        return manifest_file(self.tree, stem)

    def at(self, stem: str, route: str) -> list[Value]:
        path = self.path(stem)
        document = self.tree.document(path) if path else None
        return Value(document, parse_data(document)).at(route) if document else []

    def keys(self, stem: str, route: str) -> set[str]:
        return {key for value in self.at(stem, route) for key, _ in value.node.items()}


def has_manifests(tree: Tree) -> bool:
    return any(map(Manifests(tree).path, (REGISTRY, FILES, TYPES, SECRETS, HOST_TOOLS, LEDGER, README_MODEL)))


def faults(tree: Tree) -> Iterator[Fault | Unreadable]:
    for part in _duplicates, _entries, _selectors, _mechanisms, _canonicals, _ledger:
        try:
            yield from part(Manifests(tree))
        except Unreadable as error:
            yield error


def _unknown(value: Value, word: str, known: Collection[str], what: str) -> Iterator[Fault]:
    if word not in known:
        yield Fault(
            value, word, f"{word} is not {what}{did_you_mean(word, known)}", "correct it, define it or remove it"
        )


def _repeats(values: Iterable[Value], what: str) -> Iterator[Fault]:
    seen = set()
    for value in values:
        if value.text.casefold() in seen:
            yield Fault(value, value.text, f"the {what} {value.text} is listed more than once", "keep one")
        seen.add(value.text.casefold())


def _duplicates(hub: Manifests) -> Iterator[Fault]:
    yield from _repeats(hub.at(REGISTRY, "repos.name"), "repository")
    yield from _repeats(hub.at(TYPES, "*.*.checks.id"), "check")
    yield from _repeats(hub.at(LEDGER, "gaps.path"), "gap")
    yield from _repeats(hub.at(HOST_TOOLS, "tools.name"), "tool")
    yield from _repeats(hub.at(README_MODEL, "sections.name"), "section")
    for entry in hub.at(REGISTRY, "repos"):
        yield from _repeats(entry.at("types"), "type")


def _entries(hub: Manifests) -> Iterator[Fault]:
    types = hub.keys(TYPES, "types")
    profiles = {kind.key: [profile.text for profile in kind.at("profiles")] for kind in hub.at(TYPES, "types.*")}
    for entry in hub.at(REGISTRY, "repos"):
        name = entry.word("name")
        for status in entry.at("status"):
            yield from _unknown(status, status.text, _STATUSES, "a status")
            if status.text == "excluded" and not entry.word("exclusionReason"):
                yield Fault(status, name, f"{name} is excluded with no reason", "add `exclusionReason`")
        for kind in entry.at("types") if types else ():
            yield from _unknown(kind, kind.text, types, f"a type in {hub.path(TYPES)}")
        for profile in entry.at("profiles.*"):
            yield from _unknown(profile, profile.key, [kind.text for kind in entry.at("types")], f"a type of {name}")
            allowed = profiles.get(profile.key) or ("build", "lint-only")
            yield from _unknown(profile, profile.text, allowed, f"a profile of {profile.key}")


def _selectors(hub: Manifests) -> Iterator[Fault]:
    """Words are open-ended: one is known if a type, an entry, the registry's schema or a ruleset folder has it."""
    if not hub.path(REGISTRY):
        return
    used = hub.at(REGISTRY, "repos.types")
    for model in MODELS:
        used += hub.at(REGISTRY, f"*.{model}")
        for route in "*.*.properties", "properties.repos.items.properties":
            used += hub.at(f"{REGISTRY}.schema", f"{route}.{model}.enum")
    known = {"*", *hub.keys(TYPES, "types"), *(value.text for value in used)}
    known |= {DEFAULTS[model] for model in MODELS if model in DEFAULTS}
    known |= {folder.rpartition("/")[2] for folder in hub.tree.folders if folder.startswith("repo-config/")}
    selectors = [*hub.at(FILES, "*.appliesTo"), *hub.at(FILES, "baseline.sections.appliesTo")]
    selectors += [*hub.at(TYPES, "*.*.appliesTo"), *hub.at(README_MODEL, "sections.notApplicableTo")]
    for selector in selectors:
        yield from _unknown(selector, selector.text, known, "a type, or any repository's selector")


def _mechanisms(hub: Manifests) -> Iterator[Fault]:
    mechanisms, types = hub.keys(SECRETS, "mechanisms"), hub.keys(TYPES, "types")
    for claim in *hub.at(SECRETS, "targetMechanisms.*"), *hub.at(SECRETS, "typeMechanisms.*"):
        yield from _unknown(claim, claim.text, mechanisms, "one of `mechanisms`")
    for claim in hub.at(SECRETS, "typeMechanisms.*") if types else ():
        yield from _unknown(claim, claim.key, types, f"a type in {hub.path(TYPES)}")
    targets = hub.keys(SECRETS, "targetMechanisms")
    for target in hub.at(REGISTRY, "repos.publish.target") if targets else ():
        for fault in _unknown(target, target.text, targets, f"in `targetMechanisms` of {hub.path(SECRETS)}"):
            # A target that needs no secret may be left out, so only a near miss is a fault.
            harmless = not did_you_mean(target.text, targets)
            yield fault._replace(
                remedy="correct it, or map it there (to null if it needs no secret)", harmless=harmless
            )
    for mechanism in *hub.at(SECRETS, "baseline"), *hub.at(SECRETS, "mechanisms.*"):
        required = {secret.text.upper() for secret in mechanism.at("requires")}
        for secret in mechanism.at("forbids"):
            if secret.text.upper() in required:
                yield Fault(secret, secret.text, f"{mechanism.key} both requires and forbids {secret.text}", "keep one")


def _canonicals(hub: Manifests) -> Iterator[Fault]:
    for source in hub.at(FILES, "trees.source"):
        if hub.tree.resolve(source.text) is None:
            yield _lacking(source, f"the tree {source.text}")
    for entry in hub.at(FILES, "baseline"):
        sections = [section for section in entry.at("sections") if section.word("fidelity") == "verbatim"]
        names = [name for section in sections for name in section.at("name") if is_markdown(entry.word("path"))]
        verbatim_jobs = entry.at("contract.verbatimJobs")
        compared = names or verbatim_jobs or entry.at("pins") or entry.word("fidelity") in _COMPARED
        for source in entry.at("reference") or (entry.at("path") if compared else ()):
            if not hub.tree.is_file(source.text):
                yield _lacking(source, f"its own copy, {source.text}")
                continue
            for name in names:
                if not find_heading(hub.tree.document(source.text), name.text.strip()):
                    yield _lacking(name, f"the section {name.text} in {source.text}")
            for job in verbatim_jobs:
                if job.text not in jobs(hub.tree.document(source.text)):
                    yield _lacking(job, f"the job {job.text} in {source.text}")


def _lacking(value: Value, what: str) -> Fault:
    return Fault(value, value.text, f"the hub lacks {what}", "restore it, or correct the declaration")


def _ledger(hub: Manifests) -> Iterator[Fault]:
    members = {name.text.casefold() for name in hub.at(REGISTRY, "repos.name")}
    for name in hub.at(LEDGER, "dispositions.repos") if members else ():
        for fault in _unknown(name, name.text.casefold(), members, "a repository in the registry"):
            yield fault._replace(subject=name.text)
    units = _declared_units(hub)
    trees = [posixpath.normpath(tree.word("target") or tree.word("source")) + "/" for tree in hub.at(FILES, "trees")]
    # A ruling on one of these may name a key, a line or a pin.
    by_part = [e for e in hub.at(FILES, "baseline") if e.at("pins") or e.word("fidelity") == "subset"]
    wholes = (*trees, *(f"{posixpath.normpath(entry.word('path'))} > " for entry in by_part))
    for unit in hub.at(LEDGER, "dispositions.path"):
        if unit.text.casefold() not in units and not f"{unit.text}/".startswith(wholes):
            message = f"there is a ruling on {unit.text}, which `baseline` does not declare"
            yield Fault(unit, unit.text, message, "correct the path, or remove the entry")
    for gap in hub.at(LEDGER, "gaps.path"):
        if gap.text.casefold() in units:
            yield Fault(gap, gap.text, f"{gap.text} is a gap, and the baseline declares it too", "keep one")
        elif hub.tree.resolve(gap.text) is None:
            message = f"the gap {gap.text} names no file of the hub"
            yield Fault(gap, gap.text, message, "correct the path, or remove it once no member has the file", True)


def _declared_units(hub: Manifests) -> set[str]:
    units = set()
    for entry in hub.at(FILES, "baseline"):
        path = posixpath.normpath(entry.word("path"))
        parts = [part.text or part.word("name") for part in (*entry.at("sections"), *entry.at("contract.verbatimJobs"))]
        units |= {path, *(f"{path} > {part.strip()}" for part in parts)}
    return {unit.casefold() for unit in units}
