"""Trees that are read from disk: a working tree, or a plain folder."""

import os
import stat
from functools import cached_property

from driftgate.formats.document import Document, is_binary
from driftgate.repo.attributes import Attributes
from driftgate.repo.git import MAX_FILE_BYTES, BlobError, Git, TooLarge, rows_of
from driftgate.repo.tree import FILE, SUBMODULE, SYMLINK, Tree, TreeEntry, blob_id, is_inside


def _mode_on_disk(location: str, if_hidden: str | None = None) -> str | None:
    """A file in a folder that cannot be read is not known to be gone, and has the mode `if_hidden`."""
    try:
        mode = os.lstat(location).st_mode
    except PermissionError:
        return if_hidden
    except OSError:
        return None
    return SYMLINK if stat.S_ISLNK(mode) else FILE if stat.S_ISREG(mode) else None


def _read_disk(location: str) -> bytes:
    if os.path.islink(location):
        return os.fsencode(os.readlink(location).replace(os.sep, "/"))
    with open(location, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise TooLarge
        return file.read()


class _DiskTree(Tree):
    _root: str

    def unlisted_above(self, path: str) -> str | None:
        parts = path.split("/") if is_inside(path) else []
        for folder in ("/".join(parts[:end]) for end in range(1, len(parts))):
            location = os.path.join(self._root, folder)
            if os.path.isdir(location) and not os.access(location, os.R_OK | os.X_OK):
                return folder
        return None


class FolderTree(_DiskTree):
    """A folder that is no git repository."""

    def __init__(self, root: str) -> None:
        self._root = root
        entries = {}
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = [name for name in subfolders if name not in (".git", ".venv", "node_modules")]
            prefix = "" if folder == root else os.path.relpath(folder, root).replace(os.sep, "/") + "/"
            for name in names + subfolders:
                if mode := _mode_on_disk(os.path.join(folder, name)):
                    entries[prefix + name] = TreeEntry(mode, "")
        super().__init__(entries)

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        return _read_disk(os.path.join(self._root, path))


class WorkingTree(_DiskTree):
    """What `git add --all` would stage, so a clean checkout reads the same as its commit on every system."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._root = git.folder
        self._not_checked_out: set[str] = set()
        self._ignored: dict[str, Document] = {}
        entries, prefix = {}, os.path.join(git.folder, "")
        listing = git.run("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
        for row in rows_of(listing):
            if row[0] == "?":
                path, staged = row[2:].rstrip("/"), TreeEntry(SUBMODULE if row.endswith("/") else FILE, "")
            else:
                details, _, path = row[2:].partition("\t")
                staged = TreeEntry(*details.split(" ")[:2])
            mode = _mode_on_disk(prefix + path, staged.mode)
            if staged.mode == SUBMODULE or (row[0] == "S" and mode is None):
                self._not_checked_out.add(path)
                entries[path] = staged
            elif mode == FILE and staged.mode == SYMLINK and self._settings.get("core.symlinks") == "false":
                entries[path] = staged  # git checked the link out as a file that holds its target
            elif mode:
                entries[path] = staged if mode == staged.mode else TreeEntry(mode, staged.object_id)
        # A folder that became a symlink leaves index entries which must not be read through it.
        links = tuple(path + "/" for path, entry in entries.items() if entry.mode == SYMLINK)
        super().__init__({path: entry for path, entry in entries.items() if not path.startswith(links)})

    def on_disk(self, path: str) -> str | None:
        """The real path of a file, ignored or not. None if a symlink leads out of the working tree or into `.git`."""
        root = os.path.realpath(self._root)
        location = "" if "\0" in path else os.path.realpath(os.path.join(root, path))
        if not location.startswith(os.path.join(root, "")) or _mode_on_disk(location) != FILE:
            return None
        real = os.path.relpath(location, root).replace(os.sep, "/")
        return None if ".git" in real.lower().split("/") else real

    def outside_checkout(self, path: str) -> bool:
        return path in self._not_checked_out and self.entries[path].mode != SUBMODULE

    def ignored_document(self, path: str) -> Document | None:
        real = self.on_disk(path)
        if real is None:
            return None
        if real not in self._ignored:
            self._ignored[real] = Document(real, self._read_entry(real, TreeEntry(FILE, "")))
        return self._ignored[real]

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        if path in self._not_checked_out:
            return self._git.blob(entry.object_id)
        data = _read_disk(os.path.join(self._root, path))
        # One byte is found many times faster than two.
        if b"\r" not in data or b"\r\n" not in data or blob_id(data, entry.object_id) == entry.object_id:
            return data
        return data.replace(b"\r\n", b"\n") if self._stored_with_lf(path, entry, data) else data

    def _stored_with_lf(self, path: str, entry: TreeEntry, data: bytes) -> bool:
        if path.endswith(".gitattributes"):  # asking about these would need their own content
            return bool(entry.object_id) and not self._staged_with_cr(entry)
        attributes = self._attributes.of(path)
        text = attributes.get("text", True if "eol" in attributes else None)
        if text is None and self._settings.get("core.autocrlf") in ("true", "input"):
            text = "auto"
        if text == "auto":
            return not is_binary(data) and b"\0" not in data and not self._staged_with_cr(entry)
        return text is True

    def _staged_with_cr(self, entry: TreeEntry) -> bool:
        try:
            return bool(entry.object_id) and b"\r\n" in self._git.blob(entry.object_id)
        except BlobError:
            return False

    @cached_property
    def _attributes(self) -> Attributes:
        return Attributes(self)

    @cached_property
    def _settings(self) -> dict[str, str]:
        listing = self._git.ask("config", "--type=bool-or-str", "--get-regexp", r"^core\.(autocrlf|symlinks)$") or ""
        return {name: value.lower() for name, _, value in (line.partition(" ") for line in listing.splitlines())}


def named_document(tree: Tree, path: str) -> Document | None:
    """A file that is asked for by name, so a working tree gives it even where git ignores it."""
    if tree.is_file(path):
        return tree.document(path)
    return tree.ignored_document(path) if isinstance(tree, WorkingTree) else None
