"""Ways to start fewer processes of git, since the tests start over 80,000."""

import os
import subprocess
from functools import cache
from pathlib import Path


@cache
def http_backend():
    """The program itself, except on Windows, where it needs the PATH that `git` gives it."""
    if os.name == "nt":
        return "git", "http-backend"
    folder = subprocess.run(["git", "--exec-path"], capture_output=True, text=True, check=True).stdout.strip()
    return (os.path.join(folder, "git-http-backend"),)


def loose_ref(git_folder, name):
    """The id in a ref's own file, which spares a process. None where only git can tell, as when refs are packed."""
    try:
        text = Path(git_folder, name).read_text(encoding="utf-8").strip()
    except OSError:
        return None
    return loose_ref(git_folder, text.removeprefix("ref: ")) if text.startswith("ref: ") else text
