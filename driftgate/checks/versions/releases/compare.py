"""Holds the files that a release tool lists against each other."""

import re
from collections.abc import Generator, Iterator

from driftgate.checks.versions import RELEASE_CONFIGS
from driftgate.checks.versions.pairs import VersionPair
from driftgate.checks.versions.releases.mirrors import ANY_VERSION, VERSION, Mirror, Release
from driftgate.checks.versions.releases.tools import releases_in
from driftgate.core.errors import BY_HAND, Unreadable
from driftgate.core.finding import Finding, Place, Related, found
from driftgate.formats.document import Document
from driftgate.formats.ranges import leading_numbers
from driftgate.formats.version import parse_version
from driftgate.inputs import Repo
from driftgate.project.packages import PLACEHOLDER, own_version
from driftgate.project.versions import Value, agree, bare, values_in

Faults = Generator[Finding | Unreadable, None, list[Value]]


def release_pairs(repo: Repo, check: str) -> Iterator[VersionPair | Finding | Unreadable]:
    paths = ((name, path) for name in RELEASE_CONFIGS for path in repo.tree.named(name.rpartition("/")[2]))
    for folder in sorted({path.removesuffix(name).rstrip("/") for name, path in paths if path.endswith(name)}):
        for release in releases_in(repo, folder):
            yield from [release] if isinstance(release, Unreadable) else _Comparison(repo, check, release).pairs()


class _Comparison:
    def __init__(self, repo: Repo, check: str, release: Release) -> None:
        self._repo, self._check, self._release = repo, check, release
        self._leaders = [release.record] if release.record else []
        self._guessed: list[Value] = []

    def pairs(self) -> Iterator[VersionPair | Finding | Unreadable]:
        """The highest version that a release could have set is the truth."""
        tool, config, record, mirrors = self._release
        values = self._leaders[:]
        for mirror in mirrors:
            values += yield from self._values(mirror)
        if self._leaders and not (record and bare(record.text) == PLACEHOLDER):  # which is before the first release
            source = _highest(self._leaders)
            reason = f"{config.path} lists them for {tool}"
            for value in (value for value in dict.fromkeys(values) if value != source and _is_released(value)):
                yield VersionPair(source, value, reason, editable=value not in self._guessed)

    def _values(self, mirror: Mirror) -> Faults:
        tree = self._repo.tree
        is_glob = mirror.is_glob and re.search(r"[*?\[]", mirror.path) and not tree.is_file(mirror.path)
        paths = list(filter(mirror.names, tree.files)) if is_glob else list(filter(tree.is_file, [mirror.path]))
        if not paths and not (mirror.optional or self._repo.gitignore.ignores(mirror.path)):
            yield self._no_file(mirror)
        values: list[Value] = []
        for path in (path for path in paths if (mirror.read or mirror.search) and not self._repo.excluded(path)):
            try:
                own = self._read(mirror, tree.document(path))
            except Unreadable as error:
                yield error
                continue
            if own is None and not is_glob:  # a pattern may well take in files that hold no version
                yield self._nothing_found(mirror, path)
                # What fell behind for want of a marker is stale already, and not only once the marker is back.
                own = [value] if mirror.is_marked and (value := own_version(tree.document(path))) else []
            values += own or ()
        return values

    def _read(self, mirror: Mirror, document: Document) -> list[Value] | None:
        if mirror.read:
            values = mirror.read(document)
            self._leaders += filter(_is_released, values or ()) if mirror.leads else ()
            return values
        if (record := self._release.record) is None:
            return []
        # The tool's own record may lie in the same file.
        current, others = (
            [value for value in self._search(mirror, document, version) if value.place != record.place]
            for version in (re.escape(bare(record.text)), ANY_VERSION)
        )
        own = own_version(document)
        if current or (document.path == record.path and (not own or own.place == record.place)):
            return current[:1]
        if own and any(own.span[0] <= value.span[0] < own.span[1] for value in others):
            self._leaders.append(own)
            return [own]
        others = [value for value in others if len(leading_numbers(value.text)) == len(leading_numbers(record.text))]
        if len({value.text for value in others}) != 1:
            return None
        goes_on = any(re.match(r"[-+]?\w", document.text[value.span[1] : value.span[1] + 2]) for value in others)
        if mirror.search == VERSION or (goes_on and mirror.search.endswith(VERSION)):
            self._guessed += others
        return others

    def _search(self, mirror: Mirror, document: Document, version: str) -> list[Value]:
        first, *rest = mirror.search.split(VERSION)
        pattern = rf"{first}(?<![\d.])(?P<version>{version})(?!\.?\d)" + "(?P=version)".join(rest)
        try:
            return values_in(document, pattern=pattern)
        except re.error as error:
            raise Unreadable(
                self._release.config.path, f"{mirror.sought} is no regular expression: {error.msg}"
            ) from None

    def _no_file(self, mirror: Mirror) -> Finding | Unreadable:
        if self._repo.tree.opaque(mirror.path):
            return Unreadable(mirror.path, "it lies in a submodule or outside the repository", remedy=BY_HAND)
        message = f"{self._release.tool} is told to update {mirror.path}, but there is no such file"
        return found(
            self._check, self._listed_at(mirror), mirror.path, message, remedy="correct the path, or remove it"
        )

    def _nothing_found(self, mirror: Mirror, path: str) -> Finding:
        tool, config, record, _ = self._release
        current = f", with the version at {record.text}" if record and mirror.search else ""
        return found(
            self._check,
            Place(path),
            mirror.sought,
            f"{tool} looks for {mirror.sought} here{current}, and will not find it",
            remedy=f"restore it, or correct the file's entry in {config.path}",
            related=[Related(config.path, self._listed_at(mirror).line, "lists the file")],
        )

    def _listed_at(self, mirror: Mirror) -> Place:
        """A config gives a path from its own folder or its package's, so the longest end of it is looked for."""
        config, parts = self._release.config, mirror.path.split("/")
        offsets = (config.text.find("/".join(parts[start:])) for start in range(len(parts)))
        return config.place(next((offset for offset in offsets if offset >= 0), 0))


def _is_released(value: Value) -> bool:
    """Between releases, Java's tools move the files on to a snapshot and leave their record."""
    return bare(value.text) != PLACEHOLDER and not value.text.endswith("-SNAPSHOT")


def _highest(values: list[Value]) -> Value:
    """Of those that cannot be ordered, the first."""
    best = values[0]
    for value in (value for value in values if not agree(value, values[0])):
        new, old = parse_version(value.text), parse_version(best.text)
        best = value if new and old and new > old else best
    return best
