"""The branches that a clone can show, and the commits that an unfinished merge, rebase or cherry-pick brings in."""

import os
import re
from typing import NamedTuple

from driftgate.repo.git import Git, decode_path, rows_of

_LOCAL, _ORIGIN = "refs/heads/", "refs/remotes/origin/"


class Branches(NamedTuple):
    tips: dict[str, str]  # commit by name; origin's outranks the local one, which may be old or unpushed
    whole: bool  # a branch that is not among them does not exist


def read_branches(git: Git) -> Branches:
    listing = decode_path(git.run("for-each-ref", "--format=%(refname) %(objectname)", _LOCAL, _ORIGIN))
    refs = dict(line.split(" ") for line in listing.split("\n") if line)
    local, origin = (
        {ref.removeprefix(prefix): commit for ref, commit in refs.items() if ref.startswith(prefix)}
        for prefix in (_LOCAL, _ORIGIN)
    )
    return Branches(local | origin, not git.shallow and _has_every_branch(git, tracks_origin=bool(origin)))


def _has_every_branch(git: Git, *, tracks_origin: bool) -> bool:
    refspecs = [spec.lstrip("+") for spec in (git.ask("config", "--get-all", "remote.origin.fetch") or "").split()]
    if any(spec.startswith("^") for spec in refspecs):
        return False
    if refspecs:
        return "refs/*:refs/*" in refspecs or (tracks_origin and f"{_LOCAL}*:{_ORIGIN}*" in refspecs)
    if git.ask("config", "--bool", "core.bare") != "false":
        # The Action's store tracks every branch. A plain bare clone or a snapshot does not say what it left out.
        return tracks_origin and git.ask("config", "remote.origin.url") is not None
    return not git.ask("remote")  # a repository that is nobody's clone


class Side(NamedTuple):
    commit: str
    base: str | None  # what git compares it with: the fork point, or a replayed commit's parent
    replaced: bool = False  # it is not merged, but overwritten by a push


def merge_heads(git: Git) -> list[str]:
    return _merge_heads(git.git_folder)


def incoming(git: Git, head: str) -> list[Side]:
    """What git's state files name. They outlast work that was given up, so the index may hold none of it."""
    folder = git.git_folder
    merged = filter(None, map(git.commit_of, dict.fromkeys([*_merge_heads(folder), *_squashed(folder)])))
    sides = [Side(commit, git.ask("merge-base", head, commit)) for commit in merged]
    replayed = git.commit_of("REBASE_HEAD" if _stopped_in_rebase(folder) else "CHERRY_PICK_HEAD")
    return [*sides, Side(replayed, git.commit_of(replayed + "^"))] if replayed else sides


def resolved_conflicts(git: Git) -> set[str]:
    rows = rows_of(git.run("ls-files", "-z", "--resolve-undo"))
    return {row.partition("\t")[2] for row in rows}


def fetched(git: Git) -> list[str]:
    """What the last fetch brought. From a URL, or into a clone of one branch, it leaves no remote-tracking ref."""
    return re.findall(r"(?m)^([0-9a-f]{40,64})\t.*' of (?!\.$)", _read(git.git_folder, "FETCH_HEAD"))


def _merge_heads(folder: str) -> list[str]:
    # Before a clean merge is committed there is no such file yet, and git names the sides in variables.
    announced = [name.removeprefix("GITHEAD_") for name in sorted(os.environ) if name.startswith("GITHEAD_")]
    return _read(folder, "MERGE_HEAD").split() or announced


def _squashed(folder: str) -> list[str]:
    """`merge --squash` names the other side only in the message that it prepares, newest commit first."""
    match = re.search(r"^commit ([0-9a-f]{40,64})\b", _read(folder, "SQUASH_MSG"), re.MULTILINE)
    return [match[1]] if match else []


def _stopped_in_rebase(folder: str) -> bool:
    """REBASE_HEAD alone does not say so: it stays after its commit has been made, as at an `edit` step."""
    present = set(os.listdir(folder))
    return "rebase-apply" in present or {"rebase-merge", "MERGE_MSG"} <= present


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="ascii", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
