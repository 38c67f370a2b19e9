import gc
import multiprocessing
import os
import shutil
import sys

import pytest
import responses

from driftgate.github.client import retry_budget_for
from tests.fake_github import FakeGitHub
from tests.reads import Recorder
from tests.support import ROOT, GitRepo

IN_MEMORY = "/dev/shm"


def pytest_addoption(parser):
    parser.addoption("--git-3-defaults", action="store_true", help="give git the settings in tests/git-3.gitconfig")


def pytest_configure():
    # Without bytecode, each Python that a test starts compiles driftgate or pip again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    gc.set_threshold(50_000)
    if multiprocessing.get_start_method() == "forkserver":  # its workers would keep the first test's environment
        multiprocessing.set_start_method("fork", force=True)
    if "TMPDIR" not in os.environ and has_room_in_memory():
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", IN_MEMORY)


def has_room_in_memory():
    """In a container the folder is often small, and may not hold programs."""
    if sys.platform != "linux" or not os.access(IN_MEMORY, os.W_OK):
        return False
    return shutil.disk_usage(IN_MEMORY).free > 4 << 30 and not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC


def pytest_collection_finish():
    gc.freeze()  # what was collected lives to the end, so looking through it for garbage finds none


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path, monkeypatch, pytestconfig):
    """No test sees the machine's git settings, a real token or the real API.

    `tmp_path` comes first, so that it is removed only after the patches are undone.
    """
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "DRIFTGATE_", "PRE_COMMIT", "RUNNER_", "GH_")):
            monkeypatch.delenv(name)
    for name, value in {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "test",
        "GIT_AUTHOR_EMAIL": "test@example.com",
        "GIT_COMMITTER_NAME": "test",
        "GIT_COMMITTER_EMAIL": "test@example.com",
        "GITHUB_API_URL": "http://127.0.0.1:9",
        "GITHUB_SERVER_URL": "http://127.0.0.1:9",
        "DRIFTGATE_DOCKER_HUB_URL": "http://127.0.0.1:9",
        "SOURCE_DATE_EPOCH": "1772442900",
        "DRIFTGATE_DEBUG": "1",  # a check that crashes fails the test, and does not read as `unverified`
    }.items():
        monkeypatch.setenv(name, value)
    if pytestconfig.getoption("--git-3-defaults"):
        # As the system's config, they outlast a test that brings a global one.
        monkeypatch.delenv("GIT_CONFIG_NOSYSTEM")
        monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(ROOT / "tests/git-3.gitconfig"))
    retry_budget_for.cache_clear()


@pytest.fixture
def git_config(tmp_path, monkeypatch):
    """Sets a key in a global git config of the test's own."""
    file = tmp_path / "gitconfig"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(file))
    # With `--global`, a git older than 2.32 would write to the real one.
    return lambda key, value: GitRepo(tmp_path, init=False).git("config", "--file", file, key, value)


@pytest.fixture(autouse=True)
def recorder(monkeypatch):
    recorder = Recorder(monkeypatch)
    yield recorder
    assert not recorder.undeclared, "a check read a file that its `reads` leaves out, so a hook could skip it wrongly"


@pytest.fixture
def repo(tmp_path):
    return GitRepo(tmp_path / "shop")


@pytest.fixture
def fixed_dates(monkeypatch):
    """Commits get the same ids on every run, for a snapshot. They would differ under SHA-256, so that is set aside."""
    for name in "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE":
        monkeypatch.setenv(name, "1772442900 +0000")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha1")


@pytest.fixture
def hub(tmp_path):
    return GitRepo(tmp_path / "standards")


@pytest.fixture
def github(monkeypatch, isolated_environment):
    """A fake GitHub that holds acme/shop. The client does not wait: its pauses go to `github.sleeps`."""
    with FakeGitHub() as fake:
        for name, value in {**fake.env(), "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        fake.sleeps = []
        monkeypatch.setattr("driftgate.github.client.default_sleep", fake.sleeps.append)
        yield fake


@pytest.fixture
def servers():
    """Canned HTTP replies. A request that matches none fails, and no socket is opened for it."""
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        yield mock
