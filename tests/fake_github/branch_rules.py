"""What rulesets and classic protection refuse of a write to a branch.

A login in `repo.data["bypass"]` is exempt. A branch with classic protection takes no update.
"""

import re

from tests.fake_github.live import protected_branches, rulesets
from tests.fake_github.routing import Refusal, route

# By rule: the kinds of write that it refuses, and GitHub's reason.
_REFUSALS = {
    "creation": ({"create"}, "Cannot create ref due to creations being restricted."),
    "update": ({"update"}, "Cannot update this protected ref."),
    "pull_request": ({"update"}, "Changes must be made through a pull request."),
    "required_status_checks": ({"create", "update"}, 'Required status check "ci" is expected.'),
    "non_fast_forward": ({"force"}, "Cannot force-push to this branch"),
    "required_linear_history": ({"merge"}, "This branch must not contain merge commits."),
    "required_signatures": ({"unsigned"}, "Commits must have verified signatures."),
}


def rules_for(repo, branch):
    def names(ruleset, key):
        patterns = ((ruleset["conditions"] or {}).get("ref_name") or {}).get(key, ())
        return any(_matches(repo, pattern, branch) for pattern in patterns)

    return [
        {**rule, "ruleset_id": each["id"], "ruleset_source": each["source"], "ruleset_source_type": each["source_type"]}
        for each in rulesets(repo)
        if (each["target"], each["enforcement"]) == ("branch", "active")
        and names(each, "include")
        and not names(each, "exclude")
        for rule in each["rules"]
    ]


def is_protected(repo, branch):
    return branch in protected_branches(repo) or bool(rules_for(repo, branch))


def admit(request, branch, kinds):
    """`kinds` says what the write is, in the words of `_REFUSALS`."""
    if request.token.login in request.repo.data.get("bypass", ()):
        return
    if branch in protected_branches(request.repo) and "update" in kinds:
        raise Refusal(422, "Changes must be made through a pull request.")
    reasons = []
    for rule in rules_for(request.repo, branch):
        refused, reason = _REFUSALS.get(rule["type"], (set(), ""))
        spared = "create" in kinds and rule.get("parameters", {}).get("do_not_enforce_on_create")
        if refused & kinds and not spared:
            reasons.append(reason)
    if reasons:
        raise Refusal(422, "\n\n".join(["Repository rule violations found", *reasons, ""]))


@route("GET", "/repos/{repo}/rules/branches/{branch}")
def list_rules(request, branch):
    return request.paged(rules_for(request.repo, branch))


def _matches(repo, pattern, branch):
    """A `*` stops at a slash, and `**/` is any number of folders."""
    if pattern.startswith("~"):
        return pattern == "~ALL" or branch == repo.fields["default_branch"]
    expression = re.escape(pattern).replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]*")
    return re.fullmatch(expression, f"refs/heads/{branch}") is not None
