"""Where a token goes, and where it does not."""

import base64
import subprocess
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler

import pytest

from tests.action.git_server import GitServer
from tests.fake_github import TOKEN
from tests.loopback import LoopbackServer


class _Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.headers.get("Authorization"))
        self.send_response(302 if self.server.onward else 404)
        self.send_header("Location", self.server.onward + self.path)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    """Starts a loopback server that notes each request's credentials, and refuses or redirects it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with ExitStack() as stack:

        def start(onward=""):
            server = stack.enter_context(LoopbackServer(_Recorder))
            server.seen, server.onward = [], onward
            return server

        yield start


@pytest.fixture
def commands(monkeypatch):
    seen, start = [], subprocess.Popen.__init__

    def noting(self, words, *rest, **options):
        seen.extend(map(str, words))
        start(self, words, *rest, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    return seen


def basic(login):
    return "basic " + base64.b64encode(login.encode()).decode()


def test_a_hub_elsewhere_gets_no_token(repo, host, monkeypatch):
    github, elsewhere = host(), host()
    monkeypatch.setenv("GITHUB_SERVER_URL", github.url)
    assert repo.driftgate("audit", "--hub", f"{elsewhere.url}/acme/standards").status == 2
    assert (github.seen, elsewhere.seen) == ([], [None])


def test_a_request_with_a_token_follows_no_redirect(repo, host, monkeypatch):
    elsewhere = host()
    github = host(elsewhere.url)
    monkeypatch.setenv("GITHUB_SERVER_URL", github.url)
    assert repo.driftgate("audit", "--hub", f"{github.url}/acme/standards").status == 2
    assert (github.seen, elsewhere.seen) == ([basic(f"x-access-token:{TOKEN}")], [])


@pytest.mark.parametrize("password", ["p%40hidden", "p@hidden"])
def test_credentials_in_a_url_reach_only_their_host(repo, host, commands, password):
    server = host()
    run = repo.driftgate("audit", "--hub", server.url.replace("//", f"//bot:{password}@") + "/acme/standards")
    assert (run.status, server.seen) == (2, [basic("bot:p@hidden")])
    assert "hidden" not in run.out + run.err + " ".join(commands)


@pytest.mark.parametrize("in_url", [False, True])
def test_no_output_argument_or_lock_holds_the_token(repo, hub, tmp_path, commands, monkeypatch, in_url):
    hub.commit({"spec/files.json": {"baseline": [{"path": "LICENSE"}]}})
    repo.commit()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitServer(tmp_path) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("GITHUB_TOKEN", "another" if in_url else TOKEN)
        url = server.url.replace("//", f"//x-access-token:{TOKEN}@" if in_url else "//") + "/standards"
        runs = [repo.driftgate("audit", "--hub", url, "--format", name) for name in ("json", "issue")]
        runs.append(repo.driftgate("lock", "--hub", url))
    assert [run.status for run in runs] == [1, 1, 0]
    assert TOKEN not in repr([runs, commands, repo.read(".driftgate.lock")])


def test_a_change_reaches_no_host_of_its_choosing(repo, host):
    server = host()
    repo.commit()
    repo.commit({".driftgate.yml": f"hub: {server.url}/acme/standards"})
    assert (repo.report("--since", "HEAD~1")["complete"], server.seen) == (False, [])


def test_a_changed_hub_is_named_without_its_credentials(repo):
    repo.commit({".driftgate.yml": "hub: ."})
    repo.commit({".driftgate.yml": "hub: http://bot:hidden@127.0.0.1:9/a/b"})
    run = repo.driftgate("audit", "--since", "HEAD~1", "--select", "policy")
    assert (run.status, "hidden" in run.out) == (1, False)


def test_a_strangers_marked_issue_is_left_alone(repo, github):
    repo.commit({"CLAUDE.md": "@docs/gone.md\n"})
    github.repo.add_issue("stranger", "driftgate", "<!-- driftgate:issue -->")
    run = repo.driftgate("issue", "--repo", "acme/shop")
    assert "/issues/2" in run.out + run.err
