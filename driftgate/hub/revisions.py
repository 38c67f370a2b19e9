"""What the hub's files held before, and the hashes that each unit has had."""

from collections.abc import Iterable, Iterator

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document, is_binary
from driftgate.hub.manifests import Hub
from driftgate.hub.units import Unit, digest_of, past_digest, stored_digest
from driftgate.repo.git import BlobError
from driftgate.repo.history import History

_MAX_RENAMES = 5  # each one followed costs two git commands


class Revisions:
    """One for each hub, shared by its members. Nothing is read until a copy differs."""

    def __init__(self, hub: Hub) -> None:
        self._history = hub.history
        self._wanted: dict[str, dict[tuple[str, str], Unit]] = {}  # by source, then by kind and name
        self._blobs: dict[str, list[str]] = {}
        self._digests: dict[tuple[str, str, str], str | None] = {}  # by blob, kind and name
        self._lacks_content = False

    def expect(self, units: Iterable[Unit]) -> None:
        """Units that may be asked for, so that one log serves them all and a revision is parsed once."""
        for unit in units:
            if unit.has_content:
                parts = self._wanted.setdefault(unit.source, {})
                if not unit.may_differ:
                    parts[unit.kind, unit.name] = unit

    def contents(self, source: str) -> Iterator[bytes]:
        """Newest first."""
        if self._history is None:
            return
        for object_id in self._blobs_of(self._history, source):
            try:
                yield self._history.git.blob(object_id)
            except BlobError:
                self._lacks_content = True

    def digests(self, unit: Unit) -> Iterator[str]:
        """Newest first, and read on demand: a search for a recent copy stops early."""
        if self._history is None or not unit.digest:
            return
        for object_id in self._blobs_of(self._history, unit.source):
            key = object_id, unit.kind, unit.name
            if key not in self._digests:
                self._digests[key] = stored_digest(unit, object_id)
                if self._digests[key] is None:
                    self._read(self._history, object_id, unit.source)
            if digest := self._digests[key]:
                yield digest

    def complete(self) -> bool:
        return self._history is not None and self._history.complete and not self._lacks_content

    def _blobs_of(self, history: History, source: str) -> list[str]:
        if source not in self._blobs:
            self._blobs |= _blobs_by_path(history, self._wanted.keys() - self._blobs.keys())
        return self._blobs.get(source, [])

    def _read(self, history: History, object_id: str, source: str) -> None:
        units = self._wanted[source].values()
        try:
            data = history.git.blob(object_id)
            document = Document(source, data) if any(unit.name for unit in units) and not is_binary(data) else None
            for unit in units:
                key = object_id, unit.kind, unit.name
                if not unit.name:
                    self._digests[key] = digest_of(unit, data)
                elif document:
                    self._digests[key] = past_digest(unit, document)
        except BlobError:
            self._lacks_content = True
        except Unreadable:
            return


def _blobs_by_path(history: History, paths: set[str], renames_left: int = _MAX_RENAMES) -> dict[str, list[str]]:
    """Every content that each path has had, under its earlier names too."""
    blobs: dict[str, list[str]] = {path: [] for path in paths}
    adding_commits = set()
    for change in history.changes(paths, "--full-history", "-m"):
        if change.path in blobs and change.status != "D":
            blobs[change.path].append(change.object_id)
            if change.status == "A":
                adding_commits.add(change.commit)
    moves = [move for move in history.renames_in(adding_commits) if move.path in paths] if renames_left else []
    if moves:
        earlier = _blobs_by_path(history, {move.old_path for move in moves}, renames_left - 1)
        for move in moves:
            blobs[move.path] += earlier[move.old_path]
    return {path: list(dict.fromkeys(ids)) for path, ids in blobs.items()}


@memoized
def revisions_of(hub: Hub) -> Revisions:
    return Revisions(hub)
