"""Git commands that use the network, and the one rule for where a token may go."""

import base64
import os
import re

from driftgate.core.lazy import regex
from driftgate.repo.git import Git

_URL = regex(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_HTTP_LOGIN = regex(r"\b(?P<scheme>https?://)(?P<login>[^/\s]+)@(?P<host>[^/\s@]*)", re.IGNORECASE)


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def without_credentials(text: str) -> str:
    return _HTTP_LOGIN.sub(r"\g<scheme>\g<host>", text)


def server_url() -> str:
    return (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")


def token_in(*variables: str) -> str:
    """The first that is set, less the line end that a pasted secret often has. Empty if none is."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


def online_git(folder: str, token: str, url: str = "") -> Git:
    """A git that may fetch. Secrets travel in its environment: the token for the configured GitHub host alone, and
    the credentials in `url` for that URL's host. Give the command `without_credentials(url)`."""
    logins = {server_url(): f"x-access-token:{token}".encode()} if token else {}
    if match := _HTTP_LOGIN.match(url):
        from urllib.parse import unquote_to_bytes

        login = unquote_to_bytes(os.fsencode(match["login"] + ("" if ":" in match["login"] else ":")))
        host = (match["scheme"] + match["host"]).lower()
        if ":" in match["login"] or host not in logins:  # a name alone does not displace the token
            logins[host] = login
    settings = []
    for host, login in logins.items():
        settings.append((f"http.{host}/.extraheader", f"Authorization: basic {base64.b64encode(login).decode()}"))
        # After a redirect, git would send the header to the new host too.
        settings.append((f"http.{host}/.followRedirects", "false"))
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": "60",
        "GIT_CONFIG_COUNT": str(first + len(settings)),
    }
    for index, (key, value) in enumerate(settings, first):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return Git(folder, environment=environment)
