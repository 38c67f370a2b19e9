"""The repository's settings against `repo-config/settings.json` and `.github/settings.yml`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import (
    DECLARING_FILES,
    Origin,
    declared,
    in_settings_files,
    nothing_declared,
    open_record,
)
from driftgate.checks.live.settingsfile import PATH
from driftgate.checks.live.settingsrepair import METHOD_OF, SWITCHES, WRITABLE, repair
from driftgate.checks.live.unjudged import unjudged
from driftgate.checks.live.values import same, shown, subject_of
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import regex
from driftgate.formats.data import dig
from driftgate.formats.schema import FLAG, TEXT, TEXTS, described, map_of
from driftgate.hub.manifests import WORDS
from driftgate.hub.registry import read_registry
from driftgate.hub.repo_config import SETTINGS, read_expected_settings
from driftgate.inputs import Repo
from driftgate.repo.live import MERGE_SETTINGS, Fields, LiveState, Unseen, not_seen, withheld

_CHECK = "live.settings"

_FLAG_NAME = regex(r"(?:has|is|allow|enable|delete|use|web)_\w+|private|archived")
_SECTION = open_record(
    **{key: FLAG for key in (*WRITABLE, *SWITCHES, "has_discussions") if _FLAG_NAME.fullmatch(key)},
    **dict.fromkeys(("name", "description", "homepage", "default_branch"), TEXT),
    topics=WORDS,
)
_SAFE_SETTINGS = {
    "enableVulnerabilityAlerts": "enable_vulnerability_alerts",
    "enableAutomatedSecurityFixes": "enable_automated_security_fixes",
}
# These say how to create a repository, or name a feature that GitHub has retired.
_NO_STATE = ("auto_init", "gitignore_template", "license_template", "force_create", "template", "has_downloads")


class _Expected(NamedTuple):
    value: Any
    origin: Callable[..., Origin]  # of the keys below it


@check(
    "live.settings",
    level="defect",
    reads=DECLARING_FILES,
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
    """A repository setting on GitHub differs from its declaration.

    Settings change with one click and leave no commit, yet they decide how every pull request is merged.

    Applies: The hub has a `repo-config/settings.json`, there is a `.github/settings.yml`, or the config has
    `live.settings`.
    """
    ignored = repo.config.options("live").get("ignore-settings", ())
    from_files, unknown = _in_settings_files(repo)
    expected = {key: each for key, each in (from_files | _in_hub_and_config(repo)).items() if key not in ignored}
    left_out = [name for name in (*unknown, *unjudged(repo)) if name not in ignored]
    if not (expected or left_out):
        raise nothing_declared(repo, "repository settings")
    yield from _compare(repo.live, expected)
    if left_out:
        message = f"these parts of {PATH} are not compared with GitHub: {', '.join(left_out)}"
        remedy = "check them yourself, and list them under `live.ignore-settings` in .driftgate.yml"
        yield found(_CHECK, Place(), PATH, message, remedy=remedy, level="unverified")


def _compare(live: LiveState, expected: dict[str, _Expected]) -> Iterator[Finding]:
    values = {key: each.value for key, each in expected.items()}
    for key, (value, origin) in expected.items():
        if key in METHOD_OF and live.fields.get(METHOD_OF[key]) is False:
            continue
        for keys, wanted in _leaves((key,), value):
            name = ".".join(keys)
            actual = _switch(live, key) if key in SWITCHES else _look_up(live.fields, keys)
            if actual is None and isinstance(wanted, bool):  # null is no more false than an absent key is
                actual = _why_absent(keys, keys[-1], {})
            if isinstance(actual, Unseen):
                yield not_seen(_CHECK, subject_of(*keys), f"the setting {name}", actual)
            elif not same(wanted, actual):
                message = f"the setting {name} is {shown(actual)}, expected {shown(wanted)}"
                evidence, place = origin(*keys[1:])
                remedy = gh.remedy(repair(live, keys, wanted, values), own_file=bool(place.path))
                yield found(_CHECK, place, subject_of(*keys), message, evidence=evidence, remedy=remedy)


def _in_settings_files(repo: Repo) -> tuple[dict[str, _Expected], list[str]]:
    """The `repository` section, and those of its keys that GitHub does not have."""
    entries, _ = declared(repo, in_settings_files(repo, "repository"), "repository", _SECTION, None)
    expected, unknown = {}, []
    for entry in entries.values():
        for keys, value in _flattened(entry.fields):
            key = _SAFE_SETTINGS.get(keys[-1], keys[-1])
            if key == "topics":
                value = [word.lower() for word in (re.findall(r"[^\s,]+", value) if isinstance(value, str) else value)]
            if key in _NO_STATE or value is None:
                continue
            value = value.strip() if isinstance(value, str) else value
            if key in (*WRITABLE, *SWITCHES, "topics") or key in repo.live.fields:
                expected[key] = _Expected(value, partial(entry.origin, *keys))
            else:
                unknown.append(".".join(("repository", *keys)))
    return expected, unknown


def _flattened(section: Fields) -> Iterator[tuple[tuple[str, ...], Any]]:
    """safe-settings keeps the two Dependabot switches under `security`."""
    for key, value in section.items():
        yield from _leaves((key,), value) if key == "security" else [((key,), value)]


def _in_hub_and_config(repo: Repo) -> dict[str, _Expected]:
    """The config outranks the hub's file, which outranks what follows from the registry."""
    expected: dict[str, _Expected] = {}
    try:
        from_hub = read_expected_settings(repo.hub)
    except NotApplicable:
        from_hub = None
    if from_hub is not None:
        expected |= _implied(repo) if read_registry(repo.hub) is not None else {}
        expected |= _each(from_hub, f"declared in the hub's {repo.hub.manifest_path(SETTINGS)}")
    configured = repo.config.options("live").get("settings", {})
    return expected | _each(configured, "declared under `live.settings` in the config")


def _implied(repo: Repo) -> dict[str, _Expected]:
    public = not repo.live.fields["private"]
    return {
        **_each({"default_branch": repo.member.entry["groundTruthBranch"]}, "the registry's ground-truth branch"),
        **_each({"has_discussions": public}, "discussions are on in public repositories and off in others"),
    }


def _each(values: Fields, evidence: str) -> dict[str, _Expected]:
    return {key: _Expected(value, lambda *keys: Origin(evidence)) for key, value in values.items()}


def _switch(live: LiveState, key: str) -> bool | Unseen:
    answer = live.read(SWITCHES[key])
    return answer if isinstance(answer, Unseen) else answer is not None and dig(answer, "enabled") is not False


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
