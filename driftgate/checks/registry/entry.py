"""The repository against its entry in the hub's registry."""

from collections.abc import Iterator

from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.hub.registry import REGISTRY, WORKING_BRANCH, Member, read_registry, registry_defaults
from driftgate.inputs import Repo


def registered(repo: Repo) -> Member:
    if read_registry(repo.hub) is None:
        raise NotApplicable("the hub has no registry")
    return repo.member


def in_entry(repo: Repo) -> str:
    """How a remedy opens."""
    return f"in the entry for {repo.member.name} in the hub's {repo.hub.manifest_path(REGISTRY)}"


@check(
    "registry.entry",
    level="unverified",
    reads=Files("*"),
    needs=("hub",),
    bad={"TODO": '"repos": []'},
    good={"TODO": '"repos": [{"name": "shop", "status": "cataloged", "types": ["python"]}]'},
)
def entry(repo: Repo) -> Iterator[Finding]:
    """The hub's registry does not list this repository.

    The entry gives the repository's types. Without one, only what applies to every repository is checked.

    Applies: The hub has a `registry/repos.json`.
    """
    if not registered(repo).listed:
        name = repo.member.name
        message = f"the hub's registry does not list {name}, so nothing that depends on its types was checked"
        remedy = (
            f"add it to the hub's {repo.hub.manifest_path(REGISTRY)}, or name its entry with `repo` in .driftgate.yml"
        )
        yield found("registry.entry", Place(), name, message, remedy=remedy)


@check(
    "registry.ground-truth",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    bad={"TODO": '"groundTruthBranch": "develop"'},
    good={"TODO": '"groundTruthBranch": "main"'},
)
def ground_truth(repo: Repo) -> Iterator[Finding]:
    """The entry takes the working branch as ground truth.

    Ground truth is what has been released. To look at work in flight, pass `--branch`.

    Applies: The registry lists the repository.
    """
    member = registered(repo)
    if not member.listed:
        raise NotApplicable("the registry does not list this repository")
    default = registry_defaults(repo.hub)["groundTruthBranch"]
    # A fleet whose default is that branch has chosen another model.
    if member.entry["groundTruthBranch"] == WORKING_BRANCH != default:
        message = f"the registry takes {WORKING_BRANCH} as ground truth, so audits measure work that is not released"
        remedy = f'{in_entry(repo)}, set `"groundTruthBranch": "{default}"`'
        yield found("registry.ground-truth", Place(), WORKING_BRANCH, message, remedy=remedy)
