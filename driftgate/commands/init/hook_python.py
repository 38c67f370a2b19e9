"""The `language_version` that the hook needs where it would be installed for a Python too old for driftgate."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from driftgate.commands.init.manager import Manager, read_git_hook
from driftgate.repo.hook_config import HookConfig

OLDEST = (3, 11)  # a test holds this to `requires-python`
_NEEDED = "{}.{}".format(*OLDEST)
_OWN = "python{}.{}".format(*sys.version_info)
_NEEDS = f"driftgate needs Python {_NEEDED} or later"
_TIMEOUT = 60  # seconds


class Pin(NamedTuple):
    version: str
    cause: str
    cost: str = ""  # to teammates and CI


class Interpreter(NamedTuple):
    path: str
    version: str


def is_too_old(request: object) -> bool:
    """Of a `language_version` or a `python-version`. A lower bound, or a name with no version, allows a newer one."""
    found = re.fullmatch(r"(?:.*[/\\])?[a-z-]*(?:==)?([23])\.?(\d*)[\w.*-]*", str(request).strip(), re.IGNORECASE)
    return bool(found and (int(found[1]), int(found[2] or sys.maxsize)) < OLDEST)


def pin_for(config: HookConfig, manager: Manager, root: str | None) -> Pin | None:
    """Every pin costs somebody something, so there is none without proof. With no `root`, only the config counts."""
    default = _default_of(config)
    by_default = f"{_NEEDS}, and `default_language_version` is {default}" if is_too_old(default) else ""
    if manager.name == "prek":  # left alone, it picks a Python by `requires-python`
        if by_default and manager.config.endswith(".toml"):
            return Pin(f">={_NEEDED}", by_default)
        # pre-commit may read this file too, and names a folder after the version, where Windows allows no `>`.
        return Pin(_OWN, by_default, f"Whoever uses pre-commit rather than prek needs {_OWN}.") if by_default else None
    if not by_default and names_a_version(config):
        return None
    own = _interpreter_of(manager, root) if root else None
    if own and is_too_old(own.version):
        return _exact_pin(own, is_only_cause=not by_default)
    cost = f"That is the Python that pre-commit runs on, so teammates and CI must run it on {_NEEDED} or later."
    return Pin("python3", by_default, cost) if by_default else None


def names_a_version(config: HookConfig) -> bool:
    """Otherwise pre-commit installs hooks for the Python that it runs on."""
    return _default_of(config) not in (None, "default", "python", "python3")


def _default_of(config: HookConfig) -> object:
    default = config.get("default_language_version", "python")
    return default.get("request") if isinstance(default, dict) else default  # prek's long form


def python_note(where: str, version: str) -> str:
    """For a Python that pre-commit may run on elsewhere, where a pin could name one that is not installed."""
    return (
        f"{_NEEDS}, and {where} names {version}. pre-commit cannot install the hook while it runs on that: "
        f"run it on a newer Python, or install one too and give the hook a line such as `language_version: {_OWN}`."
    )


def _exact_pin(own: Interpreter, *, is_only_cause: bool) -> Pin:
    on_path = filter(shutil.which, (f"python3.{minor}" for minor in range(OLDEST[1], OLDEST[1] + 10)))
    version = next((name for name in dict.fromkeys([_OWN, *on_path]) if _can_find(own, name)), None)
    cost = f"Teammates and CI then need {version or _OWN} too, even if they have a newer one."
    if version is None:
        cost += f" pre-commit does not find it here: put {os.path.dirname(os.path.realpath(sys.executable))} on PATH."
    instead = "take the line out" if is_only_cause else "make it `python3`"
    cost += f" To spare them that, reinstall pre-commit on Python {_NEEDED} or later, and {instead}."
    return Pin(version or _OWN, f"{_NEEDS}, and pre-commit runs on Python {own.version}", cost)


def _interpreter_of(manager: Manager, root: str) -> Interpreter | None:
    path = manager.python if os.path.isfile(manager.python) else _python_of_command(root)
    version = _output(root, path, "-I", "-S", "-c", "import sys; print('%d.%d' % sys.version_info[:2])") if path else ""
    return Interpreter(path, version) if version else None


def _python_of_command(root: str) -> str:
    """The command may be a shim or an .exe. The hook that it writes, here to a scratch folder, names its Python."""
    if (command := shutil.which("pre-commit")) is None:
        return ""
    with tempfile.TemporaryDirectory() as folder:
        _output(root, command, "init-templatedir", "--hook-type=pre-commit", folder, PRE_COMMIT_HOME=folder)
        hook = read_git_hook(Path(folder, "hooks", "pre-commit"))
    return hook.python if hook else ""


def _can_find(own: Interpreter, version: str) -> bool:
    """Asks as pre-commit will. A name on PATH proves little, since it may be a shim for a version that is off."""
    with tempfile.TemporaryDirectory() as folder:
        # Not from the repository, whose files `-m` could import. pre-commit does the same.
        return _output(folder, own.path, "-m", "virtualenv", "--no-seed", "--python", version, "env") is not None


def _output(folder: str, *command: str, **variables: str) -> str | None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_TIMEOUT,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout).strip()
