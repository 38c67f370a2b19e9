import os
import sys

import pytest

from driftgate.engine import runner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux runner")


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(runner, "MIN_FILES", 2)
    monkeypatch.setattr(runner, "_spare_cores", lambda: 2)


def test_other_processes_do_the_work_and_the_order_holds(two_cores):
    shares = runner.in_shares(lambda paths: (os.getpid(), "".join(paths)), list("abcdefgh"))
    assert "".join(text for _, text in shares) == "abcdefgh"
    assert os.getpid() not in {process for process, _ in shares}


def test_work_is_not_lost_with_a_process_that_dies(two_cores):
    parent = os.getpid()
    assert runner.in_shares(lambda paths: len(paths) if os.getpid() == parent else os._exit(1), list("abcd")) == [4]


@pytest.mark.parametrize("source", [(), ("--branch", "HEAD")])
def test_the_report_is_the_same_as_from_one_process(repo, request, source):
    pages = {f"docs/{number}.md": f"Page {number} \u2014 in colour.\n" for number in range(12)}
    repo.commit({**pages, ".driftgate.yml": "select: [text]\n", "broken.md": b"caf\xe9\0\n"})
    alone = repo.report(*source)
    request.getfixturevalue("two_cores")
    shared = repo.report(*source)
    assert len(alone["findings"]) >= 24
    assert (shared["findings"], shared["checks"]) == (alone["findings"], alone["checks"])
