"""A linter that is configured, and that CI never runs.

CI's commands are followed through reusable workflows, local actions, scripts and task runners.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.linters.config import LINTERS, Linter, configs
from driftgate.core.check import Files, check
from driftgate.core.config import PRE_COMMIT_CONFIG
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.tasks import FILE_NAMES
from driftgate.hub.calls import Calls, walk, workflow_paths
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.tree import Tree

_ID = "linters.ci"
_DOTNET_TOOLS = ".config/dotnet-tools.json"
_OTHER_CI = (".gitlab-ci.yml", ".circleci/config.yml", "azure-pipelines.yml", "Jenkinsfile", ".travis.yml")
_LINTER_SUITE = regex(r"super-linter|megalinter|trunk-action|lint-action", re.IGNORECASE)
_RUNNERS = {
    r"pre[-_]commit|prek": (PRE_COMMIT_CONFIG,),
    **{runner: FILE_NAMES[runner] for runner in ("make", "just", "task", "nox")},
    r"tox": ("tox.ini", "tox.toml", "pyproject.toml"),
    r"hatch|poe|pdm|pixi": ("pyproject.toml", "hatch.toml", "pixi.toml"),
    r"nix": ("flake.nix",),
    r"mise": ("mise.toml", ".mise.toml"),
    r"lefthook": ("lefthook.yml", ".lefthook.yml"),
    r"husky": (".husky/task-runner.json",),
    r"npm|pnpm|yarn|bun": ("package.json",),
}
_SCRIPT_SUFFIXES = (".sh", ".bash", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".mk")
# A comment, a table's heading or an installation names a linter without running it.
_NO_RUN = regex(r"^[ \t]*+(?:#|\[tool\.).*|\b(?:install|add) [^\n;&|]*+", re.MULTILINE)


class _Pipeline(NamedTuple):
    commands: list[str]
    followed: list[str]  # scripts and task files, any of which may start more than it shows
    unread: list[str]  # what CI hands work to, and this run cannot see
    broken: list[Unreadable]  # the files of the pipeline that cannot be read


@check(
    "linters.ci",
    level="drift",
    reads=Files("*"),
    house_style=True,
    unless=NOT_SET_UP,
    bad={
        "cspell.json": '{"language": "en"}\n',
        ".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: pytest\n",
    },
    good={".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: pytest && npx cspell .\n"},
)
def ci(repo: Repo) -> Iterator[Finding]:
    """CI does not run a configured linter.

    Rules that only an editor applies hold only for those who use that editor.

    Applies: Linters configured at the root, once the config or a hub asks for it.
    """
    configured = {linter: places[0] for linter in LINTERS if (places := _signs_of(repo, linter))}
    if not configured:
        raise NotApplicable("no known linter is configured")
    pipeline = _read_pipeline(repo)
    unseen = [
        linter for linter in configured if not any(_names_program(linter.runs, text) for text in pipeline.commands)
    ]
    if unseen and pipeline.broken:
        yield from (unreadable(_ID, error) for error in pipeline.broken)
    else:
        yield from (_not_run(linter, configured[linter], pipeline) for linter in unseen)


def _signs_of(repo: Repo, linter: Linter) -> list[Place]:
    """A .NET tool needs no config of its own, so being listed as one counts."""
    listed = repo.tree.is_file(_DOTNET_TOOLS) and f'"{linter.name}"' in repo.tree.document(_DOTNET_TOOLS).text
    return configs(repo, linter) + ([Place(_DOTNET_TOOLS)] if listed else [])


def _not_run(linter: Linter, place: Place, pipeline: _Pipeline) -> Finding:
    if pipeline.unread:
        return found(
            _ID,
            place,
            linter.name,
            f"whether CI runs {linter.name} could not be seen",
            evidence=f"not read: {listing(sorted(set(pipeline.unread)))}",
            remedy=f"confirm that one of those runs {linter.name}",
            level="unverified",
        )
    followed = sorted(pipeline.followed)
    return found(
        _ID,
        place,
        linter.name,
        f"{linter.name} is configured, but no workflow runs it",
        evidence=f"it is not named in {listing(followed)} either" if followed else "",
        remedy=f"run {linter.name} in a workflow, or remove its config",
        confidence="medium" if followed else "high",
    )


def _read_pipeline(repo: Repo) -> _Pipeline:
    pipeline = _from_workflows(repo)
    pending = [path for text in pipeline.commands for path in _started_by(repo.tree, text)]
    if _uses_pre_commit_ci(repo.tree):
        pending.append(PRE_COMMIT_CONFIG)
    seen = set()
    while pending:
        if (path := pending.pop()) in seen:
            continue
        seen.add(path)
        try:
            text = _commands_in(repo.tree.document(path))
        except Unreadable as error:
            pipeline.broken.append(error)
            continue
        pipeline.commands.append(text)
        pipeline.followed.append(path)
        pending += _started_by(repo.tree, text)
    return pipeline


def _from_workflows(repo: Repo) -> _Pipeline:
    calls = Calls(repo.tree, repo.membership.hub, workflow_paths(repo.tree))
    unread = list(filter(repo.tree.is_file, _OTHER_CI))
    broken = list(calls.broken)
    texts = []
    for part in walk(calls.workflows):
        # Inputs and matrix values may be put into a command.
        texts += [text for key in ("run", "with", "strategy") for text in _scalars(part.node.get(key))]
        for uses in _scalars(part.node.get("uses")):
            if part.unread or _LINTER_SUITE.search(uses):
                unread.append(uses)
            elif not part.inner:
                texts.append(uses)
    return _Pipeline([_NO_RUN.sub("", "\n".join(texts))], [], unread, broken)


def _uses_pre_commit_ci(tree: Tree) -> bool:
    return tree.is_file(PRE_COMMIT_CONFIG) and any(
        line.startswith("ci:") for line in tree.document(PRE_COMMIT_CONFIG).lines
    )


def _commands_in(document: Document) -> str:
    texts = _scalars(parse_data(document).get("scripts")) if document.path == "package.json" else [document.text]
    return _NO_RUN.sub("", "\n".join(texts))


def _scalars(node: Node | None) -> list[str]:
    if node is None:
        return []
    members = node.elements() or [member for _, member in node.items()]
    return [text for member in members for text in _scalars(member)] if members else [node.text]


def _started_by(tree: Tree, text: str) -> list[str]:
    paths = [path for runner, files in _RUNNERS.items() if _names_program(runner, text) for path in files]
    for word in dict.fromkeys(re.findall(r"[\w./-]+", text)):
        if word.endswith(_SCRIPT_SUFFIXES) or ("/" in word and "." not in posixpath.basename(word)):
            paths.append(word.lstrip("/"))
    return list(filter(None, map(tree.real_file, paths)))


def _names_program(program: str, text: str) -> bool:
    """Whether the text names a program, as opposed to its config file or its cache."""
    pattern = rf"(?<![a-z0-9.])(?:{program})(?![a-z0-9]|_cache|\.(?:json|toml|ini|ya?ml|config))"
    return re.search(pattern, text, re.IGNORECASE) is not None
