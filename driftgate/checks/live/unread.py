"""Stored secrets that no workflow reads."""

from collections.abc import Collection, Iterator

from driftgate.checks.live import OWN_TOKEN_PREFIX, gh
from driftgate.checks.live.optional import BUILT_IN
from driftgate.checks.live.stores import NEAR, named_environments
from driftgate.checks.live.uses import Workflows, called_by, inherits
from driftgate.checks.live.values import subject_of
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
    existing = live.by_name(ENVIRONMENTS) if named_environments(workflows) else {}
    named = (
        [] if isinstance(existing, Unseen) else [e for e in existing if e.casefold() in named_environments(workflows)]
    )
    places = [(SECRETS, ()), *((ENVIRONMENT_SECRETS, (name,)) for name in sorted(named))]
    stored = [live.names(endpoint, *where) for endpoint, where in places]
    unmatched = read.difference(BUILT_IN, *(names for names in stored if not isinstance(names, Unseen)))
    for (endpoint, where), names in zip(places, stored, strict=True):
        for name in () if isinstance(names, Unseen) else sorted(names - read):
            if not name.startswith(OWN_TOKEN_PREFIX) and not did_you_mean(name, missing, NEAR):
                yield _unread(
                    name,
                    where,
                    did_you_mean(name, unmatched, NEAR),
                    gh.delete(live, f"{gh.path(live, endpoint, *where)}/{gh.endpoint(name)}"),
                )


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
