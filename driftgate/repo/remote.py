"""URLs and tokens, and the one rule for where a token may go. Checks import this, so it stays light."""

import os
import re

from driftgate.core.lazy import regex
from driftgate.repo.git import slug_of

_URL = regex(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_HTTP_LOGIN = regex(r"\b(?P<scheme>https?://)(?P<login>[^/\s]+)@(?P<host>[^/\s@]*)", re.IGNORECASE)


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def without_credentials(text: str) -> str:
    return _HTTP_LOGIN.sub(r"\g<scheme>\g<host>", text)


def server_url() -> str:
    """The token is for the API's host, so an Enterprise server's API implies that server."""
    api = os.environ.get("GITHUB_API_URL", "").strip().rstrip("/")
    implied = server_of(api)
    return (os.environ.get("GITHUB_SERVER_URL") or (implied if implied != api else "https://github.com")).rstrip("/")


def server_of(api: str) -> str:
    """An Enterprise server has its API under a path. github.com and ghe.com have theirs on a subdomain."""
    return api.removesuffix("/api/v3") if api.endswith("/api/v3") else re.sub(r"(?i)://api\.", "://", api, count=1)


def web_address(url: str) -> str | None:
    """The page of the repository at a remote's URL, which a runner can clone too."""
    if (slug := slug_of(url)) is None:
        return None
    host = re.match(r"(https?://)(?:[^/@]*@)?([^/]+)|(?:ssh://)?[\w.-]+@([\w.-]+)", url)
    server = server_url() if host is None else host[1] + host[2] if host[1] else f"https://{host[3]}"
    return f"{server}/{slug}"


def slug_on(host: str, url: str) -> str | None:
    on_host = re.match(rf"(?:[\w+]+://)?(?:[^/@]+@)?{re.escape(host)}[:/]", url, re.IGNORECASE)
    return slug_of(url) if on_host else None


def slug_on_server(url: str) -> str | None:
    from urllib.parse import urlsplit

    return slug_on(urlsplit(server_url()).hostname or "", url)


def needs_ssh_key(url: str) -> bool:
    return is_url(url) and ("://" not in url or "ssh" in url.partition("://")[0].lower())


def for_runners(url: str) -> str:
    """A runner has no SSH key. Only on GitHub is the web address certain: elsewhere the host may be an alias."""
    slug = slug_on_server(url) if needs_ssh_key(url) else None
    return f"{server_url()}/{slug}" if slug else url


def token_in(*variables: str) -> str:
    """The first that is set, less the line end that a pasted secret often has. Empty if none is."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


def logins_for(token: str, url: str) -> dict[str, bytes]:
    """By host: the token for the configured GitHub host alone, and the credentials in `url` for that URL's host."""
    logins = {server_url(): f"x-access-token:{token}".encode()} if token else {}
    if match := _HTTP_LOGIN.match(url):
        from urllib.parse import unquote_to_bytes

        host = (match["scheme"] + match["host"]).lower()
        if ":" in match["login"] or host not in logins:  # a name alone does not displace the token
            logins[host] = unquote_to_bytes(os.fsencode(match["login"] + ("" if ":" in match["login"] else ":")))
    return logins
