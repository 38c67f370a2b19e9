"""Whether the hub's registry has a sound entry for the repository, and whether the hub's manifests agree."""

from collections.abc import Iterator

from driftgate.core.check import Example, Files, Level, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.hub.registry import REGISTRY, WORKING_BRANCH, Member, read_registry, registry_defaults
from driftgate.inputs import Repo

_REGISTRY_FILE = Files("**/registry/repos.*")  # of a repository that holds its own hub


def example_entry(*fields: str) -> Example:
    """A hub whose registry lists the repository, with these lines of YAML in its entry."""
    return {"hub:registry/repos.yml": "repos:\n  - name: shop\n" + "".join(f"    {field}\n" for field in fields)}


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
    reads=_REGISTRY_FILE,
    needs=("hub",),
    bad={"hub:registry/repos.yml": "repos: []\n"},
    good=example_entry("types: [python]"),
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
    reads=_REGISTRY_FILE,
    needs=("hub",),
    bad=example_entry("groundTruthBranch: develop"),
    good=example_entry("groundTruthBranch: main"),
)
def ground_truth(repo: Repo) -> Iterator[Finding]:
    """The entry has the working branch audited, in place of the released one.

    Audits are meant to measure what has been released. To look at work in flight, pass `--branch`.

    Applies: The registry lists the repository.
    """
    member = registered(repo)
    if not member.listed:
        raise NotApplicable("the registry does not list this repository")
    default = registry_defaults(repo.hub)["groundTruthBranch"]
    # A fleet whose default is that branch has chosen another model.
    if member.entry["groundTruthBranch"] == WORKING_BRANCH != default:
        message = (
            f"the registry names {WORKING_BRANCH} as the branch to audit, so audits measure work that is not released"
        )
        remedy = f'{in_entry(repo)}, set `"groundTruthBranch": "{default}"`'
        yield found("registry.ground-truth", Place(), WORKING_BRANCH, message, remedy=remedy)


@check(
    "registry.manifests",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    bad={
        ".driftgate.yml": "hub: .\n",
        "registry/repos.yml": "repos: [{name: shop, types: [python]}]\n",
        "spec/files.yml": "baseline: [{path: ruff.toml, appliesTo: [pyhton]}]\n",
    },
    good={"spec/files.yml": "baseline: [{path: ruff.toml, appliesTo: [python]}]\n"},
)
def manifests(repo: Repo) -> Iterator[Finding]:
    """The hub's manifests disagree with each other.

    A misspelled name in the hub silently switches a rule off for every member, and only the hub can correct it.

    Applies: The repository is the hub.
    """
    if not repo.membership.is_hub:
        raise NotApplicable("this repository is not the hub")
    from driftgate.hub.consistency import faults, has_manifests

    if not has_manifests(repo.tree):
        raise NotApplicable("the hub has no manifests")
    for fault in faults(repo.tree):
        if isinstance(fault, Unreadable):
            yield unreadable("registry.manifests", fault)
        else:
            level: Level | None = "note" if fault.harmless else None
            yield found(
                "registry.manifests", fault.place, fault.subject, fault.message, remedy=fault.remedy, level=level
            )
