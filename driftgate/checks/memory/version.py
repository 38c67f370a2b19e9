"""A recorded version against the project's own."""

import re

from driftgate.checks.memory.model import Claim, Result, fresh, stale, unverifiable
from driftgate.core.finding import Related
from driftgate.core.lazy import memoized
from driftgate.formats.version import numbers_of
from driftgate.inputs import Repo
from driftgate.project.packages import SCAFFOLD_DEFAULTS, members
from driftgate.project.versions import Spot, Value, agree, bare, read_spot

_ASSIGNMENT = r"""^(?:readonly +|export +)?(?:VERSION|VER|V|\w+_version)=["']?(\d+\.[\w.-]+)"""
_SCAFFOLDED = ("0.0.0", *SCAFFOLD_DEFAULTS)  # what a new manifest starts with, and many keep for good


@memoized
def project_versions(repo: Repo) -> list[Value]:
    """The likeliest source first."""
    tree = repo.tree
    found, broken = members(repo, tree, "")
    if found:
        return [member.value for member in found]
    if broken:
        raise broken[0]
    for path, inner in tree.files_under("files"):  # where a shell project keeps its scripts
        is_script = "/" not in inner and tree.read(path).startswith(b"#!")
        if is_script and (values := read_spot(tree, Spot(path, pattern=_ASSIGNMENT))):
            return values[:1]
    return []


def same_version(one: str, other: str) -> bool:
    """1.4 stands for any 1.4.x."""
    short, long = sorted((bare(one), bare(other)), key=len)
    return long == short or (short.count(".") == 1 and long.startswith(short + "."))


def check_version(repo: Repo, claim: Claim) -> Result:
    values = project_versions(repo)
    if not values:
        return unverifiable(claim, "no manifest at the root gives a version")
    if any(same_version(claim.value, value.text) or agree(value, value._replace(text=claim.value)) for value in values):
        return fresh(claim)
    if not (claim.sure or _names_project(repo, claim.about)):
        return unverifiable(claim, "it may be the version of something else")
    if broken := members(repo, repo.tree, "")[1]:
        raise broken[0]  # it may hold the recorded version
    source = values[0]
    unkept = source.text in _SCAFFOLDED and numbers_of(claim.value) > numbers_of(source.text)
    same_scheme = len(numbers_of(claim.value)) == len(numbers_of(source.text))
    related = Related(source.path, source.line, source.text)
    return stale(claim, source.text, proven=same_scheme and not unkept, source=related)


def _names_project(repo: Repo, title: str) -> bool:
    name = re.sub(r"[\W_]", "", title.lower())
    return bool(name) and any(member.name == name for member in members(repo, repo.tree, "")[0])
