"""Names that the project's own code holds as text. Such a file is often one that the program makes or looks for."""

from collections.abc import Collection

from driftgate.checks.refs.shapes import is_source_file
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.inputs import Repo

MAX_BYTES_SEARCHED = 50_000_000
_FEW = 50  # names; looking for each of them is quicker than listing a file's literals
_LITERAL_END = regex(rb"""["'/]([^"'/\n]++)(?=/?["'])""")


def named_in_code(repo: Repo, names: Collection[str]) -> dict[str, str]:
    """For each name that ends a string literal, the first file in which it does."""
    wanted = {name.encode(errors="replace"): name for name in names}
    found: dict[str, str] = {}
    budget = MAX_BYTES_SEARCHED
    for path in filter(is_source_file, repo.tree.files):
        if len(found) == len(wanted) or budget < 0:
            break
        try:
            data = repo.tree.read(path) if repo.owns(path) else b""
        except Unreadable:
            continue
        budget -= len(data)
        if len(wanted) > _FEW or any(raw in data for raw in wanted):
            for raw in wanted.keys() & _LITERAL_END.findall(data):
                found.setdefault(wanted[raw], path)
    return found
