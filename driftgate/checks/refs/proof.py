"""What history says about a path that leads nowhere."""

import posixpath
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from driftgate.checks.refs import shapes
from driftgate.checks.refs.places import Index, joined, matching, places_of, tail_of
from driftgate.checks.refs.sources import Site, stripped_lines
from driftgate.checks.refs.survey import Gap
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo

# What the file held just before the target went: this very line, the reference on another line, or neither.
Age = Literal["line", "reference", "later"]

_USUAL_NAMES = ("CLAUDE.md", "AGENTS.md")  # one is often renamed to the other


class Trace(NamedTuple):
    """A path that the mention could have meant, and that was once there."""

    path: str
    base: str | None  # the folder that the mention starts from; None where only the end of the path matches


def trace_of(repo: Repo, gap: Gap) -> Trace | None:
    removal_history, tree = repo.removal_history, repo.tree
    if shapes.is_glob(gap.path):
        return _trace_of_glob(repo, gap)
    paths = [tree.follow(candidate) or candidate for candidate in gap.candidates]
    traces = [Trace(path, base) for base, path in zip(gap.bases, paths, strict=True)]
    exact = [t for t in traces if removal_history.in_change.at(t.path)] or [
        t for t in traces if removal_history.ever.at(t.path)
    ]
    if exact or gap.namesakes or gap.mention.form in ("link", "entry") or gap.path.startswith("/"):
        return exact[0] if exact else None
    name = tail_of(gap.path)
    if "/" not in name and not gap.bare and not shapes.has_file_name(name):
        return None  # `./data` is one place, and not any folder of that name
    former = [path for path in _former(repo).ending_in(name) if tree.resolve(path) is None]
    if gap.bare and (folder := gap.mention.site.source.folders[0]):
        former = [path for path in former if path.startswith(folder + "/")]  # a package's file speaks of its own
    return _latest(repo, former)


def age_of(repo: Repo, site: Site, commit: str | None) -> Age:
    source = site.source
    names = [source.path, *(role.name for role in source.roles)]
    names += [posixpath.join(source.folders[0], name) for name in _USUAL_NAMES]
    earlier = [
        document for name in dict.fromkeys(names) if (document := repo.removal_history.document_before(commit, name))
    ]
    if any(_held(document, site.line) for document in earlier):
        return "line"
    # With the literal first, the search can skip ahead to it.
    written = re.escape(site.written)
    whole = re.compile(rf"{written}(?<![\w/.-]{written})(?![\w-])")
    return "reference" if any(whole.search(document.text) for document in earlier) else "later"


def _held(document: Document, line: str) -> bool:
    answers = _lines_held(document)
    if line not in answers:
        answers[line] = line in document.text
    return answers[line]


@memoized
def _lines_held(document: Document) -> dict[str, bool]:
    return dict.fromkeys(stripped_lines(document), True)


def _trace_of_glob(repo: Repo, gap: Gap) -> Trace | None:
    start = shapes.before_wildcard(gap.path)
    for base in gap.bases if start.strip("./") else ():  # `**/*.snap` is a kind of file, not a place
        folder = joined(base, start)
        if not places_of(repo).has(folder) and repo.removal_history.removals_at(folder):
            return Trace(folder, base)
        former = matching(gap.path, [removal.path for removal in repo.removal_history.removals_at(folder)])
        if trace := _latest(repo, former):
            return trace._replace(base=base)
    if not start and re.search(r"\w{4}.*\.", gap.path):  # `*_mapper.go` is a name
        return _latest(
            repo,
            matching(gap.path, repo.removal_history.in_change.paths)
            or matching(gap.path, repo.removal_history.ever.paths),
        )
    return None


@memoized
def _former(repo: Repo) -> Index:
    return Index(repo.removal_history.ever.paths)


def _latest(repo: Repo, paths: Iterable[str]) -> Trace | None:
    path = min(paths, key=lambda path: min(repo.removal_history.removals_at(path)), default=None)
    return None if path is None else Trace(path, None)
