import json
import logging
import subprocess
import sys

import pytest
import requests

from driftgate import __version__
from driftgate.core.errors import DriftgateError
from driftgate.github.client import MAX_REDIRECTS, ApiError, Client
from tests.fake_github import BOT, TOKEN
from tests.support import ROOT

API = "http://127.0.0.1:9"
REPO = "/repos/acme/shop"
ISSUES = f"{REPO}/issues"


@pytest.fixture
def sleeps():
    return []


@pytest.fixture
def client(servers, sleeps, monkeypatch):
    """Talks to `servers`. Its own pauses go to `sleeps`, and PyGithub may make none."""
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("PyGithub slept"))
    return Client(f"{TOKEN}\n", API, sleep=sleeps.append)


def failure(call, *arguments):
    with pytest.raises(ApiError) as caught:
        call(*arguments)
    return caught.value


def test_headers_and_parameters(client, servers):
    servers.get(API + REPO, json={"name": "shop"})
    assert client.get(REPO, includes_parents=False) == {"name": "shop"}
    ((request, _),) = servers.calls
    assert request.url == f"{API}{REPO}?includes_parents=false"
    assert dict(request.headers).items() >= {
        ("Authorization", f"Bearer {TOKEN}"),
        ("Accept", "application/vnd.github+json"),
        ("X-GitHub-Api-Version", "2022-11-28"),
        ("User-Agent", f"driftgate/{__version__}"),
    }


@pytest.mark.parametrize("url", ["https://127.0.0.1:9/api/v3", "http://[::1]:9"])
def test_other_addresses(servers, url):
    servers.get(url + REPO, json={"name": "shop"})
    assert Client(TOKEN, url).get(REPO) == {"name": "shop"}


def test_netrc_does_not_replace_the_token(client, servers, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    servers.get(API + REPO, json={})
    client.get(REPO)
    Client("", API).get(REPO)
    assert [call.request.headers.get("Authorization") for call in servers.calls] == [f"Bearer {TOKEN}", None]


@pytest.mark.parametrize("base_path", ["", "/api/v3"])
def test_reads_every_page(github, base_path):
    github.base_path = base_path
    for _ in range(201):
        github.repo.add_issue(BOT, "title", "body")
    issues = Client(TOKEN, github.url + "/").pages(ISSUES, direction="asc")
    assert [issue["number"] for issue in issues] == list(range(1, 202))
    assert [request.path for request in github.log] == [ISSUES, *["/repositories/1000/issues"] * 2]


def test_a_page_without_its_list_is_not_an_empty_list(client, servers):
    servers.get(f"{API}{REPO}/secrets", json={"secrets": [1]}, headers={"Link": f'<{API}{REPO}>; rel="next"'})
    servers.get(API + REPO, json={"name": "shop"})
    assert failure(client.pages, f"{REPO}/secrets", "secrets").message.startswith("the answer lacks `secrets`")


@pytest.mark.parametrize("other", ["http://127.0.0.1:10", "https://127.0.0.1:9", "http://localhost:9"])
@pytest.mark.parametrize("status", [200, 301, 302, 307])
def test_the_token_stays_on_its_host(client, servers, other, status):
    headers = {"Link": f'<{other}{ISSUES}>; rel="next"'} if status == 200 else {"Location": other + ISSUES}
    servers.get(API + ISSUES, status=status, json=[], headers=headers)
    assert failure(client.pages, ISSUES).message == "the answer points away from GITHUB_API_URL"
    assert len(servers.calls) == 1


def test_the_token_is_in_no_message(client, servers):
    servers.get(API + REPO, status=400, json={"message": f"bad header:\nBearer {TOKEN}"})
    assert str(failure(client.get, REPO)) == f"GitHub answered 400 to GET {REPO}: bad header: Bearer ***"
    with pytest.raises(DriftgateError, match=r"^the GitHub token holds a space or another character that no token"):
        Client("top\nsecret")


def test_the_token_is_in_no_log(client, servers, caplog):
    caplog.set_level(logging.DEBUG)
    servers.get(API + REPO, json={})
    client.get(REPO)
    assert (REPO in caplog.text, TOKEN in caplog.text) == (True, False)


def test_follows_a_rename_with_the_same_method(github):
    github.repo.rename("acme/store")
    client = Client(TOKEN)
    assert client.get(REPO)["full_name"] == "acme/store"
    assert client.post(ISSUES, {"title": "by 307"})["number"] == 1
    github.fail("POST", ISSUES, 301, headers={"Location": "/repositories/1000/issues"})
    assert client.post(ISSUES, {"title": "by 301"})["number"] == 2


def test_a_redirect_loop_ends(client, servers):
    servers.get(API + REPO, status=301, headers={"Location": API + ISSUES})
    servers.get(API + ISSUES, status=301, headers={"Location": REPO})
    assert (failure(client.get, REPO).message, len(servers.calls)) == ("too many redirects", MAX_REDIRECTS)


@pytest.mark.parametrize(("status", "reason"), [(301, "Moved Permanently"), (307, "Temporary Redirect")])
def test_a_redirect_to_nowhere_is_no_success(client, servers, status, reason):
    servers.post(API + ISSUES, status=status)
    assert str(failure(client.post, ISSUES, {})) == f"GitHub answered {status} to POST {ISSUES}: {reason}"


def test_a_202_is_not_asked_for_again(client, servers):
    servers.get(API + REPO, status=202, json={})
    assert (client.get(REPO), len(servers.calls)) == ({}, 1)


@pytest.mark.parametrize("reply", [{"status": 502}, {"body": requests.ConnectionError()}, {"body": "<html>"}])
def test_a_read_is_retried(client, servers, sleeps, reply):
    for each in reply, reply, {"json": {"name": "shop"}}:
        servers.get(API + REPO, **each)
    assert (client.get(REPO), sleeps) == ({"name": "shop"}, [1, 2])


@pytest.mark.parametrize("how", [502, "drop", "timeout"])
def test_a_post_is_not_repeated_after_an_outage(github, how):
    github.fail("POST", ISSUES, how, after=True)
    client = Client(TOKEN, timeout=0.5 if how == "timeout" else None)
    assert failure(client.post, ISSUES, {"title": "once"}).kind == "outage"
    assert github.writes == [("POST", ISSUES)]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (requests.ReadTimeout(), "127.0.0.1: timed out after 30 seconds"),
        (requests.exceptions.SSLError(), "127.0.0.1: TLS failed"),
        (requests.ConnectionError(), "127.0.0.1: the connection failed"),
        ("<html>", "the answer is not JSON"),
    ],
)
def test_an_outage_names_its_cause(client, servers, body, message):
    servers.post(API + ISSUES, body=body)
    assert failure(client.post, ISSUES, {}).message.startswith(message)


@pytest.mark.parametrize(
    ("status", "message", "headers", "kind", "pauses"),
    [
        (401, "Bad credentials", {}, "bad-token", []),
        (403, "Resource not accessible by integration", {}, "not-permitted", []),
        (403, "Upgrade to GitHub Pro or make this repository public", {}, "plan", []),
        (404, "Not Found", {}, "not-found", []),
        (422, "Validation Failed", {}, "rejected", []),
        (503, "Unavailable", {}, "outage", [1, 2]),
        (403, "You have exceeded a secondary rate limit", {}, "rate-limit", [60, 120]),
        (429, "Slow down", {"Retry-After": "7"}, "rate-limit", [7, 7]),
        (403, "Spent", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}, "rate-limit", [31, 31]),
        (403, "Spent", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "4000"}, "rate-limit", []),
    ],
)
def test_errors_are_told_apart(client, servers, sleeps, monkeypatch, status, message, headers, kind, pauses):
    monkeypatch.setattr("driftgate.github.client.time", lambda: 1000)
    servers.get(API + REPO, status=status, json={"message": message}, headers=headers)
    error = failure(client.get, REPO)
    assert (error.status, error.message, error.kind, sleeps) == (status, message, kind, pauses)


@pytest.mark.parametrize("url", ["127.0.0.1", "ftp://127.0.0.1", "http://127.0.0.1:port", "http://a:b@127.0.0.1"])
def test_a_bad_api_url(url):
    with pytest.raises(DriftgateError, match="GITHUB_API_URL is not an http or https URL"):
        Client(TOKEN, url)


@pytest.mark.parametrize("module", ["requests", "github"])
def test_without_the_extra(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DriftgateError, match="needs the extra `github`"):
        Client(TOKEN)


def test_the_fake_runs_as_a_process(github):
    with subprocess.Popen([sys.executable, "-m", "tests.fake_github"], cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            env = json.loads(process.stdout.readline())
            client = Client(env["GITHUB_TOKEN"], env["GITHUB_API_URL"])
            client.post(ISSUES, {"title": "hello"})
            assert client.get("/_fake/state")["writes"] == [["POST", ISSUES]]
        finally:
            process.terminate()
