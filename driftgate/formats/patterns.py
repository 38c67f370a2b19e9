"""Runs regexes that users wrote, which may backtrack without end."""

import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from driftgate.core.errors import Unavailable

MAX_PATTERN_SECONDS = 2  # of CPU time, for one pattern on one text


def first_match(pattern: str, text: str, flags: int = re.MULTILINE) -> re.Match[str] | None:
    with _limited(pattern):
        return re.search(pattern, text, flags)


def all_matches(pattern: str, text: str) -> list[re.Match[str]]:
    with _limited(pattern):
        return list(re.finditer(pattern, text, re.MULTILINE))


@contextmanager
def _limited(pattern: str) -> Iterator[None]:
    """Only a signal can stop `re`, and only a POSIX main thread gets one."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def give_up(*_: object) -> None:
        cause = f"the pattern /{pattern}/ needs more than {MAX_PATTERN_SECONDS} seconds on one text"
        raise Unavailable(cause, "rewrite it so that no two of its repeats can match the same characters")

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_PATTERN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
