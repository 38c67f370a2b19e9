"""GitHub's REST API: paging, retries and errors. The token goes to the configured host and nowhere else."""

import os
import re
from collections.abc import Callable, Mapping
from time import monotonic, time
from time import sleep as default_sleep
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlencode, urljoin, urlsplit

from driftgate import __version__
from driftgate.core.errors import DriftgateError
from driftgate.github.retries import retry_budget_for

if TYPE_CHECKING:
    from requests import PreparedRequest, Response, Session

Kind = Literal["bad-token", "not-permitted", "plan", "not-found", "rate-limit", "outage", "rejected"]

DEFAULT_URL = "https://api.github.com"
TIMEOUT = 30.0
TRIES = 3
MAX_WAIT = 120.0  # for a rate limit; a longer one is reported, not sat out
SETTLING_TIME = 3.0  # seconds for a write whose answer was lost to show
MAX_REDIRECTS = 5
MAX_PAGES = 1000


class ApiError(DriftgateError):
    """A request failed. After an `outage`, a write may or may not have taken effect."""

    def __init__(self, request: str, kind: Kind, status: int | None, message: str) -> None:
        outcome = f"GitHub answered {status} to" if status else "no usable answer from GitHub to"
        super().__init__(f"{outcome} {request}: {message}")
        self.kind = kind
        self.status = status  # None when no answer came
        self.message = message

    def with_cure(self, *, not_permitted: str, not_found: str) -> str:
        """The message for a failed write. These two cures depend on what was being written."""
        cure = {
            "bad-token": "check that GITHUB_TOKEN has not expired",
            "not-permitted": not_permitted,
            "not-found": not_found,
            "rate-limit": "run again later",
            "outage": "it is safe to run again",
        }.get(self.kind)
        return f"{self}; {cure}" if cure else str(self)


class Client:
    """Paths start with `/` and are already percent-encoded. An empty token makes anonymous requests."""

    def __init__(
        self,
        token: str,
        url: str | None = None,
        *,
        sleep: Callable[[float], None] | None = None,
        timeout: float | None = None,
    ) -> None:
        self.url = (url or os.environ.get("GITHUB_API_URL") or DEFAULT_URL).strip().rstrip("/")
        self.sleep = sleep or default_sleep
        self._origin = _origin(self.url)
        if self._origin is None:
            raise DriftgateError("GITHUB_API_URL is not an http or https URL; write it like https://HOST/api/v3")
        self._token = token.strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise DriftgateError("the GitHub token holds a space or another character that no token has; copy it again")
        self._timeout = timeout or TIMEOUT
        self._session = _new_session()
        self._budget = retry_budget_for(self.url, self._token)

    def pause(self, seconds: float) -> bool:
        """Waits, unless this process has waited long enough in all. Says whether it did."""
        if granted := self._budget.grants(seconds):
            self.sleep(seconds)
        return granted

    def get(self, path: str, **params: str | int | bool) -> Any:
        return self._request("GET", self._address(path, params))[0]

    def pages(self, path: str, key: str | None = None, **params: str | int | bool) -> list[Any]:
        """Every item of a paged list. `key` names the list where each page is an object."""
        items: list[Any] = []
        url = self._address(path, {"per_page": 100, **params})
        for _ in range(MAX_PAGES):
            page, response = self._request("GET", url)
            if key is not None:
                page = page.get(key) if isinstance(page, dict) else None
            if not isinstance(page, list):
                raise self._error("GET", url, "outage", None, "the answer holds no list")
            items += page
            if "next" not in response.links:
                return items
            url = self._same_host("GET", url, response.links["next"]["url"])
        raise self._error("GET", url, "outage", None, f"the list goes on past {MAX_PAGES} pages")

    def post(self, path: str, body: Mapping[str, Any]) -> Any:
        """Not repeated after an outage, since it may have taken effect: look before you post again."""
        return self._request("POST", self._address(path, {}), body)[0]

    def patch(self, path: str, body: Mapping[str, Any]) -> Any:
        return self._request("PATCH", self._address(path, {}), body)[0]

    def _address(self, path: str, params: Mapping[str, str | int | bool]) -> str:
        query = urlencode({name: str(v).lower() if isinstance(v, bool) else v for name, v in params.items()})
        # Joined by hand: urljoin would drop an Enterprise server's /api/v3.
        return f"{self.url}/{path.lstrip('/')}" + (f"?{query}" if query else "")

    def _request(self, method: str, url: str, body: Mapping[str, Any] | None = None) -> tuple[Any, "Response"]:
        if self._budget.is_lost:
            raise self._error(method, url, "outage", None, "not sent, since GitHub has been failing for too long")
        attempt = 0
        while True:
            attempt += 1
            response = None
            started = monotonic()
            try:
                response = self._follow(method, url, body)
                return self._read(method, url, response), response
            except ApiError as error:
                wait = None
                if error.kind == "rate-limit" and response is not None:
                    wait = _rate_limit_wait(response, attempt)  # refused outright, so even a POST can go again
                elif error.kind == "outage":
                    self._budget.lost += monotonic() - started
                    wait = None if method == "POST" else float(attempt)
                if wait is None or wait > MAX_WAIT or attempt == TRIES or not self.pause(wait):
                    raise

    def _follow(self, method: str, url: str, body: Mapping[str, Any] | None) -> "Response":
        """Redirects are followed here because requests would turn a redirected POST into a GET."""
        for _ in range(MAX_REDIRECTS):
            response = self._send(method, url, body)
            moved = response.status_code in (301, 302, 307, 308) and "Location" in response.headers
            if not moved:
                return response
            url = self._same_host(method, url, response.headers["Location"])
        raise self._error(method, url, "rejected", None, "too many redirects")

    def _send(self, method: str, url: str, body: Mapping[str, Any] | None) -> "Response":
        import requests

        try:
            return self._session.request(
                method, url, json=body, auth=self._sign, timeout=self._timeout, allow_redirects=False
            )
        except requests.Timeout:
            cause = f"timed out after {self._timeout:g} seconds"
        except requests.exceptions.SSLError:
            cause = "TLS failed (for a private certificate authority, set REQUESTS_CA_BUNDLE)"
        except (OSError, ValueError):
            cause = "the connection failed"
        raise self._error(method, url, "outage", None, f"{urlsplit(self.url).hostname}: {cause}")

    def _sign(self, request: "PreparedRequest") -> "PreparedRequest":
        # Passed as `auth`, since a ~/.netrc entry would replace a plain header.
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _read(self, method: str, url: str, response: "Response") -> Any:
        status = response.status_code
        try:
            data = response.json()
        except ValueError:
            data = None
        if status >= 300:
            message = _message(data) or response.reason or "no reason given"
            raise self._error(method, url, _kind(response, message), status, message)
        if data is None and status != 204:
            raise self._error(method, url, "outage", None, "the answer is not JSON; check GITHUB_API_URL")
        return data

    def _same_host(self, method: str, url: str, link: str) -> str:
        try:
            target = urljoin(url, link)
        except ValueError:
            target = ""
        if _origin(target) != self._origin:
            raise self._error(method, url, "rejected", None, "the answer points away from GITHUB_API_URL")
        return target

    def _error(self, method: str, url: str, kind: Kind, status: int | None, message: str) -> ApiError:
        request = f"{method} {urlsplit(url).path}"
        if self._token:
            request, message = (text.replace(self._token, "***") for text in (request, message))
        return ApiError(request, kind, status, " ".join(message.split())[:300])


def require_slug(slug: str) -> None:
    """It becomes part of a request's path."""
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", slug, re.ASCII):
        raise DriftgateError(f"{slug} is not a GitHub repository's OWNER/NAME")


def require_extra() -> None:
    try:
        import requests  # noqa: F401
    except ImportError:
        raise DriftgateError("talking to GitHub needs an extra package: install `driftgate[github]`") from None


def _new_session() -> "Session":
    require_extra()
    import requests

    session = requests.Session()
    session.headers["Accept"] = "application/vnd.github+json"
    session.headers["X-GitHub-Api-Version"] = "2022-11-28"
    session.headers["User-Agent"] = f"driftgate/{__version__}"
    return session


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    # URL parsers disagree on where a user name ends, so an address with one is refused.
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        return None
    return parts.scheme, parts.hostname, port


def _message(data: Any) -> str:
    if not isinstance(data, dict):
        return ""
    message = str(data.get("message") or "")
    errors = data.get("errors")
    details = [e.get("message") or e.get("code") if isinstance(e, dict) else e for e in errors or ()]
    return "; ".join(str(part) for part in (message, *details) if part)


def _kind(response: "Response", message: str) -> Kind:
    status = response.status_code
    if status == 403:
        spent = response.headers.get("X-RateLimit-Remaining") == "0"
        if spent or "Retry-After" in response.headers or "rate limit" in message.lower():
            return "rate-limit"
        return "plan" if message.startswith("Upgrade to GitHub") else "not-permitted"
    kinds: dict[int, Kind] = {401: "bad-token", 404: "not-found", 408: "outage", 429: "rate-limit"}
    return kinds.get(status, "outage" if status >= 500 else "rejected")


def _rate_limit_wait(response: "Response", attempt: int) -> float:
    after = response.headers.get("Retry-After", "")
    reset = response.headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        return float(after)
    if response.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time(), 0) + 1
    return 60.0 * attempt
