"""Every claim of one project, checked."""

from collections.abc import Callable

from driftgate.checks.memory import checkout, code
from driftgate.checks.memory.counts import check_tests
from driftgate.checks.memory.files import judges_a_change
from driftgate.checks.memory.model import Claim, Kind, Result, unseen
from driftgate.checks.memory.phases import check_phase
from driftgate.checks.memory.version import check_version
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.repo.git import GitError

_CHECKERS: dict[Kind, Callable[[Repo, Claim], Result]] = {
    "version": check_version,
    "branch": checkout.check_branch,
    "head": checkout.check_commit,
    "commit": checkout.check_commit,
    "ci": checkout.check_ci,
    "tests": check_tests,
    "phase": check_phase,
    "function": code.check_function,
    "removed-function": code.check_removed_function,
    "deleted": code.check_deleted,
    "renamed": code.check_renamed,
    "link": code.check_link,
}
_OF_THE_CHECKOUT = ("branch", "head", "commit", "ci")  # any commit or checkout outdates these, so none answers for them


@memoized
def checked_claims(repo: Repo) -> list[Result]:
    results = []
    failures: dict[Kind, Exception] = {}  # so that a broken source is not read again for each claim
    for claim in checkout.recorded_claims(repo):
        if claim.kind not in _CHECKERS or (judges_a_change(repo) and claim.kind in _OF_THE_CHECKOUT):
            continue
        if claim.kind not in failures:
            try:
                results.append(_CHECKERS[claim.kind](repo, claim))
                continue
            except (Unreadable, GitError) as error:
                failures[claim.kind] = error
        failure = failures[claim.kind]
        result = unseen(claim, str(failure), "repair that, or list the file under `exclude`")
        results.append(result._replace(broken=failure) if isinstance(failure, Unreadable) else result)
    return results
