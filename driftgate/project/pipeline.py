"""The commands that CI runs, followed through reusable workflows, local actions, scripts and task runners."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.tasks import FILE_NAMES
from driftgate.hub.calls import Calls, Part, walk, workflow_paths
from driftgate.inputs import Repo
from driftgate.repo.hook_config import PRE_COMMIT_CONFIG, hook_config_paths
from driftgate.repo.tree import Tree

_OTHER_CI = regex(
    r"Jenkinsfile|(?:\.(?:gitlab-ci|travis|drone|cirrus|woodpecker)|\.?appveyor|\.?azure-pipelines|bitbucket-pipelines"
    r"|\.(?:circleci|buildkite|woodpecker|azure-pipelines|gitlab/ci|gitlab-ci|(?:forgejo|gitea)/workflows)/.+)\.ya?ml"
)
_LINTER_SUITE = regex(r"super-linter|megalinter|trunk-action|lint-action", re.IGNORECASE)
_RUNNERS = {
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
# A comment, a table's heading or an installation names a program without running it.
_NO_RUN = regex(r"^[ \t]*+(?:#|\[tool\.).*|\b(?:install|add) [^\n;&|]*+", re.MULTILINE)


class Commands(NamedTuple):
    path: str
    text: str
    part: Part | None = None  # the job or step of a workflow; None for a whole file


class Pipeline(NamedTuple):
    commands: list[Commands]
    unread: list[str]  # what CI hands work to, and this run cannot see
    broken: list[Unreadable]  # the files of the pipeline that cannot be read

    @property
    def followed(self) -> list[str]:
        """Scripts and task files, any of which may start more than it shows."""
        return [commands.path for commands in self.commands if commands.part is None]


def read_pipeline(repo: Repo, also: Iterable[str] = ()) -> Pipeline:
    """From GitHub's workflows, and from the files in `also`, which are taken as plain text."""
    pipeline = _from_workflows(repo)
    pending = [*also, *_started_by(repo.tree, "\n".join(commands.text for commands in pipeline.commands))]
    if has_pre_commit_ci_settings(repo.tree):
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
        pipeline.commands.append(Commands(path, text))
        pending += _started_by(repo.tree, text)
    return pipeline


def other_ci_files(tree: Tree) -> list[str]:
    return list(filter(_OTHER_CI.fullmatch, tree.files))


def has_pre_commit_ci_settings(tree: Tree) -> bool:
    return tree.is_file(PRE_COMMIT_CONFIG) and any(
        line.startswith("ci:") for line in tree.document(PRE_COMMIT_CONFIG).lines
    )


def names_program(program: str, text: str) -> bool:
    """Whether the text names a program, as opposed to its config file or its cache."""
    pattern = rf"(?<![a-z0-9.])(?:{program})(?![a-z0-9]|_cache|\.(?:json|toml|ini|ya?ml|config))"
    return re.search(pattern, text, re.IGNORECASE) is not None


def scalars(node: Node | None) -> list[str]:
    if node is None:
        return []
    members = node.elements() or [member for _, member in node.items()]
    return [text for member in members for text in scalars(member)] if members else [node.text]


def _from_workflows(repo: Repo) -> Pipeline:
    calls = Calls(repo.tree, repo.membership.hub, workflow_paths(repo.tree))
    pipeline = Pipeline([], other_ci_files(repo.tree), list(calls.broken))
    for part in walk(calls.workflows):
        # Inputs and matrix values may be put into a command.
        texts = [text for key in ("run", "with", "strategy") for text in scalars(part.node.get(key))]
        for uses in scalars(part.node.get("uses")):
            if part.unread or _LINTER_SUITE.search(uses):
                pipeline.unread.append(uses)
            elif not part.inner:
                texts.append(uses)
        pipeline.commands.append(Commands(part.document.path, _NO_RUN.sub("", "\n".join(texts)), part))
    return pipeline


def _commands_in(document: Document) -> str:
    texts = scalars(parse_data(document).get("scripts")) if document.path == "package.json" else [document.text]
    return _NO_RUN.sub("", "\n".join(texts))


def _started_by(tree: Tree, text: str) -> list[str]:
    paths = [path for runner, files in _RUNNERS.items() if names_program(runner, text) for path in files]
    if names_program(r"pre[-_]commit|prek", text):
        paths += hook_config_paths(tree)
    if names_program("tox", text) and (shared := tree.document_or_none("setup.cfg")) and "[tox:tox]" in shared.text:
        paths.append(shared.path)
    for word in dict.fromkeys(re.findall(r"[\w./-]+", text)):
        if word.endswith(_SCRIPT_SUFFIXES) or ("/" in word and "." not in posixpath.basename(word)):
            paths.append(word.lstrip("/"))
    return list(filter(None, map(tree.real_file, paths)))
