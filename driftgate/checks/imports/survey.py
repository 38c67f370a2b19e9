"""Walks every session that an agent could start in the repository, once for all four checks."""

from collections import ChainMap
from collections.abc import Container, Iterator
from typing import NamedTuple

from driftgate.agents import walk
from driftgate.agents.files import instruction_files
from driftgate.agents.loaders import CLAUDE, COPILOT, GEMINI, Import, Loader, extension
from driftgate.agents.walk import ImportGraph, Step
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Finding, unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.markdown import SUFFIXES
from driftgate.inputs import Repo

MAX_STEPS = 500_000
DOCUMENT_TYPES = (*SUFFIXES, ".txt", ".rst")


class Reading(NamedTuple):
    """A file of prose that a loader expands."""

    loader: Loader
    path: str
    imports: list[Import]
    session: Container[str]  # the files that load along with it


class Survey(NamedTuple):
    graphs: list[ImportGraph]
    readings: list[Reading]
    lost: list[tuple[Loader, Step]]  # imports past the hop limit, of files that load in no other way
    errors: dict[str, Unreadable]


def survey_of(repo: Repo) -> Survey:
    survey = _survey(repo)
    if not (survey.readings or survey.errors):
        raise NotApplicable("there is no instruction file whose imports an agent expands")
    return survey


def blind_spots(check: str, survey: Survey) -> Iterator[Finding]:
    return (unreadable(check, error) for error in survey.errors.values())


def is_prose(path: str) -> bool:
    """Loaders search imported source code too, but an `@` there is not meant for them."""
    return extension(path) in ("", *DOCUMENT_TYPES)


@memoized
def _survey(repo: Repo) -> Survey:
    survey = Survey([], [], [], {})
    files = instruction_files(repo.tree)
    try:
        gemini_starts = walk.gemini_starts(repo.tree, walk.gemini_file_names(repo.tree))
    except Unreadable as error:
        survey.errors[error.path] = error
        gemini_starts = walk.gemini_starts(repo.tree, ["GEMINI.md"])
    _walk_sessions(repo, CLAUDE, walk.claude_starts(files), survey)
    _walk_sessions(repo, GEMINI, gemini_starts, survey)
    _walk_sessions(repo, COPILOT, walk.copilot_starts(files), survey)
    return survey


def _walk_sessions(repo: Repo, loader: Loader, by_folder: walk.Starts, survey: Survey) -> None:
    """A session in a folder loads the files of the folders above it first."""
    graph = ImportGraph(repo.tree, loader)
    survey.graphs.append(graph)
    # An assumed token rule has nothing to add about a file that a known one has read.
    read = set() if loader.rule_known else {reading.path for reading in survey.readings}
    loaded_in: dict[str, dict[str, Step]] = {}
    step_count = 0
    for folder in sorted(by_folder):
        session = ChainMap({}, *(loaded_in[above] for above in walk.folders_down_to(folder) if above in loaded_in))
        steps = list(graph.walk(filter(repo.owns, by_folder[folder]), session))
        if (step_count := step_count + len(steps)) > MAX_STEPS:
            remedy = "list the folders that hold no real instructions under `exclude` in .driftgate.yml"
            raise Unavailable(f"the instruction files lead to more than {MAX_STEPS:,} imports", remedy)
        loaded = loaded_in[folder] = {step.path: step for step in steps if step.outcome == "loaded"}
        session.update(loaded)
        survey.lost.extend((loader, step) for step in steps if step.outcome == "too-deep" and step.path not in session)
        for path, step in loaded.items():
            if path in read or not (is_prose(path) and repo.owns(path)):
                continue
            read.add(path)
            imports = graph.imports(step.name)
            if path in graph.unreadable:
                survey.errors[path] = graph.unreadable[path]
            else:
                survey.readings.append(Reading(loader, path, imports, session))
