"""Writes to the terminal and to driftgate's own files. Users' files go through `fix/writer.py`."""

import os
import sys
from collections.abc import Iterable

from driftgate.core.errors import DriftgateError
from driftgate.reports.escape import terminal

EXIT_FINDINGS, EXIT_ERROR, EXIT_INTERRUPTED = 1, 2, 130


def warn(message: str) -> None:
    print(f"driftgate: warning: {terminal(message)}", file=sys.stderr)


def wants_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def refuse_detour(folder: str, path: str) -> None:
    """A path that is written as inside `folder` must not leave it, or enter `.git`, by a symlink that it holds."""
    if os.path.isabs(path) or os.path.normpath(path).split(os.sep)[0] in (os.pardir, ".git"):
        return
    inside = os.path.join(os.path.realpath(folder), "")
    real = os.path.join(os.path.realpath(os.path.join(folder, path)), "")
    if not real.startswith(inside) or ".git" in real.removeprefix(inside).lower().split(os.sep):
        raise DriftgateError(f"{path}: a symlink leads it to {real[:-1]}; remove the link, or give the real path")


def write_file(path: str, text: str | Iterable[str], mode: str = "w") -> None:
    """Writes a file of driftgate's own, creating its folder."""
    refuse_detour(os.curdir, path)
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, mode, encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines([text] if isinstance(text, str) else text)
    except OSError as error:
        raise DriftgateError(f"{path}: cannot be written: {error.strerror}") from None


def replace_file(root: str, name: str, text: str) -> None:
    """In one step, and never through a symlink."""
    path = os.path.join(root, name)
    draft = f"{path}.{os.urandom(6).hex()}.tmp"
    write_file(draft, text, "x")
    try:
        os.replace(draft, path)
    except OSError as error:
        os.unlink(draft)
        raise DriftgateError(f"{path}: cannot be written: {error.strerror}") from None


def write_report(output: str | None, text: str | Iterable[str]) -> None:
    """To the file that `--output` names, or else to the standard output."""
    if output:
        write_file(output, text)
    else:
        sys.stdout.writelines([text] if isinstance(text, str) else text)


def make_folder(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise DriftgateError(f"{folder}: cannot be made: {error.strerror}") from None
