"""Weighs the evidence on each path that leads nowhere. Only what is proven gets high confidence."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from driftgate.agents.files import role_of
from driftgate.checks.refs.excuses import Excuse, excuse_at, is_run_or_copied, may_hide_an_excuse
from driftgate.checks.refs.hints import hint_for
from driftgate.checks.refs.pathnames import (
    PathIndex,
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
    tail_of,
)
from driftgate.checks.refs.sources import held_before
from driftgate.checks.refs.unresolved import UnresolvedPath, is_definite
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Confidence
from driftgate.core.lazy import memoized, regex
from driftgate.inputs import Repo
from driftgate.repo.removals import RemovedPath
from driftgate.repo.tree import differ_in_accents

# Names that a tool or a framework lays down.
_CONVENTIONAL = regex(
    r"[a-z]+\.(?:ya?ml|json|toml|ini|cfg|conf|tf|txt)|(?:conftest|__init__|__main__)\.py"
    r"|(?:index|page|layout|loading|error|not-found|route|middleware|proxy)\.[jt]sx?"
)
_SKILL_FOLDERS = ("references", "reference", "scripts", "assets", "templates", "examples", "resources", "rules")

_MAX_BYTES_SEARCHED = 50_000_000
_MAX_NAMES_SEARCHED_SINGLY = 50  # names; looking for each of them is quicker than listing a file's literals
_LITERAL_END = regex(rb"""["'/]([^"'/\n]++)(?=/?["'])""")


class Verdict(NamedTuple):
    ref: UnresolvedPath
    state: str  # completes "<path> ..."
    evidence: str
    confidence: Confidence
    now_at: str | None = None  # where it is for certain
    likely: str | None = None
    pinned: bool = False  # history has this very path, or the change in hand removes it


class _FormerPath(NamedTuple):
    """A path that the mention could have meant, and that was once there."""

    path: str
    base: str | None  # the folder that the mention starts from; None where only the end of the path matches


def verdicts(repo: Repo, unresolved: list[UnresolvedPath]) -> Iterator[Verdict]:
    weighed = list(_weighed(repo, unresolved))
    in_code = _named_in_code(repo, {name for verdict in weighed if (name := _run_time_name(verdict))})
    for verdict in weighed:
        if path := in_code.get(_run_time_name(verdict)):
            yield verdict._replace(confidence="medium", evidence=f"{verdict.evidence}; but {path} names it")
        else:
            yield verdict


def _run_time_name(verdict: Verdict) -> str:
    """The name of a data file that the evidence does not tie to one place in the repository; otherwise empty."""
    ref = verdict.ref
    is_data = has_file_name(ref.path) and not (is_code_file(ref.path) or is_glob(ref.path))
    is_loose = verdict.confidence == "high" and not (verdict.now_at or verdict.likely or verdict.pinned)
    return posixpath.basename(ref.path) if is_data and is_loose and ref.mention.form in ("span", "prose") else ""


def _named_in_code(repo: Repo, names: Collection[str]) -> dict[str, str]:
    """For each name that ends a string literal, the first file in which it does.

    Such a file is often one that the program makes or looks for.
    """
    wanted = {name.encode(errors="replace"): name for name in names}
    found: dict[str, str] = {}
    budget = _MAX_BYTES_SEARCHED
    for path in filter(is_code_file, repo.tree.files):
        if len(found) == len(wanted) or budget < 0:
            break
        try:
            data = repo.tree.read(path) if repo.owns(path) else b""
        except Unreadable:
            continue
        budget -= len(data)
        if len(wanted) > _MAX_NAMES_SEARCHED_SINGLY or any(raw in data for raw in wanted):
            for raw in wanted.keys() & _LITERAL_END.findall(data):
                found.setdefault(wanted[raw], path)
    return found


def _weighed(repo: Repo, unresolved: list[UnresolvedPath]) -> Iterator[Verdict]:
    excused = [(ref, _excuse(ref)) for ref in unresolved]
    # What a file says of a path in one place holds wherever else it names that path.
    said = {(_key(ref), excuse) for ref, excuse in excused}
    pending = []
    for ref, own_excuse in excused:
        excuse: Excuse | None = own_excuse or ("made" if (_key(ref), "made") in said else None)
        if (_key(ref), "absent") in said:
            continue
        if verdict := _wrong_case(repo, ref, excuse):
            yield verdict
        else:
            pending.append((ref, excuse, _former_path(repo, ref)))
    removed_paths = repo.removal_history.removed_paths({former.path for _, _, former in pending if former})
    for ref, excuse, former in pending:
        verdict = _by_history(repo, ref, excuse, former, removed_paths[former.path]) if former else None
        verdict = verdict or _by_hints(repo, ref, excuse)
        if verdict and not _named_beside(ref, verdict.now_at or verdict.likely):
            yield verdict


def _key(ref: UnresolvedPath) -> tuple[str, str]:
    return ref.mention.site.source.path, posixpath.normpath(ref.path)


def _named_beside(ref: UnresolvedPath, right: str | None) -> bool:
    """A line that gives the right path too is about the difference."""
    if right is None or ref.mention.form == "link":
        return False
    name = posixpath.basename(right) if ref.bare else right
    rest = ref.mention.site.nearby.replace(ref.mention.site.written, " ")
    return re.search(rf"(?<![\w/.-]){re.escape(name)}/?(?![\w/-])", rest) is not None


def _excuse(ref: UnresolvedPath) -> Excuse | None:
    """Nobody links to a file in order to say that it is gone, or that it lies in another repository."""
    if ref.mention.form == "link":
        return excuse_at(ref.mention.site, among=("absent", "example"))
    site, among_live_paths = ref.mention.site, ref.section.mostly_found
    if (ref.mention.form == "script" or is_template_file(ref.path)) and is_run_or_copied(site):
        return excuse_at(site, among=("absent", "example", "elsewhere"), among_live_paths=among_live_paths)
    return excuse_at(site, among_live_paths=among_live_paths)


def _wrong_case(repo: Repo, ref: UnresolvedPath, excuse: Excuse | None) -> Verdict | None:
    mention = ref.mention
    if excuse or ref.found_elsewhere or not is_definite(mention) or (ref.bare and mention.form == "prose"):
        return None
    real = next(filter(None, map(finder_of(repo).in_other_case, ref.candidates)), None)
    if real is None or _named_beside(ref, real) or not _speaks_of_this_repository(repo, ref):
        return None
    if ref.bare and role_of(ref.path) and "/" in real and not mention.site.source.roles and mention.form != "link":
        return None  # a manual that speaks of `AGENTS.md` does not mean its own page agents.md
    if any(differ_in_accents(real, candidate) for candidate in ref.candidates):
        return Verdict(ref, "encodes its accents differently, which fails on Linux", f"it is {real!a}", "high", real)
    return Verdict(ref, "has the wrong letter case", f"it is {real}", "high", real)


def _former_path(repo: Repo, ref: UnresolvedPath) -> _FormerPath | None:
    removal_history, tree = repo.removal_history, repo.tree
    if is_glob(ref.path):
        return _former_match(repo, ref)
    paths = [tree.follow(candidate) or candidate for candidate in ref.candidates]
    readings = [_FormerPath(path, base) for base, path in zip(ref.bases, paths, strict=True)]
    exact = [reading for reading in readings if removal_history.in_change.at(reading.path)]
    exact = exact or [reading for reading in readings if removal_history.ever.at(reading.path)]
    if exact or ref.found_elsewhere or ref.mention.form in ("link", "entry") or ref.path.startswith("/"):
        return exact[0] if exact else None
    name = tail_of(ref.path)
    if "/" not in name and not ref.bare and not has_file_name(name):
        return None  # `./data` is one place, and not any folder of that name
    former = [path for path in _removed_index(repo).ending_in(name) if tree.resolve(path) is None]
    if ref.bare and (folder := ref.mention.site.source.folders[0]):
        former = [path for path in former if path.startswith(folder + "/")]  # a package's file speaks of its own
    return _latest(repo, former)


def _former_match(repo: Repo, ref: UnresolvedPath) -> _FormerPath | None:
    start, removal_history = before_wildcard(ref.path), repo.removal_history
    for base in ref.bases if start.strip("./") else ():  # `**/*.snap` is a kind of file, not a place
        folder = joined(base, start)
        if not finder_of(repo).has(folder) and removal_history.removals_at(folder):
            return _FormerPath(folder, base)
        matches = matching(ref.path, [removal.path for removal in removal_history.removals_at(folder)])
        if former := _latest(repo, matches):
            return former._replace(base=base)
    if not start and re.search(r"\w{4}.*\.", ref.path):  # `*_mapper.go` is a name
        in_change = matching(ref.path, removal_history.in_change.paths)
        return _latest(repo, in_change or matching(ref.path, removal_history.ever.paths))
    return None


@memoized
def _removed_index(repo: Repo) -> PathIndex:
    return PathIndex(repo.removal_history.ever.paths)


def _latest(repo: Repo, paths: Iterable[str]) -> _FormerPath | None:
    path = min(paths, key=lambda path: min(repo.removal_history.removals_at(path)), default=None)
    return None if path is None else _FormerPath(path, None)


def _by_history(
    repo: Repo, ref: UnresolvedPath, excuse: Excuse | None, former: _FormerPath, removed: RemovedPath
) -> Verdict | None:
    """A line that outlived its target is dead, whatever it says. One written afterwards may mean something else."""
    mention, is_pattern = ref.mention, is_glob(ref.path)
    held = held_before(repo, mention.site, removed.removal.commit)
    exact, for_any_project = former.base is not None, mention.site.source.for_any_project
    missing = former.path.removeprefix(finder_of(repo).deepest_folder(former.path))
    if is_build_output(missing) and not removed.now_at and not (exact and held == "line" and not excuse):
        return None
    if ref.bare and not exact and _CONVENTIONAL.fullmatch(ref.path) and not removed.now_at and removed.removal.commit:
        return None  # many projects have a `values.yaml`, so one that was deleted somewhere proves little
    if ref.bare and removed.now_at in ref.found_elsewhere:
        return None  # the name still finds it
    # An example that was once a real path is not made up, and a path named while it existed was meant.
    outweighed = exact and not ref.bare and (excuse == "example" or (held == "reference" and excuse != "past"))
    # A scaffolding skill names the same dot folders, and draws the same trees, as the repository that holds it.
    is_scaffolding = for_any_project and (mention.form == "entry" or re.match(r"(?:\./)?\.\w", ref.path))
    if held == "line" and not is_scaffolding:
        proven = exact or not (for_any_project or excuse not in (None, "made"))
    elif (excuse and not outweighed) or ref.found_elsewhere or not _speaks_of_this_repository(repo, ref):
        return None
    else:
        is_code = is_code_file(ref.path) and mention.form == "span" and not looks_made_up(ref.path)
        is_ours = mention.form == "link" or not re.match(r"/[^/]*/?[^/]*$|\.\w", ref.path)
        proven = held == "reference" or is_code or (exact and not ref.bare and is_ours)
    if not proven and (ref.bare or not exact):
        return None
    is_as_written = exact and not is_pattern and ref.path == mention.path
    evidence = removed.evidence if is_as_written else f"{former.path}: {removed.evidence}"
    state = "matches nothing any more" if is_pattern else "no longer exists"
    verdict = Verdict(ref, state, evidence, "high" if proven else "medium", None if is_pattern else removed.now_at)
    return verdict._replace(pinned=(exact and not ref.bare) or removed.removal.commit is None)


def _by_hints(repo: Repo, ref: UnresolvedPath, excuse: Excuse | None) -> Verdict | None:
    mention = ref.mention
    if (
        excuse not in (None, "example")
        or (ref.found_elsewhere and not _is_run_from_a_named_folder(ref))
        or ref.path != mention.path
        or not _speaks_of_this_repository(repo, ref)
    ):
        return None
    if mention.form == "link":
        return None if excuse else _of_link(repo, ref)
    hint = hint_for(repo, ref)
    # An example, an argument of unknown use, or what may be a route or an absolute path, needs more than its shape.
    is_doubtful = excuse or mention.form == "argument" or ref.path.startswith("/")
    if hint is None or (is_doubtful and not (hint.likely or hint.from_history)):
        return None
    # A file most of whose paths are missing was written for some other project.
    fits_this_project = hint.from_history or ref.whole_file.lost <= max(3, ref.whole_file.found)
    is_sure = hint.strong and fits_this_project and (hint.likely is not None or not may_hide_an_excuse(mention.site))
    state = "matches nothing" if is_glob(ref.path) else "does not exist"
    evidence = hint.evidence + "; history was not available" * repo.removal_history.partial
    return Verdict(ref, state, evidence, "high" if is_sure else "medium", likely=hint.likely)


def _is_run_from_a_named_folder(ref: UnresolvedPath) -> bool:
    """After a `cd`, a script of that name further down is no help to the command."""
    mention = ref.mention
    is_after_cd = mention.form == "script" and bool(mention.starts and mention.starts[0])
    return is_after_cd and all(path.startswith(ref.bases[0] + "/") for path in ref.found_elsewhere)


def _of_link(repo: Repo, ref: UnresolvedPath) -> Verdict | None:
    """A link needs no other hint that it is meant as a path."""
    path = ref.candidates[0]
    folder = finder_of(repo).deepest_folder(path)
    missing = path.removeprefix(folder).strip("/")
    if is_build_output(missing) or re.search(r"path/to|\b(?:foo|bar|your|xxx)\b", missing):
        return None
    if looks_made_up(missing) and not has_file_name(missing):
        return None
    same_name = repo.tree.named(posixpath.basename(path))
    if len(same_name) == 1:
        [only] = same_name
        return Verdict(ref, "does not exist", f"the only file of that name is {only}", "high", likely=only)
    return Verdict(ref, "does not exist", f"{folder or 'the root folder'} has no {missing}", "high")


def _speaks_of_this_repository(repo: Repo, ref: UnresolvedPath) -> bool:
    """A skill or a template may speak of any project. A path into its own folder, or among live ones, does not."""
    source = ref.mention.site.source
    if not source.for_any_project:
        return True
    first = ref.path.removeprefix("./").partition("/")[0]
    own_folder = posixpath.join(posixpath.dirname(source.path), first)
    if not any(role.kind == "skill" for role in source.roles):
        return False
    if first in _SKILL_FOLDERS and (repo.tree.is_folder(own_folder) or ref.mention.form == "link"):
        return True
    folder, (found, lost) = posixpath.dirname(ref.path), ref.whole_file
    is_installed_here = source.path.startswith(".") and lost <= max(1, found // 3)
    return is_installed_here and first[:1].isalpha() and bool(folder) and repo.tree.is_folder(folder)
