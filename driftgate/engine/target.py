"""What a hook is asked to judge: the staged changes, a range of commits, or files as they stand."""

import os
from collections.abc import Set
from typing import NamedTuple

from driftgate.core.errors import DriftgateError
from driftgate.engine.compare import Before, Merge
from driftgate.engine.policy import Policy
from driftgate.inputs import Change
from driftgate.repo.branches import incoming, merge_heads
from driftgate.repo.git import Git
from driftgate.repo.history import History, moved_files
from driftgate.repo.tree import Tree, commit_tree, differing_paths, read_staged


class Target(NamedTuple):
    git: Git
    tree: Tree
    base: Tree
    paths: Set[str]  # those that differ between the two trees, or the files to judge whole
    new_commit: str | None = None  # None for the index or the working tree
    whole: bool = False

    @property
    def change(self) -> Change:
        return Change(self.base, self.paths, only_new=not self.whole)

    @property
    def history(self) -> History | None:
        commit = self.new_commit or self.base.commit
        return History(self.git, commit) if commit else None

    def before(self, policy: Policy) -> Before:
        return self._earlier(policy, self.base.commit, self.base)

    def merges(self, policy: Policy) -> list[Merge]:
        """The other sides of a merge, rebase step or cherry-pick that is being committed."""
        if self.new_commit or not self.base.commit:
            return []
        merges = []
        for commit, shared in incoming(self.git, self.base.commit):
            fork_point = self._earlier(policy, shared) if shared else None
            theirs = self._earlier(policy, commit, base=fork_point.repo.tree if fork_point else None)
            merges.append(Merge(theirs, fork_point))
        return merges

    def _earlier(
        self, policy: Policy, commit: str | None, tree: Tree | None = None, base: Tree | None = None
    ) -> Before:
        tree = tree or commit_tree(self.git, commit)
        renamed = moved_files(self.git, tree, self.tree)
        return Before(policy.earlier(tree, History(self.git, commit) if commit else None, base), renamed)


def open_target(git: Git, passed: Set[str]) -> Target:
    old_ref, new_ref = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if old_ref and new_ref:
        old, new = git.require_commit(old_ref), git.require_commit(new_ref)
        fork_point = git.ask("merge-base", old, new) or old
        return _between(git, commit_tree(git, fork_point), commit_tree(git, new))
    head, index, changed, conflicts = read_staged(git)
    target = Target(git, index, head, changed)
    if conflicts and not passed:
        raise DriftgateError(f"{min(conflicts)}: resolve its conflict and stage it first")
    # While a merge is committed, pre-commit also passes files that had conflicts and were resolved to our side.
    if not conflicts and (passed <= target.paths or merge_heads(git)):
        return target
    from driftgate.repo.disk import WorkingTree

    return target._replace(tree=WorkingTree(git), paths=passed, whole=True)


def _between(git: Git, base: Tree, tree: Tree) -> Target:
    return Target(git, tree, base, differing_paths(base.entries, tree.entries), tree.commit)
