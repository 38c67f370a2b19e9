"""Writes changes to a working tree: all of them, or none."""

import contextlib
import difflib
import os
import signal
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from driftgate.core.errors import DriftgateError
from driftgate.fix.splices import why_off_disk
from driftgate.repo.attributes import Attributes
from driftgate.repo.tree import Changes, File, Tree, is_inside
from driftgate.reports.output import hand_over, make_folders, put

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Step(NamedTuple):
    location: str
    old: bytes | None
    new: File | None


def write_changes(root: str, tree: Tree, changes: Changes) -> None:
    """`tree` is what the changes were worked out from. A file that has changed since stops everything."""
    root, attributes = os.path.realpath(root), Attributes(tree)
    steps = [_step(root, tree, attributes, path, file) for path, file in changes.items()]
    undo: list[Callable[[], object]] = []
    place = root
    with _held_signals() as stop_if_asked:
        try:
            for step in steps:
                place = os.path.relpath(step.location, root).replace(os.sep, "/")
                _take(step, undo)
                stop_if_asked()
        except BaseException as error:
            stuck = _roll_back(undo)
            if isinstance(error, OSError) or stuck:
                cause = f"{place}: {error.strerror or error}" if isinstance(error, OSError) else "interrupted"
                outcome = f"{stuck} changes could not be undone: see `git status`" if stuck else "nothing was changed"
                raise DriftgateError(f"{cause}; {outcome}") from None
            raise
    for step in steps:
        if step.new is None:
            _prune(os.path.dirname(step.location), root)


def _step(root: str, tree: Tree, attributes: Attributes, path: str, file: File | None) -> _Step:
    location = os.path.join(root, *path.split("/"))
    folder = os.path.dirname(location)
    if not is_inside(path) or os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder):
        raise DriftgateError(f"{path} is not a place inside the repository; nothing was changed")
    if reason := why_off_disk(tree, [path]):
        raise DriftgateError(f"{reason}; nothing was changed")
    try:
        old = _read(location)
    except OSError as error:
        raise DriftgateError(f"{path}: {error.strerror}; nothing was changed") from None
    stored = tree.stored_or_none(path)
    if stored not in (old, old and old.replace(b"\r\n", b"\n")):
        raise DriftgateError(f"{path} on disk is not the file that was audited; nothing was changed")
    if file and old and stored and old != stored:
        file = file._replace(content=_as_checked_out(file.content, stored, old))
    elif file and old is None and attributes.of(path).get("eol") == "crlf" and b"\0" not in file.content:
        file = file._replace(content=file.content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    return _Step(location, old, file)


def _read(location: str) -> bytes | None:
    """A link's content is its target, as in git."""
    if os.path.islink(location):
        return os.fsencode(os.readlink(location).replace(os.sep, "/"))
    if not os.path.lexists(location):
        return None
    with open(location, "rb") as file:
        return file.read()


def _as_checked_out(new: bytes, stored: bytes, on_disk: bytes) -> bytes:
    """Git stores this file with LF, and its lines on disk end in CRLF: all of them, or some."""
    lines = new.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n").splitlines(keepends=True)
    if on_disk.count(b"\r\n") < on_disk.count(b"\n"):
        old_lines = on_disk.splitlines(keepends=True)
        matcher = difflib.SequenceMatcher(None, stored.splitlines(keepends=True), new.splitlines(keepends=True))
        for old_start, new_start, size in matcher.get_matching_blocks():
            lines[new_start : new_start + size] = old_lines[old_start : old_start + size]
    return b"".join(lines)


def _take(step: _Step, undo: list[Callable[[], object]]) -> None:
    location, old, new = step
    if old is None:
        make_folders(os.path.dirname(location), lambda folder: undo.append(partial(os.rmdir, folder)))
        restore = partial(os.unlink, location)
    elif os.path.islink(location):
        restore = partial(_relink, location, os.readlink(location), os.lstat(location))
    else:
        restore = partial(put, location, [old], like=os.stat(location))
    if new is None:
        os.unlink(location)
    else:
        put(location, [new.content], executable=new.executable)
    undo.append(restore)


def _relink(location: str, target: str, like: os.stat_result) -> None:
    if os.path.lexists(location):
        os.unlink(location)
    os.symlink(target, location)
    hand_over(location, like)


def _prune(folder: str, root: str) -> None:
    """Git leaves no empty folder behind either."""
    with contextlib.suppress(OSError):
        while folder != root:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _roll_back(undo: list[Callable[[], object]]) -> int:
    """How many steps could not be undone."""
    stuck = 0
    for restore in reversed(undo):
        try:
            restore()
        except OSError:
            stuck += 1
    return stuck


@contextlib.contextmanager
def _held_signals() -> Iterator[Callable[[], None]]:
    """An interrupt waits for the end of a step, and cannot cut the undoing short."""
    received: list[int] = []

    def stop_if_asked() -> None:
        if received:
            raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        for number in _STOPPING:
            with contextlib.suppress(ValueError):  # only the main thread gets signals
                stack.callback(signal.signal, number, signal.signal(number, lambda number, _: received.append(number)))
        yield stop_if_asked
