"""A LiveSpec project's specs: their fields, relations, sections and requirements."""

import posixpath
import re
from functools import cached_property
from typing import NamedTuple

from driftgate.checks.specs.frontmatter import Field, fields
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, opens_section
from driftgate.formats.passages import passages
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

SUFFIX = ".spec.md"
BEHAVIOR_FOLDERS = ("features", "3-behaviors")
UPWARD = ("satisfies", "guided-by", "derives-from", "governed-by", "extends", "informed-by", "supersedes")
DOWNWARD = ("supports", "specifies", "implements", "updated-by")
MISSPELLED = {"derives_from": "derives-from", "governed_by": "governed-by"}
NO_SPECS = "there are no LiveSpec specs (specs/**/*.spec.md with `criticality` or `failure_mode`)"

_PATH_SIGNS = ("/", ".md", ".spec", ".sh")
_MARKER = regex(r"\[([!xX ?])\]\s*")


class Relation(NamedTuple):
    key: str
    target: str  # as written, without its annotation
    line: int


class Bullet(NamedTuple):
    text: str  # on one line, without its marker
    line: int
    marker: str  # "!" for a critical requirement, "x" or " " for a checkbox, or ""
    nested: bool


class Spec:
    """The body is parsed only when something asks for it."""

    def __init__(self, path: str, document: Document) -> None:
        self.path = path
        self.document = document
        self.fields: dict[str, Field] = fields(document)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path).removesuffix(SUFFIX)

    @property
    def folder(self) -> str:
        """The first folder under specs/, or "" for a spec that lies there directly."""
        parts = self.path.split("/")
        return parts[1] if len(parts) > 2 else ""

    @property
    def length(self) -> int:
        return len(self.document.lines) - self.document.text.endswith("\n")

    @property
    def title(self) -> str:
        return next((h.plain for h in headings(self.document) if h.level == 1), self.name)

    def value(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""

    @cached_property
    def relations(self) -> list[Relation]:
        """Only the values that are paths."""
        relations = []
        for key, field in self.fields.items():
            for value in field.values if key in (*UPWARD, *DOWNWARD, *MISSPELLED) else ():
                target = value.text.partition(" (")[0].strip()
                if any(sign in target for sign in _PATH_SIGNS) and "://" not in target:
                    relations.append(Relation(MISSPELLED.get(key, key), target, value.line))
        return relations

    def section(self, name: str) -> tuple[int, int] | None:
        """The offsets of the level-2 section with this name. One with more words after the name will do."""
        starts = [heading for heading in headings(self.document) if opens_section(heading)]
        ends = [*(heading.start for heading in starts[1:]), len(self.document.text)]
        named = re.compile(rf"\W*{re.escape(name)}\b", re.IGNORECASE)
        matches = [(h, end) for h, end in zip(starts, ends, strict=False) if named.match(h.plain)]
        best = min(matches, key=lambda match: len(match[0].plain), default=None)
        return (best[0].start, best[1]) if best else None

    def bullets(self, section: str) -> list[Bullet]:
        start, end = self.section(section) or (0, 0)
        bullets = []
        for passage in passages(self.document) if end else ():
            if passage.item and start <= passage.start < end:
                text = " ".join(passage.source(self.document).split())
                marker = _MARKER.match(text)
                line = self.document.line_at(passage.start)
                nested = self.document.lines[line - 1].startswith(("  ", "\t"))
                bullets.append(
                    Bullet(text[marker.end() :] if marker else text, line, marker[1] if marker else "", nested)
                )
        return bullets

    @cached_property
    def requirements(self) -> list[Bullet]:
        return self.bullets("Requirements")


class Project(NamedTuple):
    specs: dict[str, Spec]  # by path, sorted
    unreadable: list[Unreadable]


def project_of(repo: Repo) -> Project:
    """Raises `NotApplicable` in a repository that does not use LiveSpec."""
    project = read_project(repo)
    if not project.specs and not project.unreadable:
        raise NotApplicable(NO_SPECS)
    return project


@memoized
def read_project(repo: Repo) -> Project:
    """Empty where `*.spec.md` files are of another kind: tests, or another method's specs."""
    project = Project({}, [])
    for path, _ in repo.tree.files_under(repo.tree.follow("specs") or "specs"):
        if path.endswith(SUFFIX) and "sync-conflict" not in path and not repo.excluded(path):
            try:
                project.specs[path] = Spec(path, repo.tree.document(path))
            except Unreadable as error:
                project.unreadable.append(error)
    marked = any("criticality" in spec.fields or "failure_mode" in spec.fields for spec in project.specs.values())
    # Where no spec could be read, nothing shows that they are of another kind.
    return project if marked or not project.specs or repo.tree.is_file(".livespec-version") else Project({}, [])


def candidates(spec: Spec, target: str) -> list[str]:
    """A relation is written from the project's root, from the spec's folder, or from specs/."""
    target = target.partition("#")[0].lstrip("/")
    return [target, posixpath.join(posixpath.dirname(spec.path), target), f"specs/{target}"]


def resolve(tree: Tree, spec: Spec, target: str) -> str | None:
    """The file or folder that a relation names."""
    return next(filter(None, map(tree.resolve, candidates(spec, target))), None)
