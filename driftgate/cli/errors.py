"""The one error handler, which every front door runs under."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, TextIO

from driftgate.core.errors import DriftgateError
from driftgate.reports.escape import terminal
from driftgate.reports.output import EXIT_ERROR, EXIT_INTERRUPTED

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def collect_rarely() -> None:
    """A short process gains nothing by searching its own modules for garbage, as they load or as it exits."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


class _Stream:
    """A standard stream that keeps its failure for the end of the run, so that no command is left half done."""

    def __init__(self, stream: TextIO | None) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        self._stream = stream or io.StringIO()  # the caller has closed it
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self.failure = error
            # Without this, Python complains again when it flushes at exit.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


def guarded(work: Callable[[], int]) -> int:
    """Runs a front door. An expected error is one line; a bug is a traceback. Neither can exit with 0 or 1."""
    out, err = _Stream(sys.stdout), _Stream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        status = _status_of(work)
        out.flush()
        if out.failure and not isinstance(out.failure, BrokenPipeError):  # a reader such as `head` has had enough
            _say(f"standard output: cannot be written: {out.failure.strerror}")
        err.flush()
    return EXIT_ERROR if out.failure or err.failure else status


def _say(error: str) -> None:
    print(f"driftgate: error: {terminal(error)}", file=sys.stderr)


def _status_of(work: Callable[[], int]) -> int:
    try:
        return work()
    except SystemExit as parsed:  # how argparse ends `--help` and a wrong option
        return int(parsed.code or 0)
    except DriftgateError as error:
        _say(str(error))
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            _say(f"{error.filename or 'a temporary file'}: cannot be written: {error.strerror}")
            return EXIT_ERROR
        import traceback

        for line in traceback.format_exc().rstrip().split("\n"):
            print(terminal(line), file=sys.stderr)
        print("driftgate: this is a bug in driftgate; please report it with the lines above", file=sys.stderr)
    return EXIT_ERROR
