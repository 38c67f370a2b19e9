"""What the context checks share."""

from driftgate.agents.files import instruction_files
from driftgate.agents.session import Setup
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Confidence
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.repo.authored import EXAMPLES, TEST_DATA, in_folder


@memoized
def root_setup(repo: Repo) -> Setup:
    return Setup(repo.tree, instruction_files(repo.tree))


def setup_of(repo: Repo) -> Setup:
    setup = root_setup(repo)
    if not setup.files:
        raise NotApplicable("there is no agent instruction file")
    return setup


def confidence(path: str, proven: bool = True) -> Confidence:
    """A fixture or template may be faulty on purpose, or meant for another place."""
    return "high" if proven and not in_folder(path, TEST_DATA, EXAMPLES, "_*evals?_*") else "medium"


def untouched(repo: Repo, *paths: str) -> bool:
    """Whether a hook may pass over these files."""
    before = repo.change.base
    return (
        repo.change.only_new
        and before is not None
        and all(before.entries.get(p) == repo.tree.entries.get(p) for p in paths)
    )
