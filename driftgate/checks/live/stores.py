"""The places from which a job can get a secret or a variable."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from driftgate.checks.live.guards import is_for_dependabot
from driftgate.checks.live.uses import Use, Workflows, environment_of
from driftgate.repo.endpoints import ENVIRONMENT_SECRETS, ENVIRONMENT_VARIABLES, ENVIRONMENTS
from driftgate.repo.live import SECRET_STORES, VARIABLE_STORE, LiveState, Names, Store, Unseen

NEAR = 0.8  # how alike two names are for one to be a typo of the other
MAX_ENVIRONMENTS = 30  # each costs a request, and previews can make one for every pull request

_STORES = {"secrets": SECRET_STORES["actions"], "vars": VARIABLE_STORE}
_OF_AN_ENVIRONMENT = {"secrets": ENVIRONMENT_SECRETS, "vars": ENVIRONMENT_VARIABLES}
_UNLISTED = Unseen(
    "GitHub does not list the Dependabot secrets that an organization shares",
    "",
    "look in the organization's settings, and if it is there add `|| ''` to the expression",
)
_TOO_MANY = Unseen(
    f"a job may use any environment, and there are more than {MAX_ENVIRONMENTS}", "", "delete those that are not in use"
)


class Holder(NamedTuple):
    context: str
    title: str
    names: Names
    environment: str = ""


def holders(
    live: LiveState, workflows: Workflows, use: Use, context: str, also: Collection[str] = ()
) -> Iterator[Holder]:
    """Each is read only when it is reached. `also` adds environments that the job does not use."""
    yield from _store(live, context, _STORES[context], "")
    yield from _environments(live, use, context, also)
    if context == "secrets" and workflows.on_the_way_to(use.site, is_for_dependabot, any):
        yield from _store(live, context, SECRET_STORES["dependabot"], "'s Dependabot secrets")


def _store(live: LiveState, context: str, store: Store, which: str) -> Iterator[Holder]:
    yield Holder(context, f"the repository{which}", live.names(store.own))
    if live.in_organization:
        shared = live.shared_names(store)
        yield Holder(context, f"the organization{which}", _UNLISTED if shared is None else shared)


def _environments(live: LiveState, use: Use, context: str, also: Collection[str]) -> Iterator[Holder]:
    jobs = [use.job] if use.job else list(use.workflow.jobs.values())
    written = {node.text.casefold() for node in map(environment_of, jobs) if node}
    # What a job passes to a workflow is looked up again in the environment of the job that receives it.
    is_passed_on = context == "secrets" and use.keys[:1] == ("secrets",)
    if not (written or also or is_passed_on):
        return
    existing = live.by_name(ENVIRONMENTS)
    if isinstance(existing, Unseen):
        yield Holder(context, "an environment", existing)
        return
    # Where the name is computed or misspelled, any of them may be meant.
    is_any = is_passed_on or not written <= set(map(str.casefold, existing))
    names = [name for name in sorted(existing) if is_any or name.casefold() in {*written, *also}]
    for name in names[:MAX_ENVIRONMENTS]:
        yield Holder(context, f"the environment {name}", live.names(_OF_AN_ENVIRONMENT[context], name), name)
    if names[MAX_ENVIRONMENTS:]:
        yield Holder(context, "an environment", _TOO_MANY)
