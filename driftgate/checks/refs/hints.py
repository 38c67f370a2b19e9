"""Evidence, short of history, that a path which leads nowhere was meant to be in this repository."""

import posixpath
import re
from typing import NamedTuple

from driftgate.checks.refs.excuses import is_run_or_copied, is_said_to_exist, surrounding_text
from driftgate.checks.refs.pathnames import (
    PathFinder,
    before_wildcard,
    finder_of,
    has_file_name,
    is_build_output,
    is_code_file,
    is_glob,
    is_template_file,
    joined,
    looks_made_up,
    matching,
    path_in,
)
from driftgate.checks.refs.unresolved import UnresolvedPath, is_definite, starts_list_item
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.globs import across_folders
from driftgate.inputs import Repo

_USUAL_FOLDERS = ("scripts/", "script/", "tools/", "bin/", "hack/", "ci/", "src/", "lib/", "docs/", "doc/", "tests/")
_OTHER_SPELLING = {"yml": "yaml", "yaml": "yml"}

_PROGRAM = regex(r"\b(?:binary|executable)(?: is| at)?[\s:*]*`", re.IGNORECASE)
_PLACEHOLDER = regex(r"[<\[{]([^<>\[\]{}]*+)[>\]}](?![(\[:])")


class Hint(NamedTuple):
    evidence: str
    strong: bool
    likely: str | None = None  # the path that was probably meant
    from_history: bool = False


def hint_for(repo: Repo, ref: UnresolvedPath) -> Hint | None:
    """None where nothing suggests that the mention is a path of this repository at all."""
    finder = finder_of(repo)
    if is_glob(ref.path):
        return _of_glob(finder, ref)
    if ref.mention.form == "entry" and not ref.neighbors.mostly_found:
        return None  # the diagram is of some other project
    path, folder, base = _closest(finder, ref)
    missing = path.removeprefix(folder).strip("/")
    if looks_made_up(missing) or is_build_output(missing) or _is_a_placeholder_elsewhere(ref, missing):
        return None
    rooted, definite = folder != base, is_definite(ref.mention)
    # From the folder above a package, `shop/client` is how one imports from it.
    if not definite and base not in (ref.bases[0], ""):
        return None
    if moved := _with_folders_between(repo, ref, path, rooted):
        return moved
    if "/" in missing and (of_folder := _of_missing_folder(repo, ref, joined(folder, missing.partition("/")[0]))):
        return of_folder
    if "/" in missing and _stands_for_any_folder(finder, folder, missing):
        return None
    if "/" in missing and (respelled := _with_folder_respelled(finder, folder, missing)):
        return Hint(f"there is {respelled}", definite or ref.mention.form == "span", respelled)
    if not definite:
        return _of_indefinite_path(ref, folder, missing) if rooted else None
    if ref.mention.form == "script":
        # A first folder that is unknown here may be a checkout beside this one.
        is_ours = rooted or "/" not in missing or missing.startswith(_USUAL_FOLDERS)
        likely = ref.found_elsewhere[0] if len(ref.found_elsewhere) == 1 else None
        return Hint(f"{folder or 'the root folder'} has no {missing} to run", is_ours and "." in missing, likely)
    if ref.bare:
        return _of_bare_name(finder, ref)
    return _of_definite_path(finder, ref, folder, missing, rooted)


def _is_a_placeholder_elsewhere(ref: UnresolvedPath, missing: str) -> bool:
    """`src/Component/` in a file that also writes `src/[Component]/`."""
    return missing.partition("/")[0].partition(".")[0] in _placeholders(ref.mention.site.source.document)


@memoized
def _placeholders(document: Document) -> set[str]:
    return set(_PLACEHOLDER.findall(document.text))


def _closest(finder: PathFinder, ref: UnresolvedPath) -> tuple[str, str, str]:
    """The reading that gets furthest: its whole path, the part that exists, and where it starts."""
    named = (
        path_in(word) for word in re.findall(r"(?<![\w./@-])[\w./@-]+/[\w./@-]*", surrounding_text(ref.mention.site))
    )
    folders = [joined(base, word) for word in filter(None, named) for base in ref.bases[:1]]
    bases = [
        *ref.bases,
        *(folder for folder in folders if finder.tree.is_folder(folder) and ref.mention.form == "span"),
    ]
    readings = [(path, finder.deepest_folder(path), base) for base in bases for path in [joined(base, ref.path)]]
    return min(readings, key=lambda reading: reading[0].removeprefix(reading[1]).strip("/").count("/"))


def _with_folders_between(repo: Repo, ref: UnresolvedPath, path: str, rooted: bool) -> Hint | None:
    """`src/tools` for `src/shop/tools`: the tree has, or had, just one path with the same parts in the same order."""
    parts = path.split("/")
    if ref.bare or len(parts) < 2:
        return None
    pattern = re.compile(across_folders([*(re.escape(part) + "/" for part in parts[:-1]), re.escape(parts[-1])]))
    fits = [found for found in finder_of(repo).index.named(parts[-1]) if pattern.fullmatch(found)]
    nearest = [found for found in fits if found.count("/") == len(parts)] or fits
    if len(nearest) == 1 and rooted:
        return Hint(f"there is {nearest[0]}", is_definite(ref.mention) or ref.mention.form == "span", nearest[0])
    if fits or repo.tree.is_folder(parts[0]) or not (former := repo.removal_history.removals_at(parts[0])):
        return None
    if any(pattern.match(removal.path) for removal in former):
        removed = repo.removal_history.removed_paths([parts[0]])[parts[0]]
        return Hint(f"there is no {parts[0]}/ any more: {removed.evidence}", True, from_history=True)
    return None


def _of_missing_folder(repo: Repo, ref: UnresolvedPath, folder: str) -> Hint | None:
    """A folder on the way was removed. One at the top, such as `tests/`, could be any project's."""
    if "/" not in folder or not (removed := repo.removal_history.removed_paths([folder]).get(folder)):
        return None
    return Hint(f"there is no {folder}/ any more: {removed.evidence}", is_definite(ref.mention), from_history=True)


def _with_folder_respelled(finder: PathFinder, folder: str, missing: str) -> str | None:
    """`docs/sources/a.md` for `docs/source/a.md`."""
    name, _, rest = missing.partition("/")
    twins = finder.index.children_like(folder, _singular, _singular(name))
    return next(filter(finder.has, (joined(folder, f"{twin}/{rest}") for twin in twins)), None)


def _stands_for_any_folder(finder: PathFinder, folder: str, missing: str) -> bool:
    """`tests/provider/evals`, where several folders in `tests/` have an `evals`."""
    name, _, rest = missing.partition("/")
    return (
        name.islower()
        and sum(finder.has(joined(folder, f"{other}/{rest}")) for other in finder.subfolders.get(folder, ())) > 1
    )


def _of_indefinite_path(ref: UnresolvedPath, folder: str, missing: str) -> Hint | None:
    """With no extension and no last slash, it may be a branch, a package or two words."""
    if ref.mention.form == "prose" or posixpath.basename(folder).startswith("."):
        return None
    if _PROGRAM.search(ref.mention.site.nearby):
        return None  # a build makes it
    written_out = ref.path.count("/") >= 2 and "/" not in missing
    listed = ref.neighbors.mostly_found and starts_list_item(ref.mention)
    return Hint(f"{folder}/ has no {missing}", ref.mention.form == "input" or written_out or listed)


def _of_bare_name(finder: PathFinder, ref: UnresolvedPath) -> Hint | None:
    site, is_folder = ref.mention.site, ref.path.endswith("/")
    evidence = "nothing in the repository has that name"
    stem, _, extension = ref.path.rpartition(".")
    others = (joined(base, f"{stem}.{_OTHER_SPELLING.get(extension, extension)}") for base in ref.bases)
    if twin := next(filter(finder.tree.is_file, others), None):
        return Hint(f"there is {twin}", True, twin)
    if is_template_file(ref.path) and is_run_or_copied(site):
        return Hint(evidence, True)
    if ref.path.startswith("."):
        return None
    respellings = {ref.path.replace("_", "-"), ref.path.replace("-", "_")}
    if len(twins := [twin for name in respellings for twin in finder.tree.named(name)]) == 1:
        return Hint(f"there is {twins[0]}", True, twins[0])
    if ref.missing_from_list:
        return Hint(f"{ref.bases[0]}/ has no {ref.path}, and the others in its list are there", True)
    if ref.neighbors.mostly_found and ref.neighbors.found >= 3 - is_folder and starts_list_item(ref.mention):
        is_particular = is_code_file(ref.path) or re.search(r"[a-z][-_][a-z]", ref.path) is not None
        strong = is_folder or (ref.mention.form == "span" and is_particular)
        return Hint(f"{evidence}, and the others in its list exist", strong)
    return Hint(evidence, True) if is_said_to_exist(site) and (ref.mention.form == "span" or not is_folder) else None


def _of_definite_path(finder: PathFinder, ref: UnresolvedPath, folder: str, missing: str, rooted: bool) -> Hint | None:
    name = posixpath.basename(missing)
    siblings = finder.index.children_like(finder.tree.resolve(folder) or "", _plain, _plain(missing))
    twins = [joined(folder, sibling) for sibling in siblings]
    if twins := [twin for twin in twins if finder.tree.is_folder(twin) == ref.path.endswith("/")]:
        return Hint(f"there is {twins[0]}", True, twins[0] if len(twins) == 1 else None)
    same_name = [found for found in finder.index.named(name) if found.endswith(name)]
    # Folders such as .github and .vscode are in every project, so having one proves little.
    own_folder = rooted and not posixpath.basename(folder).startswith(".")
    if len(same_name) == 1 and not ref.path.endswith("/") and (own_folder or _skips_folders(missing, same_name[0])):
        return Hint(f"the only file of that name is {same_name[0]}", True, same_name[0])
    if ref.neighbors.mostly_found and (own_folder or ref.mention.form == "entry"):
        return Hint(f"{folder or 'the root folder'} has no {missing}, and the paths listed with it exist", True)
    if rooted:
        is_near = "/" not in missing or is_code_file(missing)
        return Hint(
            f"{folder}/ has no {missing}",
            (own_folder and is_near and missing[0] != ".") or is_said_to_exist(ref.mention.site),
        )
    if "/" not in missing:  # `./notes.md`
        return Hint(f"{folder or 'the root folder'} has no {missing}", is_said_to_exist(ref.mention.site))
    is_script = missing.startswith("scripts/") and is_code_file(missing)
    strong = is_script or (is_said_to_exist(ref.mention.site) and missing.startswith(_USUAL_FOLDERS))
    return Hint(f"there is no {missing.partition('/')[0]}/", strong) if has_file_name(name) else None


def _skips_folders(written: str, real: str) -> bool:
    """`components/Chart.tsx` for `src/components/Chart/Chart.tsx`."""
    parts = iter(real.split("/"))
    return "/" in written and is_code_file(written) and all(part in parts for part in written.split("/"))


def _plain(name: str) -> str:
    """A name without its extension, case and separators."""
    return re.sub(r"[-_ ]", "", name.rpartition(".")[0] or name).lower()


def _singular(name: str) -> str:
    return _plain(name).rstrip("s")


def _of_glob(finder: PathFinder, ref: UnresolvedPath) -> Hint | None:
    start = before_wildcard(ref.path)
    if not start.strip("./") or is_build_output(ref.path) or looks_made_up(start):
        return None
    is_scope = ref.mention.form == "scope"
    folder = next((joined(base, start) for base in ref.bases if finder.tree.is_folder(joined(base, start))), None)
    if folder is None:
        rooted = any(finder.deepest_folder(joined(base, start)) != base for base in ref.bases)
        # A rule may list `src/**` and `lib/**` to suit any layout.
        strong = rooted and not start.startswith(".") if ref.neighbors.found or not is_scope else True
        return Hint(f"there is no {start}", strong) if is_scope or rooted else None
    deeper = matching(f"{folder}/**/{ref.path.removeprefix(start)}", finder.index.paths)
    if deeper and re.search(r"\w\*|\*\w", ref.path):
        return Hint(f"the files that fit are deeper down, such as {deeper[0]}", True)
    stem, _, extension = ref.path.rpartition(".")
    if re.search(r"\*\w", stem) and (others := matching(stem + ".*", finder.index.paths)):
        return Hint(f"the files that fit do not end in .{extension}, such as {others[0]}", True)
    return None if is_scope and ref.neighbors.found else Hint(f"nothing in {folder}/ fits it", False)
