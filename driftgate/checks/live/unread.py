"""Stored secrets that no workflow reads."""

from collections.abc import Collection, Iterator

from driftgate.checks.live import OWN_TOKEN_PREFIX, gh
from driftgate.checks.live.optional import BUILT_IN
from driftgate.checks.live.stores import NEAR
from driftgate.checks.live.uses import Workflows, called_by, inherits
from driftgate.checks.live.values import seen, subject_of
from driftgate.core.errors import NotApplicable, Unavailable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.hub.repo_config import secret_policy
from driftgate.inputs import Repo
from driftgate.repo.endpoints import ENVIRONMENT_SECRETS, ENVIRONMENTS, SECRETS
from driftgate.repo.live import Unseen


def unread_secrets(repo: Repo, workflows: Workflows, missing: Collection[str]) -> Iterator[Finding]:
    """Only advice, since a workflow on another branch may read one. `missing` names have been reported already."""
    read = {use.read.name for use in workflows.uses if use.read.context == "secrets"}
    jobs = [job for workflow in workflows.by_path.values() for job in workflow.jobs.values()]
    if "" in read or workflows.broken or any(inherits(job) and not called_by(job) for job in jobs):
        return
    try:
        policy = secret_policy(repo.hub, repo.member)
        if policy.exhaustive:  # `live.secret` reports those that nothing claims
            return
        read.update(policy.forbidden, *policy.required.values())
    except (NotApplicable, Unavailable):
        pass
    read.update(BUILT_IN, map(str.upper, repo.config.options("live").get("extra-secrets", ())))
    live = repo.live
    if isinstance(live.names(SECRETS), Unseen):
        return
    existing = seen(live.by_name(ENVIRONMENTS)) if workflows.environments else ()
    named = [name for name in existing if name.casefold() in workflows.environments]
    places = [(SECRETS, ()), *((ENVIRONMENT_SECRETS, (name,)) for name in sorted(named))]
    stored = [seen(live.names(endpoint, *where)) for endpoint, where in places]
    unmatched = read.difference(BUILT_IN, *stored)
    for (endpoint, where), names in zip(places, stored, strict=True):
        for name in sorted(names - read):
            if not name.startswith(OWN_TOKEN_PREFIX) and not did_you_mean(name, missing, NEAR):
                delete = gh.delete(live, gh.member_path(live, endpoint, *where, name))
                yield _unread(name, where, did_you_mean(name, unmatched, NEAR), delete)


def _unread(name: str, where: tuple[str, ...], near: str, delete: str) -> Finding:
    """One that is nearly a name that a workflow reads is the other half of a typo, and must not be deleted."""
    keep = "list it under `live.extra-secrets` in .driftgate.yml"
    return found(
        "live.reference",
        Place(),
        subject_of("secrets", *where, name),
        f"no workflow reads the secret {name}" + "".join(f" of the environment {each}" for each in where),
        evidence=f"one reads a name that is nearly the same{near}" if near else "a workflow on another branch may",
        remedy=f"correct that name, or {keep}" if near else f"{keep}, or revoke the credential and run `{delete}`",
        level="drift",
        confidence="medium",
    )
