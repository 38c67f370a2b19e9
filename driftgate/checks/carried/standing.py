"""Whether the baseline has arrived at all."""

from collections.abc import Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing
from driftgate.inputs import Repo

NOT_STOOD_UP = "carried.not-stood-up"
_SIZABLE = 6  # files and folders; a shorter list of absences reads well as it is
_NEXT_TO_NOTHING = 0.25  # any repository has a README and a few dotfiles


@check(
    "carried.not-stood-up",
    level="defect",
    reads=SHARED_FILES,
    needs=("standard",),
    bad={"TODO": "The hub requires 20 files, and the repository has README.md and .gitignore."},
    good={"TODO": "The baseline is copied from the hub."},
)
def not_stood_up(repo: Repo) -> Iterator[Finding]:
    """The repository carries next to nothing of the hub's baseline.

    The baseline never arrived, so there is no drift to measure. This one finding replaces the list of absences, and the
    checks that would write that list are n/a.

    Applies: The hub requires six or more files and folders here. A quarter of them or fewer is next to nothing.
    """
    required = _required(repo)
    if len(required) < _SIZABLE:
        raise NotApplicable(f"the hub requires fewer than {_SIZABLE} files here")
    absent = [path for path in required if repo.tree.resolve(path) is None and not repo.tree.opaque(path)]
    carried = len(required) - len(absent)
    if carried <= len(required) * _NEXT_TO_NOTHING:
        message = f"the repository is not stood up: it has {carried} of the {len(required)} paths that the hub requires"
        remedy = f"copy the baseline from the hub, then audit again; `--ignore {NOT_STOOD_UP}` lists every absence"
        yield found(NOT_STOOD_UP, Place(), "", message, evidence=f"it lacks {listing(absent)}", remedy=remedy)


def _required(repo: Repo) -> list[str]:
    """A tree counts once, however many files it holds."""
    standard = repo.standard
    paths = {unit.path for unit in standard.units if unit.kind == "file"} | {tree.target for tree in standard.trees}
    return sorted(paths - {ruling.unit for ruling in standard.rulings if ruling.disposition == "accepted"})
