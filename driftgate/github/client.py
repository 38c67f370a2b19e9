"""GitHub's REST API over PyGithub's requester. The token goes to the configured host and nowhere else.

Retries, redirects and paging are decided here: PyGithub's own would repeat a failed POST, wait without a limit, and
take a redirect or a proxy's HTML page for success.
"""

import json
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from time import monotonic, time
from time import sleep as default_sleep
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from driftgate import __version__
from driftgate.core.errors import DriftgateError
from driftgate.formats.schema import Schema, list_of, record
from driftgate.github.replies import ANYTHING, SLUG, shape_fault

if TYPE_CHECKING:
    from requests import Response

Kind = Literal["bad-token", "not-permitted", "plan", "not-found", "rate-limit", "outage", "rejected"]

DEFAULT_URL = "https://api.github.com"
TIMEOUT = 30.0
SETTLING_TIME = 3.0  # seconds for a write whose answer was lost to show
MAX_TRIES = 3
MAX_WAIT = 120.0  # for a rate limit; a longer one is reported, not sat out
MAX_PAUSED = 600.0  # seconds between tries, in all; after that, each request gets one try
MAX_LOST = 600.0  # seconds in requests that ended in an outage; after that, none is sent
MAX_REDIRECTS = 5
MAX_PAGES = 1000

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
# With a bare name, pip would look on PyPI, where driftgate is not published.
_NEEDS_EXTRA = (
    "talking to GitHub needs the extra `github`: install driftgate again from where you got it, as "
    '"driftgate[github] @ git+URL" or "PATH[github]"'
)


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


class RetryBudget:
    """What a failing GitHub has cost this process, however many repositories it audits."""

    paused = 0.0
    lost = 0.0


@cache
def retry_budget_for(url: str, token: str) -> RetryBudget:
    """Each token has its own, as it has its own rate limit."""
    return RetryBudget()


class _Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]  # by name in lower case
    data: Any  # None where the body is not JSON


class Client:
    """Paths start with `/` and are already percent-encoded. An empty token makes anonymous requests.

    `shape` says what the caller reads of a reply. One that lacks it counts as an outage, and is not asked for again.
    """

    def __init__(
        self,
        token: str,
        url: str | None = None,
        *,
        sleep: Callable[[float], None] | None = None,
        timeout: float | None = None,
    ) -> None:
        self.url = api_url(url)
        self.sleep = sleep or default_sleep
        self._origin = _origin(self.url)
        if self._origin is None:
            raise DriftgateError("GITHUB_API_URL is not an http or https URL; write it like https://HOST/api/v3")
        self._token = token.strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise DriftgateError("the GitHub token holds a space or another character that no token has; copy it again")
        self._timeout = timeout or TIMEOUT
        self._budget = retry_budget_for(self.url, self._token)
        self._connect(*self._origin)

    def pause(self, seconds: float) -> bool:
        """Waits, unless this process has waited long enough in all. Says whether it did."""
        if self._budget.lost >= MAX_LOST or self._budget.paused + seconds > MAX_PAUSED:
            return False
        self._budget.paused += seconds
        self.sleep(seconds)
        return True

    def get(self, path: str, *, shape: Schema = ANYTHING, **params: str | int | bool) -> Any:
        return self._shaped("GET", self._address(path, params), shape).data

    def pages(
        self, path: str, key: str | None = None, *, shape: Schema = ANYTHING, **params: str | int | bool
    ) -> list[Any]:
        """Every item of a paged list. `key` names the list where each page is an object. `shape` is one item's."""
        from requests.utils import parse_header_links

        items: list[Any] = []
        url = self._address(path, {"per_page": 100, **params})
        page_shape = list_of(shape) if key is None else record((key,), **{key: list_of(shape)})
        for _ in range(MAX_PAGES):
            _, headers, page = self._shaped("GET", url, page_shape)
            items += page if key is None else page[key]
            links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
            if "next" not in links:
                return items
            url = self._same_host("GET", url, links["next"])
        raise self._error("GET", url, "outage", None, f"the list goes on past {MAX_PAGES} pages")

    def post(self, path: str, body: Mapping[str, Any], *, shape: Schema = ANYTHING) -> Any:
        """Not repeated after an outage, since it may have taken effect: look before you post again."""
        return self._shaped("POST", self._address(path, {}), shape, body).data

    def patch(self, path: str, body: Mapping[str, Any], *, shape: Schema = ANYTHING) -> Any:
        return self._shaped("PATCH", self._address(path, {}), shape, body).data

    def _address(self, path: str, params: Mapping[str, str | int | bool]) -> str:
        query = urlencode({name: str(v).lower() if isinstance(v, bool) else v for name, v in params.items()})
        # Joined by hand: urljoin would drop an Enterprise server's /api/v3.
        return f"{self.url}/{path.lstrip('/')}" + (f"?{query}" if query else "")

    def _connect(self, scheme: str, host: str, port: int) -> None:
        """Every request goes through this one connection, whatever address an answer names. It reads no ~/.netrc."""
        require_extra()
        from github.Auth import AppAuthToken
        from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass, Requester

        host = f"[{host}]" if ":" in host else host
        timeout: Any = self._timeout  # PyGithub's annotations ask for whole seconds
        connection = HTTPSRequestsConnectionClass if scheme == "https" else HTTPRequestsConnectionClass
        self._connection = connection(host, port, timeout=timeout, retry=None)
        self._connection.session.hooks["response"].append(self._intercept)
        self._requester = Requester(
            auth=AppAuthToken(self._token) if self._token else None,  # sends `Bearer`, which suits every kind of token
            base_url=f"{scheme}://{host}:{port}",
            timeout=timeout,
            user_agent=f"driftgate/{__version__}",
            per_page=100,
            verify=True,
            retry=None,
            pool_size=None,
        )

    def _intercept(self, response: "Response", **_: Any) -> None:
        """The requester would repeat a request without limit after a 301 or a 202, so it is shown their equivalents."""
        self._reason = response.reason  # which it does not pass on
        if response.status_code == 202:
            response.status_code = 200
        elif response.status_code == 301 and response.is_redirect:
            response.status_code = 308

    def _shaped(self, method: str, url: str, shape: Schema, body: Mapping[str, Any] | None = None) -> _Answer:
        answer = self._request(method, url, body)
        if fault := shape_fault(answer.data, shape):
            raise self._error(method, url, "outage", None, f"{fault}; check GITHUB_API_URL")
        return answer

    def _request(self, method: str, url: str, body: Mapping[str, Any] | None) -> _Answer:
        if self._budget.lost >= MAX_LOST:
            raise self._error(method, url, "outage", None, "not sent, since GitHub has been failing for too long")
        attempt = 0
        while True:
            attempt += 1
            answer = None
            started = monotonic()
            try:
                answer = self._follow(method, url, body)
                return self._checked(method, url, answer)
            except ApiError as error:
                wait = None
                if error.kind == "rate-limit" and answer is not None:
                    wait = _rate_limit_wait(answer.headers, attempt)  # refused outright, so even a POST can go again
                elif error.kind == "outage":
                    self._budget.lost += monotonic() - started
                    wait = None if method == "POST" else float(attempt)
                if wait is None or wait > MAX_WAIT or attempt == MAX_TRIES or not self.pause(wait):
                    raise

    def _follow(self, method: str, url: str, body: Mapping[str, Any] | None) -> _Answer:
        """A redirect keeps its method and its body."""
        for _ in range(MAX_REDIRECTS):
            answer = self._send(method, url, body)
            if answer.status not in (302, 307, 308) or "location" not in answer.headers:
                return answer
            url = self._same_host(method, url, answer.headers["location"])
        raise self._error(method, url, "rejected", None, "too many redirects")

    def _send(self, method: str, url: str, body: Mapping[str, Any] | None) -> _Answer:
        import requests

        parts = urlsplit(url)
        try:
            status, headers, text = self._requester.requestJson(
                method, f"{parts.path or '/'}?{parts.query}", headers=dict(_HEADERS), input=body, cnx=self._connection
            )
            return _Answer(status, headers, _parsed(text))
        except requests.Timeout:
            cause = f"timed out after {self._timeout:g} seconds"
        except requests.exceptions.SSLError:
            cause = "TLS failed (for a private certificate authority, set REQUESTS_CA_BUNDLE)"
        except (OSError, ValueError, OverflowError):
            cause = "the connection failed"
        raise self._error(method, url, "outage", None, f"{parts.hostname}: {cause}")

    def _checked(self, method: str, url: str, answer: _Answer) -> _Answer:
        if answer.status >= 300:
            message = _message(answer.data) or self._reason or "no reason given"
            raise self._error(method, url, _kind(answer, message), answer.status, message)
        if answer.data is None and answer.status != 204:
            raise self._error(method, url, "outage", None, "the answer is not JSON; check GITHUB_API_URL")
        return answer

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


def api_url(given: str | None = None) -> str:
    return (given or os.environ.get("GITHUB_API_URL") or DEFAULT_URL).strip().rstrip("/")


def is_slug(text: str) -> bool:
    """Whether it is OWNER/NAME, and so safe in a request's path."""
    return shape_fault(text, SLUG) is None


def require_slug(slug: str) -> None:
    if not is_slug(slug):
        raise DriftgateError(f"{slug} is not a GitHub repository's OWNER/NAME")


def require_extra() -> None:
    try:
        import requests  # noqa: F401
        from github import Auth  # noqa: F401
    except ImportError:
        raise DriftgateError(_NEEDS_EXTRA) from None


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


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _message(data: Any) -> str:
    if not isinstance(data, dict):
        return ""
    message = str(data.get("message") or "")
    errors = data["errors"] if isinstance(data.get("errors"), list) else [data.get("errors")]
    details = [e.get("message") or e.get("code") if isinstance(e, dict) else e for e in errors]
    return "; ".join(str(part) for part in (message, *details) if part)


def _kind(answer: _Answer, message: str) -> Kind:
    if answer.status == 403:
        spent = answer.headers.get("x-ratelimit-remaining") == "0"
        if spent or "retry-after" in answer.headers or "rate limit" in message.lower():
            return "rate-limit"
        return "plan" if message.startswith("Upgrade to GitHub") else "not-permitted"
    kinds: dict[int, Kind] = {401: "bad-token", 404: "not-found", 408: "outage", 429: "rate-limit"}
    return kinds.get(answer.status, "outage" if answer.status >= 500 else "rejected")


def _rate_limit_wait(headers: Mapping[str, str], attempt: int) -> float:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return float(after)
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time(), 0) + 1
    return 60.0 * attempt
