"""The branches that the hub's registry asks for: whether they exist, are protected, and are in step."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import memoized
from driftgate.core.wording import listing
from driftgate.formats.globs import matches
from driftgate.hub.registry import WORKING_BRANCH, read_registry
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.branches import Branches, read_branches
from driftgate.repo.git import GitError
from driftgate.repo.history import changed_between
from driftgate.repo.live import Fields, LiveState, Unseen, not_seen

_FETCH = "audit a clone that has every branch and all of its history"
_REGISTRY = Files("**/registry/repos.*")  # of a repository that holds its own hub

_HAS_DEVELOP = {"hub:registry/repos.yml": "repos: [{name: shop, hasDevelop: true}]\n"}
_FIXED_ON_MAIN = {**_HAS_DEVELOP, "earlier:build.sh": "cargo build\n", "build.sh": "cargo build --locked\n"}


class _BranchModel(NamedTuple):
    truth: str  # the ground-truth branch
    required: list[str]
    protected: bool  # naming a ground-truth branch alone does not ask for protection


class _UnmergedPaths(NamedTuple):
    """Paths that the ground truth changed since the merge base, and that differ on the other branch."""

    behind: list[str]
    diverged: list[str]


@check(
    "branches.missing",
    level="defect",
    reads=_REGISTRY,
    needs=("hub",),
    unless=NOT_SET_UP,
    of_branches=True,
    bad={**_HAS_DEVELOP, "build.sh": "cargo build\n"},
    good={"branch develop:build.sh": "cargo build\n"},
)
def missing(repo: Repo) -> Iterator[Finding]:
    """A branch that the hub's registry requires does not exist.

    Workflows, rulesets and Dependabot name these branches, and do nothing where one is absent.

    Applies: The hub's registry states `groundTruthBranch`, `hasDevelop` or the `operational` workflow model.
    """
    model = _model(repo)
    branches = _branches(repo)
    for name in model.required:
        if name in branches.tips or name in _seen_on_github(repo):
            continue
        if branches.whole:
            message = f"the hub's registry requires the branch {name}, and it does not exist"
            remedy = "create and push it, or correct the registry; if it is new, run `git fetch`"
            yield found("branches.missing", Place(), name, message, remedy=remedy)
        else:
            message = f"this clone cannot show whether the branch {name} exists"
            yield found("branches.missing", Place(), name, message, remedy=_FETCH, level="unverified")


@check(
    "branches.unprotected",
    level="defect",
    reads=_REGISTRY,
    needs=("hub", "live"),
    unless=NOT_SET_UP,
    bad={**_HAS_DEVELOP, "branch develop:build.sh": "cargo build\n", "github:protected branches": "[main]"},
    good={"github:protected branches": "[main, develop]"},
)
def unprotected(repo: Repo) -> Iterator[Finding]:
    """A required branch has neither a ruleset nor classic protection.

    Anyone who can push can rewrite or delete the branch, and no check gates a merge into it.

    Applies: The hub's registry states `hasDevelop` or the `operational` workflow model.
    """
    model = _model(repo)
    if not model.protected:
        raise NotApplicable("the hub's registry states no branch model")
    live, branches = repo.live, _branches(repo)
    for name in model.required:
        if name in _seen_on_github(repo) or _has_ruleset(live, name):
            continue
        if isinstance(live.protected_branches, Unseen):
            yield not_seen("branches.unprotected", name, f"the protection of {name}", live.protected_branches)
        elif name in branches.tips or not branches.whole:
            message = f"the branch {name} is not protected" + ("" if name in branches.tips else ", or does not exist")
            evidence = "no active ruleset or branch protection rule covers it"
            remedy = f"add a ruleset that targets {name}"
            yield found("branches.unprotected", Place(), name, message, evidence=evidence, remedy=remedy)


@check(
    "branches.behind",
    level="drift",
    reads=_REGISTRY,
    needs=("hub", "history"),
    unless=NOT_SET_UP,
    of_branches=True,
    bad={**_FIXED_ON_MAIN, "branch develop:build.sh": "cargo build\n"},
    good={"branch develop:build.sh": "cargo build --locked\n"},
)
def behind(repo: Repo) -> Iterator[Finding]:
    """develop lacks changes that the released branch has.

    New work starts from files that were since fixed. Only content is compared, so it does not matter whether a change
    arrives by a merge or by a cherry-pick.

    Applies: The hub's registry gives this repository a `develop` branch.
    """
    if paths := _unmerged(repo).behind:
        truth = _model(repo).truth
        message = f"{WORKING_BRANCH} is behind {truth}"
        evidence = f"it lacks the changes of {truth} to {listing(paths)}"
        remedy = f"bring those changes into {WORKING_BRANCH}"
        yield found("branches.behind", Place(), WORKING_BRANCH, message, evidence=evidence, remedy=remedy)


@check(
    "branches.diverged",
    level="drift",
    reads=_REGISTRY,
    needs=("hub", "history"),
    unless=NOT_SET_UP,
    of_branches=True,
    bad={**_FIXED_ON_MAIN, "branch develop:build.sh": "cargo build --release\n"},
    good={"branch develop:build.sh": "cargo build --locked\n"},
)
def diverged(repo: Repo) -> Iterator[Finding]:
    """develop and the released branch changed the same files differently.

    The next merge of `develop` into the released branch may conflict, or undo a change that was released.

    Applies: The hub's registry gives this repository a `develop` branch.
    """
    if paths := _unmerged(repo).diverged:
        truth = _model(repo).truth
        message = f"{WORKING_BRANCH} and {truth} have diverged"
        evidence = f"each has its own change to {listing(paths)}"
        remedy = f"compare those files, and bring into {WORKING_BRANCH} what it lacks"
        yield found("branches.diverged", Place(), WORKING_BRANCH, message, evidence=evidence, remedy=remedy)


def _model(repo: Repo) -> _BranchModel:
    registry, member = read_registry(repo.hub), repo.member
    if registry is None or not member.listed:
        raise NotApplicable("the hub's registry does not list this repository")
    entry = member.entry
    if entry.get("status") in ("archived", "excluded"):
        raise NotApplicable(f"the hub's registry lists this repository as {entry['status']}")
    has_develop = entry.get("hasDevelop", entry["workflowModel"] == "operational")
    stated = has_develop or "hasDevelop" in entry
    written = [registry.get("defaults", {}), *(own for own in registry["repos"] if own["name"] == member.name)]
    if not stated and not any("groundTruthBranch" in fields for fields in written):
        raise NotApplicable("the hub's registry states no branch model")
    truth = entry["groundTruthBranch"]
    return _BranchModel(truth, [truth, WORKING_BRANCH] if has_develop and truth != WORKING_BRANCH else [truth], stated)


@memoized
def _branches(repo: Repo) -> Branches:
    return read_branches(repo.known_history.git) if repo.known_history else Branches({}, False)


def _seen_on_github(repo: Repo) -> frozenset[str]:
    try:
        protected = repo.live.protected_branches
    except Unavailable:
        return frozenset()
    return frozenset() if isinstance(protected, Unseen) else frozenset(protected)


def _has_ruleset(live: LiveState, branch: str) -> bool:
    rulesets = () if isinstance(live.rulesets, Unseen) else live.rulesets
    is_default = branch == live.fields.get("default_branch")
    return any(_covers(r.fields, branch, is_default) for r in rulesets if not isinstance(r.fields, Unseen))


def _covers(ruleset: Fields, branch: str, is_default: bool) -> bool:
    if ruleset["enforcement"] != "active" or ruleset.get("target", "branch") != "branch" or not ruleset.get("rules"):
        return False
    names = (ruleset.get("conditions") or {}).get("ref_name") or {}
    words = ("~ALL", "~DEFAULT_BRANCH") if is_default else ("~ALL",)

    def listed(key: str) -> bool:
        return any(pattern in words or matches(pattern, f"refs/heads/{branch}") for pattern in names.get(key) or ())

    return listed("include") and not listed("exclude")


@memoized
def _unmerged(repo: Repo) -> _UnmergedPaths:
    model = _model(repo)
    if len(model.required) < 2:
        raise NotApplicable(f"the hub's registry gives this repository no separate {WORKING_BRANCH} branch")
    branches = _branches(repo)
    if absent := [name for name in model.required if name not in branches.tips]:
        if branches.whole:
            raise NotApplicable(f"there is no branch {absent[0]}")
        raise Unavailable(f"this clone lacks the branch {absent[0]}, so the branches cannot be compared", _FETCH)
    git = repo.history.git
    truth, develop = (branches.tips[name] for name in model.required)
    try:
        differing = changed_between(git, truth, develop)
        base = git.ask("merge-base", truth, develop)
        if base is None:
            return _UnmergedPaths([], sorted(differing))
        unmerged, own = changed_between(git, base, truth) & differing, changed_between(git, base, develop)
    except GitError as error:  # a clone without trees
        raise Unavailable(f"the branches cannot be compared: {error}", _FETCH) from None
    return _UnmergedPaths(sorted(unmerged - own), sorted(unmerged & own))
