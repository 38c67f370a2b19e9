"""Which files a commit could have made stale without editing them, by a look at their text that costs no parse."""

import posixpath
import re
from collections.abc import Callable, Iterator

from driftgate.checks.refs.pathnames import copy_name
from driftgate.core.lazy import memoized, regex
from driftgate.inputs import Repo

Reach = Callable[[str], bool]  # of a file's text

_FOR_THEIR_FOLDER = ("__init__", "__main__", "mod", "index", "skill", "readme")
_RUN = regex(r"[a-z0-9]++")  # what no escape or change of case alters
# Any `*`, `?` or `{` but that of a bullet, of bold text, of a question or of a placeholder.
_GLOB = regex(r"/[^\s/*?{]*+[*?{]|\*/|(?<![*\s])\*(?!\*)|(?<!\*)\*(?![*\s])|\?\S|\{[^\s{,]*+,")


def everywhere(text: str) -> bool:
    return True


@memoized
def naming_what_went(repo: Repo) -> tuple[Reach, ...]:
    """The text may name a removed file or folder, or have a glob for one. Empty if the change removes nothing."""
    gone = [name for name, path in repo.change.names.items() if path not in repo.tree.entries]
    if not gone or repo.change.sweeping:
        return (everywhere,) if gone else ()
    names = {tuple(_RUN.findall(name.lower())) for path in gone for name in _names_for(repo, path)}
    folders = {tuple(_RUN.findall(folder.lower())) for path in gone for folder in path.split("/")[:-1]}

    def names_one(text: str) -> bool:
        has = text.lower().__contains__
        sought = names | folders if _GLOB.search(text) else names
        return any(all(map(has, runs)) for runs in sought)

    return (names_one,)


def _names_for(repo: Repo, path: str) -> Iterator[str]:
    """A file is also named without its extension, as the copy of a template, or by its folder."""
    folder, name = posixpath.split(path)
    stem = re.sub(r"(?<=.)\..*", "", copy_name(name))
    yield stem
    if stem.lower() in _FOR_THEIR_FOLDER:
        yield posixpath.basename(folder)
    while folder not in repo.tree.folders:
        folder, name = posixpath.split(folder)
        yield name
