"""The names of the repository's secrets against those that the hub requires and forbids."""

from collections.abc import Iterator

from driftgate.checks.live import OWN_HUB, OWN_TOKEN_PREFIX, gh
from driftgate.checks.live.values import seen, subject_of
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.formats.schema import TEXTS, described
from driftgate.hub.registry import read_registry
from driftgate.hub.repo_config import SecretPolicy, secret_policy
from driftgate.inputs import Repo
from driftgate.repo.live import SECRET_STORES, LiveState, Unseen, not_seen

_CHECK = "live.secret"


@check(
    "live.secret",
    level="defect",
    reads=OWN_HUB,
    needs=("hub", "live"),
    options={"live.extra-secrets": described("Secrets that may exist though the hub does not name them.", TEXTS)},
    bad={
        "hub:spec/secrets.json": '{"baseline": {"requires": ["NUGET_USERNAME"], "forbids": ["NUGET_API_KEY"]}}\n',
        "github:secrets": "- NUGET_API_KEY\n",
    },
    good={"github:secrets": "- NUGET_USERNAME\n"},
)
def secrets(repo: Repo) -> Iterator[Finding]:
    """A secret is missing, forbidden or claimed by nothing.

    A missing secret fails on release day, and a forgotten one is a credential that nobody watches.

    Applies: The hub has a `spec/secrets.json`, or otherwise names secrets for this repository.
    """
    policy = secret_policy(repo.hub, repo.member)
    if not (policy.required or policy.forbidden or policy.exhaustive):
        raise NotApplicable("the hub declares no secrets")
    live = repo.live
    for store in sorted(policy.required.keys() - SECRET_STORES.keys()):
        message = f"the hub requires secrets in a store named {store}{did_you_mean(store, SECRET_STORES)}"
        remedy = f"name only the stores that can be checked: {' and '.join(SECRET_STORES)}"
        yield found(_CHECK, Place(), store, message, remedy=remedy, level="unverified")
    for store, where in SECRET_STORES.items():
        if not (store in policy.required or policy.forbidden or policy.exhaustive):
            continue
        own, shared = live.names(where.own), live.shared_names(where)
        if isinstance(own, Unseen):
            yield not_seen(_CHECK, store, f"the {store.title()} secrets", own)
        else:
            yield from _missing(live, store, own, policy)
            yield from _forbidden(live, store, own, policy)
            yield from _unclaimed(repo, store, own, policy)
        if isinstance(shared, frozenset):
            yield from _forbidden_but_shared(live, store, shared - seen(own), policy)
        elif shared is not None and policy.forbidden and not isinstance(own, Unseen):
            what = f"whether the organization shares a forbidden {store.title()} secret"
            yield not_seen(_CHECK, subject_of(store, "organization"), what, shared)


def _title(store: str, name: str) -> str:
    return f"the {store.title()} secret {name}"


def _missing(live: LiveState, store: str, own: frozenset[str], policy: SecretPolicy) -> Iterator[Finding]:
    shared = live.shared_names(SECRET_STORES[store])
    for name, source in policy.required.get(store, {}).items():
        if name in own or name in seen(shared):
            continue
        subject, title = subject_of(store, name), _title(store, name)
        evidence, remedy = f"required by {source}", f"run `{gh.set_secret(live, name, store=store)}`"
        if isinstance(shared, frozenset):
            yield found(_CHECK, Place(), subject, f"{title} is missing", evidence=evidence, remedy=remedy)
            continue
        reason = shared.reason if shared else "GitHub does not list those for one repository"
        message = f"{title} is not in the repository, and may be among the organization's secrets: {reason}"
        remedy = shared.remedy if shared else f"look in the organization's settings, and if it is not there {remedy}"
        yield found(_CHECK, Place(), subject, message, evidence=evidence, remedy=remedy, level="unverified")


def _forbidden(live: LiveState, store: str, own: frozenset[str], policy: SecretPolicy) -> Iterator[Finding]:
    for name in sorted(own & policy.forbidden.keys()):
        message, evidence = f"{_title(store, name)} is forbidden", f"by {policy.forbidden[name]}"
        remedy = f"revoke the credential, and run `{_delete(live, store, name)}`"
        yield found(_CHECK, Place(), subject_of(store, name), message, evidence=evidence, remedy=remedy)


def _forbidden_but_shared(
    live: LiveState, store: str, names: frozenset[str], policy: SecretPolicy
) -> Iterator[Finding]:
    owner = live.slug.partition("/")[0]
    for name in sorted(names & policy.forbidden.keys()):
        message = f"{_title(store, name)} is forbidden, and {owner} shares it with this repository"
        unshare = gh.delete(live, gh.endpoint("orgs", owner, store, "secrets", name, "repositories", live.fields["id"]))
        remedy = f"limit the secret to selected repositories, and run `{unshare}`"
        subject = subject_of(store, "organization", name)
        yield found(_CHECK, Place(), subject, message, evidence=f"by {policy.forbidden[name]}", remedy=remedy)


def _unclaimed(repo: Repo, store: str, own: frozenset[str], policy: SecretPolicy) -> Iterator[Finding]:
    if not policy.exhaustive:
        return
    extra = map(str.upper, repo.config.options("live").get("extra-secrets", ()))
    accounted_for = set(extra).union(policy.forbidden, *policy.required.values())
    # Only then is everything known that could claim a secret.
    classified = read_registry(repo.hub) is None or not repo.member.unclassified
    for name in sorted(own - accounted_for):
        if name.startswith(OWN_TOKEN_PREFIX):
            continue
        delete = _delete(repo.live, store, name)
        yield found(
            _CHECK,
            Place(),
            subject_of(store, name),
            f"{_title(store, name)} is claimed by nothing that the hub declares for this repository",
            evidence="" if classified else "the registry has not classified this repository, so it may be needed",
            remedy=f"if it is in use, list it under `live.extra-secrets` in .driftgate.yml; otherwise run `{delete}`",
            level="drift",
            confidence="high" if classified else "medium",
        )


def _delete(live: LiveState, store: str, name: str) -> str:
    return gh.delete(live, gh.member_path(live, SECRET_STORES[store].own, name))
