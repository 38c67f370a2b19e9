"""`versions.mismatch`, and the groups that are spelled out: one source of truth, and the places that must repeat it."""

import posixpath
from collections.abc import Generator, Iterator
from itertools import chain
from typing import Any

from driftgate.checks.versions import VERSION_FILES, configured_path
from driftgate.checks.versions.packagefiles import package_pairs
from driftgate.checks.versions.pairs import VersionPair, known_pairs
from driftgate.checks.versions.releases.compare import release_pairs
from driftgate.core.check import check
from driftgate.core.errors import BY_HAND, NotApplicable, Unreadable, did_you_mean
from driftgate.core.finding import Finding, Place, Related, found, unreadable
from driftgate.formats.data import Keys
from driftgate.formats.schema import TEXT, described, list_of, record
from driftgate.inputs import Repo
from driftgate.project.packages import livespec_groups
from driftgate.project.versions import Spot, Value, VersionGroup, agree, read_spot, respelled, rewriting
from driftgate.repo.tree import Tree

CHECK = "versions.mismatch"
_IN_CONFIG = "under `versions` in .driftgate.yml"
_SPOT = record(
    ("file",),
    file=described(
        "A path from the root. Given alone, the whole file is the version.", {**TEXT, "format": "repo-path"}
    ),
    key=described("The value's place in a YAML, TOML or JSON file, such as `project.version`.", TEXT),
    pattern=described(
        "A Python regular expression. Its group `version`, or else its first group, is the version.",
        {**TEXT, "format": "regex"},
    ),
)
_GROUP = record(
    ("source", "mirrors"),
    source=described("Where the true version is.", _SPOT),
    mirrors=described("The places that must repeat it.", list_of(_SPOT)),
)


@check(
    "versions.mismatch",
    level="drift",
    reads=VERSION_FILES,
    options={"versions": described("Groups of files that must hold the same version.", list_of(_GROUP))},
    fix="safe",
    bad={"package.json": '{"version": "1.4.0"}\n', "package-lock.json": '{"version": "1.3.2"}\n'},
    good={"package-lock.json": '{"version": "1.4.0"}\n'},
)
def mismatch(repo: Repo) -> Iterator[Finding]:
    """A file repeats a version and disagrees with its source.

    A release that changes one copy of its version ships under two numbers, and a stale lock file fails `--locked`
    builds.

    Applies: A package's manifest, lock file and other version files, the files that a release tool lists, and groups
    under `versions` in the config.
    """
    applies = False
    findings: dict[object, Finding] = {}
    for item in pairs_and_faults(repo):
        applies = True
        if isinstance(item, VersionPair):
            if agree(item.source, item.mirror):
                continue
            finding = _finding(item)
        else:
            finding = unreadable(CHECK, item) if isinstance(item, Unreadable) else item
        # One command rewrites all that a lock file says of one source.
        by_tool = isinstance(item, VersionPair) and item.command
        cause = finding.fingerprint, finding.related if by_tool else (finding.line, finding.column)
        if cause not in findings:
            findings[cause] = finding
        elif by_tool:
            findings[cause] = _joined(findings[cause], finding)
    yield from findings.values()
    if not applies:
        raise NotApplicable("no group is configured, and no file is known to repeat a version")


def pairs_and_faults(repo: Repo) -> Iterator[VersionPair | Finding | Unreadable]:
    """A value that a group governs answers to that group alone."""
    configured: Any = repo.config.settings.get("versions", ())
    groups = [VersionGroup(_spot(group["source"]), tuple(map(_spot, group["mirrors"]))) for group in configured]
    try:
        groups += livespec_groups(repo)
    except Unreadable as error:
        yield error
    governed: set[tuple[str, Keys]] = set()
    for group in groups:
        for item in _group_pairs(repo.tree, group):
            if isinstance(item, VersionPair):
                governed.update((value.path, value.keys) for value in (item.source, item.mirror))
            yield item
    declared = {path for path, _ in governed}
    stale: set[Place] = set()
    for item in chain(known_pairs(repo), release_pairs(repo, CHECK), package_pairs(repo, CHECK, declared)):
        if isinstance(item, VersionPair) and item.mirror.keys and (item.mirror.path, item.mirror.keys) in governed:
            continue
        if isinstance(item, VersionPair) and not agree(item.source, item.mirror):
            # The surest reason speaks for a value, and one that is stale itself is no source.
            if not item.command and not stale.isdisjoint((item.source.place, item.mirror.place)):
                continue
            stale.add(item.mirror.place)
        yield item


def _finding(pair: VersionPair) -> Finding:
    """The subject is the stale value alone, so a file that was already behind is not new when the source moves on."""
    source, mirror = pair.source, pair.mirror
    wanted = respelled(mirror, source.text)
    remedy = f"change it to {wanted}, or correct {source.path}"
    return found(
        CHECK,
        mirror.place,
        mirror.text,
        f"the version is {mirror.text or 'empty'}, but {source.where} has {source.text}",
        evidence=pair.reason,
        remedy=f"run `{pair.command}`" if pair.command else remedy,
        confidence=pair.confidence,
        related=[Related(source.path, source.line, f"the source of {source.text}")],
        edits=rewriting(mirror, source.text) if pair.editable and pair.confidence == "high" else (),
        broken_by=pair.parted_in,
    )


def _joined(first: Finding, other: Finding) -> Finding:
    """The edits of both, or of neither: half a repair leaves the lock stale."""
    if other.line == first.line:
        return first
    related = Related(other.path or "", other.line, f"also has {other.subject}")
    edits = first.edits + other.edits if first.edits and other.edits else ()
    return first._replace(related=(*first.related, related), edits=edits)


def _spot(settings: dict[str, str]) -> Spot:
    return Spot(**settings)._replace(file=configured_path(settings))


def _group_pairs(tree: Tree, group: VersionGroup) -> Iterator[VersionPair | Finding | Unreadable]:
    """Where the source holds several values, the first is the truth."""
    sources = yield from _values_at(tree, group.source)
    mirrors = sources[1:]
    for spot in group.mirrors:
        mirrors += yield from _values_at(tree, spot)
    if sources:
        yield from (VersionPair(sources[0], mirror, group.reason) for mirror in mirrors)


def _values_at(tree: Tree, spot: Spot) -> Generator[Finding | Unreadable, None, list[Value]]:
    if not tree.is_file(spot.file):
        yield _no_file(tree, spot.file)
        return []
    try:
        values = read_spot(tree, spot)
    except Unreadable as error:
        yield error
        return []
    if not values:
        yield _no_version(tree.document(spot.file).path, spot)
    elif not (spot.key or spot.pattern) and "\n" in values[0].text:
        remedy = f"give it a `key` or a `pattern` {_IN_CONFIG}"
        yield _missing(values[0].path, "", f"{spot.file} holds more than a version", remedy)
        return []
    return values


def _no_file(tree: Tree, path: str) -> Finding | Unreadable:
    if tree.opaque(path):
        return Unreadable(path, "it lies in a submodule or outside the repository", remedy=BY_HAND)
    folder, name = posixpath.split(path)
    hint = did_you_mean(name, (inner for _, inner in tree.files_under(folder) if "/" not in inner), cutoff=0.85)
    message = f"{path} should hold a version, but there is no such file{hint}"
    return _missing(path, "", message, f"restore the file, or correct its path {_IN_CONFIG}")


def _no_version(path: str, spot: Spot) -> Finding:
    if spot.pattern:
        message = f"nothing in {path} matches the version pattern `{spot.pattern}`"
        return _missing(path, spot.pattern, message, f"restore the version, or correct the pattern {_IN_CONFIG}")
    if spot.key:
        message = f"{path} has no version at the key `{spot.key}`"
        return _missing(path, spot.key, message, "add the version there, or correct the key if .driftgate.yml names it")
    return _missing(path, "", f"{path} should hold a version, but is empty", "write the version in it")


def _missing(path: str, subject: str, message: str, remedy: str) -> Finding:
    return found(CHECK, Place(path), subject, message, remedy=remedy)
