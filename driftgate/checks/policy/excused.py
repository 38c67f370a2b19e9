"""Files that a change takes out of the checks' sight by calling them generated, vendored or binary."""

from collections.abc import Iterator

from driftgate.core.errors import Unreadable
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.repo.attributes import Attributes
from driftgate.repo.authored import binary_path, foreign_path, marked_generated
from driftgate.repo.tree import Tree, blob_id

_ATTRIBUTES = ".gitattributes"
_LFS_POINTER = "version https://git-lfs"


def excused_files(base: Tree, repo: Repo) -> Iterator[tuple[str, str, str]]:
    """The file at fault, the subject, and what the change does."""
    tree, before, after = repo.tree, Attributes(base), repo.attributes
    changed = [path for path in sorted({*base.entries, *tree.entries}) if _differs(base, tree, path)]
    if sources := [path for path in changed if path.rpartition("/")[2] == _ATTRIBUTES]:
        hidden = [path for path in sorted(tree.entries) if _skipped(path, after) and not _skipped(path, before)]
        if hidden := [path for path in hidden if not repo.excluded(path) and _is_text(tree, path)]:
            yield sources[0], "attributes", f"marks {listing(hidden)} as generated, vendored or binary"
    for path in changed:
        if repo.owns(path) and _has_notice(tree, path, after) and _has_notice(base, path, before) is False:
            yield path, "generated", f"adds a notice that {path} is generated, so the checks skip it"


def _differs(base: Tree, tree: Tree, path: str) -> bool:
    if path not in base.entries or path not in tree.entries:
        return True
    old = base.entries[path]
    if tree.commit or not old.regular:
        return tree.entries[path] != old
    try:  # a working tree's entry tells what is staged, not what is on disk
        return blob_id(tree.stored(path), old.object_id) != old.object_id
    except Unreadable:
        return True


def _skipped(path: str, attributes: Attributes) -> bool:
    return foreign_path(path, attributes) or binary_path(path, attributes)


def _is_text(tree: Tree, path: str) -> bool:
    try:
        return not tree.document(path).text.startswith(_LFS_POINTER)
    except Unreadable:
        return False


def _has_notice(tree: Tree, path: str, attributes: Attributes) -> bool | None:
    """None where there is no such text file."""
    try:
        return marked_generated(tree.document(path), attributes) if tree.is_file(path) else None
    except Unreadable:
        return None
