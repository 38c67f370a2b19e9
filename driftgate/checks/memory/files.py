"""Finds a project's memory files."""

from typing import NamedTuple

from driftgate.agents.files import MEMORY_FILES
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.disk import named_document


class MemoryFiles(NamedTuple):
    documents: list[Document]  # each real file once
    unreadable: list[Unreadable]


def judges_a_change(repo: Repo) -> bool:
    """A hook's run, or a pull request's."""
    return repo.change.base is not None


def read_named(repo: Repo, path: str) -> Document | None:
    """A git-ignored file too, unless a change is being judged: such a file is no part of one."""
    if judges_a_change(repo) and not repo.tree.is_file(path):
        return None
    return named_document(repo.tree, path)


@memoized
def memory_files(repo: Repo) -> MemoryFiles:
    documents, errors = {}, []
    for name in MEMORY_FILES:
        try:
            document = read_named(repo, name)
            if document is None and name in repo.tree.entries and not judges_a_change(repo):
                raise Unreadable(name, "it links to no file in this repository")
        except Unreadable as error:
            errors += [] if repo.excluded(name) else [error]
            continue
        if document and not repo.excluded(document.path):
            documents[document.path] = document
    return MemoryFiles(list(documents.values()), errors)
