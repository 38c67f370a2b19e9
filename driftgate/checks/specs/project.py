"""A LiveSpec project's specs: their frontmatter, relations, sections and requirements."""

import posixpath
import re
from functools import cached_property
from typing import NamedTuple

from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end, headings, opens_section
from driftgate.formats.passages import passages
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

SUFFIX = ".spec.md"
BEHAVIOR_FOLDERS = ("features", "3-behaviors")
UPWARD = ("satisfies", "guided-by", "derives-from", "governed-by", "extends", "informed-by", "supersedes")
MISSPELLED = {"derives_from": "derives-from", "governed_by": "governed-by"}
SHORTEST_SPEC = "---\ncriticality: CRITICAL\n---\n"  # makes a LiveSpec project of an example in the manual

_NO_SPECS = "there are no LiveSpec specs (specs/**/*.spec.md with `criticality` or `failure_mode`)"
_DOWNWARD = ("supports", "specifies", "implements", "updated-by")
_PATH_SIGNS = ("/", ".md", ".spec", ".sh")
_MARKER = regex(r"\[([!xX ?])\]\s*")
_KEY = regex(r"""["']?([A-Za-z_][\w-]*)["']? ?:(?:\s|$)""")
_QUOTED = regex(r"""(["'])(.*?)\1(?:\s+#.*)?$""")
_FLOW_ITEM = regex(r"""\s*("[^"]*"|'[^']*'|(?:\([^()]*\)|[^,])+)""")
_BLOCK_MARK = regex(r"[|>][-+]?")


class Value(NamedTuple):
    text: str
    line: int


class Field(NamedTuple):
    line: int
    end_line: int
    values: tuple[Value, ...]  # a list's items, or the one scalar; none for `[]` or an empty value
    block: tuple[Value, ...]  # the lines below the key, as written

    @property
    def text(self) -> str:
        return " ".join(value.text for value in self.values)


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

    def value(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""

    @cached_property
    def relations(self) -> list[Relation]:
        """Only the values that are paths."""
        relations = []
        for key, field in self.fields.items():
            for value in field.values if key in (*UPWARD, *_DOWNWARD, *MISSPELLED) else ():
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
        raise NotApplicable(_NO_SPECS)
    return project


def measurable_project(repo: Repo) -> Project:
    """Raises `Unreadable` if no spec can be read, since a score of nothing would read as a result."""
    project = project_of(repo)
    if not project.specs:
        raise project.unreadable[0]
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
    # A spec that could not be read may be the one that has the mark.
    return project if marked or _has_version_file(repo) else Project({}, project.unreadable)


def require_proof(repo: Repo) -> None:
    """Raises `Unreadable` where only a spec that could not be read can tell whether this is a LiveSpec project."""
    project = project_of(repo)
    if not project.specs and not _has_version_file(repo):
        raise project.unreadable[0]


def _has_version_file(repo: Repo) -> bool:
    """Its name is the sign, so a dead link counts."""
    return ".livespec-version" in repo.tree.entries


def candidates(spec: Spec, target: str) -> list[str]:
    """A relation is written from the project's root, from the spec's folder, or from specs/."""
    target = target.partition("#")[0].lstrip("/")
    return [target, posixpath.join(posixpath.dirname(spec.path), target), f"specs/{target}"]


def resolve(tree: Tree, spec: Spec, target: str) -> str | None:
    """The file or folder that a relation names."""
    return next(filter(None, map(tree.resolve, candidates(spec, target))), None)


@memoized
def fields(document: Document) -> dict[str, Field]:
    """The frontmatter's top-level keys.

    It is read by line: real specs are not all valid YAML, and an annotated path would load as a mapping.
    """
    lines = document.text[: frontmatter_end(document.text)].rstrip("\n").split("\n")[1:-1]
    groups: dict[str, list[Value]] = {}
    current: list[Value] = []
    for number, line in enumerate(lines, 2):
        if key := _KEY.match(line):
            current = groups[key[1]] = [Value(line[key.end() :], number)]
        elif line.strip() and not line.lstrip().startswith("#"):
            current.append(Value(line, number))
    return {
        name: Field(group[0].line, group[-1].line, _values(group[0], group[1:]), tuple(group[1:]))
        for name, group in groups.items()
    }


def records(field: Field) -> list[dict[str, Value]]:
    """A list of mappings, such as a registry's `entries`. What is nested deeper is left out."""
    result: list[dict[str, Value]] = []
    depth = -1
    for line in field.block:
        content = line.text.lstrip(" \t-")
        indent = len(line.text) - len(content)
        if line.text.lstrip().startswith("-") and (not result or indent <= depth):
            result.append({})
            depth = indent
            if content.startswith("{"):
                pairs = (pair.partition(":") for pair in _FLOW_ITEM.findall(content.strip("{} ")))
                result[-1] = {name.strip(): Value(_scalar(text), line.line) for name, _, text in pairs}
                continue
        if result and indent == depth and (key := _KEY.match(content)):
            result[-1][key[1]] = Value(_scalar(content[key.end() :]), line.line)
        elif result and result[-1] and indent > depth:
            name, earlier = result[-1].popitem()
            start = "" if _BLOCK_MARK.fullmatch(earlier.text) else earlier.text
            result[-1][name] = earlier._replace(text=f"{start[:500]} {content}".strip())
    return result


def _scalar(text: str) -> str:
    """Without its quotes or its comment."""
    text = text.strip()
    quoted = _QUOTED.match(text)
    return quoted[2] if quoted else f" {text}".partition(" #")[0].strip()


def _values(first: Value, rest: list[Value]) -> tuple[Value, ...]:
    head = _scalar(first.text)
    if not head and rest and rest[0].text.lstrip().startswith("-"):
        items = [line for line in rest if line.text.lstrip().startswith("-")]
        return tuple(Value(_scalar(item.text.lstrip()[1:]), item.line) for item in items)
    parts = [Value(_scalar(line.text), line.line) for line in (first, *rest)]
    whole = " ".join(part.text for part in parts[bool(_BLOCK_MARK.fullmatch(head)) :]).strip()
    if whole.startswith("[") and whole.endswith("]"):
        return tuple(
            Value(_scalar(item), part.line) for part in parts for item in _FLOW_ITEM.findall(part.text.strip("[] "))
        )
    return (Value(whole, first.line),) if whole not in ("", "~", "null") else ()
