"""A repository on one host is never taken for its namesake on another."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from driftgate.github.hosts import is_served
from driftgate.repo.remote import logins_for
from tests.commands.converge.conftest import site  # noqa: F401
from tests.commands.fleet.conftest import fleet  # noqa: F401
from tests.commands.fleet.hosted import EDITED

ELSEWHERE = "git@elsewhere.example:acme/shop.git"
COMMANDS = [("audit", "--live"), ("export",), ("issue",), ("converge",), ("memory", "--live")]


@pytest.mark.parametrize(
    ("api", "server", "url", "served"),
    [
        ("", "", "https://github.com/acme/shop", True),
        ("", "", "https://me:secret@WWW.GitHub.com./acme/shop.git", True),
        ("", "", "git@github.com:acme/shop.git", True),
        ("", "", "github.com:acme/shop", True),
        ("", "", "ssh://git@ssh.github.com:443/acme/shop.git", True),
        ("", "", "https://github.com@corp.example/acme/shop", False),
        ("", "", "https://github.com.example/acme/shop", False),
        ("", "", "git@github-work:acme/shop.git", False),
        ("", "", "acme@acme.ghe.com:acme/shop.git", False),
        ("", "https://corp.example", "https://corp.example/acme/shop", False),
        ("https://corp.example/api/v3", "", "ssh://git@corp.example:2222/acme/shop", True),
        ("https://corp.example/api/v3", "", "https://github.com/acme/shop", False),
        ("https://api.corp.example/api/v3", "", "https://corp.example/acme/shop", False),
        ("https://api.acme.ghe.com", "", "acme@acme.ghe.com:acme/shop.git", True),
        ("https://api.acme.ghe.com", "", "https://other.ghe.com/acme/shop", False),
        ("https://proxy.example", "https://github.com", "git@github.com:acme/shop.git", True),
        ("http://[::1]:8080", "", "http://[::1]:9090/acme/shop", True),
    ],
)
def test_which_hosts_an_api_serves(monkeypatch, api, server, url, served):
    monkeypatch.setenv("GITHUB_API_URL", api)
    monkeypatch.setenv("GITHUB_SERVER_URL", server)
    assert is_served(url) == served


@pytest.fixture
def checkout(site, monkeypatch):  # noqa: F811
    monkeypatch.delenv("GITHUB_REPOSITORY")
    site.person.commit({".driftgate.yml": "select: [text.ascii]\n", "MEMORY.md": "- CI is green\n"})
    site.person.git("remote", "add", "origin", ELSEWHERE)
    return site.person


@pytest.mark.parametrize("words", COMMANDS)
def test_an_origin_on_another_host_is_refused_unless_the_repository_is_named(checkout, github, monkeypatch, words):
    run = checkout.driftgate(*words)
    assert (run.status, github.log) == (2, [])
    assert "`origin` is on elsewhere.example, and the API is that of 127.0.0.1" in run.err
    assert "GITHUB_REPOSITORY=acme/shop" in run.err
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    assert checkout.driftgate(*words).status in (0, 1)
    assert github.log


def test_the_flag_names_it_too_and_a_shorthand_of_gits_is_expanded(checkout):
    assert checkout.driftgate("issue", "--repo", "acme/shop").status == 0
    checkout.git("config", "url.http://127.0.0.1:9/.insteadOf", "git@elsewhere.example:")
    assert checkout.driftgate("issue").status == 0


def test_a_folder_of_projects_asks_nothing_about_one_on_another_host(repo, github):
    repo.commit({"MEMORY.md": "- CI is green\n"})
    repo.git("remote", "add", "origin", ELSEWHERE)
    (claim,) = json.loads(repo.driftgate("memory", "..", "--live", "--format", "json").out)["claims"]
    assert ("`origin` is on elsewhere.example" in claim["reason"], github.log) == (True, [])


def test_converge_fetches_from_no_other_host_than_the_apis(checkout, github, monkeypatch):
    monkeypatch.delenv("GITHUB_SERVER_URL")
    monkeypatch.setattr(
        "driftgate.commands.converge.scratch_clone", lambda *_, **__: pytest.fail("it went to github.com")
    )
    run = checkout.driftgate("converge", "--repo", "acme/shop")
    assert (run.status, github.log) == (2, [])
    assert "git would fetch from github.com, and the API is that of 127.0.0.1" in run.err


@pytest.mark.parametrize("flag", ["--live", "--issues", "--converge"])
def test_a_member_on_another_host_fails_alone(fleet, github, flag):  # noqa: F811
    fleet.add("blog")
    fleet.add("shop", {"lint.toml": EDITED}, url=ELSEWHERE)
    words = "--hub", f"{fleet.server.url}/acme/standards", "--checkouts", fleet.folder / "acme"
    github.repos[1].data["git"] = fleet.folder / "acme/blog/.git"
    blog, shop = fleet.sweep(*words, flag)["repositories"]
    assert (blog["status"], shop["status"]) == ("audited", "failed")
    assert shop["error"].startswith("its `url` is on elsewhere.example, and the API is that of 127.0.0.1")
    assert not any(request.repo is github.repo for request in github.log)
    assert fleet.outcomes(*words)["shop"] == ["carried.modified"]


def test_a_member_without_a_url_is_fetched_from_no_other_host_than_the_apis(fleet, github, monkeypatch):  # noqa: F811
    fleet.add("shop", {"lint.toml": EDITED})
    monkeypatch.delenv("GITHUB_SERVER_URL")
    monkeypatch.setattr("driftgate.commands.fleet.ProcessPoolExecutor", ThreadPoolExecutor)
    monkeypatch.setattr("driftgate.commands.fleet_member._fresh_clone", lambda *_: pytest.fail("it went to github.com"))
    assert fleet.outcomes("--issues")["shop"].startswith("git would fetch from github.com, ")
    assert fleet.outcomes("--issues", "--checkouts", fleet.folder / "acme") == {"shop": ["carried.modified"]}


@pytest.mark.parametrize(
    ("api", "server"),
    [
        ("https://git.example/api/v3/", "https://git.example"),
        ("https://api.acme.ghe.example", "https://acme.ghe.example"),
        ("https://api.github.com", "https://github.com"),
    ],
)
def test_git_gets_the_token_only_for_the_server_of_the_api(monkeypatch, api, server):
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
    monkeypatch.setenv("GITHUB_API_URL", api)
    assert list(logins_for("token", "")) == [server]
