"""A hub's demands on live state, and repositories that meet them."""

from tests.fake_github import TOKEN
from tests.fake_github.live import add_ruleset, secrets

RULESET = {
    "name": "main",
    "target": "branch",
    "enforcement": "active",
    "conditions": {"ref_name": {"include": ["refs/heads/main"], "exclude": []}},
    "rules": [{"type": "deletion"}, {"type": "non_fast_forward"}],
    "bypass_actors": [{"actor_type": "DeployKey", "actor_id": None, "bypass_mode": "always"}],
}
STANDARD = {
    "repo-config/settings.json": {"has_wiki": False, "has_discussions": False},
    "repo-config/main.json": RULESET,
    "spec/secrets.json": {"baseline": {"requires": ["APP_KEY"], "stores": ["actions", "dependabot"]}},
}


def conform(github, repo):
    writes = dict.fromkeys(["contents", "issues", "pull_requests", "administration"], "write")
    github.add_token(TOKEN, **writes, secrets="read", dependabot_secrets="read", actions="read", variables="read")
    add_ruleset(repo, RULESET)
    secrets(repo, "organization").append("APP_KEY")
    secrets(repo, "dependabot").append("APP_KEY")
