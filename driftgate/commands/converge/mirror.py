"""A temporary copy of a repository as GitHub has it now, and what its branches hold."""

from collections.abc import Iterable
from contextlib import ExitStack

from driftgate.core.errors import DriftgateError
from driftgate.repo.clones import BRANCHES, BRANCHES_AND_TAGS, empty_clone, fetch
from driftgate.repo.git import Git, GitError, decode_path
from driftgate.repo.tree import Changes, Draft, Tree, commit_tree

_SEAL = "Driftgate-Tree: "


def open_mirror(slug: str, token: str, stack: ExitStack) -> Git:
    git = empty_clone(slug, stack)
    try:
        fetch(git.folder, token, BRANCHES_AND_TAGS, content=True)
    except GitError as error:
        cure = "check the connection, and that the token can read the contents"
        raise DriftgateError(f"{slug} cannot be fetched: {error} ({cure})") from None
    return git


def branch_tips(git: Git) -> dict[str, str]:
    listing = decode_path(git.run("for-each-ref", "--format=%(objectname) %(refname)", BRANCHES))
    rows = (line.partition(" ") for line in listing.split("\n") if line)
    return {ref.removeprefix(BRANCHES): commit for commit, _, ref in rows}


def sealed(title: str, tree: str) -> str:
    """A commit message that names its own tree, so that an amended commit no longer passes for driftgate's."""
    return f"{title}\n\n{_SEAL}{tree}\n"


def has_foreign_commits(git: Git, tip: str, settled: Iterable[str]) -> bool:
    """Whether anyone else made a commit that `tip` has and the `settled` commits lack."""
    known = [f"^{commit}" for commit in settled if git.commit_of(commit)]
    log = decode_path(git.run("log", "-z", "--format=%T%n%B", tip, *known, "--"))
    commits = (record.split("\n") for record in log.split("\0") if record)
    return any(_SEAL + tree not in message for tree, *message in commits)


def changed_files(git: Git, base: str, tip: str) -> list[str]:
    """What a pull request from `tip` shows."""
    return decode_path(git.run("diff", "--name-only", "--no-renames", "-z", f"{base}...{tip}", "--")).split("\0")[:-1]


def holds(git: Git, tip: str, base: str, tree: Tree, changes: Changes) -> bool:
    """Whether merging `tip` makes exactly these changes to the base, which may have moved on in other files."""
    parting = git.ask("merge-base", base, tip)
    if parting is None or set(changed_files(git, base, tip)) != set(changes):
        return False
    before, after, wanted = (
        commit_tree(git, parting).entries,
        commit_tree(git, tip).entries,
        Draft(tree, changes).entries,
    )
    return all((before.get(path), after.get(path)) == (tree.entries.get(path), wanted.get(path)) for path in changes)
