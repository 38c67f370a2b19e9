"""The `gh` commands that repair live drift, quoted for a POSIX shell. driftgate never runs them."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlsplit

from driftgate.core.lazy import regex
from driftgate.repo.endpoints import RULESET, Endpoint
from driftgate.repo.live import Fields, LiveState

_PLAIN_WORD = regex(r"[\w./-]+", re.ASCII)
_WRITABLE = ("name", "target", "enforcement", "conditions", "rules")


def literal(value: Any) -> str:
    """JSON, and so jq too, with nothing in it that a report would have to escape."""
    return json.dumps(value, separators=(",", ":")).replace("`", "\\u0060").replace("##", "#\\u0023")


def endpoint(*parts: str | int) -> str:
    return "/".join(quote(str(part), safe="") for part in parts)


def path(live: LiveState, place: Endpoint, *names: str | int) -> str:
    return f"repos/{live.slug}{place.at(*names)}"


def member_path(live: LiveState, place: Endpoint, *names: str | int) -> str:
    """The last name is that of one member of the list at `place`."""
    return f"{path(live, place, *names[:-1])}/{endpoint(names[-1])}"


def remedy(commands: Sequence[str], *, own_file: bool) -> str:
    """A repository's own file is as likely to be wrong as GitHub is."""
    if not commands:
        return "correct the declaration, or make the change on GitHub by hand"
    return f"{'correct this line, or ' if own_file else ''}run `{' && '.join(commands)}`"


def send(live: LiveState, method: str, target: str, body: Mapping[str, Any]) -> str:
    if not all(_fits_a_flag(key, value) for key, value in body.items()):
        return f"printf %s {shlex.quote(literal(body))} | {_api(live, '--method', method, target, '--input', '-')}"
    flags = []
    for key, value in body.items():
        flags += ["-f", f"{key}={value}"] if isinstance(value, str) else ["-F", f"{key}={literal(value)}"]
    return _api(live, "--method", method, target, *flags)


def delete(live: LiveState, target: str) -> str:
    return send(live, "DELETE", target, {})


def edit_ruleset(live: LiveState, ruleset_id: int, current: Fields, change: str) -> str:
    """Reads the ruleset, applies a jq `change` and writes it back, which keeps a bypass list that we cannot see."""
    target = path(live, RULESET, ruleset_id)
    kept = ",".join([*(key for key in _WRITABLE if current.get(key) is not None), "bypass_actors"])
    read = _api(live, target, "--jq", f"{{{kept}}} | {change}")
    return f"{read} | {_api(live, '--method', 'PUT', target, '--input', '-')}"


def set_secret(live: LiveState, name: str, environment: str = "", *, store: str = "actions") -> str:
    """`gh api` cannot do this one: the value must be encrypted first."""
    return _set(live, ["secret", "set", "--app", store], name, environment)


def set_variable(live: LiveState, name: str, environment: str = "") -> str:
    """It asks for the value."""
    return _set(live, ["variable", "set"], name, environment)


def edit_repository(live: LiveState, option: str) -> str:
    return shlex.join(["gh", "repo", "edit", _repository(live), option])


def _set(live: LiveState, words: list[str], name: str, environment: str) -> str:
    options = [f"--env={environment}"] if environment else []
    operands = ["--", name] if name.startswith("-") else [name]
    return shlex.join(["gh", *words, "--repo", _repository(live), *options, *operands])


def _repository(live: LiveState) -> str:
    return "/".join(filter(None, [_other_host(live), live.slug]))


def _fits_a_flag(key: str, value: Any) -> bool:
    simple = isinstance(value, bool) or (isinstance(value, str) and _PLAIN_WORD.fullmatch(value))
    return bool(simple and _PLAIN_WORD.fullmatch(key))


def _api(live: LiveState, *words: str) -> str:
    host = _other_host(live)
    return shlex.join(["gh", "api", *(["--hostname", host] if host else []), *words])


def _other_host(live: LiveState) -> str | None:
    host = urlsplit(live.fields.get("html_url") or "").hostname
    return None if host == "github.com" else host
