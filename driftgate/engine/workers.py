"""Does some of a large audit's work in other processes, while this one goes on."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

MIN_FILES = 500  # for each process; below this, starting one costs more than it saves
_MAX_PROCESSES = 8
_jobs: Sequence[Callable[[], Any]]  # set in a worker, which inherits what they close over


def processes_for(files: int) -> int:
    return min(_spare_cores(), files // MIN_FILES)


@contextmanager
def started(jobs: Sequence[Callable[[], T]], processes: int) -> Iterator[Callable[[], list[T]]]:
    """Gives a function that waits for the results, in order. Without workers, it is what does the jobs."""

    def here() -> list[T]:
        return [job() for job in jobs]

    if processes < 2 or not jobs:
        yield here
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    def wait() -> list[T]:
        try:
            # This process is one of the number, so it takes from the end what no worker has begun.
            own = {index: jobs[index]() for index in reversed(range(len(jobs))) if futures[index].cancel()}
            return [own[index] if index in own else future.result() for index, future in enumerate(futures)]
        except BrokenProcessPool:
            return here()

    with ExitStack() as stack:
        try:
            pool = ProcessPoolExecutor(processes - 1, multiprocessing.get_context("fork"), _adopt, (jobs,))
            stack.callback(pool.shutdown, cancel_futures=True)
            futures = [pool.submit(_do, index) for index in range(len(jobs))]
        except (OSError, NotImplementedError, BrokenProcessPool):  # a sandbox may allow no processes or semaphores
            futures = []
        yield wait if futures else here


def _spare_cores() -> int:
    """Forking is safe only on Linux and without threads. A fleet's workers already fill the cores."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    if (multiprocessing := sys.modules.get("multiprocessing")) and multiprocessing.parent_process():
        return 1
    return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)


def _adopt(jobs: Sequence[Callable[[], Any]]) -> None:
    import signal

    global _jobs
    _jobs = jobs
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback


def _do(index: int) -> Any:
    return _jobs[index]()
