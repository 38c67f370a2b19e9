"""What GitHub says about a repository, as plain values. Each part is either seen or `Unseen`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from driftgate.core.finding import Finding, Place, found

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


class Unseen(NamedTuple):
    reason: str
    permission: str  # the token permission that this part needs
    remedy: str


class Ruleset(NamedTuple):
    id: int
    name: str
    inherited_from: str | None  # the organization or enterprise; None for the repository's own
    fields: Fields | Unseen  # GitHub's whole answer; `bypass_actors` is absent where it is hidden


Names = frozenset[str] | Unseen  # of secrets, in upper case


class SecretStore(NamedTuple):
    own: Names
    shared: Names | None  # by the organization; None where GitHub has no way to list them for one repository


class LiveState(NamedTuple):
    slug: str  # `owner/name` as GitHub spells it now, after any rename
    fields: Fields  # GitHub's whole answer, less its clone token. An absent key is unknown, never false
    rulesets: tuple[Ruleset, ...] | Unseen
    secrets: Mapping[str, SecretStore]  # by store: `actions` and `dependabot`
    protected_branches: frozenset[str] | Unseen  # by a classic rule or a ruleset


class Lookups(NamedTuple):
    """Questions that a live run puts to a server only when a check asks them."""

    workflow_conclusions: Callable[[str], dict[str, str | None] | Unseen]  # for a commit; None for a run under way
    image_descriptions: Callable[[Sequence[str]], dict[str, str | Unseen]]  # on Docker Hub, by image


def withheld(reason: str, permission: str) -> Unseen:
    """A part that a stronger token would show."""
    return Unseen(reason, permission, f'set DRIFTGATE_ADMIN_TOKEN to a token with the permission "{permission}"')


def not_seen(check: str, subject: str, what: str, unseen: Unseen) -> Finding:
    message = f"{what} could not be checked: {unseen.reason}"
    return found(check, Place(), subject, message, remedy=unseen.remedy, level="unverified")
