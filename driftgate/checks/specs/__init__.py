"""LiveSpec projects: their specs, registries and generated context."""

from driftgate.inputs import Repo


def has_specs(repo: Repo) -> bool:
    return any(path.endswith(".spec.md") for path in repo.tree.entries)
