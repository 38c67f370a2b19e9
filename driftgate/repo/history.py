"""Questions about the past, each answered by one git command, and which files a change moves."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.repo.git import Git, GitError, decode_path
from driftgate.repo.tree import StoredTree, Tree, blob_id

MAX_DELETING_COMMITS = 2000  # how far back `deletions` looks; it keeps a very long history from costing minutes

_RAW = ("--raw", "-z", "--no-abbrev")
_LOG = ("log", "--stdin", "--root", "--no-color", "--format=%x01%H %ct", *_RAW)


class FileChange(NamedTuple):
    commit: str
    time: int  # the committer's
    status: str  # A, M, D, T or R
    path: str
    old_path: str  # differs from `path` in a rename
    object_id: str  # all zeros in a deletion
    old_object_id: str
    is_file: bool  # it leaves a regular file at the path


class History:
    """The commits that lead to one commit."""

    def __init__(self, git: Git, commit: str) -> None:
        self.git = git
        self.commit = commit

    @property
    def complete(self) -> bool:
        return not self.git.shallow

    def descends_from(self, ancestor: str) -> bool:
        """False also where the clone does not hold `ancestor`."""
        return self.git.ask("merge-base", "--is-ancestor", "--end-of-options", ancestor, self.commit) is not None

    def commits_named(self, hashes: Iterable[str]) -> dict[str, str]:
        """The full id for each short or long hash that names one commit in the clone, on any branch."""
        wanted = sorted(set(hashes))
        questions = _lines(*(f"{name}^{{commit}}" for name in wanted))
        answers = decode_path(self.git.run("cat-file", "--batch-check=%(objectname)", stdin=questions)).splitlines()
        return {name: answer for name, answer in zip(wanted, answers, strict=True) if " " not in answer}

    def checked_out_branch(self) -> str | None:
        """None where HEAD is detached."""
        ref = self.git.ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    def changes(self, paths: Iterable[str], *options: str) -> list[FileChange]:
        """Changes to these files and folders, newest first. `options` are `git log`'s."""
        wanted = sorted({path or "." for path in paths if "\n" not in path})
        if not wanted:
            return []
        return list(_parse_raw(self.git.run(*_LOG, "--no-renames", *options, stdin=_lines(self.commit, "--", *wanted))))

    def committed_at(self, contents: Mapping[str, str]) -> dict[str, FileChange]:
        """The last commit that gave each path this object id. A path is left out if none did."""
        last: dict[str, FileChange] = {}
        for change in self.changes(contents, "-c"):  # a merge counts where it differs from every parent
            if contents.get(change.path) == change.object_id:
                last.setdefault(change.path, change)
        return last

    def deletions(self) -> list[FileChange]:
        """Each file that a commit deleted or renamed, newest first."""
        options = "--no-renames", "--diff-filter=D", f"--max-count={MAX_DELETING_COMMITS}"
        return list(_parse_raw(self.git.run(*_LOG, *options, stdin=_lines(self.commit))))

    def changes_in(self, commits: Collection[str]) -> dict[str, list[FileChange]]:
        """What each of these commits changed."""
        return self._compare(sorted(commits))

    def differences_from(self, commits: Collection[str]) -> dict[str, list[FileChange]]:
        """For each of these commits, the changes that would lead from this one back to it."""
        return self._compare([f"{commit} {self.commit}" for commit in sorted(commits)])

    def _compare(self, requests: list[str]) -> dict[str, list[FileChange]]:
        command = "diff-tree", "--stdin", "-r", "--no-renames", "--format=%x01%H %ct", *_RAW
        changes = defaultdict(list)
        for change in _parse_raw(self.git.run(*command, stdin=_lines(*requests))) if requests else ():
            changes[change.commit].append(change)
        return changes

    def renames_in(self, commits: Collection[str]) -> list[FileChange]:
        """Every rename that these commits made."""
        if not commits:
            return []
        return _find_renames(self.git, (*_LOG, "--no-walk"), stdin=_lines(*sorted(commits)))


def renames(git: Git, old: str, new: str | None, *, staged: bool = False) -> dict[str, str]:
    """New path by old path, from a commit to another commit, the index or the working tree."""
    # To compare files on disk, git would run the filters that its config names, or a submodule's.
    staged = staged or (not new and git.ask("config", "--get-regexp", r"^filter\.") is not None)
    unread = "--cached" if staged else "--ignore-submodules=dirty"
    command = ("diff-tree", "-r", old, new) if new else ("diff-index", unread, old)
    return {change.old_path: change.path for change in _find_renames(git, (*command, *_RAW))}


def changed_between(git: Git, old: str, new: str) -> set[str]:
    """The paths whose object id or mode differs, which a clone without file contents can tell too."""
    return {change.path for change in _parse_raw(git.run("diff-tree", "-r", "--no-renames", *_RAW, old, new, "--"))}


def _find_renames(git: Git, command: tuple[str, ...], stdin: bytes = b"") -> list[FileChange]:
    try:
        output = git.run(*command, "--diff-filter=R", "-M", "-l3000", "--", stdin=stdin)
    except GitError:  # a partial clone may lack the content to compare
        output = git.run(*command, "--diff-filter=R", "-M100%", "--", stdin=stdin)
    return list(_parse_raw(output))


def _lines(*lines: str) -> bytes:
    return "".join(line + "\n" for line in lines).encode("utf-8", "surrogateescape")


def _parse_raw(output: bytes) -> Iterator[FileChange]:
    commit, time = "", "0"
    fields = iter(decode_path(output).split("\0"))
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith("\x01"):
            commit, time = field[1:].split()[:2]
        elif field.startswith(":"):
            *_, old_id, new_id, status = details = field.split(" ")
            old_path = next(fields)
            path = next(fields) if status[0] in "RC" else old_path
            is_file = details[len(details) // 2 - 1].startswith("100")  # the last of the modes
            yield FileChange(commit, int(time), status[0], path, old_path, new_id, old_id, is_file)


def moved_files(git: Git, previous: Tree, tree: Tree) -> dict[str, str]:
    """New path by old path, from a commit's tree to another commit's, the index or the working tree."""
    gone, added = previous.entries.keys() - tree.entries.keys(), tree.entries.keys() - previous.entries.keys()
    if not (previous.commit and gone and added):
        return {}
    seen = renames(git, previous.commit, tree.commit, staged=isinstance(tree, StoredTree))
    moves = _unstaged(previous, tree, gone, added) | seen
    along = {old: new for old, new in _with_their_folders(moves, gone) if new in added}
    taken = set(moves.values())
    for old, new in along.items():
        # Git misses a file that was rewritten on the way, and pairs files of equal content at random.
        twin = old in moves and tree.entries.get(moves[old]) == tree.entries[new]
        if twin or (old not in moves and new not in taken):
            moves[old] = new
    return moves


def _unstaged(previous: Tree, tree: Tree, gone: Set[str], added: Set[str]) -> dict[str, str]:
    """Git does not compare files that are not staged yet, so those count only when moved unchanged."""
    old_by_id = {previous.entries[path].object_id: path for path in sorted(gone)}
    suffixes = {posixpath.splitext(path)[1] for path in gone}  # which spares reading most untracked files
    moves: dict[str, str] = {}
    for path in sorted(added):
        entry = tree.entries[path]
        if entry.regular and not entry.object_id and posixpath.splitext(path)[1] in suffixes:
            try:
                old = old_by_id.get(blob_id(tree.read(path), previous.commit or ""))
            except Unreadable:
                continue
            if old:
                moves.setdefault(old, path)
    return moves


def _with_their_folders(moves: dict[str, str], gone: Set[str]) -> Iterator[tuple[str, str]]:
    """Where each file would be had it gone the way that most files of a folder above it went."""
    votes = Counter(_differing_folders(old, new) for old, new in sorted(moves.items()))
    targets = {old: (count, new) for (old, new), count in reversed(votes.most_common())}
    for path in sorted(gone):
        folders = [path[: index + 1] for index, character in enumerate(path) if character == "/"]
        if moved := [folder for folder in folders if folder in targets]:
            folder = max(moved, key=lambda folder: targets[folder][0])
            yield path, targets[folder][1] + path.removeprefix(folder)


def _differing_folders(old: str, new: str) -> tuple[str, str]:
    """The two paths without the end that they share. `a/b/x` and `c/b/x` give `a/` and `c/`."""
    before, after = old.split("/"), new.split("/")
    while len(before) > 1 and after and before[-1] == after[-1]:
        del before[-1], after[-1]
    return "".join(part + "/" for part in before), "".join(part + "/" for part in after)
