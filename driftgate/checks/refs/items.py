"""Names that open the items of a list, such as **Models**, and are paths only because of what stands around them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from driftgate.checks.refs.excuses import surrounding_text
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.pathclaim import PathClaim
from driftgate.checks.refs.pathnames import finder_of, joined
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.checks.refs.unresolved import UnresolvedPath
from driftgate.core.lazy import regex
from driftgate.formats.passages import Passage, passages
from driftgate.inputs import Repo
from driftgate.repo.pathindex import PathIndex

# Set off by marks, or followed by a remark or by nothing.
_OPENING = regex(
    r" *+(?:\*\*|__)?`?(?<=[*_`])([\w.@-][\w.@/-]*+)(?=:?[*`]|(?<=__))"
    r"| *+([\w.@-][\w.@/-]*+)(?=:|\s+[(\u2013\u2014-]|\s*$)"
)
_FOLDER = regex(r"(?<![\w./@-])[\w.@-]*+/[\w./@-]*+|(?<=`)[\w.-]++(?=`)")


class ListedName(PathClaim):
    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        return [path for path in self.readings if path in gone.paths][:1]


def lost_items(repo: Repo, source: SourceDocument) -> Iterator[ListedName]:
    """Each name that is not in its list's folder. That is its outer item, or is named above and holds its neighbors."""
    finder, text = finder_of(repo), source.document.text
    lists: dict[int, list[Site]] = defaultdict(list)
    for passage in passages(source.document):
        if (passage.item or passage.kind == "cell") and (name := _OPENING.match(text, passage.start, passage.end)):
            lists[passage.group].append(Site(source, passage, *name.span(name.lastindex or 0)))
    places: dict[Passage, str] = {}
    for sites in lists.values():
        home = _home(repo, sites, places)
        for site in sites:
            paths = [joined(base, site.written) for base in (*([home] if home else ()), *source.folders)]
            if found := next(filter(finder.has, paths), None):
                places[site.passage] = found
            elif home and not (finder.stands_for_a_file(paths[0]) or finder.ignored(paths[0])):
                yield ListedName(repo, UnresolvedPath(Mention(site, site.written, "item"), site.written, (home,), []))


def _home(repo: Repo, sites: list[Site], places: dict[Passage, str]) -> str | None:
    leads = sites[0].passage.leads
    if leads and repo.tree.is_folder(places.get(leads[-1], "\0")):
        return places[leads[-1]]
    index = finder_of(repo).index
    names = {site.written.strip("/") for site in sites}
    votes = Counter(found.removesuffix(name).rstrip("/") for name in names for found in index.ending_in(name))
    if not votes:
        return None
    named = {word.strip("./") for word in _FOLDER.findall(surrounding_text(sites[0]))} - {""}
    homes = [folder for folder, _ in votes.most_common() if any(f"/{folder}".endswith(f"/{word}") for word in named)]
    agreed = [folder for folder, count in votes.most_common(2) if count >= max(2, len(names) / 2)]
    return homes[0] if homes else agreed[0] if len(agreed) == 1 else None
