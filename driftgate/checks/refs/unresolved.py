"""Picks out the mentions that lead nowhere, and notes how their neighbors fared."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.refs.excuses import stated_bases, surrounding_text
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.pathnames import (
    PathFinder,
    before_placeholder,
    before_wildcard,
    has_file_name,
    is_build_output,
    is_code_file,
    is_glob,
    joined,
    looks_made_up,
    matching,
    tail_of,
)
from driftgate.core.lazy import regex

_Scope = tuple[str, int]

_MAX_DIAGRAM_BASES = 20
_GENERIC_FOLDERS = ("src", "lib", "app", "test", "tests", "packages", "source", "main")

_MIN_EXACT_LIST = 4  # names; in a shorter list, a folder may also be one further up or down
_WORD_CHARACTER = regex(r"\w")


class PathCount(NamedTuple):
    found: int = 0
    lost: int = 0


class UnresolvedPath(NamedTuple):
    """A mention that leads nowhere from the folders that it would start from."""

    mention: Mention
    path: str  # what is looked for: the mention's path, or its folders before a placeholder
    bases: tuple[str, ...]
    found_elsewhere: list[str]  # what ends in the same path, under some other folder
    neighbors: PathCount = PathCount()  # the paths of the same list, table, paragraph or diagram
    section: PathCount = PathCount()
    whole_file: PathCount = PathCount()
    missing_from_list: bool = False  # its one base is the folder that its list names, which holds the other names

    @property
    def candidates(self) -> list[str]:
        return [joined(base, self.path) for base in self.bases]

    @property
    def bare(self) -> bool:
        """One name, with no folder to say where it is."""
        return "/" not in self.path.rstrip("/") and self.mention.form not in ("script", "link", "entry")


def unresolved_among(finder: PathFinder, mentions: list[Mention]) -> list[UnresolvedPath]:
    unresolved: list[UnresolvedPath] = []
    counts: Counter[tuple[_Scope, bool]] = Counter()
    homes = {mention.site.start: home for mention, home in _missing_from_lists(finder, mentions)}
    for mention, bases in _with_bases(finder, [_with_brackets_read(finder, mention) for mention in mentions]):
        home = homes.get(mention.site.start)
        ref = _unresolved(finder, mention, bases) if home is None else _unresolved_in_list(finder, mention, bases, home)
        unresolved += [ref] if ref else []
        is_plain = is_definite(mention) or (ref is None and mention.form == "span" and _exists(finder, mention, bases))
        if (is_plain and not is_build_output(mention.path)) or mention.form == "scope":
            is_found = ref is None or (bool(ref.found_elsewhere) and mention.form != "entry")
            counts.update((scope, is_found) for scope in _scopes_of(mention))
    return [_with_counts(ref, counts) for ref in unresolved]


def _with_counts(ref: UnresolvedPath, counts: Counter[tuple[_Scope, bool]]) -> UnresolvedPath:
    group, section, file = (PathCount(counts[scope, True], counts[scope, False]) for scope in _scopes_of(ref.mention))
    return ref._replace(neighbors=group, section=section, whole_file=file)


def _scopes_of(mention: Mention) -> tuple[_Scope, _Scope, _Scope]:
    passage = mention.site.passage
    return ("group", passage.group), ("section", passage.headings[-1].start if passage.headings else 0), ("file", 0)


def is_definite(mention: Mention) -> bool:
    """Its shape leaves no doubt that it is one path."""
    path = mention.path
    concrete = (mention.literal or before_placeholder(path) == path) and not is_glob(path)
    concrete = concrete and mention.form != "phrase"
    return concrete and (path.endswith("/") or has_file_name(path) or mention.form in ("script", "link"))


def _with_brackets_read(finder: PathFinder, mention: Mention) -> Mention:
    if "[" not in mention.path:
        return mention
    plain = re.sub(r"\[[^/]*\]", lambda name: "x" if name[0] in finder.bracketed_names else name[0], mention.path)
    return mention._replace(literal=before_placeholder(plain) == plain)


def _with_bases(finder: PathFinder, mentions: list[Mention]) -> Iterator[tuple[Mention, tuple[str, ...]]]:
    diagrams: dict[int, list[Mention]] = {}
    for mention in mentions:
        if mention.form == "entry":
            diagrams.setdefault(mention.site.passage.start, []).append(mention)
        elif mention.starts is not None:
            source = mention.site.source
            folders = [*source.folders, *(joined(source.folders[0], to) for to in stated_bases(source.document))]
            bases = [joined(folder, start) for start in mention.starts for folder in folders]
            real = [base for base in dict.fromkeys(bases) if base in finder.tree.folders or finder.tree.is_folder(base)]
            if real:
                yield mention, tuple(real)
    for entries in diagrams.values():
        yield from _placed(finder, entries)


def _placed(finder: PathFinder, entries: list[Mention]) -> Iterator[tuple[Mention, tuple[str, ...]]]:
    """A diagram starts from the folder that fits most of its entries. Its top line may be the project's name."""
    top = entries[0].path.rstrip("/") + "/"
    options = [(entries, base) for base in _diagram_bases(finder, entries)]
    is_a_pattern = before_placeholder(top) != top or (looks_made_up(top) and entries[0].site.source.folders[0])
    if any(entry.path.startswith(top) for entry in entries[1:]) and not is_a_pattern:
        topless = [entry._replace(path=entry.path.removeprefix(top)) for entry in entries[1:]]
        packages = finder.index.ending_in(top.rstrip("/").replace(".", "/")) if "." in top[1:] else []  # `com.shop/`
        options += [(topless, base) for base in (*entries[0].site.source.folders, *sorted(packages))]

    def exists(base: str, path: str) -> bool:
        return finder.tree.resolve(joined(base, path)) is not None

    def fit(option: tuple[list[Mention], str]) -> int:
        """A folder that the file itself starts from needs less to be believed."""
        reading, base = option
        return sum(exists(base, entry.path) for entry in reading) * (3 if base in entries[0].site.source.folders else 1)

    reading, base = max(options, key=fit)
    lost = {entry.path.rstrip("/") for entry in reading if not exists(base, entry.path)}
    parents = {entry.path: entry.path.removesuffix(entry.site.written.lstrip("/")).rstrip("/") for entry in reading}
    local = {parents[path] for path in parents if path.rstrip("/") in lost and finder.ignored(joined(base, path))}
    for entry in reading:
        # What lies in a missing folder is part of that one finding. A folder for ignored files need not exist.
        if parents[entry.path] not in lost and entry.path.rstrip("/") not in local:
            yield entry, (base,)


def _diagram_bases(finder: PathFinder, entries: list[Mention]) -> list[str]:
    votes = Counter(
        found.removesuffix(path).rstrip("/")
        for path in (joined("", entry.path) for entry in entries)
        for found in finder.index.ending_in(path)
    )
    popular = sorted(votes, key=lambda base: (-votes[base], len(base), base))[:_MAX_DIAGRAM_BASES]
    return [*entries[0].site.source.folders, *popular]


def _exists(finder: PathFinder, mention: Mention, bases: tuple[str, ...]) -> bool:
    return any(finder.tree.resolve(joined(base, mention.path)) is not None for base in bases)


def _unresolved(finder: PathFinder, mention: Mention, bases: tuple[str, ...]) -> UnresolvedPath | None:
    if _exists(finder, mention, bases):
        return None
    path = mention.path if mention.literal else before_placeholder(mention.path)
    if mention.form == "prose" and not is_definite(mention) and not _starts_with_a_folder(finder, path):
        return None  # "and/or"
    if is_glob(path):
        resolves = _glob_resolves(finder, path, bases, mention.form == "scope")
        return None if resolves else UnresolvedPath(mention, path, bases, [])
    inside = tuple(base for base in bases if not joined(base, path).startswith(".."))
    # From a nested folder `../x` may be meant to stay inside; from the root it surely leaves.
    if not inside or any(finder.has(joined(base, path)) for base in inside):
        return None
    tail = tail_of(path)
    ref = UnresolvedPath(mention, path, inside, finder.index.ending_in(tail))
    if mention.form == "entry":  # the diagram says where it is, though it may leave a level out
        parent = posixpath.dirname(ref.candidates[0])
        deeper = [found for found in ref.found_elsewhere if parent and found.startswith(parent + "/")]
        ref = ref._replace(found_elsewhere=deeper)
    elif ref.found_elsewhere and (_is_a_name_in_text(ref) or _is_named(ref, tail)):
        return None
    if any(map(finder.stands_for_a_file, ref.candidates)) or finder.through_links(tail):
        return None
    return None if any(map(finder.ignored, ref.candidates)) else ref


def _is_a_name_in_text(ref: UnresolvedPath) -> bool:
    """A reader searches for a file by its name, where a command does not."""
    return ref.bare and not ref.path.endswith("/") and ref.mention.form in ("span", "prose", "phrase")


def _unresolved_in_list(
    finder: PathFinder, mention: Mention, bases: tuple[str, ...], home: str
) -> UnresolvedPath | None:
    """The same name in some other corner of the tree is not what the list means."""
    path = joined(home, mention.path)
    if _exists(finder, mention, bases) or finder.stands_for_a_file(path) or finder.ignored(path):
        return None
    return UnresolvedPath(mention, mention.path, (home,), [], missing_from_list=True)


def _starts_with_a_folder(finder: PathFinder, path: str) -> bool:
    first = path.partition("/")[0]
    return first in ("src", "lib", ".") or first in finder.tree.folders


def _glob_resolves(finder: PathFinder, glob: str, bases: tuple[str, ...], is_scope: bool) -> bool:
    """A reader tries a glob from any folder. An agent tries a rule's scope only from the rule's own."""
    start = before_wildcard(glob)
    if any(finder.tree.opaque(joined(base, start + "x")) for base in bases[:1]):
        return True
    try:
        fits = matching(glob, finder.index.paths, finder.tree)
    except ValueError:
        return True
    if fits and not (is_scope and not any(finder.has(joined(base, start)) for base in bases)):
        return True
    return any(finder.ignored(joined(base, re.sub(r"\*+", "x", glob))) for base in bases)


def _is_named(ref: UnresolvedPath, tail: str) -> bool:
    """Whether the heading, row or sentence names the folder under which it was found."""
    site = ref.mention.site
    words = set(re.findall(r"[\w.-]*\w", surrounding_text(site).replace(site.written, " ").lower()))
    for elsewhere in ref.found_elsewhere:
        folders = [part for part in elsewhere.removesuffix(tail).lower().split("/") if part]
        distinctive = [part for part in folders if part not in _GENERIC_FOLDERS] or folders
        if distinctive and distinctive[-1] in words:
            return True
    return False


def starts_list_item(mention: Mention) -> bool:
    site = mention.site
    word_before = _WORD_CHARACTER.search(site.source.document.text, site.passage.start, site.start)
    return (site.passage.item or site.passage.kind == "cell") and not word_before


def _missing_from_lists(finder: PathFinder, mentions: list[Mention]) -> Iterator[tuple[Mention, str]]:
    """Each name that is not in the folder which the rest of its list is in, with that folder."""
    lists: dict[int, list[Mention]] = {}
    for mention in filter(_is_a_listed_name, mentions):
        lists.setdefault(mention.site.passage.group, []).append(mention)
    for members in lists.values():
        if home := _home(finder, members):
            lost = [member for member in members if not finder.has(joined(home, member.path))]
            is_exact = len(members) - len(lost) >= _MIN_EXACT_LIST
            for member in lost:
                if (is_exact and member.path.endswith("/")) or not _lies_near(finder, member.path, home):
                    yield member, home


def _lies_near(finder: PathFinder, name: str, home: str) -> bool:
    folders = (found.rpartition("/")[0] for found in finder.index.ending_in(name.rstrip("/")))
    return any(folder.startswith(home + "/") or home.startswith(folder + "/") for folder in folders)


def _is_a_listed_name(mention: Mention) -> bool:
    path = mention.path
    is_a_name = "/" not in path.rstrip("/") and not is_glob(path) and before_placeholder(path) == path
    is_folder_or_code = path.endswith("/") or is_code_file(path)
    return mention.form in ("span", "prose") and is_a_name and is_folder_or_code and starts_list_item(mention)


def _home(finder: PathFinder, members: list[Mention]) -> str | None:
    names = {member.path.rstrip("/") for member in members}
    votes = Counter(found.rpartition("/")[0] for name in names for found in finder.index.ending_in(name))
    text = surrounding_text(members[0].site)
    named = {word.strip("./") for word in re.findall(r"(?<![\w./@-])[\w.@-]*+/[\w./@-]*+", text)}
    homes = [
        folder
        for folder, count in votes.items()
        if count >= max(2, len(names) / 2) and any(f"/{folder}".endswith(f"/{word}") for word in named if word)
    ]
    return homes[0] if len(homes) == 1 else None
