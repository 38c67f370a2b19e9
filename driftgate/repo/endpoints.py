"""What an audit may ask GitHub about a repository: where each answer is, who may see it, and what is read of it."""

from typing import NamedTuple
from urllib.parse import quote

from driftgate.formats.schema import FLAG, TEXT, TEXTS, WHOLE_NUMBER, Schema, list_of, map_of, record


class Endpoint(NamedTuple):
    path: str  # below the repository's own, with `{}` for each name
    permission: str  # of a fine-grained token
    shape: Schema  # of the answer, or of each member of a list
    paged: bool = False
    key: str | None = None  # of the list, where each page is an object
    query: tuple[tuple[str, str], ...] = ()
    may_be_absent: bool = False  # GitHub answers 404 for "there is none"

    def at(self, *names: str | int) -> str:
        return self.path.format(*(quote(str(name), safe="") for name in names))


_ADMINISTRATION = "Administration: read"
_NAMED = record(("name",), name=TEXT)


def _names(path: str, permission: str) -> Endpoint:
    """The last word of the path is the key of the list."""
    return Endpoint(path, permission, _NAMED, paged=True, key=path.replace("-", "/").rpartition("/")[2])


SECRETS = _names("/actions/secrets", "Secrets: read")
SHARED_SECRETS = _names("/actions/organization-secrets", "Secrets: read")
DEPENDABOT_SECRETS = _names("/dependabot/secrets", "Dependabot secrets: read")
ENVIRONMENT_SECRETS = _names("/environments/{}/secrets", "Environments: read")
VARIABLES = _names("/actions/variables", "Variables: read")
SHARED_VARIABLES = _names("/actions/organization-variables", "Variables: read")
ENVIRONMENT_VARIABLES = _names("/environments/{}/variables", "Environments: read")

RULESETS = Endpoint("/rulesets", "Metadata: read", record(("id", "name"), id=WHOLE_NUMBER, name=TEXT), paged=True)
RULESET = Endpoint(
    "/rulesets/{}",
    "Metadata: read",
    record(
        ("enforcement",),
        conditions=record(ref_name=map_of(TEXTS)),
        rules=list_of(record(("type",), type=TEXT, parameters=record())),
        bypass_actors=list_of(record()),
    ),
)

_STATUS_CHECKS = record(contexts=TEXTS, checks=list_of(record(("context",), context=TEXT, app_id=WHOLE_NUMBER)))
_SLUGS = list_of(record(("slug",), slug=TEXT))
_ACTORS = record(users=list_of(record(("login",), login=TEXT)), teams=_SLUGS, apps=_SLUGS)
# A branch shows a part of its classic protection to anyone who can read it.
_BRANCH = record(("name",), name=TEXT, protection=record(enabled=FLAG, required_status_checks=_STATUS_CHECKS))
PROTECTED_BRANCHES = Endpoint("/branches", "Contents: read", _BRANCH, paged=True, query=(("protected", "true"),))
BRANCH = Endpoint("/branches/{}", "Contents: read", _BRANCH, may_be_absent=True)
PROTECTION = Endpoint(
    "/branches/{}/protection",
    _ADMINISTRATION,
    record(
        url=TEXT,
        enforce_admins=record(),
        required_status_checks=_STATUS_CHECKS,
        required_pull_request_reviews=record(dismissal_restrictions=_ACTORS, bypass_pull_request_allowances=_ACTORS),
        restrictions=_ACTORS,
    ),
    may_be_absent=True,
)

_REVIEWER = record(("type", "reviewer"), type=TEXT, reviewer=record(("id",), id=WHOLE_NUMBER))
_ENVIRONMENT = record(
    ("name",),
    name=TEXT,
    protection_rules=list_of(record(reviewers=list_of(_REVIEWER))),
    deployment_branch_policy=record(),
)
ENVIRONMENTS = Endpoint("/environments", "Actions: read", _ENVIRONMENT, paged=True, key="environments")
BRANCH_POLICIES = Endpoint(
    "/environments/{}/deployment-branch-policies",
    "Actions: read",
    record(("id", "name"), id=WHOLE_NUMBER, name=TEXT, type=TEXT),
    paged=True,
    key="branch_policies",
)

ACTIONS = Endpoint("/actions/permissions", _ADMINISTRATION, record(("enabled",), enabled=FLAG))
SELECTED_ACTIONS = Endpoint(
    "/actions/permissions/selected-actions",
    _ADMINISTRATION,
    record(github_owned_allowed=FLAG, verified_allowed=FLAG, patterns_allowed=TEXTS),
)
WORKFLOW_TOKEN = Endpoint("/actions/permissions/workflow", _ADMINISTRATION, record(("default_workflow_permissions",)))

LABELS = Endpoint("/labels", "Issues: read", record(("name", "color"), name=TEXT, color=TEXT), paged=True)
PROPERTIES = Endpoint("/properties/values", "Metadata: read", list_of(record(("property_name",), property_name=TEXT)))

DEPENDABOT_ALERTS = Endpoint("/vulnerability-alerts", _ADMINISTRATION, {}, may_be_absent=True)
DEPENDABOT_UPDATES = Endpoint("/automated-security-fixes", _ADMINISTRATION, record(("enabled",)), may_be_absent=True)
