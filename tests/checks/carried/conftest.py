import pytest

from tests.fix.trees import declare, fixed
from tests.support import brief


class Member:
    """A repository that shares one file with its hub."""

    def __init__(self, repo, hub):
        self.repo, self.hub = repo, hub

    def join(self, path, canonical, own, *, lock=True, **entry):
        self.path = path
        declare(self.hub, {"shared/file": canonical}, {"path": path, "reference": "shared/file", **entry})
        self.repo.write({".driftgate.yml": "hub: ../standards\nselect: [carried, policy]\n"})
        self.repo.commit({} if own is None else {path: own})
        if lock:
            self.lock()
        return self

    def lock(self, *words):
        run = self.repo.driftgate("lock", *words)
        assert run.status == 0, run.err
        self.repo.commit()
        return run.out

    def publish(self, canonical):
        self.hub.commit({"shared/file": canonical})

    def found(self, *keys):
        findings = [finding for finding in self.repo.findings("carried") if finding["path"] == self.path]
        return brief(findings, *(keys or ("check", "line", "subject")))

    def fixed(self, *words):
        """The file's new text, or None if it stays."""
        content = fixed(self.repo, *words).get(self.path)
        return content and content.decode()

    def hook(self, text, *words):
        """With the hub out of reach."""
        away = self.hub.path.rename(self.hub.path.with_name("away"))
        run = self.repo.stage({self.path: text}).hook("driftgate", *words)
        away.rename(self.hub.path)
        return run


@pytest.fixture
def member(repo, hub):
    return Member(repo, hub)
