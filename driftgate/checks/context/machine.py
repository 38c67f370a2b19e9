"""A project's tree together with the machine around it. Only `driftgate context --scope user|all` opens one."""

import os

from driftgate.agents.loaders import Mount, is_absolute
from driftgate.core.errors import Unreadable
from driftgate.repo.git import MAX_FILE_BYTES, too_large
from driftgate.repo.ignore import GitIgnore
from driftgate.repo.tree import FILE, Tree, TreeEntry


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


class MachineTree(Tree):
    """Absolute paths, git-ignored files and links that leave the project are read from disk, as they are asked for."""

    def __init__(self, project: Tree, mount: Mount) -> None:
        super().__init__(dict(project.entries), project.commit)
        self._project = project
        self._mount = mount
        self._gitignore = GitIgnore(project)

    def follow(self, path: str) -> str | None:
        if not is_absolute(path):
            real = self._project.follow(path)
            if real is not None and (self._project.resolve(real) is not None or not self._gitignore.ignores(real)):
                return real
        if "\0" in path:
            return None
        location = with_slashes(os.path.realpath(self._mount.absolute(path)))
        name = self._mount.name(location)
        if name not in self.entries and os.path.isfile(location):
            self.entries[name] = TreeEntry(FILE, "")
        return name

    def named(self, name: str) -> list[str]:
        return self._project.named(name)

    def files_under(self, folder: str) -> list[tuple[str, str]]:
        if not is_absolute(folder):
            return self._project.files_under(folder)
        paths, visited = [], set()
        for parent, subfolders, names in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(parent)) in visited:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders.sort()
            paths += [with_slashes(os.path.join(parent, name)) for name in names]
        return [(path, path[len(folder) + 1 :]) for path in sorted(paths) if os.path.isfile(path)]

    def opaque(self, path: str) -> bool:
        return self.follow(path) is None

    def _content(self, path: str, entry: TreeEntry) -> bytes:
        if path in self._project.entries:
            return self._project.read(path)
        with open(self._mount.absolute(path), "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(path, str(too_large()))
        return data
