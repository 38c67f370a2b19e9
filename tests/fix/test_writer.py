import errno
import os
import signal

import pytest

from driftgate.core.errors import DriftgateError
from driftgate.fix.writer import write_changes
from driftgate.repo.disk import FolderTree
from driftgate.repo.tree import File
from tests.fix.trees import snapshot

CHANGES = {"crlf": File(b"2\r\n"), "d/run": None, "link": None, "new/deep/a": File(b"a"), "z": File(b"2")}


@pytest.fixture
def tree(repo):
    repo.write({"crlf": b"1\r\n", "d/run": "x", "z": "1"}).link("link", "z")
    (repo.path / "d/run").chmod(0o755)
    return FolderTree(str(repo))


def on_call(monkeypatch, step, action):
    """Calls `action` just before the given change to the disk. There are seven."""
    calls = []

    def counted(real):
        def call(*arguments):
            calls.append(real)
            if len(calls) == step:
                action()
            return real(*arguments)

        return call

    for name in "replace", "unlink", "mkdir":
        monkeypatch.setattr(os, name, counted(getattr(os, name)))


@pytest.mark.parametrize("step", range(1, 8))
def test_a_failure_restores_every_file(repo, tree, monkeypatch, step):
    def fail():
        raise OSError(errno.ENOSPC, "No space left")

    before = snapshot(repo)
    on_call(monkeypatch, step, fail)
    with pytest.raises(DriftgateError, match=f"^({'|'.join(CHANGES)}): No space left; nothing was changed"):
        write_changes(str(repo), tree, CHANGES)
    assert snapshot(repo) == before


@pytest.mark.parametrize("step", range(1, 8))
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_restores_every_file(repo, tree, monkeypatch, step, number):
    before = snapshot(repo)
    on_call(monkeypatch, step, lambda: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt):
        write_changes(str(repo), tree, CHANGES)
    assert snapshot(repo) == before


@pytest.mark.parametrize("path", ["../a", ".git/a", ".GIT/a", "out/a", "late"])
def test_a_place_that_is_not_the_audited_trees_stops_everything(repo, tree, path):
    before = snapshot(repo.link("out", "..").write({"late": "made since the audit"}))
    with pytest.raises(DriftgateError, match="nothing was changed"):
        write_changes(str(repo), tree, {"z": File(b"2"), path: File(b"a")})
    assert snapshot(repo) == before
    assert not (repo.path.parent / "a").exists()
