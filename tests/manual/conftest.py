import os
import sys

import pytest

from tests.action.git_server import GitServer
from tests.manual.account import Account
from tests.manual.reader import Reader
from tests.support import GitRepo
from tests.wheelhouse import keep_pre_commit_offline, source_copy


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    """driftgate, pre-commit, uv and pipx."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def newcomer(tmp_path, monkeypatch, programs):
    """A reader who installs driftgate from a git URL, with no internet."""
    source = GitRepo(source_copy(tmp_path / "driftgate"))
    source.commit()
    wheels = keep_pre_commit_offline(tmp_path, monkeypatch)
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{wheels}']\npython-downloads = 'never'\n")
    folders = {"UV_CACHE_DIR": "uv", "UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "PIPX_HOME": "pipx"}
    for name, place in {**folders, "UV_CONFIG_FILE": "uv.toml"}.items():
        monkeypatch.setenv(name, str(tmp_path / place))
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return Reader(tmp_path / "home", {"https://github.com/OWNER/driftgate": source.path.as_uri()})


@pytest.fixture
def account(tmp_path, github, git_config, monkeypatch):
    git_config("init.defaultBranch", "main")  # GitHub takes the first branch that is pushed for the default
    with GitServer(tmp_path / "server") as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("GITHUB_TOKEN")
        monkeypatch.delenv("GITHUB_REPOSITORY")
        yield Account(github, server)


@pytest.fixture
def member(tmp_path, account):
    """A reader who has driftgate, and an account on GitHub."""
    filled = {"https://github.com": account.server.url, "OWNER/driftgate@COMMIT": f"acme/driftgate@{'1' * 40}"}
    return Reader(tmp_path / "home", filled, gh=account.gh, prelude=account.prelude)
