"""Libraries and tools that the project no longer uses, or uses in another version."""

from collections.abc import Iterator

from driftgate.checks.refs.dependencyclaim import DependencyClaim, VersionClaim, dropped_dependencies, stated_versions
from driftgate.checks.refs.dependencyfiles import DependencyFiles
from driftgate.checks.refs.excuses import is_forbidden, is_told_as_gone
from driftgate.checks.refs.reach import everywhere
from driftgate.checks.refs.scan import NEEDS_PROOF, STILL_IN_USE, Scan, said
from driftgate.core.check import Evidence, Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Output, Place, unreadable
from driftgate.core.rules import Rule
from driftgate.inputs import Repo
from driftgate.project.claims import history_is_out_of_reach
from driftgate.project.reads import may_list_dependencies

_CHECK = "refs.dependency"


@check(
    "refs.dependency",
    level="drift",
    reads=Files(may_list_dependencies) + Evidence("*"),
    rules=lambda: RULES,
    bad={
        "AGENTS.md": "The pages use React 18.\n",
        "package.json": '{"dependencies": {"react": "^19.1.0"}}\n',
        "earlier:package.json": '{"dependencies": {"react": "^18.2.0"}}\n',
    },
    good={"AGENTS.md": "The pages use React 19.\n"},
)
def dead_dependencies(repo: Repo) -> Iterator[Output]:
    """An instruction file names a library that the project has dropped, or a version that it has left.

    An agent writes code for the old interface, or brings the library back.

    Applies: The repository has an agent instruction file, and a manifest of its dependencies.
    """
    scan, files = Scan(repo, _CHECK), DependencyFiles(repo)
    sources = [source for source in scan.within_reach(everywhere) if not source.for_any_project]
    if not (sources and files.paths):
        raise NotApplicable("there is no manifest of dependencies" if sources else "there is no instruction file")
    claims = [*stated_versions(files, sources), *dropped_dependencies(files, sources)]
    yield from scan.judge(claims, RULES, lacked_history=files.lacked_history)
    if old := next(filter(files.is_older_than_the_search, sources), None):
        yield history_is_out_of_reach(_CHECK, Place(old.path), "the libraries that it names")
    yield from scan.obstacles
    yield from (unreadable(_CHECK, error) for error in files.errors.values())


def _dates_a_feature(claim: DependencyClaim) -> bool:
    return isinstance(claim, VersionClaim) and claim.dates_a_feature


def _patch_only(claim: DependencyClaim) -> object:
    return isinstance(claim, VersionClaim) and claim.differs_in_patch_alone and (claim.ending or claim.now)


def _never_agreed(claim: DependencyClaim) -> object:
    return isinstance(claim, VersionClaim) and not claim.excuses and claim.is_near and claim.now


RULES: tuple[Rule[DependencyClaim], ...] = (
    NEEDS_PROOF,
    Rule(
        "said-absent",
        "pass",
        lambda c: "absent" in c.excuses or is_forbidden(c.site),
        "the file says that it is not used, or must not be",
    ),
    Rule("record", "pass", said("record"), "it stands in a changelog, or under a date"),
    Rule("said-past", "pass", lambda c: "past" in c.excuses or is_told_as_gone(c.site), "the text speaks of the past"),
    STILL_IN_USE,
    Rule("since", "pass", _dates_a_feature, "the version only says when something was added or removed"),
    Rule("patch", "advise", _patch_only, "only the patch number differs"),
    Rule("outlived", "block", lambda c: c.outlived, "a manifest or lock agreed until a commit after the line"),
    Rule("once-there", "advise", lambda c: c.ending, "it once agreed, and the line is newer than the change"),
    Rule("other-version", "advise", _never_agreed, "every manifest and lock gives another version"),
    Rule("no-evidence", "pass", lambda _: True, "it may be a word or a number that means something else"),
)
