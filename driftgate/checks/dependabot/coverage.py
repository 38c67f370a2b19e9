"""What Dependabot's entries leave out: manifests in the tree, and the registry's long-lived branches."""

import posixpath
import re
from collections.abc import Iterator

from driftgate.checks.dependabot.updates import (
    CONFIG_PATHS,
    ECOSYSTEMS,
    Update,
    config_path,
    example_config,
    read_updates,
)
from driftgate.core.check import Files, Names, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found, unreadable
from driftgate.core.lazy import regex
from driftgate.formats.data import parse_data
from driftgate.formats.globs import matches
from driftgate.hub.registry import WORKING_BRANCH
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.authored import EXAMPLES, TEST_DATA, in_folder
from driftgate.repo.tree import Tree

_COVERAGE_ID = "dependabot.coverage"
_BRANCH_ID = "dependabot.target-branch"
_NEEDS_NO_UPDATES = EXAMPLES, TEST_DATA, r"_*(?:demos?|snippets|playgrounds?|\.devcontainer)_*"
_IN_TESTS = regex(r"(?:^|/)(?:[\w-]*[-_])?(?:tests?|e2e)_*/")  # often an input, not a project
_RENOVATE = ("renovate.json", "renovate.json5", ".renovaterc", ".renovaterc.json", ".renovaterc.json5")
_ROOTED = ("github-actions", "devcontainers")  # their files sit at a fixed path from the root
# Each file that lists members by glob, with the keys of that list.
_WORKSPACES = {
    "npm": (
        ("package.json", ("workspaces",)),
        ("package.json", ("workspaces", "packages")),
        ("pnpm-workspace.yaml", ("packages",)),
        ("lerna.json", ("packages",)),
    ),
    "cargo": (("Cargo.toml", ("workspace", "members")),),
    "pip": (("pyproject.toml", ("tool", "uv", "workspace", "members")),),
}
_SOLUTIONS = (".sln", ".slnx", ".proj")


@check(
    "dependabot.coverage",
    level="drift",
    reads=Files("*"),
    house_style=True,
    unless=NOT_SET_UP,
    bad={**example_config("npm, directory: /"), "Dockerfile": "FROM node:22\n"},
    good=example_config("npm, directory: /", "docker, directory: /"),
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
    if in_folder(path, *_NEEDS_NO_UPDATES):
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
            if any(_takes_in(repo.tree, name, root, path) for root in above):
                continue
            if ecosystem.evidence and not re.search(ecosystem.evidence, repo.tree.document(path).text, re.MULTILINE):
                continue
        except Unreadable as error:
            yield unreadable(_COVERAGE_ID, error)
            continue
        folder = _entry_folder(repo, name, folder, path)
        covered.add(folder)  # the entry that is asked for here would serve the folder's members too
        yield found(
            _COVERAGE_ID,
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
        return next((root for root in _ancestors(folder) if _takes_in(repo.tree, name, root, path)), folder)
    except Unreadable:
        return folder


def _ancestors(folder: str) -> Iterator[str]:
    while folder:
        folder = posixpath.dirname(folder)
        yield folder


def _takes_in(tree: Tree, ecosystem: str, root: str, manifest: str) -> bool:
    """Whether a workspace or solution in `root` has the manifest as a member."""
    relative = manifest[len(root) :].lstrip("/")
    folder = posixpath.dirname(relative)
    if ecosystem == "nuget":
        return _in_solution(tree, root, relative)
    if ecosystem in ("maven", "gradle"):  # modules are often computed, so one below the root is taken to be listed
        return True
    if ecosystem == "pip" and relative.endswith(".txt") and "/" not in folder:  # Dependabot looks one folder down
        return True
    globs = _member_globs(tree, ecosystem, root)
    left_out = any(matches(glob[1:], folder) for glob in globs if glob.startswith("!"))
    return not left_out and any(matches(glob, folder) for glob in globs)


def _member_globs(tree: Tree, ecosystem: str, root: str) -> list[str]:
    globs = []
    for name, keys in _WORKSPACES.get(ecosystem, ()):
        path = posixpath.join(root, name)
        if tree.is_file(path) and (members := parse_data(tree.document(path)).get(*keys)):
            globs += [posixpath.normpath(member.text) for member in members.elements()]
    return globs


def _in_solution(tree: Tree, root: str, project: str) -> bool:
    solutions = [path for path, name in tree.files_under(root) if name.endswith(_SOLUTIONS) and "/" not in name]
    spellings = f'"{project}"', '"' + project.replace("/", "\\") + '"'
    return any(spelling in tree.document(path).text for path in solutions for spelling in spellings)


@check(
    "dependabot.target-branch",
    level="drift",
    reads=Files(*CONFIG_PATHS) + Names("*"),  # a glob stands for the folders that exist
    needs=("hub",),
    house_style=True,
    unless=NOT_SET_UP,
    bad={"hub:registry/repos.yml": "repos: [{name: shop, hasDevelop: true}]\n", **example_config("npm, directory: /")},
    good=example_config("npm, directory: /", "npm, directory: /, target-branch: develop"),
)
def target_branch(repo: Repo) -> Iterator[Finding]:
    """Dependabot's target branches differ from the registry's branches.

    When updates reach one long-lived branch alone, the other falls behind and the next merge conflicts.

    Applies: Registered repositories with a Dependabot config, once the config or the hub asks for it.
    """
    updates = [update for update in read_updates(repo) if not update.security_only]
    if not repo.member.listed:
        raise NotApplicable("the registry does not list this repository")
    default, has_develop = repo.member.entry["groundTruthBranch"], repo.member.entry.get("hasDevelop")
    wanted = list(dict.fromkeys([default, WORKING_BRANCH] if has_develop else [default]))
    reached: dict[tuple[str, str], set[str]] = {}
    for update in updates:
        reached.setdefault((update.ecosystem, update.branch or default), set()).update(_folders(repo, update))
    for update in updates:
        if update.branch == WORKING_BRANCH and has_develop is False:
            yield found(
                _BRANCH_ID,
                update.place,
                f"{update.ecosystem} {update.written} {WORKING_BRANCH}",
                f"the {update.ecosystem} entry for {update.written} targets {WORKING_BRANCH}",
                evidence="the registry says `hasDevelop: false`",
                remedy="remove its `target-branch`, or correct the registry",
            )
        elif has_develop is not None and (update.branch or default) in wanted:
            yield from _unreached(repo, update, wanted, reached)


def _unreached(
    repo: Repo, update: Update, wanted: list[str], reached: dict[tuple[str, str], set[str]]
) -> Iterator[Finding]:
    folders = _folders(repo, update)
    for branch in wanted:
        if folders.isdisjoint(reached.get((update.ecosystem, branch), ())):
            yield found(
                _BRANCH_ID,
                update.place,
                f"{update.ecosystem} {update.written} {branch}",
                f"{update.ecosystem} updates for {update.written} do not reach {branch}",
                evidence=f"the registry gives this repository {' and '.join(wanted)}",
                remedy=f"add the same entry with `target-branch: {branch}`",
            )


def _folders(repo: Repo, update: Update) -> set[str]:
    return {update.folder, *update.folders(repo.tree)}
