"""The manifests and locks that an instruction file speaks of, as they are and as they were."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Set
from functools import partial

from driftgate.checks.refs.sources import SourceDocument
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.dependencies import dependencies, is_lock, keys_of, lists_dependencies
from driftgate.project.past import OutOfReach, changed_files, dropped_by_change, gone_paths, past_of
from driftgate.repo.authored import ARCHIVES, EXAMPLES, SCAFFOLDS, TEST_DATA, has_placeholder, in_folder, is_vendored
from driftgate.repo.tree import is_within

_WORD = regex(r"@?[A-Za-z][\w./-]*\w")
_MAX_FOLLOWED = 12  # files nearest the top, whose history is read


class DependencyFiles:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.errors: dict[str, Unreadable] = {}
        self.lacked_history = False
        known = filter(lists_dependencies, {*repo.tree.files, *gone_paths(repo).paths})
        own = (path for path in known if _is_own(path) and not repo.excluded(path))
        self.paths = sorted(own, key=lambda path: (is_lock(path), path.count("/"), path))

    def around(self, source: SourceDocument) -> list[str]:
        """Those in and below its folder, and in the folders above. Manifests come before locks."""
        folder = source.folders[0] if source.kind == "instructions" else ""
        return [path for path in self.paths if is_within(path, folder) or is_within(folder, posixpath.dirname(path))]

    def followed(self, source: SourceDocument, *, locks: bool) -> list[str]:
        paths = self.around(source)
        return [path for path in paths if not is_lock(path)][:_MAX_FOLLOWED] + list(filter(is_lock, paths))[: 2 * locks]

    def versions(self, paths: Iterable[str], key: str) -> Iterator[tuple[str, str]]:
        """Each file that has the dependency now, with its version. A file is read only when its turn comes."""
        for path in paths:
            try:
                listed = dependencies(self.repo.tree.document(path)) if path in self.repo.tree.entries else {}
            except Unreadable as error:
                self.errors[path] = error
                continue
            yield from ((path, version) for version in listed.get(key, ()))

    def dropped(self, paths: list[str], keys: Set[str]) -> dict[str, str]:
        """The package of each of these keys that the files once had, and whose name they no longer hold anywhere."""
        documents = filter(None, map(self.repo.tree.document_or_none, paths))
        kept = {word for document in documents for word in _WORD.findall(document.text)}
        packages: dict[str, str] = {}
        for lines, earlier in self._edits(paths):
            for word in sorted(set(_WORD.findall(lines)) - kept):
                for key in (keys_of(word) & keys) - packages.keys():
                    if (document := earlier()) and lists(document, key):
                        packages[key] = word
        return packages

    def _edits(self, paths: list[str]) -> Iterator[tuple[str, Callable[[], Document | None]]]:
        """The lines that each edit took out, and what gives the file as it was before."""
        removals = self.repo.removal_history
        for path in changed_files(self.repo, paths.__contains__):
            yield dropped_by_change(self.repo, path), partial(removals.document_before, None, path)
        if past := past_of(self.repo):
            self.lacked_history = removals.partial
            try:
                changes = [change for own in past.changes(paths).values() for change in own]
                past.expect(changes)
                for change in changes:
                    yield past.dropped(change), partial(past.document, change.path, change.old_object_id)
            except OutOfReach:
                self.lacked_history = True

    def is_older_than_the_search(self, source: SourceDocument) -> bool:
        """Whether a dependency may have gone under the file's eyes, and before the oldest commit that was read."""
        past = past_of(self.repo)
        horizons = filter(None, map(past.horizon, self.followed(source, locks=False))) if past else ()
        return any(self.repo.removal_history.document_before(commit, source.path) for commit in horizons)


def lists(document: Document, key: str) -> list[str]:
    """The versions that an earlier manifest gave. One that was broken at the time gave none."""
    try:
        return dependencies(document).get(key, [])
    except Unreadable:
        return []


def _is_own(path: str) -> bool:
    is_kept = in_folder(path, TEST_DATA, EXAMPLES, SCAFFOLDS, ARCHIVES) or has_placeholder(path)
    return not is_kept and not is_vendored(posixpath.dirname(path) + "/")
