"""Which hosts the configured API speaks for. The same OWNER/NAME on another host is another repository."""

import os
import re

from driftgate.core.errors import DriftgateError
from driftgate.github.client import api_url
from driftgate.repo.git import Git, origin_url, slug_of
from driftgate.repo.remote import server_of, server_url

_SAME_HOST = {"www.github.com": "github.com", "ssh.github.com": "github.com"}


def is_served(url: str) -> bool:
    """Setting both variables pairs them, as an API behind a proxy needs. Ports differ between SSH and HTTP."""
    is_paired = os.environ.get("GITHUB_API_URL") and os.environ.get("GITHUB_SERVER_URL")
    return _host_of(url) in (_host_of_api(), _host_of(server_url()) if is_paired else None)


def mismatch(subject: str, url: str) -> str:
    """How an error about a URL that is not served begins."""
    return f"{subject} {_host_of(url)}, and the API is that of {_host_of_api()}"


def origin_slug(git: Git | None) -> str | None:
    """OWNER/NAME from `origin`, if it has that form. On another host, it is refused."""
    url = origin_url(git)
    slug = slug_of(url)
    # `insteadOf` may turn a shorthand into the real address.
    if git and slug and not is_served(url) and not is_served(git.ask("remote", "get-url", "origin") or url):
        raise DriftgateError(
            f"{mismatch('`origin` is on', url)}: set GITHUB_API_URL to the right API, such as https://HOST/api/v3. "
            f"If the two are one host, as with an SSH alias, name the repository: GITHUB_REPOSITORY={slug}"
        )
    return slug


def server_mismatch() -> str | None:
    """Why a repository that the API names cannot be fetched by that name, if so."""
    if is_served(server_url()):
        return None
    return f"{mismatch('git would fetch from', server_url())}: set both GITHUB_SERVER_URL and GITHUB_API_URL"


def _host_of_api() -> str:
    return _host_of(server_of(api_url()))


def _host_of(url: str) -> str:
    """Of a URL, or of git's `user@host:path`."""
    match = re.match(r"(?:[\w+]+://(?:[^/?#]*@)?|[^/:]*@)?(\[[^\]/]*\]|[^/:?#]*)", url.strip())
    host = match[1].lower().removesuffix(".") if match else ""
    return _SAME_HOST.get(host, host)
