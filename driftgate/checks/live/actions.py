"""What workflows are allowed: which actions they may use, and what their token may do by default."""

from collections.abc import Iterator

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, open_record
from driftgate.checks.live.resource import Part, Resource, audit
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.formats.schema import FLAG, TEXT, TEXTS, Schema
from driftgate.inputs import Repo
from driftgate.repo.endpoints import ACTIONS, SELECTED_ACTIONS, WORKFLOW_TOKEN, Endpoint
from driftgate.repo.live import Fields, LiveState, Unseen

_KEYS: dict[str, dict[str, Schema]] = {
    ACTIONS.path: {
        "enabled": FLAG,
        "allowed_actions": {**TEXT, "enum": ["all", "local_only", "selected"]},
        "sha_pinning_required": FLAG,
    },
    SELECTED_ACTIONS.path: {"github_owned_allowed": FLAG, "verified_allowed": FLAG, "patterns_allowed": TEXTS},
    WORKFLOW_TOKEN.path: {
        "default_workflow_permissions": {**TEXT, "enum": ["read", "write"]},
        "can_approve_pull_request_reviews": FLAG,
    },
}


def _part(endpoint: Endpoint) -> Part:
    keys = tuple(_KEYS[endpoint.path])

    def read(live: LiveState, name: str) -> Fields | Unseen:
        answer = live.read(ACTIONS if endpoint is SELECTED_ACTIONS else endpoint)
        if endpoint is SELECTED_ACTIONS and not isinstance(answer, Unseen):
            # GitHub keeps no list, and refuses the question, unless only selected actions are allowed.
            answer = live.read(endpoint) if answer.get("allowed_actions") == "selected" else {}
        return answer if isinstance(answer, Unseen) else {key: answer.get(key) for key in keys}

    def repair(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
        values = {**(actual or {}), **wanted}
        body = {key: values[key] for key in keys if values.get(key) is not None}
        return [gh.send(live, "PUT", gh.path(live, endpoint), body)]

    return Part(keys, read, repair)


def _normal(live: LiveState, fields: Fields) -> Fields:
    """A list of actions holds only where actions are selected, and any policy only where they are enabled."""
    fields = {key: value for key, value in fields.items() if value is not None}
    if fields.get("allowed_actions", "selected") != "selected":
        fields = {key: value for key, value in fields.items() if key not in _KEYS[SELECTED_ACTIONS.path]}
    implied = {} if fields.keys().isdisjoint(_KEYS[SELECTED_ACTIONS.path]) else {"allowed_actions": "selected"}
    return {**({"enabled": True} if implied or "allowed_actions" in fields else {}), **implied, **fields}


ACTIONS_POLICY = Resource(
    "live.actions",
    "Actions policy",
    "actions",
    open_record(**{key: shape for shapes in _KEYS.values() for key, shape in shapes.items()}),
    tuple(map(_part, (ACTIONS, SELECTED_ACTIONS, WORKFLOW_TOKEN))),
    names=None,
    normal=_normal,
)


@check(
    "live.actions",
    level="defect",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    bad={
        "hub:repo-config/actions.json": '{"default_workflow_permissions": "read"}\n',
        "github:actions": "default_workflow_permissions: write\n",
    },
    good={"github:actions": "default_workflow_permissions: read\n"},
)
def actions(repo: Repo) -> Iterator[Finding]:
    """The allowed actions, or the default rights of a workflow's token, differ from their declaration.

    They decide whose code may run in the repository, and what that code can change.

    Applies: The hub has a `repo-config/actions.json`, or `.github/settings.yml` has `actions`.
    """
    return audit(repo, ACTIONS_POLICY)
