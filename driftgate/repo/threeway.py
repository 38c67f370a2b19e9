"""git's three-way merge of one text."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from driftgate.repo.git import Git

_MOST_CONFLICTS = 127  # the exit status counts them
_MARKER = 333  # a length that no line under a heading has
_CONFLICT = (
    rf"(?ms)^<{{{_MARKER}}} ours\n(.*?)^\|{{{_MARKER}}} base\n(.*?)^={{{_MARKER}}}\n(.*?)^>{{{_MARKER}}} theirs\n"
)


class Conflict(NamedTuple):
    ours: str
    base: str
    theirs: str


def merge(ours: str, base: str, theirs: str) -> list[str | Conflict]:
    """The merged text, in pieces of whole lines. Each side is given a last line end, if it lacks one."""
    with tempfile.TemporaryDirectory(prefix="driftgate-merge-") as folder:
        for name, text in ("ours", ours), ("base", base), ("theirs", theirs):
            Path(folder, name).write_bytes((text.removesuffix("\n") + "\n" * bool(text)).encode())
        command = "merge-file", "--stdout", "--quiet", "--diff3", f"--marker-size={_MARKER}", "ours", "base", "theirs"
        first, *rest = re.split(_CONFLICT, Git(folder).run(*command, fine=range(_MOST_CONFLICTS + 1)).decode())
    pieces: list[str | Conflict] = [first]
    for start in range(0, len(rest), 4):
        conflict = Conflict(*rest[start : start + 3])
        pieces += [conflict.ours if conflict.ours == conflict.theirs else conflict, rest[start + 3]]
    return pieces
