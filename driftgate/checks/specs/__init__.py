"""LiveSpec projects: their specs, registries and generated context.

Nothing outside this folder imports it.
"""

from driftgate.core.check import Files, Names
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo


@memoized
def has_specs(repo: Repo) -> bool:
    return any(path.endswith(".spec.md") for path in repo.tree.entries)


# These decide whether a repository is a LiveSpec project, so every check reads them.
SPECS = Files("/specs/**/*.spec.md") + Names("/.livespec-version", given=has_specs)
ANY_NAME = Names("*", given=has_specs)  # a relation or a route may name any file
