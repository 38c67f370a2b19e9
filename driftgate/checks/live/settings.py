"""The repository's settings against `repo-config/settings.json`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.checks.live import OWN_HUB, gh
from driftgate.checks.live.values import same, shown, subject_of
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.formats.schema import TEXTS, described, map_of
from driftgate.hub.registry import read_registry
from driftgate.hub.repo_config import SETTINGS, read_expected_settings
from driftgate.inputs import Repo
from driftgate.repo.live import MERGE_SETTINGS, Fields, LiveState, Unseen, not_seen, withheld

_CHECK = "live.settings"

# The wording of a kind of commit matters only while its merge method is on.
_METHOD_OF = {
    "merge_commit_title": "allow_merge_commit",
    "merge_commit_message": "allow_merge_commit",
    "squash_merge_commit_title": "allow_squash_merge",
    "squash_merge_commit_message": "allow_squash_merge",
}


class _Expected(NamedTuple):
    value: Any
    source: str


@check(
    "live.settings",
    level="defect",
    reads=OWN_HUB,
    needs=("hub", "live"),
    options={
        "live.settings": described("Expected settings, which replace or add to the hub's.", map_of({})),
        "live.ignore-settings": described("Settings not to compare.", TEXTS),
    },
    bad={
        "hub:repo-config/settings.json": '{"allow_rebase_merge": false}\n',
        "github:settings": "allow_rebase_merge: true\n",
    },
    good={"github:settings": "allow_rebase_merge: false\n"},
)
def settings(repo: Repo) -> Iterator[Finding]:
    """A repository setting on GitHub differs from the hub's.

    Settings change with one click and leave no commit, yet they decide how every pull request is merged.

    Applies: The hub has a `repo-config/settings.json`, or the config has `live.settings`. Needs `--live`.
    """
    expected = _expected_settings(repo)
    live = repo.live
    for key, (value, source) in expected.items():
        if key in _METHOD_OF and live.fields.get(_METHOD_OF[key]) is False:
            continue
        for keys, wanted in _leaves((key,), value):
            name = ".".join(keys)
            actual = _look_up(live.fields, keys)
            if actual is None and isinstance(wanted, bool):  # null is no more false than an absent key is
                actual = _why_absent(keys, keys[-1], {})
            if isinstance(actual, Unseen):
                yield not_seen(_CHECK, subject_of(*keys), f"the setting {name}", actual)
            elif not same(wanted, actual):
                message = f"the setting {name} is {shown(actual)}, expected {shown(wanted)}"
                remedy = f"run `{_repair(live, keys, wanted, expected)}`"
                yield found(_CHECK, Place(), subject_of(*keys), message, evidence=source, remedy=remedy)


def _expected_settings(repo: Repo) -> dict[str, _Expected]:
    """The config outranks the hub's file, which outranks what follows from the registry."""
    options = repo.config.options("live")
    declared = read_expected_settings(repo.hub)
    has_registry = read_registry(repo.hub) is not None
    expected = _implied(repo) if declared is not None and has_registry else {}
    for key, value in (declared or {}).items():
        expected[key] = _Expected(value, f"declared in the hub's {repo.hub.manifest_path(SETTINGS)}")
    for key, value in options.get("settings", {}).items():
        expected[key] = _Expected(value, "declared under `live.settings` in the config")
    for key in options.get("ignore-settings", ()):
        expected.pop(key, None)
    if not expected:
        raise NotApplicable("the hub declares no repository settings")
    return expected


def _implied(repo: Repo) -> dict[str, _Expected]:
    public = not repo.live.fields["private"]
    return {
        "default_branch": _Expected(repo.member.entry["groundTruthBranch"], "the registry's ground-truth branch"),
        "has_discussions": _Expected(public, "discussions are on in public repositories and off in others"),
    }


def _leaves(keys: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Of a nested setting, only the declared parts count."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves((*keys, key), inner)
    else:
        yield keys, value


def _look_up(fields: Fields, keys: tuple[str, ...]) -> Any:
    value: Any = fields
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return _why_absent(keys, key, value if isinstance(value, dict) else {})
        value = value[key]
    return value


def _why_absent(keys: tuple[str, ...], absent: str, siblings: Fields) -> Unseen:
    if absent in MERGE_SETTINGS:
        return withheld("GitHub hides merge settings from this token", "Contents: read and write")
    if keys[0] == "security_and_analysis" and (absent == keys[0] or not siblings):
        return withheld("GitHub shows security settings only to administrators", "Administration: read")
    reason = f"GitHub's answer has no field {absent}{did_you_mean(absent, {*siblings, *MERGE_SETTINGS}, 0.85)}"
    remedy = 'correct the name, or set DRIFTGATE_ADMIN_TOKEN to a token with the permission "Administration: read"'
    return Unseen(reason, "Administration: read", remedy)


def _repair(live: LiveState, keys: tuple[str, ...], value: Any, expected: dict[str, _Expected]) -> str:
    path = gh.endpoint("repos", live.slug)
    if keys == ("topics",):
        return gh.send(live, "PUT", f"{path}/topics", {"names": value})
    for key in reversed(keys):
        value = {key: value}
    if keys[0] in _METHOD_OF:  # GitHub takes a title and a message only as a valid pair
        for part in "title", "message":
            key = f"{keys[0].rpartition('_')[0]}_{part}"
            if partner := expected[key].value if key in expected else live.fields.get(key):
                value.setdefault(key, partner)
    return gh.send(live, "PATCH", path, value)
