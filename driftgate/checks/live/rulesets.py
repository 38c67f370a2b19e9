"""The repository's rulesets against those in `repo-config/`."""

from collections.abc import Iterator

from driftgate.checks.live import remedies as commands
from driftgate.checks.live.ruleset_diff import Hidden, differences, writable
from driftgate.checks.live.wording import subject_of
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing
from driftgate.formats.schema import TEXTS, described
from driftgate.hub.repo_config import DeclaredRuleset, declared_rulesets
from driftgate.inputs import Repo
from driftgate.repo.live import LiveState, Ruleset, Unseen, not_seen

CHECK = "live.ruleset"


@check(
    "live.ruleset",
    level="defect",
    reads=Files("*"),
    needs=("hub", "live"),
    options={"live.extra-rulesets": described("Rulesets that may exist though the hub does not name them.", TEXTS)},
    bad={"TODO": '{"name": "main", "enforcement": "disabled"}'},
    good={"TODO": '{"name": "main", "enforcement": "active"}'},
)
def rulesets(repo: Repo) -> Iterator[Finding]:
    """A ruleset on GitHub is missing, stray or differs from the hub's.

    A rule that was loosened for one merge and never restored leaves the branch unprotected.

    Applies: The hub's `repo-config/` holds a ruleset. Needs `--live`.
    """
    declared = declared_rulesets(repo.hub, repo.member)
    if not declared:
        raise NotApplicable("the hub declares no rulesets")
    live = repo.live
    if isinstance(live.rulesets, Unseen):
        yield not_seen(CHECK, "", "the rulesets", live.rulesets)
        return
    own: dict[str, list[Ruleset]] = {}
    inherited: dict[str, list[Ruleset]] = {}
    for ruleset in live.rulesets:
        (inherited if ruleset.inherited_from else own).setdefault(ruleset.name, []).append(ruleset)
    for name, expected in declared.items():
        candidates = own.get(name) or inherited.get(name)
        if not candidates:
            message, remedy = f"the ruleset {name} is missing", f"run `{_create(live, expected)}`"
            yield found(CHECK, Place(), name, message, evidence=_source(expected), remedy=remedy)
        elif len(candidates) > 1:
            yield _duplicated(live, candidates, expected)
        else:
            yield from _compare(live, candidates[0], expected)
    for name in sorted(own.keys() - declared.keys() - set(repo.config.options("live").get("extra-rulesets", ()))):
        yield _stray(live, own[name])


def _compare(live: LiveState, ruleset: Ruleset, expected: DeclaredRuleset) -> Iterator[Finding]:
    title = f"ruleset {ruleset.name}" + (f" (from {ruleset.inherited_from})" if ruleset.inherited_from else "")
    if isinstance(ruleset.fields, Unseen):
        yield not_seen(CHECK, ruleset.name, title, ruleset.fields)
        return
    for difference in differences(expected.fields, ruleset.fields, inherited=bool(ruleset.inherited_from)):
        subject = subject_of(ruleset.name, *difference.where)
        if isinstance(difference, Hidden):
            what = f"{title}: {'.'.join(difference.where)}" if difference.where else title
            yield not_seen(CHECK, subject, what, difference.unseen)
            continue
        if ruleset.inherited_from:
            remedy = _change_or_create(live, ruleset, expected)
        else:
            remedy = f"run `{commands.edit_ruleset(live, ruleset.id, ruleset.fields, difference.change)}`"
        message = f"{title}: {difference.statement}"
        yield found(CHECK, Place(), subject, message, evidence=_source(expected), remedy=remedy)


def _duplicated(live: LiveState, namesakes: list[Ruleset], expected: DeclaredRuleset) -> Finding:
    newest = namesakes[-1]
    message = f"{len(namesakes)} rulesets are named {newest.name}, so none of them was compared"
    if newest.inherited_from:
        remedy = _change_or_create(live, newest, expected)
    else:
        remedy = f"keep one, and rename or delete the rest; `{_delete(live, newest)}` deletes the newest"
    return found(CHECK, Place(), newest.name, message, evidence=_ids(namesakes), remedy=remedy, level="drift")


def _stray(live: LiveState, namesakes: list[Ruleset]) -> Finding:
    name = namesakes[0].name
    deletions = " && ".join(_delete(live, ruleset) for ruleset in namesakes)
    remedy = f"list it under `live.extra-rulesets` in .driftgate.yml, or run `{deletions}`"
    message = f"the ruleset {name} is not declared by the hub"
    return found(CHECK, Place(), name, message, evidence=_ids(namesakes), remedy=remedy, level="drift")


def _change_or_create(live: LiveState, ruleset: Ruleset, expected: DeclaredRuleset) -> str:
    """No command edits an inherited ruleset, because other repositories depend on it."""
    create = _create(live, expected)
    return f"change it in the settings of {ruleset.inherited_from}, or give this repository its own with `{create}`"


def _create(live: LiveState, expected: DeclaredRuleset) -> str:
    body = {**expected.fields, "rules": [writable(rule) for rule in expected.fields["rules"]]}
    return commands.send(live, "POST", commands.endpoint("repos", live.slug, "rulesets"), body)


def _delete(live: LiveState, ruleset: Ruleset) -> str:
    return commands.delete(live, commands.endpoint("repos", live.slug, "rulesets", ruleset.id))


def _source(expected: DeclaredRuleset) -> str:
    return f"compared with the hub's {expected.path}"


def _ids(namesakes: list[Ruleset]) -> str:
    return listing([f"id {ruleset.id}" for ruleset in namesakes])
