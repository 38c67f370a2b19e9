"""Runs one program to ask its version. Only `driftgate doctor` imports this."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from driftgate.core.lazy import regex

_MAX_OUTPUT = 16 * 1024
_PLAIN_WORD = regex(r"[\w.=/-]*")


class Answer(NamedTuple):
    kind: Literal["output", "absent", "unknown"]
    text: str  # the output, or why there is none


def is_inside(path: str, folder: str) -> bool:
    """By name, or by where its links lead."""
    absolute = Path(os.path.abspath(path))
    places = absolute, absolute.parent.resolve(), Path(os.path.realpath(path))
    return any(place.is_relative_to(os.path.realpath(folder)) for place in places)


def ask(probe: Sequence[str], checkout: str, timeout: float) -> Answer:
    name = probe[0]
    if os.path.dirname(name) and not os.path.isabs(name):
        return Answer("unknown", f"{name} is a relative path, so it was not run")
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    copies = _copies(name, folders)
    program = next((copy for copy in copies if not is_inside(copy, checkout)), None)
    if program is None and copies:
        return Answer("unknown", f"the only {name} is inside the checkout, so it was not run")
    if program is None:
        return Answer("absent", f"{name} was not found")
    # Windows hands a batch file to cmd.exe, which would read the arguments as shell syntax.
    if program.lower().endswith((".bat", ".cmd")) and not all(map(_PLAIN_WORD.fullmatch, probe[1:])):
        return Answer("unknown", f"{name} is a batch file, and its arguments are not plain words")
    path = os.pathsep.join(folder for folder in folders if not is_inside(folder, checkout))
    try:
        status, output = _run([program, *probe[1:]], path, timeout)
    except subprocess.TimeoutExpired:
        return Answer("unknown", f"`{' '.join(probe)}` gave no answer in {timeout:g} seconds")
    except (OSError, ValueError) as error:
        return Answer("unknown", f"{name} could not be started: {error}")
    # `git lfs version` fails like this where the subcommand is not installed.
    return Answer("absent", f"`{' '.join(probe)}` exited with {status}") if status else Answer("output", output)


def _copies(name: str, folders: list[str]) -> list[str]:
    """In PATH's order. Given a bare name, `which` would try the current folder first on Windows."""
    suffixes = [""]
    if sys.platform == "win32":
        runnable = (".exe", ".com", ".cmd", ".bat")
        suffixes = [""] if name.lower().endswith(runnable) else list(runnable)
    candidates = [os.path.join(folder, name + suffix) for folder in folders for suffix in suffixes]
    return [candidate for candidate in candidates if shutil.which(candidate)]


def _run(words: list[str], path: str, timeout: float) -> tuple[int, str]:
    """In an empty folder, so that no argument can name a file of the checkout by a relative path."""
    # Output goes to a file: a pipe would stay open for as long as any process that the probe left behind.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={**_without_tokens(), "PATH": path, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status = process.wait(timeout)
        except BaseException:
            _stop(process)
            raise
        output.seek(0)
        return status, output.read(_MAX_OUTPUT).decode("utf-8", "replace")


def _without_tokens() -> dict[str, str]:
    tokens = "GITHUB_TOKEN", "DRIFTGATE_ADMIN_TOKEN", "DRIFTGATE_HUB_TOKEN"
    return {name: value for name, value in os.environ.items() if name not in tokens}


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
