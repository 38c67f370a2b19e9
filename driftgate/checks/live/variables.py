"""The names of the repository's Actions variables. Their values are never compared or shown."""

from collections.abc import Iterator

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, open_record
from driftgate.checks.live.resource import Part, Resource, audit
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.formats.schema import TEXT
from driftgate.inputs import Repo
from driftgate.repo.endpoints import VARIABLES
from driftgate.repo.live import VARIABLE_STORE, Fields, LiveState, Unseen


def _read(live: LiveState, name: str) -> Fields | Unseen | None:
    """One that the organization shares counts as present."""
    names = live.names(VARIABLES)
    if not isinstance(names, Unseen) and name.upper() not in names:
        names = live.shared_names(VARIABLE_STORE) or frozenset()
    return names if isinstance(names, Unseen) else {} if name.upper() in names else None


VARIABLE = Resource(
    "live.variable",
    "variable",
    "variables",
    open_record(("name",), name=TEXT),
    (Part((), _read, lambda live, name, wanted, actual: [gh.set_variable(live, name)]),),
    names=lambda live: live.names(VARIABLES),
    remove=lambda live, name: gh.delete(live, gh.member_path(live, VARIABLES, name)),
    of_one_repository=True,
)


@check(
    "live.variable",
    level="defect",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    bad={"hub:repo-config/variables.json": '[{"name": "REGION"}]\n', "github:variables": "[]"},
    good={"github:variables": "[REGION]"},
)
def variables(repo: Repo) -> Iterator[Finding]:
    """An Actions variable on GitHub is missing or stray.

    A workflow reads a missing variable as empty text, and goes on.

    Applies: `.github/settings.yml` has `variables`, or the hub has a `repo-config/variables.json`.
    """
    return audit(repo, VARIABLE)
