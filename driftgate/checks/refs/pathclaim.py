"""The claim that a path exists, and what the tree and its history say about one that does not."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from driftgate.checks.refs.excuses import Excuse, excuses_at, is_run_or_copied, surrounding_text
from driftgate.checks.refs.pathnames import (
    before_wildcard,
    finder_of,
    has_file_name,
    is_glob,
    joined,
    matching,
    path_in,
    tail_of,
    with_folders_between,
)
from driftgate.checks.refs.scan import Fault, Reference
from driftgate.checks.refs.unresolved import UnresolvedPath
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.repo.authored import is_vendored
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import differ_in_accents, is_within

_SKILL_FOLDERS = ("references", "reference", "scripts", "assets", "templates", "examples", "resources", "rules")


class Found(NamedTuple):
    """Evidence that names the path which was meant."""

    evidence: str
    path: str
    certain: bool = False
    state: str = ""  # completes "<path> ...", where it is more than that it does not exist


class Nearest(NamedTuple):
    """The reading of a path that gets furthest."""

    base: str
    folder: str  # the part that exists
    missing: str


class PathClaim(Reference):
    namesakes: tuple["PathClaim", ...] = ()  # the same file's claims about the same path

    def __init__(self, repo: Repo, ref: UnresolvedPath) -> None:
        super().__init__(repo, ref.mention.site)
        self.ref, self.path, self.form = ref, ref.path, ref.mention.form
        self.finder = finder_of(repo)
        self.is_glob = is_glob(ref.path)

    @cached_property
    def readings(self) -> list[str]:
        """The paths that it names as written."""
        return [self.repo.tree.follow(path) or path for path in self.ref.candidates]

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        if self.is_glob:
            return self._former_matches(gone)
        exact = [path for path in self.readings if path in gone.paths]
        if exact or self.ref.found_elsewhere or self.form in ("link", "entry") or self.path.startswith("/"):
            return exact[:1]
        name = tail_of(self.path)
        if "/" not in name and not self.ref.bare and not has_file_name(name):
            return ()  # `./data` is one place, and not any folder of that name
        folder = self.site.source.folders[0] if self.ref.bare else ""  # a package's file speaks of its own
        ends = [path for path in gone.ending_in(name) if is_within(path, folder) and not is_vendored(path)]
        is_top_gone = name.partition("/")[0] not in self.repo.tree.folders
        return ends or (with_folders_between(gone, name) if is_top_gone else ())

    def _former_matches(self, gone: PathIndex) -> list[str]:
        start = before_wildcard(self.path)
        for base in self.ref.bases if start.strip("./") else ():  # `report-*.md` is a kind of file, not a place
            if (folder := joined(base, start)) in gone.paths:
                matches = matching(self.path, [path for path in gone.paths if path.startswith(folder + "/")])
                return matches if self.finder.has(folder) else [folder]
        return []

    @property
    def outlived_as_written(self) -> Ending | None:
        ending = self.outlived
        return ending if ending and (self.is_glob or ending.path in self.readings) else None

    @cached_property
    def excuses(self) -> frozenset[Excuse]:
        """What is run or copied must be there already, whatever else its sentence makes."""
        excuses = excuses_at(self.site)
        return excuses - {"past", "made"} if excuses and is_run_or_copied(self.site) else excuses

    @cached_property
    def nearest(self) -> Nearest:
        """A span may also start from a folder that its heading, row or sentence names."""
        words = re.findall(r"(?<![\w./@-])[\w./@-]+/[\w./@-]*", surrounding_text(self.site) * (self.form == "span"))
        named = (joined(self.ref.bases[0], word) for word in filter(None, map(path_in, words)))
        readings = []
        for base in (*self.ref.bases, *filter(self.repo.tree.is_folder, named)):
            path = joined(base, before_wildcard(self.path))
            folder = self.finder.deepest_folder(path)
            readings.append(Nearest(base, folder, path.removeprefix(folder).strip("/")))
        return min(readings, key=lambda reading: reading.missing.count("/"))

    @property
    def lacking(self) -> str:
        return f"{self.nearest.folder or 'the root folder'} has no {self.nearest.missing}"

    @cached_property
    def in_other_case(self) -> Found | None:
        real = next(filter(None, map(self.finder.in_other_case, self.ref.candidates)), None)
        if real and any(differ_in_accents(real, candidate) for candidate in self.ref.candidates):
            return Found(f"it is {real!a}", real, True, "encodes its accents differently, which fails on Linux")
        return Found(f"it is {real}", real, True, "has the wrong letter case") if real else None

    def fault(self, evidence: object) -> Fault:
        state = "matches nothing" if self.is_glob else "does not exist"
        if isinstance(evidence, Ending):
            state = "matches nothing any more" if self.is_glob else "no longer exists"
            is_as_written = evidence.path in self.readings and self.path == self.ref.mention.path
            text = evidence.evidence if is_as_written else f"{evidence.path}: {evidence.evidence}"
            evidence = Found(text, evidence.new_name, True) if evidence.new_name and not self.is_glob else text
        if not isinstance(evidence, Found):
            return Fault(f"{self.ref.mention.path} {state}", str(evidence), "correct it, or remove the reference")
        new = self.respelled(evidence.path)
        rest = self.ref.mention.path.removeprefix(self.path.rstrip("/"))  # such as `/<name>/`
        doubt = "" if evidence.certain else " if that is meant, or remove the reference"
        remedy = f"change it to {new or evidence.path + rest}{doubt}"
        message = f"{self.ref.mention.path} {evidence.state or state}"
        return Fault(message, evidence.evidence, remedy, new if evidence.certain else None)

    def respelled(self, target: str) -> str | None:
        """Another path, written in the manner of this one. None where one edit cannot say it."""
        written, name = self.written, posixpath.basename(target)
        slash = "/" * written.endswith("/")
        if self.path != self.ref.mention.path or " " in target:
            return None
        if f"/{name}" in self.site.nearby.replace(written, ""):
            return None  # the line may name the new path already, as the other half of a pair
        for base, old in zip(self.ref.bases, self.ref.candidates, strict=True):
            if posixpath.dirname(old) == posixpath.dirname(target):
                return written.rstrip("/").removesuffix(posixpath.basename(old)) + name + slash
            if self.form != "entry" and target.startswith(base + "/" * bool(base)):
                start = next((start for start in ("./", "/") if written.startswith(start)), "")
                return start + target[len(base) :].lstrip("/") + slash
        return None


def speaks_of_any_project(claim: PathClaim) -> bool:
    """A skill or a template may. A skill's path into its own folder, or among live ones, does not."""
    source, tree = claim.site.source, claim.repo.tree
    if not (source.for_any_project and source.is_skill):
        return source.for_any_project
    first = claim.path.removeprefix("./").partition("/")[0]
    own_folder = posixpath.dirname(source.path)
    if first in _SKILL_FOLDERS and (tree.is_folder(posixpath.join(own_folder, first)) or claim.form == "link"):
        return False
    folder, (found, lost) = posixpath.dirname(claim.path), claim.ref.whole_file
    if (
        source.path.startswith(".")
        and lost <= max(1, found // 3)
        and first[:1].isalpha()
        and folder in tree.folders - {""}
    ):
        return False
    # A scaffolding skill names the same dot folders, and draws the same trees, as the repository that holds it.
    return not claim.outlived_as_written or claim.form == "entry" or first.startswith(".")


def hidden_folder(claim: PathClaim) -> str | None:
    folder = next(filter(None, map(claim.repo.tree.unlisted_above, claim.readings)), None)
    return folder and f"the folder {folder} cannot be read"
