"""The project that a mode is given."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import NamedTuple

from driftgate.engine.audit import Subject, open_repo, open_subject
from driftgate.engine.policy import Options
from driftgate.inputs import Repo
from driftgate.repo.clock import stamp_time
from driftgate.repo.disk import FolderTree
from driftgate.repo.git import repository_name


class Opened(NamedTuple):
    repo: Repo
    name: str
    root: str
    on_disk: bool  # false for a commit, where a mode must not write
    commit: str | None
    now: datetime  # in UTC; SOURCE_DATE_EPOCH fixes it


@contextmanager
def opened_project(path: str, branch: str | None) -> Iterator[Opened]:
    with ExitStack() as stack:
        options = Options(path, branch=branch, offline=True)
        subject = _narrowed(open_subject(options, stack), path)
        yield Opened(
            repo=open_repo(subject, options, stack),
            name=repository_name(subject.location),
            root=subject.location.root,
            on_disk=not subject.is_commit,
            commit=subject.history.commit if subject.history else None,
            now=datetime.fromisoformat(stamp_time()),
        )


def _narrowed(subject: Subject, path: str) -> Subject:
    """A folder with a specs/ of its own is a project of its own, and is read without the repository's history."""
    folder = os.path.realpath(path)
    if subject.is_commit or not os.path.isdir(os.path.join(folder, "specs")):
        return subject
    if os.path.samefile(folder, subject.location.root):
        return subject
    return Subject(subject.location._replace(root=folder, git=None), FolderTree(folder), None, False)
