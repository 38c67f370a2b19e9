import json
import subprocess
import sys

import pytest

from driftgate.core.errors import DriftgateError
from driftgate.github.client import ApiError, Client
from tests.fake_github import BOT, TOKEN, FakeGitHub, Reply
from tests.support import ROOT

REPO = "/repos/acme/shop"
ISSUES = f"{REPO}/issues"


def failure(call, *arguments):
    with pytest.raises(ApiError) as caught:
        call(*arguments)
    return caught.value


def test_headers_and_parameters(github):
    assert Client(f"{TOKEN}\n").get(REPO, includes_parents=False)["full_name"] == "acme/shop"
    (request,) = github.log
    assert request.query == {"includes_parents": "false"}
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"


def test_netrc_does_not_replace_the_token(github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    Client(TOKEN).get(REPO)
    Client("").get(REPO)
    assert [request.secret for request in github.log] == [TOKEN, ""]


@pytest.mark.parametrize("base_path", ["", "/api/v3"])
def test_reads_every_page(github, base_path):
    github.base_path = base_path
    for _ in range(201):
        github.repo.add_issue(BOT, "title", "body")
    issues = Client(TOKEN, github.url + "/").pages(ISSUES, direction="asc")
    assert [issue["number"] for issue in issues] == list(range(1, 202))
    assert [request.path for request in github.log] == [ISSUES, *["/repositories/1000/issues"] * 2]


def test_a_page_without_its_list_is_not_an_empty_list(github):
    github.fail("GET", "/secrets", Reply(200, {"secrets": [1]}, {"Link": f'<{github.url}{REPO}>; rel="next"'}))
    assert failure(Client(TOKEN).pages, f"{REPO}/secrets", "secrets").message == "the answer holds no list"


@pytest.mark.parametrize("header", ["Link", "Location"])
def test_the_token_stays_on_its_host(github, header):
    with FakeGitHub() as other:
        link = Reply(200, [], {"Link": f'<{other.url}{ISSUES}>; rel="next"'})
        github.fail("GET", "/issues", link if header == "Link" else Reply(301, {}, {"Location": other.url + ISSUES}))
        assert failure(Client(TOKEN).pages, ISSUES).message == "the answer points away from GITHUB_API_URL"
        assert other.log == []


def test_the_token_is_in_no_message(github):
    github.fail("GET", REPO, 400, message=f"bad header:\nBearer {TOKEN}")
    assert str(failure(Client(TOKEN).get, REPO)) == f"GitHub answered 400 to GET {REPO}: bad header: Bearer ***"
    with pytest.raises(DriftgateError, match=r"^the GitHub token holds a space or another character that no token"):
        Client("top\nsecret")


def test_follows_a_rename_with_the_same_method(github):
    github.repo.rename("acme/store")
    client = Client(TOKEN)
    assert client.get(REPO)["full_name"] == "acme/store"
    assert client.post(ISSUES, {"title": "by 307"})["number"] == 1
    github.fail("POST", ISSUES, 301, headers={"Location": "/repositories/1000/issues"})
    assert client.post(ISSUES, {"title": "by 301"})["number"] == 2


def test_a_redirect_loop_ends(github):
    github.fail("GET", REPO, 301, headers={"Location": REPO}, times=None)
    assert failure(Client(TOKEN).get, REPO).message == "too many redirects"


@pytest.mark.parametrize("how", [502, "drop", Reply(200, b"<html>")])
def test_a_read_is_retried(github, how):
    github.fail("GET", REPO, how, times=2)
    assert Client(TOKEN).get(REPO)["name"] == "shop"
    assert github.sleeps == [1, 2]


@pytest.mark.parametrize("how", [502, "drop", "timeout"])
def test_a_post_is_not_repeated_after_an_outage(github, how):
    github.fail("POST", ISSUES, how, after=True)
    client = Client(TOKEN, timeout=0.5 if how == "timeout" else None)
    assert failure(client.post, ISSUES, {"title": "once"}).kind == "outage"
    assert github.writes == [("POST", ISSUES)]


@pytest.mark.parametrize(
    ("status", "message", "headers", "kind", "sleeps"),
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
def test_errors_are_told_apart(github, monkeypatch, status, message, headers, kind, sleeps):
    monkeypatch.setattr("driftgate.github.client.time", lambda: 1000)
    github.fail("GET", REPO, status, message=message, headers=headers, times=None)
    error = failure(Client(TOKEN).get, REPO)
    assert (error.status, error.message, error.kind, github.sleeps) == (status, message, kind, sleeps)


@pytest.mark.parametrize("url", ["127.0.0.1", "ftp://127.0.0.1", "http://127.0.0.1:port", "http://a:b@127.0.0.1"])
def test_a_bad_api_url(url):
    with pytest.raises(DriftgateError, match="GITHUB_API_URL is not an http or https URL"):
        Client(TOKEN, url)


def test_without_requests(monkeypatch):
    monkeypatch.setitem(sys.modules, "requests", None)
    with pytest.raises(DriftgateError, match=r"install `driftgate\[github\]`"):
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
