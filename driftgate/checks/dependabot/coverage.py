"""Manifests that no entry keeps up to date."""

import posixpath
import re
from collections.abc import Iterator

from driftgate.checks.dependabot.ecosystems import ECOSYSTEMS
from driftgate.checks.dependabot.members import takes_in
from driftgate.checks.dependabot.updates import CONFIG_PATHS, config_path, read_updates
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found, unreadable
from driftgate.core.lazy import regex
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.authored import EXAMPLES, TEST_DATA, in_folder

_ID = "dependabot.coverage"
_ASIDE = EXAMPLES, TEST_DATA, r"_*(?:demos?|snippets|playgrounds?|\.devcontainer)_*"
_IN_TESTS = regex(r"(?:^|/)(?:[\w-]*[-_])?(?:tests?|e2e)_*/")  # often an input, not a project
_RENOVATE = ("renovate.json", "renovate.json5", ".renovaterc", ".renovaterc.json", ".renovaterc.json5")
_ROOTED = ("github-actions", "devcontainers")  # their files sit at a fixed path from the root


@check(
    "dependabot.coverage",
    level="drift",
    reads=Files("*"),
    house_style=True,
    unless=NOT_SET_UP,
    bad={"TODO": "Workflows in .github/workflows, and entries for `npm` alone"},
    good={"TODO": "An entry for `github-actions` too"},
)
def coverage(repo: Repo) -> Iterator[Finding]:
    """No Dependabot entry covers a manifest.

    Dependencies that no entry covers get no version updates.

    Applies: Repositories without Renovate, once the config or a hub asks for it.
    """
    config = config_path(repo.tree)
    if any(repo.tree.is_file(folder + name) for folder in ("", ".github/") for name in _RENOVATE):
        raise NotApplicable("Renovate updates this repository")
    candidates = {name: paths for name in ECOSYSTEMS if (paths := _manifests(repo, name))}
    if not candidates:
        raise NotApplicable("the tree has no manifest that Dependabot updates")
    for name, paths in candidates.items():
        yield from _uncovered(repo, name, paths, config)


def _manifests(repo: Repo, name: str) -> list[str]:
    if not ECOSYSTEMS[name].implied_by:
        return []
    pattern = re.compile(ECOSYSTEMS[name].implied_by)
    if name in _ROOTED:
        return [path for path in repo.tree.files if pattern.fullmatch(path) and not repo.excluded(path)]
    named = (path for path in repo.tree.files if pattern.fullmatch(path.rpartition("/")[2]))
    return [path for path in named if _is_own(repo, name, path)]


def _is_own(repo: Repo, name: str, path: str) -> bool:
    if in_folder(path, *_ASIDE):
        return False
    project = posixpath.join(posixpath.dirname(path), "pyproject.toml")
    if name == "uv":  # a lock counts as generated, so its project file answers for it
        return repo.owns(project)
    locked = name == "pip" and repo.tree.is_file(posixpath.join(posixpath.dirname(path), "uv.lock"))
    return not locked and repo.owns(path)


def _uncovered(repo: Repo, name: str, paths: list[str], config: str | None) -> Iterator[Finding]:
    ecosystem = ECOSYSTEMS[name]
    updates = read_updates(repo) if config else []
    serving = [update for update in updates if update.ecosystem in (name, *ecosystem.served_by)]
    covered = {folder for update in serving for folder in update.folders(repo.tree)}
    if name == "github-actions" and ".github/workflows" in covered:
        return
    for path in sorted(paths, key=lambda path: path.count("/")):
        folder = "" if name in _ROOTED else posixpath.dirname(path)
        if folder in covered:
            continue
        above = [root for root in _ancestors(folder) if root in covered] if ecosystem.nests else []
        try:
            if any(takes_in(repo.tree, name, root, path) for root in above):
                continue
            if ecosystem.evidence and not re.search(ecosystem.evidence, repo.tree.document(path).text, re.MULTILINE):
                continue
        except Unreadable as error:
            yield unreadable(_ID, error)
            continue
        folder = _entry_folder(repo, name, folder, path)
        covered.add(folder)  # the entry that is asked for here would serve the folder's members too
        yield found(
            _ID,
            Place(config or CONFIG_PATHS[0]),
            f"{name} /{folder}",
            f"no {name} entry covers {path}",
            evidence=f"/{above[0]} does not list it as a member, though it may refer to it" if above else "",
            remedy=f"add an entry with `package-ecosystem: {name}` and `directory: /{folder}`",
            confidence="medium" if above or _IN_TESTS.search(path) else "high",
            related=[Related(path, None, "not kept up to date")],
        )


def _entry_folder(repo: Repo, name: str, folder: str, path: str) -> str:
    """The solution or workspace that lists the manifest, if there is one."""
    if name not in ("nuget", "npm", "cargo") or not folder:
        return folder
    try:
        return next((root for root in _ancestors(folder) if takes_in(repo.tree, name, root, path)), folder)
    except Unreadable:
        return folder


def _ancestors(folder: str) -> Iterator[str]:
    while folder:
        folder = posixpath.dirname(folder)
        yield folder
