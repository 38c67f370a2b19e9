"""What GitHub says about a repository, as plain values. Each part is either seen or `Unseen`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from driftgate.core.finding import Finding, Place, found
from driftgate.repo import endpoints
from driftgate.repo.endpoints import Endpoint

Fields = Mapping[str, Any]

# GitHub leaves these out of its answer, with no error, unless the token may write contents.
MERGE_SETTINGS = (
    "allow_auto_merge",
    "allow_merge_commit",
    "allow_rebase_merge",
    "allow_squash_merge",
    "allow_update_branch",
    "delete_branch_on_merge",
    "merge_commit_message",
    "merge_commit_title",
    "squash_merge_commit_message",
    "squash_merge_commit_title",
    "use_squash_pr_title_as_default",
)
_OF_A_WORKFLOW = ("Actions: read", "Contents: read", "Issues: read")  # its `permissions` have no key for the rest


class Unseen(NamedTuple):
    reason: str
    permission: str  # the token permission that this part needs
    remedy: str


class Ruleset(NamedTuple):
    id: int
    name: str
    inherited_from: str | None  # the organization or enterprise; None for the repository's own
    fields: Fields | Unseen  # GitHub's whole answer; `bypass_actors` is absent where it is hidden


Names = frozenset[str] | Unseen  # of secrets or variables, in upper case


class Store(NamedTuple):
    """Where one kind of secret or variable is kept."""

    own: Endpoint
    shared: Endpoint | None  # by the organization; None where GitHub has no way to list them for one repository


SECRET_STORES = {
    "actions": Store(endpoints.SECRETS, endpoints.SHARED_SECRETS),
    "dependabot": Store(endpoints.DEPENDABOT_SECRETS, None),
}
VARIABLE_STORE = Store(endpoints.VARIABLES, endpoints.SHARED_VARIABLES)


class LiveState:
    """Each part is asked for when a check first needs it, and only once."""

    def __init__(self, fields: Fields, ask: Callable[[Endpoint, str], Any]) -> None:
        self.fields = fields  # GitHub's whole answer, less its clone token. An absent key is unknown, never false
        self.slug: str = fields["full_name"]  # as GitHub spells it now, after any rename
        self._ask = ask
        self._answers: dict[str, Any] = {}

    def read(self, endpoint: Endpoint, *names: str | int) -> Any:
        """The answer in the endpoint's shape, or `Unseen`. None means that GitHub has no such thing."""
        path = endpoint.at(*names)
        if path not in self._answers:
            self._answers[path] = self._ask(endpoint, path)
        return self._answers[path]

    def by_name(self, endpoint: Endpoint, *names: str) -> dict[str, Fields] | Unseen:
        members = self.read(endpoint, *names)
        return members if isinstance(members, Unseen) else {member["name"]: member for member in members}

    def member(self, endpoint: Endpoint, name: str) -> Fields | Unseen | None:
        """Of a list whose names ignore case."""
        members = self.by_name(endpoint)
        if isinstance(members, Unseen):
            return members
        return members.get(name) or next((members[own] for own in members if own.casefold() == name.casefold()), None)

    def names(self, endpoint: Endpoint, *names: str) -> Names:
        members = self.by_name(endpoint, *names)
        return members if isinstance(members, Unseen) else frozenset(map(str.upper, members))

    def shared_names(self, store: Store) -> Names | None:
        if not self.in_organization:
            return frozenset()
        return self.names(store.shared) if store.shared else None

    @property
    def in_organization(self) -> bool:
        return (self.fields.get("owner") or {}).get("type") != "User"

    @property
    def protected_branches(self) -> dict[str, Fields] | Unseen:
        """By a classic rule or a ruleset."""
        return self.by_name(endpoints.PROTECTED_BRANCHES)

    @cached_property
    def rulesets(self) -> tuple[Ruleset, ...] | Unseen:
        """Inherited ones too. The list holds only summaries, so each one costs a request."""
        summaries = self.read(endpoints.RULESETS)
        if isinstance(summaries, Unseen):
            return summaries
        by_id = {summary["id"]: summary for summary in summaries}  # a list that shifts between pages repeats a member
        rulesets = []
        for number, summary in sorted(by_id.items()):
            kind = str(summary.get("source_type") or "Repository")
            owner = None if kind == "Repository" else f"the {kind.lower()} {summary.get('source', '')}".strip()
            rulesets.append(Ruleset(number, summary["name"], owner, self.read(endpoints.RULESET, number)))
        return tuple(rulesets)


class Lookups(NamedTuple):
    """Questions that a live run puts to a server only when a check asks them."""

    workflow_conclusions: Callable[[str], dict[str, str | None] | Unseen]  # for a commit; None for a run under way
    image_descriptions: Callable[[Sequence[str]], dict[str, str | Unseen]]  # on Docker Hub, by image


def withheld(reason: str, permission: str) -> Unseen:
    """A part that a stronger token would show."""
    remedy = f'set DRIFTGATE_ADMIN_TOKEN to a token with the permission "{permission}"'
    if permission in _OF_A_WORKFLOW:
        remedy = f"add `{permission.lower()}` to the job's `permissions`, or {remedy}"
    return Unseen(reason, permission, remedy)


def not_seen(check: str, subject: str, what: str, unseen: Unseen) -> Finding:
    message = f"{what} could not be checked: {unseen.reason}"
    return found(check, Place(), subject, message, remedy=unseen.remedy, level="unverified")
