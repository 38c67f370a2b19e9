"""What a change's config no longer asks for."""

from collections.abc import Iterator
from typing import Any

from driftgate.core.config import Config, Settings
from driftgate.core.wording import listing
from driftgate.hub.types import DECIDING, listed_ids
from driftgate.inputs import Repo
from driftgate.repo.remote import without_credentials

Weakening = tuple[str, str]  # the key at fault, and what the change does

_EXCUSING_OPTIONS = (
    ("live", "ignore-settings"),
    ("live", "extra-rulesets"),
    ("live", "extra-secrets"),
    ("text", "allow"),
    ("text", "words"),
    ("workflows", "external-checks"),
)


def looser_config(old: Config, repo: Repo) -> Iterator[Weakening]:
    yield from _options(old, repo.config)
    yield from _membership(old.own, repo)
    yield from _declared(old, repo)


def _options(old: Config, new: Config) -> Iterator[Weakening]:
    settings = old.own
    enabled = new.enabled()
    if dropped := [check_id for check_id in old.enabled() if check_id not in enabled]:
        key = next((key for key in ("ignore", "select") if new.own.get(key) != settings.get(key)), "extend-select")
        yield key, f"switches off {listing(dropped)}"
    if dropped := [pattern for pattern in _exceptions(old) if pattern not in _exceptions(new)]:
        yield "exclude", f"drops the exception {listing(dropped)} from `exclude`"
    if old.options("text").get("ascii-only") and not new.options("text").get("ascii-only"):
        yield "text.ascii-only", "switches off `text.ascii-only`"
    locale, new_locale = (config.options("text").get("locale", "en-US") for config in (old, new))
    if locale != new_locale and "text.spelling" in old.enabled():
        yield "text.locale", f"sets `text.locale` to {new_locale} (it was {locale})"
    before, after = _leniencies(old), _leniencies(new)
    for key in after:
        if added := [value for value in after[key] if value not in before.get(key, ())]:
            yield key, f"adds {listing(added)} to `{key}`"
    limit, new_limit = (config.options("context").get("fail-tokens") for config in (old, new))
    if limit and (new_limit is None or new_limit > limit):
        yield "context.fail-tokens", f"lifts the limit of {limit:,} tokens"
    if dropped := [pattern for pattern in _included(old) if pattern not in _included(new) and pattern[:1] != "!"]:
        yield "refs.include", f"stops checking the references in {listing(dropped)}"
    kept = _version_mirrors(new)
    if lost := [mirror for mirror in _version_mirrors(old) if mirror not in kept]:
        yield "versions", f"stops checking the version in {listing(sorted({file for file, _ in lost}))}"
    if gone := [scenario["id"] for scenario in _scenarios(old) if scenario not in _scenarios(new)]:
        yield "workflows.scenarios", f"drops or rewrites the scenario {listing(gone)}"


def _membership(settings: Settings, repo: Repo) -> Iterator[Weakening]:
    own = repo.config.own
    keys = ["hub"] if "hub" in settings else []
    if keys or (repo.membership.hub is not None and "hub" not in own):  # the run itself may name the hub
        keys += ["hub-ref", "repo"]
    for key in keys:
        if settings.get(key) != own.get(key):
            what = f"sets `{key}` to {own.get(key, 'nothing')} (it was {settings.get(key, 'not set')})"
            yield key, without_credentials(what)


def _declared(old: Config, repo: Repo) -> Iterator[Weakening]:
    """Whether an edited condition asks for less cannot be told, so every edit counts."""
    before, after = _definitions(old.own), _definitions(repo.config.own)
    from_hub = list(_definitions(old.hub_defaults))
    if hub := repo.membership.hub:
        from_hub += sorted(f"hub.{name}" for name in listed_ids(hub))
    if dropped := [name for name in before if name not in after]:
        yield "checks", f"drops {listing(dropped)} from `checks`"
    overriding = (name for name in after if name in before or name in from_hub)
    if changed := [name for name in overriding if after[name] != before.get(name)]:
        yield "checks", f"redefines {listing(changed)}"
    names = list(dict.fromkeys([*from_hub, *(name for name in before if name in after)]))
    enabled = repo.config.enabled(among=names)
    if switched_off := [name for name in old.enabled(among=names) if name not in enabled]:
        yield "ignore", f"switches off {listing(switched_off)}"


def _definitions(settings: Settings) -> dict[str, Settings]:
    """What decides each declared check, without its wording."""
    entries = [entry for entry in settings.get("checks", ()) if isinstance(entry, dict)]
    return {f"hub.{entry.get('id')}": {key: entry.get(key) for key in (*DECIDING, "when")} for entry in entries}


def _leniencies(config: Config) -> dict[str, list[str]]:
    """The lists in which each added member excuses something."""
    ignores = config.settings.get("per-file-ignores", {})
    return {
        "exclude": [pattern for pattern in config.settings.get("exclude", ()) if not pattern.startswith("!")],
        "per-file-ignores": [f"{selector} in {pattern}" for pattern in ignores for selector in ignores[pattern]],
        **{f"{group}.{key}": config.options(group).get(key, []) for group, key in _EXCUSING_OPTIONS},
        "refs.include": [pattern for pattern in _included(config) if pattern.startswith("!")],
        "live.settings": [f"{name}: {value}" for name, value in config.options("live").get("settings", {}).items()],
    }


def _exceptions(config: Config) -> list[str]:
    return [pattern for pattern in config.settings.get("exclude", ()) if pattern.startswith("!")]


def _included(config: Config) -> list[str]:
    return list(config.options("refs").get("include", ()))


def _scenarios(config: Config) -> list[Settings]:
    """Without their wording."""
    return [{**scenario, "note": ""} for scenario in config.options("workflows").get("scenarios", ())]


def _version_mirrors(config: Config) -> list[tuple[str, Any]]:
    groups: Any = config.settings.get("versions", ())
    return [(mirror["file"], (group["source"], mirror)) for group in groups for mirror in group.get("mirrors", ())]
