"""Lists of bare names under a line that names their folder."""

import re
from collections import Counter
from collections.abc import Iterator

from driftgate.checks.refs import shapes
from driftgate.checks.refs.cues import setting_of
from driftgate.checks.refs.mentions import Mention
from driftgate.checks.refs.places import Places, joined
from driftgate.core.lazy import regex

_EXACT_LIST = 4  # names; in a shorter list, a folder may also be one further up or down
_WORD_CHARACTER = regex(r"\w")


def leads_its_item(mention: Mention) -> bool:
    site = mention.site
    word_before = _WORD_CHARACTER.search(site.source.document.text, site.passage.start, site.start)
    return (site.passage.item or site.passage.kind == "cell") and not word_before


def strays(places: Places, mentions: list[Mention]) -> Iterator[tuple[Mention, str]]:
    """Each name that is not in the folder which the rest of its list is in, with that folder."""
    lists: dict[int, list[Mention]] = {}
    for mention in filter(_is_a_listed_name, mentions):
        lists.setdefault(mention.site.passage.group, []).append(mention)
    for members in lists.values():
        if home := _home(places, members):
            lost = [member for member in members if not places.has(joined(home, member.path))]
            is_exact = len(members) - len(lost) >= _EXACT_LIST
            for member in lost:
                if (is_exact and member.path.endswith("/")) or not _lies_near(places, member.path, home):
                    yield member, home


def _lies_near(places: Places, name: str, home: str) -> bool:
    folders = (found.rpartition("/")[0] for found in places.index.ending_in(name.rstrip("/")))
    return any(folder.startswith(home + "/") or home.startswith(folder + "/") for folder in folders)


def _is_a_listed_name(mention: Mention) -> bool:
    path = mention.path
    is_a_name = "/" not in path.rstrip("/") and not shapes.is_glob(path) and shapes.before_blank(path) == path
    is_definite = path.endswith("/") or shapes.is_source_file(path)
    return mention.form in ("span", "prose") and is_a_name and is_definite and leads_its_item(mention)


def _home(places: Places, members: list[Mention]) -> str | None:
    names = {member.path.rstrip("/") for member in members}
    votes = Counter(found.rpartition("/")[0] for name in names for found in places.index.ending_in(name))
    named = {word.strip("./") for word in re.findall(r"(?<![\w./@-])[\w.@-]*+/[\w./@-]*+", setting_of(members[0].site))}
    homes = [
        folder
        for folder, count in votes.items()
        if count >= max(2, len(names) / 2) and any(f"/{folder}".endswith(f"/{word}") for word in named if word)
    ]
    return homes[0] if len(homes) == 1 else None
