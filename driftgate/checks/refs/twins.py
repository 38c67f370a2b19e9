"""The path that was probably meant, where one that never existed is close to one that does."""

import posixpath
import re

from driftgate.checks.refs.pathclaim import Found, PathClaim
from driftgate.checks.refs.pathnames import before_wildcard, has_file_name, joined, matching, with_folders_between
from driftgate.checks.refs.unresolved import is_definite


def twin_of(claim: PathClaim) -> Found | str | None:
    if claim.is_glob:
        return _of_glob(claim)
    if claim.path != claim.ref.mention.path or not (is_definite(claim.ref.mention) or claim.form == "span"):
        return None
    twins = _respelled(claim) or _further_down(claim)
    if len(twins) == 1:
        return Found(f"there is {twins[0]}", twins[0])
    namesakes = claim.repo.tree.named(posixpath.basename(claim.path))
    if len(namesakes) == 1 and claim.nearest.folder != claim.nearest.base and has_file_name(claim.path):
        return Found(f"the only file of that name is {namesakes[0]}", namesakes[0])
    return None


def _respelled(claim: PathClaim) -> list[str]:
    """The first missing part has a sibling that differs in its extension, separators or plural."""
    _, folder, missing = claim.nearest
    name, slash, rest = missing.partition("/")
    if claim.ref.bare and not claim.path.endswith("/"):
        others = {name.replace("_", "-"), name.replace("-", "_"), re.sub(r"\.ya?ml$", _other_yaml, name)}
        return [twin for other in others for twin in claim.repo.tree.named(other)]
    siblings = claim.finder.index.children_like(claim.repo.tree.resolve(folder) or "", _plain, _plain(name))
    twins = [joined(folder, sibling + slash + rest) for sibling in siblings]
    is_folder = not has_file_name(claim.path)
    return [twin for twin in twins if claim.finder.has(twin) and claim.repo.tree.is_folder(twin) == is_folder]


def _other_yaml(ending: re.Match[str]) -> str:
    return ".yml" if ending[0] == ".yaml" else ".yaml"


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.rpartition(".")[0] or name).lower().rstrip("s")


def _further_down(claim: PathClaim) -> list[str]:
    base, folder, missing = claim.nearest
    return with_folders_between(claim.finder.index, joined(folder, missing)) if folder != base else []


def _of_glob(claim: PathClaim) -> str | None:
    start, paths = before_wildcard(claim.path), claim.finder.index.paths
    if claim.nearest.missing or not start.strip("./") or not re.search(r"\w\*|\*\w", claim.path):
        return None
    if deeper := matching(f"{claim.nearest.folder}/**/{claim.path.removeprefix(start)}", paths):
        return f"the files that fit are deeper down, such as {deeper[0]}"
    stem, _, extension = claim.path.rpartition(".")
    others = matching(stem + ".*", paths) if re.search(r"\*\w", stem) else []
    return f"the files that fit do not end in .{extension}, such as {others[0]}" if others else None
