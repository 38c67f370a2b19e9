"""Earlier versions of files. Each is read only when a search gets to it, and all searches of a run share one bound."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.git import BlobError, GitError, TooLarge
from driftgate.repo.history import FileChange, History
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import StoredTree, blob_id

MAX_COMMITS = 2000
MAX_VERSIONS = 1000  # of one file
MAX_BYTES = 500_000_000  # read from history in one run
_SMALL = 50_000  # bytes
_BATCH = 50  # versions that a clone without file contents asks for at once


class OutOfReach(Exception):
    """The search is past its bound, or needs what this clone lacks."""


class Past:
    def __init__(self, history: History) -> None:
        self.history = history
        self.blob = lru_cache(maxsize=32)(self._read)
        self._small_document = lru_cache(maxsize=MAX_VERSIONS)(self._document)
        self._bytes_read = 0
        self._dropped: dict[FileChange, str] = {}
        self._changes: dict[str, list[FileChange]] = {}
        self._horizons: dict[str, str] = {}

    def changes(self, paths: Collection[str]) -> dict[str, list[FileChange]]:
        """Those of each file, newest first, from one `git log`."""
        unknown = {path for path in paths if path not in self._changes}
        try:
            changes = self.history.changes(unknown, f"--max-count={MAX_COMMITS}")
        except GitError:  # a treeless clone
            raise OutOfReach from None
        by_path = defaultdict(list)
        for change in changes:
            by_path[change.path].append(change)
        is_cut = len({change.commit for change in changes}) >= MAX_COMMITS
        for path in unknown:
            self._changes[path] = own = by_path[path][:MAX_VERSIONS]
            if len(by_path[path]) > MAX_VERSIONS or (is_cut and not (own and own[-1].status == "A")):
                self._horizons[path] = (own if len(own) == MAX_VERSIONS else changes)[-1].commit
        return {path: self._changes[path] for path in paths}

    def horizon(self, path: str) -> str | None:
        """The oldest commit that `changes` looked at, if the file may have changed before it."""
        return self._horizons.get(path)

    def in_turn(self, changes: Sequence[FileChange]) -> Iterator[FileChange]:
        for start in range(0, len(changes), _BATCH):
            self.expect(changes[start : start + _BATCH])
            yield from changes[start : start + _BATCH]

    def expect(self, changes: Iterable[FileChange]) -> None:
        self.history.git.expect(name for change in changes for name in (change.old_object_id, change.object_id))

    def dropped(self, change: FileChange) -> str:
        """The lines that a change took out of its file."""
        if change not in self._dropped:
            self._dropped[change] = _dropped(self.blob(change.old_object_id), self.blob(change.object_id))
        return self._dropped[change]

    def document(self, path: str, object_id: str) -> Document | None:
        """None for no file, or no text. Small ones are kept, so that each is parsed once for all claims."""
        read = self._small_document if len(self.blob(object_id)) < _SMALL else self._document
        return read(path, object_id) if object_id.strip("0") else None

    def _document(self, path: str, object_id: str) -> Document | None:
        try:
            return Document(path, self.blob(object_id))
        except Unreadable:
            return None

    def _read(self, object_id: str) -> bytes:
        if not object_id.strip("0"):
            return b""
        if self._bytes_read > MAX_BYTES:
            raise OutOfReach
        try:
            data = self.history.git.blob(object_id)
        except TooLarge:
            return b""  # no source file or manifest
        except BlobError:
            raise OutOfReach from None
        self._bytes_read += len(data)
        return data


@memoized
def past_of(repo: Repo) -> Past | None:
    """None in a hook, which reads no history."""
    return Past(repo.known_history) if repo.known_history and repo.change.reads_history else None


def _dropped(old: bytes, new: bytes) -> str:
    fewer = Counter(old.split(b"\n")) - Counter(new.split(b"\n"))  # a like line may remain elsewhere in the file
    return b"\n".join(fewer).decode(errors="replace").replace("\0", "")


def changed_files(repo: Repo, among: Callable[[str], object]) -> list[str]:
    """Those that the change in hand edits or removes. In a working tree, each that is asked for must be read."""
    before, now = repo.removal_history.previous, repo.tree
    if before is None:
        return []
    if repo.change.only_new:
        paths = (path for path in repo.change.paths or () if path in before.entries and before.entries[path].regular)
        return sorted(filter(among, paths))

    def differs(path: str) -> bool:
        old = before.entries[path]
        if isinstance(now, StoredTree) or path not in now.entries:
            return old != now.entries.get(path)
        try:  # an entry of the working tree has the id of what is staged
            return blob_id(now.stored(path), old.object_id) != old.object_id
        except Unreadable:
            return False

    return list(filter(differs, filter(among, before.files)))


def dropped_by_change(repo: Repo, path: str) -> str:
    """The lines that the change in hand takes out of a file. Raises `Unreadable`."""
    before = repo.removal_history.previous
    return _dropped((before and before.stored_or_none(path)) or b"", repo.tree.stored_or_none(path) or b"")


def gone_paths(repo: Repo) -> PathIndex:
    """The files that the run knows to have been removed, and their folders."""
    removals = repo.removal_history
    return (removals.ever if repo.change.reads_history else removals.in_change).by_name
