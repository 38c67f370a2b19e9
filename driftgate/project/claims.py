"""Drift is a claim that outlived its fact. This finds the change that ended a claim, and whether its line is older.

That needs no understanding of the sentence, so it holds in every human language. A kind of claim only says what would
make it true; the walk through history, the hook's shortcut and the wording of the evidence are all here.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.past import OutOfReach, Past, changed_files, past_of
from driftgate.repo.history import FileChange
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.removals import RemovalIndex
from driftgate.repo.tree import Draft, File, Tree

_MAX_MOVES = 5  # of a definition, from file to file
_WORDING = 40  # characters on each side of a name; while they stay, an edit elsewhere in the line renews nothing


class Ending(NamedTuple):
    """The change that made a claim false."""

    commit: str | None  # None for the change in hand
    path: str  # the file or folder that had made it true
    evidence: str
    new_name: str | None = None  # where the same thing is now, for certain


class Claim:
    """What a line says of the repository, where that does not hold now.

    A claim that a file exists gives `former_paths`. One about what a file says gives `word`, `files` and `holds_by`.
    Where no list of files can be given, `could_be_in` tells them, and the timeline finds `files` by the word.
    """

    is_about_a_file = True  # False where it has no `former_paths`, which spares the search for removed files
    word = ""  # text that a file holds when it makes the claim true
    files: Sequence[str] = ()  # those that could hold it
    could_be_in: Callable[[str], bool] | None = None

    def __init__(self, repo: Repo, document: Document, start: int, end: int, other_names: Sequence[str] = ()) -> None:
        """`other_names` are paths at which the document may once have been."""
        self.repo = repo
        self.document, self.start, self.end = document, start, end
        self.document_names = list(dict.fromkeys([document.path, *other_names]))

    @property
    def written(self) -> str:
        return self.document.text[self.start : self.end]

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        """Those among these removed files and their folders that made it true."""
        return ()

    def holds_in(self, tree: Tree) -> str | None:
        """The file that makes it true in this tree."""
        documents = filter(None, map(tree.document_or_none, self.files))
        return next((document.path for document in documents if self.holds_by(document)), None)

    def holds_by(self, document: Document) -> bool:
        """Whether this one file makes it true."""
        return False

    def holds_with(self, document: Document) -> bool:
        """Whether it would be true if this version of one file were back."""
        return self.holds_by(document)

    def new_name(self, path: str, before: Tree, after: Tree) -> str | None:
        """What the thing is called now, if this edit of the file only renamed it."""
        return None

    def stood_before(self, commit: str | None) -> bool:
        """Whether it was already written, in the same words, before a commit or the change in hand."""
        text = self.document.text
        before = text[max(0, self.start - _WORDING) : self.start].rpartition("\n")[2]
        after = text[self.end : self.end + _WORDING].partition("\n")[0]
        wording = _squeezed(before + self.written + after)
        removals = self.repo.removal_history
        earlier = [removals.document_before(commit, name) for name in self.document_names]
        if commit and not any(earlier):
            earlier = [removals.document_before(commit, name) for name in removals.former_names(self.document.path)]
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
        self.claims = claims
        self.lacked_history = False
        self.out_of_reach: set[Claim] = set()  # the search for their endings stopped short

    def ending(self, claim: Claim) -> Ending | None:
        if claim in self._in_change or not self._repo.change.reads_history:
            return self._in_change.get(claim)
        return self._in_history.get(claim)

    @cached_property
    def _in_change(self) -> dict[Claim, Ending]:
        previous, now = self._repo.removal_history.previous, self._repo.tree
        if previous is None:
            return {}
        endings = self._removals(self.claims, self._repo.removal_history.in_change)
        for could_be_in, claims in _by_kind_of_file(self.claims).items():
            for path in changed_files(self._repo, could_be_in):
                with suppress(Unreadable):
                    _note_holder(claims, path, previous.read(path))
        for claim in self.claims:
            if (holder := claim.holds_in(previous)) and not now.opaque(holder):
                endings[claim] = _edited(claim, None, holder, previous, now)
        return endings

    @cached_property
    def _in_history(self) -> dict[Claim, Ending]:
        past, removals = past_of(self._repo), self._repo.removal_history
        claims = [claim for claim in self.claims if claim not in self._in_change]
        if past is None or not claims:
            return {}
        about_files = [claim for claim in claims if claim.is_about_a_file]
        if about_files:
            removals.look_ahead()
        search = _Search(self._repo.tree, past)
        by_content = search.endings([claim for claim in claims if claim.word])
        endings = (self._removals(about_files, removals.ever) if about_files else {}) | by_content
        self.lacked_history = removals.partial
        too_old = (c for c in claims if removals.horizon and not c.word and c.stood_before(removals.horizon))
        self.out_of_reach = search.out_of_reach.union(too_old) - endings.keys()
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


def history_is_lacking(check: str) -> Finding:
    """Every check says it in the same words, so a report has it once."""
    message = "history was not available in this shallow or partial clone, so drift may go unproven"
    remedy = "run `git fetch --unshallow`, or audit a full clone"
    return found(check, Place(), "", message, remedy=remedy, level="unverified")


def history_is_out_of_reach(check: str, place: Place, what: str) -> Finding:
    message = f"the search of history reached its bound, or a file that this clone lacks, before it could judge {what}"
    return found(check, place, "", message, remedy="check by hand", level="unverified")


def _edited(claim: Claim, commit: str | None, path: str, before: Tree, after: Tree) -> Ending:
    new = claim.new_name(path, before, after)
    if commit is None:
        what = f"renames it to {new} in" if new else "removes it from" if after.is_file(path) else "removes"
        return Ending(None, path, f"this change {what} {path}", new)
    what = f"renamed to {new}" if new else f"removed from {path}" if after.is_file(path) else f"deleted with {path}"
    return Ending(commit, path, f"{what} in {commit[:7]}", new)


def _by_kind_of_file(claims: Iterable[Claim]) -> dict[Callable[[str], bool], list[Claim]]:
    kinds = defaultdict(list)
    for claim in claims:
        if claim.could_be_in:
            kinds[claim.could_be_in].append(claim)
    return kinds


def _note_holder(claims: Iterable[Claim], path: str, content: bytes) -> None:
    plain = content.replace(b"\0", b"")  # which reads ASCII names in UTF-16 too
    if named := [claim for claim in claims if claim.word.encode(errors="replace") in plain]:
        with suppress(Unreadable):
            document = Document(path, content)
            for claim in (claim for claim in named if claim.holds_by(document)):
                claim.files = [*claim.files, path]


class _Search:
    """Finds the edit that ended each claim about what a file says."""

    def __init__(self, tree: Tree, past: Past) -> None:
        self._tree = tree
        self._past = past
        self.out_of_reach: set[Claim] = set()

    def endings(self, claims: list[Claim]) -> dict[Claim, Ending]:
        endings: dict[Claim, Ending] = {}
        try:
            self._find_holders(self._as_first_written([claim for claim in claims if claim.could_be_in]))
            for _ in range(_MAX_MOVES):
                changes = self._past.changes({path for claim in claims for path in claim.files})
                ended = {claim: ending for claim in claims if (ending := self._ending(claim, changes))}
                endings.update(ended)
                claims = self._moved_on(ended)
        except OutOfReach:
            self.out_of_reach.update(claims)
        return endings

    def _as_first_written(self, claims: list[Claim]) -> dict[Claim, list[FileChange]]:
        """The files that differed from today's in the commit that wrote each claim. The rest lack its word."""
        changes = self._past.changes(sorted({name for claim in claims for name in claim.document_names}))
        firsts = {
            name: self._first_writings({claim.word for claim in claims if name in claim.document_names}, own)
            for name, own in changes.items()
        }
        born = {}
        for claim in claims:  # of two commits in one second, that under a former name is the older
            writings = (firsts[name].get(claim.word) for name in reversed(claim.document_names))
            if first := min(filter(None, writings), key=lambda change: change.time, default=None):
                born[claim] = first
        differences = self._past.history.differences_from({change.commit for change in born.values()})
        # The youngest lines come first, since they cost the least of the bound.
        return {claim: differences[born[claim].commit] for claim in sorted(born, key=lambda claim: -born[claim].time)}

    def _first_writings(self, words: set[str], changes: list[FileChange]) -> dict[str, FileChange]:
        """For each word, the earliest commit since which a document has had it."""
        firsts: dict[str, FileChange] = {}
        for change in self._past.in_turn(changes):
            text = self._past.blob(change.object_id).replace(b"\0", b"").decode(errors="replace")
            firsts.update({word: change for word in words if word in text})
            if not (words := {word for word in words if firsts.get(word, change) is change}):
                break
        return firsts

    def _find_holders(self, versions: dict[Claim, list[FileChange]]) -> None:
        """Sets each claim's `files` to those among its versions that make it true. Each version is read once."""
        groups: dict[int, list[Claim]] = defaultdict(list)
        for claim, changes in versions.items():
            claim.files = []
            groups[id(changes)].append(claim)
        wanted: dict[tuple[str, str], list[Claim]] = defaultdict(list)
        for group in groups.values():
            for could_be_in, claims in _by_kind_of_file(group).items():
                for change in (change for change in versions[group[0]] if change.is_file and could_be_in(change.path)):
                    wanted[change.path, change.object_id] += claims
        self._past.history.git.expect(object_id for _, object_id in wanted)
        for (path, object_id), claims in wanted.items():
            try:
                _note_holder(claims, path, self._past.blob(object_id))
            except OutOfReach:
                self.out_of_reach.update(claims)

    def _moved_on(self, ended: dict[Claim, Ending]) -> list[Claim]:
        """The claims whose definition may only have gone to another file of the same commit."""
        commits = {claim: ending.commit for claim, ending in ended.items() if claim.could_be_in and ending.commit}
        changes = self._past.history.changes_in(set(commits.values()))
        self._find_holders({claim: changes[commit] for claim, commit in commits.items()})
        for claim in commits:
            claim.files = [path for path in claim.files if path != ended[claim].path]
        return [claim for claim in commits if claim.files]

    def _ending(self, claim: Claim, changes: dict[str, list[FileChange]]) -> Ending | None:
        for path in (path for path in claim.files if not self._tree.opaque(path)):
            try:
                if ending := self._last_edit(claim, changes[path]):
                    return ending
            except OutOfReach:
                self.out_of_reach.add(claim)
            if (horizon := self._past.horizon(path)) and claim.stood_before(horizon):
                self.out_of_reach.add(claim)
        return None

    def _last_edit(self, claim: Claim, changes: list[FileChange]) -> Ending | None:
        """The latest edit that took out a line with the word, and before which the claim held."""
        past = self._past
        for change in past.in_turn(changes):
            if not re.search(rf"(?<!\d){re.escape(claim.word)}(?!\d)", past.dropped(change), re.IGNORECASE):
                continue
            old, new = past.document(change.path, change.old_object_id), past.document(change.path, change.object_id)
            if old and claim.holds_with(old) and not (new and claim.holds_with(new)):
                before, after = (
                    Draft(self._tree, {change.path: File(file.text.encode()) if file else None}) for file in (old, new)
                )
                return _edited(claim, change.commit, change.path, before, after)
        return None
