"""git's three-way merge of one text."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from driftgate.repo.git import Git

_MOST_CONFLICTS = 127  # the exit status counts them


class Merged(NamedTuple):
    text: str  # with git's markers, where there are conflicts
    conflicts: list[tuple[str, str]]  # our side and theirs


def merge(ours: str, base: str, theirs: str, *, labels: tuple[str, str]) -> Merged:
    """Whether the last line has an end is ours to say, so it is never the cause of a conflict."""
    with tempfile.TemporaryDirectory(prefix="driftgate-merge-") as folder:
        for name, text in ("ours", ours), ("base", base), ("theirs", theirs):
            Path(folder, name).write_bytes((text.removesuffix("\n") + "\n" * bool(text)).encode())
        names = "-L", labels[0], "-L", "base", "-L", labels[1], "ours", "base", "theirs"
        command = "-c", "merge.conflictStyle=merge", "merge-file", "--stdout", "--quiet", *names
        text = Git(folder).run(*command, fine=range(_MOST_CONFLICTS + 1)).decode()
    first, last = map(re.escape, labels)
    conflicts = re.findall(rf"(?ms)^<{{7}} {first}\n(.*?)^={{7}}\n(.*?)^>{{7}} {last}$", text)
    return Merged(text if ours.endswith("\n") or not ours else text.removesuffix("\n"), conflicts)
