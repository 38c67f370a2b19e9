import multiprocessing
import os
import sys

import pytest

from driftgate.engine import workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "MIN_FILES", 2)
    monkeypatch.setattr(workers, "_spare_cores", lambda: 2)


def test_another_process_does_some_of_the_work_and_the_order_holds():
    begun = multiprocessing.get_context("fork").Event()
    with workers.started(
        [lambda letter=letter: (begun.set(), os.getpid(), letter) for letter in "abcdefgh"], 2
    ) as wait:
        assert begun.wait(60)
        results = wait()
    assert "".join(letter for *_, letter in results) == "abcdefgh"
    assert results[0][1] != os.getpid()


def test_work_is_not_lost_with_a_process_that_dies():
    parent, begun = os.getpid(), multiprocessing.get_context("fork").Event()
    with workers.started([lambda: 4 if os.getpid() == parent else (begun.set(), os._exit(1))], 2) as wait:
        assert begun.wait(60)
        assert wait() == [4]


@pytest.mark.parametrize("source", [(), ("--branch", "HEAD")])
def test_the_report_is_the_same_as_from_one_process(repo, request, source):
    pages = {f"docs/{number}.md": f"Page {number} \u2014 in colour.\n" for number in range(12)}
    repo.commit({"AGENTS.md": "Call `net_total()`.\n", "cart.py": "def net_total(): ...\n"})
    repo.commit({**pages, ".driftgate.yml": "select: [text, refs]\n", "broken.md": b"caf\xe9\0\n", "cart.py": ""})
    alone = repo.report(*source)
    request.getfixturevalue("two_cores")
    shared = repo.report(*source)
    assert len(alone["findings"]) >= 24
    assert "refs.symbol" in {finding["check"] for finding in alone["findings"]}
    assert (shared["findings"], shared["checks"]) == (alone["findings"], alone["checks"])
