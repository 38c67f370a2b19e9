"""Which status checks are required on which branch: by the hub's rulesets, and by the rules on GitHub."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.formats.data import dig
from driftgate.formats.globs import matches
from driftgate.hub.repo_config import declared_rulesets
from driftgate.inputs import Repo
from driftgate.repo.endpoints import BRANCH, PROTECTION
from driftgate.repo.live import Fields, LiveState, Unseen

_CLASSIC = "classic branch protection on GitHub"
_ACTIONS_APP = 15368  # GitHub Actions' integration id


class RequiredCheck(NamedTuple):
    context: str
    source: str  # the ruleset, in words
    branch: str  # or a pattern
    from_actions: bool  # otherwise any app may report it
    queue: str = ""  # the ruleset that has the merge queue, where it is the queue that waits
    former_job: tuple[str, str | None] | None = None  # the id and file of the one that reported it before a change

    @property
    def subject(self) -> str:
        """The queue's fault has a fingerprint of its own, so that a baseline of the other does not hide it."""
        return f"merge queue: {self.context}" if self.queue else self.context


class Requirements(NamedTuple):
    checks: list[RequiredCheck]
    unseen: list[Unavailable]
    foreign_workflows: bool  # a ruleset runs workflows of another repository here
    default_branch: str | None


def read_requirements(repo: Repo) -> Requirements:
    """From the hub's rulesets, and from those on GitHub."""
    rulesets: list[tuple[str, Fields]] = []
    unseen: list[Unavailable] = []
    default = None
    try:
        declared = declared_rulesets(repo.hub, repo.member)
        rulesets += [(f"the hub's {ruleset.path}", ruleset.fields) for ruleset in declared.values()]
        default = repo.member.entry["groundTruthBranch"]
    except NotApplicable:
        pass
    except Unavailable as error:
        unseen.append(error)
    if live := repo.known_live:
        default = live.fields.get("default_branch", default)
        for source, fields in *_rulesets_on_github(live), *_classic_rules(live):
            if isinstance(fields, Unseen):
                unseen.append(Unavailable(f"{source} could not be read: {fields.reason}", fields.remedy))
            else:
                rulesets.append((source, fields))
    active = [(source, fields) for source, fields in rulesets if _guards_branches(fields)]
    checks = [one for source, fields in active for one in _required_by(source, fields, _branches(fields, default))]
    checks += _queued(active, default)
    return Requirements(checks, unseen, any(_rules(fields, "workflows") for _, fields in active), default)


def _rulesets_on_github(live: LiveState) -> Iterator[tuple[str, Fields | Unseen]]:
    for ruleset in [live.rulesets] if isinstance(live.rulesets, Unseen) else live.rulesets:
        fields = ruleset if isinstance(ruleset, Unseen) else ruleset.fields
        yield "a ruleset" if isinstance(fields, Unseen) else f"the ruleset {fields.get('name')} on GitHub", fields


def _classic_rules(live: LiveState) -> Iterator[tuple[str, Fields | Unseen]]:
    """Each as the ruleset that would ask the same."""
    branches = live.protected_branches
    if isinstance(branches, Unseen):
        yield _CLASSIC, branches
        return
    for name, branch in branches.items():
        rule = branch.get("protection") or _protection_of(live, name)
        if isinstance(rule, Unseen):
            yield _CLASSIC, rule
            continue
        required = rule.get("required_status_checks") or {}
        if rule.get("enabled") is False or required.get("enforcement_level") == "off":
            continue
        apps = dict.fromkeys(required.get("contexts") or ())
        apps |= {each["context"]: each.get("app_id") for each in required.get("checks") or ()}
        checks = [{"context": context, "integration_id": None if app == -1 else app} for context, app in apps.items()]
        rules = [{"type": "required_status_checks", "parameters": {"required_status_checks": checks}}]
        yield _CLASSIC, {"enforcement": "active", "conditions": {"ref_name": {"include": [name]}}, "rules": rules}


def _protection_of(live: LiveState, name: str) -> Fields | Unseen:
    """The list of branches need not show it. The branch does, and an administrator can ask for the rule itself."""
    branch = live.read(BRANCH, name)
    shown = branch.get("protection") if isinstance(branch, dict) else None
    return shown or live.read(PROTECTION, name) or {}


def _guards_branches(fields: Fields) -> bool:
    return fields.get("enforcement") == "active" and fields.get("target", "branch") == "branch"


def _rules(fields: Fields, kind: str) -> list[Any]:
    return [rule for rule in _listed(fields, "rules") if isinstance(rule, dict) and rule.get("type") == kind]


def _listed(data: Any, *keys: str) -> list[Any]:
    value = dig(data, *keys)
    return value if isinstance(value, list) else []


def _queued(rulesets: list[tuple[str, Fields]], default: str | None) -> Iterator[RequiredCheck]:
    """Rulesets add up, so a queue waits for what any of them requires on its branch."""
    for queue, queuing in rulesets:
        for source, fields in rulesets if _rules(queuing, "merge_queue") else ():
            names = dict.fromkeys([*_branches(queuing, default), *_branches(fields, default)])
            shared = [name for name in names if _covers(queuing, default, name) and _covers(fields, default, name)]
            yield from (wanted._replace(queue=queue) for wanted in _required_by(source, fields, shared))


def _required_by(source: str, fields: Fields, branches: list[str]) -> Iterator[RequiredCheck]:
    for rule in _rules(fields, "required_status_checks"):
        for entry in _listed(rule, "parameters", "required_status_checks"):
            if isinstance(entry, dict) and "context" in entry and entry.get("integration_id") in (None, _ACTIONS_APP):
                pinned = entry.get("integration_id") == _ACTIONS_APP
                yield from (RequiredCheck(str(entry["context"]), source, name, pinned) for name in branches)


def _patterns(fields: Fields, default: str | None, key: str) -> list[str]:
    special = {"~ALL": "**", "~DEFAULT_BRANCH": default or "*"}
    written = map(str, _listed(fields, "conditions", "ref_name", key))
    return [special.get(pattern, pattern.removeprefix("refs/heads/")) for pattern in written]


def _branches(fields: Fields, default: str | None) -> list[str]:
    names: list[str] = []
    for pattern in _patterns(fields, default, "include"):
        names += [default, pattern] if default and matches(pattern, default) else [pattern]
    return [name for name in dict.fromkeys(names) if _covers(fields, default, name)]


def _covers(fields: Fields, default: str | None, name: str) -> bool:
    included = any(pattern == name or matches(pattern, name) for pattern in _patterns(fields, default, "include"))
    return included and not any(matches(pattern, name) for pattern in _patterns(fields, default, "exclude"))
