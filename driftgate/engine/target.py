"""What a hook is asked to judge: the staged changes, a push, a range of commits, or files as they stand."""

import os
from collections.abc import Set
from typing import TYPE_CHECKING, NamedTuple

from driftgate.core.errors import DriftgateError
from driftgate.engine.policy import Policy
from driftgate.inputs import Change
from driftgate.repo.branches import incoming, merge_heads, resolved_conflicts
from driftgate.repo.git import Git
from driftgate.repo.history import History, changed_between, moved_files
from driftgate.repo.tree import Tree, commit_tree, differing_paths, read_staged

if TYPE_CHECKING:
    from driftgate.engine.compare import Before, Merge
    from driftgate.repo.pushes import Push


class Target(NamedTuple):
    git: Git
    tree: Tree
    base: Tree
    paths: Set[str]  # those that differ between the two trees, or the files to judge whole
    new_commit: str | None = None  # None for the index or the working tree
    whole: bool = False
    push: "Push | None" = None
    with_history: bool = True  # the earlier trees' claims are held against their past too

    @property
    def change(self) -> Change:
        return Change(self.base, self.paths, only_new=not self.whole, reads_history=self.whole)

    @property
    def history(self) -> History | None:
        commit = self.new_commit or self.base.commit
        return History(self.git, commit) if commit else None

    def offered(self) -> set[str]:
        """The files that pre-commit passes, over all its calls, unless the user's config leaves some out."""
        if self.new_commit is None:
            tracked = {path for path, entry in self.tree.entries.items() if entry.regular and entry.object_id}
            return tracked if self.whole else tracked.intersection(self.paths)
        paths = self.paths
        if self.push and self.push.old:
            paths = changed_between(self.git, _fork_point(self.git, self.push.old, self.push.new), self.push.new)
        elif self.push:
            paths = read_staged(self.git).tree.entries.keys()
        # It looks for them in the working tree, whichever commit is being judged.
        on_disk = ((path, os.path.join(self.git.folder, path)) for path in paths)
        return {path for path, location in on_disk if os.path.isfile(location) and not os.path.islink(location)}

    def before(self, policy: Policy) -> "Before":
        return self._earlier(policy, self.base.commit, self.base)

    def merges(self, policy: Policy) -> "list[Merge]":
        """The other sides of a push, or of a merge, rebase step or cherry-pick that is being committed."""
        if self.push:
            sides = self.push.sides(self.git)
        else:
            sides = incoming(self.git, self.base.commit) if self.base.commit and not self.new_commit else []
        from driftgate.engine.compare import Merge

        merges = []
        for commit, shared, replaced in sides:
            fork_point = self._earlier(policy, shared) if shared else None
            theirs = self._earlier(policy, commit, base=fork_point.repo.tree if fork_point else None)
            if held := theirs if self.push else self._as_far_as_staged(theirs):
                merges.append(Merge(held, fork_point, replaced))
        return merges

    def _as_far_as_staged(self, theirs: "Before") -> "Before | None":
        """None if the index holds nothing of what that side brought."""
        from driftgate.repo.edits import Edits, taken_over

        brought = Edits(theirs.repo.change.base or commit_tree(self.git, None), theirs.repo.tree, {})
        staged = Edits(self.base, self.tree, moved_files(self.git, self.base, self.tree))
        taken, rewritten = taken_over(brought, staged, theirs.renames, resolved_conflicts(self.git))
        return theirs._replace(set_aside=rewritten) if taken else None

    def _earlier(
        self, policy: Policy, commit: str | None, tree: Tree | None = None, base: Tree | None = None
    ) -> "Before":
        from driftgate.engine.compare import Before

        tree = tree or commit_tree(self.git, commit)
        repo = policy.earlier(tree, History(self.git, commit) if commit else None, base)
        repo.change = repo.change._replace(reads_history=self.with_history)
        return Before(repo, moved_files(self.git, tree, self.tree))


def open_target(git: Git, passed: Set[str]) -> Target:
    old_ref, new_ref = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        return _pushed(git, old_ref, new_ref)
    if old_ref and new_ref:
        old, new = git.require_commit(old_ref), git.require_commit(new_ref)
        return _between(git, commit_tree(git, _fork_point(git, old, new)), commit_tree(git, new))
    head, index, changed, conflicts = read_staged(git)
    target = Target(git, index, head, changed)
    if conflicts and not passed:
        raise DriftgateError(f"{min(conflicts)}: resolve its conflict and stage it first")
    # While a merge is committed, pre-commit also passes files that had conflicts and were resolved to our side.
    if not conflicts and (passed <= target.paths or merge_heads(git)):
        return target
    from driftgate.repo.disk import WorkingTree

    return target._replace(tree=WorkingTree(git), paths=passed, whole=True)


def _pushed(git: Git, old_ref: str | None, new_ref: str | None) -> Target:
    from driftgate.repo.pushes import read_push

    # Where a push brings a whole history, pre-commit names no range, and only the ref that is pushed.
    new = git.require_commit(new_ref or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD"))
    remote, remote_ref = (os.environ.get(f"PRE_COMMIT_REMOTE_{name}", "") for name in ("NAME", "BRANCH"))
    push = read_push(git, new, git.commit_of(old_ref) if old_ref else None, remote, remote_ref)
    return _between(git, commit_tree(git, push.base), commit_tree(git, new))._replace(push=push)


def _fork_point(git: Git, old: str, new: str) -> str:
    return git.ask("merge-base", old, new) or old


def _between(git: Git, base: Tree, tree: Tree) -> Target:
    return Target(git, tree, base, differing_paths(base.entries, tree.entries), tree.commit)
