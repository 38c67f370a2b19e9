"""Checks what memory files claim against the project."""

from driftgate.agents.files import MEMORY_FILES
from driftgate.inputs import Repo


def has_memory_file(repo: Repo) -> bool:
    return any(name in repo.tree.entries or repo.tree.is_file(name) for name in MEMORY_FILES)
