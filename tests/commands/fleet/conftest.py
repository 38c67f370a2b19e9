import pytest

from tests.action.git_server import GitServer
from tests.commands.fleet.hosted import Fleet


@pytest.fixture
def fleet(tmp_path, github, monkeypatch):
    with GitServer(tmp_path) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        yield Fleet(tmp_path, server, github)
