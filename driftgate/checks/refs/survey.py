"""Sorts a file's mentions into those that resolve and those that do not, and notes how their neighbors fared."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.refs import shapes
from driftgate.checks.refs.cues import setting_of, stated_bases
from driftgate.checks.refs.lists import strays
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.places import Places, joined, matching, tail_of

_Scope = tuple[str, int]

_MAX_DIAGRAM_BASES = 20
_GENERIC_FOLDERS = ("src", "lib", "app", "test", "tests", "packages", "source", "main")


class Tally(NamedTuple):
    found: int = 0
    lost: int = 0

    @property
    def mostly_found(self) -> bool:
        return self.found >= 2 and self.found >= 2 * self.lost


class Gap(NamedTuple):
    """A mention that leads nowhere from the folders that it would start from."""

    mention: Mention
    path: str  # what is looked for: the mention's path, or its folders before a placeholder
    bases: tuple[str, ...]
    namesakes: list[str]  # what ends in the same path, under some other folder
    neighbors: Tally = Tally()  # the paths of the same list, table, paragraph or diagram
    section: Tally = Tally()
    whole_file: Tally = Tally()
    stray: bool = False  # its one base is the folder that its list names, and that holds the list's other names

    @property
    def candidates(self) -> list[str]:
        return [joined(base, self.path) for base in self.bases]

    @property
    def bare(self) -> bool:
        """One name, with no folder to say where it is."""
        return "/" not in self.path.rstrip("/") and self.mention.form not in ("script", "link", "entry")


def gaps_among(places: Places, mentions: list[Mention]) -> list[Gap]:
    gaps: list[Gap] = []
    counts: Counter[tuple[_Scope, bool]] = Counter()
    homes = {mention.site.start: home for mention, home in strays(places, mentions)}
    for mention, bases in _with_bases(places, [_with_brackets_read(places, mention) for mention in mentions]):
        home = homes.get(mention.site.start)
        gap = _gap(places, mention, bases) if home is None else _gap_in_list(places, mention, bases, home)
        gaps += [gap] if gap else []
        is_plain = is_definite(mention) or (gap is None and mention.form == "span" and _exists(places, mention, bases))
        if (is_plain and not shapes.is_output(mention.path)) or mention.form == "scope":
            is_found = gap is None or (bool(gap.namesakes) and mention.form != "entry")
            counts.update((scope, is_found) for scope in _scopes_of(mention))
    return [_tallied(gap, counts) for gap in gaps]


def _tallied(gap: Gap, counts: Counter[tuple[_Scope, bool]]) -> Gap:
    group, section, file = (Tally(counts[scope, True], counts[scope, False]) for scope in _scopes_of(gap.mention))
    return gap._replace(neighbors=group, section=section, whole_file=file)


def _scopes_of(mention: Mention) -> tuple[_Scope, _Scope, _Scope]:
    passage = mention.site.passage
    return ("group", passage.group), ("section", passage.headings[-1].start if passage.headings else 0), ("file", 0)


def is_definite(mention: Mention) -> bool:
    """Its shape leaves no doubt that it is one path."""
    path = mention.path
    concrete = (mention.literal or shapes.before_blank(path) == path) and not shapes.is_glob(path)
    return concrete and (path.endswith("/") or shapes.has_file_name(path) or mention.form in ("script", "link"))


def _with_brackets_read(places: Places, mention: Mention) -> Mention:
    if "[" not in mention.path:
        return mention
    plain = re.sub(r"\[[^/]*\]", lambda name: "x" if name[0] in places.bracketed_names else name[0], mention.path)
    return mention._replace(literal=shapes.before_blank(plain) == plain)


def _with_bases(places: Places, mentions: list[Mention]) -> Iterator[tuple[Mention, tuple[str, ...]]]:
    diagrams: dict[int, list[Mention]] = {}
    for mention in mentions:
        if mention.form == "entry":
            diagrams.setdefault(mention.site.passage.start, []).append(mention)
        elif mention.starts is not None:
            source = mention.site.source
            folders = [*source.folders, *(joined(source.folders[0], to) for to in stated_bases(source.document))]
            bases = [joined(folder, start) for start in mention.starts for folder in folders]
            real = [base for base in dict.fromkeys(bases) if base in places.tree.folders or places.tree.is_folder(base)]
            if real:
                yield mention, tuple(real)
    for entries in diagrams.values():
        yield from _placed(places, entries)


def _placed(places: Places, entries: list[Mention]) -> Iterator[tuple[Mention, tuple[str, ...]]]:
    """A diagram starts from the folder that fits most of its entries. Its top line may be the project's name."""
    top = entries[0].path.rstrip("/") + "/"
    options = [(entries, base) for base in _diagram_bases(places, entries)]
    is_a_pattern = shapes.before_blank(top) != top or (shapes.looks_made_up(top) and entries[0].site.source.folders[0])
    if any(entry.path.startswith(top) for entry in entries[1:]) and not is_a_pattern:
        topless = [entry._replace(path=entry.path.removeprefix(top)) for entry in entries[1:]]
        packages = places.index.ending_in(top.rstrip("/").replace(".", "/")) if "." in top[1:] else []  # `com.shop/`
        options += [(topless, base) for base in (*entries[0].site.source.folders, *sorted(packages))]

    def exists(base: str, path: str) -> bool:
        return places.tree.resolve(joined(base, path)) is not None

    def fit(option: tuple[list[Mention], str]) -> int:
        """A folder that the file itself starts from needs less to be believed."""
        reading, base = option
        return sum(exists(base, entry.path) for entry in reading) * (3 if base in entries[0].site.source.folders else 1)

    reading, base = max(options, key=fit)
    lost = {entry.path.rstrip("/") for entry in reading if not exists(base, entry.path)}
    parents = {entry.path: entry.path.removesuffix(entry.site.written.lstrip("/")).rstrip("/") for entry in reading}
    local = {parents[path] for path in parents if path.rstrip("/") in lost and places.ignored(joined(base, path))}
    for entry in reading:
        # What lies in a missing folder is part of that one finding. A folder for ignored files need not exist.
        if parents[entry.path] not in lost and entry.path.rstrip("/") not in local:
            yield entry, (base,)


def _diagram_bases(places: Places, entries: list[Mention]) -> list[str]:
    votes = Counter(
        found.removesuffix(path).rstrip("/")
        for path in (joined("", entry.path) for entry in entries)
        for found in places.index.ending_in(path)
    )
    popular = sorted(votes, key=lambda base: (-votes[base], len(base), base))[:_MAX_DIAGRAM_BASES]
    return [*entries[0].site.source.folders, *popular]


def _exists(places: Places, mention: Mention, bases: tuple[str, ...]) -> bool:
    return any(places.tree.resolve(joined(base, mention.path)) is not None for base in bases)


def _gap(places: Places, mention: Mention, bases: tuple[str, ...]) -> Gap | None:
    if _exists(places, mention, bases):
        return None
    path = mention.path if mention.literal else shapes.before_blank(mention.path)
    if mention.form == "prose" and not is_definite(mention) and not _starts_with_a_folder(places, path):
        return None  # "and/or"
    if shapes.is_glob(path):
        return None if _glob_resolves(places, path, bases, mention.form == "scope") else Gap(mention, path, bases, [])
    inside = tuple(base for base in bases if not joined(base, path).startswith(".."))
    # From a nested folder `../x` may be meant to stay inside; from the root it surely leaves.
    if not inside or any(places.has(joined(base, path)) for base in inside):
        return None
    tail = tail_of(path)
    gap = Gap(mention, path, inside, places.index.ending_in(tail))
    if mention.form == "entry":  # the diagram says where it is, though it may leave a level out
        parent = posixpath.dirname(gap.candidates[0])
        gap = gap._replace(namesakes=[found for found in gap.namesakes if parent and found.startswith(parent + "/")])
    elif gap.namesakes and ((gap.bare and not path.endswith("/")) or _is_named(gap, tail)):
        return None
    if any(map(places.stands_for_a_file, gap.candidates)) or places.through_links(tail):
        return None
    return None if any(map(places.ignored, gap.candidates)) else gap


def _gap_in_list(places: Places, mention: Mention, bases: tuple[str, ...], home: str) -> Gap | None:
    """A namesake in some other corner of the tree is not what the list means."""
    path = joined(home, mention.path)
    if _exists(places, mention, bases) or places.stands_for_a_file(path) or places.ignored(path):
        return None
    return Gap(mention, mention.path, (home,), [], stray=True)


def _starts_with_a_folder(places: Places, path: str) -> bool:
    first = path.partition("/")[0]
    return first in ("src", "lib", ".") or first in places.tree.folders


def _glob_resolves(places: Places, glob: str, bases: tuple[str, ...], is_scope: bool) -> bool:
    """A reader tries a glob from any folder. An agent tries a rule's scope only from the rule's own."""
    start = shapes.before_wildcard(glob)
    if any(places.tree.opaque(joined(base, start + "x")) for base in bases[:1]):
        return True
    try:
        fits = matching(glob, places.index.paths, places.tree)
    except ValueError:
        return True
    if fits and not (is_scope and not any(places.has(joined(base, start)) for base in bases)):
        return True
    return any(places.ignored(joined(base, re.sub(r"\*+", "x", glob))) for base in bases)


def _is_named(gap: Gap, tail: str) -> bool:
    """Whether the heading, row or sentence names the folder under which a namesake lies."""
    words = set(re.findall(r"[\w.-]*\w", setting_of(gap.mention.site).replace(gap.mention.site.written, " ").lower()))
    for namesake in gap.namesakes:
        folders = [part for part in namesake.removesuffix(tail).lower().split("/") if part]
        distinctive = [part for part in folders if part not in _GENERIC_FOLDERS] or folders
        if distinctive and distinctive[-1] in words:
            return True
    return False
