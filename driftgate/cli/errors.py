"""The one error handler, which every front door runs under."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable

from driftgate.core.errors import DriftgateError
from driftgate.reports.escape import terminal
from driftgate.reports.output import EXIT_ERROR, EXIT_INTERRUPTED


def collect_rarely() -> None:
    """A short process gains nothing by searching its own modules for garbage, as they load or as it exits."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def guarded(work: Callable[[], int]) -> int:
    """Runs a front door. An expected error is one line; a bug is a traceback. Neither can exit with 0 or 1."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = work()
        sys.stdout.flush()
        return status
    except DriftgateError as error:
        print(f"driftgate: error: {terminal(str(error))}", file=sys.stderr)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # Without this, Python complains again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:
        import traceback

        for line in traceback.format_exc().rstrip().split("\n"):
            print(terminal(line), file=sys.stderr)
        print("driftgate: this is a bug in driftgate; please report it with the lines above", file=sys.stderr)
    return EXIT_ERROR
