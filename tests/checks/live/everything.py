"""A repository that declares every kind of live state, and a GitHub on which all of it has drifted."""

from tests.fake_github import resources
from tests.fake_github.live import add_ruleset, secrets
from tests.fake_github.protection import protect

SETTINGS = """\
repository:
  description: A shop's front
  topics: Shop, web
  has_wiki: true
  has_discussions: true
  enable_vulnerability_alerts: true
  security_and_analysis:
    dependabot_security_updates: {status: enabled}
    secret_scanning: {status: enabled}
labels:
  - {name: bug, color: "#D73A4A", description: It's `broken`}
  - {name: area/api, color: 000000}
  - {name: Help Wanted, new_name: first timers}
branches:
  - name: main
    protection:
      required_status_checks:
        strict: true
        contexts: [test, lint]
      required_pull_request_reviews:
        required_approving_review_count: 2
        dismissal_restrictions: {}
      enforce_admins: true
      required_signatures: true
      restrictions: null
  - name: release/1
    protection:
      restrictions: {teams: [Core]}
      required_status_checks: {checks: [{context: test, app_id: 15368}]}
      required_signatures: false
  - {name: next, protection: {required_linear_history: true, allow_force_pushes: }}
  - {name: scratch, protection: null}
environments:
  - name: production
    wait_timer: 5
    reviewers: [{type: Team, id: 7}]
    deployment_branch_policy:
      custom_branches: [main, {name: v*, type: tag}]
    secrets: [deploy_key]
    variables: [{name: REGION}]
  - name: eu/staging
    deployment_branch_policy: {protected_branches: true}
actions:
  patterns_allowed: [acme/*]
  default_workflow_permissions: read
variables:
  - name: CHANNEL
custom_properties:
  - {name: tier, value: production}
  - {name: audited, value: true}
rulesets:
  - name: queue
    rules:
      - {type: merge_queue, parameters: {merge_method: SQUASH}}
  - name: new
    rules:
      - {type: merge_queue, parameters: {max_entries_to_build: 2}}
      - {type: pull_request, parameters: {required_approving_review_count: 1}}
"""
QUEUE = {
    "check_response_timeout_minutes": 15,
    "grouping_strategy": "HEADGREEN",
    "max_entries_to_build": 3,
    "max_entries_to_merge": 3,
    "merge_method": "MERGE",
    "min_entries_to_merge": 2,
    "min_entries_to_merge_wait_minutes": 1,
}
CUSTOM = {"protected_branches": False, "custom_branch_policies": True}


def drift(repo):
    off = {"status": "disabled"}
    repo.fields.update(
        topics=["shop"], security_and_analysis={"dependabot_security_updates": off, "secret_scanning": off}
    )
    repo.data["branches"] = ["next"]
    for name in "Bug", "help wanted", "won't fix":
        resources.labels(repo).append({"name": name, "color": "ffffff"})
    reviews = {"required_approving_review_count": 1, "dismiss_stale_reviews": True}
    checks = {"strict": False, "checks": [{"context": "test", "app_id": 15368}]}
    main = {"required_status_checks": checks, "required_pull_request_reviews": reviews, "lock_branch": True}
    protect(repo, "main", {**main, "restrictions": {"users": ["Keeper"]}})
    protect(repo, "release/1", {"required_signatures": True})
    protect(repo, "scratch", {})
    patterns = [{"name": "main", "type": "branch"}, {"name": "*", "type": "branch"}]
    stores = {"secrets": ["OLD_KEY"], "variables": ["ZONE"]}
    resources.add_environment(repo, "Production", deployment_branch_policy=CUSTOM, patterns=patterns, **stores)
    resources.add_environment(repo, "preview")
    resources.add_environment(repo, "github-pages")
    resources.actions_policy(repo).update(default_workflow_permissions="write", sha_pinning_required=True)
    resources.variables(repo).append("LEFT_OVER")
    resources.properties(repo).update(tier="sandbox", owner="web")
    add_ruleset(repo, {"name": "queue", "rules": [{"type": "merge_queue", "parameters": dict(QUEUE)}]})
    add_ruleset(repo, {"name": "old"})
    secrets(repo, "actions").append("UNREAD")


def do_by_hand(repo):
    """What the commands that ask for a value, or are no `gh api` call, would do."""
    repo.fields["has_discussions"] = True
    resources.variables(repo).append("CHANNEL")
    production = resources.environments(repo)["Production"]
    production["secrets"].append("DEPLOY_KEY")
    production["variables"].append("REGION")
