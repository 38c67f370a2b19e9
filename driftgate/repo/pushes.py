"""Which commits of a push are its own, and what they were built on."""

from collections.abc import Iterable
from typing import NamedTuple

from driftgate.core.config import CONFIG_PATHS
from driftgate.repo.branches import Side, fetched
from driftgate.repo.git import Git, decode_path
from driftgate.repo.hook_config import HOOK_CONFIGS

_NAMING_DRIFTGATE = (*HOOK_CONFIGS, *CONFIG_PATHS)


class Push(NamedTuple):
    new: str
    old: str | None  # where the hook manager's range starts: the remote's copy of the branch, or a commit that it has
    tracking_ref: str  # which names that copy where prek does not, as in a forced push
    base: str  # the commit that it is compared with; `new` where it has no commits of its own
    merged: list[str]  # the others that its own commits were built on

    def sides(self, git: Git) -> list[Side]:
        sides, taken = [], [self.base]
        for commit in self.merged:
            sides.append(Side(commit, git.ask("merge-base", commit, *taken)))
            taken.append(commit)
        for copy in self.old, git.commit_of(self.tracking_ref):
            if copy and (shared := git.ask("merge-base", copy, *taken)) != copy:
                return [*sides, Side(copy, shared or self.base, replaced=True)]
        return sides


def read_push(git: Git, new: str, old: str | None, remote: str, remote_ref: str) -> Push:
    """A commit that any remote has was judged on its way there, or is someone else's."""
    published = "".join(f"^{commit}\n" for commit in (*fetched(git), old) if commit).encode()
    listing = git.run(
        "rev-list", "--parents", "--ignore-missing", new, "--stdin", "--not", "--remotes", stdin=published
    )
    own = {commit: parents for commit, *parents in map(str.split, decode_path(listing).splitlines())}
    if not all(own.values()):  # it brings a history from its very start
        own = {commit: own[commit] for commit in _since_adoption(git, new) if commit in own}
    built_on = _newest(git, (parent for parents in own.values() for parent in parents if parent not in own)) or [new]
    base = old if old and old in built_on else built_on[0]
    tracking_ref = f"refs/remotes/{remote}/{remote_ref.removeprefix('refs/heads/')}"
    return Push(new, old, tracking_ref, base, [commit for commit in built_on if commit != base])


def _since_adoption(git: Git, new: str) -> list[str]:
    """The commits that descend from the first one whose settings name driftgate."""
    search = "log", "--format=%H", "--topo-order", "--root", "--no-patch", "--no-textconv", "-Sdriftgate"
    naming = (git.ask(*search, new, "--", *_NAMING_DRIFTGATE) or "").split()
    return decode_path(git.run("rev-list", "--ancestry-path", f"{naming[-1]}..{new}", "--")).split() if naming else []


def _newest(git: Git, commits: Iterable[str]) -> list[str]:
    """Without those that another of them descends from."""
    unique = sorted(set(commits))
    return sorted(decode_path(git.run("merge-base", "--independent", *unique)).split()) if unique[1:] else unique
