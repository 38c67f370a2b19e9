"""Tells the instruction files that steer work on this project from those that it only keeps."""

from driftgate.inputs import Repo
from driftgate.repo.authored import ARCHIVES, EXAMPLES, SCAFFOLDS, TEST_DATA, has_placeholder, in_folder


def in_force(repo: Repo, path: str) -> bool:
    """A fixture, sample, template or archive may be faulty on purpose, or meant for another place."""
    kept = in_folder(path, TEST_DATA, EXAMPLES, SCAFFOLDS, ARCHIVES, "_*evals?_*") or has_placeholder(path)
    return not kept and repo.owns(path)
