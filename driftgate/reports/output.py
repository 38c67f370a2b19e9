"""Writes to the terminal and to files. `put` is the one way of replacing a file."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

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


def put(
    location: str, content: Iterable[bytes], *, executable: bool = False, like: os.stat_result | None = None
) -> None:
    """Leaves the old file or the new one, and never writes through a symlink. Raises `OSError`.

    The file keeps its mode and owner, or takes those of `like`. `executable` is for a new one.
    """
    if like is None and os.path.isfile(location) and not os.path.islink(location):
        like = os.stat(location)
    draft = os.path.join(os.path.dirname(location), f".driftgate-{os.urandom(6).hex()}")
    mode = 0o600 if like else 0o777 if executable else 0o666
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if like:
                os.chmod(file.fileno() if os.chmod in os.supports_fd else draft, stat.S_IMODE(like.st_mode))
            hand_over(draft, like)
            file.writelines(content)
        try:
            os.replace(draft, location)
        except OSError as error:
            if error.errno != errno.EBUSY or like is None:
                raise
            import shutil

            shutil.copyfile(draft, location)  # a file that is mounted into a container cannot be replaced
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def hand_over(location: str, like: os.stat_result | None = None) -> None:
    """Gives what was just made to the owner of `like`, or else of its folder, as far as this user may."""
    if sys.platform == "win32":
        return
    owner = like or os.stat(os.path.dirname(location) or os.curdir)
    with suppress(OSError):
        if like:
            os.lchown(location, -1, like.st_gid)  # which takes only being in that group
        if owner.st_uid != os.geteuid():
            os.lchown(location, owner.st_uid, owner.st_gid)


def make_folders(folder: str, made: Callable[[str], object] = lambda folder: None) -> None:
    """Each new one belongs to the owner of the one above. Raises `OSError`."""
    if folder == os.path.dirname(folder) or os.path.isdir(folder):
        return
    make_folders(os.path.dirname(folder), made)
    with suppress(FileExistsError):  # another process was faster, or it is a file and the write will say so
        os.mkdir(folder)
        made(folder)
        hand_over(folder)


def replace_file(root: str, name: str, text: str) -> None:
    """A file that driftgate names, so a symlink in its place is replaced."""
    path = os.path.join(root, name)
    refuse_detour(os.curdir, root)
    with _writing(path):
        put(path, _encoded(text))


def write_file(path: str, text: str | Iterable[str]) -> None:
    """A file that the user names, so a symlink is followed, and it may be a pipe or a device."""
    refuse_detour(os.curdir, path)
    with _writing(path):
        if _is_replaceable(path):
            put(os.path.realpath(path), _encoded(text))
        else:
            with open(path, "wb") as file:
                file.writelines(_encoded(text))


def _is_replaceable(path: str) -> bool:
    """Whether a new file in its place would do all that writing into it does."""
    try:
        old = os.stat(path)
    except FileNotFoundError:
        return True
    may_write = os.access(path, os.W_OK) and os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)
    keeps_owner = sys.platform == "win32" or os.geteuid() in (0, old.st_uid)
    return stat.S_ISREG(old.st_mode) and old.st_nlink == 1 and may_write and keeps_owner and not _is_held_open(old)


def _is_held_open(file: os.stat_result) -> bool:
    """/dev/stdout leads to a regular file where the shell has redirected it."""
    for number in os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else ():
        with suppress(OSError):
            if os.path.samestat(file, os.fstat(int(number))):
                return True
    return False


def _encoded(text: str | Iterable[str]) -> Iterator[bytes]:
    return (part.encode("utf-8", "backslashreplace") for part in ([text] if isinstance(text, str) else text))


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        make_folders(os.path.dirname(path))
        yield
    except OSError as error:
        raise DriftgateError(f"{path}: cannot be written: {error.strerror}") from None


def write_report(output: str | None, text: str | Iterable[str]) -> None:
    """To the file that `--output` names, or else to the standard output."""
    if output:
        write_file(output, text)
    else:
        sys.stdout.writelines([text] if isinstance(text, str) else text)


def make_repository_folder(folder: str) -> None:
    """It stays this user's, since git refuses to work in a repository of anyone else."""
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise DriftgateError(f"{folder}: cannot be made: {error.strerror}") from None
