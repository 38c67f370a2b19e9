"""`python -m` of the repository's own modules."""

import posixpath
import re
import sys

from driftgate.checks.refs.commands.lookup import start_folders
from driftgate.checks.refs.commands.uses import Miss, Proof, Use
from driftgate.core.errors import Unreadable
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

_USUAL_TOOLS = ("pip", "pipx", "pytest", "build", "twine", "coverage", "mypy", "ruff", "black", "uv", "virtualenv")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt")
_ENDINGS = (".py", ".pyx", ".pyi")


def look_up_module(tree: Tree, use: Use) -> Miss | None:
    word = use.call.word
    if word is None or not all(part.isidentifier() for part in word.text.split(".")):
        return None
    top, path = word.text.partition(".")[0], word.text.replace(".", "/")
    folders = start_folders(tree, use)
    if not folders or top in sys.stdlib_module_names or top in _USUAL_TOOLS or _is_anywhere(tree, path):
        return None
    projects = [posixpath.dirname(file) for name in _PROJECT_FILES[:2] for file in tree.named(name)]
    roots = dict.fromkeys(posixpath.join(folder, layout) for folder in (*folders, *projects) for layout in ("", "src"))
    stems = [posixpath.join(root, path) for root in roots]
    if any(tree.is_folder(stem) for stem in stems) or _is_required(tree, top):
        return None
    places = tuple(stem + ending for stem in stems for ending in (".py", "/__main__.py"))
    for root in roots:
        if package := _own_package(tree, root, word.text):
            return Miss(use, word, "module", places, f"{package} has no such module", True)
    return Miss(use, word, "module", places, "", False)


def module_proofs(repo: Repo, misses: list[Miss]) -> dict[Miss, Proof]:
    gone = {miss: _former_file(repo, miss) for miss in misses}
    removed_paths = repo.removal_history.removed_paths(set(filter(None, gone.values())))
    return {
        miss: Proof(
            f"{path}: {removed.evidence}", removed.removal.commit, _new_name(miss.word.text, path, removed.now_at)
        )
        for miss, path in gone.items()
        if (removed := removed_paths.get(path))
    }


def _former_file(repo: Repo, miss: Miss) -> str:
    """History is asked only about what the change in hand does not explain."""
    in_change = next(filter(repo.removal_history.in_change.at, miss.places), "")
    return in_change or next(filter(repo.removal_history.ever.at, miss.places), "")


def _new_name(name: str, old: str, new: str | None) -> str | None:
    root = old[: old.rindex(name.replace(".", "/"))]
    if new is None or not new.startswith(root) or not new.endswith(".py"):
        return None
    parts = new.removeprefix(root).removesuffix(".py").removesuffix("/__main__").removeprefix("src/").split("/")
    return ".".join(parts) if all(part.isidentifier() for part in parts) else None


def _is_anywhere(tree: Tree, path: str) -> bool:
    """Any folder may be on the module path."""
    files = [*(path + ending for ending in _ENDINGS), f"{path}/__main__.py"]
    return any(f"/{real}".endswith(f"/{file}") for file in files for real in tree.named(posixpath.basename(file)))


def _own_package(tree: Tree, root: str, name: str) -> str | None:
    """The innermost folder on the way that holds Python files. A bare namespace is shared with other projects."""
    folder = name.replace(".", "/")
    while folder := posixpath.dirname(folder):
        package = posixpath.join(root, folder)
        if any(file.endswith(".py") and "/" not in file for _, file in tree.files_under(package)):
            return package
    return None


def _is_required(tree: Tree, top: str) -> bool:
    """Whether the name is that of a dependency, which a folder of the same name does not make the project's own."""
    name = re.escape(top).replace("_", "[_-]")
    requirement = re.compile(rf"""(?:^[ \t]*+["']?|[\[,] ?["']){name}(?:[<>=~!]=|[<>])""", re.M | re.I)
    try:
        return any(requirement.search(tree.document(file).text) for file in _PROJECT_FILES if tree.is_file(file))
    except Unreadable:
        return True
