"""Weighs the evidence on each path that leads nowhere. Only what is proven gets high confidence."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import role_of
from driftgate.checks.refs import shapes
from driftgate.checks.refs.cues import Cue, cue_at, is_put_to_use, may_hide_a_cue
from driftgate.checks.refs.literals import named_in_code
from driftgate.checks.refs.places import places_of
from driftgate.checks.refs.proof import Trace, age_of, trace_of
from driftgate.checks.refs.signs import sign_of
from driftgate.checks.refs.survey import Gap, is_definite
from driftgate.core.finding import Confidence
from driftgate.core.lazy import regex
from driftgate.inputs import Repo
from driftgate.repo.removals import RemovedPath
from driftgate.repo.tree import differ_in_accents

# Names that a tool or a framework lays down.
_CONVENTIONAL = regex(
    r"[a-z]+\.(?:ya?ml|json|toml|ini|cfg|conf|tf|txt)|(?:conftest|__init__|__main__)\.py"
    r"|(?:index|page|layout|loading|error|not-found|route|middleware|proxy)\.[jt]sx?"
)
_SKILL_FOLDERS = ("references", "reference", "scripts", "assets", "templates", "examples", "resources", "rules")


class Verdict(NamedTuple):
    gap: Gap
    state: str  # completes "<path> ..."
    evidence: str
    confidence: Confidence
    now_at: str | None = None  # where it is for certain
    likely: str | None = None
    pinned: bool = False  # history has this very path, or the change in hand removes it


def verdicts(repo: Repo, gaps: list[Gap]) -> Iterator[Verdict]:
    weighed = list(_weighed(repo, gaps))
    in_code = named_in_code(repo, {name for verdict in weighed if (name := _run_time_name(verdict))})
    for verdict in weighed:
        if path := in_code.get(_run_time_name(verdict)):
            yield verdict._replace(confidence="medium", evidence=f"{verdict.evidence}; but {path} names it")
        else:
            yield verdict


def _run_time_name(verdict: Verdict) -> str:
    """The name of a data file that the evidence does not tie to one place in the repository; otherwise empty."""
    gap = verdict.gap
    is_data = shapes.has_file_name(gap.path) and not (shapes.is_source_file(gap.path) or shapes.is_glob(gap.path))
    is_loose = verdict.confidence == "high" and not (verdict.now_at or verdict.likely or verdict.pinned)
    return posixpath.basename(gap.path) if is_data and is_loose and gap.mention.form in ("span", "prose") else ""


def _weighed(repo: Repo, gaps: list[Gap]) -> Iterator[Verdict]:
    cued = [(gap, _cue(gap)) for gap in gaps]
    # What a file says of a path in one place holds wherever else it names that path.
    said = {(_key(gap), cue) for gap, cue in cued}
    open_gaps = []
    for gap, own_cue in cued:
        cue: Cue | None = own_cue or ("made" if (_key(gap), "made") in said else None)
        if (_key(gap), "absent") in said:
            continue
        if verdict := _wrong_case(repo, gap, cue):
            yield verdict
        else:
            open_gaps.append((gap, cue, trace_of(repo, gap)))
    removed_paths = repo.removal_history.removed_paths({trace.path for _, _, trace in open_gaps if trace})
    for gap, cue, trace in open_gaps:
        verdict = _by_history(repo, gap, cue, trace, removed_paths[trace.path]) if trace else None
        verdict = verdict or _by_signs(repo, gap, cue)
        if verdict and not _named_beside(gap, verdict.now_at or verdict.likely):
            yield verdict


def _key(gap: Gap) -> tuple[str, str]:
    return gap.mention.site.source.path, posixpath.normpath(gap.path)


def _named_beside(gap: Gap, right: str | None) -> bool:
    """A line that gives the right path too is about the difference."""
    if right is None or gap.mention.form == "link":
        return False
    name = posixpath.basename(right) if gap.bare else right
    rest = gap.mention.site.nearby.replace(gap.mention.site.written, " ")
    return re.search(rf"(?<![\w/.-]){re.escape(name)}/?(?![\w/-])", rest) is not None


def _cue(gap: Gap) -> Cue | None:
    """Nobody links to a file in order to say that it is gone, or that it lies in another repository."""
    if gap.mention.form == "link":
        return cue_at(gap.mention.site, among=("absent", "example"))
    site, at_home = gap.mention.site, gap.section.mostly_found
    if (gap.mention.form == "script" or shapes.is_model(gap.path)) and is_put_to_use(site):
        return cue_at(site, among=("absent", "example", "elsewhere"), at_home=at_home)
    return cue_at(site, at_home=at_home)


def _wrong_case(repo: Repo, gap: Gap, cue: Cue | None) -> Verdict | None:
    mention = gap.mention
    if cue or gap.namesakes or not is_definite(mention) or (gap.bare and mention.form == "prose"):
        return None
    real = next(filter(None, map(places_of(repo).in_other_case, gap.candidates)), None)
    if real is None or _named_beside(gap, real) or not _speaks_of_this_repository(repo, gap):
        return None
    if gap.bare and role_of(gap.path) and "/" in real and not mention.site.source.roles and mention.form != "link":
        return None  # a manual that speaks of `AGENTS.md` does not mean its own page agents.md
    if any(differ_in_accents(real, candidate) for candidate in gap.candidates):
        return Verdict(gap, "encodes its accents differently, which fails on Linux", f"it is {real!a}", "high", real)
    return Verdict(gap, "has the wrong letter case", f"it is {real}", "high", real)


def _by_history(repo: Repo, gap: Gap, cue: Cue | None, trace: Trace, removed: RemovedPath) -> Verdict | None:
    """A line that outlived its target is dead, whatever it says. One written afterwards may mean something else."""
    mention, is_glob = gap.mention, shapes.is_glob(gap.path)
    age = age_of(repo, mention.site, removed.removal.commit)
    exact = trace.base is not None
    missing = trace.path.removeprefix(places_of(repo).deepest_folder(trace.path))
    if shapes.is_output(missing) and not removed.now_at and not (exact and age == "line" and not cue):
        return None
    if gap.bare and not exact and _CONVENTIONAL.fullmatch(gap.path) and not removed.now_at and removed.removal.commit:
        return None  # many projects have a `values.yaml`, so one that was deleted somewhere proves little
    if gap.bare and removed.now_at in gap.namesakes:
        return None  # the name still finds it
    # An example that was once a real path is not made up, and a path named while it existed was meant.
    outweighed = exact and not gap.bare and (cue == "example" or (age == "reference" and cue != "past"))
    # A scaffolding skill names the same dot folders, and draws the same trees, as the repository that holds it.
    is_scaffolding = mention.site.source.portable and (mention.form == "entry" or re.match(r"(?:\./)?\.\w", gap.path))
    if age == "line" and not is_scaffolding:
        proven = exact or not (mention.site.source.portable or cue not in (None, "made"))
    elif (cue and not outweighed) or gap.namesakes or not _speaks_of_this_repository(repo, gap):
        return None
    else:
        is_code = shapes.is_source_file(gap.path) and mention.form == "span" and not shapes.looks_made_up(gap.path)
        is_ours = mention.form == "link" or not re.match(r"/[^/]*/?[^/]*$|\.\w", gap.path)
        proven = age == "reference" or is_code or (exact and not gap.bare and is_ours)
    if not proven and (gap.bare or not exact):
        return None
    evidence = (
        removed.evidence if exact and not is_glob and gap.path == mention.path else f"{trace.path}: {removed.evidence}"
    )
    state = "matches nothing any more" if is_glob else "no longer exists"
    verdict = Verdict(gap, state, evidence, "high" if proven else "medium", None if is_glob else removed.now_at)
    return verdict._replace(pinned=(exact and not gap.bare) or removed.removal.commit is None)


def _by_signs(repo: Repo, gap: Gap, cue: Cue | None) -> Verdict | None:
    mention = gap.mention
    if (
        cue not in (None, "example")
        or (gap.namesakes and not _is_run_from_a_named_folder(gap))
        or gap.path != mention.path
        or not _speaks_of_this_repository(repo, gap)
    ):
        return None
    if mention.form == "link":
        return None if cue else _of_link(repo, gap)
    sign = sign_of(repo, gap)
    # An example, an argument of unknown use, or what may be a route or an absolute path, needs more than its shape.
    is_doubtful = cue or mention.form == "argument" or gap.path.startswith("/")
    if sign is None or (is_doubtful and not (sign.likely or sign.from_history)):
        return None
    # A file most of whose paths are missing was written for some other project.
    at_home = sign.from_history or gap.whole_file.lost <= max(3, gap.whole_file.found)
    is_sure = sign.strong and at_home and (sign.likely is not None or not may_hide_a_cue(mention.site))
    state = "matches nothing" if shapes.is_glob(gap.path) else "does not exist"
    evidence = sign.evidence + "; history was not available" * repo.removal_history.partial
    return Verdict(gap, state, evidence, "high" if is_sure else "medium", likely=sign.likely)


def _is_run_from_a_named_folder(gap: Gap) -> bool:
    """After a `cd`, a script of that name further down is no help to the command."""
    mention = gap.mention
    is_after_cd = mention.form == "script" and bool(mention.starts and mention.starts[0])
    return is_after_cd and all(path.startswith(gap.bases[0] + "/") for path in gap.namesakes)


def _of_link(repo: Repo, gap: Gap) -> Verdict | None:
    """A link needs no other sign that it is meant as a path."""
    path = gap.candidates[0]
    folder = places_of(repo).deepest_folder(path)
    missing = path.removeprefix(folder).strip("/")
    if shapes.is_output(missing) or re.search(r"path/to|\b(?:foo|bar|your|xxx)\b", missing):
        return None
    if shapes.looks_made_up(missing) and not shapes.has_file_name(missing):
        return None
    namesakes = repo.tree.named(posixpath.basename(path))
    if len(namesakes) == 1:
        [only] = namesakes
        return Verdict(gap, "does not exist", f"the only file of that name is {only}", "high", likely=only)
    return Verdict(gap, "does not exist", f"{folder or 'the root folder'} has no {missing}", "high")


def _speaks_of_this_repository(repo: Repo, gap: Gap) -> bool:
    """A skill or a template may speak of any project. A path into its own folder, or among live ones, does not."""
    source = gap.mention.site.source
    if not source.portable:
        return True
    first = gap.path.removeprefix("./").partition("/")[0]
    own_folder = posixpath.join(posixpath.dirname(source.path), first)
    if not any(role.kind == "skill" for role in source.roles):
        return False
    if first in _SKILL_FOLDERS and (repo.tree.is_folder(own_folder) or gap.mention.form == "link"):
        return True
    folder, (found, lost) = posixpath.dirname(gap.path), gap.whole_file
    is_installed_here = source.path.startswith(".") and lost <= max(1, found // 3)
    return is_installed_here and first[:1].isalpha() and bool(folder) and repo.tree.is_folder(folder)
