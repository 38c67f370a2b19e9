"""The command that changes one setting. Most go in one request, and the rest each have a way of their own."""

from typing import Any

from driftgate.checks.live import gh
from driftgate.repo.endpoints import DEPENDABOT_ALERTS, DEPENDABOT_UPDATES
from driftgate.repo.live import MERGE_SETTINGS, Fields, LiveState

# The Settings app's names for two features that are switched by PUT and DELETE.
SWITCHES = {"enable_vulnerability_alerts": DEPENDABOT_ALERTS, "enable_automated_security_fixes": DEPENDABOT_UPDATES}
# The wording of a kind of commit matters only while its merge method is on.
METHOD_OF = {
    "merge_commit_title": "allow_merge_commit",
    "merge_commit_message": "allow_merge_commit",
    "squash_merge_commit_title": "allow_squash_merge",
    "squash_merge_commit_message": "allow_squash_merge",
}
WRITABLE = (
    *("name", "description", "homepage", "private", "visibility", "security_and_analysis", "default_branch"),
    *("has_issues", "has_projects", "has_wiki", "has_pull_requests", "pull_request_creation_policy", "is_template"),
    *("archived", "allow_forking", "web_commit_signoff_required", *MERGE_SETTINGS),
)


def repair(live: LiveState, keys: tuple[str, ...], value: Any, expected: Fields) -> list[str]:
    """None for a field that GitHub only reports."""
    path = f"repos/{live.slug}"
    if keys[1:] == ("dependabot_security_updates", "status"):
        keys, value = ("enable_automated_security_fixes",), value == "enabled"
    if keys[0] in SWITCHES:
        return [gh.send(live, "PUT" if value else "DELETE", gh.path(live, SWITCHES[keys[0]]), {})]
    if keys == ("topics",):
        return [gh.send(live, "PUT", f"{path}/topics", {"names": value})]
    if keys == ("has_discussions",):
        return [gh.edit_repository(live, f"--enable-discussions={gh.literal(value)}")]
    if keys[0] not in WRITABLE:
        return []
    for key in reversed(keys):
        value = {key: value}
    if keys[0] in METHOD_OF:  # GitHub takes a title and a message only as a valid pair
        for part in "title", "message":
            key = f"{keys[0].rpartition('_')[0]}_{part}"
            if partner := expected.get(key, live.fields.get(key)):
                value.setdefault(key, partner)
    return [gh.send(live, "PATCH", path, value)]
