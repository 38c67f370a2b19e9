"""The `gh` commands that repair live drift, quoted for a POSIX shell. driftgate never runs them."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from driftgate.core.lazy import regex
from driftgate.repo.live import Fields, LiveState

_PLAIN_WORD = regex(r"[\w./-]+", re.ASCII)
_WRITABLE = ("name", "target", "enforcement", "conditions", "rules")


def literal(value: Any) -> str:
    """JSON, and so jq too, with nothing in it that a report would have to escape."""
    return json.dumps(value, separators=(",", ":")).replace("`", "\\u0060").replace("##", "#\\u0023")


def endpoint(*parts: str | int) -> str:
    return "/".join(quote(str(part)) for part in parts)


def send(live: LiveState, method: str, path: str, body: Mapping[str, Any]) -> str:
    if not all(_fits_a_flag(key, value) for key, value in body.items()):
        return f"printf %s {shlex.quote(literal(body))} | {_api(live, '--method', method, path, '--input', '-')}"
    flags = []
    for key, value in body.items():
        flags += ["-f", f"{key}={value}"] if isinstance(value, str) else ["-F", f"{key}={literal(value)}"]
    return _api(live, "--method", method, path, *flags)


def delete(live: LiveState, *parts: str | int) -> str:
    return _api(live, "--method", "DELETE", endpoint(*parts))


def edit_ruleset(live: LiveState, ruleset_id: int, current: Fields, change: str) -> str:
    """Reads the ruleset, applies a jq `change` and writes it back, which keeps a bypass list that we cannot see."""
    path = endpoint("repos", live.slug, "rulesets", ruleset_id)
    kept = ",".join([*(key for key in _WRITABLE if current.get(key) is not None), "bypass_actors"])
    read = _api(live, path, "--jq", f"{{{kept}}} | {change}")
    return f"{read} | {_api(live, '--method', 'PUT', path, '--input', '-')}"


def set_secret(live: LiveState, store: str, name: str) -> str:
    """`gh api` cannot do this one: the value must be encrypted first."""
    repository = "/".join(filter(None, [_other_host(live), live.slug]))
    operands = ["--", name] if name.startswith("-") else [name]
    return shlex.join(["gh", "secret", "set", "--app", store, "--repo", repository, *operands])


def _fits_a_flag(key: str, value: Any) -> bool:
    simple = isinstance(value, bool) or (isinstance(value, str) and _PLAIN_WORD.fullmatch(value))
    return bool(simple and _PLAIN_WORD.fullmatch(key))


def _api(live: LiveState, *words: str) -> str:
    host = _other_host(live)
    return shlex.join(["gh", "api", *(["--hostname", host] if host else []), *words])


def _other_host(live: LiveState) -> str | None:
    host = urlsplit(live.fields.get("html_url") or "").hostname
    return None if host == "github.com" else host
