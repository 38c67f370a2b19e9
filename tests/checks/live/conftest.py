import pytest

from tests.fake_github.state import READS_EVERYTHING


@pytest.fixture
def admin(github, monkeypatch):
    """A second token that sees everything."""
    monkeypatch.setenv("DRIFTGATE_ADMIN_TOKEN", github.add_token("fake-admin-token", "admin", **READS_EVERYTHING))


@pytest.fixture
def audit(repo, hub, github):
    """The findings of one check, with `--live`, after committing these files to the hub."""

    def run(check, files=None):
        if files:
            hub.commit(files)
        return repo.findings(check, "--hub", hub, "--live")

    repo.commit({"README.md": "# Shop\n"})
    return run
