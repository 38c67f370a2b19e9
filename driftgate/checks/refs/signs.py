"""Evidence, short of history, that a path which leads nowhere was meant to be in this repository."""

import posixpath
import re
from typing import NamedTuple

from driftgate.checks.refs import shapes
from driftgate.checks.refs.cues import is_pointed_at, is_put_to_use, setting_of
from driftgate.checks.refs.lists import leads_its_item
from driftgate.checks.refs.places import Places, joined, matching, places_of
from driftgate.checks.refs.survey import Gap, is_definite
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.globs import across_folders
from driftgate.inputs import Repo

_USUAL_FOLDERS = ("scripts/", "script/", "tools/", "bin/", "hack/", "ci/", "src/", "lib/", "docs/", "doc/", "tests/")
_OTHER_SPELLING = {"yml": "yaml", "yaml": "yml"}

_PROGRAM = regex(r"\b(?:binary|executable)(?: is| at)?[\s:*]*`", re.IGNORECASE)
_BLANK = regex(r"[<\[{]([^<>\[\]{}]*+)[>\]}](?![(\[:])")


class Sign(NamedTuple):
    evidence: str
    strong: bool
    likely: str | None = None  # the path that was probably meant
    from_history: bool = False


def sign_of(repo: Repo, gap: Gap) -> Sign | None:
    """None where nothing suggests that the mention is a path of this repository at all."""
    places = places_of(repo)
    if shapes.is_glob(gap.path):
        return _of_glob(places, gap)
    if gap.mention.form == "entry" and not gap.neighbors.mostly_found:
        return None  # the diagram is of some other project
    path, folder, base = _closest(places, gap)
    missing = path.removeprefix(folder).strip("/")
    if shapes.looks_made_up(missing) or shapes.is_output(missing) or _is_a_blank_elsewhere(gap, missing):
        return None
    rooted, definite = folder != base, is_definite(gap.mention)
    # From the folder above a package, `shop/client` is how one imports from it.
    if not definite and base not in (gap.bases[0], ""):
        return None
    if moved := _with_folders_between(repo, gap, path, rooted):
        return moved
    if "/" in missing and (of_folder := _of_missing_folder(repo, gap, joined(folder, missing.partition("/")[0]))):
        return of_folder
    if "/" in missing and _stands_for_any_folder(places, folder, missing):
        return None
    if "/" in missing and (respelled := _with_folder_respelled(places, folder, missing)):
        return Sign(f"there is {respelled}", definite or gap.mention.form == "span", respelled)
    if not definite:
        return _of_indefinite_path(gap, folder, missing) if rooted else None
    if gap.mention.form == "script":
        # A first folder that is unknown here may be a checkout beside this one.
        is_ours = rooted or "/" not in missing or missing.startswith(_USUAL_FOLDERS)
        likely = gap.namesakes[0] if len(gap.namesakes) == 1 else None
        return Sign(f"{folder or 'the root folder'} has no {missing} to run", is_ours and "." in missing, likely)
    if gap.bare:
        return _of_bare_name(places, gap)
    return _of_definite_path(places, gap, folder, missing, rooted)


def _is_a_blank_elsewhere(gap: Gap, missing: str) -> bool:
    """`src/Component/` in a file that also writes `src/[Component]/`."""
    return missing.partition("/")[0].partition(".")[0] in _blanks(gap.mention.site.source.document)


@memoized
def _blanks(document: Document) -> set[str]:
    return set(_BLANK.findall(document.text))


def _closest(places: Places, gap: Gap) -> tuple[str, str, str]:
    """The reading that gets furthest: its whole path, the part that exists, and where it starts."""
    named = (
        shapes.path_in(word) for word in re.findall(r"(?<![\w./@-])[\w./@-]+/[\w./@-]*", setting_of(gap.mention.site))
    )
    folders = [joined(base, word) for word in filter(None, named) for base in gap.bases[:1]]
    bases = [
        *gap.bases,
        *(folder for folder in folders if places.tree.is_folder(folder) and gap.mention.form == "span"),
    ]
    readings = [(path, places.deepest_folder(path), base) for base in bases for path in [joined(base, gap.path)]]
    return min(readings, key=lambda reading: reading[0].removeprefix(reading[1]).strip("/").count("/"))


def _with_folders_between(repo: Repo, gap: Gap, path: str, rooted: bool) -> Sign | None:
    """`src/tools` for `src/shop/tools`: the tree has, or had, just one path with the same parts in the same order."""
    parts = path.split("/")
    if gap.bare or len(parts) < 2:
        return None
    pattern = re.compile(across_folders([*(re.escape(part) + "/" for part in parts[:-1]), re.escape(parts[-1])]))
    fits = [found for found in places_of(repo).index.named(parts[-1]) if pattern.fullmatch(found)]
    nearest = [found for found in fits if found.count("/") == len(parts)] or fits
    if len(nearest) == 1 and rooted:
        return Sign(f"there is {nearest[0]}", is_definite(gap.mention) or gap.mention.form == "span", nearest[0])
    if fits or repo.tree.is_folder(parts[0]) or not (former := repo.removal_history.removals_at(parts[0])):
        return None
    if any(pattern.match(removal.path) for removal in former):
        removed = repo.removal_history.removed_paths([parts[0]])[parts[0]]
        return Sign(f"there is no {parts[0]}/ any more: {removed.evidence}", True, from_history=True)
    return None


def _of_missing_folder(repo: Repo, gap: Gap, folder: str) -> Sign | None:
    """A folder on the way was removed. One at the top, such as `tests/`, could be any project's."""
    if "/" not in folder or not (removed := repo.removal_history.removed_paths([folder]).get(folder)):
        return None
    return Sign(f"there is no {folder}/ any more: {removed.evidence}", is_definite(gap.mention), from_history=True)


def _with_folder_respelled(places: Places, folder: str, missing: str) -> str | None:
    """`docs/sources/a.md` for `docs/source/a.md`."""
    name, _, rest = missing.partition("/")
    twins = places.index.children_like(folder, _singular, _singular(name))
    return next(filter(places.has, (joined(folder, f"{twin}/{rest}") for twin in twins)), None)


def _stands_for_any_folder(places: Places, folder: str, missing: str) -> bool:
    """`tests/provider/evals`, where several folders in `tests/` have an `evals`."""
    name, _, rest = missing.partition("/")
    return (
        name.islower()
        and sum(places.has(joined(folder, f"{other}/{rest}")) for other in places.subfolders.get(folder, ())) > 1
    )


def _of_indefinite_path(gap: Gap, folder: str, missing: str) -> Sign | None:
    """With no extension and no last slash, it may be a branch, a package or two words."""
    if gap.mention.form == "prose" or posixpath.basename(folder).startswith("."):
        return None
    if _PROGRAM.search(gap.mention.site.nearby):
        return None  # a build makes it
    written_out = gap.path.count("/") >= 2 and "/" not in missing
    listed = gap.neighbors.mostly_found and leads_its_item(gap.mention)
    return Sign(f"{folder}/ has no {missing}", gap.mention.form == "input" or written_out or listed)


def _of_bare_name(places: Places, gap: Gap) -> Sign | None:
    site, is_folder = gap.mention.site, gap.path.endswith("/")
    evidence = "nothing in the repository has that name"
    stem, _, extension = gap.path.rpartition(".")
    others = (joined(base, f"{stem}.{_OTHER_SPELLING.get(extension, extension)}") for base in gap.bases)
    if twin := next(filter(places.tree.is_file, others), None):
        return Sign(f"there is {twin}", True, twin)
    if shapes.is_model(gap.path) and is_put_to_use(site):
        return Sign(evidence, True)
    if gap.path.startswith("."):
        return None
    respellings = {gap.path.replace("_", "-"), gap.path.replace("-", "_")}
    if len(twins := [twin for name in respellings for twin in places.tree.named(name)]) == 1:
        return Sign(f"there is {twins[0]}", True, twins[0])
    if gap.stray:
        return Sign(f"{gap.bases[0]}/ has no {gap.path}, and the others in its list are there", True)
    if gap.neighbors.mostly_found and gap.neighbors.found >= 3 - is_folder and leads_its_item(gap.mention):
        is_particular = shapes.is_source_file(gap.path) or re.search(r"[a-z][-_][a-z]", gap.path) is not None
        strong = is_folder or (gap.mention.form == "span" and is_particular)
        return Sign(f"{evidence}, and the others in its list exist", strong)
    return Sign(evidence, True) if is_pointed_at(site) and (gap.mention.form == "span" or not is_folder) else None


def _of_definite_path(places: Places, gap: Gap, folder: str, missing: str, rooted: bool) -> Sign | None:
    name = posixpath.basename(missing)
    siblings = places.index.children_like(places.tree.resolve(folder) or "", _plain, _plain(missing))
    twins = [joined(folder, sibling) for sibling in siblings]
    if twins := [twin for twin in twins if places.tree.is_folder(twin) == gap.path.endswith("/")]:
        return Sign(f"there is {twins[0]}", True, twins[0] if len(twins) == 1 else None)
    namesakes = [found for found in places.index.named(name) if found.endswith(name)]
    # Folders such as .github and .vscode are in every project, so having one proves little.
    own_folder = rooted and not posixpath.basename(folder).startswith(".")
    if len(namesakes) == 1 and not gap.path.endswith("/") and (own_folder or _skips_folders(missing, namesakes[0])):
        return Sign(f"the only file of that name is {namesakes[0]}", True, namesakes[0])
    if gap.neighbors.mostly_found and (own_folder or gap.mention.form == "entry"):
        return Sign(f"{folder or 'the root folder'} has no {missing}, and the paths listed with it exist", True)
    if rooted:
        is_near = "/" not in missing or shapes.is_source_file(missing)
        return Sign(
            f"{folder}/ has no {missing}",
            (own_folder and is_near and missing[0] != ".") or is_pointed_at(gap.mention.site),
        )
    if "/" not in missing:  # `./notes.md`
        return Sign(f"{folder or 'the root folder'} has no {missing}", is_pointed_at(gap.mention.site))
    is_script = missing.startswith("scripts/") and shapes.is_source_file(missing)
    strong = is_script or (is_pointed_at(gap.mention.site) and missing.startswith(_USUAL_FOLDERS))
    return Sign(f"there is no {missing.partition('/')[0]}/", strong) if shapes.has_file_name(name) else None


def _skips_folders(written: str, real: str) -> bool:
    """`components/Chart.tsx` for `src/components/Chart/Chart.tsx`."""
    parts = iter(real.split("/"))
    return "/" in written and shapes.is_source_file(written) and all(part in parts for part in written.split("/"))


def _plain(name: str) -> str:
    """A name without its extension, case and separators."""
    return re.sub(r"[-_ ]", "", name.rpartition(".")[0] or name).lower()


def _singular(name: str) -> str:
    return _plain(name).rstrip("s")


def _of_glob(places: Places, gap: Gap) -> Sign | None:
    start = shapes.before_wildcard(gap.path)
    if not start.strip("./") or shapes.is_output(gap.path) or shapes.looks_made_up(start):
        return None
    is_scope = gap.mention.form == "scope"
    folder = next((joined(base, start) for base in gap.bases if places.tree.is_folder(joined(base, start))), None)
    if folder is None:
        rooted = any(places.deepest_folder(joined(base, start)) != base for base in gap.bases)
        # A rule may list `src/**` and `lib/**` to suit any layout.
        strong = rooted and not start.startswith(".") if gap.neighbors.found or not is_scope else True
        return Sign(f"there is no {start}", strong) if is_scope or rooted else None
    deeper = matching(f"{folder}/**/{gap.path.removeprefix(start)}", places.index.paths)
    if deeper and re.search(r"\w\*|\*\w", gap.path):
        return Sign(f"the files that fit are deeper down, such as {deeper[0]}", True)
    stem, _, extension = gap.path.rpartition(".")
    if re.search(r"\*\w", stem) and (others := matching(stem + ".*", places.index.paths)):
        return Sign(f"the files that fit do not end in .{extension}, such as {others[0]}", True)
    return None if is_scope and gap.neighbors.found else Sign(f"nothing in {folder}/ fits it", False)
