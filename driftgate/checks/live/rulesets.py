"""The repository's rulesets against those that are declared."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, Origin, declared, in_settings_files, nothing_declared
from driftgate.checks.live.rulesetdiff import HiddenPart, differences, writable
from driftgate.checks.live.values import subject_of
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing
from driftgate.formats.schema import TEXTS, described
from driftgate.hub.repo_config import RULESET_DEFAULTS, RULESET_SHAPE, declared_rulesets
from driftgate.inputs import Repo
from driftgate.repo.endpoints import RULESET, RULESETS
from driftgate.repo.live import Fields, LiveState, Ruleset, Unseen, not_seen

_CHECK = "live.ruleset"


class _Expected(NamedTuple):
    fields: Fields
    origin: Callable[..., Origin]  # of the keys of a part


@check(
    "live.ruleset",
    level="defect",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    options={"live.extra-rulesets": described("Rulesets that may exist though the hub does not name them.", TEXTS)},
    bad={
        "hub:repo-config/main.json": '{"name": "main", "rules": [{"type": "deletion"}]}\n',
        "github:rulesets": "- {name: main, enforcement: disabled, rules: [{type: deletion}]}\n",
    },
    good={"github:rulesets": "- {name: main, enforcement: active, rules: [{type: deletion}]}\n"},
)
def rulesets(repo: Repo) -> Iterator[Finding]:
    """A ruleset on GitHub is missing, stray or differs from its declaration.

    A rule that was loosened for one merge and never restored leaves the branch unprotected.

    Applies: The hub's `repo-config/` holds a ruleset, or `.github/settings.yml` has `rulesets`.
    """
    wanted, whole_list = _declared(repo)
    live = repo.live
    if isinstance(live.rulesets, Unseen):
        yield not_seen(_CHECK, "", "the rulesets", live.rulesets)
        return
    own: dict[str, list[Ruleset]] = {}
    inherited: dict[str, list[Ruleset]] = {}
    for ruleset in live.rulesets:
        (inherited if ruleset.inherited_from else own).setdefault(ruleset.name, []).append(ruleset)
    for name, expected in wanted.items():
        candidates = own.get(name) or inherited.get(name)
        if not candidates:
            evidence, place = expected.origin()
            remedy = gh.remedy(_create(live, expected), own_file=bool(place.path))
            yield found(_CHECK, place, name, f"the ruleset {name} is missing", evidence=evidence, remedy=remedy)
        elif len(candidates) > 1:
            yield _duplicated(live, candidates, expected)
        else:
            yield from _compare(live, candidates[0], expected)
    for name in sorted(own.keys() - wanted.keys() - set(repo.config.options("live").get("extra-rulesets", ()))):
        if whole_list:
            yield _stray(live, own[name], whole_list.place)


def _declared(repo: Repo) -> tuple[dict[str, _Expected], Origin | None]:
    """By name, and the list that names every one that may exist. The hub's replaces a namesake."""
    sections = in_settings_files(repo, "rulesets")
    shape = {**RULESET_SHAPE, "required": ("name",)}
    entries, whole_list = declared(repo, sections, "rulesets", shape, lambda fields: fields["name"])
    wanted = {name: _Expected(RULESET_DEFAULTS | dict(entry.fields), entry.origin) for name, entry in entries.items()}
    try:
        from_hub = declared_rulesets(repo.hub, repo.member)
    except NotApplicable:
        from_hub = {}
    if not (sections or from_hub):
        raise nothing_declared(repo, "a ruleset")
    wanted |= {name: _Expected(each.fields, _in_hub(each.path)) for name, each in from_hub.items()}
    return wanted, Origin("") if from_hub else whole_list


def _in_hub(path: str) -> Callable[..., Origin]:
    return lambda *keys: Origin(f"compared with the hub's {path}")


def _compare(live: LiveState, ruleset: Ruleset, expected: _Expected) -> Iterator[Finding]:
    title = f"ruleset {ruleset.name}" + (f" (from {ruleset.inherited_from})" if ruleset.inherited_from else "")
    if isinstance(ruleset.fields, Unseen):
        yield not_seen(_CHECK, ruleset.name, title, ruleset.fields)
        return
    for difference in differences(expected.fields, ruleset.fields, inherited=bool(ruleset.inherited_from)):
        subject = subject_of(ruleset.name, *difference.where)
        if isinstance(difference, HiddenPart):
            what = f"{title}: {'.'.join(difference.where)}" if difference.where else title
            yield not_seen(_CHECK, subject, what, difference.unseen)
            continue
        evidence, place = expected.origin(*_as_written(expected.fields, difference.where))
        if ruleset.inherited_from:
            remedy = _change_or_create(live, ruleset, expected)
        else:
            edit = [gh.edit_ruleset(live, ruleset.id, ruleset.fields, difference.change)] if difference.change else []
            remedy = gh.remedy(edit, own_file=bool(place.path))
        yield found(_CHECK, place, subject, f"{title}: {difference.statement}", evidence=evidence, remedy=remedy)


def _as_written(fields: Fields, where: tuple[str, ...]) -> tuple[str | int, ...]:
    kinds = [rule["type"] for rule in fields["rules"]]
    return ("rules", kinds.index(where[0]), "parameters", *where[1:]) if where[0] in kinds else where


def _duplicated(live: LiveState, namesakes: list[Ruleset], expected: _Expected) -> Finding:
    newest = namesakes[-1]
    message = f"{len(namesakes)} rulesets are named {newest.name}, so none of them was compared"
    if newest.inherited_from:
        remedy = _change_or_create(live, newest, expected)
    else:
        remedy = f"keep one, and rename or delete the rest; `{_delete(live, newest)}` deletes the newest"
    return found(_CHECK, Place(), newest.name, message, evidence=_ids(namesakes), remedy=remedy, level="drift")


def _stray(live: LiveState, namesakes: list[Ruleset], place: Place) -> Finding:
    name = namesakes[0].name
    deletions = " && ".join(_delete(live, ruleset) for ruleset in namesakes)
    remedy = f"list it under `live.extra-rulesets` in .driftgate.yml, or run `{deletions}`"
    message = f"the ruleset {name} is not declared{' here' if place.path else ' by the hub'}"
    return found(_CHECK, place, name, message, evidence=_ids(namesakes), remedy=remedy, level="drift")


def _change_or_create(live: LiveState, ruleset: Ruleset, expected: _Expected) -> str:
    """No command edits an inherited ruleset, because other repositories depend on it."""
    own = "".join(f", or give this repository its own with `{command}`" for command in _create(live, expected))
    return f"change it in the settings of {ruleset.inherited_from}{own}"


def _create(live: LiveState, expected: _Expected) -> list[str]:
    rules = writable(expected.fields["rules"], {})
    return (
        [] if rules is None else [gh.send(live, "POST", gh.path(live, RULESETS), {**expected.fields, "rules": rules})]
    )


def _delete(live: LiveState, ruleset: Ruleset) -> str:
    return gh.delete(live, gh.path(live, RULESET, ruleset.id))


def _ids(namesakes: list[Ruleset]) -> str:
    return listing([f"id {ruleset.id}" for ruleset in namesakes])
