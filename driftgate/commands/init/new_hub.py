"""A hub that asks of every member what one good repository already does."""

import os
from fnmatch import fnmatchcase

from driftgate.commands.init.yaml_text import inline
from driftgate.core.errors import DriftgateError
from driftgate.fix.writer import write_changes
from driftgate.hub.files import FILES
from driftgate.hub.manifests import MANIFEST_SUFFIXES
from driftgate.repo.disk import FolderTree
from driftgate.repo.git import Git, Location, repository_name
from driftgate.repo.tree import File, Tree
from driftgate.reports.output import make_folder

# Files that say nothing about one project, so that every member can hold the same copy.
_VERBATIM = (
    *(".editorconfig", ".gitattributes", ".markdownlint*", ".yamllint*", ".prettierrc*", ".shellcheckrc"),
    *("ruff.toml", ".ruff.toml", ".golangci.y*ml", "rustfmt.toml", ".rustfmt.toml", ".clang-format"),
    *("CODE_OF_CONDUCT.md", ".github/CODE_OF_CONDUCT.md"),
)
_PRESENT = (
    *("README*", "LICEN[CS]E*", "CONTRIBUTING.md", "SECURITY.md", "CHANGELOG.md", "AGENTS.md", "CLAUDE.md"),
    *(".gitignore", ".github/CODEOWNERS", ".github/CONTRIBUTING.md", ".github/SECURITY.md", ".github/dependabot.y*ml"),
)
_README = """\
# Standards

This is a driftgate hub: what its member repositories have in common.

| Path | Holds |
|---|---|
| `spec/files.yml` | The files that each member carries |
| `templates/` | The copies that members must match |
| `registry/repos.yml` | The members |

To add a member, list it in the registry, commit, and run `driftgate init --hub URL` in the member.
"""


def is_started(folder: str) -> bool:
    """Whether the folder is a hub already. One that holds anything else is refused."""
    if any(os.path.isfile(os.path.join(folder, FILES + suffix)) for suffix in MANIFEST_SUFFIXES):
        return True
    if os.path.lexists(folder) and (not os.path.isdir(folder) or set(os.listdir(folder)) - {".git"}):
        raise DriftgateError(f"`--new-hub`: {folder} is not an empty folder")
    return False


def start_hub(folder: str, location: Location, tree: Tree, name: str | None) -> None:
    """It is committed, because a hub is read at its `HEAD`."""
    name = name or repository_name(location).rpartition("/")[2]
    files = {**_shared_files(tree), "registry/repos.yml": _registry(location, name), "README.md": _README.encode()}
    make_folder(folder)
    write_changes(folder, FolderTree(folder), {path: File(content) for path, content in files.items()})
    git = Git(folder)
    git.run("init", "--quiet")
    git.run("add", "--force", "--", *files)
    author = () if git.ask("var", "GIT_AUTHOR_IDENT") else ("-c", "user.name=driftgate", "-c", "user.email=")
    git.run(*author, "commit", "--quiet", "--message", f"Start the hub from {name}")


def _shared_files(tree: Tree) -> dict[str, bytes]:
    files, entries = {}, []
    for path in _matching(tree, _VERBATIM):
        # Without its dot, a template does not configure the hub's own tools.
        template = f"templates/{path.removeprefix('.')}"
        files[template] = tree.read(path)
        entries.append({"path": path, "fidelity": "verbatim", "reference": template})
    entries += [{"path": path} for path in _matching(tree, _PRESENT)]
    lines = [
        "# What every member carries. A file must exist, and a `verbatim` one must equal its `reference` here.",
        "baseline:" if entries else "baseline: []",
        *(f"  - {inline(entry)}" for entry in entries),
    ]
    return {**files, "spec/files.yml": "\n".join([*lines, ""]).encode()}


def _matching(tree: Tree, patterns: tuple[str, ...]) -> list[str]:
    near = [path for path in tree.files if "/" not in path.removeprefix(".github/") and tree.is_file(path)]
    return [path for path in near if any(fnmatchcase(path, pattern) for pattern in patterns)]


def _registry(location: Location, name: str) -> bytes:
    entry = {"name": name, "groundTruthBranch": _main_branch(location.git)}
    return f"# The members.\nrepos:\n  - {inline(entry)}\n".encode()


def _main_branch(git: Git | None) -> str:
    if git is None:
        return "main"
    if remote := git.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    usual = next((name for name in ("main", "master") if git.commit_of(f"refs/heads/{name}")), None)
    return usual or git.ask("symbolic-ref", "--quiet", "--short", "HEAD") or "main"
