"""The memory of one project or of a folder of projects, from options to report."""

import os
from contextlib import ExitStack
from functools import partial

from driftgate.agents.files import MEMORY_FILES
from driftgate.checks.memory.between import between_projects
from driftgate.checks.memory.contradictions import contradictions
from driftgate.checks.memory.files import memory_files
from driftgate.checks.memory.findings import as_finding
from driftgate.checks.memory.model import Claim, Result, unseen
from driftgate.checks.memory.report import MemoryReport, Project
from driftgate.checks.memory.survey import checked_claims
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.finding import Place
from driftgate.engine.audit import lookups_for, open_repo, open_subject, repository_slug
from driftgate.engine.policy import Options
from driftgate.engine.silence import by_config, inline_reason
from driftgate.inputs import Repo
from driftgate.repo.clock import stamp_time
from driftgate.repo.git import Location, locate, repository_name


def run_memory(options: Options) -> MemoryReport:
    location = locate(options.path)
    folders = {} if location.git else _project_folders(location.root)
    with ExitStack() as stack:
        if folders:
            return MemoryReport("All Projects", stamp_time(), _workspace(folders, options, stack), True)
        name = repository_name(location)
        project = _project(name, _open(options, stack, alone=True), [])
        return MemoryReport(name, stamp_time(), [project], False)


def _project_folders(root: str) -> dict[str, str]:
    """The repositories in a plain folder, and the folder itself if it has a memory of its own."""

    def has_memory(folder: str) -> bool:
        return any(os.path.isfile(os.path.join(folder, name)) for name in MEMORY_FILES)

    try:
        children = {name: os.path.join(root, name) for name in sorted(os.listdir(root)) if not name.startswith(".")}
    except OSError as error:
        raise DriftgateError(f"{root}: {error.strerror}") from None
    folders = {name: path for name, path in children.items() if os.path.exists(os.path.join(path, ".git"))}
    if not has_memory(root):
        return {name: path for name, path in children.items() if name in folders or has_memory(path)}
    return {".": root, **folders} if folders else {}


def _workspace(folders: dict[str, str], options: Options, stack: ExitStack) -> list[Project]:
    repos, broken = {}, []
    for name, folder in folders.items():
        try:
            repo = _open(options._replace(path=folder), stack, alone=False)
            checked_claims(repo)  # what a server refuses costs this project alone
            repos[name] = repo
        except DriftgateError as error:
            broken.append(Project(name, [], [_unread("", str(error))]))
    shared: dict[str, list[Result]] = {name: [] for name in repos}
    for name, result in between_projects(repos):
        shared[name].append(result)
    projects = [_project(name, repo, shared[name]) for name, repo in repos.items()]
    return sorted([*projects, *broken], key=lambda project: project.name)


def _open(options: Options, stack: ExitStack, *, alone: bool) -> Repo:
    subject = open_subject(options, stack)
    slug = partial(repository_slug, subject.location, options) if alone else partial(_own_slug, subject.location)
    return open_repo(subject, options._replace(offline=True), stack, lookups_for(slug) if options.live else None)


def _own_slug(location: Location) -> str:
    """GITHUB_REPOSITORY cannot name every project of a folder."""
    name = repository_name(location)
    if "/" not in name:
        raise DriftgateError("its `origin` names no GitHub repository; run it without `--live`")
    return name


def _project(name: str, repo: Repo, shared: list[Result]) -> Project:
    documents, errors = memory_files(repo)
    results = [*checked_claims(repo), *shared, *(_unread(error.path, error.cause) for error in errors)]
    try:
        results += contradictions(repo) if documents else ()
    except Unreadable as error:
        results.append(_unread(error.path, error.cause))
    by_path = {document.path: document for document in documents}

    def is_silenced(result: Result) -> bool:
        if result.status not in ("stale", "contradiction"):
            return False
        finding = as_finding(result)
        return inline_reason(by_path[finding.path or ""], finding) is not None or not by_config(repo, [finding])[0]

    kept = sorted((result for result in results if not is_silenced(result)), key=lambda r: _position(r.claim.place))
    return Project(name, list(by_path), kept)


def _position(place: Place) -> tuple[str, int, int]:
    return place.path or "", place.line or 0, place.column or 0


def _unread(path: str, cause: str) -> Result:
    return unseen(Claim("file", Place(path), ""), f"could not be read: {cause}", "repair it")
