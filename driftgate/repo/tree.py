"""The files of a repository at one moment. The only place that keeps paths inside the repository."""

import posixpath
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from driftgate.core.errors import ALLOW, RELINK, REPAIR, Unreadable
from driftgate.formats.document import Document
from driftgate.repo.git import LIST_INDEX, LIST_STAGED, BlobError, Git, decode_path, rows_of

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
_MAX_LINK_HOPS = 40
_EMPTY_BLOBS = {  # in SHA-1 and SHA-256
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
}


class TreeEntry(NamedTuple):
    mode: str
    object_id: str  # empty for a file that git does not track

    @property
    def regular(self) -> bool:
        return self.mode not in (SYMLINK, SUBMODULE)


def blob_id(data: bytes, like: str = "", kind: str = "blob") -> str:
    """Git's id for this content, in the hash that the id `like` uses."""
    import hashlib

    stored = b"%b %d\0%b" % (kind.encode(), len(data), data)
    return hashlib.new("sha256" if len(like) == 64 else "sha1", stored).hexdigest()


def is_inside(path: str) -> bool:
    """Whether a path, taken as it is written, names something in a working tree and not in git's own folder."""
    # Windows reads a backslash as a separator, a colon as a drive, and ".git." or "GIT~1" as ".git".
    parts = path.replace("\\", "/").split("/")
    unsafe = (part in ("", ".", "..") or part.casefold().rstrip(". ") in (".git", "git~1") for part in parts)
    return not any(unsafe) and path[1:2] != ":" and "\0" not in path


def is_within(path: str, place: str) -> bool:
    """Whether a path is this file or folder, or lies below it."""
    return not place or path == place or path.startswith(place + "/")


class Tree(ABC):
    """Paths use `/`, start at the root and are case-sensitive on every system. The root itself is ""."""

    def __init__(self, entries: dict[str, TreeEntry], commit: str | None = None) -> None:
        self.entries = entries
        self.commit = commit  # None for the index, a working tree or a folder
        self._documents: dict[str, Document] = {}
        self.memo: dict[Any, Any] = {}

    @abstractmethod
    def _content(self, path: str, entry: TreeEntry) -> bytes:
        """A file's bytes as git stores them, or a link's target."""

    @cached_property
    def files(self) -> list[str]:
        """Regular files, sorted: no symlinks or submodules."""
        return sorted(path for path, entry in self.entries.items() if entry.regular)

    @cached_property
    def folders(self) -> frozenset[str]:
        folders = {""}
        for path in self.entries:
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
        return frozenset(folders)

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, entry in self.entries.items() if entry.mode == SUBMODULE]

    def files_under(self, folder: str) -> list[tuple[str, str]]:
        """Each regular file below a real folder: its path, and its path from that folder."""
        prefix = folder + "/" if folder else ""
        first, last = bisect_left(self.files, prefix), bisect_left(self.files, prefix + "\U0010ffff")
        return [(path, path[len(prefix) :]) for path in self.files[first:last]]

    def named(self, name: str) -> list[str]:
        """Files and symlinks with this base name, at any depth, sorted."""
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.entries):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def follow(self, path: str) -> str | None:
        """The path with `..` and symlinks worked out, whether or not it exists. None if it leaves the root or loops."""
        if path.startswith("/"):
            return None
        real, pending, hops = "", path.split("/")[::-1], 0
        while pending:
            part = pending.pop()
            if part == "..":
                if not real:
                    return None
                real = posixpath.dirname(real)
            elif part not in ("", "."):
                step = f"{real}/{part}" if real else part
                entry = self.entries.get(step)
                if entry is None or entry.mode != SYMLINK:
                    real = step
                    continue
                target = decode_path(self._read_entry(step, entry))
                if (hops := hops + 1) > _MAX_LINK_HOPS or target.startswith("/"):
                    return None
                pending += target.split("/")[::-1]
        return real

    def resolve(self, path: str) -> str | None:
        """The real path of a file, folder or submodule that exists."""
        real = self.follow(path)
        return real if real in self.entries or real in self.folders else None

    def real_file(self, path: str) -> str | None:
        """The real path of a regular file that exists."""
        real = self.follow(path)
        return real if real in self.entries and self.entries[real].regular else None

    def is_file(self, path: str) -> bool:
        return self.real_file(path) is not None

    def is_folder(self, path: str) -> bool:
        return self.follow(path) in self.folders

    def opaque(self, path: str) -> bool:
        """Whether the path leads where this tree cannot see: out of the repository, or into a submodule."""
        real = self.follow(path)
        if real is None:
            return True
        while real := posixpath.dirname(real):
            if real in self.entries:
                return self.entries[real].mode == SUBMODULE
        return False

    def unlisted_above(self, path: str) -> str | None:
        """The folder on the way to a path whose files could not be listed, if there is one."""
        return None

    def outside_checkout(self, path: str) -> bool:
        """Whether a sparse checkout leaves this file off the disk."""
        return False

    def read(self, path: str) -> bytes:
        real = self._require(path)
        return self._read_entry(real, self.entries[real])

    def stored(self, path: str) -> bytes:
        """An entry's own bytes: for a symlink, its target."""
        return self._read_entry(path, self.entries[path])

    def stored_or_none(self, path: str) -> bytes | None:
        return self.stored(path) if path in self.entries else None

    def document(self, path: str) -> Document:
        """Read once and kept. Its `path` is the real file's."""
        real = self._require(path)
        if real not in self._documents:
            self._documents[real] = Document(real, self.read(real))
        return self._documents[real]

    def document_or_none(self, path: str) -> Document | None:
        """For evidence, where a file that is missing or not text simply gives none."""
        try:
            return self.document(path)
        except Unreadable:
            return None

    def kept(self, path: str) -> Document | None:
        """The document, if something has already asked for it."""
        return self._documents.get(path)

    def _require(self, path: str) -> str:
        real = self.real_file(path)
        if real is None:
            raise Unreadable(path, "it is not a file in this repository", remedy=RELINK)
        return real

    def _read_entry(self, path: str, entry: TreeEntry) -> bytes:
        try:
            return self._content(path, entry)
        except BlobError as error:
            raise Unreadable(path, str(error), remedy=error.remedy) from None
        except OSError as error:
            remedy = ALLOW if isinstance(error, PermissionError) else REPAIR
            raise Unreadable(path, error.strerror or str(error), remedy=remedy) from None


class StoredTree(Tree):
    """A commit, or the index."""

    def __init__(self, git: Git, entries: dict[str, TreeEntry], commit: str | None = None) -> None:
        super().__init__(entries, commit)
        self._git = git

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        return self._git.blob(entry.object_id)


def commit_tree(git: Git, commit: str | None) -> Tree:
    """The empty tree where there is no commit yet."""
    listing = git.run("ls-tree", "-r", "-z", "--full-tree", commit) if commit else b""
    return StoredTree(git, _entries(listing), commit)


def head_tree(git: Git) -> Tree:
    return commit_tree(git, git.head())


class Staged(NamedTuple):
    head: Tree
    tree: Tree  # what `git commit` would record. A path with an unresolved conflict is as our side has it
    paths: set[str]  # those that differ between the two
    conflicts: set[str]


def read_staged(git: Git) -> Staged:
    """HEAD's tree is the index with the staged changes undone, which spares listing it."""
    commit, entries, conflicts = git.head(), {}, set()
    for row in rows_of(git.run(*LIST_INDEX)):
        details, _, path = row.partition("\t")
        mode, object_id, stage = details.split(" ")
        if stage != "0":
            conflicts.add(path)
        if stage in ("0", "2"):
            entries[path] = TreeEntry(mode, object_id)
    if commit and not conflicts:
        fields = decode_path(git.run(*LIST_STAGED)).split("\0")
        rows = ((path, details[1:].split(" ")) for details, path in zip(fields[:-1:2], fields[1::2], strict=True))
        former = {path: TreeEntry(row[0], row[2]) for path, row in rows}
        committed, paths = entries | former, set(former)
        for path in (path for path, entry in former.items() if not entry.mode.strip("0")):
            del committed[path]
    else:
        committed = commit_tree(git, commit).entries
        paths = differing_paths(committed, entries)
    for path in _only_announced(git, {path: entries[path] for path in paths if path in entries}):
        del entries[path]
        paths -= {path} if path not in committed else set()
    return Staged(StoredTree(git, committed, commit), StoredTree(git, entries), paths, conflicts)


def differing_paths(old: Mapping[str, TreeEntry], new: Mapping[str, TreeEntry]) -> set[str]:
    return {path for path, _ in old.items() ^ new.items()}


def _only_announced(git: Git, changed: dict[str, TreeEntry]) -> set[str]:
    """`git add --intent-to-add` lists a file as an empty one, and a commit leaves it out."""
    suspects = {path for path, entry in changed.items() if entry.object_id in _EMPTY_BLOBS}
    if not suspects:
        return suspects
    nothing = blob_id(b"", changed[min(suspects)].object_id, "tree")
    listing = git.run("diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "-z", nothing, "--")
    return suspects.difference(decode_path(listing).split("\0"))


def _entries(listing: bytes) -> dict[str, TreeEntry]:
    entries = {}
    for row in rows_of(listing):
        details, _, path = row.partition("\t")
        fields = details.split(" ")
        entries[path] = TreeEntry(fields[0], fields[2])
    return entries


def differs(base: Tree, tree: Tree, path: str) -> bool:
    """`base` is a commit's tree."""
    if path not in base.entries or path not in tree.entries:
        return True
    old = base.entries[path]
    if isinstance(tree, StoredTree) or not old.regular:
        return tree.entries[path] != old
    try:  # a working tree's entry tells what is staged, not what is on disk
        return blob_id(tree.stored(path), old.object_id) != old.object_id
    except Unreadable:
        return True


def folded(path: str) -> str:
    """Without letter case, and with each accent composed, as macOS compares names."""
    return unicodedata.normalize("NFC", path).lower()


def differ_in_accents(one: str, other: str) -> bool:
    """Whether two names look alike, though one writes an accent as a character of its own."""
    return one != other and unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)


class File(NamedTuple):
    content: bytes  # as git would store it
    executable: bool = False  # for a new file; one that exists keeps its mode


Changes = Mapping[str, File | None]  # None removes


class Draft(Tree):
    """A tree with changes laid over it, so that fixes can be worked out and audited before anything is written."""

    def __init__(self, base: Tree, changes: Changes) -> None:
        self._base = base
        self._changes = changes
        like = next((entry.object_id for entry in base.entries.values() if entry.object_id), "")
        entries = {path: entry for path, entry in base.entries.items() if path not in changes}
        for path, file in changes.items():
            if file:
                entries[path] = TreeEntry(mode_of(base, path, file), blob_id(file.content, like))
        super().__init__(entries)

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        file = self._changes.get(path)
        return file.content if file else self._base.stored(path)

    def outside_checkout(self, path: str) -> bool:
        return self._base.outside_checkout(path)


def mode_of(base: Tree, path: str, file: File) -> str:
    old = base.entries.get(path)
    return old.mode if old and old.regular else EXECUTABLE if file.executable else FILE
