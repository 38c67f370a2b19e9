"""Drift is a claim that outlived its fact. This finds the change that ended a claim, and whether its line is older.

That needs no understanding of the sentence, so it holds in every human language. A kind of claim only says what would
make it true; the walk through history, the hook's shortcut and the wording of the evidence are all here.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.git import BlobError, GitError
from driftgate.repo.history import FileChange, History
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.removals import RemovalIndex
from driftgate.repo.tree import Draft, File, Tree

_MAX_COMMITS = 2000
_MAX_VERSIONS = 300  # read of one file
_WORDING = 40  # characters on each side of a name; while they stay, an edit elsewhere in the line renews nothing


class Ending(NamedTuple):
    """The change that made a claim false."""

    commit: str | None  # None for the change in hand
    path: str  # the file or folder that had made it true
    evidence: str
    new_name: str | None = None  # where the same thing is now, for certain


class Claim:
    """What a line says of the repository, where that does not hold now.

    A claim that a file exists gives `former_paths`. One about what a file says gives `word`, `files` and `holds_in`.
    """

    word = ""  # text that a file holds when it makes the claim true
    files: Sequence[str] = ()  # those that could hold it

    def __init__(self, repo: Repo, document: Document, start: int, end: int, other_names: Sequence[str] = ()) -> None:
        """`other_names` are paths at which the document may once have been."""
        self.repo = repo
        self.document, self.start, self.end = document, start, end
        self._names = dict.fromkeys([document.path, *other_names])

    @property
    def written(self) -> str:
        return self.document.text[self.start : self.end]

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        """Those among these removed files and their folders that made it true."""
        return ()

    def holds_in(self, tree: Tree) -> str | None:
        """The file that makes it true in this tree."""
        return None

    def new_name(self, path: str, before: Tree, after: Tree) -> str | None:
        """What the thing is called now, if this edit of the file only renamed it."""
        return None

    def stood_before(self, commit: str | None) -> bool:
        """Whether it was already written, in the same words, before a commit or the change in hand."""
        text = self.document.text
        before = text[max(0, self.start - _WORDING) : self.start].rpartition("\n")[2]
        after = text[self.end : self.end + _WORDING].partition("\n")[0]
        wording = _squeezed(before + self.written + after)
        earlier = (self.repo.removal_history.document_before(commit, name) for name in self._names)
        return any(document and _has_wording(document, wording, self.written) for document in earlier)


def _squeezed(text: str) -> str:
    """Wrapping a paragraph or aligning a table rewrites no claim."""
    return " ".join(text.split())


@memoized
def _squeezed_text(document: Document) -> str:
    return _squeezed(document.text)


@memoized
def _has_wording(document: Document, wording: str, name: str) -> bool:
    longer = r"(?![\w-])" if wording.endswith(name) else ""  # `make test` did not stand in `make test-all`
    return wording in _squeezed_text(document) and bool(
        re.search(re.escape(wording) + longer, _squeezed_text(document))
    )


class Timeline:
    """The endings of some claims. History is asked once for all of them, and only when an answer needs it.

    A hook never asks it: there, "then" is `HEAD` and "now" is the index.
    """

    def __init__(self, repo: Repo, claims: Sequence[Claim]) -> None:
        self._repo = repo
        self._claims = claims
        self.lacked_history = False

    def ending(self, claim: Claim) -> Ending | None:
        if claim in self._in_change or self._repo.change.only_new:
            return self._in_change.get(claim)
        return self._in_history.get(claim)

    def due(self) -> set[Claim]:
        """The claims that a run answers for. A hook's are those that its commit wrote or ended."""
        if not self._repo.change.only_new:
            return set(self._claims)
        touched = (claim for claim in self._claims if claim in self._in_change or self._is_on_a_new_line(claim))
        # Faults are counted by subject, so one new claim brings in the old ones that are written alike.
        subjects = {(claim.document.path, claim.written) for claim in touched}
        return {claim for claim in self._claims if (claim.document.path, claim.written) in subjects}

    def _is_on_a_new_line(self, claim: Claim) -> bool:
        document = claim.document
        if self._repo.change.spares(document.path):
            return False
        earlier = self._repo.removal_history.document_before(None, document.path)
        line = document.lines[document.line_at(claim.start) - 1]
        return earlier is None or _line_counts(earlier)[line] < _line_counts(document)[line]

    @cached_property
    def _in_change(self) -> dict[Claim, Ending]:
        previous, now = self._repo.removal_history.previous, self._repo.tree
        if previous is None:
            return {}
        endings = self._removals(self._claims, self._repo.removal_history.in_change)
        for claim in self._claims:
            if (path := claim.holds_in(previous)) and not now.opaque(path):
                endings[claim] = _edited(claim, None, path, previous, now)
        return endings

    @cached_property
    def _in_history(self) -> dict[Claim, Ending]:
        history, removals = self._repo.known_history, self._repo.removal_history
        claims = [claim for claim in self._claims if claim not in self._in_change]
        if history is None:
            return {}
        of_files = [claim for claim in claims if not claim.word]
        endings = self._removals(of_files, removals.ever) if of_files else {}
        endings.update(_Versions(self._repo.tree, history).endings([claim for claim in claims if claim.word]))
        self.lacked_history = removals.partial
        return endings

    def _removals(self, claims: Sequence[Claim], gone: RemovalIndex) -> dict[Claim, Ending]:
        tree, latest = self._repo.tree, {}
        for claim in claims if gone.paths else ():
            # What lies in a submodule now has only gone out of sight.
            paths = [path for path in claim.former_paths(gone.by_name) if not (tree.resolve(path) or tree.opaque(path))]
            if paths:
                latest[claim] = min(paths, key=lambda path: min(gone.at(path)))
        removed = self._repo.removal_history.removed_paths(set(latest.values()))
        return {
            claim: Ending(removed[path].removal.commit, path, removed[path].evidence, removed[path].now_at)
            for claim, path in latest.items()
        }


@memoized
def _line_counts(document: Document) -> Counter[str]:
    return Counter(document.lines)


def _edited(claim: Claim, commit: str | None, path: str, before: Tree, after: Tree) -> Ending:
    new = claim.new_name(path, before, after)
    if commit is None:
        what = f"renames it to {new} in" if new else "removes it from" if after.is_file(path) else "removes"
        return Ending(None, path, f"this change {what} {path}", new)
    what = f"renamed to {new}" if new else f"removed from {path}" if after.is_file(path) else f"deleted with {path}"
    return Ending(commit, path, f"{what} in {commit[:7]}", new)


class _Versions:
    """Earlier versions of some files, from one `git log`. Each is read only when the search gets to it."""

    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history
        self._blobs: dict[str, bytes | None] = {}

    def endings(self, claims: list[Claim]) -> Iterator[tuple[Claim, Ending]]:
        changes: dict[str, list[FileChange]] = defaultdict(list)
        paths = {path for claim in claims for path in claim.files}
        try:
            for change in self._history.changes(paths, "--diff-filter=MD", f"--max-count={_MAX_COMMITS}"):
                changes[change.path].append(change)
        except GitError:  # a treeless clone
            return
        for claim in claims:
            endings = (self._ending(claim, changes[path][:_MAX_VERSIONS]) for path in claim.files)
            if ending := next((ending for ending in endings if ending and not self._tree.opaque(ending.path)), None):
                yield claim, ending

    def _ending(self, claim: Claim, changes: list[FileChange]) -> Ending | None:
        """The latest edit that took out a line with the word, and before which the claim held."""
        word = claim.word.encode(errors="replace")
        for change in changes:
            old = self._blob(change.old_object_id)
            new = b"" if change.status == "D" else self._blob(change.object_id) if old and word in old else None
            if (
                old is None
                or new is None
                or not any(word in line for line in {*old.split(b"\n")} - {*new.split(b"\n")})
            ):
                continue
            before = Draft(self._tree, {change.path: File(old)})
            after = Draft(self._tree, {change.path: None if change.status == "D" else File(new)})
            if claim.holds_in(before) and not claim.holds_in(after):
                return _edited(claim, change.commit, change.path, before, after)
        return None

    def _blob(self, object_id: str) -> bytes | None:
        if object_id not in self._blobs:
            try:
                self._blobs[object_id] = self._history.git.blob(object_id)
            except BlobError:
                self._blobs[object_id] = None
        return self._blobs[object_id]
