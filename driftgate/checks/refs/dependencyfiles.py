"""The manifests and locks that an instruction file speaks of, as they are and as they were."""

import posixpath
from collections.abc import Iterable, Iterator

from driftgate.checks.refs.sources import SourceDocument
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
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

    def dropped(self, paths: list[str]) -> dict[str, str]:
        """By its keys, each word that these files once had and no longer do. Some of them were packages."""
        texts = [dropped_by_change(self.repo, path) for path in set(paths).intersection(changed_files(self.repo))]
        if past := past_of(self.repo):
            self.lacked_history = self.repo.removal_history.partial
            try:
                changes = [change for own in past.changes(paths).values() for change in own]
                past.expect(changes)
                texts += map(past.dropped, changes)
            except OutOfReach:
                self.lacked_history = True
        kept = (document.text for document in map(self.repo.tree.document_or_none, paths) if document)
        words = set(_WORD.findall("\n".join(texts))).difference(_WORD.findall("\n".join(kept)))
        return {key: word for word in sorted(words, key=lambda word: (-len(word), word)) for key in keys_of(word)}


def _is_own(path: str) -> bool:
    is_kept = in_folder(path, TEST_DATA, EXAMPLES, SCAFFOLDS, ARCHIVES) or has_placeholder(path)
    return not is_kept and not is_vendored(posixpath.dirname(path) + "/")
