import pytest

from tests.action.git_server import GitServer
from tests.commands.converge.site import Site


@pytest.fixture
def site(tmp_path, github, monkeypatch):
    with GitServer(tmp_path) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        yield Site(tmp_path, github, server.url)
