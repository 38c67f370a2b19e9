"""Says which rule stands behind a refused write to a branch. GitHub's own message may be only "update failed"."""

from typing import Any
from urllib.parse import quote

from driftgate.formats.data import dig
from driftgate.formats.schema import TEXT, WHOLE_NUMBER, record
from driftgate.github.client import ApiError, Client
from driftgate.repo.endpoints import PROTECTED_BRANCHES

_OWN_BRANCHES = "`driftgate*/**/*`"
_RULE = record(("type",), type=TEXT, ruleset_id=WHOLE_NUMBER, ruleset_source=TEXT)
_NEVER_BROKEN = ("deletion", "non_fast_forward")


def rule_in_the_way(client: Client, slug: str, branch: str) -> str | None:
    """The cause and the cure, or None if no rule is known to cover the branch."""
    if rules := _rules(client, slug, branch):
        cure = f"exclude {_OWN_BRANCHES} from its target branches, or use an app that is on its bypass list"
        if "required_signatures" in rules:
            cure += "; GitHub signs the commits of a workflow's or an app's token, and not those of a personal one"
        return f"{branch} is under {', '.join(f'{kind} in {source}' for kind, source in rules.items())}: {cure}"
    return classic_protection(client, slug, branch)


def classic_protection(client: Client, slug: str, branch: str) -> str | None:
    """The cause and the cure, if the branch has it. One that only a ruleset covers is listed as protected too."""
    protected = client.pages(f"/repos/{slug}/branches", shape=PROTECTED_BRANCHES.shape, protected=True)
    for each in protected:
        if each["name"] == branch:
            enabled = dig(each, "protection", "enabled")
            if enabled or (enabled is None and not _listed_rules(client, slug, branch)):
                return f"{branch} is protected: narrow the branch protection rule so that it leaves out {_OWN_BRANCHES}"
    return None


def _listed_rules(client: Client, slug: str, branch: str) -> list[Any]:
    """The branch need not exist."""
    try:
        return client.pages(f"/repos/{slug}/rules/branches/{quote(branch, safe='')}", shape=_RULE)
    except ApiError as error:
        if error.kind not in ("plan", "not-found", "not-permitted"):  # the plan or the server may have no rulesets
            raise
        return []


def _rules(client: Client, slug: str, branch: str) -> dict[str, str]:
    """The ruleset of each kind of rule."""
    return {
        rule["type"]: f"ruleset {rule.get('ruleset_id')} of {rule.get('ruleset_source') or slug}"
        for rule in _listed_rules(client, slug, branch)
        if rule["type"] not in _NEVER_BROKEN
    }
