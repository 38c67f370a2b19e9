"""What memory files record, against the facts of the project."""

from driftgate.agents.files import MEMORY_FILES
from driftgate.inputs import Repo


def may_have_memory_file(repo: Repo) -> bool:
    """Where no change is judged, there may be one that git ignores and the tree does not list."""
    return repo.change.base is None or any(
        name in repo.tree.entries or repo.tree.is_file(name) for name in MEMORY_FILES
    )
