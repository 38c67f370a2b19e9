"""Characters, line ends and spelling."""

from driftgate.core.finding import Finding
from driftgate.inputs import Repo


def keeps_meaning(repo: Repo, finding: Finding) -> bool:
    from driftgate.checks.text import safety

    return safety.keeps_meaning(repo, finding)
